"""Hierarchical metrics against sets of ancestors."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import offdiag as od
from offdiag.cli.main import run

PARENTS = {"cat": "pet", "dog": "pet", "cow": "animal", "pet": "animal", "car": "vehicle", "bus": "vehicle", "x": None}
MATRIX = od.ConfusionMatrix.compute(["cat", "cat", "dog", "car", "cow"], ["cat", "dog", "bus", "bus", "cat"])


def lineage(label):
    return set() if label is None else {label} | lineage(PARENTS.get(label))


def credit(rows, whole):
    return sum(w * len(lineage(a) & lineage(p)) for a, p, w in rows) / sum(w * whole(a, p) for a, p, w in rows)


def within_family(rows):
    errors = [(({a, PARENTS.get(a)} & {p, PARENTS.get(p)}) - {None}, w) for a, p, w in rows if a != p]
    return sum(w for shared, w in errors if shared) / sum(w for _, w in errors) if errors else np.nan


REFERENCES = {
    "hierarchical_precision": lambda rows: credit(rows, lambda a, p: len(lineage(p))),
    "hierarchical_recall": lambda rows: credit(rows, lambda a, p: len(lineage(a))),
    "hierarchical_f1": lambda rows: credit(rows, lambda a, p: (len(lineage(a)) + len(lineage(p))) / 2),
    "errors_within_family": within_family,
}
nodes = st.sampled_from([*PARENTS, "animal"])


def scores(tree):
    return {name: tree.score(name) for name in REFERENCES}


def test_every_metric_has_a_reference():
    assert {metric.name for metric in od.catalogue.values() if metric.takes == "Lineage"} == set(REFERENCES)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.lists(st.tuples(nodes, nodes, st.sampled_from([0.5, 1, 3])), min_size=1, max_size=12))
def test_metrics(rows):
    actual, predicted, weights = zip(*rows, strict=True)
    tree = od.ConfusionMatrix.compute(actual, predicted, weights=weights).hierarchy(PARENTS)
    assert scores(tree) == pytest.approx({name: f(rows) for name, f in REFERENCES.items()}, nan_ok=True)


def test_levels():
    top, middle, bottom = MATRIX.hierarchy(PARENTS).levels
    assert (top.labels, top.to_array().tolist()) == (("animal", "vehicle"), [[3, 1], [0, 1]])
    assert (middle.labels, middle.accuracy) == (("bus", "car", "cow", "pet"), 0.4)
    assert bottom == MATRIX


@pytest.mark.parametrize("own", [{}, {"all": None}, {"all": "all"}])
def test_a_named_root_gives_no_credit(own):
    rooted = PARENTS | {"animal": "all", "vehicle": "all", "x": "all"} | own
    assert scores(MATRIX.hierarchy(rooted)) == scores(MATRIX.hierarchy(PARENTS))


def test_a_class_named_like_its_family_is_a_sibling():
    matrix = od.ConfusionMatrix.compute(["dog", "puppy", "car"], ["puppy", "puppy", "dog"])
    alike, apart = ({"dog": family, "puppy": family, "car": "vehicle"} for family in ("dog", "canine"))
    assert scores(matrix.hierarchy(alike)) == scores(matrix.hierarchy(apart))


def test_numbered_families_are_not_taken_for_classes():
    matrix = od.ConfusionMatrix.compute([0, 1, 2, 3], [1, 0, 3, 1])
    with pytest.raises(ValueError, match="name them apart"):
        matrix.hierarchy({0: 0, 1: 0, 2: 1, 3: 1})
    assert matrix.hierarchy({0: 10, 1: 10, 2: 11, 3: 11}).score("errors_within_family") == 0.75
    assert len(matrix.hierarchy({0: None, 1: 0, 2: 1, 3: 1}).levels) == 3


@pytest.mark.parametrize(
    ("parents", "message"), [({"cat": "pet"}, "does not place"), (PARENTS | {"animal": "cat"}, "circle")]
)
def test_broken_trees(parents, message):
    with pytest.raises(ValueError, match=message):
        MATRIX.hierarchy(parents)


@pytest.mark.parametrize("header", ["class,parent\n", ""])
def test_the_command(tmp_path, capsys, header):
    rows, parents = tmp_path / "rows.csv", tmp_path / "parents.csv"
    rows.write_text("truth,pred\n" + "".join(f"{a},{p}\n" * count for a, p, count in MATRIX.cells()))
    lines = (f"{child},{PARENTS[child] or ''}\n" for child in sorted(PARENTS, key=lambda child: child != "pet"))
    parents.write_text(header + "".join(lines))
    assert run(["report", str(rows), "--parents", str(parents), "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert {name: found["metrics"][name]["value"] for name in REFERENCES} == scores(MATRIX.hierarchy(PARENTS))
    assert len(found["levels"]) == 3
