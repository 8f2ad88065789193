"""The confusion matrix of a classifier."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from offdiag.api.counts import Addable
from offdiag.api.groups import Groups
from offdiag.api.scored import Scored
from offdiag.arrays import Array
from offdiag.errors import InputError, checked_count, listing, plural
from offdiag.inference.classification import Classification, Confusion
from offdiag.inference.costs import Cost, cost_of
from offdiag.inference.estimate import Confidence, Method
from offdiag.inference.hierarchy import Tree, relabelled
from offdiag.inputs.accounting import Missing
from offdiag.inputs.binary_tables import read_tables
from offdiag.inputs.bins import Bins
from offdiag.inputs.columns import IntoColumn
from offdiag.inputs.costs import CostTable
from offdiag.inputs.labelled import Labelled, read_rows
from offdiag.inputs.mappings import read_mapping
from offdiag.inputs.matrices import read_matrix
from offdiag.inputs.opening import IntoData, is_engine
from offdiag.inputs.scored import at_threshold, read_binary
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.spellings import Label
from offdiag.inputs.tensors import is_on_device
from offdiag.metrics.request import IntoMetric, Request
from offdiag.reports.report import Report

MOST_DENSE_CLASSES = 10_000

_NORMALIZE_AXIS = {"actual": 1, "predicted": 0, "all": None}


class Counts(NamedTuple):
    """One class against the rest: exact integers, or sums of weights."""

    tp: float
    fp: float
    fn: float
    tn: float


def _shortcut(name: str, meaning: str) -> Any:
    return property(lambda self: self.score(name), doc=f'{meaning} Short for `score("{name}")`.')


class ConfusionMatrix(Scored, Addable):
    """Actual classes in rows, predicted classes in columns. Make one with `compute` or `from_counts`."""

    _KIND = "confusion_matrix"
    _usual_plot = "matrix"

    def __init__(self, labelled: Labelled) -> None:
        if not isinstance(labelled, Labelled):
            raise InputError("Use ConfusionMatrix.compute(actual, predicted) or ConfusionMatrix.from_counts(counts).")
        self._labelled = labelled

    @cached_property
    def _subject(self) -> Classification:
        return Classification.of(self._labelled)

    @classmethod
    def compute(
        cls,
        actual: IntoColumn = None,
        predicted: IntoColumn = None,
        *,
        data: IntoData = None,
        labels: Iterable[Any] | None = None,
        positive: Any = None,
        weights: IntoColumn = None,
        counts: IntoColumn = None,
        scores: Any = None,
        threshold: float | None = None,
        missing: Missing = "error",
        ignore: Any = None,
        abstain: Any = None,
        by: IntoColumn = None,
        cluster: IntoColumn = None,
        id: str | None = None,
        examples: IntoColumn = None,
    ) -> "ConfusionMatrix":
        """Count how often each actual class was predicted as each class.

        Args:
            actual: Each item's true class. With `data`, a column's name; a usual name is found unaided.
            predicted: Each item's predicted class, likewise.
            data: A data frame, a dict of columns, a path, several paths, or an `od.File`.
            labels: Every class, in order. A value outside them is an error.
            positive: The class that precision, recall and the like are about.
            weights: How much each item matters. Rescaling them changes no rate and no interval.
            counts: How many items each row stands for. False says that a column named like it is not that.
            scores: In place of `predicted`, a score for each class, the largest of which is the prediction:
                a dict from class to column, a list of column names, or a pattern such as "p_*".
            threshold: With it, `scores` is one column, and a score from `threshold` up predicts the positive class.
            missing: "drop" sets aside the rows with a missing value, which are otherwise an error.
            ignore: One or more actual labels whose rows are set aside. To predict one is a miss.
            abstain: One or more predicted labels that mean "no answer"; their rows are set aside.
            by: Each item's group, for `groups` and the report; for several, a list of names or a dict of columns.
            cluster: Each item's subject, where rows are correlated: intervals then resample whole subjects.
            id: The column by which several files are joined side by side, and not read one after the other.
            examples: Each item's id or text. A few of each cell's are then kept, and shown in HTML and JSON reports.
        """
        columns = {"weights": weights, "counts": counts, "scores": scores, "by": by, "cluster": cluster}
        rules = {
            "labels": labels,
            "positive": positive,
            "missing": missing,
            "ignore": ignore,
            "abstain": abstain,
        }
        if threshold is not None:
            if predicted is not None or examples is not None or rules.pop("abstain") is not None:
                raise InputError(
                    "With a threshold the scores make the predictions: leave out predicted, abstain, examples."
                )
            # An engine or a GPU then sends back two bins, and not every distinct score.
            bins = Bins.of([threshold]) if is_engine(data) or is_on_device(actual) else None
            rows = read_binary(data, actual, [columns.pop("scores")], id=id, bins=bins, **columns, **rules)
            return cls(at_threshold(rows, threshold))
        return cls(read_rows(data, actual, predicted, id=id, examples=examples, **columns, **rules))

    @classmethod
    def from_counts(
        cls,
        counts: Any,
        *,
        labels: Iterable[Any] | None = None,
        rows: Literal["actual", "predicted"] | None = None,
        positive: Any = None,
        ignore: Any = None,
        abstain: Any = None,
    ) -> "ConfusionMatrix":
        """Take a finished matrix.

        Args:
            counts: A square array, dense or sparse. Or, with labels on both edges that are matched by value:
                a pandas frame, a path, an `od.File`, or a dict from (row, column) to count.
            labels: The classes in order; for a bare array 0, 1, 2, ... if left out.
            rows: What the rows are: "actual", the default, or "predicted" as in R's caret.
            positive: As for `compute`.
            ignore: As for `compute`.
            abstain: As for `compute`.
        """
        return cls(read_matrix(counts, labels, rows, positive, ignore, abstain))

    @classmethod
    def from_tables(cls, data: IntoData, *, by: IntoColumn = None) -> "Groups[ConfusionMatrix]":
        """One binary matrix for each row of a table with columns named TP, FP, FN and TN.

        The matrices are named by the `by` column, or else by a column of text, or else by their row.
        """
        return Groups(Classification.of(read_tables(data, by)), cls._of, comparable=False)

    @classmethod
    def _of(cls, subject: Classification) -> "ConfusionMatrix":
        return cls(Labelled(subject.tally, subject.classes, subject.set_aside, subject.origin))

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of the rows and columns; then "(ignored)", if an ignored label was predicted."""
        return self._labelled.classes.labels

    @property
    def positive(self) -> Label | None:
        """The positive class, if one was given or the labels imply one."""
        return self._labelled.classes.positive

    @property
    def n(self) -> float:
        """The number of items counted, or their total weight."""
        return self._subject.n  # type: ignore[no-any-return]

    @property
    def set_aside(self) -> SetAside:
        """How many rows were `.missing`, `.ignored` or `.abstained`."""
        return self._labelled.set_aside

    @property
    def groups(self) -> "Groups[ConfusionMatrix]":
        """A matrix for each group of `by=`, and the gaps between them."""
        return Groups(self._subject, self._of)

    def counts(self, label: Any = None) -> Counts:
        """TP, FP, FN and TN of a class, by default the positive one."""
        if label is None and self.positive is None:
            if not self.labels:
                return Counts(0, 0, 0, 0)
            raise InputError(
                f"TP, FP, FN and TN need a positive class, and the labels {listing(self.labels)} do not imply one. "
                "Set positive=, or ask for one class with counts(label), or for all with per_class('tp')."
            )
        position = self._labelled.classes.position(self.positive if label is None else label)
        return Counts(*(count[position].item() for count in self._subject.matrix.one_against_rest))

    @property
    def tp(self) -> float:
        """True positives: actually positive, and predicted so."""
        return self.counts().tp

    @property
    def fp(self) -> float:
        """False positives: false alarms, or type I errors."""
        return self.counts().fp

    @property
    def fn(self) -> float:
        """False negatives: misses, or type II errors."""
        return self.counts().fn

    @property
    def tn(self) -> float:
        """True negatives: actually negative, and predicted so."""
        return self.counts().tn

    accuracy: float = _shortcut("accuracy", "The share of items predicted right.")
    error_rate: float = _shortcut("error_rate", "The share of items predicted wrong.")
    precision: float = _shortcut("precision", "TP / (TP + FP).")
    recall: float = _shortcut("recall", "TP / (TP + FN).")
    specificity: float = _shortcut("specificity", "TN / (TN + FP).")
    false_positive_rate: float = _shortcut("false_positive_rate", "FP / (FP + TN).")
    prevalence: float = _shortcut("prevalence", "The share of items that are actually positive.")
    f1: float = _shortcut("f1", "The harmonic mean of precision and recall.")

    def per_class(
        self, metric: IntoMetric, *, undefined: float | None = None, **parameters: float | str
    ) -> dict[Label, float]:
        """A metric for each class against the rest."""
        (estimates,) = self._subject.per_class([Request.of(metric, None, None, undefined, **parameters)], None)
        return {label: estimate.value for label, estimate in zip(self._labelled.classes.proper, estimates, strict=True)}

    def top_confusions(self, count: int | None = 5) -> list[Confusion]:
        """The largest errors, each with `.actual`, `.predicted` and `.count`; None gives all of them."""
        return self._subject.top_confusions(checked_count(count))

    def cells(self) -> list[Confusion]:
        """Every occupied cell, row by row. Unlike `to_array`, this works for any number of classes."""
        return self._subject.cells()

    def to_array(self, normalize: Literal["actual", "predicted", "all"] | None = None) -> Array:
        """The dense matrix, or each cell's share of its row ("actual"), its column ("predicted") or "all".

        A share of an empty row or column is NaN.
        """
        if normalize is not None and normalize not in _NORMALIZE_AXIS:
            raise InputError(f"normalize must be None or one of {listing(_NORMALIZE_AXIS)}, not {normalize!r}.")
        if len(self.labels) > MOST_DENSE_CLASSES:
            raise InputError(
                f"A dense matrix of {len(self.labels):,} classes is past the limit of {MOST_DENSE_CLASSES:,}. "
                "Use cells() or top_confusions(), which list only the occupied cells."
            )
        dense = self._subject.dense()
        if normalize is None:
            return dense
        with np.errstate(invalid="ignore"):
            return np.asarray(dense / dense.sum(axis=_NORMALIZE_AXIS[normalize], keepdims=True))

    def relabel(self, mapping: Any, *, positive: Any = None) -> "ConfusionMatrix":
        """The matrix with its classes renamed; those that get one name are merged. Nothing is counted again.

        `mapping` is a dict, a function, or a frame or file of two columns. A class that it leaves out keeps its
        name. The positive class follows its new name unless `positive` says otherwise.
        """
        classes = self._labelled.classes.proper
        renamed, paths = read_mapping(mapping, classes)
        if blank := [label for label in classes if renamed.get(label, label) is None]:
            raise InputError(f"The mapping gives no new name for {listing(blank)}. To leave a class out, use ignore=.")
        labels = [label if (new := renamed.get(label)) is None else new for label in classes]
        return self._of(relabelled(self._subject.reading(paths), labels, positive))

    def hierarchy(self, parents: Any) -> "Hierarchy":
        """The matrix at each level of a tree of classes, and metrics that give partial credit for near misses.

        `parents` maps each class, and each family that has one, to its parent; it is given as for `relabel`.
        """
        found, paths = read_mapping(parents, self.labels)
        return Hierarchy(Tree(self._subject.reading(paths), found))

    def cost(self, costs: Any, *, level: float = 0.95, seed: int = 0) -> Cost:
        """The `.total` cost, the cost `.per_item` with its interval, and the `.cells` that cost most.

        `costs` is a dict by (actual, predicted), or a frame or file with the actual classes in rows. Each cost is
        from 0 up. A right prediction costs 0 unless it is listed; every error that occurs must be listed.
        """
        return cost_of(self._subject, CostTable(costs), Confidence(level, seed=seed))

    def report(
        self,
        *,
        metrics: IntoMetric | Iterable[IntoMetric] | None = None,
        require: str | Iterable[str] = (),
        names: Mapping[Any, str] | IntoData = None,
        costs: Any = None,
        parents: Any = None,
        level: float | None = 0.95,
        method: Method = "wilson",
        seed: int = 0,
    ) -> Report:
        """The matrix, its headline metrics and what is most confused, in plain words.

        Args:
            metrics: What to show in place of the short default, such as ["macro_f1", "recall[cat]"].
            require: Conditions such as "recall>=0.9"; `report.passed` says whether all of them hold.
            names: What to call each label: a dict, or a file or frame with a column of ids and one of names.
            costs: Add what the errors cost; as for `cost`.
            parents: Add how the errors go up a tree of classes; as for `hierarchy`.
            level: That of the intervals; None leaves them out.
            method: How proportions get their interval, as for `interval`.
            seed: As for `interval`.
        """
        from offdiag.reports.classification import classification_report

        table = None if costs is None else CostTable(costs)
        tree = None if parents is None else self.hierarchy(parents)._subject
        subject, called = (
            (tree.subject if tree else self._subject).reading(table.paths if table else ()).named(names, self.labels)
        )
        confidence = Confidence.optional(level, method, seed)
        return classification_report(subject, metrics, require, called, confidence, table, tree)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        mine, theirs = ((m.labels, m.positive, m.set_aside, m.cells()) for m in (self, other))
        return mine == theirs

    def __hash__(self) -> int:
        return hash((self.labels, self.positive))

    def __reduce__(self) -> tuple[Any, ...]:
        return ConfusionMatrix, (self._labelled,)

    def __repr__(self) -> str:
        from offdiag.reports.classification import matrix_only

        size = f"{plural(self.n, 'item')}, {plural(len(self._labelled.classes.proper), 'class', 'classes')}"
        positive = "" if self.positive is None else f", positive {self.positive!r}"
        return matrix_only(self._subject, f"ConfusionMatrix: {size}{positive}")


class Hierarchy(Scored):
    """A confusion matrix whose classes form a tree. Make one with `ConfusionMatrix.hierarchy`."""

    _KIND = "hierarchy"

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        _ = tree.paths  # so that a broken tree is refused here

    @property
    def _subject(self) -> Tree:
        return self._tree

    @property
    def levels(self) -> list[ConfusionMatrix]:
        """The matrix at each level, from the top families down to the classes themselves."""
        return list(map(ConfusionMatrix._of, self._tree.levels))

    def report(self, **options: Any) -> Report:
        """The matrix's report with the hierarchy added; the options are that report's."""
        return ConfusionMatrix._of(self._tree.subject).report(parents=self._tree.parents, **options)

    def __repr__(self) -> str:
        return f"Hierarchy: {' > '.join(f'{len(level.labels):,}' for level in self.levels)} classes"
