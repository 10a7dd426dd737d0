"""The scalar Kalman recursions, derived from the two sum-product rules by completing squares."""

import sympy as sp

x, x_next, m, y, A, C, h = sp.symbols("x x' m y A C h", real=True)
P, Q, R, J = sp.symbols("P Q R J", positive=True)


def exponent(value: sp.Expr, mean: sp.Expr, variance: sp.Expr) -> sp.Expr:
    """ln N(value; mean, variance), less its constant."""
    return -((value - mean) ** 2) / (2 * variance)


def peak(quadratic: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    """Where a concave quadratic is largest."""
    return sp.solve(quadratic.diff(variable), variable)[0]


def moments(quadratic: sp.Expr, variable: sp.Symbol) -> sp.Tuple:
    """The mean and variance of the density proportional to exp(quadratic)."""
    return sp.Tuple(
        sp.factor(peak(quadratic, variable)), sp.factor(-1 / quadratic.diff(variable, 2))
    )


def integrate_out(quadratic: sp.Expr, variable: sp.Symbol) -> sp.Expr:
    """ln ∫ exp(quadratic), less a constant: a bell of fixed width has area ∝ its height."""
    return sp.factor(quadratic.subs(variable, peak(quadratic, variable)))


def predict_rule() -> sp.Tuple:
    """Mean and variance of ∫ N(x; m, P) N(x′; Ax, Q) dx.

    >>> predict_rule()
    (A*m, A**2*P + Q)
    """
    return moments(integrate_out(exponent(x, m, P) + exponent(x_next, A * x, Q), x), x_next)


def backward_rule() -> sp.Tuple:
    """The h and J of ∫ N(x′; Ax, Q) exp(hx′ − Jx′²/2) dx′, as a function of x.

    >>> backward_rule()
    (A*h/(J*Q + 1), A**2*J/(J*Q + 1))
    """
    message = integrate_out(exponent(x_next, A * x, Q) + h * x_next - J * x_next**2 / 2, x_next)
    return sp.Tuple(sp.factor(message.diff(x).subs(x, 0)), sp.factor(-message.diff(x, 2)))
