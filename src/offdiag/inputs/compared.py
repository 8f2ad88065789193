"""Several models' predictions for the same items: from columns, from files joined by id, or stacked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing, plural
from offdiag.inputs import roles, shapes
from offdiag.inputs.accounting import Ledger, Missing, in_order
from offdiag.inputs.columns import IntoColumn
from offdiag.inputs.labelled import Labelled
from offdiag.inputs.opening import Chooser, IntoData, named_predictions, opened
from offdiag.inputs.pairing import refuse_unpaired
from offdiag.inputs.source import Counted

MOST_MODELS = 50


def read_models(
    data: IntoData,
    actual: IntoColumn,
    predictions: Any,
    *,
    model: IntoColumn,
    id: IntoColumn,
    weights: IntoColumn,
    counts: IntoColumn,
    cluster: IntoColumn,
    **rules: Any,
) -> tuple[list[str], Labelled]:
    """The models' names, and a tally whose keys "predicted:0", "predicted:1", ... are their predictions."""
    wanted = predictions if isinstance(predictions, list | tuple) and data is not None else [predictions]
    with opened(data, actual, *wanted, id=id if model is None else None) as chooser:
        weights = chooser.named("weights", _first_copy(chooser, weights))
        times = chooser.named("counts", _first_copy(chooser, counts))
        others = {} if cluster is None else {"cluster": chooser.named("cluster", _first_copy(chooser, cluster))}
        if model is not None:
            names, counted = _stacked(chooser, actual, predictions, model, id, others, weights, times)
        else:
            columns = _model_columns(chooser, predictions)
            keys = {
                f"predicted:{place}": chooser.named(f"predicted:{place}", c) for place, c in enumerate(columns.values())
            }
            keys = _actual_columns(chooser, actual) | keys
            names, counted = (
                list(columns),
                _one_actual(chooser.count(keys | others, list(keys), weights, times)),
            )
            if chooser.has_table and counts is None:
                shapes.refuse_unused_counts(chooser, counted.tally)
        check_model_count(names)
        return names, _settle(counted, [f"predicted:{place}" for place in range(len(names))], **rules)


def check_model_count(names: Sequence[str]) -> None:
    if not 2 <= len(names) <= MOST_MODELS:
        raise InputError(
            f"A comparison takes from 2 to {MOST_MODELS} models, and there are {len(names)}: {listing(names)}."
        )


def _copies(chooser: Chooser, name: str) -> dict[str, str]:
    """In a join, each file's column of that name."""
    found = {}
    for file, columns in chooser.source.parts.items():
        bare = {column.removeprefix(f"{file}:"): column for column in columns}
        if roles.squash(name) in map(roles.squash, bare):
            found[file] = bare[roles.find_named(name, list(bare), "predicted")]
    return found


def _first_copy(chooser: Chooser, name: IntoColumn) -> IntoColumn:
    return next(iter(_copies(chooser, name).values()), name) if isinstance(name, str) else name


def _model_columns(chooser: Chooser, predictions: Any) -> dict[str, IntoColumn]:
    if isinstance(predictions, list | tuple) and len(predictions) == 1 and isinstance(predictions[0], str):
        predictions = predictions[0]
    if predictions is not None and not isinstance(predictions, str):
        return named_predictions(predictions)
    if predictions:
        found: Mapping[str, str | None] = _copies(chooser, predictions)
    else:
        found = {file: roles.find_usual("predicted", columns) for file, columns in chooser.source.parts.items()}
    if sum(column is not None for column in found.values()) < 2:
        raise InputError(
            "Name two or more columns of predictions with --predicted; or give one file for each model, and --id; "
            "or, if the models' rows are stacked, --model and --id (predictions, id= and model= in Python). "
            f"The columns are {listing(chooser.source.columns, 30)}."
        )
    return {file: column for file, column in found.items() if column is not None}


def _actual_columns(chooser: Chooser, actual: IntoColumn) -> dict[str, IntoColumn]:
    """Every copy of the truth, so that they can be checked against each other."""
    if actual is None:
        unused = [
            [column for column in columns if column in chooser.unused] for columns in chooser.source.parts.values()
        ]
        copies = [found for columns in unused if (found := roles.find_usual("actual", columns))]
    else:
        copies = list(_copies(chooser, actual).values()) if isinstance(actual, str) else []
    first = chooser.required({"actual": chooser.named("actual", copies[0] if copies else actual)})["actual"]
    return {"actual": first, **{f"actual:{place}": column for place, column in enumerate(copies[1:])}}


