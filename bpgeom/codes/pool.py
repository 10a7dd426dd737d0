"""Many frames decoded side by side, in arrays that stay small enough for the processor's cache."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from bpgeom.arrays import Array
from bpgeom.codes.rounds import Round, flooding_in_ratios
from bpgeom.codes.validation import Indices
from bpgeom.codes.wiring import Wiring

POOL_MESSAGES = 100_000
LARGE_LLR = 100  # ratios overflow at 709, and a node multiplies several


class Pool:
    """Each frame in progress has a column. When it finishes, a waiting frame takes its place."""

    def __init__(self, wiring: Wiring, llr: Array, max_iterations: int, stop_early: bool):
        self.wiring, self.llr = wiring, llr
        self.max_iterations, self.stop_early = max_iterations, stop_early
        self.width = max(1, POOL_MESSAGES // max(len(wiring.bit), llr.shape[1]))
        self.beliefs = np.empty(llr.shape)
        self.converged = np.empty(len(llr), bool)
        self.iterations = np.empty(len(llr), int)

    def run_in_ratios(self) -> list[int]:
        """Decode every frame whose likelihood ratios stay in range, and return the others."""
        large = np.maximum(self.llr.max(axis=1), -self.llr.min(axis=1)) > LARGE_LLR
        waiting, left = deque((~large).nonzero()[0].tolist()), large.nonzero()[0].tolist()
        while waiting:
            with np.errstate(all="raise"):
                stopped, ratios = self._run(flooding_in_ratios, waiting, ratios=True)
            if len(stopped):  # give up those likely to be at fault, and start the rest again
                calm = ((np.exp(-LARGE_LLR) < ratios) & (ratios < np.exp(LARGE_LLR))).all(axis=0)
                if calm.all():  # no suspect, so the same error would come again
                    calm[:] = False
                waiting.extend(stopped[calm].tolist())
                left += stopped[~calm].tolist()
        return left

    def run_in_logs(self, one_round: Round, frames: Iterable[int]) -> None:
        if waiting := deque(frames):
            with np.errstate(all="ignore"):  # the caller reports ∞ − ∞ as a contradiction
                self._run(one_round, waiting, ratios=False)

    def _run(self, one_round: Round, waiting: deque[int], ratios: bool) -> tuple[Indices, Array]:
        """Empty the queue, or on a floating-point error return the frames then in progress."""
        wiring = self.wiring
        no_news = 1.0 if ratios else 0.0
        frames, channel = self._admit(waiting, self.width, ratios)
        beliefs, ages = channel.copy(), np.zeros(len(frames), int)
        to_checks, to_bits = np.full((2, len(wiring.bit), len(frames)), no_news)
        while True:
            if self.max_iterations:
                try:
                    one_round(wiring, channel, beliefs, to_checks, to_bits)
                except FloatingPointError:
                    return frames, beliefs
                ages += 1
            done = ages == self.max_iterations
            if not (self.stop_early or done.any()):
                continue
            converged = wiring.all_checks_hold(beliefs < no_news)
            columns = (done | converged if self.stop_early else done).nonzero()[0]
            if not len(columns):
                continue

            final = beliefs.T[columns].take(wiring.bit_rank, axis=1)
            converged = converged[columns] & (final != no_news).all(axis=1)
            finished = frames[columns]  # one that still guesses a bit goes on, and is written again
            self.beliefs[finished] = np.log(final) if ratios else final
            self.converged[finished], self.iterations[finished] = converged, ages[columns]
            free = columns[converged | done[columns]]

            if waiting:
                taken, free = free[: len(waiting)], free[len(waiting) :]
                frames[taken], fresh = self._admit(waiting, len(taken), ratios)
                channel[:, taken] = beliefs[:, taken] = fresh
                to_bits[:, taken], ages[taken] = no_news, 0
            if len(free) == len(frames):
                return frames[:0], beliefs
            if len(free):
                kept = np.delete(np.arange(len(frames)), free)
                frames, ages = frames[kept], ages[kept]
                channel, beliefs, to_bits = (x.take(kept, 1) for x in (channel, beliefs, to_bits))
                to_checks = np.empty_like(to_bits)

    def _admit(self, waiting: deque[int], count: int, ratios: bool) -> tuple[Indices, Array]:
        """The next frames, and a column of channel evidence for each."""
        frames = np.array([waiting.popleft() for _ in range(min(count, len(waiting)))], np.intp)
        llr = np.ascontiguousarray(self.llr[frames].take(self.wiring.bit_order, axis=1).T)
        if not ratios:
            return frames, llr
        with np.errstate(under="ignore"):  # some libraries flag the exponential of a tiny LLR
            return frames, np.exp(llr)
