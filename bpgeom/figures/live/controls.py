"""The three kinds of control, as ipywidgets in one style."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import ipywidgets


def slider(label: str, value: float, low: float, high: float, step: float) -> ipywidgets.Widget:
    """A slider, over whole numbers if every argument is one."""
    options = {"value": value, "min": low, "max": high, "step": step, "description": label}
    if all(isinstance(number, int) for number in (value, low, high, step)):
        return ipywidgets.IntSlider(**options)
    decimals = len(f"{step:f}".rstrip("0").partition(".")[2])
    return ipywidgets.FloatSlider(**options, readout_format=f".{decimals}f")


def toggle(label: str, value: bool = False) -> ipywidgets.Widget:
    return ipywidgets.Checkbox(value=value, description=label, indent=False)


def choice(label: str, options: Sequence[Any], value: Any = None) -> ipywidgets.Widget:
    """A menu of values, or of (label, value) pairs. The first is chosen unless one is given."""
    chosen = {} if value is None else {"value": value}
    return ipywidgets.Dropdown(options=list(options), description=label, **chosen)


def choices(widget: Any) -> list[Any]:
    """The values of a menu or a toggle."""
    options = getattr(widget, "options", (False, True))
    return [option[1] if isinstance(option, tuple) else option for option in options]


def notches(widget: Any) -> dict[str, Any]:
    """A control's positions, for the browser: its `trait` is `low` + `step` × the notch."""
    if hasattr(widget, "min"):
        count = int((widget.max - widget.min) / widget.step + 1e-9) + 1
        scale = {"trait": "value", "low": widget.min, "step": widget.step, "count": count}
    else:
        trait = "index" if hasattr(widget, "options") else "value"
        scale = {"trait": trait, "low": 0, "step": 1, "count": len(choices(widget))}
    return scale | {"id": widget.model_id}


def notch_of(widget: Any, value: Any) -> int:
    if not hasattr(widget, "min"):
        return choices(widget).index(value)
    return round((max(widget.min, min(widget.max, value)) - widget.min) / widget.step)


def value_at(widget: Any, notch: int) -> Any:
    if not hasattr(widget, "min"):
        return choices(widget)[notch]
    return min(widget.max, round(widget.min + widget.step * notch, 10))


def move_to(widget: Any, value: Any) -> None:
    """Show a value on its control. One on the right notch stays, or it would fight the hand."""
    if (notch := notch_of(widget, value)) != notch_of(widget, widget.value):
        widget.value = value_at(widget, notch)


def check_against(widget: Any, name: str, value: Any) -> None:
    """Refuse a value that the setting's control could not show."""
    if hasattr(widget, "min"):
        whole = isinstance(widget, ipywidgets.IntSlider)
        if not isinstance(value, Integral if whole else Real) or not (
            widget.min <= value <= widget.max  # type: ignore[operator]
        ):
            kind = "a whole number" if whole else "a number"
            raise ValueError(
                f"{name} must be {kind} from {widget.min} to {widget.max}; got {value!r}."
            )
    elif widget is not None and value not in choices(widget):
        raise ValueError(f"{name} must be one of {choices(widget)}; got {value!r}.")
