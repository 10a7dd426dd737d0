"""Models with few enough variables and factors for their lifted space to be written out."""

from numbers import Real

import numpy as np

from bpgeom.arrays import require_choice
from bpgeom.graphs.examples import SPINS
from bpgeom.graphs.factor_graph import Factor, FactorGraph

STRONGEST = 350  # a coupling and a field of this size together just fit in a float


def two_factor_loop(both_ones: float = 5, unequal: float = 1) -> FactorGraph:
    """Bits a and b in two factors. As given, P(a = 1) is 11/16 and BP's belief tends to 3/4."""
    return FactorGraph(
        [
            Factor(["a", "b"], [[1.0, 1.0], [1.0, both_ones]], "g1"),
            Factor(["a", "b"], [[4, unequal], [unequal, 2]], "g2"),
        ]
    )


def triple_bond(coupling: float, field: float = 0.1) -> FactorGraph:
    """Two spins joined by three factors, which share the field equally.

    Each spin has three neighbours like itself, as on K₄, and flooding ends as it does there.
    """
    _require_numbers(coupling, field)
    table = np.exp(coupling * np.outer(SPINS, SPINS) + field / 3 * np.add.outer(SPINS, SPINS))
    return FactorGraph([Factor(["a", "b"], table, f"g{k}") for k in (1, 2, 3)])


def three_bits(shape: str, coupling: float = 0.8, field: float = 0.6) -> FactorGraph:
    """A "chain", a "triangle" or a chain closed by a "parity" check, each of three factors."""
    _require_numbers(coupling, field)
    bond, lean = np.exp(coupling * np.outer(SPINS, SPINS)), np.exp(field * SPINS)
    third = {
        "chain": (["x3"], [2, 1]),
        "triangle": (["x1", "x3"], bond * [2, 1]),
        "parity": (["x1", "x2", "x3"], np.indices((2, 2, 2)).sum(axis=0) % 2 == 0),
    }
    require_choice(shape, "shape", third)
    return FactorGraph(
        [
            Factor(["x1", "x2"], lean[:, None] * bond, "g1"),
            Factor(["x2", "x3"], bond, "g2"),
            Factor(*third[shape], "g3"),
        ]
    )


def _require_numbers(coupling: float, field: float) -> None:
    if not all(isinstance(x, Real) and abs(float(x)) <= STRONGEST for x in (coupling, field)):
        raise ValueError(
            f"coupling and field are one number each, within ±{STRONGEST}; "
            f"got {coupling!r:.40}, {field!r:.40}."
        )
