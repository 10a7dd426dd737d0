"""Random Tanner graphs with given degrees and no 4-cycles."""

from math import comb

import numpy as np
from scipy import sparse

MAX_EDGES = 2_000_000
PATIENCE = 50_000  # trades tried, beyond two an edge, before the search gives up


def random_matrix(
    n: int, degree: int, fixed: sparse.coo_array, rng: np.random.Generator
) -> sparse.coo_array:
    """The matrix [A | fixed], where A has n columns of `degree` ones and rows of equal weight.

    Edges are dealt out at random. Then each edge that is doubled or on a 4-cycle trades checks
    with other edges, chosen at random, which leaves every degree as it was.
    """
    m, movable = fixed.shape[0], n * degree
    if n * comb(degree, 2) > comb(m, 2):  # every bit uses up pairs of checks
        raise ValueError(
            f"With {m} checks these degrees force 4-cycles: use a longer code or lower degrees."
        )
    graph = _Edges(
        np.concatenate([rng.permutation(movable) % m, fixed.row]).tolist(),
        np.concatenate([np.arange(movable) // degree, n + fixed.col]).tolist(),
    )
    suspects, trades_left = list(range(movable)), PATIENCE + 2 * movable
    while suspects:
        edge = suspects.pop()
        if not graph.faults(edge):
            continue
        other = int(rng.integers(movable))
        before = graph.faults(edge) + graph.faults(other)
        graph.trade(edge, other)
        after = graph.faults(edge) + graph.faults(other)
        if after > before:
            graph.trade(edge, other)
        suspects += [edge] if after > before else [edge, other]
        trades_left -= 1
        if trades_left == 0:
            raise ValueError(
                "Found no such graph without 4-cycles: use a longer code or lower degrees."
            )
    shape = m, n + fixed.shape[1]
    return sparse.coo_array((np.ones(len(graph.bit), np.uint8), (graph.check, graph.bit)), shape)


class _Edges:
    """Edge e joins `check[e]` to `bit[e]`."""

    def __init__(self, check: list[int], bit: list[int]):
        self.check, self.bit = check, bit
        self.bits_of: list[list[int]] = [[] for _ in range(max(check) + 1)]
        self.edges_of: list[list[int]] = [[] for _ in range(max(bit) + 1)]
        for edge, (a, i) in enumerate(zip(check, bit)):
            self.bits_of[a].append(i)
            self.edges_of[i].append(edge)

    def faults(self, edge: int) -> int:
        """The 4-cycles through an edge. A doubled edge counts for at least one."""
        a, i = self.check[edge], self.bit[edge]
        neighbours = set(self.bits_of[a]) - {i}
        other_checks = (self.check[e] for e in self.edges_of[i] if e != edge)
        return sum((b == a) + len(neighbours.intersection(self.bits_of[b])) for b in other_checks)

    def trade(self, first: int, second: int) -> None:
        a, b = self.check[first], self.check[second]
        for edge, old, new in (first, a, b), (second, b, a):
            self.bits_of[old].remove(self.bit[edge])
            self.bits_of[new].append(self.bit[edge])
            self.check[edge] = new
