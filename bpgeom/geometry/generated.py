"""The divergence of a reader's own f, given as numerical functions."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array
from bpgeom.geometry.divergences import Divergence

OfPoint = Callable[[Array], ArrayLike]


class Generated(Divergence):
    """The divergence of any smooth, strictly convex f. `ConvexFunction.numeric` builds one.

    Each function takes a single point. `value` is NaN outside the domain, which holds `center`.
    """

    def __init__(
        self,
        name: str,
        value: OfPoint,
        gradient: OfPoint,
        hessian: OfPoint,
        center: Array,
        convex_on_right: bool = False,
    ) -> None:
        self.name, self.center, self.convex_on_right = name, center, convex_on_right
        self._value, self._gradient, self._hessian = value, gradient, hessian
        self.dimension = len(center)

    def __repr__(self) -> str:
        return f"the divergence of {self.name}"

    def f(self, point: Array) -> Array:
        return each(self._value, point)

    def to_dual(self, point: Array) -> Array:
        return each(self._gradient, point)

    def to_primal(self, dual: Array) -> Array:
        return each(self._with_slope, dual)

    def hessian(self, point: Array) -> Array:
        return each(self._hessian, point)

    def inside(self, dimension: int) -> Array:
        return self.center

    def point(self, values: ArrayLike, name: str) -> Array:
        point = super().point(values, name)
        if not (np.isfinite(self.f(point)).all() and np.isfinite(self.to_dual(point)).all()):
            raise ValueError(f"{name} must lie strictly inside the domain of {self.name}.")
        return point

    def _with_slope(self, dual: Array) -> Array:
        """Solve ∇f(x) = dual by Newton's method."""
        x = self.center
        miss = self.to_dual(x) - dual
        for _ in range(500):
            closer = self._newton_step(x, miss, dual)
            if closer is None:
                break
            x, miss = closer
        if not np.abs(miss).max() <= 1e-9 * max(1, np.abs(dual).max()):
            raise ValueError(f"No point in the domain of {self.name} has the slope {dual}.")
        return x

    def _newton_step(self, x: Array, miss: Array, dual: Array) -> tuple[Array, Array] | None:
        """The next point and its miss, halving the step until it helps. None if no step does."""
        curvature = self.hessian(x)
        ridge = 1e-14 * np.where(np.diag(curvature) == 0, 1, np.diag(curvature))
        step = np.linalg.solve(curvature + np.diag(ridge), miss)
        while np.isfinite(step).all() and (x - step != x).any():
            new_miss = self.to_dual(x - step) - dual
            if np.isfinite(self.f(x - step)) and math.hypot(*new_miss) < math.hypot(*miss):
                return x - step, new_miss
            step = step / 2
        return None


def each(function: OfPoint, points: Array) -> Array:
    """Apply to every point of a batch. Leaving the domain gives NaN, with no warning."""
    with np.errstate(all="ignore"):
        values = np.array([function(p) for p in points.reshape(-1, points.shape[-1])], dtype=float)
    return values.reshape(points.shape[:-1] + values.shape[1:])
