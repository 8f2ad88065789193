"""What holds for every kind also holds for boxes and spans, whose rows are images and sentences."""

import json
import pickle
from contextlib import suppress

import numpy as np
import pytest
from kinds.boxes.scenes import as_arrays, scene
from kinds.spans.test_spans import noise

import offdiag as od

ROWS = 40
IMAGES, DETECTIONS = as_arrays(*scene(2, ROWS))
TAGS, GUESSES = noise(2, sentences=ROWS)
SIDES = {
    od.BoxConfusion: (IMAGES, DETECTIONS, [{name: each[::2] for name, each in image.items()} for image in DETECTIONS]),
    od.SpanConfusion: (TAGS, GUESSES, [row[::-1] for row in GUESSES]),
}
METRICS = {od.BoxConfusion: ("ap", "macro_f1"), od.SpanConfusion: ("micro_f1", "recall[A]")}
COLUMNS = {
    "by": np.arange(ROWS) % 3,
    "cluster": np.arange(ROWS) // 4,
    "weights": 1 + np.arange(ROWS) % 3,
    "strata": np.arange(ROWS) % 2,
}

pytestmark = pytest.mark.parametrize("kind", SIDES, ids=lambda kind: kind.__name__)
every_design = pytest.mark.parametrize(
    "design", [(), ("by",), ("weights", "strata"), ("by", "cluster", "weights")], ids=str
)


def arguments(kind, rows, design, compares=False):
    truth, *models = ([side[row] for row in rows] for side in SIDES[kind])
    return (truth, dict(zip("ab", models, strict=True)) if compares else models[0]), {
        name: COLUMNS[name][rows] for name in design
    }


def result(kind, rows=range(ROWS), design=(), compares=False, **options):
    sides, columns = arguments(kind, list(rows), design, compares)
    return od.compare(*sides, kind=kind, **columns) if compares else kind.compute(*sides, **columns, **options)


def intervals(found):
    kind = type(found["a"] if isinstance(found, od.Models) else found)
    return [
        repr((found.difference if isinstance(found, od.Models) else found.interval)(name)) for name in METRICS[kind]
    ]


@every_design
@pytest.mark.parametrize("compares", [False, True])
def test_parts_batches_and_saved_files(kind, design, compares, tmp_path):
    whole, halves = result(kind, design=design, compares=compares), (list(range(15)), list(range(15, ROWS)))
    for format in ("text", "json", "markdown", "csv", "latex", "html"):
        assert whole.report().render(format)
    whole.save(tmp_path / "counts.json")
    running = od.Accumulator(type(whole))
    for rows in halves:
        sides, columns = arguments(kind, rows, design, compares)
        running.update(*sides, **columns)
    parts = sum(result(kind, rows, design, compares) for rows in halves)
    for again in (parts, running.compute(), od.load(tmp_path / "counts.json"), pickle.loads(pickle.dumps(whole))):
        assert again == whole
        assert intervals(again) == intervals(whole)
    assert "low=nan" not in "".join(intervals(whole))
    assert whole != result(kind, range(1, ROWS), design, compares)


def test_groups_members_and_weights(kind):
    grouped = result(kind, design=["by"])
    assert intervals(grouped.groups[1]) == intervals(result(kind, range(1, ROWS, 3)))
    assert grouped.matrix.groups[1].cells() == grouped.groups[1].matrix.cells()
    compared = result(kind, compares=True)
    assert compared["a"] == result(kind)
    assert compared.difference().value == compared["b"].score(METRICS[kind][0]) - compared["a"].score(METRICS[kind][0])
    repeated = result(kind, np.repeat(range(ROWS), COLUMNS["weights"]))
    assert result(kind, design=["weights"]).causes() == repeated.causes()
    stratified = result(kind, design=["strata"], stratum_sizes={0: 100, 1: 300})
    assert stratified.score("f1") == pytest.approx(
        result(kind, np.repeat(range(ROWS), 1 + 2 * COLUMNS["strata"])).score("f1")
    )


def test_copies_of_a_subject_add_no_certainty(kind):
    rows = np.tile(range(ROWS), 12)
    for name in METRICS[kind]:
        narrow, wide = result(kind, rows).interval(name), result(kind, rows, ["cluster"]).interval(name)
        assert wide.high - wide.low > 2 * (narrow.high - narrow.low)


def test_gates_pictures_frames_and_the_command(kind, tmp_path, ran):
    found = result(kind, design=["by"])
    assert [found.report(require=f"micro_f1.each.low>={limit}").passed for limit in (0.01, 0.99)] == [True, False]
    assert found.to_frame()["label"].tolist() == list(found.labels)
    for plot in found.report().plots:
        found.report().save(tmp_path / f"{plot}.svg", kind=plot)
    found.save(path := tmp_path / "counts.json")
    status, printed, _ = ran(kind._kind.command, path, "--format", "json")
    assert (status, json.loads(printed)["metrics"]) == (0, found.report().to_dict()["metrics"])


def test_nothing_at_all_and_options_without_a_meaning(kind):
    assert str(od.Accumulator(kind).compute().report())
    for option in ("counts", "positive", "bins", "weigths"):
        with pytest.raises(od.InputError, match="no use for"):
            result(kind, **{option: 1})


def test_a_damaged_file_is_refused(kind, saved):
    document = json.loads(result(kind, range(5)).to_json())

    def damaged(node, path=()):
        for key, value in node.items() if isinstance(node, dict) else ():
            yield path, key
            yield from damaged(value, (*path, key))

    for path, key in list(damaged(document)):
        for wrong in (None, [-1], "x"):
            node = changed = json.loads(json.dumps(document))
            for step in path:
                node = node[step]
            node[key] = wrong
            with suppress(od.InputError):
                assert str(od.load(saved(json.dumps(changed), "bad.json")).report(level=None))
