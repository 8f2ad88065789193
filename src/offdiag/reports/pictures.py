"""Choosing one of a report's pictures, and refusing the options that it would ignore."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from offdiag.errors import InputError, listing

if TYPE_CHECKING:
    from offdiag.render.document import Maker
    from offdiag.render.figures import Figure

Normalize: TypeAlias = Literal["actual", "predicted", "all"]

WITHOUT_INTERVALS = ("matrix", "overview", "table", "pairs")
"""Kinds that need no resampling."""


def figure_of(
    makers: "Mapping[str, Maker]",
    kind: str | None,
    normalize: Normalize | None,
    most: int | None,
    minus: Any,
    cmap: Any = None,
) -> "Figure":
    from offdiag.render.figures import Dots, Grid, Intervals, View

    if not makers:
        raise InputError("This report has no picture.")
    kind = kind or next(iter(makers))
    if kind not in makers:
        raise InputError(f"There is no picture {kind!r} here. The kinds are {listing(makers, 20)}.")
    if normalize is not None and normalize not in get_args(Normalize):
        raise InputError(f"normalize must be None or one of {listing(get_args(Normalize))}, not {normalize!r}.")
    if most is not None and not (hasattr(most, "__index__") and most >= 2):
        raise InputError(f"most must be a whole number from 2 up, not {most!r}.")
    minus = minus.matrix if hasattr(minus, "causes") else minus
    if minus is not None and not hasattr(minus, "top_confusions"):
        raise InputError(f"minus must be a ConfusionMatrix, not a {type(minus).__name__}.")
    figure = makers[kind](View(normalize or "count", most, None if minus is None else minus.cells()))
    applies = {
        "normalize": normalize is None or isinstance(figure, Grid),
        "most": most is None or isinstance(figure, Grid | Intervals),
        "minus": minus is None or kind == "matrix",
        "cmap": cmap is None or isinstance(figure, Grid | Dots),
    }
    if unused := [name for name, used in applies.items() if not used]:
        raise InputError(f"The picture {kind!r} does not take {' or '.join(unused)}.")
    return figure
