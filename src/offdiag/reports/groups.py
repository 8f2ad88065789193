"""The part of a report that breaks results down by group."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from offdiag.errors import plural
from offdiag.inference.classification import Classification
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.gaps import Gap, Grouped, fairness, gap, worst_first
from offdiag.inference.gates import Check, Requirement
from offdiag.inputs.source import Origin
from offdiag.metrics.request import Request, requests_in
from offdiag.render.document import Block, Section, Table, findings
from offdiag.reports import figures, words
from offdiag.reports.words import amount, decimal, shown

if TYPE_CHECKING:
    from offdiag.render.figures import Figure, View

_MOST_GROUP_ROWS, _WORST_SHOWN = 15, 10

_FAIRNESS_MEANS = {
    "demographic_parity": "gap in the share predicted positive",
    "equal_opportunity": "gap in recall",
    "equalised_odds": "larger gap of recall and false positive rate",
}


def check_all(subject: Grouped, requirements: Sequence[Requirement], confidence: Confidence | None) -> list[Check]:
    checks = []
    for requirement in requirements:
        request, needed = requirement.request, (confidence or Confidence()) if requirement.end else None
        if requirement.scope == "each":
            (estimates,) = subject.per_group([request], needed)
            named = [*zip(subject.group_names, estimates, strict=True), *_never_answered(subject, request)]
            checks.append(requirement.check_each((f" in group {shown(name)}", found) for name, found in named))
        elif requirement.scope == "gap":
            found = gap(subject, replace(request, forfeits=True), needed)
            if lost := _never_answered(subject, request):
                found = Gap(math.nan, reason=f"no item of group {shown(lost[0][0])} was answered")
            checks.append(requirement.check(found))
        else:
            checks.append(requirement.check(subject.estimates([request], needed)[0]))
    return checks


def _never_answered(subject: Grouped, request: Request) -> list[tuple[Any, Estimate]]:
    """The groups that have no rows left because the model answered none. They fail, and do not vanish."""
    listed = {None, *subject.group_names}
    found = Estimate(0.0) if request.metric.takes == "Answers" else Estimate(math.nan, reason="no item was answered")
    return [(name, found) for name in subject.silent_groups() if name not in listed]


def check_each(
    subjects: Mapping[str, Grouped], requirements: Sequence[Requirement], confidence: Confidence | None
) -> list[Check]:
    """Each requirement's outcome for the model that does worst."""
    by_model = [
        [
            replace(check, reason=f"for {shown(name)}, {check.reason}")
            for check in check_all(subject, requirements, confidence)
        ]
        for name, subject in subjects.items()
    ]
    return [requirement.worst(checks) for requirement, *checks in zip(requirements, *by_model, strict=True)]


@dataclass
class GroupFindings:
    subject: Grouped
    requests: Sequence[Request]
    confidence: Confidence | None
    column: str = "group"
    fair: Mapping[str, Gap] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.estimates = self.subject.per_group(self.requests, self.confidence)
        self.gaps = [
            gap(self.subject, r, self.confidence, estimates=e)
            for r, e in zip(self.requests, self.estimates, strict=True)
        ]
        self.names, self.sizes = self.subject.group_names, self.subject.group_sizes().tolist()

    @classmethod
    def of(
        cls, subject: Classification, requests: Sequence[Request] | None, confidence: Confidence | None
    ) -> "GroupFindings":
        has_positive = subject.classes.positive is not None
        default = requests_in("accuracy,recall,false_positive_rate" if has_positive else "accuracy")
        fair = fairness(subject, None, confidence) if has_positive else {}
        return cls(subject, requests or default, confidence, group_heading(subject.origin.columns), fair)

    @classmethod
    def if_any(
        cls, subject: Any, requests: Sequence[Request], confidence: Confidence | None, origin: Origin, *, asked: bool
    ) -> "GroupFindings | None":
        """By the metrics that were `asked` for, or else by the first of the default ones."""
        shown = requests if asked else requests[:1]
        return cls(subject, shown, confidence, group_heading(origin.columns)) if subject.is_grouped else None

    def sections(self) -> list[Section]:
        sections = [self._metric(*found) for found in zip(self.requests, self.estimates, self.gaps, strict=True)]
        lead = f"By {self.column}, on {self.requests[0].title}"
        sections.append(findings(lambda: [f"{lead}: t{self._gap_sentence(self.gaps[0])[1:]}"]))
        if self.fair:
            rows = [
                [
                    name.replace("_", " "),
                    decimal(found.value),
                    words.span(found),
                    _FAIRNESS_MEANS[name] if not math.isnan(found.value) else found.reason or "",
                ]
                for name, found in self.fair.items()
            ]
            table = Table(["measure", "value", words.interval_heading(self.confidence), ""], rows, "lrrl").pruned()
            sections.append(Section([table], "Fairness, where 0 is equal treatment"))
        return sections

    def _metric(self, request: Request, estimates: Sequence[Estimate], widest: Gap) -> Section:
        order = worst_first(request.metric, estimates)
        ranking = "lowest first" if request.metric.best is None else "worst first"
        if len(order) > _MOST_GROUP_ROWS:
            ranking, order = (
                f"{ranking}: {_WORST_SHOWN} of {plural(len(order), 'group')}",
                order[:_WORST_SHOWN],
            )
        rows = []
        for i in order:
            e = estimates[i]
            share = "" if e.denominator is None else f"{amount(e.numerator or 0)} of {amount(e.denominator)}"
            rows.append(
                [
                    shown(self.names[i]),
                    amount(self.sizes[i]),
                    decimal(e.value),
                    words.span(e),
                    share,
                    e.reason or "",
                ]
            )
        header = [self.column, "items", request.title, words.interval_heading(self.confidence), "", ""]
        blocks: list[Block] = [
            Table(header, rows, "lrrrrl", meanings=words.meanings([request]), sortable=True).pruned(),
            self._gap_sentence(widest),
        ]

        def figure(view: "View") -> "Figure":
            (whole,) = self.subject.estimates([request], None)
            about = request, self.column, list(map(shown, self.names)), estimates, self.confidence
            return figures.intervals.ranked(*about, view, overall=None if request.metric.uses_size else whole.value)

        return Section(blocks, f"By {self.column}: {request.title}, {ranking}", figures={"groups": figure})

    def _gap_sentence(self, widest: Gap) -> str:
        if math.isnan(widest.value):
            return f"There is no gap to measure: {widest.reason}."
        text = f"The largest gap is {decimal(widest.value)}, between {shown(widest.highest)} and {shown(widest.lowest)}"
        if not math.isnan(widest.low):
            verdict = "more than chance explains" if widest.low > 0 else "which chance could explain"
            text += f" ({words.interval_heading(self.confidence)} {words.span(widest)}), {verdict}"
        return f"{text}; it {widest.reason}." if widest.reason else f"{text}."

    def data(self) -> dict[str, Any]:
        names = [request.name for request in self.requests]
        order = worst_first(self.requests[0].metric, self.estimates[0])
        groups = [
            {
                "group": self.names[i],
                "n": self.sizes[i],
                "metrics": words.estimates_data(names, (e[i] for e in self.estimates)),
            }
            for i in order
        ]
        fair = {"fairness": words.estimates_data(self.fair, self.fair.values())} if self.fair else {}
        return {"gaps": words.estimates_data(names, self.gaps), **fair, "groups": groups}


def group_heading(columns: Mapping[str, str]) -> str:
    return ", ".join(shown(name) for role, name in columns.items() if role.startswith("by:")) or "group"
