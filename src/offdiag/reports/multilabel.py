"""The report on items with several labels."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from offdiag.errors import plural
from offdiag.inference.estimate import Confidence
from offdiag.inference.gates import requirements_in
from offdiag.inference.multilabel import Multilabel
from offdiag.inputs.names import read_names
from offdiag.metrics.request import IntoMetric, Request, requests_in
from offdiag.render.document import Block, Document, Section, findings
from offdiag.reports import words
from offdiag.reports.class_table import class_section, weakest
from offdiag.reports.groups import GroupFindings, check_all
from offdiag.reports.metric_table import metric_table
from offdiag.reports.report import Report

_DEFAULT = "micro_f1,micro_precision,micro_recall,macro_f1,weighted_f1,samples_f1,exact_match,hamming_loss"
_SUBSTITUTIONS_SHOWN, _SUBSTITUTIONS_IN_DATA = 5, 50


def multilabel_report(
    subject: Multilabel,
    metrics: IntoMetric | Iterable[IntoMetric] | None,
    require: str | Iterable[str],
    names: Any,
    confidence: Confidence | None,
) -> Report:
    requirements, read = requirements_in(require, scopes=subject.scopes, set_aside=subject.left_out), subject.read
    given, name_files = read_names(names, subject.labels)
    called, size = words.display_names(subject.labels, given), int(read.tally.rows.sum())
    asked = requests_in(_DEFAULT if metrics is None else metrics)
    plain = [r for r in asked if r.metric.takes in ("Binary", "Matrix") and r.label is None and not r.average]
    requests = [replace(request, average="macro") if request in plain else request for request in asked]
    of_label = [Request(request.metric) for request in plain] or requests_in("recall,precision,f1")
    estimates = subject.estimates(requests, confidence)
    table, notes = metric_table(requests, estimates, confidence, {}, {})
    columns = [*subject.per_label(of_label[:1], confidence), *subject.per_label(of_label[1:], None)]
    substitutions = subject.substitutions(_SUBSTITUTIONS_IN_DATA)
    lines: list[Block] = [
        f"{called[missed]} was missed, and {called[instead]} wrongly given, in {plural(count, 'item')}."
        for missed, instead, count in substitutions[:_SUBSTITUTIONS_SHOWN]
    ]
    sizes = subject.sets.classes.tp + subject.sets.classes.fn
    sections = [
        Section([" ".join(context)] if (context := words.provenance(read.origin, read.set_aside, size)) else []),
        findings(
            lambda: [
                words.headline(requests[0], estimates[0], confidence),
                *weakest("label", list(called.values()), of_label[0], columns[0]),
                *lines[:1],
            ]
        ),
        Section([table, *notes], heading="Metrics"),
        class_section("label", list(called.values()), sizes, of_label, columns, confidence),
        *([Section(lines, "Most often replaced")] if lines else ()),
    ]
    if groups := GroupFindings.if_any(subject, requests, confidence, read.origin, asked=metrics is not None):
        sections += groups.sections()

    def data() -> dict[str, Any]:
        counts, found = (
            subject.two_by_twos[read.tally.weights is not None].tolist(),
            subject.per_label(of_label, confidence),
        )
        classes = [
            {
                "label": label,
                **dict(zip(("tn", "fp", "fn", "tp"), four, strict=True)),
                "metrics": words.estimates_data((r.name for r in of_label), each),
            }
            for label, four, *each in zip(subject.labels, counts, *found, strict=True)
        ]
        return {
            "kind": "multilabel",
            **words.source_data(read.origin, read.set_aside, confidence),
            "n": subject.n,
            "labels": subject.labels,
            **words.names_data(given),
            "metrics": words.estimates_data((request.name for request in requests), estimates),
            "classes": classes,
            "substitutions": [substitution._asdict() for substitution in substitutions],
            **(groups.data() if groups else {}),
        }

    title = (
        f"Multilabel confusion{words.of_origin(read.origin)}: {plural(size, 'item')}, {plural(len(called), 'label')}"
    )
    return Report(
        Document(title, sections), data, check_all(subject, requirements, confidence), (*read.origin.paths, *name_files)
    )
