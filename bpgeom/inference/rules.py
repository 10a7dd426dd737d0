"""The two message rules as they stand on paper. Every faster form is tested against these."""

from collections.abc import Hashable, Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array
from bpgeom.graphs.factor_graph import Factor, FactorGraph, Variable

Messages = dict[tuple[Hashable, Variable], Array]  # by (factor name, variable)


def factor_message(factor: Factor, target: Variable, incoming: Mapping[Variable, Array]) -> Array:
    """(8): multiply the table by the other variables' messages, and sum those variables out."""
    message = np.zeros(factor.shape[factor.scope.index(target)])
    for states, value in np.ndenumerate(factor.table):
        x = dict(zip(factor.scope, states))
        others = [incoming[variable][x[variable]] for variable in x if variable != target]
        message[x[target]] += value * np.prod(others)
    return message


def variable_message(size: int, target: Hashable, incoming: Mapping[Hashable, Array]) -> Array:
    """(9): multiply the other factors' messages, state by state."""
    message = np.ones(size)
    for factor in incoming:
        if factor != target:
            message = message * incoming[factor]
    return message


def through_link(field: ArrayLike, coupling: ArrayLike) -> Array:
    """(8) for the factor exp(J s s′), with each message ∝ exp(u s) given by its field u."""
    return np.arctanh(np.tanh(coupling) * np.tanh(field))


def flooding_rounds(graph: FactorGraph) -> Iterator[Messages]:
    """The factors' messages after each round. Nothing in a round waits for anything else in it."""
    m = {(a, i): np.ones(graph.sizes[i]) for a, i in graph.edges}
    while True:
        into = {i: {a: m[a, j] for a, j in m if j == i} for i in graph.variables}
        m = {}
        for a, factor in zip(graph.names, graph.factors):
            n = {i: variable_message(graph.sizes[i], a, into[i]) for i in factor.scope}
            for i in factor.scope:
                message = factor_message(factor, i, n)
                m[a, i] = message / message.sum()
        yield m
