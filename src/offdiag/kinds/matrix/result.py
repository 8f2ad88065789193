"""The confusion matrix of a classifier."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self, Unpack

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, checked_count, if_defined, listing, plural
from offdiag.intervals.estimate import Confidence, Estimate
from offdiag.intervals.estimator import refuse_other_method
from offdiag.intervals.picked import Weakest, weakest_of
from offdiag.kinds.matrix.analysis import Classification, Confusion
from offdiag.kinds.matrix.binary_tables import read_tables
from offdiag.kinds.matrix.costs import Cost, cost_of
from offdiag.kinds.matrix.findings import MatrixFindings, matrix_only
from offdiag.kinds.matrix.finished import FinishedOptions, read_matrix
from offdiag.kinds.matrix.prevalence import Correction
from offdiag.kinds.matrix.reader import MaskOptions, MatrixOptions, MatrixReader
from offdiag.kinds.matrix.table_findings import TableFindings
from offdiag.kinds.matrix.totals import totals_of
from offdiag.kinds.matrix.tree import Tree, relabelled, with_parents
from offdiag.labels.costs import CostTable
from offdiag.labels.counted import Counted
from offdiag.labels.mappings import IntoMapping, read_mapping
from offdiag.metrics.request import IntoMetric, Request
from offdiag.options import Method, ReportOptions, refuse_others, spelled_out
from offdiag.reports.report import Report
from offdiag.results.result import Groups, Kind, Result
from offdiag.results.scored import Scored
from offdiag.sources.columns import IntoColumn
from offdiag.sources.opening import IntoData, as_file, is_file
from offdiag.sources.spellings import Label

MOST_DENSE_CLASSES = 10_000

_NORMALIZE_AXIS = {"actual": 1, "predicted": 0, "all": None}


class Counts(NamedTuple):
    """One class against the rest: exact integers, or sums of weights."""

    tp: float
    fp: float
    fn: float
    tn: float


def _shortcut(name: str, meaning: str) -> Any:
    return property(if_defined(lambda self: self.score(name)), doc=f'{meaning} Short for `score("{name}")`.')


class ConfusionMatrix(Scored[Classification]):
    """Actual classes in rows, predicted classes in columns. Make one with `compute` or `from_counts`."""

    _kind = Kind("confusion_matrix", MatrixReader, Classification, "report")
    _findings = MatrixFindings
    _usual_plot = "matrix"

    @classmethod
    @spelled_out
    def compute(cls, actual: IntoColumn = None, predicted: IntoColumn = None, **options: Unpack[MatrixOptions]) -> Self:
        """Count how often each actual class was predicted as each class.

        A file that can only be a finished matrix is read as one, as by `from_counts`.

        Args:
            actual: Each item's true class. With `data`, a column's name; a usual name is found unaided.
            predicted: Each item's predicted class, given in the same way.
        """
        if actual is not None or predicted is not None or not is_file(options.get("data")):
            return cls._computed(actual, predicted, options)
        given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
        with as_file(given.pop("data")) as file:
            if given.keys() <= FinishedOptions.__annotations__.keys() and file.holds_matrix:
                return cls.from_counts(file, **given)
            return cls._computed(actual, predicted, {**options, "data": file})

    @classmethod
    @spelled_out
    def from_counts(
        cls,
        counts: IntoColumn | IntoData,
        *,
        rows: Literal["actual", "predicted"] | None = None,
        **options: Unpack[FinishedOptions],
    ) -> Self:
        """Take a finished matrix.

        Args:
            counts: A square array, dense or sparse, whose classes are `labels` or else 0, 1, 2, ... Or, with labels
                on both edges that are matched by value: a pandas frame, or a dict from (row, column) to count.
                Or a path or an `od.File` that holds either.
            rows: What the rows are: "actual", the default, or "predicted" as in R's caret.
        """
        refuse_others(options, FinishedOptions.__annotations__, "A finished matrix")
        return cls(read_matrix(counts, rows, options))

    @classmethod
    @spelled_out
    def from_masks(
        cls, truth: str | os.PathLike[str], predicted: str | os.PathLike[str], **options: Unpack[MaskOptions]
    ) -> Self:
        """Count the pixels of two folders of masks. Each image is a group, and a subject of the intervals.

        Args:
            truth: A folder of PNG, TIFF or .npy files, or one such file.
            predicted: Another, whose files have the same names.
        """
        from offdiag.kinds.matrix.masks import read_masks

        refuse_others(options, MaskOptions.__annotations__, "from_masks")
        return cls(read_masks(Path(truth).expanduser(), Path(predicted).expanduser(), options))

    @classmethod
    def from_tables(cls, data: IntoData, *, by: IntoColumn = None) -> "Groups[ConfusionMatrix]":
        """One binary matrix for each row of a table with columns named TP, FP, FN and TN.

        The matrices are named by the `by` column, or else by a column of text, or else by their row.
        """
        return BinaryTables(read_tables(data, by))._as_saved()

    @property
    def labels(self) -> tuple[Label, ...]:
        """The classes, in the order of the rows and columns; then "(ignored)", if an ignored label was predicted."""
        return self._counted.classes.labels

    @property
    def positive(self) -> Label | None:
        """The positive class, if one was given or the labels imply one."""
        return self._counted.classes.positive

    @property
    def background(self) -> Label | None:
        """The label that means none of the classes, if there is one."""
        return None if (place := self._counted.background) is None else self.labels[place]

    def counts(self, label: object = None) -> Counts:
        """TP, FP, FN and TN of a class, by default the positive one."""
        if label is None and self.positive is None:
            if not self.labels:
                return Counts(0, 0, 0, 0)
            raise InputError(
                f"TP, FP, FN and TN need a positive class, and the labels {listing(self.labels)} do not imply one. "
                "Set positive=, or ask for one class with counts(label), or for all with per_class('tp')."
            )
        position = self._counted.classes.position(self.positive if label is None else label)
        return Counts(*(count[position].item() for count in self._analysis.matrix.one_against_rest))

    @property
    @if_defined
    def tp(self) -> float:
        """True positives: actually positive, and predicted so."""
        return self.counts().tp

    @property
    @if_defined
    def fp(self) -> float:
        """False positives: false alarms, or type I errors."""
        return self.counts().fp

    @property
    @if_defined
    def fn(self) -> float:
        """False negatives: misses, or type II errors."""
        return self.counts().fn

    @property
    @if_defined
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
        """A metric for each class against the rest. A background is not among them."""
        (estimates,) = self._analysis.per_class([Request.of(metric, None, None, undefined, **parameters)], None)
        return {label: estimate.value for label, estimate in zip(self._analysis.listed_classes, estimates, strict=True)}

    def weakest(self, metric: IntoMetric = "recall", *, level: float = 0.95, seed: int = 0) -> Weakest:
        """The worst class's `.name` and estimate, and whether it `.stands_out` by more than chance explains."""
        request, confidence = Request.of(metric), Confidence(level, seed=seed)
        (estimates,) = self._analysis.per_class([request], confidence)
        return weakest_of(self._analysis.listed_classes, estimates, request.metric, confidence)

    def totals(
        self, *, unit: float = 1, level: float = 0.95, method: Method | None = None, seed: int = 0
    ) -> dict[Label, Estimate]:
        """Each actual class's size in all that the sample stands for, such as the strata of a map.

        `unit` is what one item measures, such as a pixel's area. The rest is as for `interval`.
        """
        found = totals_of(self._analysis, unit, confidence := Confidence(level, method, seed))
        refuse_other_method(found.values(), Request.of("prevalence"), confidence)
        return found

    def true_prevalence(
        self, *, flagged: int | None = None, of: int | None = None, label: object = None, level: float = 0.95
    ) -> Estimate:
        """The true rate among other items, of which the same judge flagged some. Its interval is for both samples.

        Args:
            flagged: How many of those items were predicted as the class. If neither it nor `of` is set, the items are
                the rows that `missing="drop"` set aside for want of an actual label.
            of: How many items there were.
            label: The class, in place of the positive one.
            level: That of the interval.
        """
        return Correction.of(self._analysis, flagged, of, label, Confidence(level)).estimate()

    def top_confusions(self, count: int | None = 5) -> list[Confusion]:
        """The largest errors, each with `.actual`, `.predicted` and `.count`; None gives all of them."""
        return self._analysis.top_confusions(checked_count(count))

    def cells(self) -> list[Confusion]:
        """Every occupied cell, row by row. Unlike `to_array`, this works for any number of classes."""
        return self._analysis.cells()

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
        dense = self._analysis.dense()
        if normalize is None:
            return dense
        with np.errstate(invalid="ignore"):
            return np.asarray(dense / dense.sum(axis=_NORMALIZE_AXIS[normalize], keepdims=True))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.to_array(), dtype)

    def relabel(self, mapping: IntoMapping, *, positive: object = None) -> "ConfusionMatrix":
        """The matrix with its classes renamed; those that get one name are merged. Nothing is counted again.

        `mapping` is a dict, a function, or a frame or file of two columns. A class that it leaves out keeps its
        name. The positive class follows its new name unless `positive` says otherwise.
        """
        classes = self._counted.classes.proper
        renamed, paths = read_mapping(mapping, classes)
        if blank := [label for label in classes if renamed.get(label, label) is None]:
            raise InputError(f"The mapping gives no new name for {listing(blank)}. To leave a class out, use ignore=.")
        labels = [label if (new := renamed.get(label)) is None else new for label in classes]
        return ConfusionMatrix(relabelled(self._counted.reading(paths), labels, positive))

    def hierarchy(self, parents: IntoMapping) -> "Hierarchy":
        """The matrix at each level of a tree of classes, and metrics that give partial credit for near misses.

        `parents` maps each class, and each family that has one, to its parent; it is given as for `relabel`.
        """
        return Hierarchy(with_parents(self._counted, parents))

    def cost(self, costs: IntoData, *, level: float = 0.95, seed: int = 0) -> Cost:
        """The `.total` cost, the cost `.per_item` with its interval, and the `.cells` that cost most.

        `costs` is a dict by (actual, predicted), or a frame or file with the actual classes in rows. Each cost is
        from 0 up. A right prediction costs 0 unless it is listed; every error that occurs must be listed.
        """
        return cost_of(self._analysis, CostTable(costs), Confidence(level, seed=seed))

    @spelled_out
    def report(
        self,
        *,
        costs: IntoData = None,
        parents: IntoMapping = None,
        unit: float | None = None,
        true_prevalence: bool = False,
        flagged: int | None = None,
        of: int | None = None,
        **options: Unpack[ReportOptions],
    ) -> Report:
        """The matrix, its headline metrics and what is most confused, in plain words.

        Args:
            costs: Add what the errors cost, from a table as for `cost`.
            parents: Add how the errors go up a tree of classes, given as for `hierarchy`.
            unit: Add each class's total in this unit, as for `totals`.
            true_prevalence: Add the corrected rate of the rows without an actual label.
            flagged: With `of`, add the corrected rate of other items, as for `true_prevalence`.
            of: How many those items are.
        """
        analysis = self._analysis if parents is None else self.hierarchy(parents)._analysis
        judged = (flagged, of) if true_prevalence or flagged is not None or of is not None else None
        return MatrixFindings(analysis, options, costs, unit, judged).report()

    def __repr__(self) -> str:
        size = f"{plural(self.n, 'item')}, {plural(len(self._counted.classes.proper), 'class', 'classes')}"
        positive = "" if self.positive is None else f", positive {self.positive!r}"
        return matrix_only(self._analysis, f"ConfusionMatrix: {size}{positive}")


