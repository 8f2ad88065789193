"""Every metric against a value from somewhere else. A new metric adds one line here."""

import functools
import math

import krippendorff
import numpy as np
import pycm
import pytest
from metrics.tables import ARGUMENTS, LIVER, METRICS, items, matrix, value
from scipy import stats
from scipy.spatial import distance
from sklearn import metrics as sk
from statsmodels.stats import contingency_tables, inter_rater

import offdiag as od
from offdiag.metrics.catalogue import catalogue

NATS = math.log(2)


class Case:
    """One table, in the forms that the references take. No cell is 0, since peers differ on those."""

    def __init__(self, table, positions):
        self.table, self.positions = np.array(table), np.array(positions)
        self.n = self.table.sum()
        self.actual, self.predicted = self.labels = items(table)
        self.grades = self.positions[self.actual], self.positions[self.predicted]
        self.steps = self.grades[1] - self.grades[0]
        self.pycm = pycm.ConfusionMatrix(matrix=self.table.tolist())
        self.overall = self.pycm.overall_stat

    def each(self, key):
        return np.array(list((self.pycm.class_stat[key] if isinstance(key, str) else key).values()))

    def each_class(self, reference):
        """`reference` of each class's two boolean columns."""
        return [reference(self.actual == c, self.predicted == c) for c in range(len(self.table))]

    def weighted_kappa(self, power):
        weights = abs(self.positions[:, None] - self.positions) ** power
        return inter_rater.cohens_kappa(self.table, weights=weights).kappa

    def alpha(self, level):
        return krippendorff.alpha(np.array(self.grades), level_of_measurement=level)


CASES = {
    "liver": (LIVER, [0, 1]),
    "worse than chance": ([[3, 11], [8, 6]], [4, 1]),
    "three": ([[50, 7, 2], [12, 31, 5], [4, 9, 18]], [1, 2, 5]),
    "six": (
        np.random.default_rng(0).integers(1, 12, (6, 6)) + np.diag([30, 0, 9, 0, 2, 50]),
        [3, -1, 0.5, 9, 2, 4],
    ),
}


@functools.cache
def case(name):
    return Case(*CASES[name])


def at_prevalence(t, rate):
    """A predictive value, after reweighting the items to the wanted prevalence."""

    def reweighted(actual, predicted):
        share = ARGUMENTS["prevalence"]
        weights = np.where(actual, share / actual.sum(), (1 - share) / (~actual).sum())
        return sk.precision_score(actual, predicted, pos_label=rate == "ppv", sample_weight=weights)

    return t.each_class(reweighted)


def sedi(t):
    h, f = t.each("TPR"), t.each("FPR")
    return np.log(f * (1 - h) / (h * (1 - f))) / np.log(f * h * (1 - f) * (1 - h))


def information_score(t):
    prior, posterior = t.each("PRE"), t.each("PPV")
    return np.where(posterior >= prior, t.each("IS"), np.log2(1 - prior) - np.log2(1 - posterior))


def modified_confusion_entropy(t):
    """PyCM's, with a = 1/2 for two classes."""
    repair = 2 * t.n / (2 * t.n - t.table.trace() / 2) if len(t.table) == 2 else 1
    return t.overall["Overall MCEN"] * repair


def bergsma(t):
    """Corrected V and T, which are equal for a table without an empty row or column."""
    k, n = len(t.table), t.n
    return math.sqrt(max(0, t.overall["Phi-Squared"] - (k - 1) ** 2 / (n - 1)) / (k - (k - 1) ** 2 / (n - 1) - 1))


def symmetry(t):
    if len(t.table) == 2:
        return contingency_tables.mcnemar(t.table, exact=False, correction=True).pvalue
    return contingency_tables.SquareTable(t.table, shift_zeros=False).symmetry().pvalue


