"""What a beginner passes by mistake gives the right answer, or an error that names the cure."""

import numpy as np
import pytest

from bpgeom.gaussian.expectation_propagation import expectation_propagation
from bpgeom.gaussian.factors import Clutter, LogFactor
from bpgeom.gaussian.families import GridGaussians
from bpgeom.gaussian.tracking import constant_velocity


@pytest.mark.parametrize(
    ("mistake", "cure"),
    [
        (lambda: expectation_propagation([], mean=0, variance=1, schedule=np.ones(2)), "one of"),
        (lambda: expectation_propagation([LogFactor(1)] * 2, mean=0, variance=1), "must map"),
        (lambda: Clutter(1).tilt(0.5), r"Normal\(mean, variance\)"),
        (lambda: LogFactor(np.cos).tilt([0, 1, 2]), r"Normal\(mean, variance\)"),
        (lambda: GridGaussians(range(3)).match("flat"), "real numbers"),
        (lambda: constant_velocity(None, 1), "real numbers"),
        (lambda: constant_velocity([1, 2], [1, 2]), "one finite number each"),
        (lambda: constant_velocity(1, np.inf), "one finite number each"),
    ],
)
def test_the_error_says_what_to_change(mistake, cure):
    with pytest.raises(ValueError, match=cure):
        mistake()


def test_a_list_serves_for_log_probabilities():
    assert np.exp(GridGaussians(range(4)).match([0, 0, 0, 0])) == pytest.approx([0.25] * 4)
