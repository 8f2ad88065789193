"""Metrics as scorers for scikit-learn's model selection."""

import copy
import importlib
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.kinds.class_scores.result import ClassScores
from offdiag.kinds.clusterings.result import ContingencyTable
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.kinds.multilabel.result import MultilabelConfusion
from offdiag.metrics.clusterings.partitions import Pairs, Partitions
from offdiag.metrics.curves import ClassCurves, Curve, Ranks
from offdiag.metrics.forecasts import Forecasts
from offdiag.metrics.formulas.scores import roc_auc
from offdiag.metrics.lineage import Lineage
from offdiag.metrics.request import Average, IntoMetric, Request, requests_in
from offdiag.options import ScoreScale


def scorer(
    metrics: IntoMetric | Iterable[IntoMetric],
    *,
    label: Any = None,
    average: Average | None = None,
    undefined: float | None = None,
    positive: Any = None,
    labels: Iterable[Any] | None = None,
    noise: Any = None,
    parents: Any = None,
    **parameters: float | str,
) -> "Scorer":
    """A `scoring=` for `cross_validate`, `GridSearchCV` and the like. Higher is always better: a loss is negated.

    Args:
        metrics: One metric, which scores as a float; or several, such as ["mcc", "macro_f1"], which share one
            prediction and one count, and score as a dict in which a loss is called `neg_` and its name.
        label: The class to score, for every metric. It, `average`, `undefined` and `parameters` are as for `score`.
        positive: The positive class. It and `labels` are as for `ConfusionMatrix.compute`.
        noise: The cluster ids whose items are each alone, as for `ContingencyTable.compute`.
        parents: The tree of classes that hierarchical metrics need, as for `ConfusionMatrix.hierarchy`.
    """
    requests = {}
    for asked in requests_in(metrics):
        if asked.label is not None or asked.average:
            if label is not None or average:
                raise InputError(f"{asked.name} names its class or average already: leave out label= and average=.")
            request = replace(asked, metric=asked.metric.given(**parameters), undefined=undefined)
        else:
            request = Request.of(asked.metric, label, average, undefined, **parameters)
        _check(request, parents)
        requests[("neg_" if _is_loss(request) else "") + request.name] = request
    as_dict = len(requests) > 1 or (isinstance(metrics, Iterable) and not isinstance(metrics, str))
    return Scorer(requests, as_dict, positive, None if labels is None else list(labels), noise, parents)


def _is_loss(request: Request) -> bool:
    return request.metric.best == request.metric.bounds[0]


def _check(request: Request, parents: Any) -> None:
    """Fail now, since a search turns an error in scoring into NaN."""
    metric = request.metric
    if metric.best not in metric.bounds:
        raise InputError(
            f"{metric.name} only describes: neither more nor less of it is better, so it cannot rank models."
        )
    if metric.statistic is Lineage and parents is None:
        raise InputError(f"{metric.name} needs the tree of classes: pass parents=.")
    for name, default in metric.defaults.items():
        if default is None and name not in metric.arguments:
            raise InputError(f"{metric.name} needs a value for {name}: ask for '{metric.name}({name}=...)'.")


@dataclass(eq=False, repr=False)
class Scorer:
    """What `scorer` returns. Call it with a fitted estimator, `X` and `y`."""

    requests: dict[str, Request]
    as_dict: bool
    positive: Any
    labels: list[Any] | None
    noise: Any
    parents: Any
    routed_weights: bool | str | None = None

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
        fold = _Fold(self, estimator, X, y, sample_weight)
        scores = {
            name: float(fold.score(request)) * (-1 if _is_loss(request) else 1)
            for name, request in self.requests.items()
        }
        return scores if self.as_dict else next(iter(scores.values()))

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Under scikit-learn's metadata routing: whether to receive `sample_weight`, or by which other name."""
        self.routed_weights = sample_weight
        return self

    def get_metadata_routing(self) -> Any:
        """Only scikit-learn calls this, so it is loaded by then."""
        request = importlib.import_module("sklearn.utils.metadata_routing").MetadataRequest(owner=repr(self))
        request.score.add_request(param="sample_weight", alias=self.routed_weights)
        return request

    # What TunedThresholdClassifierCV takes from a scorer, to score the predictions at each threshold.
    _sign = 1

    def _score_func(self, y_true: Any, y_pred: Any, *, sample_weight: Any = None, pos_label: Any = None) -> Any:
        if self.as_dict or not all(request.metric.is_of_classes for request in self.requests.values()):
            raise InputError("A threshold is tuned by one metric of a confusion matrix, such as f1.")
        score = self(SimpleNamespace(predict=lambda _: y_pred, classes_=()), None, y_true, sample_weight)
        (request,) = self.requests.values()
        worst = float(np.clip(request.metric.worst or 0, -1e100, 1e100)) * (-1 if _is_loss(request) else 1)
        return worst if math.isnan(score) else score  # the search would take a NaN for the best

    @property
    def _kwargs(self) -> dict[str, Any]:
        return {} if self.positive is None else {"pos_label": self.positive}

    def _accept_sample_weight(self) -> bool:
        """A search asks this of each scorer in a dict."""
        return True

    def __repr__(self) -> str:
        return f"scorer({', '.join(self.requests)})"


