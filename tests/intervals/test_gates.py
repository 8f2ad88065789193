import pytest

import offdiag as od

# Recall is 0.9 in all, 1 in group a and 0.8 in group b.
CM = od.ConfusionMatrix.compute([1, 1, 1, 0], [1, 1, 0, 0], counts=[5, 4, 1, 10], by=list("abbb"))


@pytest.mark.parametrize(
    ("requirement", "passed"),
    [
        ("recall>=0.9", True),
        ("recall>0.9", False),
        (" tpr >= 90% ", True),
        ("recall<9e-1", False),
        ("recall[0]>=1", True),
        ("macro_recall>=.95", True),
        ("recall.low>=0.59", True),
        ("recall.low>=0.6", False),
        ("error_rate.high<=5%", False),
        ("f_beta(beta=2)>0.9", True),
        ("recall.each>=0.8", True),
        ("recall.each>=0.81", False),
        ("recall.gap<=0.2", True),
        ("recall.gap.high<=0.2", False),
        ("specificity.each>=0", False),
        ("dor>=0", False),
    ],
)
@pytest.mark.parametrize("level", [0.95, None])
def test_outcomes(requirement, passed, level):
    assert CM.report(metrics="accuracy", require=requirement, level=level).passed is passed


def test_reasons():
    report = CM.report(require=["recall>=0.5", "recall.each>=0.9", "specificity.each>=0"])
    assert [check.passed for check in report.checks] == [True, False, False]
    assert "FAILED recall.each>=0.9: recall in group b is 0.8." in str(report)
    assert "in group a is undefined" in report.to_dict()["requirements"][2]["reason"]


@pytest.mark.parametrize("label", ["<=50K", "a.low", "x]>1", "a,b"])
def test_labels_that_look_like_syntax(label):
    cm = od.ConfusionMatrix.compute([label, "z"], [label, label])
    assert cm.report(require=[f"recall[{label}]>=1", f"precision[{label}]<=0.5"]).passed


@pytest.mark.parametrize(
    "requirement",
    ["recall", "recall=1", "recall>=nan", "recall>=1-1", "print(1)>0", "recall.difference>0", "recall>0 or 1>0", 3],
)
def test_what_cannot_be_read_is_refused(requirement):
    with pytest.raises(od.InputError):
        CM.report(require=[requirement])


@pytest.mark.parametrize("requirement", ["error_rate<=5", "recall.gap<10", "recall>=-1"])
def test_a_requirement_that_cannot_fail_is_refused(requirement):
    with pytest.raises(od.InputError, match="can never fail"):
        CM.report(require=requirement)


def test_requirements_of_a_comparison():
    comparison = od.compare([1] * 20, {"old": [1] * 18 + [0] * 2, "new": [1] * 20})
    required = ["accuracy>=0.95", "accuracy.difference>=0.1", "accuracy.difference.low>0", "accuracy.difference>-0.1"]
    checks = comparison.report(require=required).checks
    assert [check.passed for check in checks] == [False, True, False, True]
    assert checks[0].reason.startswith("for old")
