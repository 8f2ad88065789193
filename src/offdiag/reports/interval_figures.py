"""Values with their intervals, one a row: of classes, groups or models."""

import math
from collections.abc import Sequence

from offdiag.errors import InputError
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.picked import worst_first
from offdiag.metrics.request import Request
from offdiag.render.figures import Interval, Intervals, View
from offdiag.reports import words
from offdiag.reports.faces import most_rows


def _drawn(
    title: str,
    note: str,
    axis: str,
    named: Sequence[tuple[str, Estimate]],
    confidence: Confidence | None,
    reference: float | None,
    *,
    signed: bool = False,
) -> Intervals:
    if not named:
        raise InputError("There is nothing to draw: no item was counted.")
    rows = []
    for name, e in named:
        span = words.span(e, signed) if confidence else ""
        ends = (e.low, e.high) if span else (math.nan, math.nan)
        rows.append(Interval(name, e.value, *ends, words.decimal(e.value, signed) + (f" ({span})" if span else "")))
    if confidence and any(math.isfinite(row.low) for row in rows):
        note = f"Bars are {words.interval_heading(confidence)}s. {note}"
    reference = reference if reference is not None and math.isfinite(reference) else None
    numbers = [x for row in rows for x in (*row[1:4], reference) if x is not None and math.isfinite(x)] or [0, 1]
    low, high = min(numbers), max(numbers)
    room = (high - low) * 0.06 or 0.05
    return Intervals(title, note.strip(), axis, (low - room, high + room), rows, reference)


def ranked(
    request: Request,
    noun: str,
    names: Sequence[str],
    estimates: Sequence[Estimate],
    confidence: Confidence | None,
    view: View,
    *,
    overall: float | None = None,
    best_first: bool = False,
) -> Intervals:
    order = worst_first(request.metric, estimates, reverse=best_first)
    end = "lowest" if request.metric.best is None else "best" if best_first else "worst"
    drawn, notes = order[: most_rows(view)], []
    if overall is not None and math.isfinite(overall):
        notes.append(f"The dashed line is the value over all items, {words.decimal(overall)}.")
    if len(drawn) < len(order):
        notes.append(f"These are the {len(drawn)} {end} of {len(order):,}.")
    title = f"{words.capital(request.title)} by {noun}, {end} first"
    named = [(names[i], estimates[i]) for i in drawn]
    return _drawn(title, " ".join(notes), words.capital(request.title), named, confidence, overall)


def differences(
    title: str,
    axis: str,
    named: Sequence[tuple[str, Estimate]],
    confidence: Confidence | None,
    how: str = "Each is paired on the same items.",
) -> Intervals:
    note = f"{how} One that crosses the dashed line could be chance." if confidence else ""
    return _drawn(title, note, axis, named, confidence, 0, signed=True)
