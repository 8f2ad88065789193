"""Requirements such as `recall[cat].low >= 0.9`. They are parsed, never evaluated as code."""

import math
import operator
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from offdiag.errors import InputError, listing
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Estimate
from offdiag.intervals.gaps import FAIRNESS
from offdiag.metrics.catalogue import UnknownMetricError
from offdiag.metrics.formulas.accuracy import accuracy, error_rate
from offdiag.metrics.request import Request, parse_among
from offdiag.metrics.statistics import Answers, Binary
from offdiag.sources.roles import squash

_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_REQUIREMENT = re.compile(
    r"(?P<metric>.+?)(?:\.(?P<scope>each|gap|mean|standard_deviation|difference))?(?:\.(?P<end>low|high))?\s*(?P<comparison>[<>]=?)\s*"
    r"(?P<limit>[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*(?P<percent>%?)",
    re.DOTALL | re.ASCII,
)
_LONGEST = 1000
_OVER = {
    "gap": "the gap in",
    "mean": "the groups' mean of",
    "standard_deviation": "the groups' standard deviation of",
    "difference": "the difference in",
}
GROUP_SCOPES = ("each", "gap", "mean", "standard_deviation")


@dataclass(frozen=True)
class Check:
    """Whether a `requirement` has `passed`, with the `value` that decided it and the `reason` in words."""

    requirement: str
    passed: bool
    value: float
    reason: str


@dataclass(frozen=True)
class Requirement:
    text: str
    request: Request
    scope: str | None
    """None for the whole data; "each" for every group; "gap" for the largest gap between groups;
    "mean" or "standard_deviation" for those of the groups' values; "difference" for a model minus its baseline."""
    end: str | None
    comparison: str
    limit: float
    figure: str | None = None
    """What it is about if that is no metric, but a measure of fairness or a report's cost or total."""

    @classmethod
    def parse(cls, text: str, shown: Sequence[Request] = (), figures: Collection[str] = ()) -> "Requirement":
        """What is `shown` can also be called by its title, and may be a user's own."""
        match = _REQUIREMENT.fullmatch(text.strip()) if isinstance(text, str) and len(text) <= _LONGEST else None
        if not match:
            raise InputError(
                f"Cannot read the requirement {str(text)[:80]!r}. Write it like 'recall>=0.9', 'recall[cat]>=0.9' "
                "or 'recall.low>=0.9', and quote it, or a shell takes > for a redirection."
            )
        limit = float(match["limit"]) / (100 if match["percent"] else 1)
        name, _, label = match["metric"].partition("[")
        figure = next((each for each in (*FAIRNESS, *figures) if _letters(each) == _letters(name)), None)
        if figure is None:
            request, scope = _request(match["metric"], shown), match["scope"]
        elif match["scope"]:
            raise InputError(f"{text!r}: {figure} has no .{match['scope']}.")
        else:
            request = Request.of(FAIRNESS.get(figure, ["accuracy"])[-1] + (f"[{label}" if label else ""))
            scope = "gap" if figure in FAIRNESS else None
        requirement = cls(text.strip(), request, scope, match["end"], match["comparison"], limit, figure)
        requirement._refuse_vacuous()
        return requirement

    def _refuse_vacuous(self) -> None:
        """`error_rate<=5`, meant as a percentage, would pass every model."""
        low, high = (0, math.inf) if self.figure and not self.scope else self.request.metric.bounds
        if self.scope in ("gap", "standard_deviation", "difference"):
            low, high = low - high if self.scope == "difference" else 0, high - low
        if self.limit < low if ">" in self.comparison else self.limit > high:
            raise InputError(
                f"{self.text!r} can never fail, since the value lies from {low:g} to {high:g}. "
                "For a percentage, end the limit with %."
            )

    def check(self, estimate: Estimate, where: str = "") -> Check:
        value = getattr(estimate, self.end or "value")
        subject = (
            self.request.title
            if self.scope is None or self.scope == "each"
            else f"{_OVER[self.scope]} {self.request.title}"
        )
        subject = (self.figure.replace("_", " ") if self.figure else subject) + where
        if self.end:
            subject = f"the {'lower' if self.end == 'low' else 'upper'} end of the interval of {subject}"
        if math.isnan(value):
            return Check(self.text, False, value, f"{subject} is undefined: {estimate.reason or 'it has no interval'}")
        # 0.9 computed as 0.8999999999999999 has reached 0.9.
        compared = self.limit if math.isclose(value, self.limit, rel_tol=1e-14) else value
        shown = f"{compared:.6g}" if float(f"{compared:.6g}") != self.limit else repr(compared)
        reason = f"{subject} is {shown}" + (f" ({estimate.reason})" if estimate.reason else "")
        return Check(self.text, bool(_COMPARISONS[self.comparison](compared, self.limit)), value, reason)

    def check_each(self, estimates: Iterable[tuple[str, Estimate]]) -> Check:
        """The outcome where it is worst; each estimate comes with the words for where it is."""
        return self.worst([self.check(estimate, where) for where, estimate in estimates])

    def worst(self, checks: Iterable[Check]) -> Check:
        sign = 1 if ">" in self.comparison else -1
        empty = Check(self.text, False, math.nan, "there are no groups")
        return min(checks, key=lambda c: (c.passed, not math.isnan(c.value), sign * c.value), default=empty)


