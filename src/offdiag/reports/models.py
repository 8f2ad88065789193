"""The report on several models of any kind."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from typing import Any, ClassVar, TypeVar

from offdiag.errors import InputError, plural
from offdiag.intervals.analysis import OfEachClass
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.paired import Paired
from offdiag.intervals.picked import worst_first
from offdiag.intervals.requirements import Check
from offdiag.metrics.formulas.accuracy import coverage
from offdiag.metrics.request import Request, requests_in
from offdiag.options import ReportOptions
from offdiag.render.document import Block, Maker, Named, PageBlock, Panel, Section, Table
from offdiag.reports import interval_figures, words
from offdiag.reports.checks import check_models
from offdiag.reports.class_changes import ClassChanges, ClassesOfModels
from offdiag.reports.findings import Chapter, Findings
from offdiag.reports.groups import MOST_GROUP_ROWS, GroupFindings, group_heading
from offdiag.reports.panels import group_panels
from offdiag.reports.periods import findings_by_group
from offdiag.reports.words import decimal, joined, shown

_MOST_IN_FULL = 4
_Paired = TypeVar("_Paired", bound=Paired[Any])


class ModelFindings(Findings[_Paired]):
    """A verdict, each model's metrics, their paired differences, and the groups. The first metric decides."""

    kind = "comparison"
    heading = "Comparison"
    further_scopes = ("difference",)
    noun: ClassVar[str] = "model"
    of_one: ClassVar[type[Findings[Any]]]
    """The findings on one such model, which say what a metric's bare name stands for."""
    number: Callable[[float], str] = staticmethod(decimal)

    def __init__(self, analysis: _Paired, options: ReportOptions, baseline: str | None = None) -> None:
        super().__init__(analysis, options)
        self.lead, self.models = self.requests[0], [Named(shown(name), "model") for name in analysis.names]
        if self.lead.metric.best is None and len(self.models) > 1:
            raise InputError(
                f"{self.lead.name} has no better or worse, so it cannot come first and decide a comparison."
            )
        self.of_each = [member.estimates(self.requests, self.confidence) for member in analysis.each]
        self.leads = [found[0] for found in self.of_each]
        self.ranked = worst_first(self.lead.metric, self.leads, reverse=True)
        self.named_baseline = None if baseline is None else analysis.place_of(baseline)
        usual = 0 if len(self.models) == 2 else self.ranked[0]
        self.baseline = usual if self.named_baseline is None else self.named_baseline
        self.rivals = [place for place in self.ranked if place != self.baseline]
        self._differences: dict[tuple[int, int], list[Estimate]] = {}

    @classmethod
    def usual_metrics(cls, analysis: _Paired) -> str:
        return cls.of_one.usual_metrics(analysis.each[0])

    @classmethod
    def shown_as(cls, request: Request, analysis: _Paired) -> Request:
        return cls.of_one.shown_as(request, analysis.each[0])

    def size(self) -> str:
        return f"{plural(len(self.models), self.noun)} on {words.items(self.analysis)}"

    def coverage(self) -> None:
        return None

    @cached_property
    def coverages(self) -> list[float]:
        if not (self.classes.outside or self.counted.set_aside.has_unanswered):
            return [1.0 if self.analysis.n else math.nan] * len(self.models)
        return [member.score(Request(coverage)) for member in self.analysis.each]

    def context(self) -> list[str]:
        return [] if self.classes.positive is None else [f"The positive class is {self.called[self.classes.positive]}."]

    def differences(self, model: int, baseline: int) -> list[Estimate]:
        if (model, baseline) not in self._differences:
            confidence = self.confidence or Confidence()  # the verdict needs one, shown or not
            self._differences[model, baseline] = self.analysis.differences(self.requests, model, baseline, confidence)
        return self._differences[model, baseline]

    def _pair(self, one: int, other: int) -> tuple[int, int]:
        """Two models as a model and its baseline, in the way that the report shows them if it does."""
        return (one, other) if other == self.baseline else (other, one)

    def _differ(self, one: int, other: int) -> bool:
        best, (first, second) = float(self.lead.metric.best or 0), (self.leads[one], self.leads[other])
        if (first.value - best) * (second.value - best) < 0:  # they miss the best value on opposite sides
            near, far = sorted((first, second), key=lambda found: abs(found.value - best))
            return bool(
                min(abs(far.low - best), abs(far.high - best)) > max(abs(near.low - best), abs(near.high - best))
            )
        difference = self.differences(*self._pair(one, other))[0]
        return self.analysis.differ_clearly(self.lead, difference, one, other, self.confidence or Confidence())

    def verdict(self) -> str:
        (best, *others), title, names = self.ranked, self.lead.title, self.models
        if not others:
            return "No verdict: there is nothing to compare with."
        if undefined := [i for i in self.ranked if not math.isfinite(self.leads[i].value)]:
            reason = self.leads[undefined[0]].reason
            state = decimal(self.leads[undefined[0]].value)
            return f"No verdict: {title} is {state} for {joined(names[i] for i in undefined)} ({reason})."
        if math.isnan((found := self.differences(*self._pair(best, others[0]))[0]).low):
            return f"No verdict: {found.reason}."
        level, top = [other for other in others if not self._differ(best, other)], self.number(self.leads[best].value)
        if len(others) == 1:
            scores, loser = f"{title} {top} against {self.number(self.leads[others[0]].value)}", names[others[0]]
            if level:
                return f"There is no clear difference between {names[best]} and {loser}: {scores} could be chance."
            return f"{names[best]} is better than {loser}: {scores}, which is more than chance explains."
        start = f"{names[best]} has the {'lowest' if self.lead.metric.lower_is_better else 'highest'} {title}, {top}"
        if not level:
            return f"{start}, and is clearly better than every other {self.noun}."
        rest = f" It is clearly better than the other {len(others) - len(level)}." if len(level) < len(others) else ""
        return f"{start}, with no clear difference from {joined(names[i] for i in level)}.{rest}"

    def sections(self) -> list[Section]:
        each = Section(self._each_model(), heading=f"Each {self.noun}", figures=self.figures())
        return [
            Section([self.verdict()], leads=True),
            each,
            Section([], on_page=self._to_look_up),
            *([self._paired()] if self.rivals else ()),
        ]

    def figures(self) -> dict[str, Maker]:
        about = self.lead, self.noun, self.models, self.leads, self.confidence
        return {"models": lambda view: interval_figures.ranked(*about, view, best_first=True)}

    def about(self, model: int) -> dict[str, str]:
        """Further columns before a model's metrics, by their headings."""
        return {}

    def yardsticks(self) -> dict[str, list[Estimate]]:
        """Further rows below the models."""
        return {}

    def notes(self) -> list[Block]:
        """Sentences below that table."""
        return [
            f"Note on {request.title} of {self.models[i]}: {found.reason}."
            for i in self.ranked
            for request, found in zip(self.requests, self.of_each[i], strict=True)
            if found.reason
        ]

    def _each_model(self) -> list[Block]:
        headings, shows_coverage = list(self.about(0)), any(share < 1 for share in self.coverages)
        entries = [
            (
                [self.models[i], *self.about(i).values()],
                self.of_each[i],
                decimal(self.coverages[i]) if shows_coverage else "",
            )
            for i in self.ranked
        ]
        entries += [([name, *[""] * len(headings)], found, "") for name, found in self.yardsticks().items()]
        rows = [
            [*first, self.number(lead.value), self._span(lead), *(self.number(e.value) for e in rest), last]
            for first, (lead, *rest), last in entries
        ]
        titles = [request.title for request in self.requests]
        header = [self.noun, *headings, titles[0], words.interval_heading(self.confidence), *titles[1:], "coverage"]
        table = Table(
            header, rows, "l" + "r" * (len(header) - 1), meanings=words.meanings(self.requests), sortable=True
        )
        return [table.pruned(), *self.notes()]

    def _span(self, found: Estimate) -> str:
        return "" if math.isnan(found.low) else f"{self.number(found.low)} to {self.number(found.high)}"

    def test_columns(self, model: int) -> dict[str, str]:
        """Among three or more models, what a test says of one against the baseline, by the columns' headings."""
        return {}

    def test_sentences(self) -> list[Block]:
        """What follows the table of differences."""
        return []

    def _signed(self, found: Estimate) -> list[str]:
        return [decimal(found.value, signed=True), words.span(found, signed=True) if self.confidence else ""]

    def _paired(self) -> Section:
        """Two models differ on each metric; of more, each differs from the baseline on the first."""
        theirs, interval = self.models[self.baseline], words.interval_heading(self.confidence)
        if len(self.rivals) == 1:
            title, axis = f"{self.models[self.rivals[0]]} minus {theirs}, on the same items", "Difference"
            named = list(
                zip((r.title for r in self.requests), self.differences(self.rivals[0], self.baseline), strict=True)
            )
            header, rows = ["metric", "difference", interval], [[name, *self._signed(found)] for name, found in named]
        else:
            title, axis = f"Each {self.noun} minus {theirs}, on the same items", f"Difference in {self.lead.title}"
            named = [(self.models[i], self.differences(i, self.baseline)[0]) for i in self.rivals]
            tests = list(map(self.test_columns, self.rivals))
            header = [self.noun, self.lead.title, interval, *tests[0]]
            rows = [
                [name, *self._signed(found), *test.values()] for (name, found), test in zip(named, tests, strict=True)
            ]
        figure: dict[str, Maker] = {
            "differences": lambda _: interval_figures.differences(title, axis, named, self.confidence)
        }
        return Section(
            [Table(header, rows, "l" + "r" * (len(header) - 1)).pruned(), *self.test_sentences()], title, figures=figure
        )

    def parts(self) -> list[Chapter]:
        return [*self._by_class(), *([_ModelsByGroup(self)] if self.analysis.is_grouped else ())]

    def _by_class(self) -> list[Chapter]:
        """The leading rival against the baseline. Of two classes, the metrics say it all."""
        if not self.rivals:
            return []
        new, old = self.analysis.each[self.rivals[0]], self.analysis.each[self.baseline]
        if not (isinstance(new, OfEachClass) and isinstance(old, OfEachClass) and len(new.listed_classes) > 2):
            return []
        changes = ClassChanges.of_samples(new, old, requests_in(new.usual_of_class)[0], self.called, self.confidence)
        return [ClassesOfModels(replace(changes, headings=(self.models[self.baseline], self.models[self.rivals[0]])))]

    def panels(self) -> list[PageBlock]:
        each, blocks = self.analysis.each, list[PageBlock]()
        for place, name in enumerate(self.models):
            blocks.append(Panel(name, self.of_one.of_part(each[place], None, self.names, name)))
        return blocks + (group_panels(self.analysis, [], None, self._of_group) if self.analysis.is_grouped else [])

    @property
    def _shown_in_full(self) -> list[int]:
        return [self.baseline, *self.rivals[: _MOST_IN_FULL - 1]]

    def _of_group(self, part: _Paired, rest: _Paired, name: str) -> list[PageBlock]:
        own = {i: self.of_one.of_part(part.each[i], rest.each[i], self.names, name) for i in self._shown_in_full}
        return [block for i, blocks in own.items() if blocks for block in (f"With {self.models[i]}:", *blocks)]

    def _to_look_up(self) -> list[PageBlock]:
        return [
            block
            for i in self._shown_in_full
            for block in self.of_one.to_look_up(self.analysis.each[i], self.names, self.models[i])
        ]

    @cached_property
    def groups(self) -> list[GroupFindings]:
        shown = self.requests if self.asked else self.requests[:1]
        return [findings_by_group(member, shown, self.confidence) for member in self.analysis.each if member.is_grouped]

    def checks(self) -> list[Check]:
        return [
            check_models(self.analysis, each, self.named_baseline or 0, self.confidence) for each in self.requirements
        ]

    def model_data(self, model: int) -> dict[str, Any]:
        metrics = words.estimates_data(self.requests, self.of_each[model])
        groups = self.groups[model].data() if self.groups else {}
        return {"model": self.analysis.names[model], "coverage": self.coverages[model], "metrics": metrics, **groups}

    def pair_data(self, model: int, baseline: int) -> dict[str, Any]:
        differences = words.estimates_data(self.requests, self.differences(model, baseline))
        return {
            "model": self.analysis.names[model],
            "baseline": self.analysis.names[baseline],
            "differences": differences,
        }

    def data(self) -> dict[str, Any]:
        pairs = (self._pair(*pair) for pair in combinations(range(len(self.models)), 2))
        return {
            "verdict": self.verdict(),
            "models": list(map(self.model_data, self.ranked)),
            "comparisons": [self.pair_data(*pair) for pair in pairs],
        }


