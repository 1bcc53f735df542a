"""Drawing with matplotlib for a page. Lengths are in CSS pixels.

Margins are worked out here from the labels, as matplotlib's layout engines draw every figure twice.
"""

import io
import math
import re
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

import matplotlib as mpl
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from wolfsift.arrays import Floats
from wolfsift.html import labels
from wolfsift.html.downloads import data_url

INK, MUTED, FAINT, PALE, ACCENT, RIVAL = "#19212e", "#566173", "#e2e6ec", "#aab4c0", "#1d5bb0", "#a85400"
COLOURS = (ACCENT, "#e07b00", "#1f9160", "#c8322b", "#8459b5", "#8c564b", "#d65fae", "#6b7480", "#9a9a12", "#14a3b8")
LINE_STYLES = ("solid", "dashed", "dotted", "dashdot")
GUIDE: dict[str, Any] = {"color": MUTED, "linestyle": ":", "linewidth": 1.2}
WIDTH, ROW = 400, 21
SHADES = 20

_STYLE: dict[Any, Any] = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"} | {
    "svg.fonttype": "none",
    "svg.hashsalt": "wolfsift",
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 12,
    "text.color": INK,
    "axes.edgecolor": PALE,
    "axes.labelcolor": MUTED,
    "axes.facecolor": "none",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": FAINT,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 6,
    "ytick.major.pad": 6,
}
_style_lock = threading.Lock()
# The browser draws the text, with fonts that matplotlib need not have.
warnings.filterwarnings("ignore", "Glyph .* missing from font", module=r"wolfsift\.html")

Arguments = ParamSpec("Arguments")
Key = Sequence[tuple[str, dict[str, Any]]]
"""Each line's name and style."""


class Chart(NamedTuple):
    svg: Markup
    file: Markup
    """The address of the same as a file of its own."""
    wide: bool
    """Whether a phone must scroll it."""


