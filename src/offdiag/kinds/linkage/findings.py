"""The report on a linkage: the threshold to use, what none can find, and the links that do the most harm."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property
from typing import Any, cast

from offdiag.errors import plural
from offdiag.intervals.estimate import Estimate
from offdiag.intervals.requirements import Check, Requirement
from offdiag.kinds.clusterings import figures
from offdiag.kinds.clusterings.analysis import Clustering
from offdiag.kinds.clusterings.findings import PAIR_NAMES, noise_hints, pair_blocks, score_blocks
from offdiag.kinds.clusterings.sample import analysis_of_clusterings
from offdiag.kinds.linkage.analysis import Link, Linkage
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.choice import Chosen
from offdiag.kinds.scores.choice_findings import ChoiceFindings
from offdiag.kinds.scores.findings import SweepFindings
from offdiag.labels.counted import CLUSTER_SAMPLE, Counted
from offdiag.metrics.curves import Curve
from offdiag.metrics.request import Request
from offdiag.metrics.statistics import Answers
from offdiag.options import ReportOptions
from offdiag.render.document import Block, Caution, Maker, Section, Table
from offdiag.reports import words
from offdiag.reports.checks import check
from offdiag.reports.findings import Requirable
from offdiag.reports.metric_table import metric_table
from offdiag.reports.words import amount, decimal

_LINKS_SHOWN, _LINKS_IN_DATA = 5, 20
_MATCHES = {True: "yes", False: "no", None: "unknown"}


class _ClustersAtChoice(ChoiceFindings):
    usual = "pair_precision,pair_recall,pair_f1,bcubed_f1"
    on_slider = "pair_precision,pair_recall,pair_f1"

    @cached_property
    def clusters(self) -> Clustering:
        return analysis_of_clusterings(self.chosen.matrix(self.chosen.threshold))

    @cached_property
    def estimates(self) -> list[Estimate]:
        return self.clusters.estimates(self.requests, self.confidence)

    def check(self, limit: Requirement) -> Check:
        if limit.request.metric.is_of_classes and not limit.end:
            return limit.check(
                Estimate(float(self.search.expected(limit.request, self.chosen.counts(self.search.step))))
            )
        return check(self.clusters, limit, self.confidence)

    def metric_table(self) -> tuple[Table, list[str]]:
        table, *notes = score_blocks(self.requests, self.estimates, {}, self.confidence)
        return cast(Table, table), list(map(str, notes))

    def matrix_section(self) -> Section:
        title = f"Pairs at the threshold {words.threshold(self.chosen.threshold)}"
        plots: dict[str, Maker] = {"pairs": lambda view: figures.pairs(self.clusters, title, view)}
        return Section(pair_blocks(self.clusters.partitions), "At that threshold", on_page=tuple, figures=plots)

    def matrix_data(self) -> dict[str, Any]:
        return {"pairs": dict(zip(PAIR_NAMES, self.clusters.partitions.pair_counts, strict=True))}


class LinkageFindings(SweepFindings):
    kind = "linkage_sweep"
    heading = "Linkage"
    has_classes = has_shares = has_areas = False
    of_choice = _ClustersAtChoice
    analysis: Linkage

    def __init__(
        self, analysis: Sweep, options: ReportOptions, goal: Request | None = None, of: Chosen | None = None
    ) -> None:
        super().__init__(analysis, options, goal, of)
        unsearched = [limit.text for limit in self.limits if not self.limits_the_search(limit)]
        told = (
            f"The search was not limited by {words.joined(unsearched)}; to limit it, require the value of a pair score."
        )
        self._unsearched = [Caution(told)] if unsearched else []

    @classmethod
    def usual_metrics(cls, analysis: Sweep) -> str:
        return "average_precision"

    def is_at_threshold(self, request: Request) -> bool:
        return request.metric.statistic not in (Curve, Answers)

    def limits_the_search(self, limit: Requirement) -> bool:
        """B-cubed and the ends of intervals are only checked, at the chosen threshold."""
        return self.analysis.judges(limit.request.metric) and not limit.end

    def further_figures(self) -> Mapping[str, Requirable]:
        return {"highest_recall": lambda *_: Estimate(self.analysis.highest_recall)}

    def size(self) -> str:
        what = "sampled" if CLUSTER_SAMPLE in self.counted.facts else "true"
        return f"{plural(self.analysis.n, 'record')}, {plural(self.analysis.cluster_count, f'{what} cluster')}"

    def context(self) -> list[str]:
        lines = ["Records are together if a chain of pairs from the threshold up joins them."]
        if CLUSTER_SAMPLE in self.counted.facts:
            lines.append("Pair counts and scores are estimates for all the records, from the sample of true clusters.")
        return lines

    def cautions(self) -> list[Caution]:
        records = Clustering(Counted(self.analysis.linked.records))
        return noise_hints([records], ["actual"]) if CLUSTER_SAMPLE not in self.counted.facts else []

    def sections(self) -> list[Section]:
        table, notes = metric_table(self.requests, self.estimates, self.confidence, {}, {})
        first, *others = self.choice_sections()
        return [
            self.pictures("precision_recall"),
            first,
            Section([*self._unsearched, *self._out_of_reach()], leads=True),
            *others,
            *([Section([table, *notes], heading="Over all thresholds")] if self.asked else ()),
            *self._links(),
        ]

    def _out_of_reach(self) -> list[Block]:
        if math.isnan(recall := self.analysis.highest_recall):
            return []
        start = "In the sample, " if CLUSTER_SAMPLE in self.counted.facts else ""
        if recall == 1:
            return [words.capital(f"{start}every true pair is found at the lowest threshold.")]
        told = (
            f"{start}no threshold has a pair recall above {decimal(recall)}: no chain of the scored pairs joins the "
            "other true pairs. To find those, propose more pairs."
        )
        return [words.capital(told)]

    @cached_property
    def links(self) -> list[Link]:
        return self.analysis.wrong_links(self.choice.search.step, _LINKS_IN_DATA) if self.choice else []

    def _links(self) -> list[Section]:
        if not self.choice or not self.links:
            return []
        rows = [
            [
                words.shown(link.left),
                words.shown(link.right),
                f"{link.score:.6g}",
                "{:,} and {:,}".format(*link.sizes),
                amount(link.pairs),
                _MATCHES[link.is_match],
            ]
            for link in self.links[:_LINKS_SHOWN]
        ]
        table = Table(
            [
                "record",
                "record",
                "score",
                "joins clusters of",
                "known wrong pairs" if CLUSTER_SAMPLE in self.counted.facts else "wrong pairs",
                "a true match",
            ],
            rows,
            "llrrrl",
        )
        return [
            Section(
                [table],
                f"The links from {words.threshold(self.choice.chosen.threshold)} up that merge the most wrong pairs",
            )
        ]

    def data(self) -> dict[str, Any]:
        links = list(map(asdict, self.links))
        return {**super().data(), "highest_recall": self.analysis.highest_recall, "wrong_merges": links}
