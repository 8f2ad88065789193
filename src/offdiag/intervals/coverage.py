"""The share of items that a model answered. Every kind of result has it, beside its own metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.intervals.tables import Tables, tables_of
from offdiag.labels.classes import Classes
from offdiag.labels.counted import labels_in
from offdiag.labels.ordering import DRAWN_BY
from offdiag.labels.set_aside import RowsAside

UNKNOWN_ANSWERS = "the saved counts do not say what the unanswered rows weigh, or in which groups they are"

_BITS = Classes((0, 1))


def answers_of(tally: Tally, classes: Classes, set_aside: RowsAside, facts: Mapping[str, Any]) -> Tables:
    """A matrix in which an item is right if the model named a class for it."""
    parts = [
        (tally, tally.keys["predicted"].codes < len(classes.proper) if classes.outside else np.ones(len(tally), bool))
    ]
    if (aside := set_aside.answerable()) and len(aside[0]):
        parts.append(aside)
    drawn_by = [role for role in DRAWN_BY if all(role in cells.keys for cells, _ in parts)]
    merged = Tally.merge([_as_matrix(cells, answered, drawn_by) for cells, answered in parts])
    bits = {role: Key(key.levels[key.codes].astype(np.int64), _BITS.levels) for role, key in labels_in(merged).items()}
    tables = tables_of(merged.with_keys({**merged.keys, **bits}), _BITS, ["predicted"], facts)
    return replace(tables, known_fault=UNKNOWN_ANSWERS) if np.isnan(merged.mass).any() else tables


def _as_matrix(cells: Tally, answered: Array, drawn_by: Sequence[str]) -> Tally:
    keys = {
        "actual": Key(np.ones(len(cells), np.uint8), _BITS.levels),
        "predicted": Key(answered.view(np.uint8), _BITS.levels),
    }
    return cells.with_values({}).merge_equal(keys | {role: cells.keys[role] for role in drawn_by})
