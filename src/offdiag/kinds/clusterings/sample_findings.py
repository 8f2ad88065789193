"""The report on a prediction that is judged on a sample of true clusters."""

from functools import cached_property
from typing import Any

from offdiag.errors import plural
from offdiag.kinds.clusterings import figures
from offdiag.kinds.clusterings.culprit_findings import culprit_data, sample_sections
from offdiag.kinds.clusterings.explanation import Culprit, culprits
from offdiag.kinds.clusterings.findings import cluster_counts, noise_hints, pair_blocks, score_blocks, summary_data
from offdiag.kinds.clusterings.sample import ClusterSample
from offdiag.labels.counted import CLUSTER_SAMPLE
from offdiag.render.document import Caution, Maker, Section, findings
from offdiag.reports import words
from offdiag.reports.findings import Findings

_DRAWN = {"clusters": "with equal chances", "clusters_by_size": "through random records"}
_CULPRITS_IN_DATA = 20


def about_the_sample(analysis: ClusterSample) -> str:
    return (
        f"The truth is known for {plural(analysis.cluster_count, 'cluster')} of "
        f"{plural(analysis.labelled_items, 'item')}, drawn {_DRAWN[analysis.counted.facts[CLUSTER_SAMPLE]]}. Pair "
        "counts and scores are estimates for all the items."
    )


class SampleFindings(Findings[ClusterSample]):
    kind = "clusterings"
    heading = "Clusterings"
    has_classes = has_shares = False

    @classmethod
    def usual_metrics(cls, analysis: ClusterSample) -> str:
        return "pair_precision,pair_recall,pair_f1,bcubed_precision,bcubed_recall,bcubed_f1"

    def size(self) -> str:
        return f"{words.items(self.analysis)}, {cluster_counts(self.analysis)[1]:,} predicted clusters"

    def context(self) -> list[str]:
        return [about_the_sample(self.analysis)]

    def cautions(self) -> list[Caution]:
        return noise_hints([self.analysis])

    @cached_property
    def culprits(self) -> dict[str, list[Culprit]]:
        sides = {"splits": (self.analysis.labelled, "actual"), "merges": (self.analysis, "predicted")}
        return {name: culprits(*side, _CULPRITS_IN_DATA) for name, side in sides.items()}

    def sections(self) -> list[Section]:
        shown = list(zip(self.requests, self.estimates, strict=True))[:2]
        paired: dict[str, Maker] = {"pairs": lambda view: figures.pairs(self.analysis, self.title, view)}
        pairs = pair_blocks(self.analysis.partitions) if self.analysis.cluster_count else []
        return [
            findings(lambda: [words.headline(*each, self.confidence) for each in shown]),
            Section(pairs, heading="Pairs of items", on_page=lambda: pairs, figures=paired if pairs else {}),
            Section(score_blocks(self.requests, self.estimates, {}, self.confidence), heading="Scores"),
            *sample_sections(self.culprits["splits"], self.culprits["merges"]),
        ]

    def data(self) -> dict[str, Any]:
        return {
            **summary_data(self.analysis),
            "sampled": self.counted.facts[CLUSTER_SAMPLE],
            "labelled": self.analysis.labelled_items,
            **super().data(),
            **{name: list(map(culprit_data, found)) for name, found in self.culprits.items()},
        }
