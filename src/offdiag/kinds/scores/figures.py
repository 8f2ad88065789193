"""Pictures of scores over their thresholds, and the stops of the page's slider."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, plural
from offdiag.intervals.estimate import Confidence
from offdiag.kinds.matrix.printed import CELL_NAMES
from offdiag.kinds.scores import curves
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.choice import Chosen, cost_request
from offdiag.kinds.scores.curves import CurveKind
from offdiag.kinds.scores.search import at_each
from offdiag.metrics.hull import corners
from offdiag.metrics.request import Request, requests_in
from offdiag.render.figures import Band, Line, Lines, Mark, Slider, Stop
from offdiag.reports import words
from offdiag.reports.words import amount, capital, decimal, shown

_STEPS, _MOST_CURVES = 600, 6
_UNIT = (0.0, 1.0)
_ON_SLIDER = "recall,precision,false_positive_rate,accuracy,f1"
_TITLES = {
    "roc": "ROC curve",
    "precision_recall": "Precision against recall",
    "det": "Misses against false alarms",
    "gain": "Cumulative gain",
    "decision": "Decision curve",
}


def _guessing(x: Sequence[float], y: Sequence[float], name: str = "guessing") -> Line:
    return Line(name, np.array(x, float), np.array(y, float), guide=True)


def _range(values: Array, *also: float) -> tuple[float, float]:
    finite = np.append(values[np.isfinite(values)], also)
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else _UNIT
    return (low, high) if low < high else (low - 0.5, high + 0.5)


class Swept:
    """The curves and the slider share their thresholds, so that one position means the same in all."""

    def __init__(self, sweep: Sweep, chosen: Chosen | None, confidence: Confidence | None) -> None:
        if why := sweep.curve.degeneracy():
            raise InputError(f"There is no curve to draw: {why}.")
        self.sweep, self.chosen, self.confidence = sweep, chosen, confidence
        items = plural(sweep.item_count, "item") + words.of_origin(sweep.counted.origin)
        self.note = f"{items}; the positive class is {shown(sweep.classes.positive)}."

    def _allowed(self, steps: Array | slice) -> Array:
        counts = self.sweep.curve.counts(steps)
        if self.chosen and self.chosen.search.requirements:
            return np.asarray(self.chosen.search.merit(counts) > -np.inf)
        return np.ones(len(counts.tp), bool)

    @cached_property
    def steps(self) -> Array:
        """Spread along the curve, with every threshold that is cheapest under some costs."""
        curve, allowed = self.sweep.curve, np.flatnonzero(self._allowed(slice(None)))
        named = [self.chosen.search.step, *self.chosen.alternatives.values()] if self.chosen else [0]
        cheapest = allowed[corners(curve.fp[allowed], curve.tp[allowed])]
        return np.unique(np.r_[self.sweep.steps.spread_steps(_STEPS), cheapest, named])[::-1]

    def _mark(self, x: Array, y: Array, what: str = "") -> Mark | None:
        if not self.chosen:
            return None
        place = self.steps.tolist().index(self.chosen.search.step)
        name = (
            f"chosen: {words.threshold(self.chosen.threshold)}" if self.chosen.search.step else "chosen: flag nothing"
        )
        finite = math.isfinite(x[place]) and math.isfinite(y[place])
        return Mark(name + what, float(x[place]), float(y[place])) if finite else None

    def curve(self, kind: CurveKind) -> Lines:
        sweep, title = self.sweep, _TITLES[kind]
        points = curves.points(sweep, kind, 2)
        prevalence = float(sweep.curve.positives) / sweep.n
        if kind == "decision":
            everything = _guessing(
                points.x.tolist(), prevalence - (1 - prevalence) * points.x / (1 - points.x), "flag all"
            )
            lines = [Line("these scores", points.x, points.y), everything]
            return Lines(title, self.note, ("Threshold", "Net benefit"), _UNIT, (-prevalence / 10, prevalence), lines)
        axes = [Request.of(name) for name in (points.x_name, points.y_name)]
        x, y = (at_each(request, sweep.curve.counts(self.steps)) for request in axes)
        name = "these scores"
        if summary := {"roc": "roc_auc", "precision_recall": "average_precision"}.get(kind):
            (found,) = sweep.estimates([request := Request.of(summary)], self.confidence)
            name = f"{request.title} {decimal(found.value)}" + (f" ({span})" if (span := words.span(found)) else "")
        chance = {"precision_recall": (prevalence, prevalence), "det": (1, 0)}.get(kind, _UNIT)
        lines = [Line(name, x, y), _guessing(_UNIT, chance)]
        names = capital(axes[0].title), capital(axes[1].title)
        interval = f" In brackets is the {words.interval_heading(self.confidence)}." if "(" in name else ""
        return Lines(title, self.note + interval, names, _UNIT, _UNIT, lines, self._mark(x, y), follows=True)

    def goal(self) -> Lines:
        """What the threshold was chosen by, against the threshold."""
        assert self.chosen
        chosen, goal, note = self.chosen, self.chosen.search.goal, self.note
        x, y = self.sweep.steps.thresholds[self.steps], at_each(goal, self.sweep.curve.counts(self.steps))
        name, value = ("total cost", amount(chosen.value)) if chosen.is_cost else (goal.title, decimal(chosen.value))
        if chosen.is_cost:
            prices = goal.metric.arguments
            note += f" A false alarm costs {prices['fp']:g} and a miss {prices['fn']:g}."
            note += f" The prevalence is taken to be {prices['prevalence']:g}." if "prevalence" in prices else ""
        if limits := chosen.search.requirements:
            note += f" The choice had to meet {words.joined(limit.text for limit in limits)}."
        if not chosen.search.step:
            note += " The choice is to flag nothing."
        band = None
        if self.confidence and all(map(math.isfinite, chosen.threshold_range)):
            band = Band(f"choice in {self.confidence.level:.0%} of resamples", *chosen.threshold_range)
        title = f"{capital(name)} against threshold"
        axes, mark = ("Threshold", capital(name)), self._mark(x, y, f" ({value})")
        y_range = _range(y, 0, *([1] if goal.metric.bounds[1] == 1 else []))
        return Lines(
            title,
            note,
            axes,
            _range(x, *(_UNIT if self.sweep.are_probabilities else ())),
            y_range,
            [Line(name, x, y)],
            mark,
            band,
            follows=True,
        )

    def slider(self) -> Slider:
        assert self.chosen
        sweep, chosen, requests = self.sweep, self.chosen, requests_in(_ON_SLIDER)
        c, terms = sweep.curve.counts(self.steps), chosen.search.goal.metric.arguments if chosen.is_cost else {}
        sides = [label == sweep.classes.positive for label in sweep.classes.labels]
        places = [(actual, predicted) for actual in sides for predicted in sides]
        counts = {(True, True): c.tp, (True, False): c.fn, (False, True): c.fp, (False, False): c.tn}
        columns = [list(map(amount, counts[place].tolist())) for place in places]
        columns += [list(map(decimal, at_each(request, c).tolist())) for request in requests]
        prevalence = float(terms["prevalence"]) if "prevalence" in terms else None
        alarms, misses = (at_each(cost_request(*unit, prevalence), c).tolist() for unit in ((1, 0), (0, 1)))
        stops = [
            Stop(words.threshold(sweep.short_threshold(step)) if step else "flag nothing", texts, (fp, fn), allowed)
            for step, fp, fn, allowed, *texts in zip(
                self.steps.tolist(), alarms, misses, self._allowed(self.steps).tolist(), *columns, strict=True
            )
        ]
        among = " that meets the requirements" if chosen.search.requirements else ""
        note = (
            f"The slider offers {len(stops):,} of the {len(sweep.steps.thresholds):,} thresholds, and the counts at "
            f"each are exact. Changing a cost moves it to the cheapest threshold of all{among}."
        )
        return Slider(
            note,
            list(map(shown, sweep.classes.labels)),
            [CELL_NAMES[place] for place in places],
            [request.title for request in requests],
            stops,
            self.steps.tolist().index(chosen.search.step),
            (float(terms.get("fp", 1)), float(terms.get("fn", 1))),
        )


def several(names: Sequence[str], sweeps: Sequence[Sweep], aucs: Sequence[float], title: str, note: str) -> Lines:
    """Several ROC curves in one picture; of many, those with the lowest AUC."""
    defined = sorted((i for i, auc in enumerate(aucs) if not math.isnan(auc)), key=aucs.__getitem__)
    lines = []
    for i in defined[:_MOST_CURVES]:
        points = curves.points(sweeps[i], "roc", _STEPS)
        lines.append(Line(f"{names[i]}: AUC {decimal(aucs[i])}", points.x, points.y))
    if len(lines) < len(names):
        note += f" These are the {len(lines)} with the lowest AUC, of {len(names):,}."
    return Lines(title, note, ("False positive rate", "Recall"), _UNIT, _UNIT, [*lines, _guessing(_UNIT, _UNIT)])
