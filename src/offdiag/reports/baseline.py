"""The part of a report that sets a result beside an earlier one."""

import math
import os
from collections.abc import Mapping, Sequence
from typing import Any

from offdiag.errors import InputError
from offdiag.intervals.analysis import Analysis, OfEachClass
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.independent import differences
from offdiag.labels.counted import EVERY, SAMPLED, SIZES
from offdiag.labels.ledger import IGNORED_LABELS
from offdiag.metrics.formulas.accuracy import coverage
from offdiag.metrics.request import Request, requests_in
from offdiag.render.document import Block, Caution, Maker, Section, Table
from offdiag.reports import interval_figures, words
from offdiag.reports.class_changes import ClassChanges


def analysis_of(baseline: Any, like: Analysis) -> Analysis:
    earlier = getattr(baseline, "_analysis", None)
    if type(earlier) is not type(like) or not isinstance(earlier, Analysis):
        what = (
            "Load saved counts with od.load first."
            if isinstance(baseline, str | os.PathLike)
            else f"This one is a {type(baseline).__name__}."
        )
        raise InputError(f"A baseline is a result of the same type, read in the same way. {what}")
    if earlier.classes.positive != like.classes.positive:
        raise InputError(
            f"The baseline's positive class is {earlier.classes.positive!r}, and here it is {like.classes.positive!r}. "
            "Count both with the same."
        )
    if like.classes.labels and earlier.classes.labels and not set(like.classes.labels) & set(earlier.classes.labels):
        raise InputError("The baseline has none of these classes. If the two name them differently, use one naming.")
    return earlier


def _change(
    new: Analysis, old: Analysis, request: Request, sides: Sequence[Estimate], confidence: Confidence | None
) -> Estimate:
    if request.metric.uses_size and not math.isclose(new.n, old.n):
        return Estimate(math.nan, reason="it grows with the number of items, which differs from the baseline's")
    return differences(sides[:1], sides[1:], request.metric, confidence)[0]


def difference(new: Analysis, old: Analysis, request: Request, confidence: Confidence | None) -> Estimate:
    return _change(new, old, request, [each.estimates([request], confidence)[0] for each in (new, old)], confidence)


class BaselineFindings:
    def __init__(
        self,
        new: Analysis,
        old: Analysis,
        requests: Sequence[Request],
        estimates: Sequence[Estimate],
        called: Mapping[Any, str],
        confidence: Confidence | None,
    ) -> None:
        self.new, self.old, self.requests, self.confidence = new, old, requests, confidence
        self.after, self.before = estimates, old.estimates(requests, confidence)
        sides = zip(requests, self.after, self.before, strict=True)
        self.changes = [_change(new, old, request, both, confidence) for request, *both in sides]
        self.classes = None
        if isinstance(new, OfEachClass) and isinstance(old, OfEachClass):
            self.classes = ClassChanges.of_samples(new, old, requests_in(new.usual_of_class)[0], called, confidence)

    def _cautions(self) -> list[Block]:
        shared = set(self.new.classes.proper) & set(self.old.classes.proper)
        has_order = any(request.metric.ordinal for request in self.requests)

        def settings(analysis: Analysis) -> dict[str, Any]:
            counted = analysis.counted
            facts = {name: fact for name, fact in counted.facts.items() if name not in (SIZES, SAMPLED, EVERY)}
            return {
                **facts,
                IGNORED_LABELS: counted.origin.guesses.get(IGNORED_LABELS),
                "classes": set(counted.classes.proper),
                "order of classes": [label for label in counted.classes.proper if label in shared and has_order],
                "weighting": counted.is_weighted,
                "coverage": round(analysis.score(Request(coverage)), 2) if counted.set_aside.has_unanswered else 1,
            }

        new, old = settings(self.new), settings(self.old)
        unlike = [name for name in {**new, **old} if new.get(name) != old.get(name)]
        return (
            [Caution(f"The baseline differs in its {words.joined(unlike)}, which may move the numbers.")]
            if unlike
            else []
        )

    def _verdict(self) -> str:
        request, change = self.requests[0], self.changes[0]
        values = f"{words.decimal(self.before[0].value)} to {words.decimal(self.after[0].value)}"
        if math.isnan(change.low):
            return f"{words.capital(request.title)} went from {values}."
        if change.low <= 0 <= change.high:
            return f"{words.capital(request.title)} went from {values}, which could be chance."
        way = "rose" if change.value > 0 else "fell"
        return f"{words.capital(request.title)} {way} from {values}, by more than chance explains."

    def sections(self) -> list[Section]:
        rows = [
            [
                r.title,
                words.decimal(before.value),
                words.decimal(after.value),
                words.decimal(change.value, signed=True),
                words.span(change, signed=True),
            ]
            for r, before, after, change in zip(self.requests, self.before, self.after, self.changes, strict=True)
        ]
        table = Table(
            ["metric", "baseline", "now", "difference", words.interval_heading(self.confidence)], rows, "lrrrr"
        ).pruned()
        title = f"Against the baseline{words.of_origin(self.old.counted.origin)}, {words.items(self.old)}"
        named, note = (
            [(r.title, change) for r, change in zip(self.requests, self.changes, strict=True)],
            "The two samples are taken as independent.",
        )
        plots: dict[str, Maker] = {
            "differences": lambda _: interval_figures.differences(title, "Difference", named, self.confidence, note)
        }
        told = [self._verdict(), *(self.classes.sentences() if self.classes else ()), *self._cautions()]
        return [
            Section(told, title, leads=True),
            Section([table, note], heading=title, figures=plots),
            *(self.classes.sections() if self.classes else ()),
        ]

    def data(self) -> dict[str, Any]:
        earlier = {
            "source": self.old.counted.origin.name,
            "n": self.old.n,
            "metrics": words.estimates_data(self.requests, self.before),
        }
        return {
            "earlier": earlier,
            "differences": words.estimates_data(self.requests, self.changes),
            **(self.classes.data() if self.classes else {}),
        }
