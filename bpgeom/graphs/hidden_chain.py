"""A hidden Markov chain of bits, seen through an unreliable sensor."""

from collections.abc import Sequence

import numpy as np

from bpgeom.arrays import require_probability
from bpgeom.graphs.factor_graph import Factor, FactorGraph, is_name


def hidden_chain(readings: Sequence[int | None], stay: float, accuracy: float) -> FactorGraph:
    """Bits x1, x2, … that keep their value with probability `stay`. None is a missing reading.

    Factor yk is the likelihood of reading k, and factor Tk joins xk to the next bit. The uniform
    prior on x1 is left out, so Z is twice the probability of the readings.

    >>> hidden_chain([1, None], stay=0.9, accuracy=0.75).factors[0]
    Factor(['x1'], [0.25, 0.75], name='y1')
    """
    require_probability(stay, "stay")
    require_probability(accuracy, "accuracy")
    likelihood = {0: (accuracy, 1 - accuracy), 1: (1 - accuracy, accuracy), None: (1.0, 1.0)}
    is_list = isinstance(readings, Sequence | np.ndarray)
    if not (is_list and all(is_name(y) and y in likelihood for y in readings)):
        raise ValueError(f"Give a list of readings, each 0, 1 or None; got {readings!r:.80}.")
    move = [[stay, 1 - stay], [1 - stay, stay]]
    sensors = [Factor([f"x{k}"], likelihood[y], f"y{k}") for k, y in enumerate(readings, 1)]
    links = [Factor([f"x{k}", f"x{k + 1}"], move, f"T{k}") for k in range(1, len(readings))]
    return FactorGraph(sensors + links)
