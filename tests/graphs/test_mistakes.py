"""What a beginner passes by mistake gives the right answer, or an error that names the cure."""

import numpy as np
import pytest

import bpgeom as bg
from bpgeom.graphs.computation_tree import computation_tree
from bpgeom.graphs.examples import loop
from bpgeom.graphs.hidden_chain import hidden_chain
from bpgeom.graphs.pictures import denoising_model, flip, shapes

GRAPH = loop(3)

MISTAKES = [
    (lambda: bg.FactorGraph(GRAPH.factors, 3), "list of names"),
    (lambda: bg.FactorGraph(GRAPH.factors, [[0, 1], [2]]), "list of names"),
    (lambda: bg.FactorGraph(GRAPH.factors, [0, "x"]), "'x' is in no factor"),
    (lambda: computation_tree(GRAPH, (0, [1]), 2), "not one of the variables"),
    (lambda: hidden_chain(1, 0.9, 0.8), "list of readings"),
    (lambda: hidden_chain({0, 1}, 0.9, 0.8), "list of readings"),
    (lambda: hidden_chain(np.eye(2), 0.9, 0.8), "list of readings"),
    (lambda: hidden_chain([1], [0.9, 0.1], 0.8), "stay must be one probability"),
    (lambda: hidden_chain([1], 0.9, 80), "accuracy must be one probability"),
    (lambda: flip(shapes(), "0.1", 0), "noise must be one probability"),
    (lambda: flip(shapes(), 0.1, None), "rng must be a seed"),
    (lambda: denoising_model(shapes(), None, 1), "noise must be one probability"),
    (lambda: denoising_model(shapes(), 0, 1), "infinite"),
]


@pytest.mark.parametrize(("mistake", "cure"), MISTAKES)
def test_the_error_says_what_to_change(mistake, cure):
    with pytest.raises(ValueError, match=cure):
        mistake()


def test_a_seed_does_for_a_generator():
    assert (flip(shapes(), 0.2, 7) == flip(shapes(), 0.2, np.random.default_rng(7))).all()


def test_evidence_in_a_dictionary_is_sent_to_given(tmp_path):
    (path := tmp_path / "model.uai").write_text("MARKOV 1 2 1 1 0 2 1 3", encoding="utf-8")
    with pytest.raises(ValueError, match="graph.given"):
        bg.read_uai(path, {0: 1})


@pytest.mark.parametrize("entry", ["1_0", "１e-999"])
def test_a_number_that_only_python_would_read_is_refused(entry, tmp_path):
    (path := tmp_path / "model.uai").write_text(f"MARKOV 1 2 1 1 0 2 1 {entry}", encoding="utf-8")
    with pytest.raises(ValueError, match="numbers like 0.25"):
        bg.read_uai(path)
