"""KL projections that come down to one unknown. Each takes and returns log probabilities."""

from collections.abc import Callable

import numpy as np

from bpgeom.arrays import Array
from bpgeom.geometry.divergences import KL

log = KL().to_dual  # with log 0 = −∞ and no warning

OUT_OF_REACH = (
    "No distribution in the set is at a finite KL divergence from the point. Check that the set "
    "meets the simplex, and that the point gives probability to the outcomes that the set needs."
)


def log_total(logs: Array) -> Array:
    return np.logaddexp.reduce(logs, axis=-1, keepdims=True)


def normalized(logs: Array) -> Array:
    total = log_total(logs)
    if total.min() == -np.inf:
        raise ValueError(OUT_OF_REACH)
    return logs - total


def tilt(logs: Array, c: Array) -> Array:
    """The left projection onto ⟨c, r⟩ = 0, for each row: r ∝ q exp(λc)."""
    up, down = c > 0, c < 0
    possible = logs > -np.inf
    movable = possible[:, up].any(axis=1) & possible[:, down].any(axis=1)
    tilted = np.where(c == 0, logs, -np.inf)  # with only one sign to draw on, λ is infinite
    if movable.any():
        rows = logs[movable]
        gains, losses = rows[:, up] + np.log(c[up]), rows[:, down] + np.log(-c[down])

        def log_ratio(t: Array) -> tuple[Array, Array]:  # of gains to losses: nearly linear in λ
            a, b = gains + t * c[up], losses + t * c[down]
            log_a, log_b = log_total(a), log_total(b)
            slope = np.exp(a - log_a) @ c[up] - np.exp(b - log_b) @ c[down]
            return log_a - log_b, slope[:, None]

        slopes = np.array([c[up].min() - c[down].max(), np.ptp(c)])  # the least and the greatest
        ends = np.sort((log_total(losses) - log_total(gains)) / slopes)
        tilted[movable] = rows + zero_of(log_ratio, ends[:, :1], ends[:, 1:]) * c
    return normalized(tilted)


def reweigh(logs: Array, c: Array) -> Array:
    """The right projection onto ⟨c, r⟩ = 0, for each row: r = q / (1 + λc)."""
    q = KL().to_primal(logs)
    if not c.min() < 0 < c.max():
        if q[:, c != 0].any():
            raise ValueError(OUT_OF_REACH)
        return log(q)
    c = c / np.ptp(c)
    low, high = np.full((len(q), 1), -1 / c.max()), np.full((len(q), 1), -1 / c.min())

    def minus_mean(t: Array) -> tuple[Array, Array]:
        ratio = c / np.maximum(1 + t * c, 1e-100)
        return -np.vecdot(q, ratio)[:, None], np.vecdot(q, ratio**2)[:, None]

    divisor = 1 + zero_of(minus_mean, low, high) * c
    # An outcome with q = 0 can still gain mass, where its divisor vanishes: it takes what is left.
    pole = (divisor < 1e-6) & (divisor == divisor.min(axis=1, keepdims=True))
    r = q / np.where(pole, np.inf, divisor)
    share = np.where(pole, q + 1e-300, 0)
    left_over = np.maximum(1 - r.sum(axis=1, keepdims=True), 0)
    r += left_over * (share / np.maximum(share.sum(axis=1, keepdims=True), 1e-300))
    return normalized(log(r))


def scale_and_clip(logs: Array, low: Array, high: Array) -> Array:
    """The projection onto low ≤ r ≤ high: r = clip(λq), with λ chosen to make the sum 1."""
    possible = logs > -np.inf
    floor = np.broadcast_to(np.maximum(low, 0), logs.shape)
    ceiling = np.where(possible, np.minimum(high, 1), 0)
    room = (floor.sum(axis=-1) <= 1 + 1e-12) & (ceiling.sum(axis=-1) >= 1 - 1e-12)
    if not room.all() or (floor > ceiling).any():
        raise ValueError(OUT_OF_REACH)
    floor, ceiling = log(floor), log(ceiling)

    def log_sum(t: Array) -> tuple[Array, Array]:
        clipped = np.clip(logs + t, floor, ceiling)
        total = log_total(clipped)
        return total, (np.exp(clipped - total) * (clipped == logs + t)).sum(-1, keepdims=True)

    least = logs.min(axis=-1, keepdims=True, where=possible, initial=np.inf)
    t = zero_of(log_sum, -log_total(logs) - 40, 1 - least)
    return normalized(np.clip(logs + t, floor, ceiling))


def zero_of(rising: Callable[[Array], tuple[Array, Array]], low: Array, high: Array) -> Array:
    """Where an increasing function, which returns its value and slope, crosses zero.

    Newton's method, with bisection whenever a step would leave the bracket or shrink too slowly.
    Values should be of order 1 and accurate to rounding. SciPy's elementwise solver spends
    milliseconds on a call, and a dragged figure makes hundreds of calls.
    """
    x, last_step = (low + high) / 2, high - low
    for _ in range(200):
        value, slope = rising(x)
        done = (np.abs(value) < 1e-15) | (last_step <= 4e-16 * np.abs(x))
        if done.all():
            break
        low, high = np.where(value < 0, x, low), np.where(value < 0, high, x)
        newton = x - value / np.maximum(slope, 1e-200)
        step = np.abs(newton - x)
        safe = (low <= newton) & (newton <= high) & (2 * step <= last_step)
        stuck = ~safe & (np.abs(value) < 1e-12)  # rounding, not curvature, has stopped Newton
        target = np.where(done | stuck, x, np.where(safe, newton, (low + high) / 2))
        x, last_step = target, np.abs(target - x)
    return x
