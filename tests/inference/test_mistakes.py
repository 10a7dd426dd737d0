"""What a beginner passes by mistake gives the right answer, or an error that names the cure."""

import pickle

import numpy as np
import pytest

import bpgeom as bg
from bpgeom.graphs.examples import chain, five_variable_tree, loop
from bpgeom.inference.equal_spins import bp_path, stationary_points
from bpgeom.inference.free_energy import energy, region_energy
from bpgeom.inference.regions import Region, miscounted
from bpgeom.inference.two_pass import two_pass_messages

GRAPH, TREE = loop(3), five_variable_tree()
BELIEFS = bg.belief_propagation(GRAPH, trace=True)

MISTAKES = [
    (lambda: bg.belief_propagation(GRAPH, max_product="False"), "True or False"),
    (lambda: bg.belief_propagation(GRAPH, trace="no"), "True or False"),
    (lambda: bg.belief_propagation(GRAPH, schedule=np.array([0, 1])), "one of 'two-pass'"),
    (lambda: bg.belief_propagation(TREE, schedule="two-pass", damping=0.5), "nothing to damp"),
    (lambda: bg.exact(GRAPH, max_entries=None), "positive number"),
    (lambda: bg.exact(GRAPH, max_entries=10), "limit of 10 "),
    (lambda: BELIEFS.message([0, 1], 0), "name a factor"),
    (lambda: BELIEFS.message("f0", np.array([0, 1])), "name a factor"),
    (lambda: BELIEFS.trace.beliefs("x"), "not one of the variables"),
    (lambda: list(two_pass_messages(TREE, "x1", rescale="no")), "True or False"),
    (lambda: energy(chain(25)), r"about 2\^25\.0 entries"),
    (lambda: region_energy(list(GRAPH.factors), [0], [0]), "Expected a FactorGraph"),
    (lambda: region_energy(GRAPH, ["x"], [0]), "not one of the variables"),
    (lambda: region_energy(GRAPH, [0], ["f0"]), "position"),
    (lambda: region_energy(GRAPH, [0], [6]), "from 0 to 5"),
    (lambda: miscounted(GRAPH, None), "region_graph"),
    (lambda: miscounted(GRAPH, [Region(0, (0,), 1)]), "not a Region"),
    (lambda: miscounted(GRAPH, [Region((0, 0), (0,), 1)]), "not a Region"),
    (lambda: miscounted(GRAPH, [Region((0,), ("f0",), 1)]), "not a Region"),
    (lambda: miscounted(GRAPH, [Region((0,), (0,), None)]), "not a Region"),
    (lambda: stationary_points(np.array([0.3, 0.5]), 0), "coupling must be one finite number"),
    (lambda: stationary_points(0.3, np.nan), "field must be one finite number"),
    (lambda: bp_path(0.3, 0, [1, 2], 5), "message must be one finite number"),
    (lambda: bp_path(0.3, 0, 0.1, None), "rounds must be a whole number"),
]

SOLVERS = {
    "exact": bg.exact,
    "bp": bg.belief_propagation,
    "mean field": bg.mean_field,
    "generalized bp": lambda graph: bg.generalized_bp(graph, [graph.variables]),
    "most probable": bg.most_probable,
}


@pytest.mark.parametrize(("mistake", "cure"), MISTAKES)
def test_the_error_says_what_to_change(mistake, cure):
    with pytest.raises(ValueError, match=cure):
        mistake()


@pytest.mark.parametrize("solve", SOLVERS.values(), ids=SOLVERS)
def test_a_misspelt_name_is_answered_with_the_right_ones_even_after_pickling(solve):
    result = solve(TREE)
    copy = pickle.loads(pickle.dumps(result))
    assert repr(copy) == repr(result)
    answers = copy.states if solve is bg.most_probable else copy.marginals
    assert "X1" not in answers and answers.get("X1") is None
    with pytest.raises(KeyError, match="'X1'.*'x1', 'x2'") as caught:
        answers["X1"]
    assert pickle.loads(pickle.dumps(caught.value)).args == caught.value.args


def test_a_list_is_not_a_name():
    with pytest.raises(KeyError, match=r"\['f0', 0\].*\('f0', 0\), \('f1', 1\)"):
        BELIEFS.messages[["f0", 0]]
