"""Several clusterings of the same items, ranked against one truth."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from offdiag.intervals.design import Design
from offdiag.intervals.estimate import Confidence, Ends, Estimate
from offdiag.intervals.paired import Paired
from offdiag.intervals.spread import Reach
from offdiag.kinds.clusterings.analysis import Clustering
from offdiag.kinds.clusterings.findings import (
    ClusteringFindings,
    baseline_title,
    baselines_data,
    baselines_of,
    cluster_counts,
    noise_hints,
    noise_rows,
    outdone,
    score_text,
    summary_data,
)
from offdiag.kinds.clusterings.reader import ClusteringReader
from offdiag.kinds.clusterings.result import ContingencyTable
from offdiag.kinds.clusterings.sample import ClusterSample, analysis_of_clusterings
from offdiag.kinds.clusterings.sample_findings import about_the_sample
from offdiag.metrics.request import Request
from offdiag.render.document import Block
from offdiag.reports import words
from offdiag.reports.models import ModelFindings
from offdiag.results.models import Models
from offdiag.results.result import Kind


class _PairedClusterings(Paired[Clustering]):
    member = staticmethod(analysis_of_clusterings)
    lead = "adjusted_rand"

    def paired_ends(
        self, requests: Sequence[Request], model: int, baseline: int, design: Design, confidence: Confidence
    ) -> list[Ends]:
        mine, theirs, found = self.each[model], self.each[baseline], []
        if not (isinstance(mine, ClusterSample) and isinstance(theirs, ClusterSample)):
            return super().paired_ends(requests, model, baseline, design, confidence)
        for request in requests:
            span = request.metric.bounds[1] - request.metric.bounds[0]
            value = mine.score(request) - theirs.score(request)
            without = mine.without_each_cluster(request) - theirs.without_each_cluster(request)
            (down, up), (other_down, other_up) = (each.reach_of(request, confidence) for each in (mine, theirs))
            reach = Reach(max(down, other_up), max(up, other_down))
            found.append(mine.ends_from(value, without, reach, (-span, span), confidence))
        return found


class RankingFindings(ModelFindings[_PairedClusterings]):
    kind = "ranking"
    heading = "Clusterings"
    noun = "clustering"
    of_one = ClusteringFindings
    has_classes = has_shares = False
    number = staticmethod(score_text)

    @classmethod
    def usual_metrics(cls, analysis: _PairedClusterings) -> str:
        return "adjusted_rand,pair_precision,pair_recall,bcubed_f1"

    @cached_property
    def _baselines(self) -> dict[str, list[Estimate]]:
        return baselines_of(self.analysis.each[0], self.requests)

    def size(self) -> str:
        return f"{words.items(self.analysis)}, {cluster_counts(self.analysis.each[0])[0]:,} true clusters, best first"

    def about(self, model: int) -> dict[str, str]:
        noise = [noise_rows(member)[1] for member in self.analysis.each]
        return {
            "clusters": f"{cluster_counts(self.analysis.each[model])[1]:,}",
            "noise": f"{noise[model]:,}" if any(noise) else "",
        }

    def yardsticks(self) -> dict[str, list[Estimate]]:
        return {f"({baseline_title(kind)})": found for kind, found in self._baselines.items()}

    def notes(self) -> list[Block]:
        true_noise = noise_rows(self.analysis.each[0])[0]
        first = self.analysis.each[0]
        about = (
            about_the_sample(first) if isinstance(first, ClusterSample) else "Rows in brackets are trivial predictions."
        )
        return [
            f"{about} Score one clustering alone to see its splits and merges.",
            *outdone("every clustering", self.lead, self.leads[self.ranked[0]], self._baselines),
            *super().notes(),
            *noise_hints(self.analysis.each),
            *([f"Noise items are each alone: {true_noise:,} on the true side."] if true_noise else ()),
        ]

    def model_data(self, model: int) -> dict[str, Any]:
        return super().model_data(model) | summary_data(self.analysis.each[model])

    def data(self) -> dict[str, Any]:
        return {"baselines": baselines_data(self.requests, self._baselines), **super().data()}


class Ranking(Models[ContingencyTable, _PairedClusterings]):
    """Several clusterings of the same items, each one's `ContingencyTable` under its name."""

    _kind = Kind("ranking", ClusteringReader, _PairedClusterings, "clusters")
    _member, _findings = ContingencyTable, RankingFindings
