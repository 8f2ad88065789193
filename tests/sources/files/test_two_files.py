"""The truth in one file, and the predictions in another."""

import gzip

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, confusion_matrix, roc_auc_score

import offdiag as od

RANDOM = np.random.default_rng(0)
NAMES = np.array(["cat", "dog", "sea lion"])
TRUE, GUESSED = NAMES[RANDOM.integers(3, size=60)], NAMES[RANDOM.choice(3, 60, p=[0.6, 0.3, 0.1])]
EXPECTED = confusion_matrix(TRUE, GUESSED).tolist()


def counts(*paths, **options):
    return od.ConfusionMatrix.compute(data=list(paths), **options).to_array().tolist()


def table(header, labels, order=slice(None)):
    return header + "\n" + "".join([f"{7 * id},{label}\n" for id, label in enumerate(labels)][order])


def lines(labels):
    return "".join(f"{label}\n" for label in labels)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("id,label",) * 2,
        ("PassengerId,Survived",) * 2,
        ("item,animal",) * 2,
        ("id,label", "ID,prediction"),
        ("id,gold", "id,guess"),
    ],
)
def test_joined_by_their_id(saved, first, second):
    paths = saved(table(first, TRUE), "a.csv"), saved(table(second, GUESSED, np.s_[::-1]), "b.csv")
    assert counts(*paths) == EXPECTED


def test_the_report_says_what_was_taken_for_what(saved, reported):
    paths = saved(table("id,label", TRUE), "a.csv"), saved(table("id,label", GUESSED), "b.csv")
    found = reported("report", *paths)
    assert found["columns"] == {"actual": "a:label", "predicted": "b:label"}
    assert "paired by their column 'id'" in " ".join(found["warnings"])
    assert "The truth is taken to be 'a:label'" in " ".join(found["warnings"])
    assert reported("report", *paths, "--actual", "b:label")["columns"]["predicted"] == "a:label"
    both = reported("report", *paths, "--id", "id", "--actual", "label", "--predicted", "label")
    assert both["columns"] == found["columns"]


@pytest.mark.parametrize(
    "names", [("submission.csv", "solution.csv"), ("pred_labels.csv", "test.csv"), ("run7.csv", "gold.csv")]
)
def test_files_whose_names_say_that_the_truth_is_second(saved, names):
    assert counts(saved(table("id,label", GUESSED), names[0]), saved(table("id,label", TRUE), names[1])) == EXPECTED


def test_further_columns_of_the_truth_can_be_groups(saved):
    truth = "id,label,Usage\n" + "".join(f"{7 * id},{label},u{id % 2}\n" for id, label in enumerate(TRUE))
    matrix = od.ConfusionMatrix.compute(
        data=[saved(truth, "a.csv"), saved(table("id,label", GUESSED), "b.csv")], by="Usage"
    )
    assert matrix.groups["u1"].to_array().tolist() == confusion_matrix(TRUE[1::2], GUESSED[1::2]).tolist()


def test_scores_models_and_clusters(saved, reported):
    scores = RANDOM.random(60).round(4)
    truth = saved(table("id,target", (TRUE == "cat") * 1), "a.csv")
    found = reported("threshold", truth, saved(table("id,target", scores), "b.csv"))
    assert found["metrics"]["roc_auc"]["value"] == pytest.approx(roc_auc_score(TRUE == "cat", scores))
    paths = [saved(lines(labels), f"{name}.txt") for name, labels in (("a", TRUE), ("old", GUESSED), ("new", TRUE))]
    models = {each["model"]: each["metrics"]["accuracy"]["value"] for each in reported("compare", *paths)["models"]}
    assert models == {"new": 1, "old": pytest.approx(np.mean(TRUE == GUESSED))}
    found = reported("clusters", *paths[:2])["metrics"]["adjusted_rand"]["value"]
    assert found == pytest.approx(adjusted_rand_score(TRUE, GUESSED))


def test_shards_still_add_up(saved):
    shards = [saved(f"id,a,b\n{start},x,y\n{start + 1},y,y\n", f"{start}.csv") for start in (0, 2)]
    assert od.ConfusionMatrix.compute("a", "b", data=shards).n == 4


