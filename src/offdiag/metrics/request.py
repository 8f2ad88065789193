"""A metric with its options, as arguments or as text such as `macro_f1`, `recall[cat]` or `f_beta(beta=2)`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from types import MappingProxyType
from typing import Any, Literal, TypeAlias, cast, get_args

from offdiag.errors import InputError, listing
from offdiag.metrics.catalogue import catalogue, plain_name
from offdiag.metrics.metric import Metric

Average: TypeAlias = Literal["macro", "micro", "weighted", "samples"]
IntoMetric: TypeAlias = str | Metric
IntoMetrics: TypeAlias = IntoMetric | Iterable[IntoMetric]

_AVERAGES = get_args(Average)
_TEXT = re.compile(r"([^(\[]+)(?:\(([^()]*)\))?\s*(?:\[(.*)\])?", re.DOTALL)
_ITEM = re.compile(r"(?:[^,(\[]|\([^()]*\)|\[.*?\](?=\s*(?:,|$))|[(\[])+", re.DOTALL)


@dataclass(frozen=True)
class Request:
    """A metric, and the class or the average that it is wanted for."""

    metric: Metric
    label: Any = None
    average: Average | None = None
    undefined: float | None = None
    label_is_typed: bool = False
    position: int | None = None
    """Where the class that it is for stands in a matrix, once that has been settled."""
    forfeits: bool = False
    """Whether a single value that the predictions made undefined counts as the worst, as it does in an average."""

    @classmethod
    def of(
        cls,
        metric: IntoMetric,
        label: Any = None,
        average: Average | None = None,
        undefined: float | None = None,
        **arguments: float | str,
    ) -> "Request":
        request = cls(metric) if isinstance(metric, Metric) else _parse(metric)
        if label is None and average is None and undefined is None and not arguments:
            return request
        if average is not None and average not in _AVERAGES:
            raise InputError(f"average must be one of {listing(_AVERAGES)}, not {average!r}.")
        if sum(choice is not None for choice in (label, average, request.label, request.average)) > 1:
            raise InputError("Ask for one class or for one average, not for both.")
        if undefined is not None and not isinstance(undefined, Real):
            raise InputError(f"undefined must be the number to use in place of NaN, not {undefined!r}.")
        return replace(
            request,
            metric=request.metric.given(**arguments),
            label=request.label if label is None else label,
            average=average or request.average,
            undefined=None if undefined is None else float(undefined),
        )

    @property
    def is_plain(self) -> bool:
        """Whether it names neither a class nor an average."""
        return self.label is None and not self.average

    def refuse_class_or_average(self, since: str) -> None:
        if not self.is_plain:
            raise InputError(f"{self.metric.name} is {since}, and takes neither a class nor an average.")

    @property
    def name(self) -> str:
        """The request as the text that parses back to it."""
        return self._decorate(self.metric.name, "_")

    @property
    def title(self) -> str:
        """The request as prose."""
        title = self.metric.title
        if "{" in title:  # it has a place for its parameters
            return replace(self, metric=replace(self.metric, arguments={}))._decorate(
                title.format_map({**self.metric.defaults, **self.metric.arguments}), " "
            )
        return self._decorate(title, " ")

    def _decorate(self, name: str, joint: str) -> str:
        arguments = ",".join(
            f"{key}={value if isinstance(value, str) else format(value, '.12g')}"
            for key, value in self.metric.arguments.items()
        )
        return "".join(
            [
                f"{self.average}{joint}" if self.average else "",
                name,
                f"({arguments})" if arguments else "",
                "" if self.label is None else f"[{self.label}]",
            ]
        )


def items_in(metrics: IntoMetrics) -> list[IntoMetric]:
    """Each metric by itself; a string may hold several, between commas."""
    listed = list(metrics) if isinstance(metrics, Iterable) and not isinstance(metrics, str) else [metrics]
    items = (item for entry in listed for item in (_ITEM.findall(entry) if isinstance(entry, str) else [entry]))
    if not (found := [item for item in items if not (isinstance(item, str) and item.isspace())]):
        raise InputError("metrics is empty: name at least one, such as accuracy.")
    return found


def requests_in(metrics: IntoMetrics) -> list[Request]:
    by_name: dict[str, Request] = {}
    for request in map(Request.of, items_in(metrics)):
        if by_name.setdefault(request.name, request).metric.formula is not request.metric.formula:
            raise InputError(f"Two different metrics are called {request.name}. Give each function its own name.")
    return list(by_name.values())


def parse_among(text: str, own: Iterable[Metric]) -> Request:
    """A request that may also be for one of some metrics which the catalogue lacks."""
    return _parse(text, {metric.name: metric for metric in own})


def _parse(text: object, own: Mapping[str, Metric] = MappingProxyType({})) -> Request:
    if not isinstance(text, str):
        raise InputError(f"A metric is a name, or a function decorated with od.metric, not {text!r}.")
    match = _TEXT.fullmatch(text.strip())
    if not match:
        raise InputError(f"Cannot read {text!r} as a metric. Write it like macro_f1, recall[cat] or f_beta(beta=2).")
    name, arguments, label = match.groups()
    average = None
    if name.strip() not in own and name not in catalogue:
        words = plain_name(name).split("_")
        for place in (0, -1):
            if len(words) > 1 and words[place] in _AVERAGES and average is None:
                average = cast(Average, words.pop(place))
        name = "_".join(words)
    if average and label is not None:
        raise InputError(f"{text!r} asks for an average and for one class. Choose one.")
    metric = own.get(name.strip()) or catalogue[name]
    if arguments:
        metric = metric.given(**_arguments(arguments, list(metric.defaults)))
    return Request(metric, label, average, label_is_typed=label is not None)


def _arguments(text: str, names: list[str]) -> dict[str, float | str]:
    arguments: dict[str, float | str] = {}
    for position, piece in enumerate(text.split(",")):
        name, _, value = (part.strip() for part in piece.rpartition("="))
        name = name or (names[position] if position < len(names) else value)
        if name in arguments:
            raise InputError(f"{name} is given twice in ({text}).")
        try:
            arguments[name] = float(value)
        except ValueError:
            arguments[name] = value
    return arguments
