"""The result of an iteration: where it ended, and on request every step that it took."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np

from bpgeom.arrays import Array, as_count, frozen, require_tolerance
from bpgeom.geometry.divergences import Divergence
from bpgeom.geometry.stopping import Sweeps, settle_batch, settle_one

MAX_ITERATIONS = 10_000
TOLERANCE = 1e-10
MAX_KEPT = 50_000_000  # numbers in one array of iterates
KEPT_AT_ONCE = 64  # larger starts keep nothing, and run again if their iterates are asked for


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """What every projection algorithm returns. For a batch, `converged` has one entry a start."""

    converged: Any
    iterations: int
    divergence: Divergence
    _start: Array
    _last: Any
    _kept: list[Any] | None
    _sweeps: Sweeps

    @classmethod
    def of(
        cls, sweeps: Sweeps, start: Array, D: Divergence, max_iterations: int, tolerance: float
    ) -> Self:
        """Sweep from a dual point until every pair agrees; with `tolerance=0`, to the end."""
        check_limits(max_iterations, tolerance)
        kept: list[Any] | None = [] if start.size <= KEPT_AT_ONCE else None
        settle = settle_one if start.ndim == 1 else settle_batch
        converged, count, last = settle(sweeps, start, max_iterations, tolerance, kept)
        return cls(converged, count, D, start, last, kept, sweeps)

    @property
    def start(self) -> Array:
        return self._point(self._start)

    @property
    def limit(self) -> Array:
        """Where the last sweep ended."""
        raise NotImplementedError

    def __repr__(self) -> str:
        sweeps = sweep_count(self.iterations)
        if self._start.ndim > 1:
            count, failed = self.converged.size, np.count_nonzero(~self.converged)
            if failed:
                return f"NOT CONVERGED from {failed} of {count} starts after {sweeps}"
            return f"Converged from all {count} starts in {sweeps}"
        rounded = self.limit.round(6) + 0.0  # adding 0 turns −0.0 into 0.0
        where = np.array2string(rounded, separator=", ", threshold=12, suppress_small=True)
        where = " ".join(where.split())
        if self.converged:
            return f"Converged in {sweeps} to {where}"
        return f"NOT CONVERGED after {sweeps}, last at {where}"

    def _point(self, dual: Array) -> Array:
        return frozen(self.divergence.to_primal(dual))

    @cached_property
    def _steps(self) -> list[Any]:
        if self._kept is not None:
            return self._kept
        first_sweep, _ = next(self._sweeps(self._start))
        needed = self.iterations * len(first_sweep) * self._start.size
        if needed > MAX_KEPT:
            raise ValueError(
                f"These iterates are {needed:,} numbers, and the limit is {MAX_KEPT:,}. "
                "Run again with fewer starts or a smaller max_iterations."
            )
        sweeps = islice(self._sweeps(self._start), self.iterations)
        return [step for steps, _ in sweeps for step in steps]

    def _duals(self, name: str, *first: Array) -> Array:
        return frozen(np.array([*first, *(getattr(step, name) for step in self._steps)]))


def points(name: str) -> cached_property[Array]:
    """A field of a run that gathers, when first read, this point of every step."""
    return cached_property(lambda run: run._point(run._duals(name)))


def corrections(name: str) -> cached_property[Array]:
    """The same for a correction, which stays in dual coordinates."""
    return cached_property(lambda run: run._duals(name))


def check_limits(max_iterations: int, tolerance: float) -> None:
    as_count(max_iterations, "max_iterations", 1)
    require_tolerance(tolerance)


def sweep_count(count: int) -> str:
    return "1 sweep" if count == 1 else f"{count} sweeps"
