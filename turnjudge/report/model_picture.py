"""A model's view as a picture: the states and their transitions, above the acts that tell most.

Customer states stand in one row and agent states in another. Arcs between the parties run through the gap between
the rows, and arcs within a party arch away from it, so that none crosses a box. All lengths are inches.
"""

import warnings
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch, Rectangle
from matplotlib.path import Path as Curve

from turnjudge.errors import log
from turnjudge.files import whole_file
from turnjudge.report.model_view import ACT_MODELS, LEAST_TRANSITION, LIKELIEST_ACTS, ModelView, shortened

_WIDTH, _PITCH, _HEAD, _LINE, _MARGIN = 2.3, 2.65, 0.5, 0.21, 0.4
_PANEL = 5.6  # the least width of a chart of acts
_LEAST_REACH = 0.5  # log odds to either side in a chart, so that a slight effect looks slight
_INK, _FAINT, _UNHAPPY, _HAPPY, _COMMON = "#1f2933", "#66727f", "#c8452f", "#2b74ad", "#7b8794"
_MOODS = mpl.colors.LinearSegmentedColormap.from_list("moods", [_HAPPY, "#86699c", _UNHAPPY])
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # an act's name stays text
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "turnjudge",
    "font.size": 8.5,
    "text.color": _INK,
}


def save_picture(view: ModelView, path: Path) -> None:
    with mpl.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught, whole_file(path) as scratch:
        warnings.simplefilter("always")
        _figure(view).savefig(scratch, dpi=130, facecolor="white")
    if path.suffix.lower() != ".svg" and any("missing from font" in str(warning.message) for warning in caught):
        log.warning(
            "%s: the font lacks some letters of the acts' names. Write an .svg, which keeps them as text.", path
        )


def _figure(view: ModelView) -> Figure:
    charts = {source: acts for source in ACT_MODELS if len(acts := view.telling(source))}
    columns = len(view.states) // 2
    width = max(columns * _PITCH - _PITCH + _WIDTH, len(charts) * _PANEL, 7.5) + 2 * _MARGIN
    chart_height = max((len(acts) * _LINE + 1.2 for acts in charts.values()), default=0.1)
    box = _HEAD + (LIKELIEST_ACTS * _LINE + 0.14 if len(view.emissions) else 0)
    sources, targets = (view.states["party"][view.transitions[end]].to_numpy() for end in ("source", "target"))
    arch = 0.45 + 0.09 * columns if (sources == targets).any() else 0.15
    gap = 0.8 + 0.2 * columns if (sources != targets).any() else 0.3
    rows = {"agent": chart_height + arch, "customer": chart_height + arch + box + gap}
    height = rows["customer"] + box + arch + 0.85 + _LINE * len(view.notes)
    figure = Figure(figsize=(width, height))
    canvas = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    canvas.set_axis_off()
    canvas.text(_MARGIN, height - 0.42, f"Rating HMM: {view.topology}", size=14, weight="bold")
    legend = f"Each state with its likeliest acts, and the transitions above {LEAST_TRANSITION:g}."
    canvas.text(_MARGIN, height - 0.56, "\n".join([legend, *view.notes]), color=_FAINT, va="top", linespacing=1.6)
    states = _placed(view.states, rows, width)
    for name, state in states.iterrows():
        _draw_state(canvas, state, view.likeliest(str(name)), box)
    _draw_arcs(canvas, states, view.transitions, box, arch)
    panel = min((width - 2 * _MARGIN) / max(len(charts), 1), 1.4 * _PANEL)
    for number, (source, acts) in enumerate(charts.items()):
        left, tall = (width - panel * len(charts)) / 2 + number * panel, len(acts) * _LINE
        place = ((left + 2.5) / width, (chart_height - 0.55 - tall) / height, (panel - 2.8) / width, tall / height)
        canvas.text(left + 0.2, chart_height - 0.35, f"Acts and mood, by {ACT_MODELS[source]}", size=11, weight="bold")
        _draw_acts(figure.add_axes(place), acts)
    return figure


