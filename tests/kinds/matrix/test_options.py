import enum

import numpy as np
import pandas as pd
import pytest

import offdiag as od

compute = od.ConfusionMatrix.compute
Pet = enum.Enum("Pet", {"CAT": "cat", "DOG": "dog"})


@pytest.mark.parametrize(
    ("column", "ignore"),
    [([Pet.CAT, Pet.DOG], "cat"), (["cat", "dog"], Pet.CAT), (np.array([b"cat", b"dog"]), "cat")],
)
def test_a_label_is_set_aside_by_the_name_that_reports_show(column, ignore):
    assert compute(column, column, ignore=ignore).labels == ("dog",)
    assert compute(column, column, abstain=ignore).labels == ("dog",)


def test_dates_name_their_groups():
    days = pd.Series(np.array(["2020-01-01", "2020-01-02"], "M8[ns]"))
    assert all(str(name).startswith("2020-01-0") for name in compute([0, 1], [0, 1], by=days).groups)


@pytest.mark.parametrize(
    "ask",
    [
        lambda: compute([0, 1], [0, 1], positive=float("nan")),
        lambda: compute(data={"actual": [0], "pred": [0]}, id="nope"),
        lambda: compute([0, 1, 2], [1, 2, 0]).top_confusions(1.5),
    ],
)
def test_an_option_is_used_or_refused(ask):
    with pytest.raises(od.InputError):
        ask()


def test_no_verdict_without_an_interval():
    comparison = od.compare([1] * 50, {"a": [0] * 50, "b": [1] * 50}, cluster=[0] * 50)
    assert comparison.verdict().startswith("No verdict")


def test_a_report_without_context_has_one_blank_line():
    assert "\n\n\n" not in str(compute([0, 1, 2], [0, 1, 2]).report())
