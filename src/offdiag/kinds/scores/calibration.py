"""The part of a report that says whether the probabilities can be believed."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from offdiag.intervals.analysis import Analysis
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.kinds.scores.reliability import diagram
from offdiag.metrics.forecasts import Events
from offdiag.metrics.request import requests_in
from offdiag.render.document import Block, Maker, Section, findings
from offdiag.reports import words
from offdiag.reports.metric_table import metric_table
from offdiag.sources.spellings import Label

_USUAL = "log_loss,brier,brier_miscalibration,brier_discrimination,brier_uncertainty"
_OF_TOP = "calibration_error,calibration_slope,calibration_intercept"
_MOST_CLASSES_TO_SPLIT = 100
_GLOSSES = {
    "brier": "= miscalibration - discrimination + uncertainty",
    "brier_miscalibration": "= what recalibrating would remove",
    "brier_discrimination": "= what the ranking gains over the base rate",
    "brier_uncertainty": "= the Brier score of the base rate",
    "calibration_error": "= the mean gap over 15 equal bins",
    "calibration_slope": "where under 1 is too extreme",
    "calibration_intercept": "where under 0 is too high",
}


class Level(NamedTuple):
    """The items whose probability rounds to one tenth."""

    probability: float
    share: float
    n: float


class CalibrationFindings:
    def __init__(
        self, analysis: Analysis, events: Events, outcome: str | None, confidence: Confidence | None, *, in_full: bool
    ) -> None:
        """`outcome` is the class that the probabilities are for; None if they are for each item's likeliest.
        Unless it is `in_full`, the metrics are left to those that the report was asked for."""
        self.analysis, self.events, self.outcome, self.confidence = analysis, events, outcome, confidence
        scores = _USUAL if len(analysis.classes.labels) <= _MOST_CLASSES_TO_SPLIT else "log_loss,brier"
        self.requests = requests_in(f"{scores},{_OF_TOP}") if in_full else []
        self.estimates = analysis.estimates(self.requests, confidence)

    @cached_property
    def levels(self) -> list[Level]:
        sizes, stated, seen = self.events.by_bin((self.events.chances * 10 + 0.5).astype(np.uint8), 11)
        return [
            Level(float(stated[i] / sizes[i]), float(seen[i] / sizes[i]), float(sizes[i]))
            for i in np.flatnonzero(sizes)
        ]

    def sentences(self) -> list[Block]:
        found = dict(zip((request.name for request in self.requests), self.estimates, strict=True))
        error, slope = found["calibration_error"], found["calibration_slope"]
        # Errors can cancel within a bin, above all where events are rare. Of three looks, the slope's is made stricter.
        is_off = (
            error.low > 0
            or found.get("brier_miscalibration", error).low > 0
            or abs(slope.value - 1) > 0.6 * (slope.high - slope.low)
        )
        worst = max(self.levels, key=lambda level: abs(level.probability - level.share) * level.n**0.5)
        about, share = (
            _roughly(worst.probability),
            (words.percent(worst.share) if 0.1 <= worst.share <= 0.9 else f"{round(100 * worst.share, 1):g}%"),
        )
        told = (
            f"items whose likeliest class scores about {about} have that class {share} of the time"
            if self.outcome is None
            else f"items scored about {about} are {self.outcome} {share} of the time"
        )
        verdict = (
            "The probabilities are off by more than chance explains. "
            if is_off and not error.low > 0
            else _verdict(error)
        )
        return [f"{verdict}{'Above all' if is_off else 'For one'}, {told}."]

    def sections(self) -> Sequence[Section]:
        axes = (
            ("Probability of the likeliest class", "Share that have it")
            if self.outcome is None
            else (f"Probability of {self.outcome}", f"Share that are {self.outcome}")
        )
        note = f"{words.capital(words.items(self.analysis))}{words.of_origin(self.analysis.counted.origin)}."
        plots: dict[str, Maker] = {
            "reliability": lambda _: diagram(self.events, self.analysis.design, self.confidence, axes, note)
        }
        heading = "Can the probabilities be believed?"
        if not self.requests:
            return [Section([], heading=heading, figures=plots)]
        table, notes = metric_table(self.requests, self.estimates, self.confidence, {}, _GLOSSES)
        told = self.sentences()
        return [Section([*told, table, *notes], heading, figures=plots), findings(lambda: told)]

    def data(self) -> dict[str, Any]:
        if not self.requests:
            return {}
        metrics = words.estimates_data(self.requests, self.estimates)
        return {"metrics": metrics, "reliability": [level._asdict() for level in self.levels]}


def outcome_of(positive: Label | None, called: Mapping[Label, str]) -> str:
    """What fits "items are ...", which 1 or yes does not."""
    name = next(name for label, name in called.items() if label == positive)
    return "positive" if name.lower() in ("1", "yes", "true") else f"class {name}" if name.isdigit() else name


def _verdict(error: Estimate) -> str:
    gap = f"The probabilities are off by {words.decimal(error.value)} on average"
    if np.isnan(error.low):
        return f"{gap}. "
    return f"{gap}, {'more than chance explains' if error.low > 0 else 'which chance could explain'}. "


def _roughly(probability: float) -> str:
    """Two decimals, or near 0 and 1 as many as show the distance from there."""
    distance = min(probability, 1 - probability)
    places = 2 if distance >= 0.01 or distance < 1e-6 else 1 - int(np.floor(np.log10(distance)))
    return f"{round(probability, places):.{places}f}".rstrip("0").rstrip(".")
