"""Options that give the right number alone, and must still do so together."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image

import offdiag as od

EXAMPLES = Path(__file__).parents[2] / "examples"
compute = od.ConfusionMatrix.compute


def test_an_unchecked_row_is_not_sampled_even_if_the_model_abstained():
    design = {"abstain": -1, "missing": "drop", "stratum_sizes": {"s": 120}}
    found = compute([0, 1, 1, 0, None, None], [0, 1, 0, -1, -1, 0], strata=["s"] * 6, **design)
    assert found.n == 120 * 3 / 4


def test_true_bytes_need_not_be_one():
    truth = np.random.default_rng(0).random((6000, 20)) < 0.2
    given = np.roll(truth, 1, axis=0)
    found = od.MultilabelConfusion.compute((truth * np.uint8(255)).view(bool), (given * np.uint8(2)).view(bool))
    assert found.score("micro_f1") == pytest.approx(2 * (truth & given).sum() / (truth.sum() + given.sum()))


@pytest.mark.parametrize(("silence", "option"), [("?", {"abstain": "?"}), (None, {"missing": "drop"})])
def test_no_average_passes_by_answering_nothing_of_a_class(silence, option):
    found = compute(list("aabbcc"), [*"aabb", silence, silence], **option)
    assert "No item was answered of c" in str(found.report())
    for average in ("macro_recall", "balanced_accuracy"):
        with pytest.raises(od.InputError, match="would leave out 'c'"):
            found.report(require=[f"{average}>=0.9", "coverage>=0.5"])
    assert found.report(require=["accuracy>=0.9", "coverage>=0.5"]).passed
    assert (found + compute(["c"], ["c"])).report(require=["macro_recall>=0.9", "coverage>=0.5"]).passed


def test_a_single_item_may_lack_its_truth():
    running = od.Accumulator(missing="drop")
    running.update(None, 1)
    running.update(1, 1)
    assert (running.compute().n, running.compute().set_aside.missing) == (1, 1)


def test_batches_write_their_dates_in_one_order():
    running = od.Accumulator(every="month")
    running.update([0, 1], [0, 1], by=["03/04/2026", "25/04/2026"])
    with pytest.raises(od.InputError, match="day first, and some the month first"):
        running.update([0, 1], [0, 1], by=["03/04/2026", "04/25/2026"])


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
def test_parquet_keeps_the_zone_at_every_precision(unit, tmp_path):
    when = pd.to_datetime(["2026-03-01 05:00", "2026-03-15 12:00"]).as_unit(unit).tz_localize("Asia/Tokyo")
    pd.DataFrame({"when": when, "actual": [1, 1], "predicted": [0, 0]}).to_parquet(path := tmp_path / "t.parquet")
    assert list(compute(data=path, by="when", every="month").groups) == ["2026-03"]


def with_one_bad(values):
    """A frame in which the second of eight values has far more errors."""
    random = np.random.default_rng(0)
    shop = random.integers(8, size=4000)
    wrong = random.random(4000) < np.where(shop == 1, 0.4, 0.05)
    return pd.DataFrame({"shop": np.array(values)[shop], "actual": 0, "predicted": wrong * 1}), shop == 1


@pytest.mark.parametrize("route", ["frame", "file"])
def test_slices_and_their_rows_merge_spellings(route, saved):
    frame, is_bad = with_one_bad([f"Shop {name}" for name in "abcdefgh"])
    frame.loc[::3, "shop"] = frame.shop.str.lower()
    data = frame if route == "frame" else saved(frame.to_csv(index=False))
    (found,) = od.Slices.compute(data=data, spellings="merge")
    assert (found.where, found.n) == ({"shop": "Shop b"}, is_bad.sum())
    assert len(od.mistakes(data=data, where=found.where, spellings="merge")) == frame.predicted[is_bad].sum()


@pytest.mark.parametrize("first", [2**53, 1234567890123456789])
@pytest.mark.parametrize("route", ["frame", "nullable", "file"])
def test_slices_tell_large_ids_apart(first, route, saved):
    frame, is_bad = with_one_bad([first + step for step in range(8)])
    data = (
        saved(frame.to_csv(index=False))
        if route == "file"
        else frame.convert_dtypes()
        if route == "nullable"
        else frame
    )
    (found,) = od.Slices.compute(data=data)
    assert (found.where, found.n) == ({"shop": first + 1}, is_bad.sum())


def test_the_hint_gives_the_rows_that_a_model_broke(saved, ran):
    frame, is_bad = with_one_bad(list("abcdefgh"))
    frame["old"] = (frame.index % 3 == 0) * 1
    path = saved(frame.to_csv(index=False))
    hint = ran("slices", path, "--predicted", "predicted", "--baseline", "old")[1].strip().splitlines()[-1]
    rows = ran("mistakes", path, *hint.split())[1].splitlines()[1:]
    assert len(rows) == (is_bad & (frame.old == 0) & (frame.predicted == 1)).sum()


@pytest.fixture
def street():
    return [json.loads((EXAMPLES / f"street_{side}.json").read_text()) for side in ("truth", "detections")]


def test_a_batch_of_boxes_names_its_fields_and_files(street):
    for given in (street, [str(EXAMPLES / f"street_{side}.json") for side in ("truth", "detections")]):
        running = od.Accumulator(od.BoxConfusion)
        running.update(*given, by="light")
        assert running.compute().groups.scores("recall") == od.BoxConfusion.compute(*street, by="light").groups.scores(
            "recall"
        )


def test_the_scale_of_weights_does_not_move_ap(street):
    images = len(street[0]["images"])
    plain = od.BoxConfusion.compute(*street).score("ap")
    assert od.BoxConfusion.compute(*street, weights=[0.1] * images).score("ap") == pytest.approx(plain, abs=1e-12)


def test_values_for_images_follow_the_list_of_images():
    box = {"class": "cat", "xmin": 10, "ymin": 10, "xmax": 50, "ymax": 50}
    truth = pd.DataFrame([{"image": name, **box} for name in ("b.jpg", "a.jpg")])
    found = pd.DataFrame([{"image": "a.jpg", **box, "score": 0.9}])
    for order in ("ab", "ba", "cba", "acb"):
        groups = od.BoxConfusion.compute(truth, found, images=[f"{name}.jpg" for name in order], by=list(order)).groups
        assert (groups["a"].score("recall"), groups["b"].score("recall")) == (1, 0)
    with pytest.raises(od.InputError, match="in which order"):
        od.BoxConfusion.compute(truth, found, by=["a", "b"])


def test_sentences_may_share_their_document(saved, reported):
    rows = [{"id": id, "doc": "aab"[id], "actual": ["B-X"], "predicted": ["B-X" if id else "O"]} for id in range(3)]
    path = saved("".join(json.dumps(row) + "\n" for row in rows), "tags.jsonl")
    assert reported("spans", path, "--cluster", "doc")["metrics"]["micro_recall"]["value"] == pytest.approx(2 / 3)


def test_saved_masks_are_read_again_and_not_fused(tmp_path, reported, ran):
    for side, value in (("truth", 1), ("found", 255)):
        (tmp_path / side).mkdir()
        Image.fromarray(np.array([[0, 0], [2, 255]] if side == "truth" else [[0, value], [2, 2]], np.uint8)).save(
            tmp_path / side / "a.png"
        )
    arguments = "masks", tmp_path / "truth", tmp_path / "found", "--ignore", 255, "--background", 0
    first = reported(*arguments, "--save", tmp_path / "saved.json")
    assert reported("masks", tmp_path / "saved.json")["metrics"] == first["metrics"]
    printed = ran(*arguments)[1]
    assert "1 pixel ignored" in printed
    assert "(ignored) was" not in printed
    with pytest.raises(od.InputError, match="several have masks named 'a'"):
        od.load(tmp_path / "saved.json") + od.load(tmp_path / "saved.json")


def test_a_sampled_sweep_needs_all_the_records():
    pairs, truth = [("a", "b", 0.9), ("b", "c", 0.5)], {"a": 1, "b": 1}
    with pytest.raises(od.InputError, match="List their ids"):
        od.LinkageSweep.compute(truth, pairs, sampled="clusters")
    assert od.LinkageSweep.compute(truth, pairs, sampled="clusters", id=list("abcd")).n == 4


def test_many_small_equal_groups_show_no_gap_in_mcc():
    random, said = np.random.default_rng(0), 0
    for _ in range(100):
        actual, wrong = random.integers(2, size=1500), random.random(1500) < 0.42
        said += compute(actual, actual ^ wrong, by=random.integers(100, size=1500)).groups.gap("mcc").low > 0
    assert said <= 9


def test_a_heavy_positive_may_hide_among_heavy_negatives():
    actual, scores = [0] * 30 + [1] * 10, np.arange(40)
    by_class, by_score = (np.where(scores < cut, 10, 1) for cut in (30, 25))
    lows = [od.ThresholdSweep.compute(actual, scores, weights=w).interval("roc_auc").low for w in (by_class, by_score)]
    assert lows[1] < 0.5 < lows[0]


@pytest.mark.parametrize("twin", ["né ", " né", "ne\u0301"])
def test_ids_that_are_one_in_a_file_are_not_silently_two_in_memory(twin, tmp_path):
    frame = pd.DataFrame({"actual": ["né", twin, "b", "b"], "predicted": [1, 1, 2, 2]})
    frame.to_csv(path := tmp_path / "ids.csv", index=False)
    assert od.ContingencyTable.compute(data=path).score("pair_precision") == 1
    assert od.ContingencyTable.compute(data=frame, spellings="merge").score("pair_precision") == 1
    assert od.ContingencyTable.compute(data=frame, spellings="keep").score("pair_precision") == 0.5
    first, rest = (od.ContingencyTable.compute(data=part) for part in (frame[:1], frame[1:]))
    assert od.merge([first, rest], spellings="merge").score("pair_precision") == 1
    running = od.Accumulator(od.ContingencyTable)
    running.update(frame.actual[:1], frame.predicted[:1])
    for route in (
        lambda: od.ContingencyTable.compute(data=frame),
        lambda: od.ContingencyTable.compute([0, 0, 1, 1], frame.predicted, within=frame.actual),
        lambda: compute([0, 1, 0, 1], [0, 1, 1, 1], cluster=frame.actual),
        lambda: first + rest,
        lambda: running.update(frame.actual[1:], frame.predicted[1:]),
    ):
        with pytest.raises(od.InputError, match=r"The ids hold .*--spellings merge"):
            route()
    assert running.compute() == first


def test_ids_may_all_be_padded_or_differ_in_case():
    assert od.ContingencyTable.compute(["a  ", "a  ", "A  ", "ab "], [1, 1, 1, 2]).score("pair_precision") == 1 / 3


def test_a_label_is_an_abstention_in_all_shards_or_in_none():
    actual, predicted = ["a", "b", "b"], ["a", "?", "b"]
    abstaining = compute(actual, predicted, abstain="?")
    with pytest.raises(od.InputError, match="abstention in some"):
        abstaining + compute(actual, predicted)
    assert (abstaining + compute(actual, actual)).score("coverage") == 5 / 6
    also_true = compute(["a", "?"], ["a", "a"], abstain="?")
    assert (abstaining + also_true).score("accuracy") == 3 / 4


@pytest.fixture
def in_tokyo():
    times = pd.to_datetime(["2026-01-31 23:30", "2026-02-01 00:30", "2026-02-01 05:30"]).tz_localize("Asia/Tokyo")
    return pd.DataFrame({"actual": [0, 1, 1], "predicted": [0, 1, 0], "t": times.as_unit("ns")})


@pytest.mark.parametrize("route", ["pandas", "arrow", "pandas on arrow", "parquet"])
def test_times_and_their_rows_stay_in_their_zone(route, in_tokyo, tmp_path):
    in_tokyo.to_parquet(path := tmp_path / "tokyo.parquet")
    table = pa.table(in_tokyo)
    routes = {"pandas": in_tokyo, "arrow": table, "pandas on arrow": table.to_pandas(types_mapper=pd.ArrowDtype)}
    data = routes.get(route, path)
    months = compute(data=data, by="t", every="month").groups
    assert {month: each.n for month, each in months.items()} == {"2026-01": 1, "2026-02": 2}
    (time,) = od.mistakes(data=data, where="t>=2026-02-01", library="pandas")["t"]
    assert str(time) == "2026-02-01 05:30:00+09:00"


def test_files_in_different_zones_are_counted_apart(in_tokyo, tmp_path):
    paths = [tmp_path / "part-0.parquet", tmp_path / "part-1.parquet"]
    in_tokyo.to_parquet(paths[0])
    in_tokyo.assign(t=in_tokyo.t.dt.tz_convert("UTC")).to_parquet(paths[1])
    for data in (paths, paths[::-1], tmp_path):
        with pytest.raises(od.InputError, match="time zones 'Asia/Tokyo', 'UTC'"):
            compute(data=data, by="t", every="month")
    months = od.merge([compute(data=path, by="t", every="month") for path in paths]).groups
    assert [each.n for each in months.values()] == [4, 2]


@pytest.mark.parametrize("more", ["", "y,d\n"])
def test_shards_that_write_a_number_in_two_ways(more, tmp_path):
    (first := tmp_path / "first.csv").write_text(f"actual,predicted\n7,a\n8,b\n{more}")
    (second := tmp_path / "second.csv").write_text("actual,predicted\n7.0,a\n8.0,b\nx,c\n")
    parts = [od.ContingencyTable.compute(data=path) for path in (first, second)]
    with pytest.raises(od.InputError, match="one id or two"):
        od.merge(parts)
    assert od.merge(parts, spellings="merge").score("adjusted_rand") == 1


def test_tied_boxes_rank_by_image_id_in_any_order_of_shards():
    truth = [{"boxes": [[0, 0, 10, 10]], "labels": [1], "image_id": id} for id in (10, 9)]
    found = [{"boxes": [box], "labels": [1], "scores": [0.9]} for box in ([0, 0, 10, 10], [50, 50, 60, 60])]
    hit, miss = (od.BoxConfusion.compute([one], [other]) for one, other in zip(truth, found, strict=True))
    for total in (od.BoxConfusion.compute(truth, found), hit + miss, miss + hit):
        assert total.score("ap") == pytest.approx(0.5 * 51 / 101)
        assert "Some image ids" not in str(total.report())
    assert "Some image ids" in str((hit + hit).report())


def test_logits_on_the_edges_of_bins_fall_as_their_probabilities_do():
    chances = np.array([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9] * 2 + [0.15, 0.25, 0.35, 0.55, 0.65, 0.75, 0.85])
    actual, metric = [1] * 16 + [0] * 7, "calibration_error(bins=10)"
    of_logits = od.ThresholdSweep.compute(actual, np.log(chances / (1 - chances)), scale="logit")
    assert of_logits.score(metric) == pytest.approx(od.ThresholdSweep.compute(actual, chances).score(metric))


def test_mistakes_name_the_column_at_fault():
    frame = pd.DataFrame({"actual": list("bba"), "predicted": list("bab"), "old": list("xyz")}, index=[7, 3, 5])
    assert od.mistakes(data=frame, library="polars").columns == list(frame)
    with pytest.raises(od.InputError, match="column odd"):
        od.mistakes(data=frame.assign(odd=[1, "a", 2.5]), library="polars")
    with pytest.raises(od.InputError, match="column 'old' must hold numbers"):
        od.mistakes(data=frame, where="old>=40")
    with pytest.raises(od.InputError, match="none of the actual classes"):
        od.mistakes(data=frame, baseline="old")
