"""The same boxes in every format, and records that are no boxes."""

import copy
import json

import numpy as np
import pandas as pd
import pytest
from kinds.boxes.scenes import NAMES, as_arrays, scene
from PIL import Image

import offdiag as od

compute = od.BoxConfusion.compute
TRUTH, DETECTIONS = scene(4, crowds=0)
for annotation in TRUTH["annotations"]:
    del annotation["area"]
for place, detection in enumerate(DETECTIONS):  # each format has an order of its own for ties
    detection["score"] -= place / 10_000
EXPECTED = compute(TRUTH, DETECTIONS)


def assert_as_expected(found, metrics="ap,ap_medium,ar10"):
    assert set(found.matrix.cells()) == set(EXPECTED.matrix.cells())
    assert found.scores(metrics) == pytest.approx(EXPECTED.scores(metrics))
    assert found.n == len(TRUTH["images"])


@pytest.fixture
def coco(saved):
    return saved(json.dumps(TRUTH, indent=1), "truth.json"), saved(json.dumps(DETECTIONS), "found.json")


@pytest.mark.parametrize("large", [0, 1 << 20])
def test_coco_files(coco, reported, monkeypatch, large):
    monkeypatch.setattr("offdiag.kinds.boxes.large_results._LARGE_FILE", large)
    assert compute(*coco) == EXPECTED
    found = reported("boxes", *coco, "--by", "sky", "--cell", "background,cat", "--ignore", "elk")
    assert len(found["examples"]) == len(compute(*coco, ignore="elk").examples(("background", "cat"))) > 0
    assert [group["n"] for group in found["groups"]] == [6, 6]
    assert reported("boxes", *coco, "--best", "f1")["threshold"] == EXPECTED.best().threshold


def test_an_export_with_ids_of_its_own():
    """CVAT numbers images and classes anew, and keeps scores and angles as attributes."""
    images = {image["id"]: place for place, image in enumerate(TRUTH["images"])}
    export = {
        "images": [{"id": images[each["id"]], "file_name": f"task/{each['file_name']}"} for each in TRUTH["images"]],
        "categories": [{"id": 23 - id, "name": name} for id, name in NAMES.items()],
        "annotations": [
            {
                "image_id": images[d["image_id"]],
                "category_id": 23 - d["category_id"],
                "bbox": d["bbox"],
                "segmentation": [],
            }
            | {"attributes": {"occluded": False, "rotation": 0.0, "score": str(d["score"])}}
            for d in DETECTIONS
        ],
    }
    assert compute(TRUTH, export) == EXPECTED
    assert compute(TRUTH, [each | {"image_id": f"im{each['image_id']}"} for each in DETECTIONS]) == EXPECTED


@pytest.fixture
def yolo(tmp_path):
    folders = tmp_path / "set" / "labels", tmp_path / "found"
    for folder, records in zip(folders, (TRUTH["annotations"], DETECTIONS), strict=True):
        folder.mkdir(parents=True)
        for each in records:
            x, y, width, height = np.array(each["bbox"]) / [256, 512, 256, 512]
            numbers = [
                list(NAMES).index(each["category_id"]),
                x + width / 2,
                y + height / 2,
                width,
                height,
                each.get("score", ""),
            ]
            with (folder / f"im{each['image_id']}.txt").open("a") as lines:
                print(*numbers, file=lines, end="\r\n")
    return folders


def test_yolo_folders(yolo, saved, coco, refused, reported):
    names = saved("\n".join(NAMES.values()), "names.txt")
    assert "--images FOLDER" in refused("boxes", *yolo)
    listed = [f"im{image['id']}" for image in TRUTH["images"]]
    found = compute(*yolo, names=names, images=listed)
    assert_as_expected(found, "ap")
    assert "sizes are unknown" in found.interval("ap_small").reason
    (images := yolo[0].with_name("images")).mkdir()
    for name in listed:
        Image.new("L", (256, 512)).save(images / f"{name}.jpg")
    assert_as_expected(compute(*yolo, names=saved(f"nc: 4\nnames: {list(NAMES.values())}", "data.yaml")))
    assert "--names FILE" in refused("boxes", coco[0], yolo[1])
    assert reported("boxes", coco[0], yolo[1], "--names", names)["causes"] == EXPECTED.causes()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 .5 .5 .1 .1", "save_conf"),
        ("0 50 50 10 10 .9", "in pixels"),
        ("9 .5 .5 .1 .1 .9", "The class 9"),
        ("0 .1 .1 .2 .1 .2 .2 .1 .2 .9", "rotated boxes"),
        ("0" + " .1" * 13, "instance masks or keypoints"),
        ("0 .5 x .1 .1 .9", "'x' at"),
        ("0 .5 nan .1 .1 .9", "not finite"),
    ],
)
def test_a_bad_line_of_yolo_is_named(saved, line, cause):
    folders = saved("0 .5 .5 .1 .1", "t/a.txt").parent, saved(f"0 .5 .5 .1 .1 .9\n\n{line}\n", "d/a.txt").parent
    with pytest.raises(od.InputError, match=r"line 3 of .*a.txt") as error:
        compute(*folders, names=["cat"])
    assert cause in str(error.value)


