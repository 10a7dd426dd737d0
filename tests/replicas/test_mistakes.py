import numpy as np
import pytest

import bpgeom as bg
from bpgeom.replicas.bounds import theorem_3
from bpgeom.replicas.small_models import three_bits, triple_bond, two_factor_loop
from bpgeom.replicas.stacked import bp_log_odds
from bpgeom.replicas.turbo import turbo_trial
from bpgeom.replicas.twin import random_tables, twin_drift
from bpgeom.replicas.two_bits import bp_limit

TABLE, THETA = [[4, 1], [1, 5]], [[0, 0, 2], [0, 0, 0.1]]

MISTAKES = [
    (lambda: bg.two_bits(TABLE, np.array(["bp", "hybrid"])), "one of"),
    (lambda: three_bits(np.array(["chain", "parity"])), "one of"),
    (lambda: random_tables(2, 0, np.array(["any", "tree"])), "one of"),
    (lambda: random_tables(2, "any"), "seed"),
    (lambda: random_tables(2, None), "seed"),
    (lambda: turbo_trial(2, 0, 5, rng=0.5), "seed"),
    (lambda: turbo_trial(2, 0, 5, rng=-1), "seed"),
    (lambda: bp_limit([[1, np.nan], [1, 1]]), "finite"),
    (lambda: triple_bond(1000), "within ±350"),
    (lambda: three_bits("chain", field=np.inf), "within ±350"),
    (lambda: bg.lifted_bp(two_factor_loop(), 1).beliefs(np.ones(2)), "not one of"),
    (lambda: random_tables(10**9, 0), "count must be"),
    (lambda: twin_drift(TABLE, 10**9), "sweeps must be"),
    (lambda: turbo_trial(2, 0, 10**9, rng=0), "frames must be"),
    (lambda: bp_log_odds(THETA, 10**9), "L must be"),
    (lambda: theorem_3(THETA, 10**30), "L must be"),
]


@pytest.mark.parametrize(("mistake", "cure"), MISTAKES)
def test_the_error_says_what_to_change(mistake, cure):
    with pytest.raises(ValueError, match=cure):
        mistake()