# PyCM's name, and the metric that gives the same number.
PYCM_CLASS = {
    "TPR": "recall",
    "TNR": "specificity",
    "PPV": "precision",
    "NPV": "negative_predictive_value",
    "FNR": "false_negative_rate",
    "FPR": "false_positive_rate",
    "FDR": "false_discovery_rate",
    "FOR": "false_omission_rate",
    "PRE": "prevalence",
    "PR": "prevalence",
    "TOPR": "selection_rate",
    "RACC": "expected_detection_rate",
    "RACCU": "pooled_expected_detection_rate",
    "BCD": "bray_curtis",
    "TP": "true_positives",
    "FP": "false_positives",
    "FN": "false_negatives",
    "TN": "true_negatives",
    "P": "support",
    "N": "actual_negatives",
    "TOP": "predicted_positives",
    "TON": "predicted_negatives",
    "AM": "excess_predictions",
    "POP": "population",
    "HD": "error_count",
    "ACC": "accuracy",
    "ERR": "error_rate",
    "AUC": "balanced_accuracy",
    "MCC": "mcc",
    "F1": "f1",
    "F2": "f2",
    "F0.5": "f0_5",
    "J": "jaccard",
    "G": "ochiai",
    "OOC": "ochiai",
    "AUPR": "kulczynski",
    "ICSI": "classification_success_index",
    "OC": "overlap_coefficient",
    "BB": "braun_blanquet",
    "BM": "informedness",
    "Y": "informedness",
    "GI": "informedness",
    "MK": "markedness",
    "PLR": "positive_likelihood_ratio",
    "NLR": "negative_likelihood_ratio",
    "DOR": "diagnostic_odds_ratio",
    "Q": "yules_q",
    "LS": "lift",
    "GM": "g_mean",
    "AGM": "adjusted_g_mean",
    "AGF": "adjusted_f_score",
    "IBA": "index_of_balanced_accuracy",
    "OP": "optimized_precision",
    "dInd": "roc_distance",
    "sInd": "roc_similarity",
}
PYCM_OVERALL = {
    "Overall ACC": "accuracy",
    "Hamming Loss": "error_rate",
    "Zero-one Loss": "error_count",
    "NIR": "no_information_rate",
    "P-Value": "no_information_p_value",
    "Standard Error": "accuracy_standard_error",
    "CBA": "class_balance_accuracy",
    "Overall MCC": "mcc",
    "Kappa": "kappa",
    "Kappa Unbiased": "scott_pi",
    "Scott PI": "scott_pi",
    "Kappa No Prevalence": "hamann",
    "Gwet AC1": "gwet_ac1",
    "Bennett S": "bennett_s",
    "Krippendorff Alpha": "krippendorff_alpha",
    "Bangdiwala B": "bangdiwala_b",
    "Overall RACC": "chance_agreement",
    "Overall RACCU": "pooled_chance_agreement",
    "Chi-Squared": "chi_squared",
    "Chi-Squared DF": "degrees_of_freedom",
    "Phi-Squared": "phi_squared",
    "Cramer V": "cramers_v",
    "Pearson C": "contingency_coefficient",
    "Lambda A": "lambda_a",
    "Lambda B": "lambda_b",
    "RCI": "theils_u",
    "Overall CEN": "confusion_entropy",
}
PYCM_BITS = {
    "Reference Entropy": "actual_entropy",
    "Response Entropy": "predicted_entropy",
    "Joint Entropy": "joint_entropy",
    "Conditional Entropy": "conditional_entropy",
    "Mutual Information": "mutual_info",
    "Cross Entropy": "cross_entropy",
    "KL Divergence": "kl_divergence",
}
PYCM_AVERAGES = {
    "TPR Macro": ("recall", "macro"),
    "TPR Micro": ("recall", "micro"),
    "TNR Macro": ("specificity", "macro"),
    "TNR Micro": ("specificity", "micro"),
    "PPV Macro": ("precision", "macro"),
    "PPV Micro": ("precision", "micro"),
    "NPV Macro": ("negative_predictive_value", "macro"),
    "NPV Micro": ("negative_predictive_value", "micro"),
    "FPR Macro": ("false_positive_rate", "macro"),
    "FPR Micro": ("false_positive_rate", "micro"),
    "FNR Macro": ("false_negative_rate", "macro"),
    "FNR Micro": ("false_negative_rate", "micro"),
    "F1 Macro": ("f1", "macro"),
    "F1 Micro": ("f1", "micro"),
    "ACC Macro": ("accuracy", "macro"),
    "AUNU": ("balanced_accuracy", "macro"),
    "AUNP": ("balanced_accuracy", "weighted"),
    "CSI": ("classification_success_index", "macro"),
    "RR": ("support", "macro"),
}
PYCM_SCALES = {
    "PLRI": "positive_likelihood_ratio",
    "NLRI": "negative_likelihood_ratio",
    "DPI": "discriminant_power",
    "MCCI": "mcc",
    "QI": "yules_q",
    "SOA1(Landis & Koch)": "kappa",
    "SOA2(Fleiss)": "kappa",
    "SOA3(Altman)": "kappa",
    "SOA4(Cicchetti)": "kappa",
    "SOA5(Cramer)": "cramers_v",
    "SOA6(Matthews)": "mcc",
    "SOA7(Lambda A)": "lambda_a",
    "SOA8(Lambda B)": "lambda_b",
    "SOA9(Krippendorff Alpha)": "krippendorff_alpha",
    "SOA10(Pearson C)": "contingency_coefficient",
}
PYCM_OTHERWISE = {
    "DP": "discriminant_power, with natural logarithms",
    "IS": "information_score, with the source's form for misleading predictions",
    "CEN": "class_confusion_entropy",
    "MCEN": "class_modified_confusion_entropy",
    "Overall MCEN": "modified_confusion_entropy, with the source's weights for two classes",
    "Overall J": "mean_iou; PyCM gives the sum beside the mean",
    "Kappa Standard Error": "kappa_standard_error, by Fleiss, Cohen and Everitt",
    "AUCI": "scales.AUC",
    "95% CI": "the interval of accuracy",
    "Kappa 95% CI": "the interval of kappa",
    "ARI": "adjusted_rand, a metric of clusterings",
}

