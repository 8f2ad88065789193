"""Columns that were not asked for, and look as if they were meant to matter."""

import re
from collections.abc import Sequence

from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.sources.opening import Chooser
from offdiag.sources.roles import squash
from offdiag.sources.shapes import UNNAMED, counts_up
from offdiag.sources.spellings import is_whole, number_in

_HINTS = {
    **dict.fromkeys(("model", "modelname", "arm"), 'All values of "{}" are pooled; see --by and offdiag compare.'),
    **dict.fromkeys(("weight", "weights", "sampleweight"), 'Column "{}" is not used; --weight would use it.'),
}
_SURELY_COUNTS = {"count", "counts", "cnt", "freq", "frequency", "n", "countstar"}
_MAYBE_COUNTS = re.compile(
    r"total|size|len|support|num|number|value|cases|items|0|.*count|(count|n|num|numberof)(of)?(items|cases|rows|obs|samples)"
)


def hints(unused: Sequence[str]) -> list[str]:
    """Notes on columns that may have been meant to matter."""
    return [_HINTS[squash(column)].format(column) for column in unused if squash(column) in _HINTS]


def refuse_unused_counts(chooser: Chooser, tally: Tally | None = None) -> None:
    """A column that is named like counts, or that sits beside rows which never repeat."""
    never_repeat = tally is not None and len(tally) > 1 and tally.items.max() == 1
    for column in chooser.unused:
        name = squash(column)
        if (
            name in _SURELY_COUNTS
            or (never_repeat and _MAYBE_COUNTS.fullmatch(name))
            or (never_repeat and tally and _is_full_grid_beside(chooser, column, tally))
        ):
            raise InputError(
                f"Column {column!r} looks like it counts the items of each row. If so, pass --count {column!r} "
                "(counts= in Python); if each row is one item, pass --no-count (counts=False)."
            )


def _is_full_grid_beside(chooser: Chooser, column: str, tally: Tally) -> bool:
    """Every combination of labels once, and one more column, of whole numbers that do not just number the rows."""
    sizes = [len(key.levels) for key in tally.keys.values()]
    others = [name for name in chooser.unused if not UNNAMED.fullmatch(name)]
    if (
        others != [column]
        or min(sizes[:2]) < 2
        or len(tally) < 0.75 * sizes[0] * sizes[1]
        or squash(column).endswith(("id", "index"))
    ):
        return False
    place = list(chooser.source.columns).index(column)
    numbers = [number_in(str(record[place])) for record in chooser.source.records(100)]
    if any(number is None or number < 0 or not is_whole(number) for number in numbers):
        return False
    return not counts_up(list(map(str, numbers))) and max(filter(None, numbers), default=0) > 1