def test_an_index_that_was_shuffled_on_one_side_is_no_id(saved, refused):
    paths = saved(",label\n1,a\n0,b\n", "a.csv"), saved(",label\n0,a\n1,b\n", "b.csv")
    assert "--id" in refused("report", *paths)
    assert counts(saved(",0\n0,b\n1,b\n", "c.csv"), saved(",0\n0,a\n1,b\n", "d.csv")) == [[0, 0], [1, 1]]


def test_ids_and_labels_without_a_header(saved, refused, reported):
    paths = [
        saved("".join(f"im{id},{label}\n" for id, label in enumerate(labels)), f"{i}.csv")
        for i, labels in enumerate((TRUE, GUESSED))
    ]
    assert "--no-header" in refused("report", *paths)
    assert reported("report", *paths, "--no-header")["metrics"]["accuracy"]["value"] == np.mean(TRUE == GUESSED)


@pytest.mark.parametrize(
    "written",
    [
        lines,
        lambda labels: lines(labels).rstrip(),
        lambda labels: lines(labels) + "\n\n",
        lambda labels: "\ufeff" + lines(labels).replace("\n", "\r\n"),
        lambda labels: lines(labels).replace("\n", "\r\n", 5),
        lambda labels: lines(f'"{label}"' for label in labels),
        lambda labels: "label\n" + lines(labels),
        lambda labels: "0\n" + lines(labels),
        lambda labels: gzip.compress(lines(labels).encode()),
        lambda labels: lines(labels).encode("utf-16"),
    ],
)
def test_one_label_a_line(saved, written):
    assert counts(saved(written(TRUE), "y_true.txt"), saved(lines(GUESSED), "y_pred.txt")) == EXPECTED
    assert counts(saved(written(TRUE), "a.txt"), saved(written(GUESSED), "b.txt")) == EXPECTED


@pytest.mark.parametrize(
    "labels", [["true", "false"], ["y", "n"], ["0", "1"], ["tabby, tabby cat", "dog"], ["1.0e+00", "0.0e+00"]]
)
def test_labels_that_could_be_taken_for_something_else(saved, labels):
    assert sum(map(sum, counts(saved(lines(labels * 5), "a.txt"), saved(lines(labels * 5), "b.txt")))) == 10


def test_a_word_above_numbers_is_a_header(saved):
    assert counts(saved("Survived\n0\n1\n", "a.csv"), saved("Survived\n1\n1\n", "b.csv")) == [[0, 1], [0, 1]]


@pytest.mark.parametrize("mixed_ends", [0, 1])
def test_a_blank_line_is_a_missing_label_and_shifts_nothing(saved, refused, mixed_ends):
    paths = saved("a\nb\na\nb\n", "a.txt"), saved("a\n\na\nb\n".replace("\n", "\r\n", mixed_ends), "b.txt")
    assert "line 2" in refused("report", *paths)
    assert counts(*paths, missing="drop") == [[2, 0], [0, 1]]


@pytest.mark.parametrize("options", [(), ("--missing", "drop")])
def test_unequal_lengths_are_refused(saved, refused, options):
    paths = saved(lines(TRUE), "a.txt"), saved(lines(GUESSED[1:]), "b.txt")
    assert "a.txt has 60 rows and b.txt has 59 rows" in refused("report", *paths, *options)


def test_ids_of_several_columns(saved, reported):
    rows = [(id // 3, id % 3, t, p) for id, (t, p) in enumerate(zip(TRUE, GUESSED, strict=True))]
    truth = saved("id,seed,label\n" + "".join(f"{i},{s},{t}\n" for i, s, t, _ in rows), "a.csv")
    run = saved("seed,id,pred\n" + "".join(f"{s},{i},{p}\n" for i, s, _, p in rows[::-1]), "b.csv")
    assert counts(truth, run, id=["id", "seed"]) == EXPECTED
    assert len(reported("report", truth, run, "--id", "id,seed", "--by", "seed")["groups"]) == 3
    ids, seeds = (np.tile([row[place] for row in rows], 2) for place in (0, 1))
    stacked = {
        "id": ids,
        "seed": seeds,
        "arm": ["a"] * 60 + ["b"] * 60,
        "label": [*TRUE, *TRUE],
        "pred": [*GUESSED, *TRUE],
    }
    assert od.compare(data=stacked, model="arm", id=["id", "seed"])["a"].to_array().tolist() == EXPECTED
