"""What the two-bit figures share: the tetrahedron's corners, a run's path, and its beliefs."""

from collections.abc import Callable

import numpy as np

from bpgeom.arrays import Array
from bpgeom.figures.live.page import Page
from bpgeom.figures.live.palette import BP, DYKSTRA, EXACT, HYBRID, INK, PAPER
from bpgeom.figures.live.pen import DASHED, Pen
from bpgeom.figures.parts.curves import draw_clear_star, draw_exact_level, draw_series, numbered
from bpgeom.figures.parts.legend import ROW, Entry, legend, legend_column
from bpgeom.figures.parts.lettering import MARGIN
from bpgeom.replicas.two_bits import Sweeps, TwoBitRun, bp_limit

# A regular tetrahedron: across, depth and height of 00, 01, 10 and 11. Q is the level edge.
CORNERS = np.array([[-1, 0, 0], [0, -1, np.sqrt(2)], [0, 1, np.sqrt(2)], [1, 0, 0]])
SWEEPS = 10
STEPS = 1 + 3 * SWEEPS
STYLES = {"bp": BP, "dykstra": DYKSTRA, "hybrid": HYBRID}
MOVES = {
    "bp": (
        "(14)  add σ, then take the marginals: onto P̂",
        "(16)  add τ, then condition on agreement: onto Q",
        "(17)  take the marginals: back onto P̂",
    ),
    "hybrid": (
        "(24)  add s, then go to the nearest point of P̂",
        "(26)  add t, then go to the nearest point of Q",
        "(27)  go back to the nearest point of P̂",
    ),
    "dykstra": (
        "(4)    add s₁, then go to the nearest point of P̂",
        "(4)    add s₂, then go to the nearest point of Q",
        "rests: its sweep has only two projections",
    ),
}
CORRECTIONS = {"bp": ("σ", "τ"), "hybrid": ("s", "t"), "dykstra": ("s₁", "s₂")}
# Each correction's label has its own side, so that labels at one spot do not collide.
SIDES = {"σ": (20, -9), "τ": (-14, 16), "s": (19, 8), "t": (16, 15), "s₁": (-22, -3), "s₂": (0, 17)}

Flatten = Callable[[Array], Array]


def draw_path(pen: Pen, method: str, start: Array, points: Sweeps, step: int) -> None:
    """A run's path up to a step, already in the pen's coordinates, with older sweeps faded."""
    if step == 0:
        return
    style, (sweep, move) = STYLES[method], divmod(step - 1, 3)
    moves = points.landed.shape[1]
    path = np.concatenate([[start], points.landed.reshape(-1, 2)])
    now = sweep * moves + min(move + 1, moves)
    moving = move < moves
    trail = path[: now - moving + 1]
    # A path ages only while it moves, so that Dykstra's stays in view after it has arrived.
    trail = trail[np.hypot(*np.diff(trail, axis=0, prepend=np.inf).T) > 0.01]
    for recent, alpha in ((0, 0.22), (-7, 0.3), (-4, 0.5)):
        pen.line(trail[recent:], style.color, 1.7, alpha=alpha)
    pen.points(path[1:now], style.color, style.marker, size=4.5, alpha=0.55)
    if moving:
        shifted = points.shifted[sweep, move]
        if np.hypot(*(pen.to_page(shifted) - pen.to_page(path[now - 1]))[0]) > 3:
            draw_correction(pen, path[now - 1], shifted, CORRECTIONS[method][move], style.color)
        pen.arrow(shifted, path[now], style.color, 2.6, gap=5)
    pen.points(path[now], style.color, style.marker, size=11, edge=PAPER)


def draw_correction(pen: Pen, origin: Array, shifted: Array, name: str, color: str) -> None:
    """The dashed shift before a projection. One that leaves the panel says so at the edge."""
    pen.arrow(origin, shifted, color, 1.6, dash=DASHED, gap=4)
    low, high = np.transpose([pen.xlim, pen.ylim])
    margin = 0.04 * (high - low)
    if ((low <= shifted) & (shifted <= high)).all():
        pen.points(shifted, PAPER, size=8, edge=color)
        pen.text(shifted, f"+{name}", color, 14, offset=SIDES[name], bold=True, backing=True)
    else:
        line = np.linspace(origin, shifted, 100)
        last = line[((low + margin <= line) & (line <= high - margin)).all(axis=1)][-1:]
        for point in last:
            align = "right" if point[0] > (low[0] + high[0]) / 2 else "left"
            pen.text(point, f"+{name} is out of view", color, 12, align=align, backing=True)


def draw_goal(pen: Pen, run: TwoBitRun, flatten: Flatten) -> None:
    """The desired projection (23): to Q, and from there to P̂."""
    on_q = np.array([1 - run.exact, 0, 0, run.exact])
    goal = np.outer(on_q[::3], on_q[::3]).ravel()
    pen.line(flatten(np.array([run.start, on_q, goal])), INK, 1.3, dash=(0.1, 3.5))
    draw_clear_star(pen, flatten(goal))


def draw_key(page: Pen, height: float) -> None:
    start = Entry(INK, "o", "start", hollow=True)
    legend(page, (0, height), [start, EXACT._replace(name="desired projection (23)")])


def draw_captions(pen: Pen, runs: list[TwoBitRun], step: int, top: float) -> None:
    """Name each algorithm's present equation. This is also the legend."""
    sweep, move = divmod(step - 1, 3)
    pen.text((MARGIN, top), f"Sweep {sweep + 1}" if step else "Start", bold=True, align="left")
    legend_column(pen, (94, top), [STYLES[run.method] for run in runs])
    for row, run in enumerate(runs):
        text = MOVES[run.method][move] if step else "no correction yet"
        pen.text((186, top - ROW * row), text, align="left")


def add_belief_panel(page: Page, area: tuple[float, float, float, float]) -> None:
    page.plot(
        "beliefs", area, xlim=(0, SWEEPS + 0.3), ylim=(-0.04, 1.04), yticks=[0, 0.5, 1],
        xticks=range(0, SWEEPS + 1, 2), xlabel="sweep", title="P(first bit = 1)",
    )  # fmt: skip


def draw_beliefs(pen: Pen, runs: list[TwoBitRun], step: int) -> None:
    exact, first = runs[0].exact, runs[0].start[2:].sum()
    limit = bp_limit(runs[0].start.reshape(2, 2))
    crowded_above = exact > 0.8 and len(runs) > 1  # by Dykstra
    draw_exact_level(pen, exact, -1 if crowded_above or (exact > 0.1 and limit >= exact) else 1)
    for run in reversed(runs):
        done = (step + (run.method == "dykstra")) // 3  # its sweep ends a step sooner
        draw_series(pen, numbered([first, *run.beliefs[:done]]), STYLES[run.method], size=6)
    pen.points((0, first), PAPER, size=7, edge=INK)


def describe_runs(runs: list[TwoBitRun]) -> str:
    table = ", ".join(str(row) for row in runs[0].start.reshape(2, 2).round(3).tolist())
    ends = ", ".join(f"{STYLES[run.method].name} {run.beliefs[-1]:.3f}" for run in runs)
    return f"Start [{table}]. Exact {runs[0].exact:.3f}; after {SWEEPS} sweeps, {ends}."
