"""Iterative decoding of one frame or of many."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bpgeom.arrays import Array, as_count, frozen, require_choice, require_flag
from bpgeom.codes import rounds
from bpgeom.codes.linear_code import LinearCode, require_code
from bpgeom.codes.pool import Pool
from bpgeom.codes.rules import Combine, boxplus, min_sum
from bpgeom.codes.validation import Bits, as_llr
from bpgeom.codes.wiring import Wiring

RULES: dict[str, Combine] = {"sum-product": boxplus, "min-sum": min_sum}
SCHEDULES = {"flooding": rounds.flooding, "serial": rounds.serial}


@dataclass(frozen=True, eq=False, repr=False)
class Decoded:
    """Beliefs as LLRs and the decisions that follow; for a batch, a row or entry for each frame.

    A frame has `converged` if its bits satisfy every check and none is a guess, with LLR 0.
    """

    llr: Array
    bits: Bits
    converged: Any
    iterations: Any

    def __repr__(self) -> str:
        if self.llr.ndim == 2:
            frames, failed = len(self.llr), np.count_nonzero(~self.converged)
            verdict = f"NOT CONVERGED in {failed:,} of" if failed else "converged in all"
            return f"Decoded({verdict} {frames:,} frames)"
        word = "".join(map(str, self.bits[:40])) + "…" * (len(self.bits) > 40)
        verdict = "converged" if self.converged else "NOT CONVERGED"
        return f"Decoded({verdict}, bits={word}, iterations={self.iterations})"


def decode(
    code: LinearCode,
    llr: ArrayLike,
    *,
    max_iterations: int = 50,
    stop_early: bool = True,
    rule: str = "sum-product",
    schedule: str = "flooding",
) -> Decoded:
    """Belief propagation on the Tanner graph, from the channel's LLRs ln P(y | 0) / P(y | 1).

    `llr` is shaped (n,) or (frames, n); 0 is an erased bit and ±∞ a certain one. With `stop_early`
    a frame stops after the first round that leaves it converged. `rule` is "sum-product" or
    "min-sum", and `schedule` is "flooding" or "serial".

    >>> decode(LinearCode([[1, 1, 1]]), [50, 60, -1]).llr.round(7).tolist()
    [49.0, 59.0, 48.9999546]
    """
    wiring, one_round = choose_round(code, rule, schedule)
    as_count(max_iterations, "max_iterations")
    llr = as_llr(llr, code.n)
    require_flag(stop_early, "stop_early")
    pool = Pool(wiring, np.atleast_2d(llr), max_iterations, stop_early)
    if rule == "sum-product" and schedule == "flooding" and max_iterations > 0:
        out_of_range = pool.run_in_ratios()
        pool.run_in_logs(one_round, out_of_range)
    else:
        pool.run_in_logs(one_round, range(len(pool.llr)))

    beliefs = frozen(pool.beliefs.reshape(llr.shape))
    require_consistent(beliefs)
    bits = frozen((beliefs < 0).astype(int))
    if llr.ndim == 1:
        return Decoded(beliefs, bits, bool(pool.converged[0]), int(pool.iterations[0]))
    return Decoded(beliefs, bits, frozen(pool.converged), frozen(pool.iterations))


def choose_round(code: LinearCode, rule: str, schedule: str) -> tuple[Wiring, rounds.Round]:
    """The round that a rule and a schedule name, and the wiring that it runs on."""
    require_code(code)
    require_choice(rule, "rule", RULES)
    require_choice(schedule, "schedule", SCHEDULES)
    wiring = code.wiring.layered if schedule == "serial" else code.wiring
    return wiring, partial(SCHEDULES[schedule], rule=RULES[rule])


def require_consistent(beliefs: Array) -> None:
    """A belief is NaN only where ∞ met −∞."""
    if np.isnan(beliefs).any():
        *frame, bit = np.argwhere(np.isnan(beliefs))[0]
        where = f"bit {bit}" + "".join(f" of frame {index}" for index in frame)
        raise ValueError(
            f"No codeword fits the infinite LLRs: they make {where} certainly 0 and certainly 1. "
            "Give a finite LLR to every bit that could be wrong."
        )
