"""The pieces that several saved types share."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.counting.tally import Key, Tally, check_total, objects
from offdiag.inputs.classes import Classes
from offdiag.inputs.columns import Categories
from offdiag.inputs.scored import ScoredRows
from offdiag.inputs.set_aside import REASONS, SetAside
from offdiag.inputs.source import Origin
from offdiag.storage.values import (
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


def write_history(set_aside: SetAside, origin: Origin) -> dict[str, Any]:
    examples = [[write_value(cell), list(texts)] for cell, texts in origin.examples.items()]
    return {
        "set_aside": None if set_aside.cells is None else write_tally(set_aside.cells.compact()),
        "keeps_spellings": origin.keeps_spellings,
        "columns": dict(origin.columns),
        "notes": list(origin.notes),
        "threshold": write_value(origin.threshold),
        "made_up_ids": origin.made_up_ids,
        "examples": examples,
    }


def read_history(content: Any, origin: Origin) -> tuple[SetAside, Origin]:
    """`origin` names the saved file, which takes the place of the first source."""
    return _read_set_aside(content["set_aside"]), replace(
        origin,
        columns={role: typed(name, str) for role, name in typed(content["columns"], dict).items()},
        notes=tuple(typed(note, str) for note in typed(content["notes"], list)),
        threshold=None if content["threshold"] is None else typed(read_value(content["threshold"]), float),
        keeps_spellings=typed(content["keeps_spellings"], bool),
        made_up_ids=typed(content["made_up_ids"], bool),
        examples={read_value(cell): [typed(text, str) for text in texts] for cell, texts in content["examples"]},
    )


def _read_set_aside(content: Any) -> SetAside:
    if content is None:
        return SetAside()
    cells = read_tally(content, ("reason", "silent"), ("group", "cluster"), may_be_unknown=True)
    require(set(cells.keys["reason"].levels) <= set(REASONS), "a row was set aside for no known reason")
    silent = (places for places in cells.keys["silent"].levels if places is not None)
    require(all(type(places) is tuple for places in silent), "it does not say who gave no answer")
    return SetAside.of(cells)


def write_classes(classes: Classes) -> dict[str, Any]:
    declared = classes.declared
    return {
        "labels": write_value(classes.labels),
        "positive": write_value(classes.positive),
        "positive_was_chosen": classes.chosen_positive,
        "declared": declared and {"labels": write_value(declared.values), "ordered": declared.ordered},
        "outside": classes.outside,
        "from_clusters": classes.from_clusters,
    }


def _labels(content: Any) -> tuple[Any, ...]:
    labels: tuple[Any, ...] = read_value(typed(content, list))
    require(set(map(type, labels)) <= {str, int, bool, float}, "a label is not a number or text")
    require(len(set(labels)) == len(labels), "a label stands twice")
    return labels


def read_classes(content: Any) -> Classes:
    labels, positive, declared = _labels(content["labels"]), read_value(content["positive"]), content["declared"]
    require(positive is None or positive in labels, "the positive class is not among the labels")
    require(0 <= typed(content["outside"], int) <= len(labels), "it has too few labels")
    if declared is not None:
        declared = Categories(_labels(declared["labels"]), typed(declared["ordered"], bool))
        require(set(declared.values) <= set(labels), "a declared label is not among the labels")
    flags = {
        "outside": content["outside"],
        "from_clusters": typed(content["from_clusters"], bool),
    }
    return Classes(labels, positive, declared, typed(content["positive_was_chosen"], bool), **flags)


def write_amounts(rows: Any, weights: Any, squares: Any) -> dict[str, Any]:
    return {"rows": write_numbers(rows), "weights": write_numbers(weights), "squares": write_numbers(squares)}


def read_amounts(content: Any, *, may_be_unknown: bool = False) -> list[Any]:
    """Rows; and weights and squares, if there are any."""
    rows = read_counts(content["rows"])
    check_total(rows)
    weights = read_weights(content["weights"], len(rows), may_be_unknown=may_be_unknown)
    squares = read_weights(content["squares"], len(rows), may_be_unknown=True)
    require((weights is None) == (squares is None), "its weights lack their squares")
    return [rows] if weights is None else [rows, weights, squares]


def write_tally(tally: Tally) -> dict[str, Any]:
    keys = {name: write_key(key) for name, key in tally.keys.items()}
    return {"keys": keys, **write_amounts(tally.rows, tally.weights, tally.squares)}


def read_tally(
    content: Any,
    needed: Collection[str],
    optional: Collection[str],
    classes: Classes | None = None,
    *,
    may_be_unknown: bool = False,
) -> Tally:
    """With `classes`, the `needed` keys have their labels as levels."""
    amounts = read_amounts(content, may_be_unknown=may_be_unknown)
    keys = {name: read_key(key, len(amounts[0])) for name, key in typed(content["keys"], dict).items()}
    require(set(needed) <= set(keys) <= {*needed, *optional}, "its keys are not those of its type")
    for name, key in keys.items():
        levels = key.levels.tolist()
        require(
            classes is None or name not in needed or tuple(levels) == classes.labels, "its levels are not its labels"
        )
        require(len(set(levels)) == len(levels) or name in needed, "a level stands twice")
    tally = Tally(keys, *amounts)
    require(len(tally.merge_equal(keys)) == len(tally), "a cell stands twice")
    return tally


def write_rows(rows: ScoredRows) -> dict[str, Any]:
    """Scores that are kept row by row."""
    return {
        "classes": write_classes(rows.classes),
        "actual": rows.positions().tolist(),
        "keys": {name: write_key(key) for name, key in rows.keys.items() if name != "actual"},
        "precisions": [scores.dtype.name for scores in rows.scores],
        "scores": [write_numbers(scores.astype(float)) for scores in rows.scores],
        "counts": write_numbers(rows.counts),
        "weights": write_numbers(rows.weights),
        "ignored": write_value(rows.ignored),
    }


def read_precision(name: Any) -> str:
    require(np.dtype(typed(name, str)).kind in "biuf", "its scores are not numbers")
    return str(name)


def read_rows(content: Any, set_aside: SetAside, origin: Origin) -> ScoredRows:
    classes = read_classes(content["classes"])
    actual = Key(read_counts(content["actual"], below=len(classes.labels)), objects(classes.labels))
    size = len(actual.codes)
    keys: Mapping[str, Key] = {name: read_key(key, size) for name, key in typed(content["keys"], dict).items()}
    require(set(keys) <= {"group", "cluster"}, "its keys are not those of its type")
    scores = [read_floats(values, size) for values in typed(content["scores"], list)]
    require(scores and all((values < np.inf).all() for values in scores), "a score is not a number")
    scores = [values.astype(read_precision(name)) for values, name in zip(scores, content["precisions"], strict=True)]
    counts = None if content["counts"] is None else read_counts(content["counts"], size)
    spellings = dict(zip(classes.labels, classes.labels, strict=True))
    return ScoredRows(
        {"actual": actual, **keys},
        scores,
        read_weights(content["weights"], size),
        counts,
        classes,
        spellings,
        set_aside,
        origin,
        _labels(content["ignored"]),
    )
