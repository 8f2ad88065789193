"""What a search looks for: the items that count, and those of them that went wrong."""

from dataclasses import dataclass, replace

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.kinds.matrix.analysis import Classification
from offdiag.labels.classes import Classes
from offdiag.labels.counted import Counted
from offdiag.metrics.evaluation import on_binary
from offdiag.metrics.formulas.accuracy import accuracy, error_rate
from offdiag.metrics.metric import Proportion
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Binary

_BITS = Classes.of([0, 1])


@dataclass(frozen=True, eq=False)
class Target:
    counted: Counted
    request: Request
    counts: Array
    """The cells that the share is of."""
    is_bad: Array
    baseline: str | None = None
    """If the search is for what a model broke, the model that had it right."""

    @classmethod
    def of(cls, counted: Counted, request: Request) -> "Target":
        """Of two models, the share is among the items that the first got right."""
        keys, metric = counted.tally.keys, request.metric
        actual, predicted = keys["actual"].codes, keys["predicted:1" if counted.models else "predicted"].codes
        if request.is_plain and metric in (accuracy, error_rate):
            counts, is_bad = np.ones(len(actual), bool), actual != predicted
        else:
            share = on_binary(metric, Binary(*np.eye(4))) if metric.is_of_classes and not request.average else None
            if not isinstance(share, Proportion) or metric.best is None:
                raise InputError(
                    "A search goes by a share of items that has a better end, such as error_rate, recall[cat] or "
                    f"false_positive_rate, and {request.name} is none."
                )
            position = counted.classes.position_for(request)
            outcome = 2 * (predicted != position) + (actual != position)  # TP, FP, FN, TN
            counts = (share.whole > 0)[outcome]
            is_bad = counts & ((share.part > 0) == metric.lower_is_better)[outcome]
        if counted.models:
            counts = counts & (keys["predicted:0"].codes == actual)
        return cls(counted, request, counts, is_bad & counts, next(iter(counted.models), None))

    def estimate(self, cells: Array, confidence: Confidence | None) -> Estimate:
        """The share among some cells, under the design."""
        in_part = Key((self.is_bad == self.request.metric.lower_is_better).view(np.uint8), _BITS.levels)
        tally, kept = self.counted.tally, cells & self.counts
        bits = replace(
            self.counted, cells=tally.with_values({}).with_keys({**tally.keys, "actual": in_part}).take(kept)
        )
        sides = Tally(dict.fromkeys(("actual", "predicted"), bits.tally.keys["actual"]), *bits.tally.amounts)
        return Classification(bits.derived(sides, _BITS)).estimates([Request.of("prevalence")], confidence)[0]