def _is_one_vs_one(estimator: Any) -> bool:
    """Whether the model that gives the margins does so by pair, also inside a pipeline, a search or a selector."""
    if hasattr(estimator, "steps"):
        return _is_one_vs_one(estimator.steps[-1][1])
    for name in ("best_estimator_", "final_estimator_", "estimator_"):
        if hasattr(estimator, name):
            return _is_one_vs_one(getattr(estimator, name))
    return getattr(estimator, "decision_function_shape", None) == "ovo"


class _Fold:
    """One estimator on one set of items. Each prediction and each count is made once, when first needed."""

    def __init__(self, scorer: Scorer, estimator: Any, X: Any, y: Any, weights: Any) -> None:
        self._scorer, self._estimator, self._X, self._weights = scorer, estimator, X, weights
        shape = np.shape(y)
        self._is_multilabel = len(shape) == 2 and shape[1] > 1
        self._actual = np.asarray(y)[:, 0] if shape[1:] == (1,) else y

    def score(self, request: Request) -> float:
        metric = request.metric
        if metric.statistic is Forecasts:
            return self._forecasts._analysis.score(request)
        if metric.statistic in (Curve, Ranks, ClassCurves):
            return self._of_class_scores(request)
        if self._is_multilabel:
            return self._label_sets._analysis.score(request)
        if metric.statistic is Lineage:
            return self._matrix.hierarchy(self._scorer.parents)._analysis.score(request)
        if {Pairs, Partitions} & set(metric.statistics) and not (
            metric.is_of_classes and hasattr(self._estimator, "classes_")
        ):
            return float(self._table._analysis.score(request))
        return self._matrix._analysis.score(request)

    @cached_property
    def _predicted(self) -> Any:
        if hasattr(self._estimator, "predict"):
            return self._estimator.predict(self._X)
        # A clusterer such as DBSCAN labels only the items that it is fitted on.
        return copy.deepcopy(self._estimator).fit_predict(self._X)

    @cached_property
    def _scores(self) -> Array:
        """A column for each class. Margins come first with two classes, where probabilities can round to ties."""
        methods = ["predict_proba", "decision_function"]
        if not self._is_multilabel and len(getattr(self._estimator, "classes_", ())) == 2:
            methods.reverse()
        method = next((getattr(self._estimator, name) for name in methods if hasattr(self._estimator, name)), None)
        if method is None or not hasattr(self._estimator, "classes_"):
            raise InputError("A metric of scores needs a classifier with predict_proba or decision_function.")
        if (
            method.__name__ == "decision_function"
            and len(self._estimator.classes_) > 2
            and _is_one_vs_one(self._estimator)
        ):
            raise InputError(
                "This classifier gives a margin for each pair of classes, and a metric of scores needs one for each "
                "class. Fit it with decision_function_shape='ovr'."
            )
        return self._as_columns(method(self._X))

    def _as_columns(self, scores: Any) -> Array:
        if isinstance(scores, list):  # a table for each label, which lacks the column for 1 if it never saw one
            pairs = zip(scores, self._estimator.classes_, strict=True)
            return np.column_stack([table @ (np.asarray(classes) == 1) for table, classes in pairs])
        scores = np.asarray(scores)
        return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores

    @cached_property
    def _matrix(self) -> ConfusionMatrix:
        given = self._scorer
        return ConfusionMatrix.compute(
            self._actual,
            self._predicted,
            weights=self._weights,
            positive=given.positive,
            labels=given.labels,
            spellings="keep",
        )

    @cached_property
    def _table(self) -> ContingencyTable:
        return ContingencyTable.compute(self._actual, self._predicted, weights=self._weights, noise=self._scorer.noise)

    @cached_property
    def _label_sets(self) -> MultilabelConfusion:
        actual = self._actual if hasattr(self._actual, "tocsr") else np.asarray(self._actual)
        return MultilabelConfusion.compute(actual, self._predicted, weights=self._weights, labels=self._scorer.labels)

    def _scored(self, scores: Array, scale: ScoreScale) -> ClassScores:
        given = self._scorer
        if self._is_multilabel:
            actual = self._actual if hasattr(self._actual, "tocsr") else np.asarray(self._actual)
            return ClassScores.compute(actual, scores, scale=scale, labels=given.labels, weights=self._weights)
        classes = self._estimator.classes_
        return ClassScores.compute(
            self._actual, scores, scale=scale, labels=classes, weights=self._weights, positive=given.positive
        )

    @cached_property
    def _class_scores(self) -> ClassScores:
        return self._scored(self._scores, "raw")

    @cached_property
    def _forecasts(self) -> ClassScores:
        if not hasattr(self._estimator, "predict_proba"):
            raise InputError("A metric of probabilities needs a classifier with predict_proba.")
        return self._scored(self._as_columns(self._estimator.predict_proba(self._X)), "probability")

    def _of_class_scores(self, request: Request) -> float:
        scores = self._class_scores
        is_binary = len(scores.labels) == 2 and not self._is_multilabel
        if request.is_plain and request.metric == roc_auc and is_binary:  # it is the same for either class
            request = replace(request, label=scores.labels[1])
        return scores._analysis.score(request)
