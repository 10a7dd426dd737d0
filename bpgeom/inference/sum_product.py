"""Belief propagation: choose a schedule, run it until the messages rest, and read the beliefs."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import (
    Array,
    as_count,
    as_floats,
    frozen,
    require_choice,
    require_damping,
    require_flag,
    require_tolerance,
)
from bpgeom.graphs.factor_graph import FactorGraph, require_graph
from bpgeom.inference.engine.flooding import Flooding
from bpgeom.inference.engine.log_messages import bethe_log_z, distance
from bpgeom.inference.engine.packing import pack
from bpgeom.inference.engine.schedules import Residual, Serial, TwoPass, two_passes
from bpgeom.inference.results import TOLERANCE, Contradiction, Inference
from bpgeom.inference.trace import Edge, Step, Trace

SCHEDULES = ("two-pass", "flooding", "serial", "residual")
MAX_ITERATIONS = 1000
LONGEST_PERIOD = 24

Runner = Flooding | Serial | Residual | TwoPass


class Method(NamedTuple):
    """How messages are sent."""

    schedule: str
    damping: float
    combine: np.ufunc  # np.logaddexp for sum-product, np.maximum for max-product
    passes: tuple[list[int], list[int]] | None  # the edges in order, for "two-pass"

    def runner(self, graph: FactorGraph, start: Array) -> Runner:
        if self.passes is not None:
            return TwoPass(graph, start, self.passes, self.combine)
        if self.schedule == "flooding":
            return Flooding(graph, start, self.damping, self.combine)
        kind = Serial if self.schedule == "serial" else Residual
        return kind(graph, start, self.damping, self.combine)


class Beliefs(Inference, Step):
    """The result of `belief_propagation`: its last step, and how the run ended."""

    def __init__(
        self,
        graph: FactorGraph,
        runner: Runner,
        method: Method,
        converged: bool,
        iterations: int,
        trace: Trace | None,
    ):
        Step.__init__(self, graph, runner.messages, runner.sent)
        self._method, self.schedule, self.trace = method, method.schedule, trace
        name = "Max-product" if method.combine is np.maximum else "Belief propagation"
        # Inference.__init__ would want ln Z, which is left until somebody asks for it.
        vars(self).update(
            converged=converged, iterations=iterations, method=f"{name} ({self.schedule})"
        )
        if not self._packed.couplings_positive and self._products.zeros.any():
            _ = self.log_z  # this finds a contradiction that so far shows only at a factor

    @cached_property
    def log_z(self) -> float:  # type: ignore[override]
        """Bethe's estimate. Under max-product it estimates ln max g instead."""
        return bethe_log_z(self._products, self._method.combine)

    @cached_property
    def period(self) -> int | None:
        """The length of the cycle in which the messages are caught, if they are in one."""
        if self.converged or self.schedule == "two-pass":
            return None
        last = self._products.messages
        runner, farthest = self._method.runner(self.graph, last), 0.0
        for steps in range(1, LONGEST_PERIOD + 1):
            try:
                runner.step(measure=False)
            except Contradiction:  # in a round that the caller did not ask for
                return None
            away = distance(self._packed, runner.messages, last)
            if farthest > 1e-6 and away < 1e-6 * farthest:
                return steps
            farthest = max(farthest, away)
        return None

    def status(self) -> str:
        swing = f", oscillating with period {self.period}" if self.period else ""
        return super().status() + swing


def belief_propagation(
    graph: FactorGraph,
    *,
    schedule: str | None = None,
    damping: float = 0.0,
    max_iterations: int | None = None,
    tolerance: float = TOLERANCE,
    start: Mapping[Edge, ArrayLike] | None = None,
    max_product: bool = False,
    trace: bool = False,
) -> Beliefs:
    """Estimate every marginal by passing the messages (8) and (9).

    Unless a schedule is named, a forest takes two passes, which is exact, and any other graph is
    flooded until no message's log-odds move by `tolerance`. The exception is `max_iterations=n,
    tolerance=0`, which runs exactly n flooding rounds on any graph. `damping` is the old message's
    weight in a geometric mean with the new one. `start` gives first messages by (factor name,
    variable); the others are uniform.

    >>> from bpgeom.graphs.examples import five_variable_tree
    >>> belief_propagation(five_variable_tree()).marginals["x3"]
    array([0.352, 0.648])
    """
    require_graph(graph)
    if schedule is not None:
        require_choice(schedule, "schedule", SCHEDULES)
    require_damping(damping)
    require_tolerance(tolerance)
    require_flag(max_product, "max_product")
    require_flag(trace, "trace")
    limit = MAX_ITERATIONS if max_iterations is None else as_count(max_iterations, "max_iterations")
    if schedule is None and max_iterations is not None and tolerance == 0:
        schedule = "flooding"
    method = _choose_method(graph, schedule, damping, np.maximum if max_product else np.logaddexp)
    if method.schedule == "two-pass" and max_iterations is None:
        limit = 2

    messages = _starting_messages(graph, start)
    runner = method.runner(graph, messages)
    steps = [Step(graph, messages)] if trace else []
    change, iterations = np.inf, 0
    while iterations < limit and not change < tolerance:
        iterations += 1
        change = runner.step(measure=tolerance > 0 or iterations == limit)
        if trace:
            steps.append(Step(graph, runner.messages.copy(), runner.sent))
    converged = bool(change < (tolerance or TOLERANCE))
    return Beliefs(graph, runner, method, converged, iterations, Trace(steps) if trace else None)


def _choose_method(
    graph: FactorGraph, schedule: str | None, damping: float, combine: np.ufunc
) -> Method:
    if schedule is None:
        # A forest has one fixed point, so neither damping nor a start could change its answer.
        passes = two_passes(graph)
        return Method("flooding" if passes is None else "two-pass", damping, combine, passes)
    if schedule != "two-pass":
        return Method(schedule, damping, combine, None)
    passes = two_passes(graph)
    if passes is None:
        raise ValueError("The graph has a cycle, so two passes will not do: use 'flooding'.")
    if damping:
        raise ValueError("Two passes send each message once, so there is nothing to damp.")
    return Method(schedule, damping, combine, passes)


def _starting_messages(graph: FactorGraph, start: Mapping[Edge, ArrayLike] | None) -> Array:
    packed = pack(graph)
    messages = np.zeros(packed.size)
    if start is not None and not isinstance(start, Mapping):
        raise ValueError("start must be a dictionary from (factor name, variable) to a message.")
    for edge, values in (start or {}).items():
        if edge not in graph.edge_index:
            raise ValueError(f"start names {edge!r}, which is not a pair in graph.edges.")
        message, size = as_floats(values, f"The start for {edge!r}"), graph.sizes[edge[1]]
        if message.shape != (size,) or not (message.min() >= 0 and 0 < message.max() < np.inf):
            raise ValueError(
                f"The start for {edge!r} must be {size} finite numbers, "
                "none negative and not all zero."
            )
        # A start is a guess: an exact zero in it would pass for proof that a state is impossible.
        guess = np.maximum(message / message.max(), 1e-300)
        messages[packed.place(graph.edge_index[edge])] = np.log(guess)
    return frozen(messages)
