"""What every result has, whatever its kind: its size, its groups, adding, equality, saving and a report."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar, Unpack, cast

from offdiag.errors import InputError, if_defined, listing, plural
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.estimator import refuse_other_method
from offdiag.intervals.gaps import Gap, Summary, fairness, gap, summary_of
from offdiag.intervals.picked import Weakest, weakest_of, worst_first
from offdiag.intervals.trends import Trend, trend
from offdiag.labels.counted import Counted
from offdiag.labels.merging import column_names, merged, the_same
from offdiag.labels.reader import Reader
from offdiag.labels.set_aside import SetAside
from offdiag.metrics.request import IntoMetric, IntoMetrics, Request
from offdiag.options import AnyOptions, CommonReportOptions, Method, refuse_others
from offdiag.reports.findings import Findings
from offdiag.reports.report import Report
from offdiag.results.flat import Library, flat_scores, frame_of, named_requests
from offdiag.results.shown import Shown
from offdiag.sources.spellings import Spellings

_Analysis = TypeVar("_Analysis", bound=Analysis)
_Member = TypeVar("_Member", bound="Result[Any]")


@dataclass(frozen=True)
class Kind:
    """How one type of result is read and analysed. A subclass of `Result` registers by having one."""

    name: str
    """What saved files call it."""
    reader: type[Reader]
    analysis: Callable[[Counted], Any]
    command: str
    """The command that reads its saved counts."""
    is_computed: bool = True
    """Whether it comes from rows that can be counted in batches."""


KINDS: dict[str, type["Result[Any]"]] = {}


class Result(Shown, ABC, Generic[_Analysis]):
    """Counts, and all that is derived from them. A result never changes."""

    _kind: ClassVar[Kind]
    _findings: ClassVar[type[Findings[Any]]]
    _compares: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "_kind" in vars(cls):
            KINDS[cls._kind.name] = cls

    def __init__(self, counted: Counted) -> None:
        if not isinstance(counted, Counted):
            maker = "od.compare(actual, predictions)" if self._compares else f"{type(self).__name__}.compute(...)"
            raise InputError(f"Use {maker}, or for a finished matrix ConfusionMatrix.from_counts(counts).")
        self._counted = counted

    @classmethod
    def _reader(cls, options: Mapping[str, Any], *, in_batches: bool = False) -> Reader:
        if options:
            refuse_others(options, cls._kind.reader.option_names(compares=cls._compares), cls.__name__)
        return cls._kind.reader(cast(AnyOptions, options), compares=cls._compares, in_batches=in_batches)

    @classmethod
    def _computed(cls, actual: object, predicted: object, options: Mapping[str, Any]) -> Self:
        reader = cls._reader(options)
        return cls(reader.finish(reader.read(actual, predicted)))

    @classmethod
    def _loaded(cls, counted: Counted) -> Self:
        """The result in a saved file, which is trusted in nothing."""
        from offdiag.storage.layout import check_layout

        check_layout(counted, cls._kind.reader, compares=cls._compares)
        cls._kind.reader.check_total(counted)
        return cls(counted)

    def _as_saved(self) -> object:
        """What the user had in hand when this was saved."""
        return self

    @cached_property
    def _analysis(self) -> _Analysis:
        return cast(_Analysis, self._kind.analysis(self._counted))

    @property
    def n(self) -> float:
        """The number of items counted, or their total weight."""
        return self._analysis.n

    @property
    def set_aside(self) -> SetAside:
        """How many rows were `.missing`, `.ignored` or `.abstained`."""
        return SetAside(**self._counted.set_aside.counts())

    @property
    @if_defined
    def groups(self) -> "Groups[Self]":
        """The same result for each group of `by=`, and the gaps between them."""
        return Groups(self, type(self))

    def _requests(self, metrics: IntoMetrics | None) -> dict[str, Request]:
        return named_requests(self._findings.usual_metrics(self._analysis) if metrics is None else metrics)

    @abstractmethod
    def report(self, **options: Unpack[CommonReportOptions]) -> Report: ...

    def to_json(self) -> str:
        """The counts as the JSON text that `save` writes."""
        from offdiag.storage import document

        return document.dumps(self._kind.name, self._kind.reader.condensed(self._counted))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the counts as JSON, atomically, for `od.load` and the commands to read."""
        from offdiag.storage import document

        document.save(self._kind.name, self._kind.reader.condensed(self._counted), Path(path).expanduser())

    @classmethod
    def _total(
        cls, parts: Sequence["Result[Any]"], *, strictly: bool = False, spellings: Spellings | None = None
    ) -> Self:
        the_same((type(part).__name__ for part in parts), "their type")
        return cls(merged([part._counted for part in parts], cls._kind.reader, strictly=strictly, spellings=spellings))

    def __add__(self, other: Self) -> Self:
        """The counts of both sets of items, matched by label or id."""
        return self._total([self, other]) if isinstance(other, Result) else NotImplemented

    def __radd__(self, other: int) -> Self:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __eq__(self, other: object) -> bool:
        return self._counted.holds_the_same_as(other._counted) if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash((self._counted.classes.labels, self._counted.classes.positive))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._counted,)


