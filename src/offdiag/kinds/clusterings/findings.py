"""The report on two clusterings."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from offdiag.counting.grouping import renumber
from offdiag.counting.keys import Key, objects
from offdiag.errors import plural
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.kinds.clusterings import figures
from offdiag.kinds.clusterings.analysis import Clustering, value_of
from offdiag.kinds.clusterings.culprit_findings import culprit_data, culprit_sections
from offdiag.kinds.clusterings.explanation import culprits
from offdiag.kinds.clusterings.reader import CLUSTER_ROLES, is_noise
from offdiag.kinds.clusterings.sizes import SizesOnly
from offdiag.metrics.clusterings.partitions import Partitions
from offdiag.metrics.clusterings.sampled import Estimated
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Answers
from offdiag.options import ReportOptions
from offdiag.render.document import Block, Caution, Maker, PageBlock, Section, Table, findings
from offdiag.reports import words
from offdiag.reports.findings import Findings
from offdiag.reports.metric_table import full_title, metric_table, reason_notes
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


class ClusteringFindings(Findings[Clustering]):
    kind = "clusterings"
    heading = "Clusterings"
    has_classes = has_shares = False

    def __init__(self, analysis: Clustering, options: ReportOptions) -> None:
        super().__init__(analysis, options)
        self.baselines = baselines_of(analysis, self.requests)
        self.splits, self.merges = (culprits(analysis, role, _CULPRITS_IN_DATA) for role in CLUSTER_ROLES)

    @classmethod
    def usual_metrics(cls, analysis: Clustering) -> str:
        left_out = _left_out(analysis)
        return ",".join(name for name in _DEFAULT.split(",") if name not in left_out)

    @classmethod
    def of_part(
        cls, part: Clustering, rest: Clustering | None, names: Mapping[Any, str], title: str
    ) -> list[PageBlock]:
        return [*pair_blocks(part.partitions)] if part.labelled.n else []

    def size(self) -> str:
        true, predicted = cluster_counts(self.analysis)
        return f"{words.items(self.analysis)}, {true:,} true and {predicted:,} predicted clusters"

    def context(self) -> list[str]:
        sides = zip(("true", "predicted"), noise_rows(self.analysis), strict=True)
        counts = [f"{count:,} on the {side} side" for side, count in sides if count]
        return [f"Noise items are each alone: {joined(counts)}."] if counts else []

    def cautions(self) -> list[Caution]:
        return noise_hints([self.analysis])

    def sections(self) -> list[Section]:
        analysis, lead, title = self.analysis, self.requests[0], self.title
        explanation, pairs = culprit_sections(analysis, self.splits, self.merges), pair_blocks(analysis.observed)
        scores = score_blocks(self.requests, self.estimates, self.baselines, self.confidence)

        def headlines() -> list[Block]:
            first = words.headline(lead, self.estimates[0], self.confidence, _SCALES.get(lead.name, ""))
            worst = [f"{s.title}. {s.blocks[0]}" if s.title else s.blocks[0] for s in explanation]
            return [first, *outdone("this clustering", lead, self.estimates[0], self.baselines), *worst]

        shared: dict[str, Maker] = {"table": lambda view: figures.table(analysis, title, view)}
        paired: dict[str, Maker] = {"pairs": lambda view: figures.pairs(analysis, title, view)}
        return [
            findings(headlines),
            Section([], heading="Which clusters share items", on_page=None if analysis.n else tuple, figures=shared),
            Section(pairs, heading="Pairs of items", on_page=lambda: pairs, figures=paired),
            Section([*scores, *(() if self.asked else _left_out(analysis).values())], heading="Scores"),
            *explanation,
        ]

    def data(self) -> dict[str, Any]:
        return {
            **summary_data(self.analysis),
            **super().data(),
            "baselines": baselines_data(self.requests, self.baselines),
            "splits": list(map(culprit_data, self.splits)),
            "merges": list(map(culprit_data, self.merges)),
        }


class SizesFindings(Findings[SizesOnly]):
    """The report on two clusterings whose cells stayed in an engine."""

    kind = "clusterings"
    heading = "Clusterings"
    has_classes = has_shares = False

    def __init__(self, analysis: SizesOnly, options: ReportOptions) -> None:
        super().__init__(analysis, options)
        self.confidence = None

    @classmethod
    def usual_metrics(cls, analysis: SizesOnly) -> str:
        return "adjusted_rand,pair_precision,pair_recall,pair_f1,fowlkes_mallows,rand"

    def size(self) -> str:
        return plural(self.analysis.n, "item")

    def context(self) -> list[str]:
        return ["The pairs were counted in an engine; intervals, splits and merges need ContingencyTable."]

    def sections(self) -> list[Section]:
        table, notes = metric_table(self.requests, self.estimates, None, {}, {})
        return [Section(pair_blocks(self.analysis.observed), heading="Pairs of items"), Section([table, *notes])]

    def data(self) -> dict[str, Any]:
        return {"pairs": dict(zip(PAIR_NAMES, self.analysis.observed.pair_counts, strict=True)), **super().data()}


def _left_out(analysis: Clustering) -> dict[str, str]:
    """The usual scores that would be undefined or slow here, each with a sentence that says so."""
    observed, found = analysis.observed, {}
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


def score_text(value: float) -> str:
    """Close to 1, two digits of what is lacking: Rand's 0.9988 and 0.9996 are far apart."""
    if not 0.99 < value < 1 - 1e-10:
        return decimal(round(value, 10) + 0.0)
    return f"{value:.{1 - math.floor(math.log10(1 - value))}f}"


