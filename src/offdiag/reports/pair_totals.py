"""The report on two clusterings whose cells stayed in an engine."""

from collections.abc import Iterable
from typing import Any

from offdiag.errors import plural
from offdiag.inference.gates import requirements_in
from offdiag.inference.pair_totals import PairTotals
from offdiag.metrics.request import IntoMetric, requests_in
from offdiag.render.document import Document, Section
from offdiag.reports import words
from offdiag.reports.clustering import PAIR_NAMES, pair_blocks
from offdiag.reports.metric_table import metric_table
from offdiag.reports.report import Report

_DEFAULT = "adjusted_rand,pair_precision,pair_recall,pair_f1,fowlkes_mallows,rand"


def pair_totals_report(
    subject: PairTotals, metrics: IntoMetric | Iterable[IntoMetric] | None, require: str | Iterable[str]
) -> Report:
    requests = requests_in(_DEFAULT if metrics is None else metrics)
    estimates = subject.estimates(requests, None)
    table, notes = metric_table(requests, estimates, None, {}, {})
    context = [
        *words.provenance(subject.origin, subject.set_aside, subject.n),
        "The pairs were counted in an engine; intervals, splits and merges need ContingencyTable.",
    ]
    sections = [
        Section([" ".join(context)]),
        Section(pair_blocks(subject.observed), heading="Pairs of items"),
        Section([table, *notes]),
    ]

    def data() -> dict[str, Any]:
        return {
            "kind": "clusterings",
            **words.source_data(subject.origin, subject.set_aside, None),
            "n": subject.n,
            "pairs": dict(zip(PAIR_NAMES, subject.observed.pair_counts, strict=True)),
            "metrics": words.estimates_data((request.name for request in requests), estimates),
        }

    checks = [
        r.check(subject.estimates([r.request], None)[0])
        for r in requirements_in(require, scopes=(), set_aside=subject.set_aside)
    ]
    return Report(Document(f"Clusterings: {plural(subject.n, 'item')}", sections), data, checks, subject.origin.paths)
