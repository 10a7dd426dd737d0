"""The widget that shows a figure: it sends frames to the browser and takes input back.

An input is answered with the one frame on show. When the reader pauses, the browser asks for
previews of the control under the pointer, and then for the other steps. These come in batches
short enough not to hold up the next input.
"""

import base64
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import display

from bpgeom.figures.live import controls, export, inputs, svg
from bpgeom.figures.live.camera import Camera

if TYPE_CHECKING:
    from bpgeom.figures.live.figure import LiveFigure

HERE = Path(__file__).parent
PARTS = "picture", "previews", "pointer", "player"
SCRIPT = "".join((HERE / f"{part}.js").read_text("utf-8") for part in PARTS)
STYLE = f".bp-player{{{svg.THEME}}}" + (HERE / "player.css").read_text("utf-8")

BATCH_SECONDS, OPENING_SECONDS, SLOW_SECONDS = 0.01, 1.0, 0.15
DRAWING = threading.RLock()  # JupyterLab may deliver input on a second thread


def about(figure: "LiveFigure") -> dict[str, Any]:
    return {
        "alt": figure.alt,
        "size": figure.size,
        "presets": list(figure.presets),
        "seconds": figure.seconds_per_step,
        "playing": figure.playing,
    }


class Player(anywidget.AnyWidget):
    _esm, _css = SCRIPT, STYLE

    about = traitlets.Dict().tag(sync=True)
    notches: Any = traitlets.List().tag(sync=True)
    backdrop = traitlets.Unicode().tag(sync=True)
    shown = traitlets.Dict().tag(sync=True)
    ahead = traitlets.Dict().tag(sync=True)
    # ipywidgets holds back changes while the kernel works, and then sends only the newest.
    step = traitlets.Int().tag(sync=True, echo_update=False)
    pointer = traitlets.Dict().tag(sync=True, echo_update=False)

    def __init__(self, figure: "LiveFigure") -> None:
        notches = [controls.notches(widget) for widget in figure.widgets.values()]
        super().__init__(about=about(figure), notches=notches, step=figure.step)
        self.figure, self.camera = figure, Camera()
        self._version, self._working = 0, False
        self._gesture: tuple[Any, Any] = (None, None)
        self.refresh()

        for name, widget in figure.widgets.items():
            widget.observe(lambda change, name=name: self._on_control(name, change.new), "value")
        self.observe(lambda change: setattr(figure, "step", change.new), "step")
        self.observe(lambda change: self._on_pointer(change.new), "pointer")
        self.on_msg(lambda _, message, __: self._on_message(message))
        panel = ipywidgets.Box(list(figure.widgets.values()), _dom_classes=["bp-controls"])
        self.box = ipywidgets.VBox([self, panel], _dom_classes=["bp-figure"])

    def display(self) -> None:
        """Show the widget, with a still and a line of text for wherever widgets do not run."""
        with DRAWING:
            still = export.stand_in(self.figure, self.camera.stencil(self.figure).page)
            bundle = self.box._repr_mimebundle_() | {
                "image/png": base64.b64encode(still).decode(),
                "text/plain": repr(self.figure),
            }
            display(bundle, raw=True, metadata={"image/png": {"alt": self.figure.alt}})
            # Send the film now, while the kernel is ours: later cells may keep it busy.
            film = self.camera.reel(self.figure, range(self.shown["count"]), OPENING_SECONDS)
            self.ahead = film | {"version": self._version}
            self.camera.prepare_pages(self.figure)

    def refresh(self) -> None:
        """Bring the controls and the picture into line with settings that code has changed."""
        with DRAWING:
            if not self._working:
                with self._at_work():
                    self._show({})

    @contextmanager
    def _at_work(self) -> Iterator[None]:
        """Dim the picture if its successor is slow, show any error, and then move the controls."""
        timer = threading.Timer(SLOW_SECONDS, self.send, [{"outdated": self._version}])
        timer.start()
        self._working = True
        try:
            yield
        except Exception as error:
            self._show_error(error)
            raise
        finally:
            timer.cancel()
            self._working = False
            for name, widget in self.figure.widgets.items():  # last, so the picture need not wait
                controls.move_to(widget, self.figure[name])

    def _show(self, cause: dict[str, Any]) -> None:
        view = self.camera.view(self.figure)
        self._version += 1
        with self.hold_sync():
            self.step = self.figure.step
            self.backdrop = self.camera.stencil(self.figure).backdrop
            self.shown = view | cause | {"version": self._version}

    def _show_error(self, error: Exception) -> None:
        logging.getLogger(__name__).debug("figure failed", exc_info=error)
        self._version += 1
        problem = f"{type(error).__name__}: {error}"
        self.shown = self.shown | {"version": self._version, "error": problem, "hold": False}

    def _answer(self, change: Callable, input: inputs.Input | None = None) -> None:
        """Make a change that the reader asked for, and send one picture, or the error."""
        with DRAWING, suppress(Exception), self._at_work():
            before = self.figure.twin()
            change()
            hold = input is not None and inputs.previews_hold(before, self.figure, input)
            self._show({"input": input, "hold": hold})

    def _on_control(self, name: str, value: Any) -> None:
        widget = self.figure.widgets[name]
        notch = controls.notch_of(widget, value)
        if isinstance(widget, ipywidgets.FloatSlider):
            value = round(value, 10)  # the browser's 0.23000000000000004 is the preview's 0.23
        with DRAWING:
            # A control that has only followed its setting must not round that to a notch.
            if notch != controls.notch_of(widget, self.figure[name]):
                number = list(self.figure.widgets).index(name)
                self._answer(lambda: self.figure.update(**{name: value}), (number, notch))

    def _on_pointer(self, pointer: dict[str, Any]) -> None:
        def drag() -> None:
            if self._gesture[0] != pointer["id"]:
                self._gesture = pointer["id"], self.figure.settings
            pens = self.camera.stencil(self.figure).page.pens
            inputs.drag(self.figure, pens, pointer, self._gesture[1])

        self._answer(drag)

    def _on_message(self, message: dict[str, Any]) -> None:
        if "input" in message:
            self._answer(lambda: inputs.apply(self.figure, message["input"]), message["input"])
            return
        with DRAWING:
            try:
                if message["version"] == self._version:
                    self._draw_ahead(message)
            except Exception as error:
                self._show_error(error)

    def _draw_ahead(self, request: dict[str, Any]) -> None:
        if "frames" in request:
            self.ahead = request | self.camera.reel(self.figure, request["frames"], BATCH_SECONDS)
        else:
            twin = self.figure.twin()
            twin.step = request["step"]  # the trait may still be on its way
            previews = self.camera.previews(twin, request["previews"], BATCH_SECONDS)
            self.send(request | {"previews": previews})
