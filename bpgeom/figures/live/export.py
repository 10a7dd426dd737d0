"""Figures as files."""

import io
import warnings
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from PIL import Image

from bpgeom.figures.live.page import Page

if TYPE_CHECKING:
    from bpgeom.figures.live.figure import LiveFigure

UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {"Software": None}}


def picture(
    figure: "LiveFigure", kind: str, step: int | None, dpi: float, page: Page | None = None
) -> bytes:
    """One frame in a format of matplotlib's. The same frame always gives the same bytes."""
    data = io.BytesIO()
    with figure.still(step, page) as still:
        still.savefig(data, format=kind, dpi=dpi, metadata=UNDATED[kind], facecolor="auto")
    return data.getvalue()


def stand_in(figure: "LiveFigure", page: Page | None = None) -> bytes:
    """The PNG that shows wherever the live figure cannot."""
    with warnings.catch_warnings():  # the live figure has the browser's fonts, for every script
        warnings.filterwarnings("ignore", "Glyph .* missing")
        return picture(figure, "png", None, 80, page)


def save(figure: "LiveFigure", path: str | PathLike, step: int) -> None:
    path, count = Path(path), figure.steps(figure.run)
    kind = path.suffix.lower()[1:]
    if not -count <= step < count:
        raise ValueError(f"This figure has steps 0 to {count - 1}; got {step}.")
    if kind in UNDATED:
        path.write_bytes(picture(figure, kind, step, 200))
    elif kind == "gif":
        page = figure.new_page()
        frames = [Image.open(io.BytesIO(picture(figure, "png", n, 90, page))) for n in range(count)]
        first, *rest = (frame.convert("RGB").quantize(dither=Image.Dither.NONE) for frame in frames)
        pauses = [1000 * figure.seconds_per_step] * len(rest) + [2500]
        first.save(path, save_all=True, append_images=rest, duration=pauses, loop=0)
    else:
        raise ValueError(f"Cannot tell a format from {path.name!r}: use .pdf, .svg, .png or .gif.")
