"""Scored pairs of records, judged by the clusters that each threshold makes of them."""

import math
from typing import Any, Self, Unpack, cast

from offdiag.errors import plural
from offdiag.kinds.clusterings.result import PairConfusionMatrix
from offdiag.kinds.linkage.analysis import Link, Linkage
from offdiag.kinds.linkage.findings import LinkageFindings
from offdiag.kinds.linkage.reader import LinkageReader
from offdiag.kinds.scores.choosing import Choosing
from offdiag.options import AnyOptions, LinkageOptions, refuse_others, spelled_out
from offdiag.results.result import Kind
from offdiag.sources.columns import IntoColumn


class LinkageSweep(Choosing[Linkage, PairConfusionMatrix]):
    """The pair confusion matrix at every threshold, where records are together if a chain of links joins them.

    A link is a pair whose score >= the threshold. `thresholds` has the scores at which the clusters change. Along them,
    a metric is one of the four pair counts, such as "pair_f1"; each pair counts twice, also in a cost.
    """

    _kind = Kind("linkage_sweep", LinkageReader, Linkage, "clusters", is_computed=False)
    _matrix, _findings = PairConfusionMatrix, LinkageFindings

    @classmethod
    @spelled_out
    def compute(
        cls,
        true_clusters: IntoColumn = None,
        pairs: Any = None,
        *,
        score: str | None = None,
        **options: Unpack[LinkageOptions],
    ) -> Self:
        """Join the records pair by pair, from the highest score down. Of a repeated pair the highest score counts.

        Args:
            true_clusters: Each record's true cluster: a column, a column's name, an `od.Clusters` or a dict by id.
            pairs: A tuple of three columns (left ids, right ids, scores), a list of such rows, a frame or a file; also
                what Splink's `predict` and dedupe's `score` and `join` give.
            score: In a frame or a file, the column of scores; a usual name is found unaided.
        """
        refuse_others(options, LinkageOptions.__annotations__, cls.__name__)
        return cls(LinkageReader(cast(AnyOptions, options)).linked(true_clusters, pairs, score))

    @property
    def highest_recall(self) -> float:
        """The pair recall with every pair linked. No threshold finds the other true pairs, which no chain joins."""
        return self._analysis.highest_recall

    def wrong_merges(self, threshold: float = -math.inf, count: int | None = 10) -> list[Link]:
        """Of the links from a threshold up, those that put the most wrong pairs together; None gives all."""
        return self._analysis.wrong_links(self._analysis.step(threshold), count)

    def __repr__(self) -> str:
        return f"LinkageSweep: {plural(self.n, 'record')}, {plural(len(self.thresholds), 'threshold')}"
