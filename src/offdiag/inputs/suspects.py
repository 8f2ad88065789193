"""What can be counted, and is still not one label for each item: totals, lists, codes beside words."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from offdiag.arrays import sum_by
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.inputs.roles import squash
from offdiag.inputs.source import Counted, is_side
from offdiag.inputs.spellings import Label, meaning

MARGINS = {"total", "totals", "all", "sum", "grandtotal", "rowtotal", "columntotal", "coltotal"}

_FOOTERS = MARGINS - {"all"} | {"subtotal", "gesamt", "summe", "totale", "totaal", "итого", "合計", "合计", "总计"}
_LONGEST_FOOTER = 16
_LIST = re.compile(r"\[.*\]|\{.*\}|c\(.*\)", re.DOTALL)
_IF_CLASSES = "list the classes with labels= (--labels)"


def is_margin(label: object) -> bool:
    return isinstance(label, str) and squash(label) in MARGINS


def refuse_totals(tally: Tally, counted: Counted, way_out: str) -> None:
    """A table may bring its totals along: as a last row, or as the margins of its counts."""
    for role, key in tally.keys.items():
        if role in counted.origin.columns and (is_side(role) or role.startswith("by:")):
            total = _named_total(tally, counted, role) if key.levels.dtype == object else None
            if total is not None:
                raise InputError(
                    f"{total!r}, first at {counted.locate(role, [total])}, looks like a total of the other rows, "
                    "which would be counted twice. "
                    f"Remove the rows of totals; if it is a real label, {way_out if is_side(role) else 'rename it'}."
                )
    if "actual" in counted.origin.columns and (total := _row_of_sums(tally)) is not None:
        raise InputError(
            f"The numbers at {counted.locate('actual', [total])} are the sums of their columns. "
            f"Remove that row; if it is a real item, {way_out}."
        )


def _named_total(tally: Tally, counted: Counted, role: str) -> str | None:
    key, n = tally.keys[role], int(tally.rows.sum())
    levels = key.levels.tolist()
    short = (place for place, text in enumerate(levels) if type(text) is str and len(text) <= _LONGEST_FOOTER)
    # ALL is also a leukaemia, and a famous class.
    for place in (p for p in short if squash(levels[p]) in _FOOTERS | MARGINS and levels[p] != "ALL"):
        rows = int(tally.rows[key.codes == place].sum())
        most = max(
            tally.rows[other.among([levels[place]])].sum() for name, other in tally.keys.items() if is_side(name)
        )
        one_a_file = squash(levels[place]) in _FOOTERS and 0 < most <= max(len(counted.origin.paths), 1) < n
        may_be_margin = "counts" in counted.origin.columns and len(levels) > 2
        if (one_a_file and is_side(role)) or (may_be_margin and 2 * rows == n):
            return str(levels[place])
    return None


def _row_of_sums(tally: Tally) -> Any:
    """The actual value of a lone row whose numbers add up their columns, as a spreadsheet's SUM does."""
    sides = [key for role, key in tally.keys.items() if is_side(role)]
    cells = set()
    for key in sides:
        if not 2 <= len(key.levels) <= tally.rows.sum() // 2:
            return None
        if key.levels.dtype.kind != "i" and not all(type(level) is int for level in key.levels):
            return None
        values, rows = key.levels.astype(float), sum_by(key.codes, tally.rows, len(key.levels))
        top = int(values.argmax())
        if rows[top] != 1 or 2 * values[top] != values @ rows or values[top] <= np.sort(values)[-2] + 1:
            return None
        cells.add(int((key.codes == top).argmax()))
    return max(sides[0].levels.tolist()) if len(cells) == 1 else None


def refuse_odd_texts(columns: Mapping[str, Sequence[Label]], counted: Counted) -> None:
    """`columns` holds each side's distinct labels, under what messages call it."""
    if not counted.origin.columns and not counted.origin.name:
        return
    for subject, labels in columns.items():
        texts = [label for label in labels if isinstance(label, str)]
        if counted.has_quotes and (spanning := next(filter(spans_rows, texts), None)):
            raise InputError(
                f"{subject} has a value that spans several rows, {listing([spanning])}: a quote was probably left "
                f"open. If it is a real label, {_IF_CLASSES}."
            )
        _refuse_lists(subject, texts, columns)
    if counted.interpret:
        _refuse_codes_beside_words(columns)


def _refuse_lists(subject: str, texts: Sequence[str], columns: Mapping[str, Sequence[Label]]) -> None:
    in_brackets = any("," in text and _LIST.fullmatch(text) for text in texts) and (
        all(map(_LIST.fullmatch, texts)) or any(text.startswith('c("') for text in texts)
    )
    if in_brackets or _differ_only_in_order(texts, columns):
        raise InputError(
            f"{subject} holds lists, and a confusion matrix needs one label for each item. For several labels an "
            f"item, pass --multilabel (MultilabelConfusion in Python). If each list is one class, {_IF_CLASSES}."
        )


def _differ_only_in_order(texts: Sequence[str], columns: Mapping[str, Sequence[Label]]) -> bool:
    """`cat|dog` and `dog|cat` are one set of labels, and would be two classes."""
    for mark in "|;,":
        if any(mark in text for text in texts):
            listed = {label for labels in columns.values() for label in labels if mark in str(label)}
            if len({tuple(sorted(map(str.strip, str(label).split(mark)))) for label in listed}) < len(listed):
                return True
    return False


def _refuse_codes_beside_words(columns: Mapping[str, Sequence[Label]]) -> None:
    """One side was encoded and the other was not, so every row would count as a mistake."""
    examples = {}
    for subject, labels in columns.items():
        found = sorted(set(map(str, labels)))
        words = {text for text in found[:100] + found[-100:] if isinstance(meaning(text), str)}
        if len(found) > len(words) and words and words <= {"inf", "-inf", "Inf", "-Inf", "Infinity", "-Infinity"}:
            raise InputError(f"{subject} holds {listing(words)} among numbers. Mend those rows, or name it with --na.")
        if len(found) > 1 and len(words) in (0, len({*found[:100], *found[-100:]})):
            examples[bool(words)] = f"{subject} holds {listing(found, 3)}"
    if len(examples) > 1:
        raise InputError(
            f"{examples[True]}, and {examples[False][:1].lower()}{examples[False][1:]}, so no row can agree. "
            f"Write both the same way; to count them as they are, {_IF_CLASSES}."
        )


def spans_rows(text: str | None) -> bool:
    if not text or ("\n" not in text and "\r" not in text):
        return False
    return any(mark in text for mark in ",;\t|") and not (text[0] in "[{" and text[-1] in "]}")  # lists get wrapped
