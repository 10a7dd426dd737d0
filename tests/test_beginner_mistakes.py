"""What a beginner passes by mistake gives the right answer, or an error that names the cure."""

import pickle

import numpy as np
import pytest
import sympy as sp

import bpgeom as bg
from bpgeom.codes.constructions import six_bit_code
from bpgeom.geometry.alternating import alternating_projections, minimum_distance
from bpgeom.replicas.small_models import three_bits, triple_bond, two_factor_loop
from bpgeom.replicas.twin import random_tables
from bpgeom.symbolic.bregman import ConvexFunction
from bpgeom.symbolic.lemma_1 import prove

SQUARE = ConvexFunction(sp.Symbol("x") ** 2)
DISCS = bg.Ball([0, 0], 1), bg.Ball([1.5, 0], 1)

MISTAKES = [
    (lambda: bg.decode(six_bit_code(), np.ones(6), stop_early="no"), "True or False"),
    (lambda: bg.source("exact"), "without quotes"),
    (lambda: bg.source(bg.KL()), "function or class itself"),
    (lambda: SQUARE.gradient("q"), "sympy symbol"),
    (lambda: SQUARE.divergence(None, 1), "sympy symbol"),
    (lambda: prove(1, {1: 0}), "lambda f, r, q"),
    (lambda: two_factor_loop([1, 2]), "real numbers"),
    (lambda: triple_bond([1, 2]), "one number each"),
    (lambda: three_bits(["chain"]), "one of"),
    (lambda: random_tables(1, 0, ["any"]), "one of"),
]


@pytest.mark.parametrize(("mistake", "cure"), MISTAKES)
def test_the_error_says_what_to_change(mistake, cure):
    with pytest.raises(ValueError, match=cure):
        mistake()


@pytest.mark.parametrize("read", [bg.read_uai, bg.read_alist])
def test_a_reader_wants_the_path_of_a_file(read, tmp_path):
    for path, cure in [(None, "Give the path"), (tmp_path, "folder"), ("1 2\n" * 99, "its text")]:
        with pytest.raises(ValueError, match=cure):
            read(path)
    with pytest.raises(ValueError, match="absent: check the path") as caught:
        read(tmp_path / "absent")
    assert isinstance(caught.value, FileNotFoundError)


def test_a_pickled_run_can_still_give_its_iterates():
    starts = np.random.default_rng(0).normal(size=(40, 2))  # too many to keep their iterates
    runs = [method(starts, DISCS) for method in (bg.dykstra, bg.cyclic_projections)]
    for method in bg.hybrid, alternating_projections, minimum_distance:
        runs.append(method(starts, *DISCS, max_iterations=20))
    for run in runs:
        np.testing.assert_array_equal(pickle.loads(pickle.dumps(run)).r, run.r)
