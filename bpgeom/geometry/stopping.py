"""Sweeping until an iteration has settled: once certain pairs of dual points agree.

Pairs must agree to the tolerance, or to less if the first sweep moved less than 1, so that a tiny
problem is not declared solved at once. Rounding error is allowed on top. Projections are so cheap
that the test would cost more than they do, were it not kept to a few floats in most sweeps.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from bpgeom.arrays import Array, frozen
from bpgeom.geometry.projection import defined

ROUNDING = 4e-15  # a step this small, relative to the point, is noise
SHORT = 32  # up to this length, plain floats are quicker than NumPy
WORTH_SPLITTING = 1500  # numbers in a batch; below this, time goes on calls and not on arithmetic
SPLIT_AT = (2, 4, 8, 16)  # sweeps; any later, and starting again would cost too much

Pairs = Iterable[tuple[Array, Array]]  # dual points that are equal once nothing more can change
Sweep = tuple[Sequence[Any], Pairs]  # the steps are named tuples that begin with a dual point
Sweeps = Callable[[Array], Iterator[Sweep]]


@np.errstate(invalid="ignore")  # −∞ minus −∞ is expected; a NaN that lasts is reported
def settle_one(
    sweeps: Sweeps, start: Array, max_iterations: int, tolerance: float, kept: list[Any] | None
) -> tuple[bool, int, Any]:
    """Whether the start converged, the sweeps run, and the last step. Steps are added to `kept`."""
    for count, (steps, pairs) in enumerate(sweeps(start), 1):
        last = steps[-1]
        if kept is not None:
            kept += steps
        if count == 1:  # as `allowance` does, but in plain floats
            noise = ROUNDING * max(length(start), length(last[0]))
            allowed = tolerance * min(distance(start, last[0]), 1.0) + noise
        if count == max_iterations:
            defined(last[0])
            return agree(pairs, allowed), count, last
        if tolerance and agree(pairs, allowed):
            break
    return True, count, last


@np.errstate(invalid="ignore")
def settle_batch(
    sweeps: Sweeps, starts: Array, max_iterations: int, tolerance: float, kept: list[Any] | None
) -> tuple[Any, int, Any]:
    """The same for a batch, which takes as many sweeps as its slowest start."""
    starts = np.asfortranarray(starts)  # long inner loops for NumPy
    watched: tuple = (0,) * (starts.ndim - 1)  # until this start settles, no other need be tested
    for count, (steps, pairs) in enumerate(sweeps(starts), 1):
        last = steps[-1]
        if kept is not None:
            kept += steps
        if count == 1:
            allowed = allowance(starts, last[0], tolerance)
        if count == max_iterations:
            defined(last[0])
            return frozen(largest_distance(pairs) <= allowed), count, last
        if not tolerance:
            continue

        pairs = list(pairs)
        may_split = count in SPLIT_AT and starts.size >= WORTH_SPLITTING
        if not (may_split or agree(((a[watched], b[watched]) for a, b in pairs), allowed[watched])):
            continue
        excess = largest_distance(pairs) - allowed
        done = excess <= 0
        if done.all():
            break
        if may_split and done.mean() > 0.6:  # restarting the few costs less than carrying the rest
            slow = ~done
            done[slow], count, ends = settle_batch(
                sweeps, starts[slow], max_iterations, tolerance, None
            )
            last = last._make(np.array(field) for field in last)
            for field, end in zip(last, ends):
                field[slow] = end
            break
        watched = np.unravel_index(excess.argmax(), excess.shape)
    return frozen(done), count, last


def allowance(starts: Array, firsts: Array, tolerance: float) -> Array:
    """How far apart each start's pairs may be, given where its first sweep ended."""
    noise = ROUNDING * np.maximum(length(starts), length(firsts))
    return tolerance * np.minimum(distance(starts, firsts), 1.0) + noise


def agree(pairs: Pairs, allowed: float) -> bool:
    for a, b in pairs:  # noqa: SIM110  (a generator would double the cost)
        if not distance(a, b) <= allowed:
            return False
    return True


def largest_distance(pairs: Pairs) -> Array:
    return np.max([distance(a, b) for a, b in pairs], axis=0)


def distance(a: Array, b: Array) -> Any:
    """Between dual points, row by row. Entries that are both −∞ agree."""
    if a.ndim == 1 and len(a) <= SHORT and (short := math.dist(a.tolist(), b.tolist())) >= 0:
        return short
    squares = np.square(a - b).sum(axis=-1)
    if math.isnan(squares.max()):
        squares = np.square(np.where(a == b, 0, a - b)).sum(axis=-1)
    return np.sqrt(squares)


def length(a: Array) -> Any:
    """Of a dual point's finite entries."""
    if a.ndim == 1 and len(a) <= SHORT and (short := math.hypot(*a.tolist())) < math.inf:
        return short
    return np.sqrt(np.square(np.where(np.isinf(a), 0, a)).sum(axis=-1))
