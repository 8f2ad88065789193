"""Figures drawn with Matplotlib. Neither `rcParams` nor, when only saving, pyplot is touched."""

import io
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Sheet

from offdiag.render.figures import Dots, Figure, Grid, Lines
from offdiag.render.plots import charts, grids
from offdiag.render.plots.panel import Panel

_DPI = 200
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def on_axes(figure: Figure, ax: Axes | None, cmap: Any = None) -> Axes:
    """Draw on `ax`, or else on a new pyplot figure, so that notebooks and `plt.show()` find it."""
    if ax is not None:
        return _draw(figure, Panel(ax, own=False), cmap)
    import matplotlib.pyplot as plt

    return _draw(figure, _panel_on(plt.figure()), cmap)


def as_bytes(figure: Figure, format: str) -> bytes:
    sheet, stream = Sheet(dpi=_DPI), io.BytesIO()
    FigureCanvasAgg(sheet)
    _draw(figure, _panel_on(sheet), None)
    sheet.savefig(stream, format=format, dpi=_DPI, metadata=_UNDATED.get(format))
    return stream.getvalue()


def _panel_on(sheet: Sheet) -> Panel:
    sheet.set_layout_engine("none")
    return Panel(sheet.add_axes((0, 0, 1, 1)), own=True)


def _draw(figure: Figure, panel: Panel, cmap: Any) -> Axes:
    if isinstance(figure, Grid):
        grids.draw_grid(panel, figure, cmap)
    elif isinstance(figure, Dots):
        grids.draw_dots(panel, figure, cmap)
    elif isinstance(figure, Lines):
        charts.draw_lines(panel, figure)
    else:
        charts.draw_intervals(panel, figure)
    panel.finish(figure.title)
    return panel.ax
