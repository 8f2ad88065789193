"""Several clusterings in one table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from offdiag.inference.clustering import Clustering
from offdiag.inference.estimate import Confidence
from offdiag.inference.gaps import worst_first
from offdiag.inference.gates import refuse_hidden_abstentions, requirements_in
from offdiag.metrics.request import IntoMetric, requests_in
from offdiag.render.document import Block, Document, Maker, Section, Table, findings
from offdiag.reports import clustering, figures, words
from offdiag.reports.clustering import score_text, span_text
from offdiag.reports.groups import GroupFindings, check_each, group_heading
from offdiag.reports.metric_table import reason_notes
from offdiag.reports.report import Report
from offdiag.reports.words import shown

_DEFAULT = "adjusted_rand,pair_precision,pair_recall,bcubed_f1"


def ranking_report(
    subjects: Mapping[str, Clustering],
    metrics: IntoMetric | Iterable[IntoMetric] | None,
    require: str | Iterable[str],
    confidence: Confidence | None,
) -> Report:
    first = next(iter(subjects.values()))
    requirements = requirements_in(require, scopes=first.scopes)
    if any(subject.set_aside.has_unanswered for subject in subjects.values()):
        refuse_hidden_abstentions(requirements)
    requests = requests_in(_DEFAULT if metrics is None else metrics)
    estimates = {name: subject.estimates(requests, confidence) for name, subject in subjects.items()}
    leads = [found[0] for found in estimates.values()]
    ranked = [list(subjects)[i] for i in worst_first(requests[0].metric, leads, reverse=True)]
    baselines = clustering.baselines_of(first, requests)

    noise = {name: clustering.noise_rows(subjects[name])[1] for name in ranked}
    entries = [
        (
            [
                shown(name),
                f"{clustering.cluster_counts(subjects[name])[1]:,}",
                f"{noise[name]:,}" if any(noise.values()) else "",
            ],
            estimates[name],
        )
        for name in ranked
    ]
    entries += [([f"({clustering.baseline_title(kind)})", "", ""], found) for kind, found in baselines.items()]
    rows = [
        [*about, score_text(e[0].value), span_text(e[0]), *(score_text(o.value) for o in e[1:])] for about, e in entries
    ]
    header = [
        "clustering",
        "clusters",
        "noise",
        requests[0].title,
        words.interval_heading(confidence),
        *(r.title for r in requests[1:]),
    ]
    notes = clustering.outdone("every clustering", requests[0], estimates[ranked[0]][0], baselines)
    notes += [f"{shown(name)}: {note}" for name in ranked for note in reason_notes(requests, estimates[name])]
    notes += clustering.noise_hints(list(subjects.values()))
    if true_noise := clustering.noise_rows(first)[0]:
        notes.append(f"Noise items are each alone: {true_noise:,} on the true side.")
    advice = "Rows in brackets are trivial predictions. Score one clustering alone to see its splits and merges."
    table = Table(
        header, rows, "l" + "r" * (len(header) - 1), meanings=words.meanings(requests), sortable=True
    ).pruned()
    plots: dict[str, Maker] = {
        "models": lambda view: figures.intervals.ranked(
            requests[0], "clustering", list(map(shown, subjects)), leads, confidence, view, best_first=True
        )
    }

    def headlines() -> list[Block]:
        return [f"{shown(name)}: {words.headline(requests[0], estimates[name][0], confidence)}" for name in ranked[:3]]

    sections = [
        *clustering.opening(clustering.context(first, noise=False)),
        Section([table, advice, *notes], heading="Each clustering", figures=plots),
        findings(headlines),
    ]
    heading = group_heading(first.origin.columns)
    groups = {
        name: GroupFindings(subjects[name], requests[:1], confidence, heading) for name in ranked if first.is_grouped
    }
    sections += [
        replace(s, title=f"{shown(name)}. {s.title}")
        for name, found in groups.items()
        for s in found.sections()
        if s.blocks
    ]

    def data() -> dict[str, Any]:
        names = [request.name for request in requests]
        models = [
            {
                "model": name,
                **clustering.summary_data(subjects[name]),
                "metrics": words.estimates_data(names, estimates[name]),
                **(groups[name].data() if groups else {}),
            }
            for name in ranked
        ]
        source = words.source_data(first.origin, first.set_aside, confidence)
        return {
            "kind": "ranking",
            **source,
            "n": first.n,
            "baselines": clustering.baselines_data(names, baselines),
            "models": models,
        }

    true = clustering.cluster_counts(first)[0]
    title = (
        f"Clusterings{words.of_origin(first.origin)}: {words.items(first.tally)}, {true:,} true clusters, best first"
    )
    return Report(Document(title, sections), data, check_each(subjects, requirements, confidence), first.origin.paths)
