"""Metrics as scorers."""

import pickle

import numpy as np
import pytest
import sklearn
from sklearn import metrics
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import make_blobs, make_multilabel_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate
from sklearn.neighbors import KNeighborsClassifier

import offdiag as od
from offdiag.scoring import scorer

X, Y = make_blobs(90, centers=3, cluster_std=2.5, random_state=0)
NAMES = np.array(["cat", "dog", "eel"])[Y]
WEIGHTS = np.random.default_rng(0).random(90)


@od.metric(bounds=(0, np.inf), best=0)
def harm(c, miss=5):
    """A miss costs more than a false alarm."""
    return (miss * c.fn + c.fp) / c.n


@pytest.mark.parametrize(
    ("ours", "theirs", "model", "y"),
    [
        (scorer("mcc"), "matthews_corrcoef", LogisticRegression(), NAMES),
        (scorer("f1", average="macro"), "f1_macro", LogisticRegression(), NAMES),
        (scorer("recall"), "recall", LogisticRegression(), Y == 1),
        (scorer("lr-"), "neg_negative_likelihood_ratio", LogisticRegression(), Y == 1),
        (scorer("roc_auc"), "roc_auc", RidgeClassifier(), np.where(Y == 1, "dog", "other")),
        (scorer("average_precision"), "average_precision", KNeighborsClassifier(), Y == 1),
        (scorer("weighted_roc_auc"), "roc_auc_ovr_weighted", LogisticRegression(), NAMES),
        (scorer("hand_till_auc"), "roc_auc_ovo", LogisticRegression(), NAMES),
        (scorer("top_k_accuracy", k=2), "top_k_accuracy", LogisticRegression(), NAMES),
        (scorer("ari"), "adjusted_rand_score", KMeans(4, random_state=0), NAMES),
        (scorer("mutual_info"), "mutual_info_score", KMeans(4, random_state=0), NAMES),
    ],
)
def test_it_scores_as_scikit_learn_does(ours, theirs, model, y):
    found, expected = (cross_val_score(model, X, y, scoring=s, cv=2, error_score="raise") for s in (ours, theirs))
    np.testing.assert_allclose(found, expected)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("exact_match", "accuracy"),
        ("micro_f1", "f1_micro"),
        ("samples_recall", "recall_samples"),
        ("macro_auc", "roc_auc"),
    ],
)
def test_several_labels(ours, theirs):
    x, y = make_multilabel_classification(40, allow_unlabeled=False, random_state=0)
    model = KNeighborsClassifier().fit(x, y)
    assert scorer(ours)(model, x, y) == pytest.approx(metrics.get_scorer(theirs)(model, x, y))


def test_the_positive_class_picks_its_own_scores():
    y = np.where(Y == 1, "dog", "other")
    model = RidgeClassifier().fit(X, y)
    expected = metrics.average_precision_score(y == "dog", -model.decision_function(X))
    assert scorer("average_precision", positive="dog")(model, X, y) == pytest.approx(expected)


def test_several_metrics_share_one_prediction_and_one_count(monkeypatch):
    model, calls = LogisticRegression().fit(X, Y), []
    for owner, name in ((model, "predict"), (od.ConfusionMatrix, "compute")):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, _f=original, _n=name, **k: calls.append(_n) or _f(*a, **k))
    scores = scorer(["accuracy", "error_rate", "macro_f1", "recall[1]"])(model, X, Y)
    assert calls == ["predict", "compute"]
    assert list(scores) == ["accuracy", "neg_error_rate", "macro_f1", "recall[1]"]
    assert scores["neg_error_rate"] == pytest.approx(scores["accuracy"] - 1)


def test_a_search_passes_on_its_weights():
    def search(scoring):
        found = GridSearchCV(LogisticRegression(), {"C": [0.001, 1]}, scoring=scoring, refit="mcc", cv=2)
        return found.fit(X, Y, sample_weight=WEIGHTS).best_score_

    expected = search({"mcc": "matthews_corrcoef"})
    assert search(scorer("mcc, kappa")) == search({"mcc": scorer("mcc")}) == pytest.approx(expected)


def test_metadata_routing():
    with sklearn.config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=False)
        scoring = {"ours": scorer("accuracy"), "theirs": metrics.make_scorer(metrics.accuracy_score)}
        scoring = {name: one.set_score_request(sample_weight=True) for name, one in scoring.items()}
        found = cross_validate(model, X, Y, scoring=scoring, params={"sample_weight": WEIGHTS}, cv=2)
    np.testing.assert_allclose(found["test_ours"], found["test_theirs"])


def test_it_pickles_with_any_metric():
    model = LogisticRegression().fit(X, Y == 1)
    original = scorer(["f_beta(beta=2)", "roc_auc", harm.given(miss=2)])
    scores = original(model, X, Y == 1)
    assert scores["neg_harm(miss=2)"] < 0
    assert pickle.loads(pickle.dumps(original))(model, X, Y == 1) == scores
    assert all(pickle.loads(pickle.dumps(metric)).formula is metric.formula for metric in od.catalogue.values())


def test_a_clusterer_without_predict_is_run_on_the_items():
    expected = od.ContingencyTable.compute(Y, DBSCAN(1).fit_predict(X), noise=-1).score("ari")
    assert scorer("ari", noise=-1)(DBSCAN(1), X, Y) == expected


def test_a_tree_of_classes():
    parents = {"cat": "pet", "dog": "pet", "eel": "fish"}
    model = LogisticRegression().fit(X, NAMES)
    expected = od.ConfusionMatrix.compute(NAMES, model.predict(X)).hierarchy(parents).score("hierarchical_f1")
    assert scorer("hierarchical_f1", parents=parents)(model, X, NAMES) == expected


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("prevalence", "only describes"),
        ("f_beta", "needs a value"),
        ("f11", "no metric"),
        ("hierarchical_f1", "parents="),
    ],
)
def test_a_useless_scorer_is_refused_at_once(name, message):
    with pytest.raises(ValueError, match=message):
        scorer(name)
