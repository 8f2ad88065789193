"""Which classes got worse from one model or sample to another."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from offdiag.intervals.analysis import OfEachClass
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.independent import differences
from offdiag.metrics.request import Request
from offdiag.render.document import Block, Section, Table
from offdiag.reports import words

_MOST_SHOWN = 10


@dataclass(frozen=True)
class ClassChanges:
    request: Request
    labels: Sequence[Any]
    called: Mapping[Any, str]
    before: Sequence[Estimate]
    after: Sequence[Estimate]
    changes: Sequence[Estimate]
    """Their intervals hold for all the classes at once."""
    confidence: Confidence | None
    headings: tuple[str, str] = ("baseline", "now")

    @classmethod
    def of_samples(
        cls,
        new: OfEachClass,
        old: OfEachClass,
        request: Request,
        called: Mapping[Any, str],
        confidence: Confidence | None,
    ) -> "ClassChanges":
        now, then = (
            dict(zip(side.listed_classes, side.per_class([request], confidence)[0], strict=True)) for side in (new, old)
        )
        labels = [label for label in now if label in then and not math.isnan(now[label].value + then[label].value)]
        after, before = ([side[label] for label in labels] for side in (now, then))
        return cls(
            request,
            labels,
            called,
            before,
            after,
            differences(after, before, request.metric, confidence, len(labels)),
            confidence,
        )

    @property
    def order(self) -> list[int]:
        """The losses first, and of those the clear ones."""
        return sorted(range(len(self.labels)), key=lambda i: (not self.changes[i].high < 0, self.changes[i].value))

    @property
    def _has_intervals(self) -> bool:
        return any(not math.isnan(change.low) for change in self.changes)

    def sentences(self) -> list[Block]:
        worse = [i for i in self.order if self.changes[i].high < 0]
        if not worse:
            return [f"No class's {self.request.title} is clearly worse."] if self._has_intervals else []
        told = (
            f"{self.called[self.labels[i]]} ({words.decimal(self.before[i].value)} to "
            f"{words.decimal(self.after[i].value)})"
            for i in worse
        )
        return [
            f"{words.capital(self.request.title)} is worse, by more than chance explains, for {words.joined(told)}."
        ]

    def _blocks(self, order: Sequence[int]) -> list[Block]:
        rows = [
            [
                self.called[self.labels[i]],
                *(words.decimal(side[i].value) for side in (self.before, self.after)),
                words.decimal(self.changes[i].value, signed=True),
                words.span(self.changes[i], signed=True),
            ]
            for i in order
        ]
        header = ["class", *self.headings, "difference", words.interval_heading(self.confidence)]
        note = [f"The intervals hold for all {len(self.labels):,} classes at once."] if self._has_intervals else []
        return [Table(header, rows, "lrrrr", sortable=True).pruned(), *note] if rows else []

    def sections(self) -> list[Section]:
        losses = [i for i in self.order if self.changes[i].value < 0]
        title = f"The classes whose {self.request.title} fell" + (
            f": {_MOST_SHOWN} of {len(losses):,}" if len(losses) > _MOST_SHOWN else ""
        )
        heading = f"{words.capital(self.request.title)} by class, losses first"
        return [
            Section(
                self._blocks(losses[:_MOST_SHOWN]), title if losses else "", heading, lambda: self._blocks(self.order)
            )
        ]

    def data(self) -> dict[str, Any]:
        return {
            "class_changes": [
                {
                    "label": self.labels[i],
                    "before": self.before[i].value,
                    "after": self.after[i].value,
                    "differences": words.estimates_data([self.request], [self.changes[i]]),
                }
                for i in self.order
            ]
        }


@dataclass(frozen=True)
class ClassesOfModels:
    """The same between two models. Their luck on the items is taken as independent, which is cautious."""

    changes: ClassChanges

    def sections(self) -> list[Section]:
        changes, (theirs, mine) = self.changes, self.changes.headings
        is_clear = any(change.high < 0 for change in changes.changes)
        told = [f"With {mine} in place of {theirs}: {each}" for each in changes.sentences() if is_clear]
        return [Section(told, leads=True), *(replace(each, blocks=[], title="") for each in changes.sections())]

    def data(self) -> dict[str, Any]:
        return self.changes.data()
