"""Theorem 1, run literally: belief propagation as the iteration (14)–(18) on the lifted space."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from bpgeom.arrays import Array, as_count, frozen
from bpgeom.geometry.divergences import KL
from bpgeom.geometry.hybrid import HybridStep, hybrid_steps
from bpgeom.graphs.factor_graph import FactorGraph, Variable, require_variable
from bpgeom.inference.results import format_tables
from bpgeom.replicas.lifted_space import LiftedSpace

ACCURACY = 1e-10  # promised for every belief
MAX_ITERATIONS = 1_000_000
MAX_KEPT = 2**24  # outcomes × iterations, for which k, σ, r, z and τ together take 670 MB


@dataclass(frozen=True, eq=False, repr=False)
class LiftedRun:
    """Steps n = 0, 1, … of (14)–(18). Step n is round n + 1 of flooding.

    `k`, `r` and `z` hold probabilities and `sigma` and `tau` logarithms up to a constant, one row
    a step. They are large, so they are stored only once one of them is asked for.
    """

    space: LiftedSpace
    _beliefs: Array  # axes (step, variable, state)
    _to_variable: Array  # axes (step, factor, variable, state)
    _to_factor: Array

    @property
    def iterations(self) -> int:
        return len(self._beliefs)

    @property
    def marginals(self) -> Mapping[Variable, Array]:
        """The beliefs after the last step."""
        return self.space.by_variable(self._beliefs[-1])

    def beliefs(self, variable: Variable) -> Array:
        """One variable's marginal under every zₙ, shaped (steps, states)."""
        graph = self.space.graph
        require_variable(graph, variable)
        return self._beliefs[:, graph.index[variable], : graph.sizes[variable]]

    def message(self, source: Hashable, target: Hashable, n: int = -1) -> Array:
        """BP's message at step n: (8) from ζ₋₁ − σₙ = ζₙ + τₙ, or (9) from −τₙ.

        It is NaN if the variable's belief has a zero, since that division has no answer.
        """
        graph = self.space.graph
        n = as_count(n, "The step n", -self.iterations, self.iterations - 1)
        for name, variable, messages in [
            (source, target, self._to_variable),
            (target, source, self._to_factor),
        ]:
            if graph.edge_number(name, variable) is not None:
                return self.space.by_variable(messages[n, graph.factor_index[name]])[variable]
        raise ValueError(
            f"No edge joins {source!r} and {target!r}: name a factor and a variable in its scope."
        )

    k = property(lambda self: self._history.k)
    sigma = property(lambda self: self._history.sigma)
    r = property(lambda self: self._history.r)
    z = property(lambda self: self._history.z)
    tau = property(lambda self: self._history.tau)

    @cached_property
    def _history(self) -> HybridStep:
        space, kl = self.space, KL()
        entries = self.iterations * space.start.size
        if entries > MAX_KEPT:
            raise ValueError(
                f"Every point of this run would take {4e-8 * entries:.1f} GB. "
                f"To see them, run at most {MAX_KEPT // space.start.size:,} iterations."
            )
        rows = np.empty((5, self.iterations, space.start.size))
        with np.errstate(over="ignore"):
            for n, (k, sigma, r, z, tau) in enumerate(lifted_steps(space, self.iterations)):
                rows[:, n] = kl.to_primal(k), sigma, kl.to_primal(r), kl.to_primal(z), tau
        return HybridStep(*frozen(rows))

    def __repr__(self) -> str:
        return (
            f"(14)–(18) on {self.space.start.size:,} outcomes, after step {self.iterations - 1}\n"
            + format_tables(self.marginals)
        )


