"""Convex sets given by constraints, so that any divergence can project onto them."""

from collections.abc import Callable

import numpy as np

from bpgeom.arrays import Array
from bpgeom.geometry.divergences import Divergence, Quadratic
from bpgeom.geometry.projection import Set

Constraints = tuple[Array, Array]  # their values at one point, and their gradients as rows


class ConvexSet(Set):
    """Where `inequalities` are at most 0 and `equalities` are 0.

    A subclass overrides `left` and `right` where it knows a formula, and leaves the rest to SciPy.
    """

    def inequalities(self, point: Array) -> Constraints:
        return np.zeros(0), np.zeros((0, len(point)))

    def equalities(self, point: Array) -> Constraints:
        return np.zeros(0), np.zeros((0, len(point)))

    def left(self, dual: Array, divergence: Divergence) -> Array:
        from bpgeom.geometry.solver import solve  # SciPy loads only when no formula applies

        return np.apply_along_axis(solve, -1, dual, self, divergence, "left")

    def right(self, dual: Array, divergence: Divergence) -> Array:
        if isinstance(divergence, Quadratic):
            return self.left(dual, divergence)
        if not divergence.convex_on_right:
            raise ValueError(
                f"Under {divergence!r}, D(q, r) need not be convex in r, so a right projection may "
                "have several local minima. Use the left projection, or KL, or a quadratic f."
            )
        from bpgeom.geometry.solver import solve

        return np.apply_along_axis(solve, -1, dual, self, divergence, "right")


class Region(ConvexSet):
    """A set of your own: where every one of these smooth convex functions is at most 0.

    >>> from bpgeom.geometry.projection import left_projection
    >>> above_parabola = Region(lambda p: p[0] ** 2 - p[1])
    >>> left_projection([3, 0], above_parabola).round(6)
    array([1., 1.])
    """

    def __init__(self, *functions: Callable[[Array], float]) -> None:
        if not functions or not all(map(callable, functions)):
            raise ValueError("Give one or more functions, as in Region(lambda p: p @ p - 1).")
        self.functions = functions

    def __repr__(self) -> str:
        return f"Region of {len(self.functions)} constraint(s)"

    def inequalities(self, point: Array) -> Constraints:
        for g in self.functions:
            if np.asarray(value := g(point)).dtype.kind not in "iuf":
                raise ValueError(
                    "Each function must return a number that is at most 0 inside the set, and not "
                    f"True or False. For p[0] <= 1, write lambda p: p[0] - 1. Got {value!r:.40}."
                )

        def values(at: Array) -> Array:
            return np.array([g(at) for g in self.functions], dtype=float).reshape(-1)

        steps = np.diag(1e-5 * np.maximum(np.abs(point), 0.1))
        slopes = [(values(point + h) - values(point - h)) / (2 * h.sum()) for h in steps]
        return values(point), np.transpose(slopes)
