import re
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len

import offdiag as od

compute, from_counts = od.ConfusionMatrix.compute, od.ConfusionMatrix.from_counts
ODD = ["accuracy", "<unk>", "$$", "[red]", "=1+1", "a|b", "猫猫猫", "total"]


def squeezed(report):
    return re.sub(r"\s+", " ", str(report))


def test_two_classes_are_explained_on_one_screen():
    report = from_counts([[50, 10], [5, 100]], labels=["no", "yes"]).report()
    lines = str(report).splitlines()
    assert len(lines) <= 25
    assert max(map(len, lines)) <= 100
    for phrase in (
        "The positive class is yes",
        "predicted no predicted yes total",
        "actual no true negative 50 false positive 10 60",
        "actual yes false negative 5 true positive 100 105",
        "type I error",
        "recall (sensitivity) 0.952 = 100 of 105 actual yes 0.893 to 0.979",
        "baseline 0.636",
        "The weakest class is no",
    ):
        assert phrase in squeezed(report)


def test_the_cells_follow_the_positive_class():
    text = squeezed(from_counts([[231, 27], [32, 54]], labels=["ill", "well"], positive="ill").report())
    assert "actual ill true positive 231 false negative 27" in text
    assert "= 54 of 86 actual well" in text


def test_digits():
    text = squeezed(compute(data=Path(__file__).parents[2] / "examples" / "digits.csv").report())
    assert re.search(r"Most confused: actual 3 predicted as 8\b[^.]*5 times[^.]*never the reverse", text)
    assert "The weakest class is 3" in text


def test_a_thousand_classes_stay_short():
    actual = np.arange(5000) % 1000
    report = compute(actual, np.where(np.arange(5000) % 7, actual, (actual + 1) % 1000)).report()
    lines = str(report).splitlines()
    assert len(lines) < 45
    assert max(map(len, lines)) <= 100
    assert len(report.to_dict()["classes"]) == 1000


def test_odd_labels_are_shown_as_typed_and_aligned():
    lines = repr(compute(ODD, ODD[::-1], labels=ODD)).splitlines()[2:]
    assert lines[0].split() == ["actual", *ODD, "(total)"]
    assert [line.split()[0] for line in lines[1:-1]] == ODD
    assert len(set(map(cell_len, lines))) == 1


def test_labels_cannot_steer_a_terminal():
    labels = ["\x1b[2J", "a\nb", "\u202e", "", " pad"]
    text = str(compute(labels, labels, labels=labels, by=[label or "x" for label in labels]).report())
    assert all(line.isprintable() for line in text.split("\n"))
    assert all(shown in text for shown in (r"\x1b[2J", r"a\nb", '""', '" pad"'))


def test_long_names_are_lettered():
    labels = [f"a rather long class name {i}" for i in range(6)]
    assert "actual A B C D E F total A a rather long class name 0 1 0" in squeezed(compute(labels, labels).report())


def test_whole_amounts_have_no_decimals():
    text = squeezed(compute([0, 1], [0, 1], weights=[1.5, 123.0]).report(metrics="tp"))
    assert "true positive 123 " in text
    assert "true positives 123 " in text


def test_nearly_perfect_is_not_shown_as_perfect():
    assert "accuracy 0.99999 " in squeezed(from_counts([[50_000, 1], [0, 49_999]]).report())


@pytest.mark.parametrize(
    ("actual", "predicted", "phrase"),
    [
        ([0, 0], [0, 0], "undefined"),
        ([], [], "nothing to count"),
        (["ham", "spam"], ["ham", "ham"], "No positive class"),
        (["a", "b"], ["x", "y"], "No label occurs on both sides"),
        ([0, 0, 1], [0, 0, 0], "do not beat it"),
    ],
)
def test_what_the_reader_is_told(actual, predicted, phrase):
    assert phrase in squeezed(compute(actual, predicted).report())