def lifted_bp(graph: FactorGraph, iterations: int) -> LiftedRun:
    """Run (14)–(18) under KL, with the sets (11) and (12), from the start (13).

    No message is passed. By Theorem 1 the beliefs are those of as many rounds of flooding.

    >>> from bpgeom.graphs.factor import Factor
    >>> graph = FactorGraph([Factor(["a"], [1, 3]), Factor(["a", "b"], [[2, 1], [1, 2]])])
    >>> lifted_bp(graph, 2)
    (14)–(18) on 16 outcomes, after step 1
    a  0.2500 0.7500
    b  0.4167 0.5833
    """
    iterations = as_count(iterations, "iterations", 1, MAX_ITERATIONS)
    space, kl = LiftedSpace(graph), KL()
    exists = np.arange(max(space.states)) < np.array(space.states)[:, None]
    rows, possible, rounding = [], exists, 0.0
    # A logarithm that overflows rules its outcome out. A NaN means that none is left.
    with np.errstate(over="ignore", invalid="ignore"):
        for n, step in enumerate(lifted_steps(space, iterations)):
            mode = step.z.argmax()
            if np.isnan(step.z[mode]):
                raise ValueError(_contradiction(space, possible, n))
            logs, tau = space.split(step.z, mode), space.split(step.tau, mode)
            rounding += _rounding(step, mode)
            _require_accuracy(logs[0], rounding, n)
            beliefs, possible = kl.to_primal(logs[0]), logs[0] > -np.inf
            messages = kl.to_primal(np.where(exists, [logs + tau, -tau], -np.inf))
            messages[:, :, ((beliefs == 0) & exists).any(axis=-1)] = np.nan  # 0 / 0
            rows.append((beliefs, *messages))
    return LiftedRun(space, *(frozen(np.array(column)) for column in zip(*rows)))


def lifted_steps(space: LiftedSpace, count: int) -> Iterator[HybridStep]:
    """The first steps of (14)–(18), with the free constants in σ and τ kept from drifting."""
    for step in islice(hybrid_steps(space.start, space.P, space.Q, KL()), count):
        # In place, so that the iteration goes on from the shifted arrays.
        np.subtract(step.tau, step.tau[step.z.argmax()], out=step.tau)
        np.subtract(step.sigma, (step.z + step.sigma).max(), out=step.sigma)
        yield step


def _rounding(step: HybridStep, mode: np.integer) -> float:
    """The error that one step can add to the logarithms of the outcomes that carry the weight."""
    likely = step.k.argmax()
    sizes = np.abs([step.k[mode], step.tau[mode], step.z[likely], step.tau[likely]])
    return float(np.finfo(float).eps / 2 * sizes[np.isfinite(sizes)].sum())


def _require_accuracy(logs: Array, rounding: float, n: int) -> None:
    """All variables share one table of logarithms, so huge messages blur the moderate ones."""
    if rounding <= ACCURACY:
        return
    ordered = np.sort(logs, axis=-1)
    lead = (ordered[:, -1] - ordered[:, -2]).min()  # how sure the least sure belief is
    if np.log(rounding) + rounding - lead > np.log(ACCURACY) or rounding > 1e280:
        raise ValueError(
            f"After {n:,} iterations the messages are so strong and so opposed that rounding would "
            f"show in the beliefs. Ask for at most {n:,}, or call belief_propagation."
        )


def _contradiction(space: LiftedSpace, possible: NDArray, n: int) -> str:
    """Name a variable that has no state left once each factor has struck out what it forbids."""
    graph, before = space.graph, space.by_variable(possible)
    left = {variable: states > 0 for variable, states in before.items()}
    for factor in graph.factors:
        rows = np.argwhere(factor.table)
        for i, variable in enumerate(factor.scope):
            rows = rows[before[variable][rows[:, i]] > 0]
        for i, variable in enumerate(factor.scope):
            left[variable] &= np.isin(np.arange(graph.sizes[variable]), rows[:, i])
    emptied = [variable for variable, states in left.items() if not states.any()]
    culprit = f"every state of {emptied[0]!r}" if emptied else "every outcome"
    return (
        f"The factors contradict each other: step {n} rules out {culprit}. "
        "Check the evidence and the zeros in the tables."
    )
