"""The losses of probabilities. As in scikit-learn, the log loss clips them, and so is never infinite."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.class_scores import by_rows, extremes
from offdiag.counting.keys import Key
from offdiag.errors import InputError, listing
from offdiag.metrics.forecasts import log_losses
from offdiag.sklearn.signals import check_flag, check_label, invalid, warn, warn_undefined
from offdiag.sklearn.targets import (
    MULTILABEL,
    ArrayLike,
    Indicators,
    Labels,
    check_lengths,
    kind_of,
    positions,
    read_array,
    read_labels,
    read_target,
    read_weights,
    rows_of,
)

_NOT_GIVEN = "deprecated"


@dataclass(frozen=True)
class _Given:
    chances: Array
    """A column for each class, or one for the second of two."""
    truth: Callable[[slice], Array]
    """Some rows' outcomes, as bools in the same shape."""
    weights: Array | None

    def total(self, of_rows: Callable[[Array, Array], Array]) -> Any:
        def add_up(rows: slice) -> Array:
            found = of_rows(self.chances[rows], self.truth(rows))
            return np.asarray(
                found.sum(axis=0) if self.weights is None else np.einsum("i,i...", self.weights[rows], found)
            )[..., None]

        return by_rows(add_up, self.chances).sum(axis=-1)

    @property
    def size(self) -> float:
        return float(len(self.chances) if self.weights is None else self.weights.sum())

    def log_loss(self) -> float:
        least = np.finfo(self.chances.dtype).eps

        def of_rows(chances: Array, truth: Array) -> Array:
            if chances.ndim == 1:
                return log_losses(chances.clip(least, 1 - least), truth)
            losses = log_losses(chances[truth].clip(least, 1 - least), np.array(True))
            return np.bincount(truth.nonzero()[0], losses, len(truth))

        return float(self.total(of_rows))

    def squared_error(self) -> float:
        """Summed over the classes, also of two."""
        errors = self.total(lambda chances, truth: np.square(np.subtract(chances, truth, dtype=float)))
        return float(errors.sum() * (3 - self.chances.ndim))

    def by_shares(self) -> "_Given":
        """The same items, each given the classes' shares."""
        return replace(
            self, chances=np.broadcast_to(self.total(lambda _, truth: truth) / self.size, self.chances.shape)
        )


def log_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike = None,
    *,
    normalize: bool = True,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
    y_pred: ArrayLike = _NOT_GIVEN,
) -> float:
    """The mean of -ln(the probability of the true class). The columns are the classes in sorted order."""
    check_flag("normalize", normalize)
    given = _by_labels(y_true, _chances(_either(y_proba, y_pred)), sample_weight, labels)
    return given.log_loss() / (given.size if normalize else 1)


def d2_log_loss_score(
    y_true: ArrayLike,
    y_proba: ArrayLike = None,
    *,
    sample_weight: ArrayLike = None,
    labels: ArrayLike = None,
    y_pred: ArrayLike = _NOT_GIVEN,
) -> float:
    """The share of the log loss of always giving the classes' shares that the probabilities remove."""
    chances = _chances(_either(y_proba, y_pred))
    if _is_one_item(y_true, chances):
        return math.nan
    given = _by_labels(y_true, chances, sample_weight, labels)
    return 1 - given.log_loss() / given.by_shares().log_loss()


def brier_score_loss(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike = None,
    pos_label: Any = None,
    labels: ArrayLike = None,
    scale_by_half: bool | str = "auto",
) -> float:
    """The mean squared error, summed over the classes. Unless `scale_by_half` says otherwise, that of two is halved."""
    if not (isinstance(scale_by_half, bool | np.bool_) or (isinstance(scale_by_half, str) and scale_by_half == "auto")):
        raise invalid("scale_by_half", scale_by_half, "True, False or 'auto'")
    given = _for_brier(y_true, _chances(y_proba), sample_weight, pos_label, labels)
    halves = given.chances.shape[1:] < (3,) if scale_by_half == "auto" else scale_by_half
    return given.squared_error() / given.size / (2 if halves else 1)


def d2_brier_score(
    y_true: ArrayLike,
    y_proba: ArrayLike,
    *,
    sample_weight: ArrayLike = None,
    pos_label: Any = None,
    labels: ArrayLike = None,
) -> float:
    """The share of the Brier score of always giving the classes' shares that the probabilities remove."""
    chances = _chances(y_proba)
    if _is_one_item(y_true, chances):
        return math.nan
    given = _for_brier(y_true, chances, sample_weight, pos_label, labels)
    return float(1 - np.divide(given.squared_error(), given.by_shares().squared_error()))


def _either(y_proba: ArrayLike, y_pred: ArrayLike) -> ArrayLike:
    if isinstance(y_pred, str) and y_pred == _NOT_GIVEN:
        return y_proba
    if y_proba is not None:
        raise InputError("Cannot use both `y_pred` and `y_proba`. `y_pred` is deprecated, use `y_proba` instead.")
    warn("`y_pred` was renamed to `y_proba` in version 1.9 and will be removed in 1.11.", FutureWarning)
    return y_pred


def _chances(y_proba: ArrayLike) -> Array:
    chances = read_array(y_proba, "y_proba", finite=False)
    if chances.ndim not in (1, 2):
        raise InputError(f"y_proba needs one or two axes, and has the shape {chances.shape}.")
    chances = chances[:, 0] if chances.shape[1:] == (1,) else chances
    return chances if chances.dtype.kind == "f" else chances.astype(float)


