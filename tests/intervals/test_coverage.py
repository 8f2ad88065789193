"""Settings in which intervals and verdicts easily go wrong, and a quick slice of the benchmark's random ones."""

import math
import pickle

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

import offdiag as od
from benchmarks.coverage import false_verdicts, measure
from benchmarks.inputs import by_image, scenes

compute = od.ConfusionMatrix.compute


def covered(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


def test_a_slice_of_random_populations():
    settings = [setting for number in range(16) for setting in measure(15, 40, number)]
    assert 0.93 < sum(each.covered for each in settings) / sum(each.given for each in settings) < 0.985
    assert sum(each.is_withheld for each in settings) <= 3
    assert np.nanmedian([each.width for each in settings]) < 1.35
    assert np.mean([false_verdicts(15, 30, number)[1] for number in range(6)]) < 0.06


def test_subjects_with_many_rows():
    random, subjects = np.random.default_rng(0), np.tile(np.arange(30), 2)

    def sample():
        errors = random.binomial(200, random.uniform(0, 0.2, 30))
        return compute([1] * 60, [1] * 30 + [0] * 30, counts=np.append(200 - errors, errors), cluster=subjects)

    assert 0.92 < covered((sample().interval("accuracy") for _ in range(400)), 0.9) < 0.98


def test_the_worst_of_equal_classes_is_judged_as_picked():
    random, actual = np.random.default_rng(0), np.repeat(np.arange(100), 40)
    found = [compute(actual, (actual + (random.random(4000) < 0.2)) % 100).weakest() for _ in range(100)]
    assert covered(found, 0.8) > 0.92
    assert np.mean([each.stands_out for each in found]) < 0.07
    predicted = (actual + (random.random(4000) < np.where(actual == 7, 0.7, 0.2))) % 100
    assert (compute(actual, predicted).weakest().name, compute(actual, predicted).weakest().stands_out) == (7, True)
    assert "Chance alone could" in str(compute(actual, (actual + (random.random(4000) < 0.2)) % 100).report())


def test_one_error_in_a_small_group_is_no_finding():
    matrix = compute([1] * 4, [1, 0, 1, 0], counts=[4950, 50, 14, 1], by=[0, 0, 1, 1])
    assert matrix.groups.gap("accuracy").low == 0
    assert not matrix.groups.weakest("accuracy").stands_out


def test_a_tuned_threshold():
    random, actual, found = np.random.default_rng(0), np.repeat([1, 0], [30, 120]), []
    for _ in range(150):
        choice = od.ThresholdSweep.compute(actual, random.normal(size=150) + actual).best("youden_j")
        true_recall = math.erfc((choice.threshold - 1) / math.sqrt(2)) / 2
        found.append(covered([choice.matrix.interval("recall")], true_recall))
    assert np.mean(found) > 0.91


def test_a_tuned_matrix_is_saved_as_tuned(tmp_path):
    random, actual = np.random.default_rng(0), np.repeat([1, 0], [30, 120])
    matrix = od.ThresholdSweep.compute(actual, random.normal(size=150) + actual).best("f1").matrix
    matrix.save(tmp_path / "counts.json")
    assert od.load(tmp_path / "counts.json").interval("f1") == matrix.interval("f1")
    assert pickle.loads(pickle.dumps(matrix)).interval("f1") == matrix.interval("f1")
    assert matrix.interval("f1").low < od.ConfusionMatrix.from_counts(matrix.to_array()).interval("f1").low


def test_a_choice_that_cannot_be_cross_validated_still_saves(tmp_path):
    matrix = od.ThresholdSweep.compute([0, 1], [0.1, 0.9], cluster=[1, 1]).best("f1").matrix
    matrix.save(tmp_path / "counts.json")
    assert od.load(tmp_path / "counts.json") == matrix


@pytest.mark.parametrize("metric", ["bcubed_f1", "nmi", "purity"])
def test_a_score_that_is_too_biased_has_no_interval(metric):
    true, predicted = np.random.default_rng(0).integers(300, size=(2, 1000))
    table = od.ContingencyTable.compute(true, predicted)
    assert math.isnan(table.interval(metric).low)
    assert "too biased" in " ".join(str(table.report(metrics=metric)).split())
    assert table.interval("ari").low < 0 < table.interval("ari").high


def test_tests_and_standard_errors_go_by_subject():
    rows = [0, 0, 0, 0, 1, 1, 1, 1], [0, 0, 0, 1, 0, 1, 1, 1]
    matrix = compute(*rows, counts=[100] * 8, cluster=range(8))
    assert matrix.score("no_information_p_value") > 0.05
    assert matrix.score("accuracy_standard_error") == pytest.approx(np.std([1] * 6 + [0] * 2, ddof=1) / 8**0.5)
    assert "takes the items as independent" in matrix.interval("independence_p_value").reason


def test_a_ratio_without_false_positives_has_a_lower_end():
    found = od.ConfusionMatrix.from_counts([[60, 0], [5, 35]]).interval("positive_likelihood_ratio")
    assert math.isnan(found.value)
    assert (10 < found.low < 40, found.high) == (True, math.inf)


def test_fractions_give_their_true_reason():
    matrix = od.ConfusionMatrix.from_counts([[10.5, 2], [3, 20]])
    assert all(
        "sample size is unknown" in matrix.interval(name).reason for name in ("chi_squared", "krippendorff_alpha")
    )


def test_the_published_intervals_can_be_asked_for():
    matrix = od.ConfusionMatrix.from_counts([[14, 1], [0, 5]])
    for method, theirs in (("wilson", "wilson"), ("exact", "beta"), ("wald", "normal")):
        found = matrix.interval("accuracy", method=method)
        assert (found.low, found.high) == pytest.approx(
            proportion_confint(19, 20, method=theirs), abs=0.003 * (method == "wald") + 1e-9
        )
    assert (matrix.interval("accuracy").high, matrix.interval("accuracy").method) == (
        pytest.approx(1 + math.log(0.95) / 20),
        "modified wilson",
    )


@pytest.mark.parametrize(
    ("kind", "given", "metric"),
    [
        (od.ThresholdSweep, lambda actual, noise: actual + noise, "roc_auc"),
        (od.ThresholdSweep, lambda actual, noise: actual + noise, "average_precision"),
        (od.ClassScores, lambda actual, noise: np.c_[2 - actual - noise, actual + noise] / 2, "hand_till_auc"),
        (od.ContingencyTable, lambda actual, _: actual, "ari"),
    ],
)
def test_near_copies_within_a_subject_add_no_certainty(kind, given, metric):
    random, subject = np.random.default_rng(0), np.repeat(np.arange(20), 100)
    actual, noise = subject % 2, random.uniform(0, 0.5, 20)[subject] + random.uniform(0, 0.01, 2000)
    found = kind.compute(actual, given(actual, noise), cluster=subject).interval(metric)
    assert (found.value, found.low < 0.9) == (pytest.approx(1), True)


def test_label_sets_that_a_subject_repeats_add_no_certainty():
    sets = np.eye(3, dtype=bool)[np.arange(20) % 3]
    found = od.MultilabelConfusion.compute(sets, sets, counts=[100] * 20, cluster=range(20)).interval("micro_f1")
    assert found.low < 0.95


@pytest.mark.parametrize("metric", ["nmi", "vi"])
def test_an_entropy_whose_errors_are_alone_in_their_cells(metric):
    random = np.random.default_rng(0)

    def sample(rows):
        true = random.integers(50, size=rows)
        return od.ContingencyTable.compute(true, np.where(random.random(rows) < 0.02, random.permutation(true), true))

    truth = sample(2_000_000).score(metric)
    assert covered((sample(1000).interval(metric) for _ in range(100)), truth) > 0.91


def test_an_entropy_of_subjects_that_repeat_their_row():
    random = np.random.default_rng(0)

    def sample(subjects, **options):
        true = random.integers(8, size=subjects)
        predicted = np.where(random.random(subjects) < 0.3, random.integers(8, size=subjects), true)
        return od.ContingencyTable.compute(true, predicted, counts=[10] * subjects, **options)

    truth = sample(200_000).score("nmi")
    assert covered((sample(60, cluster=range(60)).interval("nmi") for _ in range(25)), truth) > 0.9


def test_unseen_errors_may_lie_in_several_rare_classes():
    random, shares = np.random.default_rng(0), 1 / np.arange(1, 101) ** 1.1

    def sample():
        actual = random.choice(100, 500, p=shares / shares.sum())
        return compute(actual, np.where(random.random(500) < 0.022, actual == 0, actual))

    assert covered((sample().interval("balanced_accuracy") for _ in range(300)), 0.978) > 0.93


def test_rare_classes_undo_weights_that_go_by_the_prediction():
    random = np.random.default_rng(0)
    actual = random.integers(1, 800, 4000)
    predicted = np.where(random.random(4000) < 0.3, 0, actual)
    checked = (predicted == 0) | (random.random(4000) < 0.2)
    sample = compute(actual[checked], predicted[checked], weights=np.where(predicted == 0, 1, 5)[checked])
    assert sample.score("balanced_accuracy") < 0.6
    assert "too biased" in sample.interval("balanced_accuracy").reason
    assert covered([sample.interval("accuracy")], 0.7)
    by_actual = compute(actual, predicted, weights=1 + actual % 7)
    assert covered([by_actual.interval("balanced_accuracy")], 0.7)


def test_a_few_subjects_may_all_be_of_the_usual_sort():
    random, subjects = np.random.default_rng(0), np.tile(np.arange(7), 2)

    def sample():
        errors = random.binomial(400, np.where(random.random(7) < 0.1, 0.3, 0.05))
        return compute([1] * 14, [1] * 7 + [0] * 7, counts=np.append(400 - errors, errors), cluster=subjects)

    assert covered((sample().interval("error_rate") for _ in range(200)), 0.075) > 0.92


def test_a_mean_ap_of_many_rare_classes_has_no_interval():
    truth, detections = (by_image(side, 100) for side in scenes(np.random.default_rng(0), 100, 40, 2, 4, 0.6))
    boxes = od.BoxConfusion.compute(truth, detections, box_format="xywh")
    assert all("too biased" in boxes.interval(metric).reason for metric in ("ap", "ap50", "ap_large"))
    assert boxes.interval("micro_f1").low > 0


def test_a_perfect_stratified_sample_of_clusters_is_as_unsure_as_a_plain_one():
    ids = np.arange(48) // 6
    plain = od.ContingencyTable.compute(ids, ids).interval("nmi")
    stratified = od.ContingencyTable.compute(ids, ids, strata=ids % 2, stratum_sizes={0: 2400, 1: 2400})
    assert stratified.interval("nmi").low <= plain.low + 1e-9 < 0.9


def test_bcubed_of_small_clusters_is_not_left_to_the_luckiest_samples():
    random = np.random.default_rng(0)

    def table(rows):
        actual = random.integers(80, size=rows)
        return od.ContingencyTable.compute(actual, (actual + (random.random(rows) < 0.1)) % 80)

    assert covered((table(600).interval("bcubed_f1") for _ in range(100)), 0.9**2 + 0.1**2) > 0.92


def test_the_mix_of_classes_may_lie_in_a_few_subjects():
    random, subjects = np.random.default_rng(0), np.tile(np.arange(12), 2)

    def sample():
        events = random.binomial(400, np.where(random.random(12) < 0.1, 0.35, 0.1))
        counts = np.append(400 - events, events)
        return od.ThresholdSweep.compute(
            np.repeat([0, 1], 12), np.repeat([0.1, 0.7], 12), counts=counts, cluster=subjects
        )

    assert covered((sample().interval("uncertainty") for _ in range(200)), 0.125 * 0.875) > 0.92
