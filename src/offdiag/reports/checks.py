"""Requirements, checked on the whole, on each group and on each model."""

import math
from dataclasses import replace
from typing import Any

from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.gaps import Gap, fairness_gap, gap, summary_of
from offdiag.intervals.paired import Paired
from offdiag.intervals.requirements import Check, Requirement
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Answers
from offdiag.reports.words import shown


def check(analysis: Analysis, requirement: Requirement, confidence: Confidence | None) -> Check:
    request, needed = requirement.request, (confidence or Confidence()) if requirement.end else None
    if requirement.scope == "each":
        (estimates,) = analysis.per_group([request], needed)
        named = [*zip(analysis.counted.group_names, estimates, strict=True), *_never_answered(analysis, request)]
        return requirement.check_each((f" in group {shown(name)}", found) for name, found in named)
    if requirement.scope:
        if lost := _never_answered(analysis, request):
            return requirement.check(Gap(math.nan, reason=f"no item of group {shown(lost[0][0])} was answered"))
        request = replace(request, forfeits=True)
        if requirement.figure:
            return requirement.check(fairness_gap(analysis, requirement.figure, request, needed))
        if requirement.scope == "gap":
            return requirement.check(gap(analysis, request, needed))
        summary = summary_of(analysis.per_group([request], None)[0])
        return requirement.check(Estimate(getattr(summary, requirement.scope)))
    return requirement.check(analysis.estimates([request], needed)[0])


def _never_answered(analysis: Analysis, request: Request) -> list[tuple[Any, Estimate]]:
    """The groups that have no rows left because the model answered none. They fail, and do not vanish."""
    listed = {None, *analysis.counted.group_names}
    found = Estimate(0.0) if request.metric.statistic is Answers else Estimate(math.nan, reason="no item was answered")
    return [(name, found) for name in analysis.counted.set_aside.silent_groups() if name not in listed]


def check_models(models: Paired[Any], requirement: Requirement, baseline: int, confidence: Confidence | None) -> Check:
    """The outcome for the model that does worst."""
    names = list(map(shown, models.names))
    if requirement.scope != "difference":
        checks = (check(member, requirement, confidence) for member in models.each)
        return requirement.worst(
            replace(c, reason=f"for {name}, {c.reason}") for name, c in zip(names, checks, strict=True)
        )
    needed = (confidence or Confidence()) if requirement.end else None
    return requirement.check_each(
        (f" of {name} against {names[baseline]}", models.differences([requirement.request], place, baseline, needed)[0])
        for place, name in enumerate(names)
        if place != baseline
    )