class Groups(Shown, Mapping[Any, _Member]):
    """Each group's own result, by its name: a tuple where there are several `by` columns."""

    _usual_plot = "groups"

    def __init__(self, whole: Result[Any], member: type[_Member]) -> None:
        if not whole._counted.has("group"):
            raise InputError("There are no groups. Name them with by= when computing.")
        self._whole, self._member = whole, member
        self._positions = {name: position for position, name in enumerate(whole._counted.group_names)}

    def __getitem__(self, name: Any) -> _Member:
        return self._member(self._whole._counted.group(self._positions[name]))

    def __iter__(self) -> Iterator[Any]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __repr__(self) -> str:
        return f"Groups: {plural(len(self), 'group')} ({listing(self)})"

    def __add__(self, other: "Groups[_Member]") -> "Groups[_Member]":
        """The groups of both sets of items, matched by name."""
        return Groups(self._whole + other._whole, self._member) if isinstance(other, Groups) else NotImplemented

    def __radd__(self, other: int) -> Self:
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def intervals(
        self, metric: IntoMetric, *, level: float = 0.95, method: Method | None = None, seed: int = 0, **options: Any
    ) -> dict[Any, Estimate]:
        """Each group's estimate, the worst first. The arguments are those of `interval`."""
        request = Request.of(metric, **options)
        estimates, names = self._estimates(request, Confidence(level, method, seed)), list(self)
        return {names[position]: estimates[position] for position in worst_first(request.metric, estimates)}

    def gap(
        self, metric: IntoMetric, *, level: float = 0.95, method: Method | None = None, seed: int = 0, **options: Any
    ) -> Gap:
        """The `.highest` group minus the `.lowest`, with an interval that allows for the picking."""
        request, confidence = Request.of(metric, **options), Confidence(level, method, seed)
        return gap(self._whole._analysis, request, confidence, estimates=self._estimates(request, confidence))

    def weakest(self, metric: IntoMetric, *, level: float = 0.95, seed: int = 0, **options: Any) -> Weakest:
        """The worst group's `.name` and estimate, and whether it `.stands_out` by more than chance explains."""
        request, confidence = Request.of(metric, **options), Confidence(level, seed=seed)
        return weakest_of(list(self), self._estimates(request, confidence), request.metric, confidence)

    def trend(self, metric: IntoMetric, *, level: float = 0.95, seed: int = 0, **options: Any) -> Trend:
        """The change from one period or bin to the next, with the `.p_value` of there being none."""
        return trend(self._whole._analysis, Request.of(metric, **options), Confidence(level, seed=seed))

    def summary(self, metric: IntoMetric, **options: Any) -> Summary:
        """The `.mean` and `.standard_deviation` of the groups' values, as cross-validation's folds are reported."""
        return summary_of(self._whole._analysis.per_group([Request.of(metric, **options)], None)[0])

    def scores(self, metrics: IntoMetrics | None = None, *, prefix: str = "") -> dict[str, float]:
        """A flat dict with keys such as "north/accuracy". The arguments are those of a result's `scores`."""
        requests = self._whole._requests(metrics)
        columns = dict(zip(requests, self._whole._analysis.per_group(list(requests.values()), None), strict=True))
        return flat_scores(
            (
                ((*_parts(group), name), found[i].value)
                for i, group in enumerate(self)
                for name, found in columns.items()
            ),
            prefix,
        )

    def to_frame(
        self,
        library: Library = "pandas",
        *,
        metrics: IntoMetrics | None = None,
        level: float | None = 0.95,
        seed: int = 0,
    ) -> Any:
        """A row for each group: its name, its `n`, and each metric with the ends of its interval."""
        whole, requests = self._whole, self._whole._requests(metrics)
        found = whole._analysis.per_group(list(requests.values()), Confidence.optional(level, None, seed))
        parts = list(zip(*map(_parts, self), strict=True)) or [()]
        headings = column_names(whole._counted, "by") or ("group",)
        first = (
            dict(zip(headings, map(list, parts), strict=True))
            if len(headings) == len(parts)
            else {"group": list(map(str, self))}
        )
        first["n"] = whole._analysis.group_sizes().tolist()
        return frame_of(library, first, dict(zip(requests, found, strict=True)), with_ends=level is not None)

    def fairness(
        self, *, label: object = None, level: float = 0.95, method: Method | None = None, seed: int = 0
    ) -> dict[str, Gap]:
        """The gaps "demographic_parity", "equal_opportunity" and "equalised_odds", of the positive class or `label`."""
        confidence = Confidence(level, method, seed)
        if confidence.is_binomial:
            self._estimates(Request.of("selection_rate", label), confidence)
        return fairness(self._whole._analysis, label, confidence)

    def _estimates(self, request: Request, confidence: Confidence) -> list[Estimate]:
        estimates: list[Estimate] = self._whole._analysis.per_group([request], confidence)[0]
        refuse_other_method(estimates, request, confidence)
        return estimates

    def report(self, **options: Any) -> Report:
        """The report on the groups, with the options of the whole's own `report`."""
        return self._whole.report(**options)

    def to_json(self) -> str:
        """The counts as the JSON text that `save` writes."""
        return self._whole.to_json()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the counts of the whole, with its groups, for `od.load` and the commands to read."""
        self._whole.save(path)


def _parts(group: Any) -> tuple[Any, ...]:
    return group if isinstance(group, tuple) else (group,)
