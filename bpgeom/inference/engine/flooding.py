"""The flooding schedule: in plain odds while floating point can hold them, else in logarithms."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from bpgeom.arrays import Array
from bpgeom.graphs.factor_graph import FactorGraph
from bpgeom.inference.engine.log_messages import distance, flood
from bpgeom.inference.engine.odds import Odds
from bpgeom.inference.engine.packing import pack


class Flooding:
    """Every factor sends at once, using only the messages of the round before."""

    def __init__(self, graph: FactorGraph, start: Array, damping: float, combine: np.ufunc):
        self.packed, self.damping, self.combine = pack(graph), damping, combine
        self.logs, self.odds, self.rounds_in_odds = start, None, 0
        self.sent: Sequence[int] = ()  # the edges used in the latest step
        if combine is np.logaddexp:
            with suppress(FloatingPointError):
                self.odds = Odds(self.packed, start, damping)

    @property
    def messages(self) -> Array:
        return self.odds.logs() if self.odds and self.rounds_in_odds else self.logs

    def step(self, measure: bool) -> float:
        """Run one round. If asked to measure, return how far the messages moved before damping."""
        self.sent = range(len(self.packed.edge_variables))
        if self.odds:
            with suppress(FloatingPointError):
                change = self.odds.step(measure)
                self.rounds_in_odds += 1
                return change
            self.odds = None  # the round is spoiled: go over the same ground in logarithms
            for _ in range(self.rounds_in_odds):
                self.step(measure=False)
        old, new = self.logs, flood(self.packed, self.logs, self.combine)
        change = distance(self.packed, new, old) if measure else np.inf
        if self.damping:
            coupled = slice(self.packed.unary_size, None)
            new[coupled] = (1 - self.damping) * new[coupled] + self.damping * old[coupled]
        self.logs = new
        return change
