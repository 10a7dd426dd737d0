import pytest
import sympy as sp

from bpgeom.symbolic.bregman import ConvexFunction
from bpgeom.symbolic.lemma_1 import prove
from bpgeom.symbolic.telescoping import descent_slack, unrolled

MISTAKES = [
    (lambda: prove(1, {1: lambda f, r, q: None}), "one side of an equation"),
    (lambda: prove(1, {2: lambda f, r, q: sp.Eq(f(r), f(q))}), "one side of an equation"),
    (lambda: prove(1, {2: lambda f, r, q: f(r) == f(q)}), "one side of an equation"),
    (lambda: ConvexFunction(sp.Symbol("x") ** 2).numeric(convex_on_right="no"), "True or False"),
    (lambda: unrolled(10**9), "from 0 to 100"),
    (lambda: descent_slack(1000), "from 1 to 5"),
]


@pytest.mark.parametrize(("mistake", "cure"), MISTAKES)
def test_the_error_says_what_to_change(mistake, cure):
    with pytest.raises(ValueError, match=cure):
        mistake()
