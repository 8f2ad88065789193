"""Curves, and values with their intervals."""

from itertools import cycle

import numpy as np
from matplotlib.artist import Artist
from matplotlib.ticker import FuncFormatter, MaxNLocator

from offdiag.render.figures import Intervals, Lines
from offdiag.render.palette import SERIES
from offdiag.render.plots.panel import RULE, SIZE, SMALL, Panel

_DASHES = "-", (0, (5, 1.5)), (0, (1, 1)), (0, (5, 1.5, 1, 1.5))
_ROW = 20


def _rule(panel: Panel, *sides: str) -> None:
    ax = panel.ax
    ax.spines[:].set_visible(False)
    ax.spines["bottom"].set(visible=True, color=RULE)
    ax.tick_params(labelsize=SMALL + 0.5, length=0, pad=5)
    ax.set_axisbelow(True)
    for side in sides:
        axis = ax.xaxis if side == "x" else ax.yaxis
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value + 0.0:,.9g}"))
        axis.grid(visible=True, color=RULE, alpha=0.25, linewidth=0.6)


def draw_lines(panel: Panel, figure: Lines) -> None:
    ax, plain = panel.ax, panel.letters.plain
    width, height = (300, 290) if figure.x_range == figure.y_range else (380, 250)
    panel.reserve(width, height, (60, panel.foot(figure.note), 0, 25))
    _rule(panel, "x", "y")
    handles: list[Artist] = []
    names = [line.name for line in figure.lines]
    for line, colour, dashes in zip(figure.lines, cycle(SERIES), cycle(_DASHES), strict=False):
        look = (RULE, (0, (3, 3)), 1.0) if line.guide else (colour, dashes, 1.8)
        handles += ax.plot(line.x, line.y, color=look[0], linestyle=look[1], linewidth=look[2])
    if mark := figure.mark:
        handles += ax.plot(mark.x, mark.y, "o", color=SERIES[1], markeredgecolor="white", markersize=8, clip_on=False)
        names.append(mark.name)
    if band := figure.band:
        handles.append(ax.axvspan(band.low, band.high, color=SERIES[1], alpha=0.15, linewidth=0))
        names.append(band.name)
    for area, colour in zip(figure.areas, SERIES[1:], strict=False):
        handles.append(ax.fill_between(area.x, area.low, area.high, color=colour, alpha=0.25, linewidth=0))
        names.append(area.name)
    for limit, (low, high) in ((ax.set_xlim, figure.x_range), (ax.set_ylim, figure.y_range)):
        limit(low - (high - low) * 0.012, high + (high - low) * 0.012)
    if figure.x_ticks:
        ax.set_xticks([x for x, _ in figure.x_ticks], [plain(text) for _, text in figure.x_ticks])
    panel.name_axes(*figure.axes)
    names = list(map(plain, names))
    legend = ax.legend(handles, ["-"] * len(names), loc="best", fontsize=SMALL + 0.5, edgecolor="none")
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set(text=name, **panel.letters.style)  # set late, since a legend hides names that start with _
    panel.note(figure.note, 44)


def draw_intervals(panel: Panel, figure: Intervals) -> None:
    ax, count = panel.ax, len(figure.rows)
    names = panel.letters.names([row.name for row in figure.rows])
    panel.reserve(270, _ROW * (count + 0.4), (panel.letters.width(*names) * SIZE, panel.foot(figure.note), 135, 25))
    size = min(SIZE, panel.height / (count + 0.4) * 0.8)
    _rule(panel, "x")
    values, lows, highs = np.array([row[1:4] for row in figure.rows], float).T
    if figure.reference is not None:
        ax.axvline(figure.reference, color=RULE, linestyle=(0, (3, 3)), linewidth=1.2)
    ax.hlines(range(count), lows, highs, color=SERIES[0], linewidth=2, alpha=0.55)
    ax.plot(values, range(count), "o", color=SERIES[0], markersize=5.5, clip_on=False)
    ax.set(xlim=figure.x_range, ylim=(count - 0.3, -0.7))
    ax.set_yticks(range(count), names, **panel.text(size))
    for place, row in enumerate(figure.rows):
        ax.text(1.04, place, row.text, va="center", transform=ax.get_yaxis_transform(), **panel.text(min(size, SMALL)))
    panel.name_axes(figure.axis, "")
    panel.note(figure.note, 44, overhang=100)
