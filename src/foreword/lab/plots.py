"""Charts as pictures. Nothing here touches pyplot, so a notebook's settings stay as they are."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from matplotlib import font_manager, style, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from foreword.errors import log
from foreword.lab.exhibits import Axis, Chart, Group, Series, percent, printable, shortened
from foreword.lab.palette import SERIES_COLOURS, text_colour

_WIDTH, _HEIGHT = 5.0, 3.4  # Inches, of one panel.
_LONGEST_LABEL = 34
_LEGEND_LETTERS, _LEGEND_ROW = 56, 0.2  # What fits in a row, and its height in inches.
# Matplotlib's own font has Latin, Greek and Cyrillic. Those installed of the rest fill its gaps.
_FONTS = (
    *("DejaVu Sans", "Noto Sans CJK JP", "Noto Sans CJK SC", "Hiragino Sans GB", "Microsoft YaHei"),
    *("Malgun Gothic", "Nirmala UI", "Noto Sans Devanagari", "Noto Sans Thai", "Arial Unicode MS"),
)
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A $ is a dollar.
    "svg.fonttype": "none",  # The viewer sets the text, in any script.
    "svg.hashsalt": "foreword",  # The same figures give the same file.
    "font.size": 10,
    "font.sans-serif": ["Inter", "Segoe UI", "Helvetica Neue", "DejaVu Sans"],
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#b5b2ba",
    "axes.labelcolor": "#55525c",
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ebe9ee",
    "xtick.color": "#55525c",
    "ytick.color": "#55525c",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.fontsize": 9.5,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.3,
    "legend.borderaxespad": 0,
}


class Panel(NamedTuple):
    name: str  # Of its text; empty if it covers them all.
    number: int
    drawn: Group
    beside: Group  # The charts whose scales it shares.

    @property
    def height(self) -> float:
        series = [s for shown in self.beside for s in shown.exhibit.series if _is_named(s)]
        return max((0.8 + 0.21 * len(s.x) for s in series), default=_HEIGHT)


def panels(group: Group) -> list[Panel]:
    if group[0].exhibit.overlaid:
        return [Panel("", 0, group, group)]
    return [Panel(printable(shown.name), shown.number, [shown], group) for shown in group]


def as_svg(panel: Panel) -> bytes:
    """One panel with no title, for a page."""
    with _styled("svg"):
        figure = Figure((_WIDTH, panel.height))
        axes = figure.add_subplot()
        top = 0.08 + _LEGEND_ROW * _draw(axes, panel)
        # Fixed margins take a third of the time of a layout engine.
        left = 0.72
        if any(map(_is_named, panel.drawn[0].exhibit.series)):
            widest = max(label.get_window_extent().width for label in axes.get_yticklabels())
            left = min(0.25 + widest / figure.dpi, 0.7 * _WIDTH)
        figure.subplots_adjust(left / _WIDTH, 0.5 / panel.height, 0.96, 1 - top / panel.height)
        return _saved(figure, "svg")


def as_picture(groups: list[Group], kind: str) -> bytes:
    """Every chart on one sheet, in the format `kind`."""
    # Panels that come one for each text go first, so that they line up.
    every = [panel for group in groups for panel in panels(group)]
    every.sort(key=lambda panel: len(panel.drawn) == len(panel.beside))
    across = min(len(every), max(2, *map(len, groups)))
    down = math.ceil(len(every) / across)
    with _styled(kind):
        size = across * (_WIDTH + 0.6), down * (max(panel.height for panel in every) + 0.5)
        figure = Figure(size, layout=ConstrainedLayoutEngine(h_pad=0.14, w_pad=0.16))
        for place, panel in enumerate(every, 1):
            axes = figure.add_subplot(down, across, place)
            pad = 6 + 72 * _LEGEND_ROW * _draw(axes, panel)
            name = f"\n{_short(panel.name)}" if panel.name else ""
            axes.set_title(panel.drawn[0].exhibit.title + name, pad=pad)
        return _saved(figure, kind)


@contextmanager
def _styled(kind: str) -> Iterator[None]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = [name for name in _FONTS if name in installed]
    settings = {**_STYLE, "font.family": ["sans-serif"] if kind == "svg" else fonts}
    with style.context(["default", settings]), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing")
        yield
    if kind != "svg" and any("Glyph" in str(warning.message) for warning in caught):
        log.warning("No installed font has all the plot's characters. Save it as .svg instead.")


def _saved(figure: Figure, kind: str) -> bytes:
    out = io.BytesIO()
    undated = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
    figure.savefig(out, format=kind, dpi=144, facecolor="white", metadata=undated.get(kind))
    return out.getvalue()


def _draw(axes: Axes, panel: Panel) -> int:
    """Returns how many rows the legend takes above the axes."""
    chart: Chart = panel.drawn[0].exhibit
    is_named = any(map(_is_named, chart.series))
    if is_named:
        _set_axis(axes.xaxis, chart.y, axes.set_xscale)
    else:
        _set_axis(axes.xaxis, chart.x, axes.set_xscale)
        _set_axis(axes.yaxis, chart.y, axes.set_yscale)

    legend = []
    for name, number, own in panel.drawn:
        index = -1
        for series in own.series:
            index += series.style != "fit"
            by_text = chart.overlaid or is_named
            colour = text_colour(number) if by_text else SERIES_COLOURS[index % len(SERIES_COLOURS)]
            artist = _draw_series(axes, series, colour)
            if series.style != "fit" and not is_named and not (chart.overlaid and index):
                legend.append((artist, _short(name if chart.overlaid else series.label)))
    if not is_named:
        for shown in panel.beside:
            for series in shown.exhibit.series:
                if series.style != "fit" and series.x:
                    axes.update_datalim(list(zip(series.x, series.y, strict=True)))
        axes.autoscale_view()
    for line, scale in ((axes.xaxis, axes.get_xscale()), (axes.yaxis, axes.get_yscale())):
        low, high = line.get_view_interval()
        if scale == "log" and high < 100 * low:
            line.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    if not legend:
        return 0
    across = _LEGEND_LETTERS // (5 + max(len(label) for _, label in legend))
    axes.legend(*zip(*legend, strict=True), loc="lower left", bbox_to_anchor=(0, 1), ncols=across)
    return math.ceil(len(legend) / across)


def _draw_series(axes: Axes, series: Series, colour: str) -> Any:
    x, y = series.x, series.y
    if _is_named(series):
        rows = range(len(x))
        axes.set_yticks(rows, [_short(name) for name in x])
        axes.set_ylim(max(len(x), 1) - 0.4, -0.6)
        axes.yaxis.grid(series.style == "intervals")
        if series.style == "bars":
            return axes.barh(rows, y, 0.68, color=colour)
        axes.hlines(rows, series.low, series.high, colors=colour, linewidth=2, alpha=0.45)
        return axes.plot(y, rows, "o", color=colour, markersize=4.5)[0]
    if series.style == "fit":
        limits = axes.dataLim.frozen()
        axes.plot(x, y, "--", color=colour, linewidth=0.9)
        axes.dataLim.set(limits)
        return None
    if series.low:
        axes.fill_between(x, series.low, series.high, color=colour, alpha=0.2, linewidth=0)
    marker = "o" if series.style == "points" or len(x) == 1 else ""
    return axes.plot(x, y, color=colour, linewidth=1.8, marker=marker, markersize=3.8)[0]


def _set_axis(line: Any, axis: Axis, set_scale: Any) -> None:
    line.set_label_text(axis.label)
    if axis.log:
        set_scale("log")
        line.set_minor_locator(ticker.NullLocator())
    else:
        line.set_major_locator(ticker.MaxNLocator(7, integer=axis.whole, steps=[1, 2, 5, 10]))
    line.set_major_formatter(lambda value, _: percent(value) if axis.percent else _compact(value))


def _compact(value: float) -> str:
    unit, scale = ("M", 1e6) if abs(value) >= 1e6 else ("k", 1e3) if abs(value) >= 1e4 else ("", 1)
    return f"{round(value / scale, 9) + 0:,g}{unit}"


def _is_named(series: Series) -> bool:
    return series.style in ("bars", "intervals")


def _short(label: str) -> str:
    return shortened(label, _LONGEST_LABEL)
