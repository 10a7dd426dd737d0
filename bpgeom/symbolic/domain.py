"""The domain of a reader's f: the inside of a polyhedron, which is convex whatever is typed."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice, product
from typing import Any

import numpy as np
import sympy as sp

from bpgeom.arrays import Array


class Domain:
    """The points with Ax < b, from linear inequalities and from the signs of the symbols."""

    def __init__(self, conditions: Sequence[Any], variables: list[sp.Symbol]) -> None:
        # Expressions that are negative all over the domain.
        negative = [-x for x in variables if x.is_nonnegative]
        negative += [x for x in variables if x.is_nonpositive]
        try:
            for condition in sp.And.make_args(sp.And(*conditions)):
                if condition is not sp.true:  # x > 0 is just True for a positive symbol
                    negative.append(condition.lts - condition.gts)
            A, b = sp.linear_eq_to_matrix(negative or [sp.S(-1)], variables)
            self.A, self.b = np.array(A, dtype=float), np.array(b, dtype=float).ravel()
        except (AttributeError, TypeError, ValueError):
            raise ValueError(
                "Give the domain as linear inequalities in the variables that can all hold, "
                f"such as [x > 0, x + y < 1]; got {conditions!r:.80}."
            ) from None

    def holds(self, points: Array) -> Any:
        return (points @ self.A.T < self.b).all(axis=-1)

    @cached_property
    def center(self) -> Array:
        """A point well inside, with few digits."""
        n = self.A.shape[1]
        for guess in np.zeros(n), np.ones(n):
            if self.holds(guess):
                return guess
        from scipy.optimize import linprog

        # Maximize the distance to the nearest face, up to 1.
        margins = np.column_stack([self.A, np.linalg.norm(self.A, axis=1)])
        bounds = [(None, None)] * n + [(None, 1)]
        best = linprog([0] * n + [-1], margins, self.b, bounds=bounds)
        if not best.success or best.x[-1] <= 0:
            raise ValueError("The domain is empty: no point meets every inequality strictly.")
        point, margin = best.x[:-1], best.x[-1]
        return point.round(1 - int(np.floor(np.log10(margin))))

    @cached_property
    def simple_points(self) -> list[sp.Matrix]:
        """Rational points of the domain, near the center and far from it, the simplest first."""
        center = sp.Matrix([sp.Rational(str(x)) for x in self.center])
        directions = list(islice(product([0, 1, -1], repeat=len(center)), 1, 27))
        directions += [tuple(row) for row in np.eye(len(center), dtype=int).tolist()]
        sizes = ["1", "1/2", "2", "1/4", "1/10", "3", "5", "1/100", "10", "1/10000", "100", "1e-8"]
        steps = dict.fromkeys(product(sizes, directions))
        points = [center, *(center + sp.Rational(size) * sp.Matrix(d) for size, d in steps)]
        slack = self.b - np.array(points, dtype=float)[..., 0] @ self.A.T
        return [p for p, room in zip(points, slack) if room.min() > 1e-12]
