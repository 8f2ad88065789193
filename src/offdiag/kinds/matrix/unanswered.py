"""The rows that were set aside for want of an answer, put back where their actual classes matter."""

from dataclasses import replace
from typing import Any

from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.labels.classes import ABSTAINED, Classes, plain_label
from offdiag.labels.counted import Counted, recoded
from offdiag.labels.ordering import DRAWN_BY, in_order
from offdiag.labels.set_aside import NOTHING_ASIDE, UNANSWERED


def knows_the_unanswered(counted: Counted) -> bool:
    """Not in files of the first format, nor in a matrix that was derived from clusters or from sets of labels."""
    if (aside := counted.set_aside.answerable()) is None or not len(rows := aside[0]):
        return True
    return UNANSWERED in rows.keys and not rows.keys[UNANSWERED].among([None]).any()


def with_the_unanswered(counted: Counted, *, by_any_model: bool = False) -> Counted:
    """The matrix, without groups, in which those rows are predicted as "(abstained)"."""
    if (aside := counted.set_aside.answerable()) is None:
        return counted
    rows = aside[0] if by_any_model else aside[0].take(~aside[1])
    if not len(rows):
        return counted
    if not knows_the_unanswered(counted):
        raise InputError("These counts do not say of which classes the rows without an answer are. Fill those in.")
    actual = rows.keys[UNANSWERED].compact().mapped(counted.class_of)
    classes, drawn_by = _with_labels(counted.classes, actual.levels.tolist()), list(filter(counted.has, DRAWN_BY))
    keys = {"actual": actual, "predicted": Key.constant(ABSTAINED, len(rows))}
    answered = counted.tally.project(*keys, *drawn_by)
    tally = Tally.merge([answered, rows.with_keys(keys | {role: rows.keys[role] for role in drawn_by})])
    cells = recoded(in_order(tally, *drawn_by), classes, plain_label)
    return replace(counted, cells=cells, classes=classes, set_aside=NOTHING_ASIDE)


def _with_labels(classes: Classes, actual: list[Any]) -> Classes:
    """A class of which no item was answered is new to the matrix."""
    new = [label for label in actual if label not in classes.index]
    outside = list(dict.fromkeys([*classes.others, ABSTAINED]))
    return replace(classes, labels=(*classes.proper, *new), outside=0).with_outside(outside)
