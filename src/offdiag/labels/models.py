"""Several models' predictions for the same items: from columns, from files joined by id, or stacked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing, plural
from offdiag.labels.ordering import in_order
from offdiag.sources.opening import Chooser, named_predictions
from offdiag.sources.pairing import refuse_unpaired
from offdiag.sources.roles import find_usual, plain_role
from offdiag.sources.source import RawCounts, is_of_a_model

MOST_MODELS = 50


def columns_of_models(
    chooser: Chooser, predictions: Any, usual: Callable[[Sequence[str]], str | None], least: int
) -> dict[str, Any]:
    """Each model's predictions under its name."""
    parts = chooser.source.parts
    if (
        isinstance(predictions, list | tuple)
        and len(predictions) == 1
        and isinstance(predictions[0], str)
        and (parts or least > 1)
    ):
        predictions = predictions[0]
    if predictions is not None and not isinstance(predictions, str):
        found = named_predictions(predictions)
    else:
        by_file = (
            chooser.copies(predictions) if predictions else {file: usual(columns) for file, columns in parts.items()}
        )
        found = {file: column for file, column in by_file.items() if column is not None}
        if len(implied := chooser.source.implied) > max(len(found), least) and not predictions:
            found = {file: column for file, columns in parts.items() for column in columns if column in implied[1:]}
        if len(found) < least:
            raise InputError(
                "Name two or more columns of predictions with --predicted; or give one file for each model, and --id; "
                "or, if the models' rows are stacked, --model and --id (predictions, id= and model= in Python). "
                f"The columns are {listing(chooser.source.columns, 30)}."
            )
    _check_model_count(list(found), least)
    return found


def _check_model_count(names: Sequence[str], least: int) -> None:
    if not least <= len(names) <= MOST_MODELS:
        raise InputError(
            f"A comparison takes at least {'one' if least == 1 else 'two'} and at most {MOST_MODELS} models, "
            f"and there are {len(names)}: {listing(names) or 'none'}."
        )


def copies_of_truth(chooser: Chooser, actual: Any, predictions: Iterable[Any]) -> list[Any]:
    """In a join, each file's column of true labels, so that they can be checked against each other."""
    if actual is None and any(isinstance(name, str) and name in chooser.source.implied[1:] for name in predictions):
        return [None]
    if actual is None:
        unused = [
            [column for column in columns if column in chooser.unused] for columns in chooser.source.parts.values()
        ]
        return [found for columns in unused if (found := find_usual("actual", columns))] or [None]
    return list(chooser.copies(actual).values() if isinstance(actual, str) else ()) or [actual]


def with_one_truth(raw: RawCounts) -> RawCounts:
    tally = raw.tally
    copies = [role for role in (*tally.keys, *tally.values) if role.startswith("actual:")]
    for role in copies:
        both = Tally.stacked([_alone(tally, name) for name in ("actual", role)])
        mine, theirs = both.cell_ranks().reshape(2, -1)
        if (differ := mine != theirs).any():
            keys, first = (tally.keys.get(name) for name in ("actual", role)), differ.argmax()
            example = " against ".join(repr(key.levels[key.codes[first]]) for key in keys if key)
            raise _disagreement("actual label", int(tally.items[differ].sum()), example or "its lists")
    kept = [role for role in (*tally.keys, *tally.values) if role not in copies]
    return replace(raw, tally=tally.project(*kept)) if copies else raw


def _alone(tally: Tally, role: str) -> Tally:
    """The same cells with one key or value, under one name whatever its role."""
    if role in tally.keys:
        return Tally({"": tally.keys[role]}, tally.items)
    return Tally({}, tally.items, values={"": tally.values[role]})


def _disagreement(what: str, count: int, example: str) -> InputError:
    return InputError(f"The models' rows disagree on the {what} of {plural(count, 'id')}, such as {example}.")


def stacking_columns(chooser: Chooser, model: Any, id: Any, counts: Any) -> dict[str, Any]:
    if id is None or counts is not None:
        raise InputError(
            "Stacked rows are paired by --id (id= in Python), one row for each item and model, without --count."
        )
    ids = chooser.several("id", id) if isinstance(id, list | tuple) and len(id) > 1 else {}
    only = id[0] if chooser.has_table and isinstance(id, list | tuple) and len(id) == 1 else id
    return {"model": chooser.named("model", model)} | (ids or {"id": chooser.named("id", only)})


def side_by_side(raw: RawCounts) -> tuple[list[str], RawCounts]:
    """The models' names, and one cell for each item in place of one for each model and item."""
    of_id = [role for role in raw.tally.keys if plain_role(role) == "id"]
    for role in ("model", *of_id):
        if raw.tally.missing(role) is not None:
            raise InputError(f"Some rows have no {plain_role(role)}, first at {raw.locate(role, [None])}.")
    tally = (
        raw.tally.combine("id", of_id)
        if len(of_id) > 1
        else raw.tally.with_keys({plain_role(r) if r in of_id else r: key for r, key in raw.tally.keys.items()})
    )
    tally = in_order(tally, "model")
    names, ids = [str(name) for name in tally.keys["model"].levels], tally.keys["id"]
    _check_model_count(names, 2)
    cells = np.empty((len(names), len(ids.levels)), np.int64)
    for place, name in enumerate(names):
        mine = np.flatnonzero(tally.keys["model"].codes == place)
        uses = np.bincount(ids.codes[mine], tally.items[mine], len(ids.levels))
        repeated, absent = ids.levels[uses > 1].tolist(), ids.levels[uses == 0].tolist()
        refuse_unpaired(
            f"the model {name!r}", len(repeated), next(iter(repeated), None), len(absent), next(iter(absent), None)
        )
        cells[place, ids.codes[mine]] = mine
    roles = [role for role in (*tally.keys, *tally.values) if role not in ("model", "id")]
    shared = [
        (_SHARED.get(plain_role(r), "group"), _alone(tally, r).cell_ranks()) for r in roles if not is_of_a_model(r)
    ]
    for what, ranks in (*shared, ("weight", tally.mass)):
        if (differ := (ranks[cells] != ranks[cells[0]]).any(axis=0)).any():
            raise _disagreement(what, int(differ.sum()), repr(ids.levels[differ].tolist()[0]))
    each = [tally.take(mine) for mine in cells]
    homes = {role: (role, each[0]) for role in roles if not is_of_a_model(role)}
    homes |= {f"{role}:{place}": (role, own) for place, own in enumerate(each) for role in roles if is_of_a_model(role)}
    keys = {new: own.keys[role].compact() for new, (role, own) in homes.items() if role in own.keys}
    values = {new: own.values[role] for new, (role, own) in homes.items() if role in own.values}
    interpret = raw.interpret
    return names, replace(
        raw,
        tally=each[0].with_values(values).merge_equal(keys),
        locate=lambda role, wanted: raw.locate(homes[role][0], wanted),
        categories={new: found for new, (role, _) in homes.items() if (found := raw.categories.get(role))},
        interpret=interpret and (lambda role, typed: interpret(homes[role][0], typed)),
    )


_SHARED = {"actual": "actual label", "cluster": "subject", "stratum": "stratum", "within": "block"}
