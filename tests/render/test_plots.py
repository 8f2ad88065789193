import itertools
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from render.reports import EVERY_TYPE, labelled, matrix, odd_matrix, scored

import offdiag as od


@pytest.fixture(autouse=True)
def _closed():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def axes(**options):
    figure = Figure(**options)
    FigureCanvasAgg(figure)
    return figure.subplots()


def texts(ax):
    return [" ".join(text.get_text().split()) for text in ax.texts]


def rows(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def at(ax, row, column):
    """What is written in one cell, from the top."""
    near = [t for t in ax.texts[:-1] if np.abs(np.subtract(t.get_position(), (column, row))).max() < 0.5]
    return [text.get_text() for text in sorted(near, key=lambda text: text.get_position()[1])]


def contrast(*colours):
    channels = np.array([to_rgb(colour) for colour in colours])
    linear = np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)
    low, high = sorted(linear @ [0.2126, 0.7152, 0.0722])
    return (high + 0.05) / (low + 0.05)


@pytest.mark.parametrize("name", EVERY_TYPE)
def test_every_type_draws_each_of_its_kinds_on_the_given_axes(name):
    subject = EVERY_TYPE[name]()
    ax, report = axes(), subject.report()
    assert subject.plot(ax) is ax
    for kind in report.plots[1:]:
        assert report.plot(axes(), kind=kind).get_title("left")


def test_a_binary_matrix_names_its_axes_cells_and_margins():
    ax = od.ConfusionMatrix.from_counts([[50, 10], [5, 100]], labels=["no", "yes"]).plot()
    assert (ax.get_ylabel(), ax.get_xlabel(), rows(ax)) == ("Actual", "Predicted", ["no", "yes", "precision"])
    assert at(ax, 0, 1) == ["false positive", "10", "17%"]
    assert at(ax, 1, 0) == ["false negative", "5", "4.8%"]
    assert texts(ax)[-5:-1] == ["83%", "95%", "91%", "91%"]


@pytest.mark.parametrize(("normalize", "share"), [("actual", "25%"), ("predicted", "20%"), ("all", "10%")])
def test_normalize(normalize, share):
    cm = od.ConfusionMatrix.from_counts([[3, 1], [2, 4]], labels=["a", "b"])
    assert at(cm.plot(axes(), normalize=normalize), 0, 1) == [share, "1"]


def test_a_whole_weight_has_no_decimals():
    assert at(od.ConfusionMatrix.compute(["a", "b"], ["a", "b"], weights=[123.0, 0.5]).plot(axes()), 0, 0)[0] == "123"


@pytest.mark.parametrize("cmap", [None, "viridis", "jet", "gray", "coolwarm", "Wistia", ("Greens", "RdPu")])
def test_cell_text_has_contrast_in_any_colour_map(cmap):
    ax = od.ConfusionMatrix.from_counts(np.arange(1, 37).reshape(6, 6)).plot(axes(), cmap=cmap)
    colours = ax.collections[0].get_facecolor().reshape(6, 6, 4)
    for text in ax.texts[:72]:
        column, row = np.round(text.get_position()).astype(int)
        assert contrast(text.get_color(), colours[row, column]) >= 4.5


def test_a_strong_diagonal_does_not_pale_the_errors():
    weak, strong = (
        od.ConfusionMatrix.from_counts([[size, 4], [1, size]]).plot(axes()).collections[0].get_facecolor()
        for size in (5, 5_000_000)
    )
    assert (weak[1:3] == strong[1:3]).all()
    assert contrast(strong[1], strong[2]) > 2


@pytest.mark.parametrize(("classes", "length"), [(2, 55), (5, 12), (20, 40), (60, 9)])
def test_labels_neither_collide_nor_leave_the_figure(classes, length):
    ax = matrix(classes).plot(names={k: f"{k}".ljust(length, "W") for k in range(classes)})
    ax.figure.draw_without_rendering()
    top = ax.get_xticklabels()
    if angle := top[0].get_rotation():
        gap = np.diff(ax.transData.transform([(0, 0), (1, 0)])[:, 0]) * 72 / ax.figure.dpi
        assert gap * np.sin(np.radians(angle)) > 1.2 * top[0].get_fontsize()
    upright = [*ax.get_yticklabels(), *ax.texts, ax.xaxis.label, ax.yaxis.label, *(() if angle else top)]
    boxes = [text.get_window_extent().padded(-1) for text in upright]
    assert not any(one.overlaps(other) for one, other in itertools.combinations(boxes, 2))
    assert all(
        ax.figure.bbox.contains(*corner) for text in upright + top for corner in text.get_window_extent().corners()
    )


@pytest.mark.parametrize("name", ["matrix", "sweep", "comparison"])
def test_a_plain_subplot_has_room_for_all_that_stands_around_it(name):
    ax = EVERY_TYPE[name]().plot(axes())
    assert all(ax.figure.bbox.contains(*corner) for corner in ax.get_tightbbox().corners())


def test_many_classes_show_the_confused_ones_side_by_side_and_say_what_is_left_out():
    actual, predicted = labelled(1000, 30_000)
    order = np.random.default_rng(0).permutation(1000)
    ax = od.ConfusionMatrix.compute(order[actual], order[predicted]).plot(axes(figsize=(9, 9)), kind="matrix")
    drawn = np.argsort(order)[[int(name) for name in rows(ax)[:-1]]]
    assert (drawn[::2] ^ 1 == drawn[1::2]).all()
    wrong = actual != predicted
    hidden = wrong & ~(np.isin(actual, drawn) & np.isin(predicted, drawn))
    assert f"Not shown: 980 classes, and {hidden.sum():,} of the {wrong.sum():,} errors" in texts(ax)[-1]
    assert len(ax.get_children()) < 250


