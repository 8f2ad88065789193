"""Folders of masks, and a background in any matrix."""

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics

import offdiag as od

RANDOM = np.random.default_rng(0)
TRUE = RANDOM.integers(3, size=(6, 9, 7), dtype=np.uint8)
GUESSED = np.where(RANDOM.random(TRUE.shape) < np.linspace(0.3, 0.9, 6)[:, None, None], TRUE, TRUE[::-1, ::-1])
COLOURS = {"sky": (0, 0, 255), "road": (128, 64, 128), "car": (9, 9, 9)}
PALETTE = np.array(list(COLOURS.values()), np.uint8)
CELLS = metrics.confusion_matrix(TRUE.ravel(), GUESSED.ravel())


def with_palette(mask):
    image = Image.fromarray(mask)
    image.putpalette(PALETTE.ravel().tolist())
    return image


@pytest.fixture
def folder(tmp_path):
    def save(name, masks, make=Image.fromarray, suffix=".png"):
        (tmp_path / name / "city").mkdir(parents=True, exist_ok=True)
        for place, mask in enumerate(masks):
            path = tmp_path / name / "city" / f"{place}{suffix}"
            np.save(path, mask) if suffix == ".npy" else make(mask).save(path)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"make": with_palette},
        {"suffix": ".tif"},
        {"suffix": ".npy"},
        {"make": lambda m: Image.fromarray(m).convert("RGB")},
    ],
)
def test_formats(folder, form):
    assert np.array_equal(od.ConfusionMatrix.from_masks(folder("a", TRUE, **form), folder("b", GUESSED)), CELLS)


def test_sixteen_bits_and_binary_masks(folder):
    found = od.ConfusionMatrix.from_masks(folder("a", TRUE.astype("u2") * 300), folder("b", GUESSED.astype("u2") * 300))
    assert (found.labels, found.to_array().tolist()) == ((0, 300, 600), CELLS.tolist())
    found = od.ConfusionMatrix.from_masks(folder("c", (TRUE == 1) * np.uint8(255)), folder("d", GUESSED == 1))
    assert found.score("dice") == metrics.f1_score(TRUE.ravel() == 1, GUESSED.ravel() == 1)


def test_the_set_and_each_image(folder, reported):
    folders = folder("a", np.where(TRUE == 2, 255, TRUE).astype("u1")), folder("b", GUESSED % 2)
    found = reported("masks", *folders, "--ignore", "255", "--metrics", "mean_iou")
    each = [
        metrics.jaccard_score(t[t < 2], p[t < 2] % 2, average="macro")
        for t, p in zip([*TRUE, TRUE], [*GUESSED, GUESSED], strict=True)
    ]
    assert found["metrics"]["mean_iou"]["value"] == pytest.approx(each.pop())
    assert {g["group"]: g["metrics"]["mean_iou"]["value"] for g in found["groups"]} == pytest.approx(
        {f"city/{i}": v for i, v in enumerate(each)}
    )
    matrix = od.ConfusionMatrix.from_masks(*folders, ignore=255)
    assert matrix.interval("mean_iou").method == "subject jackknife"
    assert "The worst images" in str(matrix.report())


@pytest.mark.parametrize(
    "table",
    [
        "name,r,g,b\nsky,0,0,255\nroad,128,64,128\ncar,9,9,9\n",
        "# label:color_rgb:parts:actions\nsky:0,0,255::\nroad:128,64,128::\ncar:9,9,9::\n",
        "0 0 255\tsky\n128 64 128\troad\n9 9 9\tcar\n",
        "id,name,colour\n0,sky,#0000ff\n1,road,#804080\n2,car,#090909\n",
        "0,0,0,255\n1,128,64,128\n2,9,9,9\n",
        '{"sky": [0, 0, 255], "road": "#804080", "car": [9, 9, 9]}',
    ],
)
def test_colours(folder, saved, table):
    for predicted in (folder("b", GUESSED), folder("c", PALETTE[GUESSED])):
        assert np.array_equal(
            od.ConfusionMatrix.from_masks(folder("a", PALETTE[TRUE]), predicted, colors=saved(table)), CELLS
        )


def test_what_is_refused(folder, refused):
    truth = folder("a", TRUE)
    assert "lacks 1 mask that the other folder has: 'city/5'" in refused("masks", truth, folder("b", GUESSED[:5]))
    assert "has the shape (9, 7)" in refused("masks", truth, folder("c", GUESSED.reshape(6, 7, 9)))
    coloured = folder("d", PALETTE[GUESSED])
    assert "--colors" in refused("masks", truth, coloured)
    assert "Save masks as PNG" in refused("masks", truth, folder("e", GUESSED, suffix=".jpg"))
    assert "fractional" in refused("masks", truth, folder("f", GUESSED / 3, suffix=".npy"))
    assert "named for both" in refused("masks", truth, truth)
    with pytest.raises(od.InputError, match=r"the colour \(9, 9, 9\)"):
        od.ConfusionMatrix.from_masks(truth, coloured, colors={"sky": "#0000ff", "road": "#804080"})
    (cut := truth / "city" / "3.png").write_bytes(cut.read_bytes()[:60])
    assert "3.png" in refused("masks", truth, folder("g", GUESSED))


@pytest.mark.parametrize("average", ["micro", "macro", "weighted"])
def test_a_background_joins_no_average(average):
    true, guessed = TRUE.ravel(), GUESSED.ravel()
    matrix = od.ConfusionMatrix.compute(true, guessed, background=1, by=np.arange(true.size) % 2)
    expected = metrics.f1_score(true, guessed, labels=[0, 2], average=average)
    for found in (
        matrix,
        matrix + matrix,
        od.ConfusionMatrix.from_counts(CELLS, background=1),
        matrix.relabel({1: 7}),
        od.compare(true, {"a": guessed, "b": true}, background=1)["a"],
    ):
        assert (
            found.score("f1", average=average) == found.interval("f1", average=average).value == pytest.approx(expected)
        )
    assert matrix.groups.scores(f"{average}_f1")[f"0/{average}_f1"] == pytest.approx(
        metrics.f1_score(true[::2], guessed[::2], labels=[0, 2], average=average)
    )
    assert matrix.score("mean_iou") == pytest.approx(
        metrics.jaccard_score(true, guessed, labels=[0, 2], average="macro")
    )
    assert np.array_equal(matrix, CELLS)


def test_a_background_in_a_report(saved, reported):
    matrix = od.ConfusionMatrix.from_counts(
        [[10, 80, 0], [3, 20, 0], [1, 0, 9]], labels=["O", "PER", "LOC"], background="O"
    )
    text = str(matrix.report())
    assert all(
        words in text for words in ("O (spurious)", "O (missed)", "PER was missed 3 times, and spurious 80 times")
    )
    assert (matrix.weakest().name, list(matrix.per_class("recall"))) == ("PER", ["PER", "LOC"])
    assert matrix.report().to_dict()["baseline"] == {"label": "PER", "accuracy": 23 / 123}
    assert (
        reported("report", saved("label,pred\n0,1\n1,1\n2,2\n"), "--background", "0")["metrics"]["micro_f1"]["value"]
        == 0.8
    )
    with pytest.raises(od.InputError, match="not among the labels"):
        od.ConfusionMatrix.compute(["O", "A"], ["A", "A"], background="0")
    with pytest.raises(od.InputError, match="their background"):
        matrix + od.ConfusionMatrix.compute(["O"], ["O"])
