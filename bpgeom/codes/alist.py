"""MacKay's alist format for sparse parity-check matrices."""

from os import PathLike

import numpy as np
from scipy import sparse

from bpgeom.codes.linear_code import LinearCode, require_code
from bpgeom.codes.validation import Indices
from bpgeom.files import parse_file, write_file


def read_alist(path: str | PathLike) -> LinearCode:
    """The code in an alist file.

    The file holds n and m, the largest column and row weights, the weight of every column and
    then of every row, and the positions of the ones, from 1: column by column, then row by row.
    """
    return parse_file(path, _parse, "an alist file")


def write_alist(code: LinearCode, path: str | PathLike) -> None:
    """Write a code's parity checks, with short lists padded by zeros as the format asks."""
    require_code(code)
    sides = [matrix.tolil().rows for matrix in (code.H.T, code.H)]
    weights = [[len(ones) for ones in side] for side in sides]
    largest = [max(side, default=0) for side in weights]
    lines = [[code.n, code.m], largest, *weights]
    for side, width in zip(sides, largest):
        lines += [[i + 1 for i in ones] + [0] * (width - len(ones)) for ones in side]
    text = "".join(" ".join(map(str, line)) + "\n" for line in lines)
    write_file(path, text, "an alist file")


def _parse(text: str) -> LinearCode:
    numbers = _numbers(text)
    if len(numbers) < 4:
        raise ValueError("the file is cut short: it must start with n, m and the largest weights.")
    n, m = numbers[:2].tolist()
    if len(numbers) < 4 + n + m:
        raise ValueError(
            f"the file is cut short: its header promises {n:,} column weights and {m:,} row "
            f"weights, but only {len(numbers) - 4:,} numbers follow."
        )
    column_weights, row_weights, lists = np.split(numbers[4:], [n, n + m])
    for side, weights, limit in (
        ("column", column_weights, min(numbers[2], m)),
        ("row", row_weights, min(numbers[3], n)),
    ):
        if weights.max(initial=0) > limit:
            raise ValueError(
                f"{side} {weights.argmax() + 1} has weight {weights.max()}, but the header allows "
                f"at most {limit}. Check the first four lines."
            )
    ones = int(column_weights.sum())
    if row_weights.sum() != ones:
        raise ValueError(
            f"the column weights add up to {ones:,} and the row weights to {row_weights.sum():,}. "
            "Check the first four lines."
        )
    lists = lists[lists > 0]  # zeros are padding
    missing = 2 * ones - len(lists)
    # Counting from 0 makes every mention of the first row or column look like padding.
    if missing > 0 and missing == column_weights[0] + row_weights[0]:
        raise ValueError("the file is cut short, or its positions count from 0 and not from 1.")
    if missing:
        fault = "is cut short" if missing > 0 else "is too long for one binary code"
        raise ValueError(
            f"the file {fault}: its weights promise {2 * ones:,} positions, not {len(lists):,}."
        )
    by_column = _matrix(column_weights, lists[:ones], m, "column", "row").T
    by_row = _matrix(row_weights, lists[ones:], n, "row", "column")
    rows, columns = (by_row != by_column).nonzero()
    if len(rows):
        raise ValueError(
            f"the list of row {rows[0] + 1} and the list of column {columns[0] + 1} disagree about "
            "each other. Every 1 must be named in both."
        )
    return LinearCode(by_row)


def _numbers(text: str) -> Indices:
    numbers: list[int] = []
    for count, line in enumerate(text.split("\n"), start=1):
        words = line.partition("#")[0].split()
        for word in words:
            if not word.isdecimal() or len(word) > 18:
                raise ValueError(
                    f"line {count} holds {word!r:.40}, which is not a count or a position. "
                    "Separate whole numbers by spaces, and start a comment with #."
                )
        if not numbers and len(words) == 3:
            raise ValueError(
                f"the third number of the header declares a code over GF({words[2]}), which is "
                "not binary. Only binary files, whose first line is 'n m', can be read."
            )
        numbers += map(int, words)
    return np.array(numbers, dtype=np.intp)


def _matrix(
    weights: Indices, positions: Indices, size: int, side: str, other: str
) -> sparse.csr_array:
    """A row for each list."""
    owners = np.repeat(np.arange(len(weights)), weights)
    if (positions > size).any():
        at = np.argmax(positions > size)
        raise ValueError(
            f"{side} {owners[at] + 1} names {other} {positions[at]}, but there are only {size}."
        )
    matrix = sparse.csr_array((np.ones(len(owners)), (owners, positions - 1)), (len(weights), size))
    lists, repeats = (matrix > 1).nonzero()
    if len(lists):
        raise ValueError(
            f"{side} {lists[0] + 1} names {other} {repeats[0] + 1} twice: list each 1 once."
        )
    return matrix
