"""The score threshold that is best for all classes together."""

import math
from dataclasses import replace

import numpy as np

from offdiag.arrays import Array, run_starts
from offdiag.counting import box_kernels as kernels
from offdiag.counting.precision import as_decimals
from offdiag.counting.scores import ranked
from offdiag.counting.values import ranks_of
from offdiag.errors import InputError
from offdiag.intervals.blocks import blocks_of_subjects
from offdiag.kinds.boxes.analysis import Boxes
from offdiag.labels.counted import Counted
from offdiag.labels.scored import checked_threshold
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Binary

CHOSEN_FOR = "the threshold's goal"
_FOLDS = 10


def at_threshold_of(counted: Counted, threshold: float) -> Counted:
    origin = replace(counted.origin, totals=(), held_out=None, guesses={})
    return replace(counted, origin=origin, facts={**counted.facts, "threshold": checked_threshold(threshold)})


def at_best(boxes: Boxes, goal: Request) -> Counted:
    """A detection is right or not whatever ranks below it, so one matching serves every threshold."""
    metric = goal.metric
    if (
        metric.statistic is not Binary
        or goal.label is not None
        or goal.average not in (None, "micro")
        or metric.best is None
    ):
        raise InputError(
            f"A threshold is chosen for all classes together, as by f1 or f_beta(beta=2), not by {goal.name}."
        )
    if len({float(metric(Binary(*np.array([3.0, 2, 1, tn])))) for tn in (0, 5)}) > 1:
        raise InputError(f"{metric.name} needs true negatives, and boxes have none. Choose by f1, or by costs.")
    counted, _, causes = boxes.matching.at(boxes.iou, -math.inf)
    order, scores = ranked(-boxes.matching.scores[counted])
    rows, is_right = boxes.predicted.cells[counted][order], (causes == kernels.RIGHT)[order]
    ends = np.append(run_starts(scores), len(scores))  # how many are flagged at each threshold
    true_rows = boxes.truth.cells[~boxes.matching.crowds]
    if not len(true_rows):
        raise InputError("There is no true box, so no threshold is better than another.")

    def counts(mass: Array) -> Array:
        tp, fp = (np.append(0, np.cumsum(mass[rows] * side))[ends] for side in (is_right, ~is_right))
        return np.array([tp, fp, np.maximum(mass[true_rows].sum() - tp, 0), tp * 0], float)

    def best(table: Array) -> int:
        merit = metric(Binary(*table)) * (-1 if metric.lower_is_better else 1)
        return int(np.nan_to_num(merit, nan=-np.inf).argmax())

    whole, (folds, count) = counts(boxes.mass), blocks_of_subjects(ranks_of(boxes.subjects.codes), 0, _FOLDS)
    each_fold = (counts(boxes.mass * (folds == fold)) for fold in range(count))
    held_out = (
        np.sum([own[:, best(np.maximum(whole - own, 0))] for own in each_fold], axis=0) if count > 1 else [np.nan] * 4
    )
    step = best(whole)
    threshold = as_decimals(-scores[ends[step] - 1 :][:1], boxes.predicted.precision)[0] if step else math.inf
    found = at_threshold_of(boxes.counted, float(threshold))
    origin = found.origin.guessing(CHOSEN_FOR, Request(metric).title)
    return replace(found, origin=replace(origin, held_out=tuple(map(float, held_out))))
