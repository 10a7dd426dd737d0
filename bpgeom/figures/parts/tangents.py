"""A convex curve, a tangent to it, and the gap between the two."""

from typing import NamedTuple

import numpy as np

from bpgeom.arrays import Array
from bpgeom.figures.live.pen import DASHED, Pen
from bpgeom.geometry.divergences import Divergence
from bpgeom.geometry.generated import Generated

# Convex functions on the interval (0, 1).
FUNCTIONS = {
    name: Generated(name, lambda x, f=f: f(x[0]), slope, curvature, np.array([0.5]))  # type: ignore[misc]
    for name, (f, slope, curvature) in {
        "negative entropy": (
            lambda x: x * np.log(x) + (1 - x) * np.log(1 - x),
            lambda x: np.log(x / (1 - x)),
            lambda x: np.diag(1 / (x * (1 - x))),
        ),
        "x²/2": (lambda x: x**2 / 2, lambda x: x, lambda x: np.eye(1)),
        "x⁴": (lambda x: x**4, lambda x: 4 * x**3, lambda x: np.diag(12 * x**2)),
        "−log x": (lambda x: -np.log(x), lambda x: -1 / x, lambda x: np.diag(x**-2)),
    }.items()
}


class Gap(NamedTuple):
    """The tangent at one point, and how far the curve lies above it at another."""

    touch: tuple[float, float]
    slope: float
    top: tuple[float, float]
    size: float


def gap(D: Divergence, r: float, q: float) -> Gap:
    at_r, at_q = np.array([[r], [q]])
    touch, top = (q, float(D.f(at_q))), (r, float(D.f(at_r)))
    return Gap(touch, D.to_dual(at_q)[0], top, float(D.between(at_r, at_q)))


def graph(D: Divergence, x: Array) -> Array:
    return np.column_stack([x, D.f(x[:, None])])


def draw_gap(pen: Pen, gap: Gap, color: str, label: str) -> None:
    (q, height), (r, top) = gap.touch, gap.top
    pen.line([(x, height + gap.slope * (x - q)) for x in pen.xlim], color, 1.6, dash=DASHED)
    pen.line([(r, top), (r, top - gap.size)], color, 5)
    if gap.size < 0.06 * np.ptp(pen.ylim):  # no room for a label
        return
    pen.text(label_place(pen, gap), label, color, bold=True, backing=True)


def label_place(pen: Pen, gap: Gap) -> tuple[float, float]:
    """Beside the gap, on the side where it widens. If that is off the panel, under its foot."""
    (q, _), (r, top) = gap.touch, gap.top
    (left, right), (bottom, ceiling) = pen.xlim, pen.ylim
    across, up = (right - left) / pen.area[2], (ceiling - bottom) / pen.area[3]  # one point
    x = r + np.copysign(38 * across, r - q)
    y = top - gap.size / 2 + gap.slope * (x - r)
    if not left + 30 * across < x < right - 30 * across:
        x, y = np.clip(r, left + 32 * across, right - 32 * across), top - gap.size - 16 * up
    return x, np.clip(y, bottom + 14 * up, ceiling - 14 * up)
