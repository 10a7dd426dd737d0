"""Pages and marks as SVG for the player. A mark that was seen lately is not drawn again."""

import html
import io
import re
from sys import getsizeof
from typing import Any

from matplotlib.backends.backend_svg import RendererSVG

from bpgeom.figures.live.marks import Mark, Rectangle, Shape, Target
from bpgeom.figures.live.page import Page, house_style
from bpgeom.figures.live.palette import DARK

VARIABLES = {light: f"--bp{number}" for number, light in enumerate(DARK)}
THEME = "".join(f"{VARIABLES[light]}:light-dark({light},{dark});" for light, dark in DARK.items())
BYTES_KEPT = 2_000_000


def themed(svg: str) -> str:
    """Leave the palette and the font to the player's style sheet. Text itself is untouched."""

    def restyle(tag: re.Match) -> str:
        style = re.sub(r"font-family: [^;\"]*;? ?", "", tag[0])
        return re.sub(
            r"#[0-9a-f]{6}\b(?=[;\"])",
            lambda color: f"var({VARIABLES[color[0]]})" if color[0] in DARK else color[0],
            style,
        )

    return re.sub(r' style="[^"]*"(?=[^<>]*>)', restyle, svg)


def backdrop(page: Page) -> str:
    """The still parts: axes, ticks and whatever else `layout` drew."""
    text = io.StringIO()
    with house_style():
        page.figure.savefig(text, format="svg", dpi=72, transparent=True)
    body = text.getvalue().partition("</defs>")[2]  # drops the header and its global style
    return themed(body.rpartition("</svg>")[0])


class LiveRenderer(RendererSVG):
    """Writes text as text and leaves measuring it to the browser, which aligns it anyway."""

    def draw_text(self, *args: Any, ismath: Any = False, mtext: Any = None) -> None:  # type: ignore[override]
        self._draw_text_as_text(*args, ismath, mtext)  # type: ignore[attr-defined, call-arg]

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return 0, prop.get_size(), 0

    def open_group(self, s: str, gid: Any = None) -> None:
        """Marks need no groups, and their numbered ids would make equal marks differ."""

    def close_group(self, s: str) -> None:
        """As for `open_group`."""


class Stencil:
    """Turns the marks of one page into SVG."""

    def __init__(self, page: Page) -> None:
        self.page, self.output = page, io.StringIO()
        self.backdrop = backdrop(page)
        self.renderer = LiveRenderer(*page.size, self.output)
        self._seen: dict[Mark, str] = {}
        self._bytes = 0

    def svg(self, mark: Mark) -> str:
        text = self._seen.get(mark)
        if text is None:
            if self._bytes > BYTES_KEPT:  # counted in bytes, since one bitmap outweighs many lines
                self._seen, self._bytes = {}, 0
            text = self._seen[mark] = self._svg(mark)
            self._bytes += sum(map(getsizeof, (text, *mark)))
        return text

    def _svg(self, mark: Mark) -> str:
        if isinstance(mark, Target):
            return (
                f'<rect {self._place(mark.area)} data-target="{html.escape(mark.address)}"'
                f' cursor="{mark.cursor}"/>'
            )
        if isinstance(mark, Shape) and mark.clip:  # a nested viewport clips, and needs no id
            left, bottom, width, height = mark.clip
            view = f"{left:g} {self.page.size[1] - bottom - height:g} {width:g} {height:g}"
            inside = self._svg(mark._replace(clip=None))
            return f'<svg {self._place(mark.clip)} viewBox="{view}">{inside}</svg>'
        self.output.seek(0)
        self.output.truncate()
        mark.draw(self.renderer, self.page.sheet)
        return themed(self.output.getvalue().strip().replace(" \n", ""))

    def _place(self, area: Rectangle) -> str:
        left, bottom, width, height = area
        top = self.page.size[1] - bottom - height
        return f'x="{left:g}" y="{top:g}" width="{width:g}" height="{height:g}"'
