"""How two clusterings of the same items differ."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, NoReturn, Self, Unpack

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, plural
from offdiag.kinds.clusterings import explanation
from offdiag.kinds.clusterings.analysis import Clustering
from offdiag.kinds.clusterings.explanation import Culprit
from offdiag.kinds.clusterings.findings import ClusteringFindings, SizesFindings, cluster_counts
from offdiag.kinds.clusterings.reader import CLUSTER_ROLES, ClusteringOptions, ClusteringReader
from offdiag.kinds.clusterings.sample import ClusterSample, analysis_of_clusterings
from offdiag.kinds.clusterings.sample_findings import SampleFindings
from offdiag.kinds.clusterings.sizes import PARTS, SizesOnly
from offdiag.kinds.matrix.finished import read_finished
from offdiag.kinds.matrix.result import MOST_DENSE_CLASSES, ConfusionMatrix
from offdiag.labels.counted import Counted
from offdiag.labels.merging import apart
from offdiag.labels.ordering import in_order
from offdiag.metrics.request import IntoMetrics, Request
from offdiag.options import IntoLabels, ReportOptions, spelled_out
from offdiag.reports.findings import Findings
from offdiag.reports.report import Report
from offdiag.results.flat import named_requests
from offdiag.results.result import Kind, Result
from offdiag.results.scored import Scored
from offdiag.sources.columns import IntoColumn
from offdiag.sources.opening import IntoData, is_engine
from offdiag.sources.spellings import Spellings

_WITHOUT_CELLS = ("data", "noise", "within", "missing")


class _TwoClusterings(Scored[Any]):
    def _requests(self, metrics: IntoMetrics | None) -> dict[str, Request]:
        return named_requests(self._findings_now.usual_metrics(self._analysis) if metrics is None else metrics)

    @property
    def _findings_now(self) -> type[Findings[Any]]:
        if isinstance(self._analysis, ClusterSample):
            return SampleFindings
        return SizesFindings if isinstance(self._analysis, SizesOnly) else ClusteringFindings

    @classmethod
    @spelled_out
    def compute(
        cls, labels_true: IntoColumn = None, labels_pred: IntoColumn = None, **options: Unpack[ClusteringOptions]
    ) -> Self:
        """Compare two clusterings. The ids' values mean nothing: only which items share one.

        Whole weights equal repeated rows. `id` also matches the items of an `od.Clusters` with those of a column.

        Args:
            labels_true: Each item's true cluster: a column, a column's name, an `od.Clusters` or a dict by item.
            labels_pred: Each item's predicted cluster, given in the same way.
        """
        return cls._computed(labels_true, labels_pred, options)

    @abstractmethod
    def to_array(self) -> Array: ...

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.to_array(), dtype)

    @spelled_out
    def report(self, **options: Unpack[ReportOptions]) -> Report:
        """The pair counts, the scores beside their trivial baselines, and the largest splits and merges."""
        return self._findings_now(self._analysis, options).report()


def _analysis_of_pairs(counted: Counted) -> Clustering | SizesOnly:
    return SizesOnly(counted) if counted.has("size") else analysis_of_clusterings(counted)


class PairConfusionMatrix(_TwoClusterings):
    """Whether each pair of items is in one cluster, on either side.

    Pairs are ordered, so each counts twice, and the four counts add up to n(n-1). They are exact integers.
    """

    _kind = Kind("pair_confusion_matrix", ClusteringReader, _analysis_of_pairs, "clusters")
    _usual_plot = "pairs"

    @classmethod
    def _computed(cls, actual: object, predicted: object, options: Mapping[str, Any]) -> Self:
        """An engine need only send back how often each size of cell and cluster occurs."""
        needs_cells = (
            value is not None and value is not False for name, value in options.items() if name not in _WITHOUT_CELLS
        )
        if not is_engine(options.get("data")) or any(needs_cells):
            return super()._computed(actual, predicted, options)
        from offdiag.kinds.clusterings.engine_sizes import read_sizes

        return cls(read_sizes(actual, predicted, cls._reader(options).options))

    @classmethod
    def _loaded(cls, counted: Counted) -> Self:
        if not counted.has("size"):
            return super()._loaded(counted)
        from offdiag.storage.json_values import require

        sizes = SizesOnly(counted).observed
        require(set(counted.tally.keys) == {"part", "size"}, "its keys are not those of its type")
        require(len({sizes.sum_of_powers(part, 1) for part in PARTS}) == 1, "its sizes do not add up")
        return cls(counted)

    @classmethod
    def _total(
        cls, parts: Sequence[Result[Any]], *, strictly: bool = False, spellings: Spellings | None = None
    ) -> NoReturn:
        raise apart(
            "pair counts cannot be added, since there are pairs between the parts. Add each one's ContingencyTable"
        )

    @property
    def same_in_both(self) -> int:
        """Pairs that are rightly together."""
        return self._analysis.partitions.pair_counts[0]  # type: ignore[no-any-return]

    @property
    def same_in_predicted_only(self) -> int:
        """Pairs that are wrongly merged."""
        return self._analysis.partitions.pair_counts[1]  # type: ignore[no-any-return]

    @property
    def same_in_true_only(self) -> int:
        """Pairs that are wrongly split."""
        return self._analysis.partitions.pair_counts[2]  # type: ignore[no-any-return]

    @property
    def different_in_both(self) -> int:
        """Pairs that are rightly apart."""
        return self._analysis.partitions.pair_counts[3]  # type: ignore[no-any-return]

    def to_array(self) -> Array:
        """The table as a dense array. A very large one is refused.

        Counts too large for 64 bits stay Python integers.
        """
        rows = [
            [self.different_in_both, self.same_in_predicted_only],
            [self.same_in_true_only, self.same_in_both],
        ]
        observed = self._analysis.partitions
        return np.array(rows, object if observed.is_whole and observed.n**2 >= 1 << 63 else None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PairConfusionMatrix):
            return NotImplemented
        mine, theirs = self._analysis.partitions.pair_counts, other._analysis.partitions.pair_counts
        rounding = 1e-12 * sum(mine) if isinstance(sum(mine) + sum(theirs), float) else 0
        return all(abs(one - another) <= rounding for one, another in zip(mine, theirs, strict=True))

    def __hash__(self) -> int:
        return hash(type(self))  # counts that are equal only to rounding must hash alike

    def __repr__(self) -> str:
        names = "different_in_both", "same_in_predicted_only", "same_in_true_only", "same_in_both"
        counts = ", ".join(f"{name}={getattr(self, name)}" for name in names)
        return f"PairConfusionMatrix({counts}; each pair counts twice)"


class ContingencyTable(_TwoClusterings):
    """How many items each true cluster, in rows, shares with each predicted cluster, in columns."""

    _kind = Kind("contingency_table", ClusteringReader, analysis_of_clusterings, "clusters")
    _usual_plot = "table"

    @classmethod
    def from_counts(
        cls,
        counts: IntoColumn | IntoData,
        *,
        rows: Literal["actual", "predicted"] | None = None,
        noise: IntoLabels = None,
    ) -> Self:
        """Take a finished table, given as for `ConfusionMatrix.from_counts`. It need not be square.

        Args:
            counts: How many items each cluster of one side shares with each of the other.
            rows: What the rows are. If not set, "actual", unless they alone are called clusters or predicted.
            noise: As for `compute`.
        """
        raw = read_finished(counts, rows, None, (), of_clusters=True).raw
        if raw.tally.weights is not None:
            raise InputError("A table of clusters holds numbers of items, which are whole.")
        reader = cls._reader({"noise": noise})
        return cls(reader.finish(reader.checked(replace(raw, tally=raw.tally.compact(), categories={}))))

    @property
    def pairs(self) -> PairConfusionMatrix:
        """The four pair counts."""
        return PairConfusionMatrix(self._counted)

    def splits(self, count: int | None = 10) -> list[Culprit]:
        """The true clusters with the most pairs torn apart, and where their members went; None gives all."""
        return explanation.culprits(self._analysis.labelled, "actual", count)

    def merges(self, count: int | None = 10) -> list[Culprit]:
        """The predicted clusters with the most pairs wrongly together, and where their members came from."""
        return explanation.culprits(self._analysis, "predicted", count)

    def naming(self) -> dict[Any, Any]:
        """For each predicted cluster that has a partner in the best one-to-one matching, that true cluster."""
        return explanation.naming(self._analysis)

    def match(self) -> ConfusionMatrix:
        """The confusion matrix under that naming. A predicted cluster without a partner is the class "unmatched ID"."""
        return ConfusionMatrix(explanation.matched(self._analysis))

    @cached_property
    def _ordered(self) -> Tally:
        return in_order(self._counted.tally.project(*CLUSTER_ROLES), *CLUSTER_ROLES)

    @property
    def true_clusters(self) -> tuple[Any, ...]:
        """The ids of the rows, in order."""
        return tuple(self._ordered.keys["actual"].levels.tolist())

    @property
    def predicted_clusters(self) -> tuple[Any, ...]:
        """The ids of the columns, in order."""
        return tuple(self._ordered.keys["predicted"].levels.tolist())

    def to_sparse(self) -> Any:
        """The table as a SciPy array. Here a noise id is one row or column, as it was given."""
        from scipy.sparse import csr_array

        rows, columns = (self._ordered.keys[role] for role in CLUSTER_ROLES)
        return csr_array(
            (self._ordered.mass, (rows.codes, columns.codes)), shape=(len(rows.levels), len(columns.levels))
        )

    def to_array(self) -> Array:
        """The table as a dense array. A very large one is refused."""
        height, width = (len(self._analysis.tally.keys[role].levels) for role in CLUSTER_ROLES)
        if height * width > MOST_DENSE_CLASSES**2:
            raise InputError(
                f"A dense table of {height:,} by {width:,} clusters is past the limit of "
                f"{MOST_DENSE_CLASSES**2:,} cells. Use to_sparse()."
            )
        return np.asarray(self.to_sparse().toarray())

    def __repr__(self) -> str:
        true, predicted = cluster_counts(self._analysis)
        return f"ContingencyTable: {plural(self.n, 'item')}, {true:,} true and {predicted:,} predicted clusters"
