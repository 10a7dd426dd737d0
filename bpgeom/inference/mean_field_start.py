"""A start for mean field when factors have zeros.

A product distribution has finite energy only if every combination of the states that it uses
is possible. Finding such states is constraint satisfaction, so it takes a search.
"""

from collections.abc import Mapping

import numpy as np

from bpgeom.graphs.factor_graph import FactorGraph, Variable
from bpgeom.inference.results import contradiction
from bpgeom.inference.sum_product import belief_propagation

MOST_DEAD_ENDS = 1_000
ROUGH: dict = {"max_product": True, "damping": 0.5, "max_iterations": 100}

States = dict[Variable, np.ndarray]


def possible_states(graph: FactorGraph) -> States:
    """Some states for each variable, such that no combination of them meets a zero."""
    states = {v: np.arange(size) for v, size in graph.sizes.items()}
    hard = [a for a, factor in enumerate(graph.factors) if not factor.table.all()]
    undo: list[tuple[Variable, np.ndarray]] = []
    # For each open choice: k and len(undo) when it was made, its variable, and the states untried.
    choices: list[tuple[int, int, Variable, np.ndarray]] = []
    blamed = _narrow(graph, states, set(hard), undo)
    k = dead_ends = 0  # the factors before hard[k] can no longer meet a zero
    guide: Mapping = {}  # rough max-marginals, to try the likeliest state first
    while blamed is not None or k < len(hard):
        if blamed is not None:  # take back the last choice, and rule it out
            dead_ends += 1
            _refuse_if_stuck(graph, blamed, bool(choices), dead_ends)
            k, mark, variable, kept = choices.pop()
            while len(undo) > mark:
                narrowed, before = undo.pop()
                states[narrowed] = before
        elif _within(graph, hard[k], states).all():
            k += 1
            continue
        else:
            variable = next(v for v in graph.factors[hard[k]].scope if len(states[v]) > 1)
            guide = guide or belief_propagation(graph, **ROUGH).marginals
            best = guide[variable][states[variable]].argmax()
            choices.append((k, len(undo), variable, np.delete(states[variable], best)))
            kept = states[variable][[best]]
        undo.append((variable, states[variable]))
        states[variable] = kept
        blamed = _narrow(graph, states, set(graph.neighbours[variable]), undo)
    return states


def _within(graph: FactorGraph, a: int, states: States) -> np.ndarray:
    factor = graph.factors[a]
    return factor.table[np.ix_(*(states[v] for v in factor.scope))]


def _narrow(graph: FactorGraph, states: States, waiting: set[int], undo: list) -> int | None:
    """Drop the states that some factor rules out. Returns a factor left with none, if any."""
    while waiting:
        a = waiting.pop()
        table = _within(graph, a, states)
        if not table.any():
            return a
        for axis, variable in enumerate(graph.factors[a].scope):
            possible = table.any(axis=tuple(j for j in range(table.ndim) if j != axis))
            if not possible.all():
                undo.append((variable, states[variable]))
                states[variable] = states[variable][possible]
                waiting.update(graph.neighbours[variable])
    return None


def _refuse_if_stuck(graph: FactorGraph, a: int, can_go_back: bool, dead_ends: int) -> None:
    if not can_go_back:
        raise contradiction(*graph.factors[a].scope)
    if dead_ends > MOST_DEAD_ENDS:
        raise ValueError(
            "Mean field needs a start that avoids every zero, and its search gave up after "
            f"{MOST_DEAD_ENDS:,} dead ends. Pass start= with one possible state for each variable "
            "given probability 1, or use belief_propagation, which needs no such start."
        )
