"""The true rate behind the share that an imperfect judge flags, after Rogan and Gladen (1978)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.unanswered import with_the_unanswered
from offdiag.labels.classes import ABSTAINED, IGNORED, Classes
from offdiag.labels.counted import Counted
from offdiag.labels.set_aside import UNLABELLED
from offdiag.metrics.request import Request
from offdiag.render.document import Section, Table, findings
from offdiag.reports import words
from offdiag.reports.groups import group_heading
from offdiag.sources.spellings import find_spelled

_BITS = Classes.of([0, 1])
_NO_ANSWER = ABSTAINED, IGNORED
_GRID, _REFINEMENTS = 201, 3


@dataclass(frozen=True)
class Correction:
    """A judge's matrix on a labelled sample, and what it flagged of other items."""

    judge: Classification
    label: Any
    flagged: Estimate
    confidence: Confidence
    is_of_rows: bool
    """Whether those are the matrix's own rows without a label."""
    unanswered: Estimate | None = None
    """The share of such rows that got no answer, if any did. Like the labelled ones, they count as not flagged."""

    @classmethod
    def of(cls, judge: Classification, flagged: Any, of: Any, label: Any, confidence: Confidence) -> "Correction":
        position = (
            judge.classes.position_for(Request.of("recall", label))
            if label is not None or judge.classes.positive is not None
            else None
        )
        if position is None:
            raise InputError("A true rate is that of one class. Name it with positive= (--positive).")
        label = judge.classes.labels[position]
        if flagged is not None or of is not None:
            return cls(judge, label, _share(_counts(flagged, of), [1], confidence), confidence, False)
        rows = _unlabelled(judge.counted)
        silent = _share(rows, _NO_ANSWER, confidence) if rows.keys["predicted"].among(_NO_ANSWER).any() else None
        return cls(judge, label, _share(rows, [label], confidence), confidence, True, silent)

    @cached_property
    def _labelled(self) -> Classification:
        counted = with_the_unanswered(self.judge.counted)
        return self.judge if counted is self.judge.counted else Classification(counted)

    def rates(self) -> list[Estimate]:
        names = "recall", "false_positive_rate", "youden_j"
        return self._labelled.estimates([Request.of(name, self.label) for name in names], self.confidence)

    def _answers_less_here(self) -> bool:
        """Whether the judge clearly left more of the other items unanswered than of either side of the labelled."""
        if self.unanswered is None:
            return False
        tally = self._labelled.counted.tally
        of_class = tally.keys["actual"].among([self.label])
        shares = (_share(tally.take(side), _NO_ANSWER, self.confidence) for side in (of_class, ~of_class))
        return all(self.unanswered.low > share.high for share in shares)

    def estimate(self) -> Estimate:
        found, alarms, skill = self.rates()
        if lacking := next((each for each in (found, alarms, self.flagged) if math.isnan(each.value)), None):
            return Estimate(math.nan, reason=lacking.reason)
        if self._answers_less_here():
            return Estimate(math.nan, reason="the judge left far more of them unanswered than of the labelled items")
        if skill.value <= 0 or skill.low <= 0:
            flags = f"it flags {words.percent(found.value)} of the class, and {words.percent(alarms.value)} of the rest"
            return Estimate(
                math.nan,
                reason=f"the judge is not clearly better than chance: {flags}",
            )
        value = (self.flagged.value - alarms.value) / skill.value
        inside = min(max(value, 0.0), 1.0)
        side = (
            "fewer items than its false alarms alone would make"
            if value < 0
            else "more items than it would if all were so"
        )
        reason = None if math.isclose(value, inside, abs_tol=1e-12) else f"the judge flagged {side}"
        if lacking := next((each for each in (found, alarms, self.flagged) if math.isnan(each.low)), None):
            return Estimate(inside, reason=lacking.reason)
        if (ends := self._ends(found, alarms, skill, inside)) is None:
            return Estimate(math.nan, reason=f"{reason}, so its matrix does not hold for these items")
        return Estimate(inside, *ends, "fieller-mover", reason)

    def _ends(self, found: Estimate, alarms: Estimate, skill: Estimate, value: float) -> tuple[float, float] | None:
        """The rates at which the share that should be flagged may equal the share that was. Each part brings the
        margins of its own interval, as in Zou and Donner (2008)."""
        widths = [each.high - each.low for each in (found, alarms, skill)]
        # A subject that the judge is harsh on raises both of its rates, and then their difference varies less.
        shared = (widths[0] ** 2 + widths[1] ** 2 - widths[2] ** 2) / (2 * widths[0] * widths[1])
        shared = float(np.clip(np.nan_to_num(shared, nan=1), 0, 1)) if self.judge.counted.has("cluster") else 0

        def margin(rates: Any, end: str, other_end: str) -> Any:
            one, two = (
                abs(getattr(each, end) - each.value) * part for each, part in ((found, rates), (alarms, 1 - rates))
            )
            return np.sqrt(
                one**2 + two**2 + 2 * shared * one * two + (getattr(self.flagged, other_end) - self.flagged.value) ** 2
            )

        def end_towards(bound: float) -> float | None:
            near, far = value, bound
            for _ in range(_REFINEMENTS):
                rates = np.linspace(near, far, _GRID)
                gaps = self.flagged.value - alarms.value - rates * skill.value
                fits = np.flatnonzero((gaps <= margin(rates, "high", "low")) & (-gaps <= margin(rates, "low", "high")))
                if not len(fits):
                    return None
                near, far = rates[fits[-1]], rates[min(fits[-1] + 1, _GRID - 1)]
            return float(near)

        low, high = end_towards(0), end_towards(1)
        return None if low is None or high is None else (low, high)


