"""`Counted` as JSON, and back. One layout serves every kind."""

from dataclasses import replace
from typing import Any, get_args

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, objects
from offdiag.counting.precision import PRECISIONS
from offdiag.counting.regions import Regions
from offdiag.counting.tally import Tally, check_total
from offdiag.counting.values import LabelLists, Scores
from offdiag.labels.classes import Classes
from offdiag.labels.counted import Counted
from offdiag.labels.ordering import DESIGN_KEYS
from offdiag.labels.set_aside import NOTHING_ASIDE, REASONS, UNANSWERED, UNLABELLED, RowsAside
from offdiag.sources.columns import Categories
from offdiag.sources.source import Origin, is_side
from offdiag.sources.spellings import Spellings
from offdiag.storage.json_values import (
    read_counts,
    read_floats,
    read_key,
    read_value,
    read_weights,
    require,
    typed,
    write_key,
    write_numbers,
    write_value,
)


def write_counted(counted: Counted) -> dict[str, Any]:
    origin, aside = counted.origin, counted.set_aside.cells
    return {
        "classes": _write_classes(counted.classes),
        "facts": {name: write_value(fact) for name, fact in counted.facts.items()},
        "tally": _write_tally(counted.tally if counted.classes.labels else counted.tally.compact()),
        "set_aside": None if aside is None else _write_tally(aside.compact()),
        "columns": dict(origin.columns),
        "notes": list(origin.notes),
        "examples": [[write_value(cell), list(texts)] for cell, texts in origin.examples.items()],
        "threshold": write_value(origin.threshold),
        "held_out": write_value(origin.held_out and tuple(origin.held_out)),
        "spellings": origin.spellings,
        "from_text": origin.from_text,
        "guesses": {what: sorted(found) for what, found in origin.guesses.items()},
    }


def read_counted(content: Any, origin: Origin) -> Counted:
    """`origin` names the saved file, which takes the place of the first source."""
    require(content["spellings"] in (None, *get_args(Spellings)), "its spellings are neither merged nor kept")
    origin = replace(
        origin,
        columns={role: typed(name, str) for role, name in typed(content["columns"], dict).items()},
        notes=tuple(_texts(content["notes"])),
        examples={read_value(cell): _texts(texts) for cell, texts in content["examples"]},
        threshold=None if content["threshold"] is None else typed(read_value(content["threshold"]), float),
        held_out=None if content["held_out"] is None else tuple(read_floats(content["held_out"], 4).tolist()),
        spellings=content["spellings"],
        from_text=typed(content["from_text"], bool),
        guesses={what: frozenset(_texts(found)) for what, found in typed(content["guesses"], dict).items()},
    )
    facts = {name: read_value(fact) for name, fact in typed(content["facts"], dict).items()}
    return Counted(
        _read_tally(content["tally"]),
        _read_classes(content["classes"]),
        _read_set_aside(content["set_aside"]),
        origin,
        facts,
    )


def _texts(content: Any) -> list[str]:
    return [typed(text, str) for text in typed(content, list)]


def _write_classes(classes: Classes) -> dict[str, Any]:
    declared = classes.declared
    return {
        "labels": write_value(classes.labels),
        "positive": write_value(classes.positive),
        "positive_was_chosen": classes.chosen_positive,
        "declared": declared and {"labels": write_value(declared.values), "ordered": declared.ordered},
        "outside": classes.outside,
        "against_rest": classes.against_rest,
        "from_clusters": classes.from_clusters,
    }


def _labels(content: Any) -> tuple[Any, ...]:
    labels: tuple[Any, ...] = read_value(typed(content, list))
    require(set(map(type, labels)) <= {str, int, bool, float}, "a label is not a number or text")
    require(len(set(labels)) == len(labels), "a label stands twice")
    return labels


def _read_classes(content: Any) -> Classes:
    labels, positive, declared = _labels(content["labels"]), read_value(content["positive"]), content["declared"]
    outside, flags = (
        typed(content["outside"], int),
        {name: typed(content[name], bool) for name in ("against_rest", "from_clusters")},
    )
    require(positive is None or positive in labels, "the positive class is not among the labels")
    require(0 <= outside <= len(labels), "it has too few labels")
    require(not flags["against_rest"] or (len(labels) == 2 and positive is not None), "it has no positive class")
    if declared is not None:
        declared = Categories(_labels(declared["labels"]), typed(declared["ordered"], bool))
        require(set(declared.values) <= set(labels), "a declared label is not among the labels")
    return Classes(labels, positive, declared, typed(content["positive_was_chosen"], bool), outside, **flags)


