"""Pictures of scores over their thresholds, and the stops of the page's slider."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.intervals.estimate import Confidence
from offdiag.kinds.matrix.printed import CELL_NAMES
from offdiag.kinds.scores import curves
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.choice import Chosen, cost_request
from offdiag.kinds.scores.curves import CurveKind
from offdiag.kinds.scores.search import at_each
from offdiag.metrics.hull import corners
from offdiag.metrics.request import Request
from offdiag.render.document import Live, Slot
from offdiag.render.figures import Band, Line, Lines, Mark, Slider
from offdiag.reports import words
from offdiag.reports.words import amount, capital, decimal, shown

_STEPS, _MOST_CURVES = 600, 6
_UNIT = (0.0, 1.0)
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
        if why := sweep.degeneracy():
            raise InputError(f"There is no curve to draw: {why}.")
        self.sweep, self.chosen, self.confidence = sweep, chosen, confidence
        self.prevalence = chosen.search.prevalence if chosen else None
        about = [f"{sweep.item_count:,} {sweep.terms.items}{words.of_origin(sweep.counted.origin)}"]
        about += [] if sweep.terms.sides else [f"the positive class is {shown(sweep.classes.positive)}"]
        about += [] if self.prevalence is None else [f"the prevalence is taken to be {self.prevalence:g}"]
        self.note = "; ".join(about) + "."

    def at_stops(self, request: Request) -> Array:
        return (self.chosen.search.expected if self.chosen else at_each)(request, self.sweep.curve.counts(self.steps))

    def _allowed(self, steps: Array | slice) -> Array:
        counts = self.sweep.curve.counts(steps)
        if self.chosen and self.chosen.search.requirements:
            return np.asarray(self.chosen.search.merit(counts) > -np.inf)
        return np.ones(len(counts.tp), bool)

    @cached_property
    def steps(self) -> Array:
        """Spread along the curve, with every threshold that is cheapest under some costs."""
        curve, allowed = self.sweep.curve, np.flatnonzero(self._allowed(slice(self.sweep.offered)))
        named = [self.chosen.search.step, *self.chosen.alternatives.values()] if self.chosen else [0]
        cheapest = allowed[corners(curve.fp[allowed], curve.tp[allowed])]
        return np.unique(np.r_[self.sweep.spread_steps(_STEPS), cheapest, named])[::-1]

    def _mark(self, x: Array, y: Array, what: str = "") -> Mark | None:
        if not self.chosen:
            return None
        place = self.steps.tolist().index(self.chosen.search.step)
        name = Live("chosen: ", Slot("chosen", "threshold", self.threshold_text(self.chosen.search.step)), what)
        finite = math.isfinite(x[place]) and math.isfinite(y[place])
        return Mark(name, float(x[place]), float(y[place])) if finite else None

    def threshold_text(self, step: int) -> str:
        return words.threshold(self.sweep.short_threshold(step)) if step else self.sweep.terms.none

    def curve(self, kind: CurveKind) -> Lines:
        sweep, title = self.sweep, _TITLES[kind]
        points = curves.points(sweep, kind, 2)
        prevalence = float(sweep.curve.positives / (sweep.curve.positives + sweep.curve.negatives))
        if kind == "decision":
            everything = _guessing(
                points.x.tolist(), prevalence - (1 - prevalence) * points.x / (1 - points.x), "flag all"
            )
            lines = [Line("these scores", points.x, points.y), everything]
            return Lines(title, self.note, ("Threshold", "Net benefit"), _UNIT, (-prevalence / 10, prevalence), lines)
        axes = [Request.of(name) for name in (points.x_name, points.y_name)]
        x, y = map(self.at_stops, axes)
        name = "these scores"
        summaries = {"roc": "roc_auc"} | ({} if self.prevalence else {"precision_recall": "average_precision"})
        if summary := summaries.get(kind):
            (found,) = sweep.estimates([request := Request.of(summary)], self.confidence)
            name = f"{request.title} {decimal(found.value)}" + (f" ({span})" if (span := words.span(found)) else "")
        chance = {"precision_recall": (self.prevalence or prevalence,) * 2, "det": (1, 0)}.get(kind, _UNIT)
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
            note += f" {capital(Live(*self.prices(prices['fp'], prices['fn'])))}."
        if limits := chosen.search.requirements:
            note += f" The choice had to meet {words.joined(limit.text for limit in limits)}."
        if not chosen.search.step:
            note += f" The choice is to {self.sweep.terms.none}."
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

    def prices(self, fp: float | str = 1, fn: float | str = 1) -> list[str | Slot]:
        return prices_in_words(self.sweep, fp, fn)

    def repriced(self) -> Lines:
        """The frame in which a page draws the total cost at its reader's prices."""
        given = self.goal()
        (x,), mark = (line.x for line in given.lines), Mark(Live("chosen: ", Slot("chosen", "threshold")), 0, 0)
        return given._replace(
            title="Total cost against threshold",
            note=Live(f"{self.note} Here ", *self.prices(), "."),
            axes=("Threshold", "Total cost"),
            y_range=_UNIT,
            lines=[Line("total cost", x, np.zeros(len(x)))],
            mark=mark,
            band=None,
            is_priced=True,
        )

    def slider(self, metrics: Mapping[str, Request], further: Mapping[str, Request]) -> Slider:
        """It shows the `metrics`, by their titles, and has the `further` ones for slots."""
        assert self.chosen
        sweep, chosen, terms = self.sweep, self.chosen, self.sweep.terms
        c, given = sweep.curve.counts(self.steps), chosen.search.goal.metric.arguments if chosen.is_cost else {}
        sides = [False, True] if terms.sides else [label == sweep.classes.positive for label in sweep.classes.labels]
        places = [(actual, predicted) for actual in sides for predicted in sides]
        counts = {(True, True): c.tp, (True, False): c.fn, (False, True): c.fp, (False, False): c.tn}
        amounts = {f"cell {i}": counts[place] for i, place in enumerate(places)}
        amounts |= {"flagged": c.tp + c.fp, "alarms": c.fp, "misses": c.fn}
        steps = self.steps.tolist()
        texts = {"threshold": list(map(self.threshold_text, steps)), "advice": [advice(sweep, step) for step in steps]}
        texts |= {key: list(map(amount, sweep.as_written(each).tolist())) for key, each in amounts.items()}
        texts |= {key: list(map(decimal, self.at_stops(r).tolist())) for key, r in {**further, **metrics}.items()}
        alarms, misses = (at_each(cost_request(*unit, self.prevalence), c).tolist() for unit in ((1, 0), (0, 1)))
        among = " that meets the requirements" if chosen.search.requirements else ""
        note = (
            f"The slider offers {len(steps):,} of the {sweep.offered:,} thresholds, with the counts at each. Changing "
            f"a cost moves it to the cheapest threshold of all{among}."
        )
        names = CELL_NAMES if terms.sides is None else {(False, True): terms.errors[0], (True, False): terms.errors[1]}
        return Slider(
            note,
            terms.sides or list(map(shown, sweep.classes.labels)),
            [names.get(place, "right") for place in places],
            list(metrics),
            texts,
            list(zip(alarms, misses, strict=True)),
            self._allowed(self.steps).tolist(),
            steps.index(chosen.search.step),
            {
                f"{capital(name)} costs": float(given.get(key, 1))
                for name, key in zip(terms.one_error, ("fp", "fn"), strict=True)
            },
            chosen.is_cost,
        )


def advice(sweep: Sweep, step: int) -> str:
    return f"Use the threshold {words.threshold(sweep.short_threshold(step))}" if step else capital(sweep.terms.none)


def prices_in_words(sweep: Sweep, fp: float | str, fn: float | str) -> list[str | Slot]:
    alarm, miss = sweep.terms.one_error
    return [f"{alarm} costs ", Slot(0, "price", f"{fp:g}"), f" and {miss} ", Slot(1, "price", f"{fn:g}")]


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
