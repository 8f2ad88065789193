"""The report on several models."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

from offdiag.errors import InputError, plural
from offdiag.inference.comparison import Models
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.gaps import worst_first
from offdiag.inference.gates import refuse_hidden_abstentions, requirements_in
from offdiag.metrics.request import IntoMetric, requests_in
from offdiag.render.document import Block, Document, Maker, Section, Table
from offdiag.reports import figures, words
from offdiag.reports.classification import averaged_if_needed
from offdiag.reports.groups import check_each
from offdiag.reports.report import Report
from offdiag.reports.verdicts import verdict_on
from offdiag.reports.words import amount, decimal, joined, shown

if TYPE_CHECKING:
    from offdiag.render.figures import Figure, View

_WITH_POSITIVE, _WITHOUT_POSITIVE = "accuracy,recall,precision,f1,mcc", "accuracy,macro_f1,mcc"
_CHANGES_SHOWN = 5


def comparison_report(
    subject: Models,
    metrics: IntoMetric | Iterable[IntoMetric] | None,
    baseline: int | None,
    require: str | Iterable[str],
    names: Mapping[Any, str],
    confidence: Confidence | None,
) -> Report:
    requirements = requirements_in(require, scopes=("difference",), set_aside=subject.set_aside)
    if subject.classes.has_abstentions and all(subject.overlooks_abstentions(r.request) for r in requirements):
        refuse_hidden_abstentions(requirements)
    findings = Findings(subject, metrics, baseline, names, confidence)
    checks, first = [], baseline or 0
    for requirement in requirements:
        if requirement.scope is None:
            checks += check_each(dict(zip(subject.names, subject.each, strict=True)), [requirement], confidence)
            continue
        needed = (confidence or Confidence()) if requirement.end else None
        others = [place for place in range(len(subject.names)) if place != first]
        found = (
            (
                f" of {shown(subject.names[i])} against {shown(subject.names[first])}",
                subject.differences([requirement.request], i, first, needed)[0],
            )
            for i in others
        )
        checks.append(requirement.check_each(found))
    title = f"Comparison{words.of_origin(subject.origin)}: {len(subject.names)} models on {words.items(subject.tally)}"
    return Report(Document(title, findings.sections()), findings.data, checks, subject.origin.paths)


class Findings:
    def __init__(
        self,
        subject: Models,
        metrics: IntoMetric | Iterable[IntoMetric] | None,
        baseline: int | None,
        names: Mapping[Any, str],
        confidence: Confidence | None,
    ) -> None:
        self.subject, self.names, self.confidence = subject, names, confidence
        has_positive = subject.classes.positive is not None
        default = _WITH_POSITIVE if has_positive else _WITHOUT_POSITIVE
        self.requests = averaged_if_needed(requests_in(default if metrics is None else metrics), has_positive)
        self.lead = self.requests[0]
        if self.lead.metric.best is None:
            raise InputError(
                f"{self.lead.name} has no better or worse, so it cannot come first and decide a comparison."
            )
        self.models = [shown(name) for name in subject.names]
        self.called = words.display_names(subject.classes.labels, names)
        self.estimates = [model.estimates(self.requests, confidence) for model in subject.each]
        self.ranked = worst_first(self.lead.metric, [found[0] for found in self.estimates], reverse=True)
        self.baseline = baseline if baseline is not None else 0 if len(self.models) == 2 else self.ranked[0]
        self._differences: dict[tuple[int, int], list[Estimate]] = {}

    def differences(self, model: int, baseline: int) -> list[Estimate]:
        if (model, baseline) not in self._differences:
            confidence = self.confidence or Confidence()  # the verdict needs one, shown or not
            self._differences[model, baseline] = self.subject.differences(self.requests, model, baseline, confidence)
        return self._differences[model, baseline]

    def _span(self, estimate: Estimate) -> str:
        return words.span(estimate, signed=True) if self.confidence else ""

    def _is_clear(self, model: int, other: int) -> bool:
        """Whether two models differ, allowing for all the pairs that could have been picked."""
        confidence, pairs = self.confidence or Confidence(), math.comb(len(self.models), 2)
        found = self.differences(*((model, other) if other == self.baseline else (other, model)))[0]
        margin = found.value - found.low if found.value > 0 else found.high - found.value
        if self.lead.name in ("accuracy", "error_rate"):
            return abs(found.value) > margin and self.subject.test(model, other).holm_p_value < 1 - confidence.level
        return abs(found.value) > margin * confidence.for_family(pairs).z / confidence.z

    def verdict(self) -> str:
        best, *others = self.ranked
        title, values = self.lead.title, [found[0] for found in self.estimates]
        if undefined := [i for i in self.ranked if math.isnan(values[i].value)]:
            models = joined(self.models[i] for i in undefined)
            return f"No verdict: {title} is undefined for {models} ({values[undefined[0]].reason})."
        found = self.differences(*((best, others[0]) if others[0] == self.baseline else (others[0], best)))[0]
        if math.isnan(found.low):
            return f"No verdict: {found.reason}."
        return verdict_on(self.lead, self.models, [e.value for e in values], self.ranked, self._is_clear)

    def sections(self) -> list[Section]:
        rival = next(i for i in self.ranked if i != self.baseline)
        paired = self._two(rival) if len(self.models) == 2 else self._several()
        return [
            Section(self._context()),
            Section([self.verdict()], leads=True),
            Section(self._scores(), heading="Each model", figures={"models": self._models_figure}),
            replace(paired, figures={"differences": lambda _: self._differences_figure(paired.title)}),
            self._changes(rival),
        ]

    def _models_figure(self, view: "View") -> "Figure":
        leads = [found[0] for found in self.estimates]
        return figures.intervals.ranked(self.lead, "model", self.models, leads, self.confidence, view, best_first=True)

    def _differences_figure(self, title: str) -> "Figure":
        others = {i: self.differences(i, self.baseline) for i in self.ranked if i != self.baseline}
        if len(others) > 1:
            named = [(self.models[i], found[0]) for i, found in others.items()]
            return figures.intervals.differences(title, f"Difference in {self.lead.title}", named, self.confidence)
        named = list(zip((request.title for request in self.requests), *others.values(), strict=True))
        return figures.intervals.differences(title, "Difference", named, self.confidence)

    def _context(self) -> list[Block]:
        subject, classes = self.subject, self.subject.classes
        lines = words.provenance(subject.origin, subject.set_aside, subject.rows)
        if classes.positive is not None:
            lines.append(f"The positive class is {self.called[classes.positive]}.")
        if classes.has_abstentions:
            lines.append("An abstention counts as wrong, for every model; coverage is the share answered.")
        if "cluster" in subject.tally.keys:
            lines.append(
                f"Intervals and tests go by subject, of which there are {len(subject.tally.keys['cluster'].levels):,}."
            )
        actual = subject.each[0].matrix.actual[: len(classes.proper)]
        warnings: list[Block] = []
        predicted = sum(model.matrix.predicted for model in subject.each)
        if strays := [self.called[classes.labels[i]] for i, size in enumerate(actual) if not size and predicted[i]]:  # type: ignore[index]
            warnings.append(words.only_predicted(strays))
        return [" ".join(lines), *warnings] if lines else warnings

    def _scores(self) -> list[Block]:
        rows, notes = [], []
        for i in self.ranked:
            lead, *rest = self.estimates[i]
            coverage = (
                decimal(self.subject.coverage(i))
                if self.subject.classes.has_abstentions or self.subject.set_aside.has_unanswered
                else ""
            )
            rows.append(
                [
                    self.models[i],
                    decimal(lead.value),
                    words.span(lead),
                    *(decimal(e.value) for e in rest),
                    coverage,
                ]
            )
            notes += [
                f"Note on {r.title} of {self.models[i]}: {e.reason}."
                for r, e in zip(self.requests, self.estimates[i], strict=True)
                if e.reason
            ]
        header = [
            "model",
            self.lead.title,
            words.interval_heading(self.confidence),
            *(r.title for r in self.requests[1:]),
            "coverage",
        ]
        table = Table(
            header, rows, "l" + "r" * (len(header) - 1), meanings=words.meanings(self.requests), sortable=True
        )
        return [table.pruned(), *notes]

    def _two(self, model: int) -> Section:
        found, test = self.differences(model, self.baseline), self.subject.test(model, self.baseline)
        rows = [
            [request.title, decimal(e.value, signed=True), self._span(e)]
            for request, e in zip(self.requests, found, strict=True)
        ]
        mine, theirs = self.models[model], self.models[self.baseline]
        blocks: list[Block] = [
            Table(["metric", "difference", words.interval_heading(self.confidence)], rows, "lrr").pruned(),
            f"{mine} fixed {plural(test.fixed, 'item')} that {theirs} got wrong, and broke {amount(test.broke)} "
            f"that it got right ({test.method}: {words.p_value(test.p_value)}).",
        ]
        return Section(blocks, f"{mine} minus {theirs}, on the same items")

    def _several(self) -> Section:
        rows = []
        for i in (i for i in self.ranked if i != self.baseline):
            lead, test = self.differences(i, self.baseline)[0], self.subject.test(i, self.baseline)
            counts = (
                amount(test.fixed),
                amount(test.broke),
                words.p_value(test.holm_p_value).removeprefix("p ").removeprefix("= "),
            )
            rows.append([self.models[i], decimal(lead.value, signed=True), self._span(lead), *counts])
        header = ["model", self.lead.title, words.interval_heading(self.confidence), "fixed", "broke", "p"]
        q, theirs = self.subject.cochran_q, self.models[self.baseline]
        blocks: list[Block] = [
            Table(header, rows, "lrrrrr").pruned(),
            f"Fixed are the items that a model gets right and {theirs} wrong; broke, the reverse. p is McNemar's for "
            f"equal accuracy, with Holm's correction for all {math.comb(len(self.models), 2)} pairs. "
            f"That all are equally accurate has {words.p_value(q.p_value)} (Cochran's Q {q.statistic:,.1f}).",
        ]
        return Section(blocks, f"Each model minus {theirs}, on the same items")

    def _changes(self, model: int) -> Section:
        rows = [
            [
                self.called[c.actual],
                self.called[c.predicted],
                amount(c.before),
                amount(c.after),
                ("+" if c.after > c.before else "") + amount(c.after - c.before),
            ]
            for c in self.subject.changes(model, self.baseline, _CHANGES_SHOWN)
        ]
        table = Table(["actual", "predicted", self.models[self.baseline], self.models[model], "change"], rows, "llrrr")
        new, old = self.subject.each[model], self.subject.each[self.baseline]
        title = f"{self.models[model]} minus {self.models[self.baseline]}, cell by cell"
        plots: dict[str, Maker] = {
            "changes": lambda view: figures.matrix.difference(new, old.cells(), self.names, title, view)
        }
        if not rows:
            return Section([], on_page=tuple, figures=plots)
        return Section([table], "The errors that changed most", f"The errors that changed: {title}", figures=plots)

    def data(self) -> dict[str, Any]:
        subject, names = self.subject, [request.name for request in self.requests]
        pairs = [(a, b) if b == self.baseline else (b, a) for a, b in combinations(range(len(self.models)), 2)]
        return {
            "kind": "comparison",
            **words.source_data(subject.origin, subject.set_aside, self.confidence),
            "n": subject.n,
            "labels": subject.classes.labels,
            **words.names_data(self.names),
            "positive": subject.classes.positive,
            "verdict": self.verdict(),
            "tests": {
                "cochran_q": subject.cochran_q.statistic,
                "cochran_q_p_value": subject.cochran_q.p_value,
            },
            "models": [
                {
                    "model": subject.names[i],
                    "coverage": subject.coverage(i),
                    "metrics": words.estimates_data(names, self.estimates[i]),
                }
                for i in self.ranked
            ],
            "comparisons": [self._pair_data(model, baseline, names) for model, baseline in pairs],
        }

    def _pair_data(self, model: int, baseline: int, names: list[str]) -> dict[str, Any]:
        test = asdict(self.subject.test(model, baseline))
        return {
            "model": self.subject.names[model],
            "baseline": self.subject.names[baseline],
            "differences": words.estimates_data(names, self.differences(model, baseline)),
            "test_method": test.pop("method"),
            "tests": test,
            "changes": [change._asdict() for change in self.subject.changes(model, baseline, 2 * _CHANGES_SHOWN)],
        }
