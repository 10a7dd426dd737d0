"""The nearest pair of points in two sets: (6)–(7), and Dykstra's algorithm in Euclidean space."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array, require_tolerance
from bpgeom.geometry.divergences import KL, Divergence, Euclidean
from bpgeom.geometry.dykstra import dykstra_steps
from bpgeom.geometry.iteration import MAX_ITERATIONS, TOLERANCE, Run, corrections, points
from bpgeom.geometry.projection import Set, checked_dual
from bpgeom.geometry.sets import Ball
from bpgeom.geometry.stopping import Sweep

PATIENCE = 100  # sweeps of Dykstra's algorithm before a unique nearest pair is reached without it
NEGLIGIBLE = -40  # the log of a probability too small to change a sum


class PairStep(NamedTuple):
    """A point of each set and the correction that goes with it, all in dual coordinates."""

    r: Array
    q: Array
    v: Array
    w: Array


def alternating_steps(q: Array, C1: Set, C2: Set, divergence: Divergence) -> Iterator[PairStep]:
    """Run (6)–(7) without end, in dual coordinates."""
    nothing = np.zeros_like(q)
    while True:
        r = C1.left(q, divergence)  # (6)
        q = C2.right(r, divergence)  # (7)
        yield PairStep(r, q, nothing, nothing)


class PairRun(Run):
    """Row n of `r` (in the first set), `q` (in the second), `v` and `w` follows sweep n + 1."""

    r, q = points("r"), points("q")
    v, w = corrections("v"), corrections("w")

    @property
    def limit(self) -> Array:
        """The last r and the last q."""
        return self._point(np.array([self._last.r, self._last.q]))

    @property
    def gap(self) -> Array:
        """D(r, q) at the end. Once the run has converged, it is zero only if the sets meet."""
        return self.divergence.between(*self.limit)

    def __repr__(self) -> str:
        gap = f", where D(r, q) = {round(float(self.gap), 6):g}" if self._start.ndim == 1 else ""
        return super().__repr__() + gap


def alternating_projections(
    start: ArrayLike,
    C1: Set,
    C2: Set,
    *,
    divergence: Divergence = Euclidean(),
    max_iterations: int = MAX_ITERATIONS,
    tolerance: float = TOLERANCE,
) -> PairRun:
    """Minimize D(r, q) over r in C1 and q in C2, one argument at a time, by (6)–(7).

    >>> from bpgeom import Ball
    >>> alternating_projections([1, 3], Ball([0, 0], 1), Ball([3, 0], 1)).limit.round(6)
    array([[1., 0.],
           [2., 0.]])
    """
    dual = checked_dual(start, [C1, C2], divergence)
    sweeps = partial(_alternating_sweeps, C1, C2, divergence)
    return PairRun.of(sweeps, dual, divergence, max_iterations, tolerance)


def _alternating_sweeps(C1: Set, C2: Set, divergence: Divergence, q: Array) -> Iterator[Sweep]:
    for step in alternating_steps(q, C1, C2, divergence):
        # Under KL the pair may lie on a face. A log then falls for ever, and no longer matters.
        gone = isinstance(divergence, KL) and step.q < np.minimum(q, NEGLIGIBLE)
        yield (step,), [(q, np.where(gone, q, step.q))]
        q = step.q


def minimum_distance(
    start: ArrayLike,
    C1: Set,
    C2: Set,
    *,
    max_iterations: int = MAX_ITERATIONS,
    tolerance: float = TOLERANCE,
) -> PairRun:
    """The nearest pair by Euclidean Dykstra; among several, the one nearest to the start.

    Between sets that do not meet, v and w grow for ever, just as they do in a stall. So the test
    of convergence is that r and q rest, and that each is the plain projection of the other.

    On a curved boundary, that growth leaves an error of order 1/n. If one set is a ball that lies
    apart from the other, the pair is unique and the start need not be remembered, so v and w are
    dropped after 100 sweeps. `tolerance=0` keeps them.

    >>> minimum_distance([1, 3], Ball([0, 0], 1), Ball([3, 0], 1)).limit.round(6)
    array([[1., 0.],
           [2., 0.]])
    """
    D = Euclidean()
    dual = checked_dual(start, [C1, C2], D)
    require_tolerance(tolerance)
    unique = is_ball_apart(C1, C2) or is_ball_apart(C2, C1)
    sweeps = partial(_distance_sweeps, C1, C2, PATIENCE if unique and tolerance else None)
    return PairRun.of(sweeps, dual, D, max_iterations, tolerance)


def _distance_sweeps(C1: Set, C2: Set, patience: int | None, q: Array) -> Iterator[Sweep]:
    D = Euclidean()

    def pair_steps(first: Array) -> Iterator[PairStep]:
        steps = dykstra_steps(first, [C1, C2], D)
        for (r, v), (q, w) in islice(zip(steps, steps), patience):  # two steps a sweep
            yield PairStep(r, q, v, w)
        yield from alternating_steps(q, C1, C2, D)

    for step in pair_steps(q):
        yield (step,), [(q, step.q), (step.r, C1.left(step.q, D)), (step.q, C2.left(step.r, D))]
        q = step.q


def is_ball_apart(ball: Set, other: Set) -> bool:
    if not isinstance(ball, Ball):
        return False
    return bool(np.linalg.norm(other.left(ball.center, Euclidean()) - ball.center) > ball.radius)
