"""Columns, axes, labels and options that would give a wrong number if they were taken at their word."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics

import offdiag as od

compute = od.ConfusionMatrix.compute
HEADER = "actual,predicted\n"


@pytest.fixture
def two_files(saved):
    return saved("id,label\n1,0\n2,1\n3,1\n", "solution.csv"), saved("id,label\n1,1\n2,0\n3,0\n", "submission.csv")


@pytest.mark.parametrize(
    "command",
    [
        "report --actual label --predicted label",
        "report --actual label --predicted Label --multilabel",
        "report --actual label --score label --threshold 0.5",
        "report --id id --actual solution:label --predicted solution:label",
        "clusters --actual label --predicted label",
        "threshold --actual label --score label",
        "compare --actual label --predicted label,id",
        "compare --actual label --score label,id",
        "compare --id id --actual label --predicted label",
    ],
)
def test_one_column_cannot_be_both_sides(refused, two_files, command):
    name, *options = command.split()
    assert "--id" in refused(name, *two_files, *options)


def test_the_hint_for_two_files_leads_to_the_right_number(refused, reported, two_files):
    hint = (
        refused("report", *two_files, "--actual", "label", "--predicted", "label")
        .rpartition("as in ")[2]
        .strip(".\n")
        .split()
    )
    assert reported("report", *two_files, "--id", "id", *hint)["metrics"]["accuracy"]["value"] == 0


@pytest.mark.parametrize("table", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_nor_in_a_frame(table):
    data = table({"label": [0, 1, 1], "other": [1, 0, 0], "w": [1, 2, 3]})
    for kind in od.ConfusionMatrix, od.ContingencyTable, od.PairConfusionMatrix, od.ThresholdSweep:
        with pytest.raises(od.InputError, match="named for both"):
            kind.compute("label", "label", data=data)
    with pytest.raises(od.InputError, match="named for both"):
        compute("label", "other", data=data, weights="w", counts="w")
    assert compute("label", "other", data=data, by="label").groups[1].n == 2


def test_one_file_of_members_cannot_be_both_sides(saved, refused):
    members = saved("a,b\nc\n")
    assert "named for both" in refused("clusters", "--actual-members", members, "--predicted-members", members)


ONE_HOT = np.eye(10, dtype=int)
ROLLED = np.roll(ONE_HOT, 1, axis=1)
CHANNELS = np.moveaxis(np.eye(3)[np.random.default_rng(0).integers(3, size=(2, 4, 5, 6))], -1, 2)


@pytest.mark.parametrize(
    "sides",
    [
        (ONE_HOT, ROLLED),
        (ONE_HOT > 0, ROLLED > 0),
        (ONE_HOT.tolist(), ROLLED.tolist()),
        (pd.get_dummies(list("abca")), pd.get_dummies(list("bcab"))),
        (ONE_HOT, np.zeros_like(ONE_HOT)),
        tuple(CHANNELS),
        (pd.DataFrame({"a": [1, 1], "b": [1, 0]}), pd.DataFrame({"a": [1, 0], "b": [1, 0]})),
    ],
)
def test_an_axis_of_classes_is_not_read_as_items(sides):
    for count in compute, od.Accumulator().update, od.ContingencyTable.compute:
        with pytest.raises(od.InputError, match=r"argmax.*MultilabelConfusion.*ravel|members"):
            count(*sides)
    with pytest.raises(od.InputError, match="argmax"):
        od.compare(sides[0], {"old": sides[1], "new": sides[1]})


def test_nor_beside_scores_nor_in_a_later_batch():
    with pytest.raises(od.InputError, match="argmax"):
        od.ThresholdSweep.compute(ONE_HOT, ROLLED / 2)
    running = od.Accumulator()
    running.update(ONE_HOT[0], ROLLED[0])
    with pytest.raises(od.InputError, match="argmax"):
        running.update(ONE_HOT, ROLLED)
    assert running.compute().n == 10


@pytest.mark.parametrize("shape", [(8, 9), (3, 8, 9), (3, 1, 8, 9), (40, 1)])
@pytest.mark.parametrize("classes", [2, 5])
def test_masks_are_items(shape, classes):
    actual, predicted = np.random.default_rng(1).integers(classes, size=(2, *shape))
    assert compute(actual, predicted).accuracy == (actual == predicted).mean()


ACTUAL, PREDICTED = [0, 0, 1, 1, 2, 2], [0, 1, 1, 0, 2, 2]


def in_batches(**options):
    running = od.Accumulator(**options)
    for row in zip(ACTUAL, PREDICTED, strict=True):
        running.update(*np.array(row)[:, None])
    return running.compute()


@pytest.mark.parametrize(
    "route",
    [
        lambda: compute(ACTUAL, PREDICTED, ignore=0),
        lambda: compute(ACTUAL, PREDICTED, ignore=0, labels=[1, 2]),
        lambda: compute(ACTUAL, PREDICTED, ignore=0, labels=[0, 1, 2]),
        lambda: compute(ACTUAL, PREDICTED, ignore=0, by=[7] * 6).groups[7],
        lambda: compute(data=pl.LazyFrame({"actual": ACTUAL, "predicted": PREDICTED}), ignore=0),
        lambda: compute(ACTUAL, scores=dict(enumerate(np.eye(3)[PREDICTED].T)), ignore=0),
        lambda: compute(ACTUAL, PREDICTED, ignore=0).relabel({1: 1}),
        lambda: od.ConfusionMatrix.from_counts(metrics.confusion_matrix(ACTUAL, PREDICTED), ignore=0),
        lambda: od.compare(ACTUAL, {"a": PREDICTED, "b": ACTUAL}, ignore=0).matrices["a"],
        lambda: od.ClassScores.compute(ACTUAL, np.eye(3)[PREDICTED], ignore=0).decide(),
        lambda: in_batches(ignore=0),
        lambda: in_batches(ignore=0, positive=2),
        lambda: in_batches(ignore=0, labels=[1, 2]),
    ],
)
def test_an_ignored_label_is_no_class(route, tmp_path):
    route().save(tmp_path / "counts.json")
    for matrix in route(), od.load(tmp_path / "counts.json"):
        found = [matrix.score(name) for name in ("mean_iou", "macro_precision", "macro_f1", "accuracy", "bennett_s")]
        assert found == pytest.approx([3 / 4, 1, 5 / 6, 3 / 4, 1 / 2])
        assert matrix.per_class("recall") == {1: 0.5, 2: 1}
        assert (matrix.n, matrix.set_aside.ignored, matrix.to_array().sum()) == (4, 2, 4)
        assert "2 classes" in str(matrix.report())
        assert "(ignored)" in matrix.report().render("html")


def test_an_ignored_label_beside_a_positive_class_groups_and_a_tree():
    matrix = compute([0, 1, 1, 255], [0, 1, 255, 1], ignore=255, by=[1, 1, 2, 2])
    assert (matrix.positive, matrix.recall, matrix.precision) == (1, 0.5, 1)
    assert [found.value for found in matrix.groups.intervals("macro_recall").values()] == [0, 1]
    tree = compute(list("abcx"), list("bxcx"), ignore="x").hierarchy({"a": "A", "b": "A", "c": "C"})
    assert (tree.levels[0].accuracy, tree.score("errors_within_family")) == (2 / 3, 1 / 2)


def test_a_further_decision_joins_no_average():
    costs = {("a", "b"): 9, ("b", "a"): 9, ("a", "refer"): 1, ("b", "refer"): 1}
    matrix = od.ClassScores.compute(list("aab"), {"a": [1, 0.5, 0], "b": [0, 0.5, 1]}).decide(costs)
    assert (matrix.score("macro_precision"), matrix.cost(costs).total) == (1, 1)


OTHER = HEADER + '"Other, unclear",cat\nOther,cat\nOther,Other\ncat,cat\nunsure,cat\n'


@pytest.mark.parametrize(
    ("options", "n"),
    [
        (["--ignore", "Other, unclear"], 4),
        (["--ignore", "Other, unclear,unsure"], 3),
        (["--ignore", "Other,unsure"], 2),
        (["--ignore", "Other, unsure"], 2),
        (["--labels", "cat,Other, unclear,Other,unsure"], 5),
        (["--na", "Other, unclear", "--missing", "drop"], 4),
        (["--ignore", "255"], 5),
        (["--ignore", "void"], 5),
    ],
)
def test_a_label_with_a_comma_is_taken_whole(saved, reported, options, n):
    assert reported("report", saved(OTHER), *options)["n"] == n


def test_so_is_a_column_and_a_noise_id(saved, reported):
    path = saved('actual,predicted,"site, city",site\n1,"x, y",p,q\n1,"x, y",p,r\n2,x,p,q\n2,x,p,q\n')
    found = reported("clusters", path, "--by", "site, city", "--noise", "x, y")
    assert ([group["group"] for group in found["groups"]], found["metrics"]["pair_recall"]["value"]) == (["p"], 0.5)


def test_an_absent_label_with_a_comma_does_not_drop_its_first_half(saved, refused, reported):
    path = saved(HEADER + "Other,cat\ncat,cat\n")
    assert "may be one label" in refused("report", path, "--ignore", "Other, unclear")
    assert reported("report", path, "--ignore", '"Other, unclear"')["n"] == 2


@pytest.mark.parametrize(
    "command", ["report --ignore", "report --abstain", "clusters --noise", "threshold --positive cat --ignore"]
)
def test_a_mistyped_label_is_refused(saved, refused, command):
    name, *options = command.split()
    path = saved("actual,predicted,score\nunsure,cat,0.1\ncat,unsure,0.9\ndog,dog,0.3\n")
    assert "Did you mean 'unsure'?" in refused(name, path, *options, "unsur")


def test_so_it_is_in_python_and_over_all_batches():
    actual, predicted = ["unsure", "cat"], ["cat", "cat"]
    for mistyped in "unsur", "Unsure":
        with pytest.raises(od.InputError, match="'unsure'"):
            compute(actual, predicted, ignore=mistyped)
    with pytest.raises(od.InputError, match="'unsure'"):
        compute(actual, predicted).relabel({"cat": "pet", "unsur": "pet"})
    running = od.Accumulator(ignore="I-MISC")
    running.update(["B-MISC"], ["O"])
    with pytest.raises(od.InputError, match="'B-MISC'"):
        running.compute()
    running.update(["I-MISC"], ["O"])
    assert running.compute().n == 1


@pytest.mark.parametrize(("absent", "label"), [(255, 25), ("class 10", "class 1"), ("unknown", "known")])
def test_a_label_may_just_be_absent(absent, label):
    assert compute([label], [label], ignore=absent).n == 1


@pytest.mark.parametrize("command", ["report", "clusters", "threshold", "report --multilabel"])
def test_spellings_of_a_group_have_to_be_settled(saved, refused, reported, command):
    path = saved("actual,predicted,score,site\n1,1,0.9,North\n0,1,0.2,north\n1,0,0.4,NORTH\n")
    arguments = *command.split(), path, "--by", "site"
    assert "--spellings" in refused(*arguments)
    assert [len(reported(*arguments, "--spellings", how)["groups"]) for how in ("merge", "keep")] == [1, 3]


@pytest.mark.parametrize(
    "route",
    [
        lambda: compute(data=pd.DataFrame({"actual": ["Yes", "No"], "predicted": ["yes", "no"]})),
        lambda: compute(data=pd.DataFrame({"actual": ["Yes", "No"], "predicted": ["yes", "no"]}, dtype="category")),
        lambda: compute(data=pl.LazyFrame({"actual": ["Yes", "No"], "predicted": ["yes", "no"]})),
        lambda: compute(["cat"], ["cat "]),
        lambda: compute([0, 1], [0, 1], by=["North", "north"]),
        lambda: compute(["Yes"], ["Yes"]) + compute(["yes"], ["yes"]),
        lambda: od.ThresholdSweep.compute(["Yes", "yes", "No"], [3, 2, 1], positive="Yes"),
        lambda: od.MultilabelConfusion.compute([{"Cat"}], [{"cat"}]),
    ],
)
def test_spellings_in_memory_are_not_counted_apart(route):
    with pytest.raises(od.InputError, match="may be one or several"):
        route()


def test_a_batch_with_another_spelling_is_refused_alone():
    running = od.Accumulator()
    running.update(["Yes"], ["No"])
    with pytest.raises(od.InputError, match="may be one or several"):
        running.update(["yes"], ["yes"])
    assert running.compute().n == 1


def test_declared_labels_may_differ_in_case():
    assert compute(["a", "A"], ["a", "a"], labels=["a", "A"]).accuracy == 0.5


def test_one_hot_rows_are_refused_with_void_ones_or_in_batches_of_one():
    one_hot = np.eye(3, dtype=int)[np.arange(30) % 3]
    voided = one_hot * (np.arange(30) != 7)[:, None]
    with pytest.raises(od.InputError, match="argmax"):
        od.ConfusionMatrix.compute(voided, np.roll(voided, 1, axis=0))
    with pytest.raises(od.InputError, match="argmax"):
        od.Accumulator().update(one_hot[:1], one_hot[1:2])


def test_the_ignored_column_survives_being_read_back():
    matrix = od.ConfusionMatrix.compute(list("aabbv"), list("avbbv"), ignore="v")
    cells = {(cell.actual, cell.predicted): cell.count for cell in matrix.cells()}
    for again in (
        od.ConfusionMatrix.from_counts(cells),
        od.ConfusionMatrix.from_counts(matrix.to_array(), labels=matrix.labels),
    ):
        assert (again.labels, again.score("macro_recall")) == (("a", "b", "(ignored)"), 0.75)


def test_a_label_cannot_be_ignored_in_one_shard_and_a_class_in_another():
    sides = list("abv"), list("avv")
    with pytest.raises(od.InputError, match="'v' is ignored in some"):
        od.merge([od.ConfusionMatrix.compute(*sides, ignore="v"), od.ConfusionMatrix.compute(*sides)])


@pytest.mark.parametrize("typed", ["viod", "unsure;void"])
def test_an_ignored_label_that_is_mistyped_is_refused(typed, saved, refused):
    path = saved("actual,predicted\ncat,cat\ndog,cat\nvoid,dog\nunsure,dog\n")
    assert "Did you mean" in refused("report", path, "--ignore", typed)


def test_spellings_are_settled_in_python_as_in_a_file():
    sides = ["Spam", "Spam", "spam", "ham"], ["Spam", "ham", "Spam", "ham"]
    with pytest.raises(od.InputError, match="spellings="):
        od.ConfusionMatrix.compute(*sides)
    assert od.ConfusionMatrix.compute(*sides, spellings="merge").accuracy == 0.75
    assert od.ConfusionMatrix.compute(*sides, spellings="keep").accuracy == 0.5


def test_class_scores_may_list_only_the_classes_that_are_not_ignored():
    scores = {0: [0.8, 0.6, 0.1, 0.1], 1: [0.1, 0.3, 0.7, 0.2], 2: [0.1, 0.1, 0.2, 0.7]}
    assert od.ClassScores.compute([0, 1, 1, 2], scores, ignore=0, labels=[1, 2]).decide().accuracy == pytest.approx(
        2 / 3
    )