def span_text(estimate: Estimate) -> str:
    return "" if math.isnan(estimate.low) else f"{score_text(estimate.low)} to {score_text(estimate.high)}"


def cluster_counts(analysis: Clustering) -> tuple[int, int]:
    return int(analysis.labelled.observed.clusters("true")), int(analysis.observed.clusters("predicted"))


def summary_data(analysis: Clustering) -> dict[str, Any]:
    return {
        "n": analysis.n,
        "clusters": dict(zip(("true", "predicted"), cluster_counts(analysis), strict=True)),
        "noise": dict(zip(("true", "predicted"), noise_rows(analysis), strict=True)),
        "pairs": dict(zip(PAIR_NAMES, analysis.partitions.pair_counts, strict=True)),
    }


def baselines_of(analysis: Clustering, requests: Sequence[Request]) -> dict[str, list[Estimate]]:
    """The scores of predictions that know nothing. Fractional weights cannot be cut into singletons."""
    observed = analysis.observed
    if not observed.n or analysis.labelled is not analysis:
        return {}
    trivial = {"singletons": observed.trivial(singletons=True)} if observed.is_whole else {}
    if "block" in analysis.cells.keys:
        # Keeping the blocks apart costs nothing, and can earn much.
        trivial["one_per_block"] = observed.by_block(renumber(analysis.cells.keys["block"].codes)[0])
    else:
        trivial["one_cluster"] = observed.trivial(singletons=False)
    return {
        kind: [Estimate(1.0 if r.metric.statistic is Answers else value_of(r, table)) for r in requests]
        for kind, table in trivial.items()
    }


def baselines_data(requests: Sequence[Request], baselines: dict[str, list[Estimate]]) -> dict[str, Any]:
    return {kind: {r.name: e.value for r, e in zip(requests, found, strict=True)} for kind, found in baselines.items()}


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


def noise_rows(analysis: Clustering) -> list[int]:
    flags = (is_noise(analysis.tally, role) for role in CLUSTER_ROLES)
    return [0 if noise is None else int(analysis.tally.items[noise].sum()) for noise in flags]


def noise_hints(analyses: Sequence[Clustering], roles: Sequence[str] = CLUSTER_ROLES) -> list[Caution]:
    """Ids that usually mean "in no cluster", where they were not declared so."""
    sides = [(analysis, role) for analysis in analyses for role in roles]
    sides = [(analysis.labelled if role == "actual" else analysis, role) for analysis, role in sides]
    hints = [hint for ids, hint in _NOISE_HINTS.items() if any(_is_a_cluster(ids, *side) for side in sides)]
    if 2 * noise_rows(analyses[0])[0] > analyses[0].item_count:
        hints.append("Most items are noise in the truth. If they are only not labelled, pass sampled= (--sampled).")
    return list(map(Caution, hints))


def _is_a_cluster(ids: Sequence[object], analysis: Clustering, role: str) -> bool:
    key, flags = analysis.tally.keys[role], is_noise(analysis.tally, role)
    levels = objects(level[-1] for level in key.levels.tolist()) if "block" in analysis.tally.keys else key.levels
    found = Key(np.arange(len(levels)), levels).among(ids)
    return bool(found.any() and (flags is None or (found[key.codes] & ~flags).any()))


def pair_blocks(partitions: Partitions) -> list[Block]:
    counts = partitions.pair_counts
    same, merged, split, different = map(round, counts) if isinstance(partitions, Estimated) else counts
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


def score_blocks(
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
