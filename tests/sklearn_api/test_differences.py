"""The module's surface, and each place where it departs from scikit-learn."""

import inspect
import pickle
import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn.exceptions
from sklearn_api.differential import theirs

import offdiag.sklearn as ours

FUNCTIONS = [name for name in ours.__all__ if name[0].islower()]
IS_CURRENT = tuple(map(int, sklearn.__version__.split(".")[:2])) >= (1, 10)
CHANGED_IN_1_10 = (
    "precision_recall_fscore_support",
    "confusion_matrix_at_thresholds",
    "class_likelihood_ratios",
    "fowlkes_mallows_score",
)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if IS_CURRENT or name not in CHANGED_IN_1_10])
def test_signature(name):
    found, expected = (
        [(p.name, p.kind, repr(p.default)) for p in inspect.signature(function).parameters.values()]
        for function in (getattr(ours, name), theirs(name))
    )
    assert found == expected


def test_it_works_without_loading_scikit_learn():
    script = (
        "import sys, offdiag.sklearn as m; m.f1_score([0], [0]); m.contingency_matrix([0], [0], sparse=True);"
        "assert 'sklearn' not in sys.modules and len(m.__all__) == 43"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stderr.startswith("<string>:1: UndefinedMetricWarning: F-score is ill-defined")


@pytest.mark.parametrize("category", [sklearn.exceptions.UndefinedMetricWarning, ours.UndefinedMetricWarning])
def test_either_filter_catches_the_warning(category):
    with warnings.catch_warnings():
        warnings.simplefilter("error", category)
        with pytest.raises(category) as caught:
            ours.precision_score([1, 0], [0, 0])
    assert isinstance(pickle.loads(pickle.dumps(caught.value)), category)


def test_the_default_average_warns_of_its_change():
    with pytest.warns(FutureWarning, match="will change from None to 'binary'"):
        assert ours.precision_recall_fscore_support([0, 1], [0, 1])[3].tolist() == [1, 1]


def test_a_bad_option_names_itself_and_its_function():
    with pytest.raises(TypeError, match="The 'average' parameter of f1_score must be") as caught:
        ours.f1_score([0, 1], [0, 1], average="mean")
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("Mix of label", lambda: ours.accuracy_score([1, "1", "x"], ["1", 1, "x"])),
        ("Mix of label", lambda: ours.accuracy_score([[1], ["1"]], [["1"], [1]])),
        ("Mix of label", lambda: ours.rand_score([1, "1"], [0, 1])),
        ("the text '1'", lambda: ours.recall_score([1, 2], [1, 2], labels=["1"], average=None)),
        ("the text '1'", lambda: ours.roc_curve([0, 1], [0, 1], pos_label="1")),
        ("contains NaN", lambda: ours.accuracy_score(["a", np.nan], ["a", np.nan])),
        ("contains NaN", lambda: ours.accuracy_score(pd.Series(["a", None]), ["a", "a"])),
        ("contains NaN", lambda: ours.accuracy_score(np.ma.array([0, 1], mask=[0, 1]), [0, 1])),
        ("contains NaN", lambda: ours.contingency_matrix([0, np.nan], [0, 1])),
        ("must hold 0 and 1", lambda: ours.f1_score([[1, -1], [-1, 1]], [[-1, 1], [1, -1]], average="micro")),
        ("negative", lambda: ours.accuracy_score([0, 1, 1], [0, 1, 0], sample_weight=[1, 2, -1])),
        ("add up to more", lambda: ours.confusion_matrix([0, 0], [0, 0], sample_weight=[2**62, 2**62])),
        ("does not fit", lambda: ours.contingency_matrix([0] * 200, [0] * 200, dtype=np.int8)),
        ("Two rows", lambda: ours.classification_report(["accuracy", "b"], ["accuracy", "b"], output_dict=True)),
        ("different shape", lambda: ours.roc_auc_score([[0, 1, 1], [1, 0, 0]], [[0.1, 0.9], [0.8, 0.3]])),
    ],
)
def test_a_silently_wrong_number_is_an_error(message, call):
    with pytest.raises(ValueError, match=message):
        call()


def test_narrow_weights_are_added_up_in_full():
    labels, weights = [1, 1, 1, 1, 1, 0], np.array([2**24, 1, 1, 1, 1, 1], np.float32)
    assert ours.multilabel_confusion_matrix(labels, labels, sample_weight=weights)[1].tolist() == [
        [1, 0],
        [0, 2**24 + 4],
    ]


def test_an_empty_cell_is_exactly_zero():
    assert ours.multilabel_confusion_matrix([0, 1, 1], [1, 0, 1], sample_weight=[0.1, 0.3, 0.3])[1, 0, 0] == 0


def test_counts_take_the_type_of_narrow_scores_only_where_they_fit():
    assert ours.confusion_matrix_at_thresholds([0, 1], np.ones(2, np.float16))[3].dtype == np.float16
    assert ours.confusion_matrix_at_thresholds([1] * 2049, np.ones(2049, np.float16))[3].tolist() == [2049]


def test_many_classes_take_little_memory():
    labels = np.arange(50_000)
    ours.accuracy_score(labels, labels)  # may load the kernels
    tracemalloc.start()
    scores = ours.matthews_corrcoef(labels, labels), ours.cohen_kappa_score(labels, labels, weights="quadratic")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert scores == pytest.approx((1, 1))
    assert peak < 30e6


def test_large_counts_do_not_overflow():
    weights = np.array([3, 1, 1, 3]) * 10**18
    assert ours.class_likelihood_ratios([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=weights) == pytest.approx((3, 1 / 3))


def test_identical_singletons_score_one():
    assert ours.fowlkes_mallows_score([4, 5, 6], [4, 5, 6]) == ours.adjusted_mutual_info_score([4, 5], [4, 5]) == 1


@pytest.mark.parametrize("n", [4, 6, 50, 1000])
def test_adjusted_mutual_info_without_room_is_zero(n):
    assert ours.adjusted_mutual_info_score(np.arange(n) // 2, np.arange(n), average_method="min") == 0


def test_a_fractional_contingency_table_is_not_truncated():
    assert ours.mutual_info_score(None, None, contingency=[[0.5, 0], [0, 0.5]]) == pytest.approx(np.log(2))


def test_one_class_cannot_be_adjusted_for_chance():
    with pytest.warns(UserWarning, match="y_pred contains|Only one class"):
        assert np.isnan(ours.balanced_accuracy_score([0, 0], [0, 1], adjusted=True))


def test_integers_in_object_and_nullable_columns_are_labels():
    report = ours.classification_report(pd.Series([0, 1], dtype="Int64"), np.array([0, 1], object), output_dict=True)
    assert list(report)[:2] == ["0", "1"]
