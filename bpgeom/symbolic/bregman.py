"""From a sympy expression f: its gradient map, its Bregman divergence and its conjugate."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from bpgeom.arrays import require_flag
from bpgeom.geometry.generated import Generated
from bpgeom.symbolic.domain import Domain

Point = Any  # a sympy column, a list of coordinates, or in one dimension a single expression


def vector(name: str, dimension: int, **assumptions: bool) -> sp.Matrix:
    """A column of real symbols name1, name2, …; in one dimension, just the name."""
    names = [name] if dimension == 1 else [f"{name}{i + 1}" for i in range(dimension)]
    return sp.Matrix(sp.symbols(names, real=True, **assumptions))


class ConvexFunction:
    """A function f of some variables, on the inside of a domain given by linear inequalities.

    Symbols that are not listed in `variables` are parameters. Convexity is not assumed:
    `bpgeom.symbolic.symmetry.is_symmetric` looks for evidence against it.

    >>> x, r, q = sp.symbols("x r q", positive=True)
    >>> ConvexFunction(-sp.log(x)).divergence(r, q).expand()
    log(q) - log(r) - 1 + r/q
    """

    def __init__(self, f: sp.Expr, variables: Point = None, domain: Any = ()) -> None:
        if not isinstance(f, sp.Expr) or f.is_Matrix:
            raise ValueError(f"f must be a scalar sympy expression, such as x**4; got {f!r:.80}.")
        given = column(sorted(f.free_symbols, key=str) if variables is None else variables)
        if not given or len({x for x in given if x.is_Symbol}) != len(given):
            raise ValueError("f needs one or more variables, each a different sympy symbol.")
        real = {x: x if x.is_real else sp.Symbol(x.name, real=True) for x in given}
        exact = {number: sp.Rational(str(number)) for number in f.atoms(sp.Float)}
        self.expression, self.variables = f.xreplace(real | exact), given.xreplace(real)
        conditions = domain if isinstance(domain, Sequence) else [domain]
        self.domain = Domain(conditions, list(given))

    def __repr__(self) -> str:
        return f"f({', '.join(map(str, self.variables))}) = {self.expression}"

    def _repr_latex_(self) -> str:
        return f"$f({', '.join(map(sp.latex, self.variables))}) = {sp.latex(self.expression)}$"

    def __call__(self, point: Point) -> sp.Expr:
        return self._at(self.expression, point)

    def gradient(self, point: Point) -> sp.Matrix:
        """∇f, the map from a point to its dual coordinates."""
        return self._at(self._gradient, point)

    def hessian(self, point: Point) -> sp.Matrix:
        return self._at(self._gradient.jacobian(self.variables), point)

    def divergence(self, r: Point, q: Point) -> sp.Expr:
        """D(r, q) = f(r) − f(q) − ⟨∇f(q), r − q⟩."""
        return self(r) - self(q) - self.gradient(q).dot(column(r) - column(q))

    def inverse_gradient(self, theta: Point) -> sp.Matrix:
        """∇f*: the point at which f has the slope θ, where sympy can solve for it."""
        slopes, solution = self._inverse
        return solution.subs(list(zip(slopes, self._column(theta))), simultaneous=True)

    def conjugate(self, theta: Point) -> sp.Expr:
        """f*(θ) = sup ⟨q, θ⟩ − f(q), for the θ that are slopes of f."""
        best = self.inverse_gradient(theta)
        return tidy(best.dot(column(theta)) - self(best))

    def numeric(self, *, convex_on_right: bool = False) -> Generated:
        """The divergence as the projection algorithms take it.

        Right projections are refused unless you vouch that D(q, r) is convex in r.
        """
        from bpgeom.symbolic.symmetry import NOT_CONVEX, is_symmetric

        require_flag(convex_on_right, "convex_on_right")
        if not self.is_concrete:
            raise ValueError(f"Give a number for every parameter of {self} first.")
        verdict, x = is_symmetric(self), self.variables
        if verdict.answer == NOT_CONVEX:
            raise ValueError(f"{self} has no Bregman divergence: it is {verdict}")
        value, gradient, hessian = (
            sp.lambdify([list(x)], formula)
            for formula in (self.expression, list(self.gradient(x)), self.hessian(x).tolist())
        )
        return Generated(
            repr(self),
            lambda p: value(p) if self.domain.holds(p) else np.nan,
            gradient,
            hessian,
            self.domain.center,
            convex_on_right or verdict.answer == "symmetric",
        )

    @property
    def is_concrete(self) -> bool:
        """Whether it has a numerical value at each point."""
        f = self.expression
        return f.free_symbols <= set(self.variables) and not f.atoms(AppliedUndef)

    @cached_property
    def _gradient(self) -> sp.Matrix:
        return sp.Matrix([self.expression.diff(x) for x in self.variables])

    @cached_property
    def _inverse(self) -> tuple[list[sp.Dummy], sp.Matrix]:
        x, slopes = list(self.variables), [sp.Dummy(real=True) for _ in self.variables]
        equations = [g - slope for g, slope in zip(self._gradient, slopes)]
        if all(g.has(sp.log) for g in self._gradient):  # sympy solves these once logs are gone
            equations = [sp.exp(g) - sp.exp(slope) for g, slope in zip(self._gradient, slopes)]
        try:  # on a piecewise f, sympy's search through the cases may never end
            piecewise = self.expression.has(sp.Piecewise)
            solutions = [] if piecewise else sp.solve(equations, x, dict=True, check=False)
        except NotImplementedError:
            solutions = []
        for found in solutions:
            if set(found) == set(x):
                candidate = sp.Matrix([sp.factor(found[symbol]) for symbol in x])
                if self._undoes_gradient(candidate, slopes):
                    return slopes, candidate
        raise ValueError(
            f"sympy found no one formula that solves ∇f = θ all over the domain of {self}. "
            "Try a smaller domain, or invert numerically with .numeric().to_primal."
        )

    def _undoes_gradient(self, candidate: sp.Matrix, slopes: list[sp.Dummy]) -> bool:
        """Tell the right branch of a solution from the others, by trying it across the domain."""
        back = candidate.xreplace(dict(zip(slopes, self._gradient))) - self.variables
        parameters = sorted(back.free_symbols - set(self.variables), key=str)
        back = back.subs({a: sp.Rational(2 * i + 3, 2) for i, a in enumerate(parameters)})
        misses = [self._at(back, p).evalf(40) for p in self.domain.simple_points[1:13]]
        return all(m.is_finite and abs(m) < 1e-20 for miss in misses for m in miss)

    def _column(self, point: Point) -> sp.Matrix:
        point = column(point)
        if len(point) != len(self.variables):
            raise ValueError(f"{self} takes {len(self.variables)} coordinate(s), not {len(point)}.")
        return point

    def _at(self, formula: Any, point: Point) -> Any:
        values = dict(zip(self.variables, self._column(point)))
        if all(value.is_Symbol for value in values.values()) or not formula.has(sp.Derivative):
            return formula.xreplace(values)
        return formula.subs(values, simultaneous=True)


def undefined(dimension: int) -> ConvexFunction:
    """An f about which sympy knows nothing, so that what holds for it holds for every f."""
    x = vector("x", dimension)
    return ConvexFunction(sp.Function("f")(*x), x)


def column(point: Point) -> sp.Matrix:
    many = isinstance(point, list | tuple | np.ndarray | sp.MatrixBase | sp.Tuple | range)
    try:
        entries = [sp.sympify(entry, strict=True) for entry in (point if many else [point])]
        if all(isinstance(entry, sp.Expr) for entry in entries):
            return sp.Matrix(entries)
    except (sp.SympifyError, TypeError):
        pass
    raise ValueError(
        f"Expected a number, a sympy symbol such as sp.Symbol('q'), or a list of them; "
        f"got {point!r:.60}."
    )


def tidy(expression: sp.Expr) -> sp.Expr:
    """Simplify after splitting each log of a product or ratio into its positive factors."""
    split = expression.replace(sp.log, lambda argument: sp.expand_log(sp.log(sp.factor(argument))))
    return sp.simplify(sp.factor(split))
