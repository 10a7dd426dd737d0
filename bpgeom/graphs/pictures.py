"""A black and white picture seen through noise, and the Ising model that restores it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bpgeom.arrays import Array, as_floats, as_rng, require_probability
from bpgeom.graphs.examples import ising_grid
from bpgeom.graphs.factor_graph import FactorGraph


def shapes() -> NDArray[np.bool_]:
    """32×32 pixels: a ring, a triangle, a block and a line one pixel thick."""
    row, column = np.indices((32, 32))
    ring = abs(np.hypot(row - 10, column - 10) - 6) < 2.4
    triangle = (row >= 3) & (row <= 22) & (column <= 29) & (2 * (29 - column) <= row - 1)
    block = (abs(row - 23) <= 2) & (abs(column - 9) <= 6)
    line = (row == 29) & (abs(column - 16) <= 13)
    return ring | triangle | block | line


def as_picture(picture: ArrayLike) -> NDArray[np.bool_]:
    pixels = as_floats(picture, "A picture")
    if pixels.ndim != 2 or not pixels.size or not np.isin(pixels, (0, 1)).all():
        raise ValueError("A picture is a 2-D array of 0s and 1s; for a grey one, try grey > 0.5.")
    return pixels == 1


def flip(picture: ArrayLike, noise: float, rng: np.random.Generator | int) -> NDArray[np.bool_]:
    """The picture with each pixel flipped, independently, with probability `noise`."""
    require_probability(noise, "noise")
    pixels = as_picture(picture)
    return pixels ^ (as_rng(rng).random(pixels.shape) < noise)


def pixel_fields(seen: ArrayLike, noise: float) -> Array:
    """Each pixel's likelihood as a field on its spin: h = ±½ ln((1 − noise) / noise)."""
    require_probability(noise, "noise")
    if noise in (0, 1):
        raise ValueError(f"noise = {noise} makes the fields infinite: keep it between 0 and 1.")
    return np.where(as_picture(seen), 1, -1) * np.log((1 - noise) / noise) / 2


def denoising_model(seen: ArrayLike, noise: float, coupling: float) -> FactorGraph:
    """The posterior over pictures: each pixel leans to what was seen, and to its neighbours."""
    fields = pixel_fields(seen, noise)
    rows, columns = fields.shape
    return ising_grid(rows, columns, coupling, fields)