def _one_actual(counted: Counted) -> Counted:
    tally = counted.tally
    copies = [role for role in tally.keys if role.startswith("actual:")]
    for role in copies:
        mine, theirs = (tally.keys[name].levels[tally.keys[name].codes] for name in ("actual", role))
        if (differ := mine != theirs).any():
            raise _disagreement(
                "actual label",
                int(tally.rows[differ].sum()),
                f"{mine[differ][0]!r} against {theirs[differ][0]!r}",
            )
    return replace(
        counted, tally=tally.with_keys({role: key for role, key in tally.keys.items() if role not in copies})
    )


def _disagreement(what: str, count: int, example: str) -> InputError:
    return InputError(f"The models' rows disagree on the {what} of {plural(count, 'id')}, such as {example}.")


def _stacked(
    chooser: Chooser,
    actual: IntoColumn,
    predicted: IntoColumn,
    model: IntoColumn,
    id: IntoColumn,
    others: Mapping[str, IntoColumn],
    weights: IntoColumn,
    counts: IntoColumn,
) -> tuple[list[str], Counted]:
    """One row for each model and item, turned into one for each item."""
    if id is None or counts is not None:
        raise InputError(
            "Stacked rows are paired by --id (id= in Python), one row for each item and model, without --count."
        )
    if chooser.has_table and isinstance(predicted, list | tuple) and len(predicted) == 1:
        predicted = predicted[0]
    keys = {"model": chooser.named("model", model), "id": chooser.named("id", id), **others}
    classes = {role: chooser.named(role, column) for role, column in (("actual", actual), ("predicted", predicted))}
    classes = chooser.required(classes)
    counted = chooser.count(classes | keys, list(classes), weights)
    for role in ("model", "id"):
        if counted.tally.keys[role].among([None]).any():
            raise InputError(f"Some rows have no {role}, first at {counted.locate(role, [None])}.")
    tally = in_order(counted.tally, "model")
    models, ids = tally.keys["model"], tally.keys["id"]
    names = [str(name) for name in models.levels]
    check_model_count(names)
    cells = np.empty((len(names), len(ids.levels)), np.int64)
    for place, name in enumerate(names):
        mine = np.flatnonzero(models.codes == place)
        uses = np.bincount(ids.codes[mine], tally.rows[mine], len(ids.levels))
        repeated, absent = ids.levels[uses > 1].tolist(), ids.levels[uses == 0].tolist()
        refuse_unpaired(
            f"the model {name!r}",
            len(repeated),
            next(iter(repeated), None),
            len(absent),
            next(iter(absent), None),
        )
        cells[place, ids.codes[mine]] = mine
    shared = {"actual label": tally.keys["actual"].codes, "weight": tally.mass}
    if "cluster" in others:
        shared["subject"] = tally.keys["cluster"].codes
    for what, values in shared.items():
        if (differ := (values[cells] != values[cells[0]]).any(axis=0)).any():
            raise _disagreement(what, int(differ.sum()), repr(ids.levels[differ].tolist()[0]))
    first = tally.take(cells[0])
    paired = {role: first.keys[role] for role in ("actual", *others)}
    paired |= {f"predicted:{place}": tally.keys["predicted"].take(mine) for place, mine in enumerate(cells)}
    interpret = counted.interpret
    return names, Counted(
        Tally.count(paired, first.rows, first.weights, first.squares),
        lambda role, wanted: counted.locate(role.partition(":")[0], wanted),
        {role: found for role in paired if (found := counted.categories.get(role.partition(":")[0]))},
        interpret and (lambda role, typed: interpret(role.partition(":")[0], typed)),
        counted.origin,
    )


def _settle(
    counted: Counted,
    models: Sequence[str],
    labels: Any,
    positive: Any,
    missing: Missing,
    ignore: Any,
    abstain: Any,
) -> Labelled:
    """Every model keeps every row, so an abstention becomes a column of its own that is never right."""
    ledger = Ledger(counted)
    ledger.ignore(ignore)
    ledger.refuse_totals(labels)
    ledger.abstain(abstain, models, set_aside=False)
    ledger.mark_ignored(models)
    ledger.settle_missing(missing)
    classes = ledger.settle_classes(["actual", *models], labels, positive)
    ledger.settle_groups()
    return Labelled(ledger.tally, classes, ledger.set_aside, ledger.origin)