def _is_one_item(y_true: ArrayLike, chances: Array) -> bool:
    check_lengths(len(chances), rows_of(read_target(y_true, "y_true")), empty=True)
    if len(chances) < 2:
        warn_undefined("D^2 score is not well-defined with less than two samples.")
    return len(chances) < 2


def _checked(
    y_true: ArrayLike, chances: Array, sample_weight: ArrayLike, below: str
) -> tuple[Labels | Indicators, Array | None]:
    low, high = extremes(chances)
    if not math.isfinite(low + high):
        raise InputError(
            f"Input contains {'NaN' if math.isnan(high) else 'infinity'}. Fix or drop those rows of y_proba."
        )
    if high > 1 or low < 0:
        raise InputError(
            "y_prob contains values " + (f"greater than 1: {high}" if high > 1 else f"{below} than 0: {low}")
        )
    target = read_target(y_true, "y_true")
    check_lengths(len(chances), rows_of(target))
    return target, read_weights(sample_weight, len(chances))


def _seen(target: Labels) -> tuple[Array, list[Any]]:
    """Each row's code, and the label of each code."""
    key = Key(target.codes).trimmed()
    values = target.values(key.levels)
    if (kind := kind_of(values, "y_true")) not in ("binary", "multiclass"):
        raise InputError(f"Unknown label type: y_true is {kind}, and needs classes.")
    return key.codes, values


def _by_labels(y_true: ArrayLike, chances: Array, sample_weight: ArrayLike, labels: ArrayLike) -> _Given:
    target, weights = _checked(y_true, chances, sample_weight, "lower")
    width = 2 if chances.ndim == 1 else chances.shape[1]
    if isinstance(target, Indicators):
        if target.kind != MULTILABEL or labels is not None:
            raise InputError(
                f"Multioutput target data is not supported: y_true is {target.kind}, and needs one class a row, or "
                "indicators without labels."
            )
        cells, classes = target.cells != 0, list(range(target.cells.shape[1]))
        chances = np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances
        given = _Given(chances, cells.__getitem__, weights)
    else:
        codes, values = _seen(target)
        classes = _classes(values, None if labels is None else read_labels(labels))
        columns, second = positions(values, classes), values.index(classes[1]) if classes[1] in values else -1

        def truth(rows: slice) -> Array:
            return np.asarray(
                codes[rows] == second if chances.ndim == 1 else columns[codes[rows], None] == np.arange(width)
            )

        given = _Given(chances, truth, weights)
    if chances.ndim == 2 and not np.allclose(np.einsum("ij->i", chances), 1, math.sqrt(np.finfo(chances.dtype).eps)):
        warn("The y_prob values do not sum to one. Make sure to pass probabilities.")
    if len(classes) != width and labels is None:
        raise InputError(
            f"y_true and y_prob contain different number of classes: {len(classes)} vs {width}. Please provide the "
            f"true labels explicitly through the labels argument. Classes found in y_true: {np.array(classes)}"
        )
    if len(classes) != width:
        raise InputError(
            "The number of classes in labels is different from that in y_prob. Classes found in labels: "
            f"{np.array(classes)}"
        )
    return given


def _classes(values: list[Any], listed: list[Any] | None) -> list[Any]:
    classes = sorted(set(values if listed is None else listed))
    if listed is not None and listed != classes:
        warn(
            f"Labels passed were {listed}. But this function assumes labels are ordered lexicographically. "
            f"Pass the ordered labels={classes} and ensure that the columns of y_prob correspond to this ordering."
        )
    if strays := set(values) - set(classes):
        raise InputError(f"y_true contains values {strays} not belonging to the passed labels {listed}.")
    if len(classes) < 2 and listed is None:
        raise InputError(
            f"y_true contains only one label ({classes[0]}). Please provide the list of all expected class labels "
            "explicitly through the labels argument."
        )
    if len(classes) < 2:
        raise InputError(f"The labels array needs to contain at least two labels, got {np.array(classes)}.")
    return classes


def _for_brier(
    y_true: ArrayLike, chances: Array, sample_weight: ArrayLike, pos_label: Any, labels: ArrayLike
) -> _Given:
    check_label("pos_label", pos_label)
    if chances.ndim == 2:
        return _by_labels(y_true, chances, sample_weight, labels)
    target, weights = _checked(y_true, chances, sample_weight, "less")
    codes, values = _seen(target) if isinstance(target, Labels) else (target.cells, [])
    if len(values) not in (1, 2):
        raise InputError(
            f"The type of the target inferred from y_true is {'multiclass' if values else MULTILABEL} but should be "
            "binary according to the shape of y_prob."
        )
    if pos_label is None and isinstance(values[0], str):
        raise InputError(
            f"y_true takes value in {{{listing(sorted(values))}}} and pos_label is not specified: either make y_true "
            "take value in {0, 1} or {-1, 1} or pass pos_label explicitly."
        )
    if pos_label is None:
        pos_label = 1 if values in ([0], [-1]) else max(values)
    positive = values.index(pos_label) if pos_label in values else -1
    return _Given(chances, lambda rows: codes[rows] == positive, weights)
