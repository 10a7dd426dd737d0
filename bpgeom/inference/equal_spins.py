"""Five spins, all coupled alike: the smallest model in which each spin has four neighbours.

When every spin has the same belief, and every pair too, a belief is a point (μ, c) with
μ = E[sᵢ] and c = E[sᵢsⱼ], and the Bethe free energy is a surface that can be drawn.
"""

from functools import cache
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array, as_count
from bpgeom.graphs.examples import SPINS, complete_graph
from bpgeom.inference.free_energy import FreeEnergy, bethe_free_energy
from bpgeom.inference.rules import through_link
from bpgeom.inference.sum_product import belief_propagation

N = 5
# (s + s′)/2 and s s′ for each state of a pair: their means are μ and c.
MOMENTS = np.stack([np.add.outer(SPINS, SPINS) / 2, np.outer(SPINS, SPINS)], axis=-1)


def bethe_at(points: ArrayLike, coupling: float, field: float) -> FreeEnergy:
    """The Bethe free energy at the points (μ, c), along the last axis."""
    graph = complete_graph(N, coupling, field)
    # b(s, s′) = (1 + μ (s + s′) + c s s′) / 4
    pair = np.maximum(1 + np.tensordot(np.multiply(points, (2, 1)), MOMENTS, (-1, -1)), 0) / 4
    single = pair.sum(axis=-1)
    beliefs = [single if len(factor.scope) == 1 else pair for factor in graph.factors]
    return bethe_free_energy(graph, dict.fromkeys(graph.variables, single), beliefs)


def surface(coupling: float, field: float) -> tuple[Array, Array]:
    """A mesh of points (μ, c) over the whole triangle of beliefs, and F at each."""
    points, per_coupling, per_field = _mesh()
    return points, coupling * per_coupling.U + field * per_field.U - per_field.H


@cache
def _mesh() -> tuple[Array, FreeEnergy, FreeEnergy]:
    """U is linear in the coupling and the field, and H depends on neither, so this is done once."""
    share = np.sin(np.linspace(-np.pi / 2, np.pi / 2, 61))  # finer near the border, as F is
    mu, up = np.meshgrid(share, (share + 1) / 2)
    points = np.stack([mu, 1 - 2 * (1 - abs(mu)) * (1 - up)], axis=-1)
    return points, bethe_at(points, 1, 0), bethe_at(points, 0, 1)


def valley(cavity: Array, coupling: Array | float) -> Array:
    """The point (μ, c) of the pair belief ∝ exp(J s s′ + g (s + s′)): the best c for that μ."""
    aligned, opposed = np.cosh(2 * cavity), np.exp(-2 * coupling)
    moments = np.broadcast_arrays(np.sinh(2 * cavity), aligned - opposed)
    return np.stack(moments, axis=-1) / (aligned + opposed)[..., None]


def bethe_imbalance(cavity: Array, coupling: Array | float, field: Array | float) -> Array:
    """A cavity field g less its BP update: zero at a fixed point, and of the sign of dF/dμ."""
    return cavity - field - (N - 2) * through_link(cavity, coupling)


def mean_field_imbalance(local: Array, coupling: Array | float, field: Array | float) -> Array:
    """A local field atanh μ less its mean-field update."""
    return local - field - (N - 1) * coupling * np.tanh(local)


def stationary_points(coupling: float, field: float) -> tuple[Array, np.ndarray]:
    """The points (μ, c) at which the surface is level, and which of them are its minima."""
    _require_numbers(coupling=coupling, field=field)
    reach = abs(field) + (N - 2) * abs(coupling) + 0.1
    cavity = np.linspace(-reach, reach, 4000)
    excess = bethe_imbalance(cavity, coupling, field)
    k = np.flatnonzero(np.diff(excess > 0))  # just before each change of sign
    slopes = (excess[k + 1] - excess[k]) / (cavity[1] - cavity[0])
    roots = cavity[k] - excess[k] / slopes
    return valley(roots, coupling), excess[k + 1] > 0


def bp_path(coupling: float, field: float, message: float, rounds: int) -> Array:
    """The pair belief (μ, c) after each flooding round, from messages ∝ exp(message · s)."""
    _require_numbers(coupling=coupling, field=field, message=message)
    rounds = as_count(rounds, "rounds")
    graph = complete_graph(N, coupling, field)
    first = np.exp(message * SPINS)
    start = {
        (name, spin): factor.table if len(factor.scope) == 1 else first
        for name, factor in zip(graph.names, graph.factors)
        for spin in factor.scope
    }
    run = belief_propagation(graph, max_iterations=rounds, tolerance=0, start=start, trace=True)
    pairs = [step.factor_beliefs[graph.names[-1]] for step in run.trace or ()]
    return np.tensordot(pairs, MOMENTS)


def _require_numbers(**values: float) -> None:
    for name, value in values.items():
        if not (isinstance(value, Real) and np.isfinite(value)):
            raise ValueError(f"{name} must be one finite number; got {value!r:.40}.")
