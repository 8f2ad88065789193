"""Tensors work as arrays do. Without a GPU, the route for one is run on CPU tensors."""

import re
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pytest
import torch
from laws.samples import EVERY_KIND, TABLE, every_design
from sklearn import metrics
from torch.utils._python_dispatch import TorchDispatchMode

import offdiag as od
from offdiag.sources import device, memory, tensors

RANDOM = np.random.default_rng(0)
ACTUAL, PREDICTED = RANDOM.integers(5, size=(2, 4, 10, 10), dtype=np.int32)
WEIGHTS, SCORES = RANDOM.integers(1, 40, size=(2, 4, 10, 10)).astype(np.float32) / 32


LIBRARIES = {"torch": torch.as_tensor, "jax": jnp.asarray}
if torch.cuda.is_available():
    LIBRARIES["cuda"] = partial(torch.as_tensor, device="cuda")
    if find_spec("cupy"):
        LIBRARIES["cupy"] = import_module("cupy").asarray


@pytest.fixture(params=LIBRARIES)
def tensor(request):
    return LIBRARIES[request.param]


@pytest.fixture(params=["host", "device"], autouse=True)
def copied(request, monkeypatch):
    """On the device route, the sizes of all that is copied to the host."""
    sizes = []
    if request.param == "device":

        def to_host(value):
            sizes.append(int(np.prod(value.shape)))
            return tensors.to_host(value)

        for module in (memory, device, tensors):
            monkeypatch.setattr(module, "is_on_device", lambda value: tensors.tensor_library(value) is not None)
        monkeypatch.setattr(device, "to_host", to_host)
        return sizes
    return None


@pytest.mark.parametrize(
    "change",
    [
        lambda labels: labels,
        lambda labels: labels.astype(np.uint8) * 60,
        lambda labels: labels.astype(np.int8) * 50 - 100,
        lambda labels: labels * 100_000_000 - 7,
        lambda labels: labels > 1,
        lambda labels: labels.astype(np.float32),
    ],
)
@pytest.mark.parametrize("weighted", [False, True])
def test_labels_of_any_dtype(tensor, copied, change, weighted):
    actual, predicted = change(ACTUAL), change(PREDICTED)
    found = od.ConfusionMatrix.compute(tensor(actual), tensor(predicted), weights=tensor(WEIGHTS) if weighted else None)
    weights = WEIGHTS.ravel() if weighted else None
    assert found.labels == tuple(np.unique(actual).tolist())
    assert (
        found.to_array().tolist()
        == metrics.confusion_matrix(actual.ravel(), predicted.ravel(), sample_weight=weights).tolist()
    )
    assert copied is None or 0 < max(copied) <= 25


def test_masks_with_an_ignored_label(tensor):
    mask = np.where(WEIGHTS < 0.2, 255, ACTUAL).astype(np.uint8)
    found = od.ConfusionMatrix.compute(tensor(mask), tensor(PREDICTED), ignore=255)
    assert found.set_aside.ignored == (mask == 255).sum()
    assert found.score("mean_iou") == pytest.approx(
        metrics.jaccard_score(mask[mask != 255], PREDICTED[mask != 255], average="macro")
    )


def test_groups_and_clusterings(tensor):
    found = od.ConfusionMatrix.compute(tensor(ACTUAL), tensor(PREDICTED), by=tensor(ACTUAL % 2))
    assert dict(found.groups) == dict(od.ConfusionMatrix.compute(ACTUAL, PREDICTED, by=ACTUAL % 2).groups)
    pairs = od.PairConfusionMatrix.compute(tensor(ACTUAL), tensor(PREDICTED))
    assert pairs.to_array().tolist() == metrics.pair_confusion_matrix(ACTUAL.ravel(), PREDICTED.ravel()).tolist()