def table(records, columns):
    frame = pd.DataFrame(records).assign(label=lambda rows: rows["category_id"].map(NAMES)).drop(columns="category_id")
    x, y, width, height = np.transpose(frame["bbox"].tolist())
    numbers = {"xmin": x, "ymin": y, "xmax": x + width, "ymax": y + height, "x": x, "y": y, "w": width, "h": height}
    numbers |= {"cx": x + width / 2, "cy": y + height / 2, "bbox": frame.pop("bbox"), "width": 256, "height": 512}
    return frame.assign(**{name: numbers[name] for name in columns.split()})


@pytest.mark.parametrize("columns", ["width height xmin ymin xmax ymax", "cx cy w h", "x y w h", "bbox"])
def test_tables(tmp_path, columns):
    sides = [table(records, columns) for records in (TRUTH["annotations"], DETECTIONS)]
    options = {"images": [image["id"] for image in TRUTH["images"]]}
    if columns in ("x y w h", "bbox"):
        with pytest.raises(od.InputError, match="--box-format"):
            compute(*sides, **options)
        options["box_format"] = "xywh"
    assert_as_expected(compute(*sides, **options))
    sides[0].to_csv(tmp_path / "truth.csv")
    sides[1].to_parquet(tmp_path / "found.parquet")
    assert_as_expected(compute(tmp_path / "truth.csv", tmp_path / "found.parquet", **options))


def test_a_row_without_a_box_names_an_image(saved):
    header = "image,label,x1,y1,x2,y2"
    found = compute(saved(f"{header}\na,cat,0,0,9,9\nb,,,,,\n", "t.csv"), saved(f"{header},score\nb,cat,0,0,9,9,1\n"))
    assert (found.n, found.causes()["nothing there"], found.causes()["missed"]) == (2, 1, 1)


def test_arrays_for_each_image():
    truth = TRUTH | {"annotations": [each | {"area": 0} for each in TRUTH["annotations"]]}
    assert_as_expected(compute(*as_arrays(truth, DETECTIONS), names=NAMES))
    with pytest.raises(od.InputError, match="a dict for every image"):
        compute(as_arrays(truth, DETECTIONS)[0], as_arrays(truth, DETECTIONS)[1][1:])


def test_values_for_each_image_are_in_the_order_of_the_truth():
    assert compute(TRUTH, DETECTIONS, by=[image["sky"] for image in TRUTH["images"]]) == compute(
        TRUTH, DETECTIONS, by="sky"
    )


def test_no_detections():
    found = compute(TRUTH, [])
    assert (found.score("ap"), found.causes()["missed"]) == (0, len(TRUTH["annotations"]))
    assert str(found.report())


@pytest.mark.parametrize("large", [0, 1 << 20])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"image_id": 999}, "The image 999"),
        ({"category_id": 0}, "The class 0"),
        ({"bbox": [1, 2, -3, 4]}, "negative size"),
        ({"bbox": [1, float("nan"), 3, 4]}, "not finite"),
        ({"bbox": [1, 2, 3, 4, 0.5]}, "rotated boxes"),
        ({"bbox": [1, 2, 3]}, "no box of four"),
        ({"bbox": None, "keypoints": [1, 2, 2]}, "keypoints"),
        ({"bbox": [], "segmentation": {"counts": "a"}}, "instance masks"),
        ({"score": None}, "no score"),
        ({"score": "high"}, "not a number"),
        ({"attributes": {"rotation": 30}}, "rotated boxes"),
    ],
)
def test_a_bad_record_is_named(coco, saved, refused, monkeypatch, change, cause, large):
    monkeypatch.setattr("offdiag.kinds.boxes.large_results._LARGE_FILE", large)
    records = copy.deepcopy(DETECTIONS)
    records[2] |= change
    message = refused("boxes", coco[0], saved(json.dumps(records), "bad.json"))
    assert cause in message
    assert "record 3 of bad.json" in message


def test_sides_that_do_not_go_together(coco, refused, monkeypatch):
    assert "named for both" in refused("boxes", coco[0], coco[0])
    assert "truth named first" in refused("boxes", *coco[::-1])
    with pytest.raises(od.InputError, match="shares of the image"):
        compute(TRUTH, [each | {"bbox": [number / 512 for number in each["bbox"]]} for each in DETECTIONS])
    monkeypatch.setattr("offdiag.kinds.boxes.reader.MOST_IN_AN_IMAGE", 10)
    assert "the limit is 10" in refused("boxes", *coco)