def chart(draw: Callable[Arguments, Axes]) -> Callable[Arguments, Chart]:
    """Makes a drawing function return SVG. Its docstring is what a screen reader says."""

    @wraps(draw)
    def render(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Chart:
        buffer = io.StringIO()
        # Some of the style exists only in matplotlib's global settings, so threads take turns.
        with _style_lock, mpl.rc_context(_STYLE):
            figure = draw(*args, **kwargs).get_figure(root=True)
            assert figure is not None
            FigureCanvasSVG(figure).print_svg(buffer, metadata={"Date": None})  # type: ignore[no-untyped-call]
        # Every figure numbers its groups alike, and a page's ids must differ.
        whole = re.sub(r"\n +", "\n", re.sub(r'<g id="[^"]*"', "<g", buffer.getvalue()))
        width, height = map(round, figure.bbox.size)
        opening = '<svg class="chart" role="img" aria-label="{0}" viewBox="0 0 {1} {2}" style="--width: {1}px">'
        svg = Markup(opening).format(draw.__doc__, width, height) + Markup(whole.partition("</metadata>")[2])
        return Chart(svg, data_url(whole.encode(), "image/svg+xml"), width > WIDTH)

    return render


def line(place: int) -> dict[str, Any]:
    """The style of one of many lines."""
    lap, colour = divmod(place, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": LINE_STYLES[lap % len(LINE_STYLES)], "linewidth": 1.8}


def _place(height: float, top: float, bottom: float, left: float, width: float = WIDTH, right: float = 20) -> Axes:
    """Axes of this height, in a figure of this width."""
    total = top + height + bottom
    figure = Figure((width / 72, total / 72), dpi=72, frameon=False)
    axes = figure.add_axes((left / width, bottom / total, (width - left - right) / width, height / total))
    axes.locator_params(nbins=5)
    return axes


def plot_area(across: str, up: str, key: Key = (), left: float = 52) -> Axes:
    """The upright axis is named above it, which leaves the whole margin to its numbers."""
    names = labels.shortened([name for name, _ in key], WIDTH / 2 - 60)
    columns = int((WIDTH - 20) // (max(map(labels.width, names), default=0) + 40)) or 1
    rows = math.ceil(len(names) / columns)
    axes = _place(200, top=28, bottom=44 + ROW * rows, left=left)
    axes.set_xlabel(across)
    axes.text(0, 1.06, up, color=MUTED, transform=axes.transAxes)
    axes.xaxis.set_major_locator(whole_numbers())
    axes.spines["left"].set_visible(False)
    axes.grid(axis="y")
    # matplotlib's own legend takes as long as the rest of the chart.
    for place, (name, (_, style)) in enumerate(zip(names, key, strict=True)):
        x, y = 20 + place % columns * (WIDTH - 20) / columns, ROW * (rows - place // columns - 0.5)
        axes.figure.add_artist(Line2D((x, x + 20), (y, y), transform=None, **style))
        axes.figure.text(x + 26, y, labels.isolated(name), va="center_baseline", transform=None)
    return axes


def unit_square(across: str, up: str, key: Key = ()) -> Axes:
    """For one share against another."""
    axes = plot_area(across, up, key)
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.02), xticks=(0, 0.25, 0.5, 0.75, 1), yticks=(0, 0.25, 0.5, 0.75, 1))
    return axes


def whole_numbers() -> MaxNLocator:
    return MaxNLocator(6, steps=(1, 2, 5, 10), integer=True, min_n_ticks=1)


def spread(rows: int) -> float:
    """The height of a row, such that a few fill a card as a curve does."""
    return max(ROW, min(48, 210 / rows))


def labelled_rows(
    names: Sequence[str],
    row: float = ROW,
    bottom: float = 44,
    least_width: float = 0,
    top: float = 8,
    right: float = 20,
) -> Axes:
    """Axes with a named row at each of y = 0, 1, 2, ... from the top. The names must be short already."""
    left = _room(names)
    axes = _place(row * len(names), top, bottom, left, max(WIDTH, left + least_width), right)
    axes.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    # Plain text costs a fraction of a tick.
    beside = offset_copy(axes.get_yaxis_transform(), axes.get_figure(root=True), x=-8, units="points")
    for place, name in enumerate(names):
        axes.text(0, place, labels.isolated(name), ha="right", va="center_baseline", transform=beside)
    return axes


def heat_map(
    shades: Floats, colours: str, rows: Sequence[str], columns: Sequence[str], row: float, column: float, top: float = 8
) -> Axes:
    """A cell, at least this wide, for each of `shades`, which run from 0 to 1 along the named colour map."""
    least_width = column * len(columns) + 20
    column_width = (max(WIDTH - _room(rows), least_width) - 20) / len(columns)
    upright = _room(columns) - 10 < column_width
    axes = labelled_rows(rows, row, 24 if upright else _room(columns), least_width, top)
    axes.set_xlim(-0.5, len(columns) - 0.5)
    axes.set_axis_off()
    turn: dict[str, Any] = {"ha": "center", "va": "top"} if upright else {"ha": "right", "va": "center", "rotation": 90}
    for place, name in enumerate(columns):
        axes.text(place, len(rows) - 0.5 + 5 / row, labels.isolated(name), rotation_mode="anchor", **turn)

    # One shape for all cells of a shade keeps a large map quick to draw, and small.
    half = 0.5 - 0.5 / np.array([column_width, row])
    corners = half * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    levels = np.rint(shades.clip(0, 1) * SHADES)
    for level in np.unique(levels):
        cells = Path.make_compound_path_from_polys(np.argwhere(level == levels.T)[:, None] + corners)
        axes.add_artist(PathPatch(cells, facecolor=mpl.colormaps[colours](level / SHADES), linewidth=0, clip_on=False))
    return axes


def write_in_cell(axes: Axes, row: int, column: int, text: str, dark: bool) -> None:
    axes.text(column, row, text, ha="center", va="center_baseline", size=10.5, color="white" if dark else INK)


def write_beside(axes: Axes, point: tuple[float, float], offset: tuple[float, float], text: str, **style: Any) -> None:
    """So many pixels from a point, which is in the data's units unless `xycoords` says otherwise."""
    axes.annotate(text, point, offset, textcoords="offset points", annotation_clip=False, **style)


def _room(names: Sequence[str]) -> float:
    return max(24, *map(labels.width, names)) + 14
