"""The report on two clusterings."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from offdiag.counting.codes import renumber
from offdiag.counting.tally import Key, objects
from offdiag.inference.clustering import Clustering, point_estimate
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inference.explanation import culprits
from offdiag.inference.gates import requirements_in
from offdiag.inputs.clustered import CLUSTER_ROLES, is_noise
from offdiag.metrics.clusterings.observed import Observed
from offdiag.metrics.request import IntoMetric, Request, requests_in
from offdiag.render.document import Block, Caution, Document, Section, Table, findings
from offdiag.reports import figures, words
from offdiag.reports.culprits import culprit_data, culprit_sections
from offdiag.reports.groups import GroupFindings, check_all
from offdiag.reports.metric_table import full_title, reason_notes
from offdiag.reports.report import Report
from offdiag.reports.words import amount, decimal, joined

PAIR_NAMES = ("same_in_both", "same_in_predicted_only", "same_in_true_only", "different_in_both")

_DEFAULT = (
    "adjusted_rand,pair_precision,pair_recall,pair_f1,adjusted_mutual_info,bcubed_f1,"
    "exact_cluster_precision,exact_cluster_recall,best_match_accuracy,fowlkes_mallows,rand"
)
_MOST_CLUSTERS_MATCHED_UNASKED = 2000
_MOST_SIZE_PAIRS_UNASKED = 1_000_000
_CULPRITS_IN_DATA = 20
_BASELINES = {"singletons": "all alone", "one_cluster": "one cluster", "one_per_block": "one per block"}
_SCALES = {"adjusted_rand": ", where 0 is chance and 1 is full agreement"}
_NOISE_HINTS = {
    (-1, "-1"): "The id -1 is read as one cluster; if it means noise, pass --noise -1 (noise=-1).",
    ("",): "The blank id is read as one cluster; if it means noise, pass --noise '' (noise='').",
}


def clustering_report(
    subject: Clustering,
    metrics: IntoMetric | Iterable[IntoMetric] | None,
    require: str | Iterable[str],
    confidence: Confidence | None,
) -> Report:
    requirements = requirements_in(require, scopes=subject.scopes, set_aside=subject.left_out)
    left_out = _left_out(subject) if metrics is None else {}
    requests = [r for r in requests_in(_DEFAULT if metrics is None else metrics) if r.name not in left_out]
    estimates, baselines = subject.estimates(requests, confidence), baselines_of(subject, requests)
    splits, merges = (culprits(subject, role, _CULPRITS_IN_DATA) for role in CLUSTER_ROLES)
    groups = GroupFindings.if_any(subject, requests, confidence, subject.origin, asked=metrics is not None)

    true, predicted = cluster_counts(subject)
    sizes = f"{words.items(subject.tally)}, {true:,} true and {predicted:,} predicted clusters"
    title = f"Clusterings{words.of_origin(subject.origin)}: {sizes}"
    explanation, pairs = culprit_sections(subject, splits, merges), pair_blocks(subject.observed)

    def headlines() -> list[Block]:
        lead = words.headline(requests[0], estimates[0], confidence, _SCALES.get(requests[0].name, ""))
        worst = [f"{s.title}. {s.blocks[0]}" if s.title else s.blocks[0] for s in explanation]
        return [lead, *outdone("this clustering", requests[0], estimates[0], baselines), *worst]

    sections = [
        *opening(context(subject)),
        findings(headlines),
        Section(
            [],
            heading="Which clusters share items",
            on_page=None if subject.n else tuple,
            figures={"table": lambda view: figures.clusters.table(subject, title, view)},
        ),
        Section(
            pairs,
            heading="Pairs of items",
            on_page=lambda: pairs,
            figures={"pairs": lambda view: figures.clusters.pairs(subject, title, view)},
        ),
        Section([*_score_blocks(requests, estimates, baselines, confidence), *left_out.values()], heading="Scores"),
        *explanation,
        *(groups.sections() if groups else ()),
    ]

    def data() -> dict[str, Any]:
        names = [request.name for request in requests]
        return {
            "kind": "clusterings",
            **words.source_data(subject.origin, subject.set_aside, confidence),
            **summary_data(subject),
            "metrics": words.estimates_data(names, estimates),
            "baselines": baselines_data(names, baselines),
            "splits": list(map(culprit_data, splits)),
            "merges": list(map(culprit_data, merges)),
            **(groups.data() if groups else {}),
        }

    return Report(Document(title, sections), data, check_all(subject, requirements, confidence), subject.origin.paths)


def _left_out(subject: Clustering) -> dict[str, str]:
    """The usual scores that would be undefined or slow here, each with a sentence that says so."""
    observed, found = subject.observed, {}
    if not observed.is_whole:
        found["adjusted_mutual_info"] = "AMI is left out, as it needs whole weights."
    elif math.prod(len(observed.histogram(side)[0]) for side in observed.sides) > _MOST_SIZE_PAIRS_UNASKED:
        found["adjusted_mutual_info"] = (
            "AMI is left out, as it is slow with so many sizes of cluster; --metrics ami asks for it."
        )
    if max(side.count for side in observed.sides.values()) > _MOST_CLUSTERS_MATCHED_UNASKED:
        found["best_match_accuracy"] = (
            "Best-match accuracy is left out, as matching so many clusters can be slow; "
            "--metrics best_match_accuracy asks for it."
        )
    return found


def opening(blocks: Sequence[Block]) -> list[Section]:
    return [Section(blocks)] if blocks else []


def score_text(value: float) -> str:
    """Close to 1, two digits of what is lacking: Rand's 0.9988 and 0.9996 are far apart."""
    if not 0.99 < value < 1 - 1e-10:
        return decimal(0.0 if abs(value) < 1e-12 else value)
    return f"{value:.{1 - math.floor(math.log10(1 - value))}f}"