REFERENCES = {
    "accuracy": lambda t: sk.accuracy_score(*t.labels),
    "actual_entropy": lambda t: stats.entropy(t.table.sum(axis=1)),
    "class_confusion_entropy": lambda t: t.each("CEN").mean(),
    "class_modified_confusion_entropy": lambda t: t.each("MCEN").mean(),
    "cost": lambda t: t.each_class(lambda a, p: np.where(a, 7, 2)[a != p].sum()),
    "cost_at_prevalence": lambda t: t.each_class(
        lambda a, p: t.n * np.where(a, 7 * 0.1 / a.sum(), 2 * 0.9 / (~a).sum())[a != p].sum()
    ),
    "adjacent_accuracy": lambda t: np.mean(abs(t.steps) <= 1),
    "balanced_accuracy": lambda t: sk.balanced_accuracy_score(*t.labels),
    "balanced_mean_absolute_error": lambda t: np.mean([abs(t.steps[t.actual == c]).mean() for c in set(t.actual)]),
    "chi_squared": lambda t: stats.chi2_contingency(t.table, correction=False).statistic,
    "corrected_cramers_v": bergsma,
    "corrected_tschuprows_t": bergsma,
    "d_prime": lambda t: stats.norm.ppf(t.each("TPR")) - stats.norm.ppf(t.each("FPR")),
    "detection_rate": lambda t: t.each_class(lambda a, p: np.mean(a & p)),
    "discriminant_power": lambda t: t.each("DP") * math.log(10),
    "equivocation": lambda t: np.average(stats.entropy(t.table, axis=0), weights=t.table.sum(axis=0)),
    "f_beta": lambda t: sk.fbeta_score(*t.labels, beta=ARGUMENTS["beta"], average=None),
    "frequency_weighted_iou": lambda t: sk.jaccard_score(*t.labels, average="weighted"),
    "independence_p_value": lambda t: stats.chi2_contingency(t.table, correction=False).pvalue,
    "information_score": information_score,
    "interval_krippendorff_alpha": lambda t: t.alpha("interval"),
    "kappa_standard_error": lambda t: inter_rater.cohens_kappa(t.table).std_kappa,
    "krippendorff_alpha": lambda t: t.alpha("nominal"),
    "linear_kappa": lambda t: t.weighted_kappa(1),
    "mean_absolute_error": lambda t: sk.mean_absolute_error(*t.grades),
    "mean_error": lambda t: t.steps.mean(),
    "mean_iou": lambda t: sk.jaccard_score(*t.labels, average="macro"),
    "mean_squared_error": lambda t: sk.mean_squared_error(*t.grades),
    "modified_confusion_entropy": modified_confusion_entropy,
    "mutual_info": lambda t: sk.mutual_info_score(*t.labels),
    "net_benefit": lambda t: t.each(t.pycm.NB(w=ARGUMENTS["threshold"] / (1 - ARGUMENTS["threshold"]))),
    "no_information_p_value": lambda t: stats.binom.sf(t.table.trace() - 1, t.n, t.overall["NIR"]),
    "npv_at_prevalence": lambda t: at_prevalence(t, "npv"),
    "ordinal_krippendorff_alpha": lambda t: t.alpha("ordinal"),
    "precision_at_prevalence": lambda t: at_prevalence(t, "ppv"),
    "quadratic_kappa": lambda t: t.weighted_kappa(2),
    "reverse_theils_u": lambda t: sk.completeness_score(*t.labels),
    "root_mean_squared_error": lambda t: sk.root_mean_squared_error(*t.grades),
    "scott_pi": lambda t: inter_rater.fleiss_kappa(inter_rater.aggregate_raters(np.transpose(t.labels))[0]),
    "sedi": sedi,
    "spearman": lambda t: stats.spearmanr(*t.grades).statistic,
    "symmetry_p_value": symmetry,
    "tschuprows_t": lambda t: stats.contingency.association(t.table, method="tschuprow"),
    "tversky": lambda t: t.each(t.pycm.TI(ARGUMENTS["alpha"], ARGUMENTS["beta"])),
}


