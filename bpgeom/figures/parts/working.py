"""Arithmetic written out in colour: a formula, and under it the same formula with numbers in."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from bpgeom.arrays import Array
from bpgeom.figures.live.palette import BLUE, INK, MUTED
from bpgeom.figures.live.pen import Pen
from bpgeom.figures.parts.lettering import MARGIN, ems

LEFT, ROOM = MARGIN, 760 - 2 * MARGIN
TITLE, FORMULA, FIRST_ROW, ROW, VERDICT = 182, 146, 108, 27, 18  # heights on the page


class Word(NamedTuple):
    text: str
    color: str = INK
    subscript: str = ""
    bold: bool = False

    @property
    def ems(self) -> float:
        return (1.15 if self.bold else 1.06) * ems(self.text) + 0.72 * ems(self.subscript)


def formula(pen: Pen, words: Sequence[Word], y: float = FORMULA) -> None:
    """Words in a row, made smaller if they would run off the page."""
    x, size = float(LEFT), min(16, round(ROOM / sum(word.ems + 0.2 for word in words), 1))
    for word in words:
        if word.subscript:
            joint, small = x + 1.06 * size * ems(word.text), 0.72 * size
            pen.text((joint, y), word.text, word.color, size, align="right")
            pen.text((joint, y - 0.3 * size), word.subscript, word.color, small, align="left")
        else:
            pen.text((x + size * word.ems / 2, y), word.text, word.color, size, bold=word.bold)
        x += size * (word.ems + 0.2)


def sum_of_products(terms: Iterable[Sequence[Word]], most: float = 46) -> list[Word]:
    """Terms joined by + and their parts by ·, cut short with … once wider than `most` ems.

    Each sign is one text with the number after it, which halves what a frame has to draw.
    """
    words: list[Word] = []
    for term in terms:
        signs = ["+ " if words else "", *["· "] * len(term)]
        joined = [Word(sign + word.text, word.color) for sign, word in zip(signs, term)]
        if words and sum(word.ems + 0.2 for word in words + joined) > most:
            return [*words, Word("+ …", MUTED)]
        words += joined
    return words


def number(value: float) -> str:
    """Whole numbers in full, and others to three figures."""
    return f"{value:.0f}" if value < 1e6 and value == round(value) else f"{value:.3g}"


def numbers(values: Array) -> str:
    """The first three."""
    return ", ".join(map(number, values[:3])) + (", …" if len(values) > 3 else "")


def heading(pen: Pen, text: str) -> None:
    pen.text((LEFT, TITLE), text, INK, min(14, 1100 // len(text)), align="left", bold=True)


def verdict(pen: Pen, text: str, color: str) -> None:
    pen.text((LEFT, VERDICT), text if len(text) < 92 else text[:90] + "…", color, align="left")


def working(
    pen: Pen, variable: Hashable, rows: list, inks: list[str], values: Array, shares: Array | None
) -> None:
    """A line for each of the first three states: its terms, their sum, and that sum scaled."""
    name = f"{variable} =" if isinstance(variable, str) else "state"  # never "0 = 1"
    for state, terms in enumerate(rows[:3]):
        products = ([Word(number(x), ink) for x, ink in zip(term, inks)] for term in terms)
        words = sum_of_products(products)
        words = words if len(words) > 1 else []  # never "3 = 3"
        total = Word(("= " if words else "") + number(values[state]), BLUE, bold=True)
        words = [Word(f"{name} {state}:  ", MUTED), *words, total]
        if shares is not None:
            words += [Word(f"  scaled: {number(shares[state])}", BLUE)]
        if state == 2 and len(rows) > 3:
            words += [Word(f"  ({len(rows) - 3} more states)", MUTED)]
        formula(pen, words, FIRST_ROW - ROW * state)
