"""The mass, mean and variance of a Gaussian times any factor, by numerical integration."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array

REACH = 600_000  # standard deviations on each side of the mean
# On five equally spaced points: Simpson's rule twice, and its excess over Simpson's rule once.
SIMPSON, ERROR = np.array([1, 4, 2, 4, 1]) / 12, np.array([-1, 4, -6, 4, -1]) / 12
TOLERANCE, MOST_HALVINGS, MOST_PANELS = 1e-12, 60, 200_000


class Normal(NamedTuple):
    """A Gaussian density on the line."""

    mean: float
    variance: float

    def log(self, x: ArrayLike) -> Array:
        """The log density at x."""
        squares = np.square(np.subtract(x, self.mean))
        return -(squares / self.variance + np.log(2 * np.pi * self.variance)) / 2

    @property
    def shown_mean(self) -> str:
        """The mean as text, or 0 if it is too small beside the spread to be more than rounding."""
        return "0" if self.mean**2 < 1e-12 * self.variance else f"{self.mean:.6g}"

    def __repr__(self) -> str:
        return f"N({self.shown_mean}, {self.variance:.6g})"


class Moments(NamedTuple):
    """An unnormalized density: the Gaussian with its mean and variance, and its log integral."""

    matched: Normal
    log_z: float

    def __repr__(self) -> str:
        mean, variance = self.matched.shown_mean, self.matched.variance
        return f"mean {mean}, variance {variance:.6g}, ln Z = {self.log_z:.6g}"


def proper(density: Normal) -> Normal:
    """The same density, or an error if it is not one."""
    try:
        mean, variance = map(float, density)
    except (TypeError, ValueError):
        raise ValueError(
            f"Give a Gaussian as Normal(mean, variance), not {density!r:.40}."
        ) from None
    if not (abs(mean) < np.inf and 0 < variance < np.inf):
        raise ValueError(
            f"A Gaussian needs a finite mean and a finite, positive variance; got {mean} and "
            f"{variance}. If it is a cavity, skip this visit or damp the updates."
        )
    return Normal(mean, variance)


def first_edges(base: Normal, peaks: Sequence[float]) -> Array:
    """Panel edges, in standard deviations: close near the mean, and ever wider away from it."""
    std = np.sqrt(base.variance)
    unit = min(1, 1 / std)  # a vague prior must not step over a factor of ordinary width
    end = np.arcsinh(REACH / unit)
    edges = unit * np.sinh(np.linspace(-end, end, 2 * round(73 * end) + 1))
    known = (np.array(peaks) - base.mean) / std
    return np.union1d(edges, known[np.abs(known) < REACH])


def integrate(
    base: Normal, log_factor: Callable[[Array], Array], peaks: Sequence[float] = ()
) -> Moments:
    """The moments of base(x) exp(log_factor(x)), by adaptive Simpson quadrature.

    It follows jumps, narrow peaks and peaks far out in the tail, which fixed rules miss. Any
    `peaks` are sampled for certain.

    >>> integrate(Normal(0, 1), Normal(3, 1).log)
    mean 1.5, variance 0.5, ln Z = -3.51551
    """

    def sample(left: Array, width: Array) -> tuple[Array, Array]:
        points = left[:, None] + width[:, None] * np.linspace(0, 1, 5)
        x = base.mean + np.sqrt(base.variance) * points
        with np.errstate(all="ignore"):  # the far tails overflow innocent formulas
            logs = Normal(0, 1).log(points) + log_factor(x.ravel()).reshape(x.shape)
        broken = ~(logs < np.inf)
        if (near := x[broken & (np.abs(points) < 40)]).size:
            raise ValueError(
                f"A factor is NaN or infinite at x = {near[0]:.6g}. Where it does not apply, make "
                "it zero with np.where; if it overflows, give its logarithm as a LogFactor."
            )
        return points, np.where(broken, -np.inf, logs)

    base = proper(base)
    edges = first_edges(base, peaks)
    width = np.diff(edges)
    points, logs = sample(edges[:-1], width)
    if logs.max() == -np.inf:
        raise ValueError(
            f"The factor is zero at every point tried under {base}. Check that the factors do not "
            "contradict each other. If one underflows, give its logarithm as a LogFactor; if it "
            "is very narrow, start from a narrower prior."
        )
    if logs[[0, -1]].max() > logs.max() - 50:
        raise ValueError(
            f"The factor outweighs the tails of {base}, so their product cannot be integrated. "
            "Use a factor that grows more slowly, or a prior nearer to the data."
        )
    for _ in range(MOST_HALVINGS):
        heights = np.exp(logs - logs.max()) * width[:, None]
        masses = heights * SIMPSON
        rounding = 1e-14 * abs(logs.max())  # a huge logarithm has few digits after the point
        rough = np.abs(heights @ ERROR) > max(TOLERANCE, rounding) * masses.sum()
        if not rough.any() or len(width) > MOST_PANELS:
            break
        halves = np.repeat(width[rough] / 2, 2)
        new_points, new_logs = sample(points[rough][:, [0, 2]].ravel(), halves)
        points, logs, width = (
            np.concatenate([old[~rough], new])
            for old, new in [(points, new_points), (logs, new_logs), (width, halves)]
        )
    if rough.any():
        raise ValueError("The factor is too rough to integrate. It must be piecewise smooth.")

    total = masses.sum()
    center = np.vdot(masses, points) / total
    spread = np.vdot(masses, (points - center) ** 2) / total
    matched = Normal(
        float(base.mean + np.sqrt(base.variance) * center), float(base.variance * spread)
    )
    return Moments(matched, float(logs.max() + np.log(total)))
