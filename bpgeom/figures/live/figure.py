"""The base class of every figure: settings → run → frames."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from os import PathLike
from typing import Any, Self

import ipywidgets
from matplotlib.figure import Figure

from bpgeom.arrays import Array, as_count
from bpgeom.figures.live import export
from bpgeom.figures.live.controls import check_against
from bpgeom.figures.live.marks import Mark
from bpgeom.figures.live.page import Frame, Page, house_style
from bpgeom.figures.live.pen import Pen
from bpgeom.figures.live.player import Player

Settings = dict[str, Any]
Pens = dict[str, Pen]


class LiveFigure(ABC):
    """A subclass gives its controls, panels, computation and drawing, and gets all the rest.

    Keywords set the opening value of any setting; `preset` opens on a named preset.
    """

    alt: str  # what the picture shows, for a reader who cannot see it
    size = (760, 400)  # points
    presets: dict[str, Settings] = {}  # each is a change from the default settings
    kept_by_presets: tuple[str, ...] = ()  # settings that a preset leaves as they are
    view_only: tuple[str, ...] = ()  # settings that `compute` does not read
    relayout: tuple[str, ...] = ()  # settings that `layout` reads
    opening_step = -1
    seconds_per_step = 0.7

    @abstractmethod
    def controls(self) -> Settings:
        """Each setting by name: a widget, or the first value of one that the pointer moves."""

    @abstractmethod
    def layout(self, page: Page) -> None:
        """Add the panels, and any still decoration that is easier in plain matplotlib."""

    @abstractmethod
    def compute(self) -> Any:
        """Call the package on the settings. The result is the `run` of the methods below."""

    @abstractmethod
    def draw(self, pens: Pens, run: Any, step: int) -> None:
        """Draw one frame. There is a pen for each panel, and `pens["page"]` for the whole page."""

    @abstractmethod
    def describe(self, run: Any) -> str:
        """A line of text with the rounded numbers that the figure shows."""

    def steps(self, run: Any) -> int:
        """The number of frames."""
        return 1

    def drag(self, key: Any, point: Array) -> None:
        """Answer a dragged handle or a picked point."""
        self.update(**{key: tuple(point.tolist())})

    def click(self, key: Any) -> None:
        """Answer a click on one of the pen's buttons."""
        raise NotImplementedError(f"{type(self).__name__} draws a button but has no click method")

    def adjust(self, changes: Settings) -> Settings:
        """Check or complete a change, where settings depend on one another."""
        return changes

    def __init__(self, *, preset: str | None = None, playing: bool = False, **changes: Any) -> None:
        declared = self.controls()
        self.widgets = {k: v for k, v in declared.items() if isinstance(v, ipywidgets.Widget)}
        self.settings = declared | {name: widget.value for name, widget in self.widgets.items()}
        self.playing, self._step = playing, self.opening_step
        self.player: Player | None = None
        self._defaults = dict(self.settings)
        self.choose(preset)
        self.update(**changes)
        # The reader's own graph or data stays through every preset that does not replace it.
        own = set(changes).difference(self.widgets, *self.presets.values())
        self._defaults |= {name: self[name] for name in own}
        self.preset = None if changes else preset
        self._opening = dict(self.settings), self.preset
        self.run  # noqa: B018  (bad settings fail here, not later in the browser)

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    @property
    def step(self) -> int:
        """The step on show; −1 is the last, however many there are."""
        return self._step

    @step.setter
    def step(self, step: int) -> None:
        self._step = as_count(step, "step", least=-1)
        if self.player and self.player.step != step:
            self.player.refresh()

    def update(self, **changes: Any) -> None:
        """Change settings, as the controls do."""
        for name, value in changes.items():
            if name not in self.settings:
                raise ValueError(f"There is no setting {name!r}; try {', '.join(self.settings)}.")
            check_against(self.widgets.get(name), name, value)
        self._change(self.adjust(changes), None)

    def choose(self, preset: str | None) -> None:
        """Go to a named preset, or with None to the defaults."""
        if preset is not None and preset not in self.presets:
            raise ValueError(f"There is no preset {preset!r}; try one of {list(self.presets)}.")
        self.settings = self._defaults | {name: self[name] for name in self.kept_by_presets}
        self._change(self.settings | self.adjust(self.presets.get(preset or "", {})), preset)

    def reset(self) -> None:
        """Go back to how the figure opened."""
        self._step = self.opening_step
        self._change(*self._opening)

    def twin(self) -> Self:
        """A copy to try changes on, unseen."""
        twin = copy.copy(self)
        twin.player = None
        return twin

    def _change(self, changes: Settings, preset: str | None) -> None:
        self.settings = self.settings | changes
        self.preset = preset
        if not set(changes) <= set(self.view_only):
            vars(self).pop("run", None)
        if self.player:
            self.player.refresh()

    @cached_property
    def run(self) -> Any:
        """The result of `compute` for the present settings."""
        return self.compute()

    def new_page(self) -> Page:
        with house_style():
            page = Page(self.size)
            self.layout(page)
        return page

    def marks(self, pens: Pens, step: int) -> list[Mark]:
        marks: list[Mark] = []
        for pen in pens.values():
            pen.marks = marks
        self.draw(pens, self.run, range(self.steps(self.run))[step])
        return marks

    @contextmanager
    def still(self, step: int | None = None, page: Page | None = None) -> Iterator[Figure]:
        """One frame as a matplotlib figure, with the course's style in force."""
        page = page or self.new_page()
        marks = self.marks(page.pens, self.step if step is None else step)
        frame = page.figure.add_artist(Frame(marks, page.sheet))
        try:
            with house_style():
                yield page.figure
        finally:
            frame.remove()

    def save(self, path: str | PathLike, step: int | None = None) -> None:
        """Write one step as .pdf, .svg or .png (by default the one on show), or all as .gif."""
        export.save(self, path, self.step if step is None else step)

    def live(self) -> Player:
        """The widget that shows this figure, made on first use."""
        if not self.player:
            self.player = Player(self)
        return self.player

    def __repr__(self) -> str:
        return self.describe(self.run)

    def _ipython_display_(self) -> None:
        self.live().display()
