"""Items with several labels each, read into a tally."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.label_sets import SetTally
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError, listing, plural
from offdiag.inputs import shapes, suspects
from offdiag.inputs.accounting import Ledger, Missing, grouped_keys
from offdiag.inputs.classes import Classes
from offdiag.inputs.columns import IntoColumn
from offdiag.inputs.label_sets import Side, find_delimiter, is_bracketed, read_sides, split
from offdiag.inputs.labelled import CLASS_ROLES
from offdiag.inputs.memory import Alignment, MemorySource
from offdiag.inputs.opening import Chooser, IntoData, opened
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Counted, Origin, Verbatim
from offdiag.inputs.spellings import Vocabulary, tidy
from offdiag.typed import split_typed


class LabelledSets(NamedTuple):
    tally: SetTally
    classes: Classes
    set_aside: SetAside
    origin: Origin
    group: Key | None = None


class _Items(NamedTuple):
    """Both sides, and a tally with a cell for each of their items."""

    sides: tuple[Side, Side]
    counted: Counted
    vocabulary: Vocabulary | None = None


def read_label_sets(
    data: IntoData,
    actual: Any,
    predicted: Any,
    *,
    labels: Iterable[Any] | None,
    delimiter: str | None,
    weights: IntoColumn,
    counts: IntoColumn,
    missing: Missing,
    by: IntoColumn,
    id: str | None,
) -> LabelledSets:
    with opened(data, actual, predicted, id=id) as chooser:
        given = {
            role: chooser.named(role, column) for role, column in zip(CLASS_ROLES, (actual, predicted), strict=True)
        }
        weights, times = chooser.named("weights", weights), chooser.named("counts", counts)
        others = chooser.several("by", by)
        given = chooser.required(given)
        read = _from_memory if isinstance(chooser.source, MemorySource) else _from_file
        items = read(chooser, given, others, weights, times, delimiter)
        if chooser.has_table and counts is None:
            shapes.refuse_unused_counts(chooser)
        ledger = Ledger(items.counted)
        ledger.settle_missing(missing)
        return _tallied(items, ledger, labels)  # while the file is open, so that an error can name a line


def _tallied(items: _Items, ledger: Ledger, labels: Iterable[Any] | None) -> LabelledSets:
    tally = ledger.tally
    cell_of = np.full(items.sides[0].size, -1)  # -1 for an item that was set aside
    cell_of[tally.keys["item"].levels[tally.keys["item"].codes]] = np.arange(len(tally))
    if labels is not None:
        labels = split_typed(labels, lambda text: any(side.labels.among([text]).any() for side in items.sides))
    sides = [_named(side, other, labels) for side, other in (items.sides, items.sides[::-1])]
    if len(tally) < len(cell_of):
        sides = [_only(side, cell_of[side.items] >= 0) for side in sides]
    classes = _settle_labels(items, sides, labels)
    actual, predicted = ((cell_of[side.items], _positions(side.labels, classes)) for side in sides)
    amounts = [amount for amount in (tally.rows, tally.weights, tally.squares) if amount is not None]
    ledger.refuse_spellings_of_a_group()
    group = grouped_keys({role: key for role, key in tally.keys.items() if role.startswith("by:")}).get("group")
    counted = SetTally.count(actual, predicted, len(classes.labels), amounts)
    return LabelledSets(counted, classes, ledger.set_aside, items.counted.origin, group)


def _from_memory(
    chooser: Chooser, given: dict[str, Any], others: dict[str, Any], weights: Any, counts: Any, delimiter: str | None
) -> _Items:
    source, alignment = chooser.source, Alignment()
    assert isinstance(source, MemorySource)
    columns = {role: source.column(column) for role, column in given.items()}
    sides = read_sides(columns["actual"], columns["predicted"], delimiter)
    for (role, values), side in zip(columns.items(), sides, strict=True):
        alignment.add(role, values.iloc[:, 0] if hasattr(values, "iloc") and values.ndim == 2 else values, (side.size,))
    for column in (*others.values(), weights, counts):
        if column is not None and hasattr(source.column(column), "iloc"):
            alignment.add("another column", source.column(column), (sides[0].size,))
    flags = {
        role: np.ma.array(np.zeros(side.size, np.uint8), mask=side.missing)
        for role, side in zip(columns, sides, strict=True)
        if side.missing.any()
    }
    return _Items(sides, chooser.count({"item": np.arange(sides[0].size), **flags, **others}, (), weights, counts))


def _from_file(
    chooser: Chooser, given: dict[str, Any], others: dict[str, Any], weights: Any, counts: Any, delimiter: str | None
) -> _Items:
    counted = chooser.count({role: Verbatim(name) for role, name in given.items()} | others, (), weights, counts)
    suspects.refuse_totals(counted.tally, counted, "write it as a list in brackets")
    counted = _blanks_as_empty(counted)
    tally = counted.tally
    texts = {role: tally.keys[role].levels.tolist() for role in given}
    delimiter = delimiter or find_delimiter([text for found in texts.values() for text in found if text], "the file")
    lists = {role: [_listed(text, delimiter) for text in found] for role, found in texts.items()}
    spelled = {
        given[role]: sorted({text for row in rows for text in row or () if text is not None})
        for role, rows in lists.items()
    }
    vocabulary = Vocabulary(spelled, chooser.source.spellings)
    meanings: dict[str | None, Any] = {text: vocabulary.label(text) for found in spelled.values() for text in found}
    actual, predicted = (
        objects(row and list(map(meanings.get, row)) for row in lists[role])[tally.keys[role].codes]
        for role in CLASS_ROLES
    )
    item = np.arange(len(tally))
    counted = replace(counted, tally=tally.with_keys({**tally.keys, "item": Key(item, item)}))
    return _Items(read_sides(actual, predicted, None), counted, vocabulary)


def _listed(text: str | None, delimiter: str | None) -> list[str | None] | None:
    return None if text is None else [None if label is None else tidy(str(label)) for label in split(text, delimiter)]


def _blanks_as_empty(counted: Counted) -> Counted:
    """Between delimiters, no labels are written as nothing. Beside lists in brackets, a blank is missing."""
    keys = {role: counted.tally.keys[role] for role in CLASS_ROLES}
    blanks = sum(int(counted.tally.rows[key.among([""])].sum()) for key in keys.values())
    if not blanks:
        return counted
    if any(text and is_bracketed(text.strip()) for key in keys.values() for text in key.levels):
        absent = {role: Key(key.codes, objects(text or None for text in key.levels)) for role, key in keys.items()}
        locate = counted.locate
        return replace(
            counted,
            tally=counted.tally.with_keys({**counted.tally.keys, **absent}),
            locate=lambda role, wanted: locate(role, [*wanted, ""] if None in wanted else wanted),
        )
    note = f"{plural(blanks, 'blank cell was', 'blank cells were')} read as no labels."
    return replace(counted, origin=replace(counted.origin, notes=(*counted.origin.notes, note)))


def _only(side: Side, entries: Array) -> Side:
    return replace(side, items=side.items[entries], labels=side.labels.take(entries))


def _uses(labels: Key) -> Array:
    return np.bincount(labels.codes, minlength=len(labels.levels))


def _positions(labels: Key, classes: Classes) -> Array:
    """Each entry's place among the classes."""
    used, table = np.flatnonzero(_uses(labels)), np.zeros(len(labels.levels), np.int64)
    table[used] = [classes.position(level) for level in labels.levels[used].tolist()]
    return np.asarray(table[labels.codes])


