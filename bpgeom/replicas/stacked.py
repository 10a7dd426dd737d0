"""BP and the desired projection as maps of stacked log coordinates, as Appendix A takes them.

The replicas stay independent all through (14)–(18), except in rₙ, where they are equal. So K
tables of 2^M entries can stand for a point of the lifted space. Leading axes make a batch.
"""

from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array, as_count
from bpgeom.geometry.distributions import ProductDistributions
from bpgeom.geometry.divergences import KL, Divergence
from bpgeom.geometry.hybrid import hybrid_steps
from bpgeom.geometry.projection import Set
from bpgeom.graphs.factor_graph import FactorGraph
from bpgeom.replicas.log_coordinates import as_coordinates, bit_count, outcomes, with_reference

MAX_STEPS = 100_000


class _EqualReplicas(Set):
    """The paper's Q. Given that they agree, each replica follows the product of all K tables."""

    def left(self, dual: Array, divergence: Divergence) -> Array:
        return dual.sum(axis=-2, keepdims=True)  # one row serves all K, so (17) projects it once

    def right(self, dual: Array, divergence: Divergence) -> Array:
        raise ValueError("Only the left projection onto Q is finite.")


def bp_log_odds(theta: ArrayLike | FactorGraph, L: int) -> Array:
    """ln P(1)/P(0) for each bit in ζ_L, which comes after L + 1 flooding rounds."""
    theta = as_coordinates(theta, batch=True)
    steps = hybrid_steps(with_reference(theta), _products(theta), _EqualReplicas(), KL())
    step = next(islice(steps, as_count(L, "L", 0, MAX_STEPS), None))
    return _log_odds(step.z[..., 0, :])


def exact_log_odds(theta: ArrayLike | FactorGraph) -> Array:
    """The λ of (32): ln P(1)/P(0) for each bit in the desired projection (23).

    >>> np.exp(exact_log_odds(np.log([[2, 3, 4]]))).round(4)
    array([2.3333, 1.5   ])
    """
    theta = as_coordinates(theta, batch=True)
    return _log_odds(_products(theta).right(with_reference(theta.sum(axis=-2)), KL()))


def stacked_norm(log_odds: Array, K: int) -> Array:
    """The length of K copies of Bλ, the stacked coordinates of independent bits with log odds λ."""
    M = log_odds.shape[-1]  # BᵀB = 2^(M−2) (I + 11ᵀ)
    return np.sqrt(K * 2.0 ** (M - 2) * ((log_odds**2).sum(axis=-1) + log_odds.sum(axis=-1) ** 2))


def bp_error(theta: ArrayLike | FactorGraph, L: int) -> Array:
    """The distance from ζ_L to the desired projection: what Theorem 3 bounds."""
    theta = as_coordinates(theta, batch=True)
    return stacked_norm(bp_log_odds(theta, L) - exact_log_odds(theta), K=theta.shape[-2])


def marginal_jacobian(theta: ArrayLike | FactorGraph) -> Array:
    """The H of (33): ∂λᵢ/∂θₖ[j] = ±P(x = bⱼ | xᵢ = bit i of bⱼ), the same for every factor k."""
    theta = as_coordinates(theta, batch=True)
    logs = with_reference(theta.sum(axis=-2))[..., None, :]
    bits = outcomes(bit_count(theta)).T
    given_one, given_zero = (KL().to_primal(np.where(bits == x, logs, -np.inf)) for x in (1, 0))
    return (given_one - given_zero)[..., 1:]


def _products(theta: Array) -> ProductDistributions:
    return ProductDistributions((2,) * bit_count(theta))


def _log_odds(logs: Array) -> Array:
    """Read independent bits off the outcomes that have a single 1."""
    single_ones = 2 ** np.arange(bit_count(logs[..., 1:]))[::-1]
    return logs[..., single_ones] - logs[..., :1]
