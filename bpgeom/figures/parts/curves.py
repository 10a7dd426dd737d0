"""What plots have in common: an algorithm's curve, the exact answer, and a map's staircase."""

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array
from bpgeom.figures.live.palette import BP, EXACT, PAPER, Style
from bpgeom.figures.live.pen import DASHED, Pen
from bpgeom.figures.parts.lettering import note


def numbered(values: ArrayLike, first: int = 0) -> Array:
    """The points (n, value), with n counted from `first`."""
    heights = np.asarray(values, float)
    return np.column_stack([first + np.arange(len(heights)), heights])


def draw_series(pen: Pen, points: Array, style: Style, width: float = 2, size: float = 7) -> None:
    pen.line(points, style.color, width)
    pen.points(points, style.color, style.marker, size=size)


def draw_exact_level(pen: Pen, value: float, side: int = 0) -> None:
    """A dashed line across the panel, named above it (side 1), below it (−1) or not at all."""
    pen.line([(x, value) for x in pen.xlim], EXACT.color, 1.3, dash=DASHED)
    if side:
        note(pen, (pen.xlim[1], value), EXACT.name, "right", (0, 11 * side))


def draw_stars(pen: Pen, points: ArrayLike) -> None:
    """Exact answers, outlined to stand out from the bars behind them."""
    pen.points(points, EXACT.color, EXACT.marker, size=18, edge=PAPER, width=1)


def draw_clear_star(pen: Pen, point: ArrayLike) -> None:
    """An exact answer, mostly clear, so that a path which ends there can still be seen."""
    pen.points(point, EXACT.color, EXACT.marker, size=21, alpha=0.3)
    pen.points(point, None, EXACT.marker, size=21, edge=EXACT.color, width=1.4)


def draw_staircase(pen: Pen, iterates: Array) -> None:
    """BP's iterates, as steps between the curve of its map and the diagonal."""
    corners = iterates.repeat(2)
    pen.line(np.column_stack([corners[:-1], corners[1:]]), BP.color, 1.3)
    pen.points(corners[-2:], BP.color, BP.marker, size=9)
