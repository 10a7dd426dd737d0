"""Runs in the build's kernel: a figure shows itself as a still and its recorded frames."""

import base64

from IPython.display import display

from bpgeom.figures.live import export
from bpgeom.figures.live.camera import Camera
from bpgeom.figures.live.figure import LiveFigure
from bpgeom.figures.live.player import about

RECORDING = "application/vnd.bpgeom.recording+json"


def install():
    LiveFigure._ipython_display_ = lambda figure: display({RECORDING: record(figure)}, raw=True)


def record(figure):
    """The figure as it stands, then each of its presets. The figure itself does not change."""
    twin, camera = figure.twin(), Camera()

    def state():
        view = camera.view(twin)
        return {
            "backdrop": camera.stencil(twin).backdrop,
            "shown": view | camera.reel(twin, range(view["count"])),
            "settings": [caption(widget, twin[name]) for name, widget in figure.widgets.items()],
        }

    states = [state()]
    for preset in figure.presets:
        twin.choose(preset)
        states.append(states[0] if preset == figure.preset else state())
    return {
        "about": about(figure),
        "step": figure.step,
        "states": states,
        "text": repr(figure),
        "still": base64.b64encode(export.stand_in(figure)).decode(),
    }


def caption(widget, value):
    """What a control would read at this value."""
    if hasattr(widget, "options"):
        pairs = (o if isinstance(o, tuple) else (o, o) for o in widget.options)
        value = next(label for label, option in pairs if option == value)
    elif hasattr(widget, "readout_format"):
        value = format(value, widget.readout_format)
    else:
        value = "on" if value else "off"
    return f"{widget.description}: {value}"
