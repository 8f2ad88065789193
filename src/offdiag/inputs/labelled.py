"""One row for each item, read into a tally of checked classes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from offdiag.arrays import run_starts
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError
from offdiag.inputs import shapes
from offdiag.inputs.accounting import Ledger, Missing, in_order
from offdiag.inputs.classes import Classes
from offdiag.inputs.columns import IntoColumn
from offdiag.inputs.opening import IntoData, is_file, opened
from offdiag.inputs.score_columns import find_scores
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Counted, Origin, Verbatim

CLASS_ROLES = ("actual", "predicted")
EXAMPLES_PER_CELL, LONGEST_EXAMPLE = 3, 200


class Labelled(NamedTuple):
    """A tally whose class keys have the classes' labels as their levels."""

    tally: Tally
    classes: Classes
    set_aside: SetAside
    origin: Origin


def read_rows(
    data: IntoData,
    actual: IntoColumn,
    predicted: IntoColumn,
    *,
    weights: IntoColumn,
    counts: IntoColumn,
    scores: Any,
    by: IntoColumn,
    cluster: IntoColumn,
    id: str | None,
    examples: IntoColumn,
    **rules: Any,
) -> Labelled:
    if scores is not None and predicted is not None:
        raise InputError("Give the predictions or the scores to take them from, not both.")
    with opened(data, actual, predicted, id=id) as chooser:
        actual, predicted = chooser.named("actual", actual), chooser.named("predicted", predicted)
        weights, times = chooser.named("weights", weights), chooser.named("counts", counts)
        others = chooser.several("by", by)
        if cluster is not None:
            others["cluster"] = chooser.named("cluster", cluster)
        if examples is not None:
            column = chooser.named("examples", examples)
            others["examples"] = Verbatim(column) if is_file(data) else column
        if chooser.has_table and scores is None:
            shapes.refuse_other_shapes(chooser.source)
        actual = chooser.usual("actual", actual)
        predicted = chooser.usual("predicted", predicted) if scores is None else None
        if actual is not None and predicted is None:
            predicted = find_scores(chooser, actual, scores, rules["ignore"])
        keys = chooser.required({"actual": actual, "predicted": predicted})
        if rules["labels"] is None:
            shapes.refuse_scores_as_labels(chooser.source, [actual, predicted])
        chooser.notes += shapes.hints(chooser.unused)
        counted = chooser.count(keys | others, CLASS_ROLES, weights, times)
        if chooser.has_table and counts is None:
            shapes.refuse_unused_counts(chooser, counted.tally)
        return settle(counted, **rules)


def settle(
    counted: Counted,
    labels: Iterable[Any] | None = None,
    positive: Any = None,
    missing: Missing = "error",
    ignore: Any = None,
    abstain: Any = None,
) -> Labelled:
    """Apply the rules about rows and labels."""
    if (shown := counted.tally.keys.get("examples")) is not None:
        texts = objects("" if level is None else str(level) for level in shown.levels.tolist())
        counted = replace(
            counted, tally=counted.tally.with_keys({**counted.tally.keys, "examples": Key(shown.codes, texts)})
        )
    ledger = Ledger(counted)
    ledger.ignore(ignore)
    ledger.refuse_totals(labels)
    ledger.abstain(abstain, ["predicted"], set_aside=True)
    ledger.mark_ignored(["predicted"])
    ledger.settle_missing(missing)
    classes = ledger.settle_classes(CLASS_ROLES, labels, positive)
    ledger.settle_groups()
    labelled = Labelled(ledger.tally, classes, ledger.set_aside, ledger.origin)
    return _with_examples(labelled) if "examples" in labelled.tally.keys else labelled


def _with_examples(labelled: Labelled) -> Labelled:
    """Keep the first few texts of each cell, in their sort order, and forget the rest."""
    tally = in_order(labelled.tally, "examples").sorted(*CLASS_ROLES, "examples")
    keys = [tally.keys[role] for role in (*CLASS_ROLES, "examples")]
    starts = run_starts(keys[0].codes.astype(np.int64) * len(labelled.classes.labels) + keys[1].codes)
    ranks = np.arange(len(tally)) - np.repeat(starts, np.diff(starts, append=len(tally)))
    examples: dict[tuple[Any, Any], list[str]] = {}
    for actual, predicted, text in zip(
        *(key.levels[key.codes[ranks < EXAMPLES_PER_CELL]] for key in keys), strict=True
    ):
        examples.setdefault((actual, predicted), []).append(
            text if len(text) <= LONGEST_EXAMPLE else text[: LONGEST_EXAMPLE - 3] + "..."
        )
    rest = tally.project(*(role for role in tally.keys if role != "examples"))
    return labelled._replace(tally=rest, origin=replace(labelled.origin, examples=examples))