class _ModelsByGroup:
    """Each model's groups, and in each group the leading rival's difference from the baseline."""

    def __init__(self, of: ModelFindings[Any]) -> None:
        self.of, self.names = of, of.counted.group_names
        pairs = [(of.analysis.group(i), rival) for rival in of.rivals[:1] for i in range(len(self.names))]
        self.differences = [
            group.differences([of.lead], rival, of.baseline, of.confidence)[0] for group, rival in pairs
        ]

    def sections(self) -> list[Section]:
        of = self.of
        sections = [
            replace(s, title=f"{of.models[i]}. {s.title}", heading=f"{of.models[i]}. {s.heading or s.title}")
            for i in of.ranked
            for s in of.groups[i].sections()
            if s.blocks
        ]
        if not self.differences:
            return sections
        order, column = worst_first(of.lead.metric, self.differences)[:MOST_GROUP_ROWS], group_heading(of.counted)
        called = words.group_names(self.names)
        rows = [
            [called[i], decimal((e := self.differences[i]).value, signed=True), words.span(e, signed=True)]
            for i in order
        ]
        table = Table(
            [column, of.lead.title, words.interval_heading(of.confidence)], rows, "lrr", sortable=True
        ).pruned()
        return [
            Section([table], f"By {column}: {of.models[of.rivals[0]]} minus {of.models[of.baseline]}, worst first"),
            *sections,
        ]

    def data(self) -> dict[str, Any]:
        of = self.of
        pair = (
            {"model": of.analysis.names[of.rivals[0]], "baseline": of.analysis.names[of.baseline]} if of.rivals else {}
        )
        return {
            "groups": [
                {"group": name, "comparisons": [{**pair, "differences": words.estimates_data([of.lead], [found])}]}
                for name, found in zip(self.names, self.differences, strict=False)
            ]
        }
