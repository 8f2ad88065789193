import pickle

import numpy as np
import pytest

import offdiag as od
from offdiag.counting import codes

RANDOM = np.random.default_rng(0)
ACTUAL, PREDICTED = RANDOM.integers(2, size=(2, 300))
WORDS, SCORES = np.array(["no", "yes"]), RANDOM.random(300)


@pytest.mark.parametrize("as_item", [lambda one: one, lambda one: one.item(), lambda one: [one.item()]])
@pytest.mark.parametrize(
    ("kind", "options", "sides"),
    [
        (od.ConfusionMatrix, {}, (ACTUAL, PREDICTED)),
        (od.ConfusionMatrix, {"ignore": "no"}, (WORDS[ACTUAL], WORDS[PREDICTED])),
        (od.ConfusionMatrix, {"threshold": 0.5}, (ACTUAL, SCORES)),
        (od.ThresholdSweep, {}, (ACTUAL, SCORES)),
        (od.ThresholdSweep, {"bins": 10}, (ACTUAL, SCORES)),
        (od.ContingencyTable, {"noise": 0}, (ACTUAL, PREDICTED)),
    ],
)
def test_item_by_item_is_all_at_once(as_item, kind, options, sides):
    running, whole = od.Accumulator(kind, **options), od.Accumulator(kind, **options)
    for place, (actual, predicted) in enumerate(zip(*sides, strict=True)):
        running.update(as_item(actual), as_item(predicted))
        running = pickle.loads(pickle.dumps(running)) if place == 100 else running
    whole.update(*sides)
    assert running.compute() == whole.compute()


@pytest.mark.parametrize("bad", [(0, 1.5), (0, np.nan), (0, None), (None, 0.5), ("0", 0.5), ([0, 1], [0.5])])
def test_a_bad_item_still_raises_at_once(bad):
    running = od.Accumulator(od.ThresholdSweep, scale="probability")
    for item in ((0, 0.1), (1, 0.9), (0, 0.5)):
        running.update(*item)
    with pytest.raises(od.InputError):
        running.update(*bad)
    assert running.compute().n == 3


@pytest.mark.parametrize("options", [{"ignore": 255}, {"labels": range(4), "ignore": 255}])
def test_masks(options, monkeypatch):
    monkeypatch.setattr(codes, "ROWS_TO_LOAD_KERNELS", 1000)
    masks, running = RANDOM.choice(np.uint8([0, 1, 2, 3, 255]), (2, 3, 200, 200)), od.Accumulator(**options)
    for pair in masks.swapaxes(0, 1):
        running.update(*pair)
    if "labels" in options:
        with pytest.raises(od.InputError):
            running.update(pair[0] + 9, pair[1])
    assert running.compute() == od.ConfusionMatrix.compute(*masks, **options)
