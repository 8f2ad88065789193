"""The table of headline metrics: each with its other name, its arithmetic and its interval."""

import math
from collections.abc import Mapping, Sequence

from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.metrics.request import Request
from offdiag.render.document import Table
from offdiag.reports.words import amount, decimal, interval_heading, meanings, span

_OTHER_NAMES = {
    "recall": "sensitivity",
    "precision": "PPV",
    "specificity": "TNR",
    "false_positive_rate": "fall-out",
    "false_negative_rate": "miss rate",
    "negative_predictive_value": "NPV",
    "prevalence": "base rate",
    "f1": "Dice",
    "jaccard": "IoU",
    "mcc": "Matthews correlation",
    "kappa": "Cohen's",
    "balanced_accuracy": "macro recall",
    "adjusted_rand": "ARI",
    "adjusted_mutual_info": "AMI",
    "normalized_mutual_info": "NMI",
}
_AVERAGES = {
    "macro": "= the mean over classes",
    "weighted": "= the mean, weighted by class size",
    "samples": "= the mean over items",
    "micro": "over the classes' pooled counts",
}
_GLOSSES = {
    "balanced_accuracy": "= the mean of the classes' recalls",
    "mcc": "where 0 is guessing and 1 is perfect",
}


def metric_table(
    requests: Sequence[Request],
    estimates: Sequence[Estimate],
    confidence: Confidence | None,
    sides: Mapping[str, tuple[str, str]],
    glosses: Mapping[str, str],
) -> tuple[Table, list[str]]:
    """The table, and notes for below it.

    By request name, `sides` names the positive and the negative class, and `glosses` replaces the arithmetic.
    """
    rows = []
    for request, estimate in zip(requests, estimates, strict=True):
        gloss = glosses.get(request.name) or _gloss(request, estimate, sides.get(request.name))
        rows.append(
            [
                full_title(request),
                _value(request, estimate.value),
                "" if math.isnan(estimate.value) else gloss,
                span(estimate),
            ]
        )
    table = Table(
        ["metric", "value", "", interval_heading(confidence)], rows, "lrlr", meanings=meanings(requests, full_title)
    )
    return table.pruned(), reason_notes(requests, estimates)


def _value(request: Request, value: float) -> str:
    is_count = request.metric.uses_size and request.metric.bounds[1] == math.inf and value.is_integer()
    return amount(int(value)) if is_count else decimal(value)


def full_title(request: Request) -> str:
    other = _OTHER_NAMES.get(request.name)
    return f"{request.title} ({other})" if other else request.title


def reason_notes(requests: Sequence[Request], estimates: Sequence[Estimate]) -> list[str]:
    titles: dict[str, list[str]] = {}
    for request, estimate in zip(requests, estimates, strict=True):
        if estimate.reason:
            titles.setdefault(estimate.reason, []).append(request.title)
    return [f"Note on {', '.join(alike)}: {reason}." for reason, alike in titles.items()]


def _gloss(request: Request, estimate: Estimate, sides: tuple[str, str] | None) -> str:
    metric = request.metric
    if request.average:
        return _AVERAGES[request.average]
    if estimate.numerator is not None and estimate.denominator is not None:
        positive, negative = sides or ("positive", "negative")
        what = (estimate.counts_what or "").format(positive=positive, negative=negative)
        return f"= {amount(estimate.numerator)} of {amount(estimate.denominator)} {what}"
    if metric.name in _GLOSSES:
        return _GLOSSES[metric.name]
    if metric.scales and (word := metric.scales[0].word(estimate.value)):
        return f'"{word}": {metric.scales[0].source}'
    if metric.best is None:
        return ""
    return f"where {metric.best:g} is best" if math.isfinite(metric.best) else "where higher is better"