def _label_tally(side: Side, role: str) -> Tally:
    if (blank := side.labels.among([None])).any():
        raise InputError(f"{role} has a missing label in the lists of {plural(len(set(side.items[blank])), 'item')}.")
    uses = _uses(side.labels)
    used = np.flatnonzero(uses)
    return Tally({"actual": Key(np.arange(len(used)), side.labels.levels[used])}, uses[used])


def _settle_labels(items: _Items, sides: list[Side], labels: list[Any] | None) -> Classes:
    """The labels of both sides, under the rules for the classes of a matrix."""
    columns = [list(side.columns) for side in sides if side.columns is not None]
    if len(columns) == 2 and (odd := set(columns[0]) ^ set(columns[1])):
        raise InputError(f"actual and predicted need the same columns, and only one has {listing(odd)}.")
    both = Tally.merge(list(map(_label_tally, sides, CLASS_ROLES)))
    vocabulary = items.vocabulary
    interpret = (lambda _, text: vocabulary.label(text)) if vocabulary else None
    origin = Origin(keeps_spellings=items.counted.origin.keeps_spellings)
    ledger = Ledger(
        Counted(both, lambda _, wanted: _first_with(sides, wanted, items), interpret=interpret, origin=origin),
        can_set_aside=False,
    )
    declared = next(iter(columns), None) if labels is None else labels
    classes = ledger.settle_classes(["actual"], declared, None)
    if declared is None and len(both) == 1:  # a lone 0 or 1 implies no second label here
        return Classes((classes.labels[ledger.tally.keys["actual"].codes[0]],))
    return replace(classes, positive=None)


def _first_with(sides: list[Side], wanted: Any, items: _Items) -> str:
    role, item = min(
        (
            (role, int(side.items[hits].min()))
            for role, side in zip(CLASS_ROLES, sides, strict=True)
            if (hits := side.labels.among(wanted)).any()
        ),
        key=lambda found: found[1],
    )
    if items.vocabulary is None:
        return f"row {item} (counting from 0)"
    key = items.counted.tally.keys[role]
    return items.counted.locate(role, [key.levels[key.codes[item]]])


def _named(side: Side, other: Side, labels: list[Any] | None) -> Side:
    """Bare columns of indicators take the names in `labels`, or those of the other side."""
    names = labels if labels is not None else other.columns if other.named else None
    if side.columns is None or side.named or names is None:
        return side
    if len(names) != len(side.columns):
        raise InputError(f"There are {len(names)} labels for {len(side.columns)} columns of indicators.")
    return replace(side, labels=Key(side.labels.codes, objects(names)), columns=names)
