"""Comparing models of any kind on the same items."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, Unpack, overload

from offdiag.errors import InputError
from offdiag.kinds.clusterings.models import Ranking
from offdiag.kinds.clusterings.reader import ClusteringOptions
from offdiag.kinds.matrix.models import Comparison
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.kinds.registered import KINDS
from offdiag.kinds.scores.models import ScoreComparison
from offdiag.kinds.scores.result import ThresholdSweep
from offdiag.options import CompareOptions, spelled_out
from offdiag.results.models import Models
from offdiag.results.result import Result
from offdiag.sources.columns import IntoColumn
from offdiag.sources.opening import HasColumns

Predictions: TypeAlias = Mapping[Any, Any] | HasColumns | Sequence[str] | IntoColumn

_Member = TypeVar("_Member", bound=Result[Any])


@overload
def compare(
    actual: IntoColumn = None, predictions: Predictions = None, **options: Unpack[CompareOptions]
) -> Comparison: ...
@overload
def compare(
    actual: IntoColumn = None, *, scores: Predictions, **options: Unpack[CompareOptions]
) -> ScoreComparison: ...
@overload
def compare(
    actual: IntoColumn = None,
    predictions: Predictions = None,
    *,
    kind: type[_Member],
    **options: Unpack[CompareOptions],
) -> Models[_Member, Any]: ...
@spelled_out
def compare(
    actual: IntoColumn = None,
    predictions: Predictions = None,
    *,
    scores: Predictions = None,
    kind: type[Result[Any]] | None = None,
    **options: Unpack[CompareOptions],
) -> Models[Any, Any]:
    """Compare models on the same items. With `missing="drop"`, a row that any model lacks is set aside for all.

    Args:
        actual: Each item's truth, as the kind's `compute` takes it.
        predictions: Each model's predictions under its name; or, with `data`, a list of columns. For one
            file a model, or stacked rows, it is the one column that holds them, and may have a usual name.
        scores: In place of predictions, each model's scores, given in the same way.
        kind: The type of one model's result, such as `od.MultilabelConfusion` or `od.ClassScores`. If it is not
            set, predictions are classes and scores are those of a positive class.
    """
    if scores is not None and predictions is not None:
        raise InputError("Give each model's predictions or its scores, not both.")
    one = kind or (ConfusionMatrix if scores is None else ThresholdSweep)
    reader = getattr(getattr(one, "_kind", None), "reader", None)
    several = next((each for each in KINDS.values() if issubclass(each, Models) and each._kind.reader is reader), None)
    if several is None or not one._kind.is_computed:
        raise InputError(f"kind must be a type with a `compute`, such as od.MultilabelConfusion, not {kind!r}.")
    return several._computed(actual, scores if predictions is None else predictions, options)


@spelled_out
def compare_clusterings(
    labels_true: IntoColumn, predictions: Predictions, **options: Unpack[ClusteringOptions]
) -> Ranking:
    """Score several clusterings on the same items. It is `compare` with `kind=od.ContingencyTable`.

    Args:
        labels_true: Each item's true cluster, as for `ContingencyTable.compute`.
        predictions: Each clustering under its name; or, with `data`, a list of columns.
    """
    return Ranking._computed(labels_true, predictions, options)
