"""How a user's bits, probabilities and log-likelihood ratios are checked on the way in."""

import warnings

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bpgeom.arrays import Array, as_floats

Bits = NDArray[np.integer]  # bytes inside; results are plain ints, so that 1 − 2x cannot wrap round
Indices = NDArray[np.intp]


def as_bits(values: ArrayLike, name: str, length: int | None = None) -> Bits:
    """Zeros and ones; with a `length`, one word of that length or a row for each frame."""
    whole = isinstance(values, np.ndarray) and values.dtype.kind in "biu"
    array = np.asarray(values) if whole else as_floats(values, name)
    stray = (array != 0) & (array != 1)
    if stray.any():
        raise ValueError(f"{name} must be binary, only 0 and 1, but holds {array[stray][0]:g}.")
    if length is not None:
        _require_words(array, name, length)
    return array.astype(np.uint8)


def as_llr(values: ArrayLike, length: int) -> Array:
    """The LLRs of one word, or a row of them for each frame."""
    ready = type(values) is np.ndarray and values.dtype == float  # spare a large batch the copy
    llr = np.asarray(values) if ready else as_floats(values, "llr")
    _require_words(llr, "llr", length)
    if np.isnan(llr).any():
        raise ValueError(
            "llr holds NaN. An erased bit has the LLR 0, and channel.llr(received) turns what a "
            "channel delivered into LLRs."
        )
    # These are valid LLRs. But if bits were meant, none votes for 1 and the answer is all zeros.
    if np.asarray(values).dtype.kind in "biu" and llr.min(initial=1) == 0 and llr.max() == 1:
        warnings.warn(
            "These zeros and ones are read as LLRs. If they are bits, convert them with "
            "channel.llr(received). LLRs given as floats raise no warning.",
            stacklevel=3,
        )
    return llr


def as_single_llr(values: ArrayLike, length: int) -> Array:
    llr = as_llr(values, length)
    if llr.ndim != 1:
        raise ValueError(f"Give the LLRs of one frame, shaped ({length},), not {llr.shape}.")
    return llr


def _require_words(array: NDArray, name: str, length: int) -> None:
    if array.ndim not in (1, 2) or array.shape[-1] != length:
        raise ValueError(
            f"{name} must be shaped ({length},), or (frames, {length}), not {array.shape}."
        )
