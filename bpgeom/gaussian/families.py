"""Theorem 4 on finitely many outcomes: exponential families as sets, and EP over any of them."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array, as_floats
from bpgeom.geometry.distributions import Face
from bpgeom.geometry.divergences import KL, Divergence, correction
from bpgeom.geometry.information import normalized
from bpgeom.geometry.projection import Set

MOST_OUTCOMES = 2**24


class Family(Set):
    """An exponential family. Its right projection under KL matches moments."""

    @abstractmethod
    def match(self, log_p: Array) -> Array:
        """The log probabilities of the member with the moments of exp(log_p), once normalized."""

    def left(self, dual: Array, divergence: Divergence) -> Array:
        raise ValueError("An exponential family takes only the right projection under KL.")

    def right(self, dual: Array, divergence: Divergence) -> Array:
        if not isinstance(divergence, KL):
            raise ValueError("Matching moments is a projection only under KL.")
        return np.apply_along_axis(self.match, -1, dual)


class GridGaussians(Family):
    """The distributions proportional to exp(hx − Jx²/2) on the points of a grid."""

    def __init__(self, grid: ArrayLike) -> None:
        self.grid = as_floats(grid, "grid")
        if self.grid.ndim != 1 or not np.isfinite(self.grid).all() or len(set(self.grid)) < 3:
            raise ValueError(
                "grid must be a list of finite points, at least three of them distinct."
            )
        powers = np.vander((self.grid - self.grid.mean()) / self.grid.std(), 3)
        self._quadratics = np.linalg.qr(powers).Q  # an orthonormal basis of the family's logs

    @property
    def dimension(self) -> int:
        return len(self.grid)

    def match(self, log_p: ArrayLike) -> Array:
        log_p = as_floats(log_p, "log_p")
        if log_p.shape != self.grid.shape:
            raise ValueError(f"Give one value for each of the {len(self.grid)} grid points.")
        if np.isfinite(log_p).all():
            quadratic = self._quadratics @ (log_p @ self._quadratics)
            if np.abs(quadratic - log_p).max() < 1e-12:  # a member already, as in every (17)
                return normalized(quadratic)
        return self._fit(KL().to_primal(log_p))

    def _fit(self, p: Array) -> Array:
        """Newton's method on D(p, q), which is convex in the natural parameters of q."""
        if not np.sort(p)[-3] > 1e-100:
            raise ValueError("The distribution sits on under three points. Use a finer grid.")
        u = self.grid - p @ self.grid
        u /= np.sqrt(p @ u**2)
        statistics = np.stack([u, u**2 - 1])  # both have mean zero under p
        log_q = normalized(-np.minimum(1, 1 / np.sort(u**2)[2]) * u**2 / 2)
        for _ in range(200):
            q = np.exp(log_q)
            excess = statistics @ q
            spread = (statistics * q) @ statistics.T - np.outer(excess, excess)
            step = np.linalg.solve(spread, excess) @ statistics
            if np.abs(excess).max() < 1e-10:  # one more step doubles the digits
                return normalized(log_q - step)
            while p @ (trial := normalized(log_q - step)) < p @ log_q - 1e-14:
                step /= 2
            log_q = trial
        raise ValueError("No Gaussian on this grid has these moments. Use a finer grid.")


@dataclass(frozen=True)
class Replicas(Family):
    """Theorem 4's P̂: independent copies of a variable, each distributed within `family`."""

    family: Set
    copies: int
    states: int

    def match(self, log_p: Array) -> Array:
        return _outer_sum(self.family.right(self.marginals(log_p), KL()))

    def marginals(self, log_p: Array) -> Array:
        """Each copy's log marginal, as a row."""
        table = log_p.reshape((self.states,) * self.copies)
        rows = (np.moveaxis(table, k, 0).reshape(self.states, -1) for k in range(self.copies))
        return normalized(np.array([_log_total(row)[:, 0] for row in rows]))


def lift(log_factors: ArrayLike, family: Set) -> tuple[Array, Replicas, Face]:
    """The start z₋₁ and the sets P̂ and Q of Theorem 4. Row k gives ln g_k at every outcome."""
    logs = _checked(log_factors, family)
    copies, states = logs.shape
    if states**copies > MOST_OUTCOMES:
        raise ValueError(
            f"{copies} copies of {states} points make {states}^{copies} outcomes, and the limit is "
            f"{MOST_OUTCOMES:,}. Use fewer factors or a coarser grid."
        )
    agree = np.zeros((states,) * copies, dtype=bool)
    agree[(np.arange(states),) * copies] = True
    return normalized(_outer_sum(logs)), Replicas(family, copies, states), Face(agree.ravel())


def parallel_ep(log_factors: ArrayLike, family: Set) -> Iterator[Array]:
    """EP's approximation after each parallel sweep from flat sites, in logs, without end."""
    logs = _checked(log_factors, family)
    q = sites = np.zeros_like(logs)
    while True:
        cavities = correction(np.broadcast_to(q, sites.shape), sites)
        matched = family.right(cavities + logs, KL())
        sites = matched - np.where(matched > -np.inf, cavities, 0)  # 0 / 0 is 0
        # The product is already in the family. Projecting it stops rounding errors from growing.
        q = family.right(sites.sum(axis=0), KL())
        yield q


def _checked(log_factors: ArrayLike, family: Set) -> Array:
    logs = as_floats(log_factors, "log_factors")
    if logs.ndim != 2 or logs.size == 0 or not (logs < np.inf).all():
        raise ValueError("log_factors needs one row of logarithms for each factor, with no NaN.")
    if not isinstance(family, Set):
        raise ValueError(f"family must be a set such as GridGaussians(grid), not {family!r:.80}.")
    if family.dimension not in (None, logs.shape[1]):
        raise ValueError(
            f"Each row of log_factors has {logs.shape[1]} entries. Give one for each of the "
            f"family's {family.dimension} outcomes."
        )
    if logs.sum(axis=0).max() == -np.inf:
        raise ValueError("The product of the factors is zero everywhere. Remove the contradiction.")
    return logs


def _log_total(logs: Array) -> Array:
    """SciPy's logsumexp on the last axis, without an overhead that would dominate a figure."""
    top = logs.max(axis=-1, keepdims=True, initial=-1e300)
    with np.errstate(divide="ignore"):
        return top + np.log(np.exp(logs - top).sum(axis=-1, keepdims=True))


def _outer_sum(rows: Array) -> Array:
    return reduce(np.add.outer, rows).ravel()