def span_text(estimate: Estimate) -> str:
    return "" if math.isnan(estimate.low) else f"{score_text(estimate.low)} to {score_text(estimate.high)}"


def cluster_counts(subject: Clustering) -> tuple[int, int]:
    return int(subject.observed.clusters("true")), int(subject.observed.clusters("predicted"))


def summary_data(subject: Clustering) -> dict[str, Any]:
    return {
        "n": subject.n,
        "clusters": dict(zip(("true", "predicted"), cluster_counts(subject), strict=True)),
        "noise": dict(zip(("true", "predicted"), noise_rows(subject), strict=True)),
        "pairs": dict(zip(PAIR_NAMES, subject.observed.pair_counts, strict=True)),
    }


def baselines_of(subject: Clustering, requests: Sequence[Request]) -> dict[str, list[Estimate]]:
    """The scores of predictions that know nothing. Fractional weights cannot be cut into singletons."""
    observed = subject.observed
    if not observed.n:
        return {}
    trivial = {"singletons": observed.trivial(singletons=True)} if observed.is_whole else {}
    if "block" in subject.cells.keys:
        # Keeping the blocks apart costs nothing, and can earn much.
        trivial["one_per_block"] = observed.by_block(renumber(subject.cells.keys["block"].codes)[0])
    else:
        trivial["one_cluster"] = observed.trivial(singletons=False)
    return {kind: [point_estimate(request, table) for request in requests] for kind, table in trivial.items()}


def baselines_data(names: Sequence[str], baselines: dict[str, list[Estimate]]) -> dict[str, Any]:
    return {kind: {name: e.value for name, e in zip(names, found, strict=True)} for kind, found in baselines.items()}


def baseline_title(kind: str) -> str:
    return _BASELINES[kind]


def outdone(who: str, request: Request, lead: Estimate, baselines: dict[str, list[Estimate]]) -> list[str]:
    """A warning if a trivial prediction does better on the first score."""
    best = request.metric.best
    if best is None:
        return []
    sign = 1 if best == request.metric.bounds[1] else -1
    return [
        Caution(
            f'The trivial "{baseline_title(kind)}" beats {who} on {request.title}, '
            f"{score_text(found[0].value)} against {score_text(lead.value)}."
        )
        for kind, found in baselines.items()
        if sign * (found[0].value - lead.value) > 1e-9
    ]


def noise_rows(subject: Clustering) -> list[int]:
    flags = (is_noise(subject.tally, role) for role in CLUSTER_ROLES)
    return [0 if noise is None else int(subject.tally.rows[noise].sum()) for noise in flags]


def context(subject: Clustering, *, noise: bool = True) -> list[Block]:
    lines = words.provenance(subject.origin, subject.set_aside, subject.rows)
    counts = [
        f"{count:,} on the {side} side"
        for side, count in zip(("true", "predicted"), noise_rows(subject), strict=True)
        if count
    ]
    if counts and noise:
        lines.append(f"Noise items are each alone: {joined(counts)}.")
    return [*([" ".join(lines)] if lines else ()), *(noise_hints([subject]) if noise else ())]


def noise_hints(subjects: Sequence[Clustering]) -> list[str]:
    """Ids that usually mean "in no cluster", where they were not declared so."""
    sides = [(subject, role) for subject in subjects for role in CLUSTER_ROLES]
    return [Caution(hint) for ids, hint in _NOISE_HINTS.items() if any(_is_a_cluster(ids, *side) for side in sides)]


def _is_a_cluster(ids: Sequence[object], subject: Clustering, role: str) -> bool:
    key, flags = subject.tally.keys[role], is_noise(subject.tally, role)
    levels = objects(level[-1] for level in key.levels.tolist()) if "block" in subject.tally.keys else key.levels
    found = Key(np.arange(len(levels)), levels).among(ids)
    return bool(found.any() and (flags is None or (found[key.codes] & ~flags).any()))


def pair_blocks(observed: Observed) -> list[Block]:
    same, merged, split, different = observed.pair_counts
    rows = [
        [
            "true: apart",
            f"different in both {amount(different)}",
            f"wrongly merged {amount(merged)}",
            amount(different + merged),
        ],
        [
            "true: together",
            f"wrongly split {amount(split)}",
            f"same in both {amount(same)}",
            amount(split + same),
        ],
        [
            "total",
            amount(different + split),
            amount(merged + same),
            amount(same + merged + split + different),
        ],
    ]
    return [
        Table(["pairs of items", "predicted: apart", "predicted: together", "total"], rows, "lrrr"),
        "Each pair counts twice, as (a, b) and as (b, a), so n items make n(n-1) pairs.",
    ]


def _score_blocks(
    requests: Sequence[Request],
    estimates: Sequence[Estimate],
    baselines: dict[str, list[Estimate]],
    confidence: Confidence | None,
) -> list[Block]:
    rows = [
        [
            full_title(request),
            score_text(estimate.value),
            span_text(estimate),
            *(score_text(e.value) for e in trivial),
        ]
        for request, estimate, *trivial in zip(requests, estimates, *baselines.values(), strict=True)
    ]
    header = ["score", "value", words.interval_heading(confidence), *map(baseline_title, baselines)]
    table = Table(header, rows, "l" + "r" * (len(header) - 1), meanings=words.meanings(requests, full_title))
    blocks: list[Block] = [table.pruned()]
    if baselines:
        blocks.append("The last columns are trivial predictions; a score means something only as far as it beats them.")
    return [
        *blocks,
        *outdone("this clustering", requests[0], estimates[0], baselines),
        *reason_notes(requests, estimates),
    ]