def _placed(states: pd.DataFrame, rows: dict[str, float], width: float) -> pd.DataFrame:
    """With each box's `left`, `bottom` and `colour`. Common states go in the middle, as every rating leads to them."""
    rated, common = (states["level"][states["is_common"] == wanted].unique().tolist() for wanted in (False, True))
    order = rated[: len(rated) // 2] + common + rated[len(rated) // 2 :]
    column = states["level"].map(order.index) - (len(order) - 1) / 2
    mood = states["level"].map(dict(zip(rated, np.linspace(1, 0, len(rated)), strict=True)))
    return states.assign(
        left=(width - _WIDTH) / 2 + column * _PITCH,
        bottom=states["party"].map(rows),
        colour=[_COMMON if np.isnan(value) else mpl.colors.to_hex(_MOODS(value)) for value in mood],
    )


def _draw_state(canvas: Axes, state: pd.Series, acts: list[tuple[str, float]], height: float) -> None:
    left, top, colour = state["left"], state["bottom"] + height, state["colour"]
    shape = "round,pad=0,rounding_size=0.14" if state["party"] == "customer" else "square,pad=0"  # as in the paper
    frame = FancyBboxPatch((left, state["bottom"]), _WIDTH, height, boxstyle=shape, fc="white", ec=colour, lw=1.3)
    canvas.add_patch(frame)
    canvas.add_patch(Rectangle((left, top - _HEAD), _WIDTH, _HEAD, fc=colour, lw=0)).set_clip_path(frame)
    canvas.text(left + 0.1, top - 0.21, str(state.name).capitalize(), color="white", weight="bold", size=9.5)
    facts = f"{state['dissatisfied']:.0%} dissatisfied, starts {state['initial']:.0%} of calls"
    canvas.text(left + 0.1, top - 0.4, facts, color="white", size=7.5)
    for line, (act, probability) in enumerate(acts):
        middle = top - _HEAD - 0.07 - (line + 0.5) * _LINE
        bar = Rectangle((left + 0.07, middle - 0.085), (_WIDTH - 0.14) * probability, 0.17, fc=colour, alpha=0.22, lw=0)
        canvas.add_patch(bar)
        canvas.text(left + 0.1, middle, shortened(act), va="center")
        canvas.text(left + _WIDTH - 0.1, middle, f"{probability:.2f}", va="center", ha="right", color=_FAINT)


def _draw_arcs(canvas: Axes, states: pd.DataFrame, arcs: pd.DataFrame, box: float, arch: float) -> None:
    ports = _ports(states, arcs, box)
    for number, arc in enumerate(arcs.itertuples()):
        (start, out), (end, back) = ports[number, 0], ports[number, 1]
        span = abs(end[0] - start[0])
        rise = abs(end[1] - start[1]) * 0.4 if out != back else min(0.36 + 0.085 * span, arch * 1.2)
        points = np.array([start, (start[0], start[1] + out * rise), (end[0], end[1] + back * rise), end])
        colour = states.loc[arc.target if states.loc[arc.source, "is_common"] else arc.source, "colour"]
        curve = Curve(points, [Curve.MOVETO, *[Curve.CURVE4] * 3])
        style = {"arrowstyle": "-|>", "mutation_scale": 11, "lw": 0.6 + 2.2 * arc.probability}
        canvas.add_patch(FancyArrowPatch(path=curve, color=colour, **style))
        t = 0.5 if out == back else 0.17  # near its source, where the arcs have not yet crossed
        x, y = np.array([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3]) @ points
        backing = {"boxstyle": "round,pad=0.15", "fc": "white", "ec": "none"}
        canvas.text(x, y, f"{arc.probability:.2f}", ha="center", va="center", size=8, color=colour, bbox=backing)


def _ports(
    states: pd.DataFrame, arcs: pd.DataFrame, box: float
) -> dict[tuple[int, int], tuple[tuple[float, float], int]]:
    """For each (arc, end): where it meets its box, and whether it points up (1) or down (-1) from there."""
    edges: dict[tuple[str, int], list[tuple[float, int, int]]] = {}
    for number, pair in enumerate(zip(arcs["source"], arcs["target"], strict=True)):
        for end, (own, other) in enumerate((pair, pair[::-1])):
            within = states.loc[own, "party"] == states.loc[other, "party"]
            side = 1 if within == (states.loc[own, "party"] == "customer") else -1
            away = states.loc[other, "left"] - states.loc[own, "left"]
            # Arches nest, the longest innermost on the edge; arcs across the gap fan out.
            edges.setdefault((own, side), []).append((1 / away if within and away else away, number, end))
    ports = {}
    for (name, side), ends in edges.items():
        for place, (_, number, end) in enumerate(sorted(ends)):
            x = states.loc[name, "left"] + _WIDTH * (0.04 + 0.92 * (place + 1) / (len(ends) + 1))
            ports[number, end] = ((x, states.loc[name, "bottom"] + box * (side > 0)), side)
    return ports


def _draw_acts(chart: Axes, acts: pd.DataFrame) -> None:
    effect, places = np.log(acts["odds"].to_numpy()), -np.arange(len(acts))
    bars = chart.barh(places, effect, 0.7, color=np.where(effect > 0, _UNHAPPY, _HAPPY))
    chart.bar_label(bars, [f"\N{MULTIPLICATION SIGN}{odds:.2f}" for odds in acts["odds"]], padding=3, size=8)
    chart.set_yticks(places, [f"{row.party}: {shortened(row.act)}" for row in acts.itertuples()])
    low, high = min(effect.min(), -_LEAST_REACH), max(effect.max(), _LEAST_REACH)
    room = 0.28 * (high - low)  # for the figures
    chart.set(xlim=(low - room, high + room), ylim=(0.4 - len(acts), 0.6), xticks=[])
    chart.set_xlabel("Factor on the odds of an unhappy caller", color=_FAINT)
    chart.axvline(0, color=_FAINT, lw=0.8)
    chart.tick_params(length=0, labelcolor=_INK)
    chart.spines[:].set_visible(False)