@pytest.fixture(params=CASES)
def t(request):
    return case(request.param)


def of_each_class(name, classes):
    metric = catalogue[name]
    return metric(classes if metric.takes == "Binary" else classes.as_matrix())


def test_every_metric_has_a_reference():
    checked = {*REFERENCES, *PYCM_CLASS.values(), *PYCM_OVERALL.values(), *PYCM_BITS.values()}
    assert {metric.name for metric in METRICS} - checked == set()


def test_every_statistic_of_pycm_is_accounted_for():
    accounted = [*PYCM_CLASS, *PYCM_OVERALL, *PYCM_BITS, *PYCM_AVERAGES, *PYCM_SCALES, *PYCM_OTHERWISE]
    peer = case("three").pycm
    assert sorted(accounted) == sorted([*peer.class_stat, *peer.overall_stat])
    assert all(catalogue[name].scales for name in PYCM_SCALES.values())


@pytest.mark.parametrize("name", REFERENCES)
def test_reference(name):
    for t in map(case, CASES):
        np.testing.assert_allclose(value(catalogue[name], matrix(t.table, t.positions)), REFERENCES[name](t), rtol=1e-9)


def test_pycm_class_statistics(t):
    for key, name in PYCM_CLASS.items():
        assert of_each_class(name, matrix(t.table).classes) == pytest.approx(t.each(key), rel=1e-9), key


def test_pycm_overall_statistics(t):
    for key, name in PYCM_OVERALL.items():
        assert catalogue[name](matrix(t.table)) == pytest.approx(t.overall[key], rel=1e-9), key
    for key, name in PYCM_BITS.items():
        assert catalogue[name](matrix(t.table), base=2) == pytest.approx(t.overall[key], rel=1e-9), key
        assert catalogue[name](matrix(t.table)) == pytest.approx(t.overall[key] * NATS, rel=1e-9), key


def test_pycm_averages(t):
    m = matrix(t.table)
    for key, (name, average) in PYCM_AVERAGES.items():
        values = of_each_class(name, m.classes.pooled() if average == "micro" else m.classes)
        mean = np.average(values, weights=m.actual if average == "weighted" else None)
        assert mean == pytest.approx(t.overall[key], rel=1e-9), key


def test_confusion_entropy_of_each_class(t):
    whole = od.ConfusionMatrix.from_counts(t.table)
    for name, key in (("class_cen", "CEN"), ("class_mcen", "MCEN")):
        assert list(whole.per_class(name).values()) == pytest.approx(t.each(key))
        found = whole.interval(name, label=1)
        assert found.value == pytest.approx(t.each(key)[1])
        assert found.low < found.value or "too biased" in found.reason


def test_bray_curtis_adds_up_to_the_dissimilarity_of_the_totals(t):
    whole = distance.braycurtis(t.table.sum(axis=0), t.table.sum(axis=1))
    assert value(catalogue["bray_curtis"], matrix(t.table)).sum() == pytest.approx(whole)


@pytest.mark.parametrize("seed", range(5))
def test_association_of_sparse_tables_with_empty_rows_and_columns(seed):
    random = np.random.default_rng(seed)
    table = random.integers(1, 9, (7, 7)) * (random.random((7, 7)) < 0.5)
    table[2], table[:, [0, 5]] = 0, 0
    used = table[table.any(axis=1)][:, table.any(axis=0)]
    expected = {
        "independence_p_value": stats.chi2_contingency(used).pvalue,
        "cramers_v": stats.contingency.association(used, method="cramer"),
        "tschuprows_t": stats.contingency.association(used, method="tschuprow"),
        "mutual_info": sk.mutual_info_score(*items(table)),
        "theils_u": sk.homogeneity_score(*items(table)),
    }
    assert {name: float(catalogue[name](matrix(table))) for name in expected} == pytest.approx(expected)