@pytest.mark.parametrize("options", [{}, {"bins": 10}])
def test_scores(tensor, options):
    found = od.ThresholdSweep.compute(tensor(ACTUAL > 2), tensor(SCORES.clip(0, 1)), **options)
    expected = od.ThresholdSweep.compute(ACTUAL > 2, SCORES.clip(0, 1), **options)
    assert (found.thresholds.tolist(), found.along("tp").tolist()) == (
        expected.thresholds.tolist(),
        expected.along("tp").tolist(),
    )


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("options", [{}, {"bins": 10}])
def test_a_narrow_score_reaches_its_own_threshold(tensor, dtype, options):
    scores = tensor(np.array([0.05, 0.1, 0.7, 0.9, np.nan], dtype))
    sweep = od.ThresholdSweep.compute(tensor(np.ones(5, np.int32)), scores, missing="drop", **options)
    assert [sweep.at(threshold).tp for threshold in (0.1, 0.7, 0.9)] == [3, 2, 1]


def test_what_would_mislead_is_refused(tensor):
    with pytest.raises(od.InputError, match="outside 0 to 1"):
        od.ThresholdSweep.compute(tensor(ACTUAL > 2), tensor(SCORES + 2), bins=10)
    with pytest.raises(od.InputError, match="argmax"):
        od.ConfusionMatrix.compute(tensor(np.eye(5)[ACTUAL]), tensor(np.eye(5)[PREDICTED]))


def test_indicators(tensor):
    actual, predicted = (side.reshape(-1, 10) > 2 for side in (ACTUAL, PREDICTED))
    found = od.MultilabelConfusion.compute(tensor(actual), tensor(predicted))
    assert found.to_array().tolist() == metrics.multilabel_confusion_matrix(actual, predicted).tolist()


@pytest.mark.parametrize(
    ("predicted", "options", "message"),
    [
        ([0.0, np.nan, np.nan], {}, "2 rows, first at row 1"),
        ([0.0, 1.0, 0.5], {}, "fractional"),
        ([0, 1, 7], {"labels": [0, 1]}, "first at row 2"),
        ([0, 1], {}, "length"),
        ([0, 1, 1], {"weights": [1.0, -1.0, 1.0]}, "first at row 1"),
    ],
)
def test_the_rules_hold(tensor, predicted, options, message):
    options = {name: tensor(value) if name == "weights" else value for name, value in options.items()}
    with pytest.raises(od.InputError, match=message):
        od.ConfusionMatrix.compute(tensor([0, 1, 1]), tensor(predicted), **options)


def test_scores_with_a_gradient_in_bfloat16():
    scores = torch.tensor([0.125, 0.75, 0.5], dtype=torch.bfloat16, requires_grad=True)
    assert od.ThresholdSweep.compute(torch.tensor([0, 1, 0]), scores).thresholds.tolist() == [np.inf, 0.75, 0.5, 0.125]


def test_an_accumulator_keeps_no_view_of_a_tensor():
    running, buffer = od.Accumulator(), torch.zeros(4, dtype=torch.int64)
    for label in range(3):
        running.update(buffer.fill_(label), buffer)
    assert running.compute().to_array().tolist() == (4 * np.eye(3)).tolist()


def test_labels_may_be_a_tensor(tensor):
    assert od.ConfusionMatrix.compute(tensor([0]), tensor([2]), labels=tensor([2, 1, 0])).labels == (2, 1, 0)


@pytest.mark.parametrize("kind", [k for k in EVERY_KIND if k.predicts != "classes"], ids=lambda k: k.type.__name__)
@every_design
def test_every_kind_takes_tensors(tensor, kind, design):
    kind.assert_alike(kind.of_columns(lambda name: tensor(TABLE[name]), **design), kind.of_columns(**design))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_a_score_reaches_the_threshold_that_it_was_written_as(dtype):
    actual, scores = torch.tensor([1, 1, 0, 0]), torch.tensor([0.7, 0.9, 0.1, 0.7], dtype=dtype)
    assert od.ConfusionMatrix.compute(actual, scores=scores, threshold=0.7).counts() == (2, 1, 0, 1)
    assert od.ThresholdSweep.compute(actual, scores).at(0.7).counts() == (2, 1, 0, 1)