class Hierarchy(Scored[Classification]):
    """A confusion matrix whose classes form a tree. Make one with `ConfusionMatrix.hierarchy`."""

    _kind = Kind("hierarchy", MatrixReader, Classification, "report", is_computed=False)
    _findings = MatrixFindings

    @classmethod
    def _loaded(cls, counted: Counted) -> Self:
        _ = Tree(counted.classes, dict(counted.facts["parents"])).paths
        return super()._loaded(counted)

    @property
    def levels(self) -> list[ConfusionMatrix]:
        """The matrix at each level, from the top families down to the classes themselves."""
        assert self._analysis.tree
        return list(map(ConfusionMatrix, self._analysis.tree.levels(self._counted)))

    @spelled_out
    def report(self, *, costs: IntoData = None, **options: Unpack[ReportOptions]) -> Report:
        """The matrix's report, with how the errors go up the tree.

        Args:
            costs: Add what the errors cost, from a table as for `ConfusionMatrix.cost`.
        """
        return MatrixFindings(self._analysis, options, costs).report()

    def __repr__(self) -> str:
        return f"Hierarchy: {' > '.join(f'{len(level.labels):,}' for level in self.levels)} classes"


class BinaryTables(Result[Classification]):
    """What lies behind the groups of `from_tables`. They may be about the same items, so they have no whole."""

    _kind = Kind("binary_tables", MatrixReader, Classification, "report", is_computed=False)
    _findings = TableFindings

    def _as_saved(self) -> Groups[ConfusionMatrix]:
        return Groups(self, ConfusionMatrix)

    def report(self, **options: Unpack[ReportOptions]) -> Report:
        if len(self._counted.group_names) == 1:
            return ConfusionMatrix(replace(self._counted.group(0), origin=self._counted.origin)).report(**options)
        return TableFindings(self._analysis, options).report()