def _share(rows: Tally, labels: Sequence[Any], confidence: Confidence) -> Estimate:
    """That of the rows which are predicted as one of `labels`."""
    flags = Key(rows.keys["predicted"].among(labels).view(np.uint8), _BITS.levels)
    subjects = {"cluster": rows.keys["cluster"].compact()} if "cluster" in rows.keys else {}
    counted = Counted(rows.merge_equal({"actual": flags, "predicted": flags, **subjects}), _BITS)
    return Classification(counted).estimates([Request.of("prevalence")], confidence)[0]


def _counts(flagged: Any, of: Any) -> Tally:
    are_whole = all(isinstance(count, Real) and count % 1 == 0 for count in (flagged, of))
    if not (are_whole and 0 <= flagged <= of and 0 < of < 2**63):
        raise InputError(
            f"flagged and of (--flagged, --of) are numbers of items, as in 371 of 799, not {flagged!r} of {of!r}."
        )
    counts = np.array([int(of) - int(flagged), int(flagged)])
    return Tally({"predicted": Key(np.arange(2), _BITS.levels)}, counts).take(counts > 0)


def _unlabelled(counted: Counted) -> Tally:
    """Their predictions, as the matrix calls its classes."""
    cells = counted.set_aside.cells
    if cells is None or UNLABELLED not in cells.keys or cells.keys[UNLABELLED].among([None]).all():
        raise InputError(
            "These counts have no rows that lack just their actual label. ConfusionMatrix.compute keeps such rows with "
            "missing='drop' (--true-prevalence). Or say how many items the judge flagged with flagged= and of= "
            "(--flagged, --of)."
        )
    if counted.has("stratum"):
        raise InputError(
            "The rows that a stratified sample leaves over are not like the whole. Its prevalence is the true rate of "
            "the whole already; or give the counts of all the items, labelled or not, as flagged= and of= (--flagged, "
            "--of)."
        )
    cells = cells.take(~cells.keys[UNLABELLED].among([None]))
    judged = cells.keys[UNLABELLED].compact()
    if counted.origin.threshold is not None:
        sides = {label == counted.classes.positive: label for label in counted.classes.labels}
        judged = judged.mapped(lambda is_flagged: sides.get(is_flagged, is_flagged))
    else:
        if counted.origin.from_text or counted.origin.spellings == "merge":
            judged = judged.mapped(lambda each: find_spelled(each, counted.classes.labels))
        if strays := [each for each in judged.levels.tolist() if each not in (*counted.classes.labels, ABSTAINED)]:
            raise InputError(
                f"Rows without an actual label are predicted as {listing(strays)}, which no labelled row has. If that "
                "is no answer, name it with abstain= (--abstain); if a class, list it in labels= (--labels)."
            )
    return cells.with_keys({**cells.keys, "predicted": judged})


@dataclass
class PrevalenceFindings:
    correction: Correction
    name: str
    confidence: Confidence | None

    def __post_init__(self) -> None:
        found = self.correction.estimate()
        self.found, judge = self._shown(found), self.correction.judge
        self.of_groups = {}
        for place, name in enumerate(judge.counted.group_names if self.correction.is_of_rows else ()):
            try:
                own = Correction.of(judge.group(place), None, None, self.correction.label, self.correction.confidence)
                self.of_groups[name] = self._shown(own.estimate())
            except InputError:
                self.of_groups[name] = Estimate(math.nan, reason="it has no rows without a label")

    def _shown(self, found: Estimate) -> Estimate:
        return found if self.confidence else replace(found, low=math.nan, high=math.nan, method=None)

    def sections(self) -> list[Section]:
        share, found = self.correction.flagged, self.found
        counts = f"{words.amount(share.numerator or 0)} of {words.amount(share.denominator or 0)}"
        told = f"Of the items without a label, {counts} were predicted as {self.name}: {words.decimal(share.value)}. "
        if self.correction.unanswered is not None or self.correction.judge.counted.set_aside.has_unanswered:
            told += "In both samples, an item without an answer counts as not predicted so. "
        if math.isnan(found.value):
            told += f"Their true rate is not known, since {found.reason}."
        else:
            ends = f" ({words.interval_heading(self.confidence)} {words.span(found)})" if words.span(found) else ""
            told += f"Corrected by this matrix, their true rate is {words.decimal(found.value)}{ends}"
            told += f"; {found.reason}." if found.reason else "."
        rows = [
            [words.shown(name), words.decimal(e.value), words.span(e), e.reason or ""]
            for name, e in self.of_groups.items()
        ]
        header = [
            group_heading(self.correction.judge.counted),
            "true rate",
            words.interval_heading(self.confidence),
            "",
        ]
        tables = [Table(header, rows, "lrrl").pruned()] if rows else []
        return [Section([told, *tables], "The true rate", on_page=lambda: tables), findings(lambda: [told])]

    def data(self) -> dict[str, Any]:
        groups = [
            {"group": name, "metrics": words.estimates_data(["true_prevalence"], [e])}
            for name, e in self.of_groups.items()
        ]
        return {
            **({"true_rates": groups} if groups else {}),
            "metrics": words.estimates_data(
                ["true_prevalence", "flagged_share"], [self.found, self.correction.flagged]
            ),
        }
