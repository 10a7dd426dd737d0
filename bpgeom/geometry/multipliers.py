"""Dykstra's algorithm for many starts and a few flat sets, under a quadratic divergence.

Each correction is then a multiple λ of its set's normal, and ∇f(r) = ∇f(q) − Σ λ · normal. So
(4)–(5) need track only the multipliers: the same iterates, for two NumPy calls a projection.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bpgeom.arrays import Array, frozen
from bpgeom.geometry.divergences import Divergence, Quadratic
from bpgeom.geometry.projection import Set
from bpgeom.geometry.sets import HalfSpace, Hyperplane
from bpgeom.geometry.stopping import allowance

FEW = 8  # sets; a projection costs in proportion to their number
BETWEEN_TESTS = 24  # sweeps, at most; a test costs as much as several


def has_multipliers(sets: Sequence[Set], divergence: Divergence) -> bool:
    flat = all(type(C) in (HalfSpace, Hyperplane) for C in sets)
    return flat and len(sets) <= FEW and isinstance(divergence, Quadratic)


def settle_multipliers(
    starts: Array, sets: Sequence[Any], D: Divergence, max_iterations: int, tolerance: float
) -> tuple[Any, int, Array, Array]:
    """Whether each start converged, the sweeps run, and the last r and s. Settled starts leave."""
    q, N = np.asfortranarray(starts.reshape(-1, starts.shape[-1])), len(sets)
    normals = np.array([C.unit for C in sets])
    directions = D.to_primal(normals)
    overlap = directions @ normals.T
    own = overlap.diagonal()[:, None]
    # Row i of weights @ state is how far outside set i the point lies without its own correction.
    weights = np.hstack([np.eye(N) - overlap / own, np.eye(N)])
    outside = (directions @ q.T - [[C.level] for C in sets]) / own
    state = np.vstack([np.zeros_like(outside), outside])
    floors = np.array([[0.0 if C.one_sided else -np.inf] for C in sets])

    multipliers, converged = np.empty_like(outside), np.zeros(len(q), bool)
    moving, count = np.arange(len(q)), 0
    while moving.size and count < max_iterations:
        sweeps = min(max(count, 1), BETWEEN_TESTS, max_iterations - count)
        change = sweep(state, weights, floors.repeat(moving.size, axis=1), sweeps)
        if count == 0:
            allowed = allowance(q, q - (normals.T @ state[:N]).T, tolerance)
        count += sweeps
        done = change <= allowed
        if done.any() or count == max_iterations:
            multipliers[:, moving], converged[moving] = state[:N], done
            rest = np.flatnonzero(~done)
            moving, allowed, state = moving[rest], allowed[rest], state.take(rest, axis=1)

    r = starts - (multipliers.T @ normals).reshape(starts.shape)
    s = np.outer(multipliers[-1], normals[-1]).reshape(starts.shape)
    return frozen(converged.reshape(starts.shape[:-1])), count, r, s


def sweep(state: Array, weights: Array, floors: Array, times: int) -> Array:
    """Update the multipliers in place, and return each start's largest change in the last sweep."""
    multipliers = state[: len(weights)]
    turns = list(zip(weights, floors, multipliers))
    for remaining in reversed(range(times)):
        if not remaining:
            before = multipliers.copy()
        for row, floor, multiplier in turns:
            np.maximum(row.dot(state), floor, out=multiplier)
    return np.abs(multipliers - before).max(axis=0)