def test_the_overview_has_a_dot_for_each_occupied_cell_and_no_more():
    cm = matrix(20_000, 40_000)
    assert len(cm.plot(axes(), kind="overview").collections[0].get_paths()) == len(cm.cells())


def test_the_difference_matches_classes_by_value():
    new = od.ConfusionMatrix.from_counts([[8, 2], [0, 5]], labels=["a", "b"])
    old = od.ConfusionMatrix.from_counts([[3, 1, 1], [4, 6, 0], [0, 0, 0]], labels=["b", "a", "c"])
    ax = new.plot(axes(), minus=old)
    assert [at(ax, *place) for place in ((0, 0), (0, 1), (1, 2))] == [["+2"], ["\N{MINUS SIGN}2"], ["\N{MINUS SIGN}1"]]
    assert at(new.plot(axes(), minus=old, normalize="actual"), 1, 1) == ["+40"]


def test_the_matched_table_blames_the_split_and_the_merge():
    ax = od.ContingencyTable.compute(list("aaaaabbc"), list("xxxyyzzz")).plot(axes())
    assert [label.get_text() for label in ax.get_xticklabels()] == ["x", "y", "z", "splits"]
    assert texts(ax)[-7:-1] == ["100%", "0%", "0%", "0%", "0%", "100%"]


@pytest.mark.parametrize("options", [{}, {"noise": 0}, {"within": np.arange(900) % 2, "noise": 0}])
def test_many_clusters_are_cut_to_the_worst(options):
    ax = od.ContingencyTable.compute(*labelled(300, 900), **options).plot(axes(), kind="table", most=8)
    assert len(rows(ax)) <= 9
    assert "Not shown" in texts(ax)[-1]


def test_curves_mark_the_chosen_threshold():
    choice = od.ThresholdSweep.compute(*scored(300)).cheapest(fp=1, fn=5)
    report = choice.report(level=None)
    cost, roc = (report.plot(axes(), kind=kind).lines[-1].get_xydata()[0] for kind in ("cost", "roc"))
    assert cost.tolist() == [choice.threshold, choice.value]
    assert roc.tolist() == [choice.matrix.false_positive_rate, choice.matrix.recall]


def test_groups_are_drawn_with_their_own_intervals():
    groups = matrix(4, by=np.arange(600) % 3).groups
    ax = groups.plot(axes(), kind="groups")
    expected = [[e.low, e.high] for e in groups.intervals("accuracy").values()]
    assert [bar[:, 0].tolist() for bar in ax.collections[0].get_segments()] == expected


def test_odd_labels_stay_text(tmp_path):
    ax = odd_matrix().plot()
    ax.figure.draw_without_rendering()
    assert {"$$", r"$\frac$", r"line\nbreak"} <= set(rows(ax))
    assert {"猫猫猫", r"\u732b" * 3} & set(rows(ax))
    odd_matrix().report(level=None).save(tmp_path / "odd.svg")
    assert not [node for node in ElementTree.parse(tmp_path / "odd.svg").iter() if "script" in node.tag]


@pytest.mark.parametrize(
    ("actual", "predicted"), [(["a"], ["a"]), ([0, 0], [0, 0]), (range(30), range(30)), (range(30), [0] * 30)]
)
def test_degenerate_matrices_draw(actual, predicted):
    cm = od.ConfusionMatrix.compute(list(actual), list(predicted))
    for options in ({}, {"normalize": "predicted"}, {"kind": "overview"}, {"minus": cm}, {"kind": "matrix", "most": 2}):
        cm.plot(axes(), level=None, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "roc"}, "The kinds are 'matrix', 'overview', 'classes'"),
        ({"kind": "classes", "normalize": "all"}, "does not take normalize"),
        ({"kind": "overview", "minus": matrix(4)}, "does not take minus"),
        ({"normalize": "true"}, "normalize must be"),
        ({"most": 0}, "most must be"),
        ({"most": 500}, "overview"),
        ({"minus": [[1]]}, "must be a ConfusionMatrix"),
        ({"cmap": "no such"}, "cmap must be"),
    ],
)
def test_options_that_cannot_apply_are_refused(options, message):
    with pytest.raises(od.InputError, match=message):
        matrix(4).plot(axes(), **options)


def test_drawing_leaves_the_settings_alone():
    matrix(2).plot()  # pyplot settles its backend on first use
    before = dict(matplotlib.rcParams)
    odd_matrix().plot()
    assert dict(matplotlib.rcParams) == before


def test_libraries_load_only_when_needed_and_saving_needs_no_pyplot(tmp_path):
    script = """
import sys, offdiag as od
report = od.ConfusionMatrix.from_counts([[5, 1], [2, 7]]).report()
str(report), report.render("json")
assert not {"matplotlib", "jinja2"} & sys.modules.keys()
report.save("a.html")
assert "matplotlib" not in sys.modules
import matplotlib
before = dict(dict.items(matplotlib.rcParams))
for name in ("a.png", "a.svg", "a.pdf"):
    report.save(name)
assert "matplotlib.pyplot" not in sys.modules and before == dict(dict.items(matplotlib.rcParams))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    starts = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF", "html": b"<!doctype"}
    assert all((tmp_path / f"a.{end}").read_bytes().startswith(start) for end, start in starts.items())