def _read_set_aside(content: Any) -> RowsAside:
    if content is None:
        return NOTHING_ASIDE
    cells = _read_tally(content, may_lack_weights=True)
    require(
        set(cells.keys) <= {"reason", "silent", UNANSWERED, UNLABELLED, *DESIGN_KEYS} and not cells.values,
        "its keys are not those of its type",
    )
    require(set(cells.keys["reason"].levels) <= set(REASONS), "a row was set aside for no known reason")
    require(
        all(type(places) in (tuple, type(None)) for places in cells.keys["silent"].levels),
        "it does not say who gave no answer",
    )
    return RowsAside.of(cells)


def _write_tally(tally: Tally) -> dict[str, Any]:
    return {
        "keys": {name: write_key(key) for name, key in tally.keys.items()},
        "values": {name: _write_values(values) for name, values in tally.values.items()},
        "rows": write_numbers(tally.items),
        "weights": write_numbers(tally.weights),
        "squares": write_numbers(tally.squares),
    }


def _read_tally(content: Any, *, may_lack_weights: bool = False) -> Tally:
    items = read_counts(content["rows"])
    check_total(items)
    weights = read_weights(content["weights"], len(items), may_be_unknown=may_lack_weights)
    squares = read_weights(content["squares"], len(items), may_be_unknown=True)
    require((weights is None) == (squares is None), "its weights lack their squares")
    keys = {name: read_key(key, len(items)) for name, key in typed(content["keys"], dict).items()}
    values = {name: _read_values(each, len(items)) for name, each in typed(content["values"], dict).items()}
    for name, key in keys.items():
        require(is_side(name) or len(set(key.levels.tolist())) == len(key.levels), "a level stands twice")
    tally = Tally(keys, items, weights, squares, values=values)
    require(len(tally.merge_equal(keys)) == len(tally), "a cell stands twice")
    return tally


def _write_values(values: Scores | LabelLists | Regions) -> dict[str, Any]:
    if isinstance(values, Regions):
        columns = {name: write_numbers(column.ravel()) for name, column in values.columns.items()}
        entries = {"cells": write_numbers(values.cells), "labels": write_key(values.labels)}
        return {**entries, "columns": columns, "precision": values.precision}
    if isinstance(values, LabelLists):
        return {"cells": write_numbers(values.cells), "labels": write_key(values.labels)}
    numbers = write_numbers(values.numbers.astype(float).ravel())
    return {"scores": numbers, "precision": values.precision, "classes": write_value(values.classes)}


def _read_regions(content: Any, cells: Array, labels: Key, size: int) -> Regions:
    require(
        bool((cells[1:] >= cells[:-1]).all()) and content["precision"] in PRECISIONS, "its entries are out of order"
    )
    columns = {}
    for name, listed in typed(content["columns"], dict).items():
        column = objects(_texts(listed)) if name == "text" else read_floats(listed)
        columns[name] = column.reshape(len(cells), *([4] if name == "box" else []))
        require(name == "text" or np.isfinite(column).all(), "a place or a score is not a number")
    return Regions(size, cells, labels, columns, content["precision"])


def _read_values(content: Any, size: int) -> Scores | LabelLists | Regions:
    if "labels" in content:
        cells = read_counts(content["cells"], below=size)
        labels = read_key(content["labels"], len(cells))
        if "columns" in content:
            return _read_regions(content, cells, labels, size)
        return LabelLists(size, cells, labels).with_labels(labels)
    classes = None if content["classes"] is None else _labels(content["classes"])
    numbers = read_floats(content["scores"], size * (1 if classes is None else len(classes)))
    require(content["precision"] in PRECISIONS and (numbers < np.inf).all(), "a score is not a number")
    return Scores(numbers if classes is None else numbers.reshape(len(classes), size), content["precision"], classes)
