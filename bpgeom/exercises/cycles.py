"""Checks for chapter 5."""

import numpy as np

from bpgeom.arrays import Array
from bpgeom.exercises.check import Exercise
from bpgeom.graphs.computation_tree import computation_tree
from bpgeom.graphs.examples import ising
from bpgeom.graphs.factor_graph import FactorGraph
from bpgeom.inference.rules import through_link
from bpgeom.inference.sum_product import belief_propagation

PATH = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
TRIANGLE = 1 - np.eye(3, dtype=int)
TWO_TRIANGLES = np.array([[0, 1, 1, 0], [1, 0, 1, 1], [1, 1, 0, 1], [0, 1, 1, 0]])


def model(J: Array, h: Array) -> FactorGraph:
    pairs = [(i, j) for i, j in np.argwhere(np.triu(J)).tolist()]
    return ising(range(len(h)), pairs, [J[pair] for pair in pairs], h)


def flooded(J: Array, h: Array, rounds: int) -> Array:
    # The package spends its first round on hearing the fields.
    return belief_propagation(model(J, h), max_iterations=rounds + 1, tolerance=0).probability_of(1)


def flawed(
    J: Array, h: Array, rounds: int, left_out: str = "reply", in_place: bool = False
) -> Array:
    u = np.zeros_like(J)
    for _ in range(rounds):
        heard = u if in_place else u.copy()
        for i in range(len(h)):
            omitted = {"reply": heard[:, i], "own": heard[i], "nothing": 0}[left_out]
            cavity = h[i] + heard[:, i].sum() - omitted
            u[i] = through_link(cavity, J[i])
    return (1 + np.tanh(h + u.sum(axis=0))) / 2


def spin_cases() -> list[tuple]:
    signs = np.array([1, -1, 0.5, 1])
    couplings = [0.5 * PATH, 0.8 * TRIANGLE, TWO_TRIANGLES * np.add.outer(signs, signs + 0.4) / 2]
    fields = np.array([0.5, 0, -0.2, 0.3])
    return [(J, fields[: len(J)], rounds) for J in couplings for rounds in (1, 2, 6)]


flood_spins = Exercise(
    answer=flooded,
    cases=spin_cases,
    mistakes={
        "The message from i to j must leave out the one that j sent to i.": (
            lambda J, h, rounds: flawed(J, h, rounds, left_out="nothing")
        ),
        "That takes away u[i, j], which i sent. Take away u[j, i], which it heard.": (
            lambda J, h, rounds: flawed(J, h, rounds, left_out="own")
        ),
        "Some messages use others from the same round, which is a serial schedule. Compute the "
        "whole new matrix from the old one.": lambda J, h, n: flawed(J, h, n, in_place=True),
        "That is the mean spin, tanh(·). The probability of +1 is (1 + mean)/2.": (
            lambda J, h, rounds: 2 * flooded(J, h, rounds) - 1
        ),
    },
)


def copies_within(adjacency: Array, root: int, depth: int) -> Array:
    counts = np.eye(len(adjacency))[root]
    if depth:
        tree = computation_tree(model(adjacency, 0 * counts), root, depth)
        counts = np.bincount(np.array(tree.variables)[:, 0], minlength=len(adjacency))
    return counts.astype(int)


def copies_at(adjacency: Array, root: int, depth: int) -> Array:
    return copies_within(adjacency, root, depth) - copies_within(adjacency, root, depth - 1)


copies = Exercise(
    answer=copies_at,
    cases=lambda: [
        (A, root, d) for A in (TRIANGLE, TWO_TRIANGLES) for root in (0, 1) for d in (1, 2, 5)
    ],
    mistakes={
        "A power of the adjacency matrix counts every walk. Leave out those that step straight "
        "back.": lambda A, root, depth: np.linalg.matrix_power(A, depth)[root],
        "That counts the whole tree. Count only the copies at exactly this depth.": copies_within,
    },
)


def damping_for(slope: float) -> float:
    return (-1 - slope) / (1 - slope)


least_damping = Exercise(
    answer=lambda slope: max(damping_for(slope), 0),
    cases=lambda: [(slope,) for slope in (-3.0, -1.07, -1.5, -0.5, 0.4)],
    mistakes={
        "A slope above −1 needs no damping: return 0, never a negative weight.": damping_for,
        "That is the weight of the new message. γ is the weight of the old one.": (
            lambda slope: 1 - max(damping_for(slope), 0)
        ),
        "That brings the slope to 0, which is fastest. The threshold is where it reaches −1.": (
            lambda slope: max(slope / (slope - 1), 0)
        ),
    },
)
