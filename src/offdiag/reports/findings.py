"""The one builder of reports. A kind says what it found; what every report says is added here."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Generic, Protocol, TypeAlias, TypeVar

from offdiag.errors import InputError, plural
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.requirements import GROUP_SCOPES, Check, Requirement, refuse_hidden_abstentions, requirements_in
from offdiag.labels.classes import IGNORED
from offdiag.labels.counted import SIZES
from offdiag.labels.names import read_names
from offdiag.metrics.formulas.accuracy import coverage
from offdiag.metrics.request import Request, requests_in
from offdiag.options import ReportOptions, refuse_others
from offdiag.render.document import Caution, Document, PageBlock, Section
from offdiag.reports import words
from offdiag.reports.baseline import BaselineFindings, analysis_of, difference
from offdiag.reports.checks import check
from offdiag.reports.panels import group_panels
from offdiag.reports.periods import findings_by_group
from offdiag.reports.report import Report
from offdiag.reports.words import decimal, joined, shown
from offdiag.sources.spellings import Label

_Analysis = TypeVar("_Analysis", bound=Analysis)
Requirable: TypeAlias = Callable[[Request, Confidence | None], Estimate]
"""A figure that is no metric. The request only holds the class that was named with it."""

_COVERAGE = Request(coverage)


class Chapter(Protocol):
    """Some further findings, in words and as data."""

    def sections(self) -> Sequence[Section]: ...
    def data(self) -> Mapping[str, Any]: ...


class Findings(ABC, Generic[_Analysis]):
    """A report opens with how the rows were read, and ends with the groups and the requirements."""

    kind: ClassVar[str]
    """What the JSON calls the report."""
    heading: ClassVar[str]
    """The first words of its title."""
    has_classes: ClassVar[bool] = True
    """Whether the result has classes, which `names=` can rename."""
    has_shares: ClassVar[bool] = True
    """Whether it can show a share of items, which a `method=` could be for."""
    has_areas: ClassVar[bool] = False
    """Whether it can show a ROC AUC."""
    further_scopes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, analysis: _Analysis, options: ReportOptions) -> None:
        takes = [name for name in ReportOptions.__annotations__ if name != "names" or self.has_classes]
        refuse_others({name: value for name, value in options.items() if value is not None}, takes, "This report")
        self.analysis, self.counted, self.classes = analysis, analysis.counted, analysis.classes
        self.confidence = Confidence.optional(options.get("level", 0.95), options.get("method"), options.get("seed", 0))
        if self.confidence and self.confidence.is_binomial and (not analysis.design.is_simple or not self.has_shares):
            raise InputError(
                f"The {self.confidence.method} interval is for a share of independent items, and this report has "
                "none. Leave method= (--method) out."
            )
        if self.confidence and self.confidence.method == "delong" and not self.has_areas:
            raise InputError(
                "The delong interval is for a ROC AUC, and this report has none. Leave method= (--method) out."
            )
        self.names, name_files = read_names(options.get("names"), self.classes.proper)
        self.inputs = [*self.counted.origin.paths, *name_files]
        self.asked = None if (metrics := options.get("metrics")) is None else requests_in(metrics)
        self.earlier = None if (baseline := options.get("baseline")) is None else analysis_of(baseline, analysis)
        self.inputs += self.earlier.counted.origin.paths if self.earlier else ()
        scopes = (
            *self.further_scopes,
            *(["difference"] if self.earlier else ()),
            *(GROUP_SCOPES if analysis.is_grouped else ()),
        )
        self.requirements = (
            requirements_in(require, scopes=scopes, shown=self.known_requests(), figures=self.further_figures())
            if (require := options.get("require"))
            else []
        )
        refuse_hidden_abstentions(analysis, self.requirements)

    @classmethod
    @abstractmethod
    def usual_metrics(cls, analysis: _Analysis) -> str:
        """What is shown unless `metrics=` says otherwise."""

    def known_requests(self) -> list[Request]:
        """What a requirement can name besides the catalogue's names: a user's metrics, and the titles of the usual."""
        return [*(self.asked or ()), *requests_in(self.usual_metrics(self.analysis))]

    def further_figures(self) -> Mapping[str, Requirable]:
        """What else it prints that can be required, by name."""
        return {}

    @classmethod
    def shown_as(cls, request: Request, analysis: _Analysis) -> Request:
        """What stands for a metric that was named without the class or the average that it needs."""
        return request

    @cached_property
    def requests(self) -> list[Request]:
        shown = (self.shown_as(r, self.analysis) for r in self.asked or requests_in(self.usual_metrics(self.analysis)))
        return list({request.name: request for request in shown}.values())

    @cached_property
    def estimates(self) -> list[Estimate]:
        return self.analysis.estimates(self.requests, self.confidence)

    @cached_property
    def called(self) -> dict[Label, str]:
        return words.display_names(self.classes.labels, self.names)

    @abstractmethod
    def size(self) -> str:
        """The end of the title, such as "165 items, 2 classes"."""

    @cached_property
    def title(self) -> str:
        return f"{self.heading}{words.of_origin(self.counted.origin)}: {self.size()}"

    @property
    def subject(self) -> str:
        """What the subjects are called."""
        return "subject"

    def context(self) -> list[str]:
        """What else the opening paragraph says."""
        return []

    def cautions(self) -> list[Caution]:
        """What follows that paragraph, and reaches the reader of every format."""
        return []

    @abstractmethod
    def sections(self) -> list[Section]: ...

    def data(self) -> dict[str, Any]:
        return {"metrics": words.estimates_data(self.requests, self.estimates)}

    def parts(self) -> list[Chapter]:
        """What follows the sections. The groups show the metrics that were asked for, or else the first."""
        shown = self.requests if self.asked else self.requests[:1]
        return [findings_by_group(self.analysis, shown, self.confidence)] if self.analysis.is_grouped else []

    @classmethod
    def of_part(cls, part: _Analysis, rest: _Analysis | None, names: Mapping[Any, str], title: str) -> list[PageBlock]:
        """On a page, what one group or model shows besides its metrics."""
        return []

    @classmethod
    def to_look_up(cls, analysis: _Analysis, names: Mapping[Any, str], whose: str) -> list[PageBlock]:
        """On the page of several models, what a class opens to for one of them."""
        return []

    def panels(self) -> list[PageBlock]:
        if not self.analysis.is_grouped:
            return []
        return group_panels(
            self.analysis,
            self.requests,
            self.confidence,
            lambda part, rest, name: self.of_part(part, rest, self.names, name),
        )

    def checks(self) -> list[Check]:
        return list(map(self.checked, self.requirements))

    def checked(self, requirement: Requirement) -> Check:
        if figure := self.further_figures().get(requirement.figure or ""):
            return requirement.check(figure(requirement.request, self.confidence or Confidence()))
        if self.earlier and requirement.scope == "difference":
            needed = (self.confidence or Confidence()) if requirement.end else None
            return requirement.check(difference(self.analysis, self.earlier, requirement.request, needed))
        return check(self.analysis, requirement, self.confidence)

    def coverage(self) -> float | None:
        """The share of items that were answered, if some were set aside for want of an answer."""
        return self.analysis.score(_COVERAGE) if self.counted.set_aside.has_unanswered else None

    def report(self) -> Report:
        opening = [*filter(None, [" ".join(self._opening())]), *self.cautions()]
        sections, parts = [Section(opening)] if opening else [], self.parts()
        rest = [*self.sections(), *(section for part in parts for section in part.sections())]
        if self.earlier:
            parts.append(
                BaselineFindings(
                    self.analysis, self.earlier, self.requests, self.estimates, self.called, self.confidence
                )
            )
            # Its pictures stay behind the result's own, of which the first is the usual one.
            sections += [replace(each, figures={}, on_page=each.page_blocks) for each in parts[-1].sections()]
            rest += [Section([], on_page=tuple, figures=each.figures) for each in parts[-1].sections()]
        sections += [*rest, Section([], heading="One by one", on_page=self.panels)]

        def details() -> dict[str, Any]:
            found = self._common_data()
            for more in (self.data(), *(part.data() for part in parts)):
                found |= {
                    **more,
                    **(
                        {"metrics": {**found["metrics"], **more["metrics"]}} if "metrics" in found.keys() & more else {}
                    ),
                }
            return found

        return Report(Document(self.title, sections), details, self.checks(), self.inputs)

    @property
    def row(self) -> str:
        """What is set aside."""
        return "row"

    def _opening(self) -> list[str]:
        lines = words.provenance(self.counted.origin, self.counted.set_aside, self.analysis.item_count, self.row)
        if (answered := self.coverage()) is not None:
            lines.append(f"Coverage is {decimal(answered)}; metrics are for that share.")
        if IGNORED in self.classes.others:
            lines.append(f"To predict an ignored label is a miss; those are under {IGNORED}, which is no class.")
        if (subjects := self.analysis.design.subject_count) is not None:
            lines.append(f"Intervals go by {self.subject}, of which there are {subjects:,}.")
        if strata := self.analysis.design.strata:
            weights = (
                ", and each item counts for its stratum's size over the number sampled"
                if SIZES in self.counted.facts
                else ""
            )
            lines.append(f"The sample has {plural(len(strata.sampled), 'stratum', 'strata')}{weights}.")
        lines += self.context()
        if self.names and (unnamed := [label for label in self.classes.proper if label not in self.names]):
            lines.append(f"No name was given for {joined(map(shown, unnamed))}.")
        return lines

    def _common_data(self) -> dict[str, Any]:
        origin, answered = self.counted.origin, self.coverage()
        named = [{"label": label, "name": name} for label, name in self.names.items()]
        return {
            "kind": self.kind,
            "source": origin.name,
            "columns": dict(origin.columns),
            "set_aside": self.counted.set_aside.counts(),
            "level": self.confidence and self.confidence.level,
            "notes": origin.notes,
            "n": self.analysis.n,
            **({} if answered is None else {"coverage": answered}),
            **({"labels": self.classes.labels, "positive": self.classes.positive} if self.has_classes else {}),
            **({"names": named} if named else {}),
        }
