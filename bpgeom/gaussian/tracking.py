"""The course's tracking model: an object in the plane, pushed by random accelerations."""

import numpy as np

from bpgeom.arrays import Array, as_floats


def constant_velocity(acceleration: float, noise: float) -> dict[str, Array]:
    """Arguments for `kalman`, given the two standard deviations.

    The state is (east, north, east velocity, north velocity), and the position is measured.
    """
    sizes = as_floats([acceleration, noise], "[acceleration, noise]")
    if sizes.shape != (2,) or not np.isfinite(sizes).all():
        raise ValueError("acceleration and noise must be one finite number each.")
    acceleration, noise = sizes
    A = np.kron([[1, 1], [0, 1]], np.eye(2))
    B = acceleration * np.kron([[0.5], [1]], np.eye(2))
    D = noise * np.eye(2)
    prior = {"mean": np.zeros(4), "cov": 100 * np.eye(4)}
    return {"A": A, "C": np.eye(2, 4), "Q": B @ B.T, "R": D @ D.T, **prior}
