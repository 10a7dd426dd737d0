"""A factor graph laid out for NumPy: factors of one shape side by side, along the last axis.

All the messages from factors to variables make up one flat vector of logarithms. A block of n
factors owns a stretch of it, viewed as a matrix: n columns, and a row for each state of each
variable in the scope.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from math import ceil, prod
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from bpgeom.arrays import Array
from bpgeom.graphs.factor import Shape, by_shape, stack_tables
from bpgeom.graphs.factor_graph import FactorGraph
from bpgeom.inference.logarithms import log
from bpgeom.inference.results import contradiction
from bpgeom.inference.segments import Segments

Indices = NDArray[np.intp]

BLOCK_ENTRIES = 2**15  # table entries in a block, so that its temporaries stay in cache
FEWEST_IN_BLOCK = 256  # or the calls to NumPy would cost more than the arithmetic
SAFE_SPAN = 650.0  # products within this many nats of 1 neither overflow nor underflow


class Block:
    """Factors of one shape. If their tables are all equal, the last axis of `scaled` is 1 long."""

    def __init__(self, graph: FactorGraph, members: Indices, start: int):
        factors = list(map(graph.factors.__getitem__, members.tolist()))
        self.members, self.shape = members, factors[0].shape
        tables = np.ascontiguousarray(np.moveaxis(stack_tables(factors), 0, -1))
        self.stretch = slice(start, start + sum(self.shape) * len(members))
        self.rows = [slice(*ends) for ends in pairwise(accumulate(self.shape, initial=0))]
        entries = tables.reshape(prod(self.shape), -1)
        self.peaks, least = entries.max(axis=0), entries.min(axis=0)
        if not self.peaks.all():
            raise contradiction(*factors[int(self.peaks.argmin())].scope)
        self.positive = bool(least.all())
        if not self.positive:
            least = np.where(entries > 0, entries, np.inf).min(axis=0)
        self.spans = np.log(self.peaks) - np.log(least)  # ln(largest / least positive entry)
        self.scaled = tables / self.peaks
        if self.spans.max() > SAFE_SPAN:  # then `scaled` may have underflowed
            self.logs = log(tables) - np.log(self.peaks)

    @cached_property
    def logs(self) -> Array:
        return log(self.scaled)

    def matrix(self, flat: NDArray) -> NDArray:
        return flat[self.stretch].reshape(-1, len(self.members))

    def split(self, flat: NDArray) -> list[NDArray]:
        """A view for each place in the scope, shaped (states, factors)."""
        matrix = self.matrix(flat)
        return [matrix[rows] for rows in self.rows]


class Packed:
    """The blocks, and where each entry of a message belongs. One-variable factors come first.

    The states of all variables are numbered in a row, variable i's at `by_variable[i]`, and
    entry k of the flat vector speaks of state `states[k]`.
    """

    def __init__(self, graph: FactorGraph):
        self.variables, self.by_variable = graph.variables, Segments(graph.state_counts)
        self.edge_starts, self.edge_variables = graph.edge_starts, graph.edge_variables
        self.blocks: list[Block] = []
        self.size = self.unary_size = 0
        self.log_scale = 0.0  # what dividing each table by its largest entry took from ln Z
        for shape, members in _alike(graph):
            block = Block(graph, members, self.size)
            self.log_scale += float(np.log(block.peaks).mean()) * len(members)
            if shape:
                self.blocks.append(block)
                self.size = block.stretch.stop
            if len(shape) == 1:
                self.unary_size = self.size
        self.positive = all(block.positive for block in self.blocks)
        self.couplings_positive = all(b.positive for b in self.blocks if len(b.shape) > 1)

        self.states = np.empty(self.size, np.intp)
        coupling = np.zeros(len(self.variables))
        for block in self.blocks:
            ends = self.scopes(block)
            for rows, variables in zip(block.split(self.states), ends):
                rows[:] = self.by_variable.starts[variables] + np.arange(len(rows))[:, None]
                if len(ends) > 1:
                    np.add.at(coupling, variables, np.broadcast_to(block.spans, variables.shape))
        # Zeros apart, the most by which the couplings at one variable can shift its log-odds,
        self.coupling_span = float(coupling.max(initial=0))
        # and the most by which the whole graph can, with 20 nats to spare.
        spans = sum(float(block.spans.mean()) * len(block.members) for block in self.blocks)
        self.span = spans + float(np.log(graph.state_counts).sum()) + 20

    def edges(self, block: Block) -> Indices:
        """A block's edges: a row for each place in the scope, and a column for each factor."""
        return self.edge_starts[block.members] + np.arange(len(block.shape))[:, None]

    def scopes(self, block: Block) -> Indices:
        """The variables at the ends of those edges."""
        return self.edge_variables[self.edges(block)]

    @cached_property
    def _places(self) -> tuple[Indices, Indices]:
        starts, strides = np.empty((2, len(self.edge_variables)), np.intp)
        for block in self.blocks:
            n = len(block.members)
            for edges, rows in zip(self.edges(block), block.rows):
                starts[edges] = block.stretch.start + rows.start * n + np.arange(n)
                strides[edges] = n
        return starts, strides

    def place(self, edge: int) -> slice:
        """Where one edge's message lies in the flat vector."""
        starts, strides = self._places
        start, stride = starts.item(edge), strides.item(edge)
        states = self.by_variable.lengths.item(self.edge_variables[edge])
        return slice(start, start + stride * states, stride)


_packed: WeakKeyDictionary[FactorGraph, Packed] = WeakKeyDictionary()


def pack(graph: FactorGraph) -> Packed:
    """The packed form, made once: a graph never changes."""
    if graph not in _packed:
        _packed[graph] = Packed(graph)
    return _packed[graph]


def _alike(graph: FactorGraph) -> Iterator[tuple[Shape, Indices]]:
    """The members of each block, with the smallest scopes first."""
    groups = by_shape(graph.factors)
    for shape in sorted(groups, key=len):
        most = max(BLOCK_ENTRIES // prod(shape), FEWEST_IN_BLOCK)
        for members in np.array_split(np.array(groups[shape]), ceil(len(groups[shape]) / most)):
            yield shape, members
