"""What holds for a result of every kind, and for every option."""

import copy
import pickle
from contextlib import suppress

import numpy as np
import pytest
from laws.samples import COLUMN_OPTIONS, ROWS, TABLE, Kind, every_design, every_kind

import offdiag as od
from offdiag.options import AnyOptions, declared


def rows_where(name, holds):
    return [row for row in range(ROWS) if holds(TABLE[name][row])]


@every_kind
@every_design
def test_it_pickles_and_saves_after_use(kind, design, tmp_path):
    result = kind.of_columns(**design)
    for format in ("text", "json", "markdown", "csv", "latex"):
        assert result.report().render(format)
    result.save(tmp_path / "counts.json")
    for again in (pickle.loads(pickle.dumps(result)), copy.deepcopy(result), od.load(tmp_path / "counts.json")):
        kind.assert_alike(again, result)
        assert hash(again) == hash(result)


@every_kind
def test_it_has_a_page_and_its_pictures(kind, tmp_path):
    report = kind.of_columns(**COLUMN_OPTIONS).report()
    assert report.render("html").startswith("<!doctype")
    for plot in report.plots:
        report.save(tmp_path / f"{plot}.svg", kind=plot)
        assert (tmp_path / f"{plot}.svg").stat().st_size


@every_kind
def test_an_accumulator_pickles_after_use(kind):
    running = od.Accumulator(kind.type)
    sides, columns = kind.arguments(TABLE.get, COLUMN_OPTIONS)
    running.update(*sides, **columns)
    kind.estimates(running.compute())
    kind.assert_alike(pickle.loads(pickle.dumps(running)).compute(), kind.of_columns(**COLUMN_OPTIONS))


@every_kind
def test_it_is_unequal_to_other_items(kind):
    assert kind.of_rows(range(1, ROWS)) != kind.of_columns()
    assert kind.of_columns(weights="w") != kind.of_columns()


@every_kind
@every_design
def test_it_keeps_no_view_of_its_input(kind, design):
    arrays = {name: np.array(column) for name, column in TABLE.items()}
    result = kind.of_columns(arrays.get, **design)
    for array in arrays.values():
        array[:] = array[0]
    kind.assert_alike(result, kind.of_columns(**design))


@every_kind
def test_a_group_is_its_own_rows_with_their_design(kind):
    design = {"weights": "w", "cluster": "patient"}
    groups = kind.of_columns(by="site", **design).groups
    assert list(groups) == [0, 1, 2]
    for site, group in groups.items():
        kind.assert_alike(group, kind.of_rows(rows_where("site", site.__eq__), **design))


@every_kind
@every_design
def test_a_member_is_its_model_alone_with_the_design(kind, design):
    if kind.compares:
        alone = Kind(kind.type._member)
        compared = kind.of_columns(**design)
        alone.assert_alike(compared["new"], alone.of_columns(**design))
        new, old = (compared[name].score(kind.sample.metric) for name in ("new", "old"))
        assert compared.difference(kind.sample.metric).value == pytest.approx(new - old)


@every_kind
def test_counts_are_repeated_rows(kind):
    kind.assert_alike(kind.of_columns(counts="times"), kind.of_rows(np.repeat(range(ROWS), TABLE["times"])))


@every_kind
def test_whole_weights_give_the_values_of_repeated_rows(kind):
    weighted, repeated = (kind.estimates(kind.of_columns(**{name: "times"})) for name in ("weights", "counts"))
    assert [each.value for each in weighted] == pytest.approx([each.value for each in repeated])


@every_kind
def test_copies_of_a_subject_add_no_certainty(kind):
    rows = np.tile(range(ROWS), 25)
    independent, by_subject = kind.estimates(kind.of_rows(rows)), kind.estimates(kind.of_rows(rows, cluster="patient"))
    for narrow, wide in zip(independent, by_subject, strict=True):
        assert wide.value == pytest.approx(narrow.value)
        assert wide.high - wide.low > 2 * (narrow.high - narrow.low) or "too biased" in wide.reason


@every_kind
def test_missing_values_are_refused_or_set_aside(kind):
    with pytest.raises(od.InputError, match="10 rows, first at row 4"):
        kind.of_columns(by="holes")
    dropped = kind.of_columns(by="holes", missing="drop")
    kept = kind.of_rows(rows_where("holes", lambda value: value is not None), by="holes")
    assert (dropped.n, dropped.set_aside.missing) == (ROWS - 10, 10)
    assert kind.estimates(dropped) == kind.estimates(kept)


@every_kind
def test_ignored_labels_are_set_aside(kind):
    if (label := kind.sample.ignorable) is None:
        result = kind.of_columns(lambda name: TABLE["truth" if name == "sick" else name], ignore=(label := 2))
    else:
        result = kind.of_columns(ignore=label)
    ignored = 0 if kind.predicts == "classes" else TABLE["entity" if kind.predicts == "id" else "truth"].count(label)
    assert (result.n, result.set_aside.ignored) == (ROWS - ignored, ignored)
    assert kind.estimates(result)[0].value != kind.estimates(kind.of_columns())[0].value


@every_kind
@pytest.mark.parametrize("option", [*declared(AnyOptions), "weigths"])
def test_an_option_is_read_or_refused_in_words(kind, option):
    """No kind passes over an option, so nonsense in any of them is an error."""
    if option in ("ignore", "abstain", "noise"):  # any value is a label that these may name
        with suppress(od.InputError):
            assert kind.of_columns(**{option: 1 if kind.predicts != "classes" else "a"}) != kind.of_columns()
        return
    if (option, kind.predicts) == ("id", "id"):  # only clusters that come by item are matched with it
        return
    sides, _ = kind.arguments(TABLE.get, {})
    sides = sides[:1] if option == "scores" and "score" in kind.predicts else sides  # it is their second argument
    with pytest.raises(od.InputError):
        kind.compute(*sides, **{option: [["no"], ["sense"]] if option != "positive" else "nonsense"})


@every_kind
@pytest.mark.parametrize("method", ["wilson", "exact", "resample"])
@pytest.mark.parametrize("design", [{"by": "site"}, COLUMN_OPTIONS], ids=["independent", "all"])
def test_a_method_is_honoured_or_refused(kind, method, design):
    result, metric = kind.of_columns(**design), kind.sample.metric
    routes = (
        [lambda: result.intervals(metric, method=method).values()]
        if kind.compares
        else [
            lambda: [result.interval(metric, method=method)],
            lambda: result.groups.intervals(metric, method=method).values(),
        ]
    )
    for estimates in routes:
        if method == "resample":
            assert {estimate.method for estimate in estimates()} <= {
                "dirichlet",
                "jackknife",
                "subject jackknife",
                None,
            }
        else:  # none of the samples' metrics is a share
            with pytest.raises(od.InputError, match=f"The {method} interval"):
                estimates()


@every_kind
@every_design
def test_saved_size_follows_the_cells(kind, design):
    if not kind.type._kind.reader.keeps_items:
        once, often = (len(kind.of_rows(np.tile(range(ROWS), n), **design).to_json()) for n in (1, 30))
        assert often < 1.5 * once
