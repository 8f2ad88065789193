"""Labels on the edges of a matrix that also name their axis, as in "Predicted cat", "A_cat" or "Katze (wahr)"."""

import os
import re
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from offdiag.sources.roles import squash
from offdiag.sources.spellings import find_spelled, meaning

MARGINS = {"total", "totals", "all", "sum", "grandtotal", "rowtotal", "columntotal", "coltotal"}

# The beginnings of such words, in the languages that scripts are most often written in.
_AXES = {
    "predicted": re.compile(
        r"\b(p\b|pr[eé][dv]|progn|prono|model|estim|output|guess|detect|classifi|clasifi|vorher|voorspel|"
        r"przewid|förut|ennust|tahmin|dự đoán|прогноз|предск)|预测|預測|予測|推定|예측"
    ),
    "actual": re.compile(
        r"\b([at]\b|gt\b|a[ck]?tu|tru|r[eé]{1,2}l|real|obs|gold|ref|ground|target|expect|tats|wahr|echt|werkel|vrai|"
        r"verd|ver[oa]\b|rzeczyw|faktisk|gerçek|thực|истин|факт|реал)|实际|實際|真实|真實|実際|正解|실제"
    ),
}
_SEPARATOR = r"(?:[\s:_=.(\[/]|-(?!\d))+|(?<=[^\W\d])-"
_MOST_WORDS = 4


class Edges(NamedTuple):
    rows: list[Any]
    columns: list[Any]
    stated: str | None = None
    """What the rows are, by what was taken off."""
    unknown: tuple[str, str] | None = None
    """What was taken off the rows and the columns, if it does not tell which is which."""


def is_margin(label: object) -> bool:
    return isinstance(label, str) and squash(label) in MARGINS


def matched_edges(rows: Sequence[Any], columns: Sequence[Any]) -> Edges:
    """The labels without what all of an edge begin or end with, if only that makes the two edges meet."""
    if _meet(rows, columns):
        return Edges(list(rows), list(columns))
    for shortened in (_without_prefixes, _without_suffixes):
        for (down, row_affix), (across, column_affix) in product(shortened(rows), shortened(columns)):
            if _meet(down, across):
                stated = _what_rows_are(row_affix, column_affix)
                down = down if column_affix else [find_spelled(label, across) for label in down]
                across = across if row_affix else [find_spelled(label, down) for label in across]
                return Edges(down, across, stated, None if stated else (row_affix, column_affix))
    return Edges(list(rows), list(columns))


def without_axis(labels: Sequence[Any]) -> tuple[list[Any], str | None]:
    """One edge's labels without a word that names its axis, and that axis."""
    named = ((rest, axis_named_by(affix)) for rest, affix in (*_without_prefixes(labels), *_without_suffixes(labels)))
    return next(((rest, axis) for rest, axis in named if axis), (list(labels), None))


def axis_named_by(text: object) -> str | None:
    words = re.sub(r"[_\d]|(?<=[a-z])(?=[A-Z])", " ", str(text)).casefold()
    found = [axis for axis, pattern in _AXES.items() if pattern.search(words)]
    return found[0] if len(found) == 1 else None


def _what_rows_are(row_affix: str, column_affix: str) -> str | None:
    of_rows, of_columns = axis_named_by(row_affix), axis_named_by(column_affix)
    if of_rows == of_columns:
        return None
    return of_rows or ("actual" if of_columns == "predicted" else "predicted")


def _meet(rows: Sequence[Any], columns: Sequence[Any]) -> bool:
    return not {meaning(label) for label in rows if not is_margin(label)}.isdisjoint(map(meaning, columns))


def _texts(labels: Sequence[Any]) -> list[str]:
    """The labels that are no margins, if they are all texts."""
    kept = [label for label in labels if not is_margin(label)]
    return kept if all(isinstance(label, str) for label in kept) else []


def _shared_start(texts: Sequence[str]) -> str:
    return os.path.commonprefix(texts)  # noqa: RUF071


def _without_prefixes(labels: Sequence[Any]) -> list[tuple[list[Any], str]]:
    """The labels as they are, and without ever more of the words that they all begin with."""
    texts = _texts(labels)
    shared = texts[0][: len(_shared_start([text.lower() for text in texts]))] if texts else ""
    ends = [found.end() for found in re.finditer(_SEPARATOR, texts[0] if texts else "") if found.end() <= len(shared)]
    ends = ends or [len(shared.rstrip("0123456789-")) * (len(texts) > 1)]
    if script := re.match(r"[^\x00-\u2fff]+(?=[\x00-\x7f])", shared):  # Chinese needs no space before a Latin word
        ends = sorted({script.end(), *ends})

    def rest(label: str, end: int) -> str:
        return label[end:].rstrip(")]") if shared[:end].endswith(("(", "[")) else label[end:]

    return [
        ([label if is_margin(label) or not end else rest(label, end) for label in labels], shared[:end])
        for end in [0, *ends[:_MOST_WORDS]]
    ]


def _without_suffixes(labels: Sequence[Any]) -> list[tuple[list[Any], str]]:
    shared = _shared_start([text[::-1] for text in _texts(labels)])[::-1]
    starts = [found.start() for found in re.finditer(_SEPARATOR, shared)]
    return [
        ([label.removesuffix(suffix) if suffix else label for label in labels], suffix)
        for suffix in ["", *(shared[start:] for start in starts[::-1][:_MOST_WORDS])]
    ]
