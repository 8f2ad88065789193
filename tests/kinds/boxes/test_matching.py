"""COCO's figures beside pycocotools, and the matrix beside brute force."""

import numpy as np
import pytest
from kinds.boxes.scenes import FIGURES, NAMES, as_arrays, by_brute_force, by_pycocotools, scene

import offdiag as od
from offdiag.counting import box_kernels

compute = od.BoxConfusion.compute


def cells(boxes):
    return {(actual, predicted): count for actual, predicted, count in boxes.matrix.cells()}


@pytest.fixture(params=["plain", "compiled"])
def route(request, monkeypatch):
    chosen = box_kernels._compiled if request.param == "compiled" else lambda function: function
    monkeypatch.setattr(box_kernels, "for_work", lambda function, _: chosen(function))
    monkeypatch.setattr("offdiag.counting.threads._ROWS_PER_THREAD", 16)


@pytest.mark.parametrize("seed", range(20))
def test_random_scenes(seed, route):
    truth, detections = scene(seed, 3, 500) if seed % 5 == 0 else scene(seed)
    figures, of_classes = by_pycocotools(truth, detections)
    iou, threshold = (0.5, 0.75, 0.3, 1)[seed % 4], (0.25, 0, 0.6)[seed % 3]
    boxes = compute(truth, detections, iou=iou, threshold=threshold)
    np.testing.assert_allclose(list(map(boxes.score, FIGURES)), figures, atol=1e-12)
    np.testing.assert_allclose(list(boxes.per_class("ap").values()), of_classes, atol=1e-12)
    assert cells(boxes) == by_brute_force(truth, detections, iou, threshold)
    table = np.asarray(boxes.matrix)
    assert boxes.score("recall") == table[:-1, :-1].trace() / table[:-1].sum()
    assert boxes.score("precision[cat]") == table[0, 0] / table[:, 0].sum()
    assert sum(boxes.by_size().values()).to_array().tolist() == table.tolist()
    assert sum(boxes.causes().values()) == table.sum()


def test_each_cause_and_the_boxes_behind_it():
    truth = [{"boxes": [[0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10]], "labels": ["cat", "cat", "dog"]}]
    found = [[0, 0, 10, 10], [0, 0, 10, 9], [20, 0, 30, 10], [40, 0, 43, 10], [70, 70, 90, 90], [40, 0, 50, 10]]
    detections = [{"boxes": found, "labels": ["cat", "cat", *["dog"] * 4], "scores": [0.9, 0.8, 0.7, 0.6, 0.5, 0.1]}]
    boxes = compute(truth, detections)
    assert set(boxes.causes().values()) == {1}
    assert boxes.examples(("cat", "dog")) == [
        od.Box(0, "cat", "dog", "wrong class", (20, 0, 30, 10), (20, 0, 30, 10), 0.7)
    ]
    assert [each.cause for each in boxes.examples(("background", "dog"))] == ["poorly placed", "nothing there"]
    assert [each.score for each in boxes.examples(cause="duplicate")] == [0.8]
    assert len(boxes.examples()) == 5
    assert boxes.at(0.1).causes()["right"] == 2
    assert "20 0 30 10" in str(boxes.report(cell=("cat", "dog")))


def test_a_float32_score_reaches_the_threshold_that_it_was_written_as():
    image = {"boxes": [[0, 0, 9, 9]], "labels": [1], "scores": np.array([0.7], np.float32)}
    boxes = compute([image], [image], threshold=0.7)
    assert (boxes.causes()["right"], boxes.best().threshold) == (1, 0.7)


@pytest.mark.parametrize("seed", range(3))
def test_the_best_threshold_is_that_of_trying_them_all(seed):
    boxes = compute(*scene(seed, 30))
    tried = [boxes.at(step / 20) for step in range(21)]
    best = boxes.best("f1")
    assert best.score("f1") == max(np.nan_to_num(each.score("f1")) for each in tried)
    assert f"threshold {best.threshold} up, chosen for the best F1" in " ".join(str(best.report()).split())
    assert best.interval("f1").low <= boxes.at(best.threshold).interval("f1").low
    assert best.interval("f1").method.endswith("cross-validated")

    def cost(each):
        return each.score("fp") + 3 * each.score("fn")

    assert cost(boxes.cheapest(fp=1, fn=3)) == min(map(cost, tried))
    with pytest.raises(od.InputError, match="true negatives"):
        boxes.best("youden_j")


def test_an_ignored_class_leaves_both_sides():
    truth, detections = scene(1)
    without = truth | {"annotations": [each for each in truth["annotations"] if each["category_id"] != 7]}
    found = compute(truth, detections, ignore="dog")
    assert found.labels == tuple(name for name in NAMES.values() if name != "dog")
    assert cells(found) == by_brute_force(without, [d for d in detections if d["category_id"] != 7], 0.5, 0.25)


def test_the_interval_of_ap_covers():
    truth, detections = scene(0, 1500)
    sides, random = as_arrays(truth, detections), np.random.default_rng(0)
    whole = compute(*sides).scores("ap,micro_f1")
    samples = [compute(*([side[i] for i in rows] for side in sides)) for rows in random.integers(1500, size=(25, 60))]
    for name, value in whole.items():
        assert np.mean([(found := each.interval(name)).low <= value <= found.high for each in samples]) > 0.85
