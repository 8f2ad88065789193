"""The report on several scores."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import combinations
from typing import Any

from offdiag.errors import InputError, plural
from offdiag.inference.estimate import Confidence
from offdiag.inference.gates import Check, Requirement, requirements_in
from offdiag.inference.paired_scores import PairedScores
from offdiag.metrics.request import Request
from offdiag.render.document import Document, Maker, Section, Table
from offdiag.reports import figures, words
from offdiag.reports.groups import check_each
from offdiag.reports.report import Report
from offdiag.reports.verdicts import verdict_on
from offdiag.reports.words import decimal, shown


def _ranked(subject: PairedScores) -> list[int]:
    return sorted(range(len(subject.names)), key=lambda model: -subject.aucs[model])


def verdict(subject: PairedScores, confidence: Confidence) -> str:
    def differ(model: int, other: int) -> bool:
        return subject.test(model, other).holm_p_value < 1 - confidence.level

    return verdict_on(Request.of("roc_auc"), list(map(shown, subject.names)), subject.aucs, _ranked(subject), differ)


def score_comparison_report(
    subject: PairedScores, baseline: int | None, require: str | Iterable[str], asked: Confidence | None
) -> Report:
    confidence, ranked, names, rows = asked or Confidence(), _ranked(subject), subject.names, subject.rows
    against = baseline if baseline is not None else 0 if len(names) == 2 else ranked[0]
    aucs = {model: subject.auc(model, confidence) for model in ranked}
    heading, size = words.interval_heading(asked), subject.each[0].tally.rows
    scores = [[shown(names[model]), decimal(e.value), words.span(e) if asked else ""] for model, e in aucs.items()]
    differences, named = [], []
    for model in (model for model in ranked if model != against):
        found, p = (
            subject.difference(model, against, confidence),
            words.p_value(subject.test(model, against).holm_p_value),
        )
        named.append((shown(names[model]), found))
        differences.append(
            [shown(names[model]), decimal(found.value, signed=True), words.span(found, signed=True) if asked else "", p]
        )
    test = (
        "DeLong's paired test"
        + (" by subject" if "cluster" in rows.keys else "")
        + (", with Holm's correction" if len(names) > 2 else "")
    )
    context = [
        *words.provenance(rows.origin, rows.set_aside, size),
        f"The positive class is {shown(rows.classes.positive)}.",
    ]
    auc, called = Request.of("roc_auc"), list(map(shown, names))
    against_title = f"Each model minus {called[against]}, on the same items"
    plots: dict[str, Maker] = {
        "models": lambda view: figures.intervals.ranked(
            auc, "model", called, [aucs[model] for model in range(len(names))], asked, view, best_first=True
        ),
        "roc": lambda _: figures.curves.several(called, subject.each, subject.aucs, "ROC curves", context[-1]),
    }
    sections = [
        Section([" ".join(context)]),
        Section([verdict(subject, confidence)], leads=True),
        Section(
            [Table(["model", "ROC AUC", heading], scores, "lrr", meanings=words.meanings([auc])).pruned()],
            heading="Each model",
            figures=plots,
        ),
        Section(
            [Table(["model", "difference", heading, ""], differences, "lrrr").pruned(), f"p is from {test}."],
            against_title,
            figures={
                "differences": lambda _: figures.intervals.differences(
                    against_title, "Difference in ROC AUC", named, asked
                )
            },
        ),
    ]

    def data() -> dict[str, Any]:
        pairs = [(a, b) if b == against else (b, a) for a, b in combinations(range(len(names)), 2)]
        return {
            "kind": "score_comparison",
            **words.source_data(rows.origin, rows.set_aside, confidence),
            "n": subject.each[0].n,
            "positive": rows.classes.positive,
            "verdict": verdict(subject, confidence),
            "models": [
                {"model": names[model], "metrics": {"roc_auc": words.estimate_data(e)}} for model, e in aucs.items()
            ],
            "comparisons": [
                {
                    "model": names[model],
                    "baseline": names[other],
                    "differences": {"roc_auc": words.estimate_data(subject.difference(model, other, confidence))},
                    "tests": asdict(subject.test(model, other)),
                }
                for model, other in pairs
            ],
        }

    checks = [
        _check(subject, r, baseline or 0, confidence)
        for r in requirements_in(require, scopes=("difference",), set_aside=rows.set_aside)
    ]
    title = f"Comparison{words.of_origin(rows.origin)}: {len(names)} scores on {plural(size, 'item')}"
    return Report(Document(title, sections), data, checks, rows.origin.paths)


def _check(subject: PairedScores, requirement: Requirement, baseline: int, confidence: Confidence) -> Check:
    if requirement.request.metric.takes == "Answers" and requirement.scope is None:
        return check_each(dict(zip(subject.names, subject.each, strict=True)), [requirement], confidence)[0]
    if requirement.request.name != "roc_auc":
        raise InputError(f"Scores are compared by roc_auc, and {requirement.text!r} is about something else.")
    names = list(map(shown, subject.names))
    if requirement.scope is None:
        return requirement.check_each(
            (f" of {name}", subject.auc(model, confidence)) for model, name in enumerate(names)
        )
    return requirement.check_each(
        (f" of {name} against {names[baseline]}", subject.difference(model, baseline, confidence))
        for model, name in enumerate(names)
        if model != baseline
    )
