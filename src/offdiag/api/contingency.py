"""How two clusterings of the same items differ."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import numpy as np

from offdiag.api.confusion import MOST_DENSE_CLASSES, ConfusionMatrix
from offdiag.api.counts import Addable
from offdiag.api.groups import Groups
from offdiag.api.scored import Scored
from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, plural
from offdiag.inference import explanation
from offdiag.inference.clustering import Clustering
from offdiag.inference.estimate import Confidence
from offdiag.inference.explanation import Culprit
from offdiag.inference.pair_totals import PairTotals
from offdiag.inputs.accounting import Missing, in_order
from offdiag.inputs.clustered import CLUSTER_ROLES, read_clusterings
from offdiag.inputs.columns import IntoColumn
from offdiag.inputs.opening import IntoData, is_engine
from offdiag.inputs.set_aside import SetAside
from offdiag.metrics.request import IntoMetric
from offdiag.reports.report import Report


class _TwoClusterings(Scored):
    def __init__(self, subject: Clustering | PairTotals) -> None:
        if not isinstance(subject, Clustering | PairTotals):
            raise InputError(f"Use {type(self).__name__}.compute(labels_true, labels_pred).")
        self._clustering = subject

    @property
    def _subject(self) -> Any:
        return self._clustering

    @classmethod
    def compute(
        cls,
        labels_true: IntoColumn = None,
        labels_pred: IntoColumn = None,
        *,
        data: IntoData = None,
        noise: Any = None,
        within: IntoColumn = None,
        weights: IntoColumn = None,
        counts: IntoColumn = None,
        missing: Missing = "error",
        by: IntoColumn = None,
        id: IntoColumn = None,
    ) -> Self:
        """Compare two clusterings. The ids' values mean nothing: only which items share one.

        Args:
            labels_true: Each item's true cluster: a column, a column's name, an `od.Clusters` or a dict by item.
            labels_pred: Each item's predicted cluster, likewise.
            data: A data frame, a dict of columns, a path, several paths, or an `od.File`.
            noise: One or more ids that mean "in no cluster": each such item is alone. "" is a blank or missing id,
                and True stands for both -1 and blank.
            within: Each item's block, such as its sample, if ids hold only inside one.
            weights: How much each item matters. Whole weights equal repeated rows.
            counts: How many items each row stands for. False says that a column named like it is not that.
            missing: "drop" sets aside the rows with a missing value, which are otherwise an error.
            by: Each item's group, for `groups` and the report.
            id: The items' own ids, by which several files or an `od.Clusters` are matched.
        """
        if cls is PairConfusionMatrix and is_engine(data) and weights is by is id is None and not counts:
            from offdiag.inputs.engine_pairs import read_sizes

            return cls(
                PairTotals(
                    *read_sizes(
                        data, labels_true, labels_pred, noise=noise, within=within, counts=counts, missing=missing
                    )
                )
            )
        settings = {"noise": noise, "within": within, "weights": weights, "counts": counts, "by": by, "id": id}
        read = read_clusterings(data, labels_true, [labels_pred], missing=missing, **settings).against(0)
        return cls(Clustering(read.tally, set_aside=read.set_aside, origin=read.origin))

    @property
    def n(self) -> float:
        """The number of items, or their total weight."""
        return self._subject.n  # type: ignore[no-any-return]

    @property
    def set_aside(self) -> SetAside:
        """How many rows were `.missing`."""
        return self._clustering.set_aside

    @property
    def groups(self) -> Groups[Self]:
        """The same for each group of `by=`, and the gaps between them."""
        return Groups(self._subject, type(self))

    def report(
        self,
        *,
        metrics: IntoMetric | Iterable[IntoMetric] | None = None,
        require: str | Iterable[str] = (),
        level: float | None = 0.95,
    ) -> Report:
        """The pair counts, the scores beside their trivial baselines, and the largest splits and merges.

        Args:
            metrics: What to show in place of the default, such as ["ari", "v_measure"].
            require: Conditions such as "pair_precision>=0.95"; `report.passed` says whether all of them hold.
            level: That of the intervals; None leaves them out.
        """
        from offdiag.reports.clustering import clustering_report

        if isinstance(self._subject, PairTotals):
            from offdiag.reports.pair_totals import pair_totals_report

            return pair_totals_report(self._subject, metrics, require)
        return clustering_report(self._subject, metrics, require, Confidence.optional(level))


class PairConfusionMatrix(_TwoClusterings):
    """Whether each pair of items is in one cluster, on either side.

    Pairs are ordered, so each counts twice, and the four counts add up to n(n-1). They are exact integers.
    """

    _KIND = "pair_confusion_matrix"
    _usual_plot = "pairs"

    @property
    def same_in_both(self) -> int:
        """Pairs that are rightly together."""
        return self._subject.observed.pair_counts[0]  # type: ignore[no-any-return]

    @property
    def same_in_predicted_only(self) -> int:
        """Pairs that are wrongly merged."""
        return self._subject.observed.pair_counts[1]  # type: ignore[no-any-return]

    @property
    def same_in_true_only(self) -> int:
        """Pairs that are wrongly split."""
        return self._subject.observed.pair_counts[2]  # type: ignore[no-any-return]

    @property
    def different_in_both(self) -> int:
        """Pairs that are rightly apart."""
        return self._subject.observed.pair_counts[3]  # type: ignore[no-any-return]

    def to_array(self) -> Array:
        """[[different_in_both, same_in_predicted_only], [same_in_true_only, same_in_both]].

        Counts too large for 64 bits stay Python integers.
        """
        rows = [
            [self.different_in_both, self.same_in_predicted_only],
            [self.same_in_true_only, self.same_in_both],
        ]
        observed = self._subject.observed
        return np.array(rows, object if observed.is_whole and observed.n**2 >= 1 << 63 else None)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PairConfusionMatrix):
            return NotImplemented
        return self._clustering.observed.pair_counts == other._clustering.observed.pair_counts

    def __hash__(self) -> int:
        return hash(self._subject.observed.pair_counts)

    def __repr__(self) -> str:
        names = "different_in_both", "same_in_predicted_only", "same_in_true_only", "same_in_both"
        counts = ", ".join(f"{name}={getattr(self, name)}" for name in names)
        return f"PairConfusionMatrix({counts}; each pair counts twice)"


class ContingencyTable(_TwoClusterings, Addable):
    """How many items each true cluster, in rows, shares with each predicted cluster, in columns."""

    _KIND = "contingency_table"
    _usual_plot = "table"

    @property
    def pairs(self) -> PairConfusionMatrix:
        """The four pair counts."""
        return PairConfusionMatrix(self._subject)

    def splits(self, count: int | None = 10) -> list[Culprit]:
        """The true clusters with the most pairs torn apart, and where their members went; None gives all."""
        return explanation.culprits(self._subject, "actual", count)

    def merges(self, count: int | None = 10) -> list[Culprit]:
        """The predicted clusters with the most pairs wrongly together, and where their members came from."""
        return explanation.culprits(self._subject, "predicted", count)

    def naming(self) -> dict[Any, Any]:
        """For each predicted cluster that has a partner in the best one-to-one matching, that true cluster."""
        return explanation.naming(self._subject)

    def match(self) -> ConfusionMatrix:
        """The confusion matrix under that naming. A predicted cluster without a partner is the class "unmatched ID"."""
        return ConfusionMatrix(explanation.matched(self._subject))

    @cached_property
    def _ordered(self) -> Tally:
        return in_order(in_order(self._subject.tally.project(*CLUSTER_ROLES), "actual"), "predicted")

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
        """The same, dense."""
        height, width = (len(self._subject.tally.keys[role].levels) for role in CLUSTER_ROLES)
        if height * width > MOST_DENSE_CLASSES**2:
            raise InputError(
                f"A dense table of {height:,} by {width:,} clusters is past the limit of "
                f"{MOST_DENSE_CLASSES**2:,} cells. Use to_sparse()."
            )
        return np.asarray(self.to_sparse().toarray())

    def __repr__(self) -> str:
        true, predicted = (int(self._subject.observed.clusters(side)) for side in ("true", "predicted"))
        return f"ContingencyTable: {plural(self.n, 'item')}, {true:,} true and {predicted:,} predicted clusters"
