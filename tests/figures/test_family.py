"""What all the figures have in common: their lettering, and that a copy can work on its own."""

import json
import pickle
import re
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

import bpgeom as bg
from bpgeom.figures.live.marks import Label, Target
from tests.support.figures import NAMES, ends


@pytest.fixture(params=NAMES)
def figure(request):
    return getattr(bg.figures, request.param)()


@cache
def width(text, size, bold):
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def box(label):
    across = width(label.text, label.size, label.bold)
    left = label.x - across * {"left": 0, "center": 0.5, "right": 1}[label.align]
    return Bbox.from_bounds(left, label.y, across, 0.7 * label.size)


def test_labels_are_set_alike_and_stay_apart_on_the_page(figure):
    pens, page = figure.new_page().pens, Bbox([(0, 0), figure.size])
    for step in 0, figure.opening_step, -1:
        labels = [m for m in figure.marks(pens, step) if isinstance(m, Label) and m.text.strip()]
        assert {round(label.size) for label in labels} <= {12, 13, 14, 16}
        assert not [label.text for label in labels if re.search(r"(?<!\w)-\d", label.text)]
        boxes = [(label.text, box(label)) for label in labels if not label.angle]
        assert not [text for text, each in boxes if page.count_contains(each.corners()) < 4]
        assert not [(s, t) for (s, a), (t, b) in combinations(boxes, 2) if a.fully_overlaps(b)]


def test_a_twin_never_disturbs_its_original(figure):
    pens = figure.new_page().pens

    def state():
        values = [widget.value for widget in figure.widgets.values()]
        return pickle.dumps(figure.settings), values, repr(figure), figure.marks(pens, -1)

    def use(action, *arguments, **changes):
        twin = figure.twin()
        getattr(twin, action)(*arguments, **changes)
        assert repr(twin) and twin.marks(pens, -1)
        assert twin.player is None

    before = state()
    for name, widget in figure.widgets.items():
        use("update", **{name: ends(widget)[-1]})
    use("choose", list(figure.presets)[-1])
    for target in [mark for mark in before[-1] if isinstance(mark, Target)][:3]:
        gesture, panel, key = json.loads(target.address)
        key = tuple(key) if isinstance(key, list) else key
        if gesture == "click":
            use("click", key)
        elif gesture != "rotate":
            use("drag", key, np.mean([pens[panel].xlim, pens[panel].ylim], axis=1))
    assert state() == before


def test_a_dot_is_picked_where_the_frame_shows_it():
    figure = bg.figures.TwinGap()
    for sweep in 1, 60:
        dot = np.array([figure.run.bp[sweep - 1, 7], figure.run.twin[sweep - 1, 7]])
        figure.update(table=0)
        figure.drag(("beliefs", sweep), dot)
        assert figure["table"] == 7
