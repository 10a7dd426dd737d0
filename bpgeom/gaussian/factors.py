"""Factors on one real variable, as expectation propagation sees them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array, as_floats
from bpgeom.gaussian.quadrature import Moments, Normal, first_edges, integrate, proper

Function = Callable[[Array], ArrayLike]

ZOOMS, MOST_BORDERS = 50, 1000  # each zoom is fourfold, so the last magnifies by 1e30


class RealFactor(ABC):
    """A nonnegative function g(x). A subclass may replace `tilt` by a closed form."""

    @abstractmethod
    def log(self, x: Array) -> Array:
        """ln g at each x."""

    def peaks(self) -> list[float]:
        """Places where g may have a spike, for numerical integration to visit."""
        return []

    def tilt(self, cavity: Normal) -> Moments:
        """The moments of cavity(x) g(x)."""
        return integrate(cavity, self.log, self.peaks())


@dataclass(frozen=True)
class LogFactor(RealFactor):
    """A factor given by its logarithm, which cannot underflow."""

    function: Function

    def log(self, x: Array) -> Array:
        return _evaluate(self.function, x)


@dataclass(frozen=True)
class PlainFactor(RealFactor):
    """A factor given by its values. Bare functions are wrapped in this."""

    function: Function

    def log(self, x: Array) -> Array:
        values = _evaluate(self.function, x)
        if (negative := x[values < 0]).size:
            raise ValueError(
                f"A factor is negative at x = {negative[0]:.6g}. Where it does not apply, make it "
                "zero with np.where; to give a logarithm, wrap it in LogFactor."
            )
        with np.errstate(divide="ignore"):
            return np.log(values)

    def tilt(self, cavity: Normal) -> Moments:
        moments = super().tilt(cavity)
        self.check_no_underflow(moments.matched)
        return moments

    def check_no_underflow(self, density: Normal) -> None:
        """Underflow would cut part of the density off, and leave plausible but wrong moments."""
        logs = self.log(density.mean + np.sqrt(density.variance) * np.linspace(-3, 3, 25))
        if -np.inf < logs.max() < -600:
            raise ValueError("A factor underflows where it matters. Give it as a LogFactor.")


@dataclass(frozen=True)
class Clutter(RealFactor):
    """An observation y that is N(x, 1) or, with probability `weight`, N(0, `variance`) clutter.

    >>> Clutter(3, weight=0.4).tilt(Normal(15, 100)).matched
    N(11.8365, 101.216)
    """

    y: float
    weight: float = 0.5
    variance: float = 10.0

    def __post_init__(self) -> None:
        if not all(isinstance(value, Real) for value in vars(self).values()):
            raise ValueError(f"{self} needs single numbers. Make one Clutter for each reading.")
        if not (abs(self.y) < 1e150 and 0 <= self.weight <= 1 and 0 < self.variance < np.inf):
            raise ValueError(
                f"{self} needs |y| below 1e150, a weight in [0, 1] and a positive variance."
            )

    def peaks(self) -> list[float]:
        return [self.y]

    def log(self, x: Array) -> Array:
        return np.logaddexp(*self._explanations(Normal(self.y, 1).log(x)))

    def tilt(self, cavity: Normal) -> Moments:
        m, v = proper(cavity)
        signal, clutter = self._explanations(Normal(m, v + 1).log(self.y))
        log_z = np.logaddexp(signal, clutter)
        real, false = np.exp(signal - log_z), np.exp(clutter - log_z)
        gain = v / (v + 1)  # a real observation makes a Kalman update, to variance `gain`
        move = gain * (self.y - m)
        variance = real * gain + false * v + real * false * move**2
        return Moments(Normal(float(m + real * move), float(variance)), float(log_z))

    def _explanations(self, log_signal: Array) -> tuple[Array, Array]:
        with np.errstate(divide="ignore"):
            real, false = np.log([1 - self.weight, self.weight])
        return real + log_signal, false + Normal(0, self.variance).log(self.y)


def checked_problem(
    factors: Iterable[RealFactor | Function], mean: float, variance: float
) -> tuple[list[RealFactor], Normal]:
    """The factors and the prior, or an error that says what is wrong with them."""
    listed = list(factors) if isinstance(factors, Iterable) else [None]
    if not all(isinstance(factor, RealFactor) or callable(factor) for factor in listed):
        raise ValueError("factors must be a list of functions of x, or of factors like Clutter(y).")
    prior = as_floats([mean, variance], "The prior's mean and variance")
    if prior.shape != (2,) or not np.isfinite(prior).all() or prior[1] <= 0:
        raise ValueError("The prior needs one finite mean and one finite, positive variance.")
    wrapped = [f if isinstance(f, RealFactor) else PlainFactor(f) for f in listed]
    return wrapped, Normal(*prior.tolist())


def require_overlap(factors: list[RealFactor], prior: Normal) -> None:
    """Refuse factors such as x > 0 and x < 0, whose border EP would close in on without end.

    An overlap too narrow for the first samples lies where some factor starts or stops being zero,
    so zoom in on those places.
    """
    functions = [factor for factor in factors if isinstance(factor, PlainFactor | LogFactor)]
    if len(functions) < 2:
        return
    x = prior.mean + np.sqrt(prior.variance) * first_edges(prior, [])
    left, right = x[:-1], x[1:]
    for _ in range(ZOOMS):
        x = np.unique(np.linspace(left, right, 5))
        with np.errstate(all="ignore"):  # the far tails overflow innocent formulas
            zero = np.array([factor.log(x) == -np.inf for factor in functions])
        if np.count_nonzero(~zero.any(axis=0)) > 1:  # x ≥ 0 and x ≤ 0 share one point, but no mass
            return
        border = np.diff(zero).any(axis=0)
        left, right = x[:-1][border], x[1:][border]
        if zero.all(axis=1).any() or len(left) > MOST_BORDERS:
            return  # a factor is too narrow or too rough to judge from here
    raise ValueError(
        "The factors contradict each other: at every point tried, one of them is zero. Remove "
        "one or, if one underflows, give its logarithm as a LogFactor."
    )


def exact_moments(
    factors: Iterable[RealFactor | Function], *, mean: float, variance: float
) -> Moments:
    """What EP approximates: the moments of N(mean, variance) times all the factors at once."""
    terms, prior = checked_problem(factors, mean, variance)
    moments = integrate(
        prior,
        lambda x: sum((term.log(x) for term in terms), np.zeros_like(x)),
        [peak for term in terms for peak in term.peaks()],
    )
    for term in terms:
        if isinstance(term, PlainFactor):
            term.check_no_underflow(moments.matched)
    return moments


def _evaluate(function: Function, x: Array) -> Array:
    try:
        return np.broadcast_to(as_floats(function(x), "A factor's values"), x.shape)
    except (TypeError, ValueError) as error:
        raise ValueError(
            "A factor must map an array of points to an array of numbers. Use np.exp and np.where "
            f"in place of math.exp and if. It failed with: {error}"
        ) from error
