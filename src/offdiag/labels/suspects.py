"""What can be counted, and is still not one label for each item: totals, lists, codes beside words."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from offdiag.arrays import sum_by
from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.sources.edge_names import MARGINS
from offdiag.sources.roles import squash
from offdiag.sources.shapes import spans_rows
from offdiag.sources.source import RawCounts, is_side
from offdiag.sources.spellings import Label, is_whole, meaning, number_in

PADDING = -100

_MOST_LONE_GROUPS, _MOST_MEASURED_GROUPS = 100, 1000
_CLOCK = re.compile(r"\d:\d\d")
_FOOTERS = MARGINS - {"all"} | {"subtotal", "gesamt", "summe", "totale", "totaal", "итого", "合計", "合计", "总计"}
_TOTAL_WORDS = _FOOTERS | MARGINS
_LONGEST_FOOTER, _MOST_BESIDE_A_SUM = 16, 1000
_LIST = re.compile(r"\[.*\]|\{.*\}|c\(.*\)", re.DOTALL)
_IF_CLASSES = "list the classes with labels= (--labels)"


def refuse_padding(tally: Tally) -> None:
    """PyTorch and Hugging Face mark what has no label with -100, which would count as a class that is never found."""
    key = tally.keys.get("actual")
    if key is None or (key.levels.dtype.kind == "i" and key.levels.min(initial=0) != PADDING):
        return
    levels = key.levels.tolist()
    numbers = [level for level in levels if isinstance(level, int | float)] if PADDING in levels else []
    is_on_a_scale = any(PADDING != n < 0 for n in numbers) or (100 in numbers and 99 not in numbers)
    if numbers and not is_on_a_scale:
        raise InputError(
            "The actual labels hold -100, which usually marks padding. Set it aside with ignore=-100 (--ignore=-100); "
            f"if it is a class, {_IF_CLASSES}."
        )


def refuse_unrepeated_groups(tally: Tally, names: Mapping[str, str]) -> None:
    """A raw time, an id or a measurement as `by`, which gives nearly every row a group of its own."""
    for role, key in tally.keys.items():
        if role.startswith("by:") and (count := len(key.levels)) > _MOST_LONE_GROUPS:
            sample = [level for level in key.levels[:20].tolist() if level is not None]
            are_times = all(_CLOCK.search(str(level)) for level in sample)
            are_measured = not are_times and any((n := number_in(str(level))) and not is_whole(n) for level in sample)
            if 1.5 * count > tally.item_count or (count > _MOST_MEASURED_GROUPS and (are_times or are_measured)):
                raise InputError(
                    f"{f'Column {names[role]!r}' if role in names else 'by'} makes {count:,} groups of "
                    f"{tally.item_count:,} items, such as {listing(sample[:2])}. Put times into periods with "
                    "--every week, and numbers into bins of one width with --every 10 (every= in Python). "
                    "An id is no group."
                )


def refuse_totals(tally: Tally, counted: RawCounts, way_out: str) -> None:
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
            f"The numbers at {counted.locate('actual', [total])} are the sums or counts of their columns. "
            f"Remove that row; if it is a real item, {way_out}."
        )


def _named_total(tally: Tally, counted: RawCounts, role: str) -> str | None:
    key = tally.keys[role]
    levels = key.levels.tolist()
    short = (place for place, text in enumerate(levels) if type(text) is str and len(text) <= _LONGEST_FOOTER)
    # ALL is also a leukaemia, and a famous class.
    for place in (p for p in short if squash(levels[p]) in _TOTAL_WORDS and levels[p] != "ALL"):
        cells = key.codes == place
        may_be_margin = "counts" in counted.origin.columns and len(levels) > 2
        if may_be_margin and 2 * int(tally.items[cells].sum()) == tally.item_count:
            return str(levels[place])
        if is_side(role) and squash(levels[place]) in _FOOTERS and _are_footers(tally, levels[place], counted):
            return str(levels[place])
    return None


def _are_footers(tally: Tally, word: str, counted: RawCounts) -> bool:
    """Whether a word is in one row a file at most, and stands there beside no other word."""
    sides = [key for role, key in tally.keys.items() if is_side(role)]
    cells = np.any([key.among([word]) for key in sides], axis=0)
    beside = {label for key in sides for label in key.levels[key.codes[cells]].tolist()} - {word, None, ""}
    is_rare = 0 < tally.items[cells].sum() <= max(len(counted.origin.paths), 1) < tally.item_count
    return bool(is_rare and not any(isinstance(meaning(label), str) for label in beside))


def _row_of_sums(tally: Tally) -> Any:
    """The actual value of a lone row whose numbers add up or count their columns, as a spreadsheet's formulas do."""
    sides, cells = [key for role, key in tally.keys.items() if is_side(role)], set()
    for key in sides:
        top = _place_of_a_sum(key, tally) if 1 < len(key.levels) <= _MOST_BESIDE_A_SUM else None
        if top is None:
            return None
        cells.add(int((key.codes == top).argmax()))
    return sides[0].levels[sides[0].codes[cells.pop()]] if len(cells) == 1 else None


def _place_of_a_sum(key: Key, tally: Tally) -> int | None:
    levels, n = key.levels.tolist(), tally.item_count
    numbers = sorted((level, place) for place, level in enumerate(levels) if type(level) is int)
    if not numbers or (len(numbers) > 1 and numbers[-1][0] <= numbers[-2][0] + 1):
        return None
    (value, top), items = numbers[-1], sum_by(key.codes, tally.items, len(levels)).tolist()
    if items[top] != 1:
        return None
    if len(numbers) < len(levels):
        return top if len(numbers) == 1 and value == n - 1 else None
    repeat = len(levels) <= n // 2 or all(level in (0, 1) for level, _ in numbers[:-1])
    return top if repeat and 2 * value == sum(level * items[place] for level, place in numbers) else None


def refuse_odd_texts(columns: Mapping[str, Sequence[Label]], counted: RawCounts) -> None:
    """`columns` holds each side's distinct labels, under what messages call it."""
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