def test_logits_in_a_loop(tensor):
    logits, running = RANDOM.normal(size=(4, 5, 10, 10)).astype(np.float32), od.Accumulator()
    for image in range(4):
        running.update(tensor(ACTUAL[[image]]), scores=tensor(logits[[image]]), by=tensor(np.array(image)))
    images = np.broadcast_to(np.arange(4)[:, None, None], ACTUAL.shape)
    assert running.compute() == od.ConfusionMatrix.compute(ACTUAL, logits.argmax(axis=1), by=images)


def test_the_loop_in_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "tools.md").read_text(encoding="utf-8")
    logits, labels = torch.randn(60, 3, requires_grad=True), torch.arange(60) % 3
    names = {"od": od, "model": torch.nn.Identity(), "loader": zip(logits.split(16), labels.split(16), strict=True)}
    exec(re.search(r"## A PyTorch loop.*?```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["logged"]["val/macro_f1"] == pytest.approx(metrics.f1_score(labels, logits.argmax(1), average="macro"))


def test_boxes_and_tags_as_tensors():
    image = {"boxes": torch.tensor([[0, 0, 10, 10], [20, 20, 40, 40.0]]), "labels": torch.tensor([1, 2])}
    found = {"boxes": image["boxes"].clone().requires_grad_(), "labels": torch.tensor([1, 1])}
    boxes = od.BoxConfusion.compute([image], [found | {"scores": torch.tensor([0.7, 0.7]).bfloat16()}], threshold=0.7)
    assert boxes.matrix.to_array().tolist() == [[1, 0, 0], [1, 0, 0], [0, 0, 0]]
    ids = torch.tensor([[1, 2, -100], [0, 1, 0]]), torch.tensor([[1, 2, 2], [0, 0, 0]])
    assert od.SpanConfusion.compute(*ids, labels=["O", "B-X", "I-X"], ignore=-100).score("recall") == 0.5


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = set()

    def __torch_dispatch__(self, function, _, arguments=(), options=None):
        self.names.add(
            function.__name__.partition(".")[0]
            + ("(weights)" if len(arguments) > 1 and torch.is_tensor(arguments[1]) else "")
        )
        return function(*arguments, **(options or {}))


def test_batches_stay_on_their_device_until_they_are_asked_for(copied):
    running, (actual, predicted) = od.Accumulator(), map(torch.tensor, (ACTUAL, PREDICTED))
    running.update(actual[:1], predicted[:1])
    before, buffer = len(copied or ()), torch.empty_like(actual[:1])
    for place in (1, 2, 3):
        batch = buffer.copy_(actual[place]), predicted[place : place + 1]
        with Operations() as used:
            running.update(*batch)
        assert copied is None or (used.names <= {"clone", "view"} and len(copied) == before)
    assert running.compute() == od.ConfusionMatrix.compute(ACTUAL, PREDICTED)


@pytest.mark.parametrize("labels", [None, range(5)])
def test_batches_of_any_library_wait(tensor, labels):
    running = od.Accumulator(labels=labels)
    for actual, predicted in zip(ACTUAL.reshape(20, -1), PREDICTED.reshape(20, -1), strict=True):
        running.update(tensor(actual), tensor(predicted))
    if labels:
        with pytest.raises(od.InputError):
            running.update(tensor(actual + 9), tensor(predicted))
    assert running.compute() == od.ConfusionMatrix.compute(ACTUAL, PREDICTED)


def test_weights_avoid_what_deterministic_mode_refuses_on_a_gpu():
    with Operations() as used:
        od.ConfusionMatrix.compute(*map(torch.tensor, (ACTUAL, PREDICTED)), weights=torch.tensor(WEIGHTS))
    assert "bincount(weights)" not in used.names
