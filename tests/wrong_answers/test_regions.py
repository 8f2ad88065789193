"""Boxes, spans and masks that invite a wrong number."""

import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import offdiag as od

boxes, spans = od.BoxConfusion.compute, od.SpanConfusion.compute
TRUTH = {
    "images": [{"id": 1, "file_name": "2.jpg"}, {"id": 2, "file_name": "1.jpg"}],
    "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
    "annotations": [
        {"id": 1, "image_id": 1, "category_id": 1, "bbox": [20, 10, 80, 80]},
        {"id": 2, "image_id": 2, "category_id": 2, "bbox": [200, 10, 80, 80]},
    ],
}
RESULTS = [each | {"score": 0.9} for each in TRUTH["annotations"]]
CENTRES = {"label": ["cat", "dog"], "x": [60, 240], "y": [50, 50], "w": [80, 80], "h": [80, 80], "score": [0.9, 0.9]}


def test_a_box_format_is_only_for_the_side_that_lacks_one():
    assert boxes(TRUTH, {"image_id": [1, 2], **CENTRES}, box_format="cxcywh").score("ap") == 1
    with pytest.raises(od.InputError, match="has no use"):
        boxes(TRUTH, RESULTS, box_format="xyxy")


def test_numbers_that_name_files_are_no_ids():
    assert boxes(TRUTH, {"filename": [2, 1], **CENTRES}, box_format="cxcywh").score("ap") == 1
    by_stem = [
        each | {"image_id": stem, "file_name": f"{stem}.jpg"} for each, stem in zip(RESULTS, (2, 1), strict=True)
    ]
    assert boxes(TRUTH, by_stem).score("ap") == 1
    with pytest.raises(od.InputError, match="image_id or file_name"):
        boxes(TRUTH, {"image": [2, 1], **CENTRES}, box_format="cxcywh")


def test_names_and_ids_of_classes():
    from_zero = [each | {"category_id": each["category_id"] - 1} for each in RESULTS]
    assert boxes(TRUTH, from_zero, names=["cat", "dog"]).score("ap") == 1
    assert boxes(TRUTH, RESULTS, ignore=1).labels == ("dog",)
    assert "Ignored on both sides: cat" in " ".join(str(boxes(TRUTH, RESULTS, ignore=1).report()).split())


def test_targets_with_ids_beside_outputs_without():
    truth = [{"boxes": [[0, 0, 9 * id, 9]], "labels": [id], "image_id": id} for id in (7, 3)]
    found = boxes(
        truth,
        [{"boxes": each["boxes"], "labels": each["labels"], "scores": [1]} for each in truth],
        by=pd.Series({3: "a", 7: "b"}),
    )
    assert (found.score("ap"), found.groups["a"].score("tp[3]")) == (1, 1)


def test_a_tuned_threshold_leaves_the_true_negatives():
    found = od.BoxConfusion.compute(TRUTH, RESULTS)
    assert found.best().interval("specificity").low > found.interval("specificity").low / 2


def lines(*records):
    return "\n".join(map(json.dumps, records))


def test_files_of_spans_that_could_be_read_two_ways(saved, refused, reported):
    one, two = {"id": 1, "spans": [[0, 2, "X"]]}, {"id": 2, "spans": [[3, 5, "Y"]]}
    files = saved(lines(one, two), "g.jsonl"), saved(lines(two, one), "a.jsonl")
    assert "b.jsonl has no ids" in refused("spans", *files, saved(lines({"spans": []}, {"spans": []}), "b.jsonl"))
    kept = saved(lines(one | {"bert": []}, two | {"bert": []}), "c.jsonl")
    assert "--predicted" in refused("spans", files[0], kept)
    assert reported("spans", files[0], kept, "--predicted", "bert")["causes"]["missed"] == 2
    both = saved("a B-X B-X\nb B-X O\n", "1.conll"), saved("a B-X O\nb B-X B-X\n", "2.conll")
    assert "--actual 2" in refused("spans", *both)
    assert reported("spans", *both, "--actual", "2")["causes"]["right"] == 1


def test_sentences_in_pandas_and_parquet(tmp_path, reported):
    frame = pd.DataFrame({"actual": [["B-X"], ["B-Y"], ["B-X"]], "predicted": [["B-X"], None, ["O"]]})
    with pytest.raises(od.InputError, match="different pandas indexes"):
        spans(frame.actual, frame.actual[::-1])
    with pytest.raises(od.InputError, match="row 1"):
        spans(data=frame)
    frame.to_parquet(tmp_path / "a.parquet")
    found = reported("spans", tmp_path / "a.parquet", "--missing", "drop")
    assert (found["metrics"]["micro_recall"]["value"], found["coverage"]) == (0.5, pytest.approx(2 / 3))


def test_binary_masks_add_up_whatever_a_shard_predicts(tmp_path):
    for name, values in {"some truth": [0, 255], "none truth": [0, 255], "some": [0, 1], "none": [0, 0]}.items():
        Image.fromarray(np.array([values], np.uint8)).save(tmp_path / f"{name}.png")
    shards = (
        od.ConfusionMatrix.from_masks(tmp_path / f"{name} truth.png", tmp_path / f"{name}.png", positive=255)
        for name in ("some", "none")
    )
    assert sum(shards).to_array().tolist() == [[2, 0], [1, 1]]


def test_a_palette_goes_by_a_table_of_its_colours(tmp_path):
    colours = {"ground": (0, 0, 0), "road": (128, 64, 128), "void": (255, 255, 255)}
    image = Image.fromarray(np.array([list(colours.values())], np.uint8))
    image.save(tmp_path / "a.png")
    image.convert("P", palette=Image.Palette.ADAPTIVE).save(tmp_path / "b.png")
    assert od.ConfusionMatrix.from_masks(tmp_path / "a.png", tmp_path / "b.png", colors=colours).accuracy == 1
