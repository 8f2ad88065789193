"""What a type checker must accept and reject. An ignore that is not needed is an error."""

from pathlib import Path
from typing import assert_type

import numpy as np

import offdiag as od

labels = np.array([0, 1])


def accepted() -> None:
    matrix = od.ConfusionMatrix.compute(labels, [0, 1], weights=(1, 2), by={"site": ["a", "b"]}, missing="drop")
    assert_type(matrix + matrix, od.ConfusionMatrix)
    assert_type(matrix.groups["a"], od.ConfusionMatrix)
    assert_type(matrix.interval("mcc"), od.Estimate)
    assert_type(od.ThresholdSweep.compute("t", "s", data=Path("scores.csv"), bins=10), od.ThresholdSweep)
    assert_type(od.Accumulator().compute(), od.ConfusionMatrix)
    assert_type(od.Accumulator(od.ClassScores, scale="logit").compute(), od.ClassScores)
    assert_type(od.compare(labels, {"a": labels, "b": labels}), od.Comparison)
    assert_type(od.compare(labels, scores={"a": labels, "b": labels})["a"], od.ThresholdSweep)
    assert_type(od.compare(labels, ["a", "b"], kind=od.MultilabelConfusion)["a"], od.MultilabelConfusion)


def rejected() -> None:
    od.compare(labels, {"a": labels, "b": labels}, weigths=labels)  # type: ignore[call-overload]
    od.ConfusionMatrix.compute(data=42)  # type: ignore[arg-type]
    od.ConfusionMatrix.compute(labels, labels, missing="skip")  # type: ignore[arg-type]
    od.ThresholdSweep.compute(labels, labels, abstain="?")  # type: ignore[call-arg]
    od.ConfusionMatrix.compute(labels, labels).report(levle=0.9)  # type: ignore[call-arg]
    od.Accumulator().update(labels, labels, wieghts=labels)  # type: ignore[call-arg]
