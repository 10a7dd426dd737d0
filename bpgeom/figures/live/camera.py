"""A figure's frames in the form that the browser shows."""

from collections.abc import Iterable
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

from bpgeom.figures.live.controls import choices
from bpgeom.figures.live.inputs import Input, apply, token
from bpgeom.figures.live.svg import Stencil

if TYPE_CHECKING:
    from bpgeom.figures.live.figure import LiveFigure

PAGES_KEPT = 6


class Camera:
    """Keeps the pages that it has laid out, since each takes many frames' time."""

    def __init__(self) -> None:
        self._stencils: dict[tuple, tuple[Stencil, list]] = {}

    def stencil(self, figure: "LiveFigure") -> Stencil:
        values = [figure[name] for name in figure.relayout]
        key = tuple(map(token, values))
        if key not in self._stencils:
            if len(self._stencils) == PAGES_KEPT:
                del self._stencils[next(iter(self._stencils))]
            self._stencils[key] = Stencil(figure.new_page()), values  # held, so their ids stay
        return self._stencils[key][0]

    def prepare_pages(self, figure: "LiveFigure") -> None:
        """Lay out the pages that a menu or toggle may ask for."""
        for name in set(figure.relayout) & set(figure.widgets):
            for value in choices(figure.widgets[name])[:PAGES_KEPT]:
                twin = figure.twin()
                twin.update(**{name: value})
                self.stencil(twin)

    def reel(
        self, figure: "LiveFigure", steps: Iterable[int], seconds: float = np.inf
    ) -> dict[str, Any]:
        """As many of these frames as there is time for. A mark that recurs is listed once."""
        deadline, stencil = perf_counter() + seconds, self.stencil(figure)
        marks: dict[str, int] = {}
        frames = {}
        for step in steps:
            drawn = map(stencil.svg, figure.marks(stencil.page.pens, step))
            frames[str(step)] = [marks.setdefault(mark, len(marks)) for mark in drawn]
            if perf_counter() > deadline:
                break
        return {"marks": list(marks), "frames": frames}

    def view(self, figure: "LiveFigure") -> dict[str, Any]:
        """The frame on show, with the words and numbers around it."""
        count = figure.steps(figure.run)
        if figure.step >= count:
            figure.step = -1
        step = figure.step % count
        around = {"count": count, "step": step, "text": repr(figure), "preset": figure.preset}
        return self.reel(figure, [step]) | around

    def previews(self, figure: "LiveFigure", inputs: list[Input], seconds: float) -> list[tuple]:
        """Each input with the view that it would give, for as many as there is time for."""
        deadline = perf_counter() + seconds
        previews = []
        for input in inputs:
            previews.append((input, self._preview(figure.twin(), input)))
            if perf_counter() > deadline:
                break
        return previews

    def _preview(self, twin: "LiveFigure", input: Input) -> dict[str, Any] | None:
        try:
            apply(twin, input)
            page = {"backdrop": self.stencil(twin).backdrop} if twin.relayout else {}
            return self.view(twin) | page
        except Exception:  # the reader sees the error if they do give this input
            return None