def _letters(name: str) -> str:
    return squash(name).replace("equalized", "equalised")


def _request(text: str, shown: Sequence[Request]) -> Request:
    for request in shown:  # a threshold's cost is that at the prices which it was chosen by
        if text.strip() == "cost" and request.metric.name.startswith("cost"):
            return request
    try:
        return parse_among(text, (request.metric for request in shown if not request.metric.is_ours))
    except UnknownMetricError:
        for request in shown:
            if _letters(text) == _letters(request.title):
                return request
        raise


def requirements_in(
    texts: str | Iterable[str] | None,
    *,
    scopes: Collection[str],
    shown: Sequence[Request] = (),
    figures: Collection[str] = (),
) -> list[Requirement]:
    requirements = [
        Requirement.parse(text, shown, figures) for text in ([texts] if isinstance(texts, str) else texts or ())
    ]
    for requirement in requirements:
        if requirement.scope and requirement.scope not in scopes:
            needs = (
                "a comparison of models, or a --baseline (baseline=)"
                if requirement.scope == "difference"
                else "the groups of --by (by=)"
            )
            raise InputError(f"{requirement.text!r} is about {needs}, which this report does not have.")
    return requirements


def _is_over_classes(request: Request, analysis: Analysis) -> bool:
    if request.label is not None or request.average == "micro" or request.metric in (accuracy, error_rate):
        return False
    is_of_positive = request.metric.statistic is Binary and request.is_plain and analysis.classes.positive is not None
    return request.metric.is_of_classes and not is_of_positive


def refuse_hidden_abstentions(analysis: Analysis, requirements: Sequence[Requirement]) -> None:
    """A model must not pass by answering less."""
    requests = [requirement.request for requirement in requirements]
    averages = [each.text for each in requirements if _is_over_classes(each.request, analysis)]
    if averages and (lacking := analysis.unanswered_classes):
        raise InputError(
            f"{averages[0]!r} is about all the classes, and would leave out {listing(lacking)}, of which no item was "
            "answered. To count those as wrong, leave abstain= (--abstain) out, and fill in any blanks."
        )
    if (
        requests
        and all(r.metric.statistic is not Answers for r in requests)
        and analysis.overlooks_unanswered(requests)
    ):
        raise InputError(
            f"{requirements[0].text!r} overlooks the items that were not answered, and some have no prediction or an "
            "abstention. Also require how many must be answered, as in 'coverage>=0.9'."
        )
