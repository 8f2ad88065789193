import numpy as np
import pytest
from render.reports import EVERY_TYPE, labelled, matrix, odd_matrix, scored

import offdiag as od
from offdiag.kinds.matrix import page as matrix_page

RANDOM = np.random.default_rng(0)
ACTUAL = np.arange(50_000) % 1000
PREDICTED = np.where(RANDOM.random(50_000) < 0.7, ACTUAL, (ACTUAL + RANDOM.geometric(0.1, 50_000)) % 1000)
LARGE = od.ConfusionMatrix.compute(ACTUAL, PREDICTED)
REPORT = LARGE.report(names={k: f"kind {k}" for k in range(1000)})


def rows(table):
    return [text.split("\t") for text in table.locator("tbody tr").all_inner_texts()]


def test_every_class_opens_to_its_row_and_its_column(visit):
    page = visit(REPORT)
    page.get_by_label("Open by name").fill("kind 77")
    page.keyboard.press("Enter")
    taken_for, taken_from = (rows(page.locator(".sides table").nth(side)) for side in (0, 1))
    dense = LARGE.to_array()
    for found, counts in ((taken_for, dense[77]), (taken_from, dense[:, 77])):
        assert {name: int(count) for name, count, _ in found} == {
            f"kind {k}": counts[k] for k in np.flatnonzero(counts)
        }
    page.locator(".sides .named").nth(1).click()
    assert page.inner_text("dialog h2") == f"class {taken_for[1][0]}"
    assert visit(REPORT, page.url[page.url.index("#") :]).inner_text("dialog") == page.inner_text("dialog")
    page.bring_to_front()
    page.evaluate("history.back()")
    page.get_by_role("heading", name="class kind 77").wait_for()
    page.keyboard.press("Escape")
    page.locator("dialog").wait_for(state="hidden")


def test_the_filter_finds_the_errors_of_any_class(visit):
    table = visit(REPORT).locator(".errors")
    table.get_by_label("Filter").fill("kind 981")
    assert sum(int(row[2]) for row in rows(table)) == np.sum((ACTUAL == 981) ^ (PREDICTED == 981))


def test_the_whole_matrix_zooms_to_its_cells(visit):
    page = visit(REPORT, "#open=class:kind+5")
    page.get_by_role("button", name="Show it in the whole matrix").click()
    right = f"Actual kind 5, rightly predicted as kind 5: {LARGE.to_array()[5, 5]}."
    assert page.inner_text(".atlas .detail").startswith(right)
    canvas = page.locator("canvas")
    near = canvas.evaluate("(canvas) => canvas.toDataURL()")
    canvas.press("ArrowRight")
    assert "kind 5" in page.inner_text(".atlas .detail")
    assert not page.inner_text(".atlas .detail").startswith(right)
    page.get_by_role("button", name="Show all").click()
    assert canvas.evaluate("(canvas) => canvas.toDataURL()") != near
    canvas.click(position={"x": 100, "y": 100})
    assert page.inner_text(".atlas .detail").startswith("Actual kind")


def test_past_the_limit_the_page_says_so(visit, monkeypatch):
    monkeypatch.setattr(matrix_page, "MOST_CELLS", 50)
    assert "the 50 largest of the" in visit(matrix(100, 3000).report()).inner_text(".atlas")


def test_every_group_opens_to_its_matrix_and_its_difference(visit):
    actual, predicted = labelled(3, 3000)
    site = np.arange(3000) // 100
    predicted[site == 17] = 0
    cm = od.ConfusionMatrix.compute(actual, predicted, by={"site": site})
    page = visit(cm.report())
    assert "17 is worse than" in page.inner_text(".findings")
    assert page.locator(".sortable").last.locator(".named").count() == page.locator(".intervals .named").count() == 30
    page.locator(".sortable .named[data-family=group]").first.click()
    assert (
        list(map(int, page.locator("dialog .grid").first.locator("b").all_inner_texts()))
        == cm.groups[17].to_array().ravel().tolist()
    )
    here, rest = (np.mean((actual == predicted)[side]) for side in (site == 17, site != 17))
    assert rows(page.locator("dialog table").first)[0][1:4] == [f"{here:.3f}", f"{rest:.3f}", f"{here - rest:+.3f}"]


@pytest.mark.parametrize(("name", "family"), [("slices", "slice"), ("periods", "group"), ("comparison", "model")])
def test_slices_periods_and_models_open_to_a_matrix(visit, name, family):
    page = visit(EVERY_TYPE[name]().report())
    page.locator(f".named[data-family={family}]").first.click()
    assert page.locator("dialog .grid").first.is_visible()


def test_a_comparison_lists_the_classes_with_the_losses_first(visit):
    actual = np.arange(10_000) % 100
    old, new = (
        np.where(RANDOM.random(10_000) < recall, actual, actual ^ 1)
        for recall in (0.85, np.where(actual == 63, 0.41, 0.86))
    )
    report = od.compare(actual, {"old": old, "new": new}).report()
    assert "by more than chance explains, for 63 (" in " ".join(str(report).split())
    page = visit(report)
    page.locator("section", has_text="losses first").locator(".named").first.click()
    assert page.inner_text("dialog h2") == "class 63"
    assert [text[:4] for text in page.locator(".sides caption").all_inner_texts()] == ["old:", "old:", "new:", "new:"]


def test_ties_are_said_and_labels_read_as_labels(visit):
    page = visit(od.MultilabelConfusion.compute([{72}, {18}, {0}, {72}], [{0}, set(), {0}, {0}]).report())
    assert "2 labels tie as the weakest" in page.inner_text(".findings")
    assert 'The label "72" was missed, and "0" wrongly given' in page.inner_text(".findings")


def test_odd_names_open_as_text(visit):
    page = visit(odd_matrix().report())
    for name in page.locator(".sortable .named").all():
        name.click()
        assert page.locator("dialog h2").text_content() == f"class {name.text_content()}"
        assert page.locator(".sides table").count() == 2
        page.get_by_role("button", name="Close").click()


def test_groups_of_models_and_of_scores_open_to_matrices(visit):
    by, (actual, scores) = np.arange(600) % 2, scored(600)
    models = od.compare(actual, {"a": scores > 0.5, "b": scores > 0.7}, by=by)
    for result, matrices in ((models, 4), (od.ThresholdSweep.compute(actual, scores, by=by), 2)):
        assert visit(result.report(), "#open=group:1").locator("dialog .grid").count() == matrices


@pytest.mark.parametrize("browser", ["chromium"])
def test_what_is_open_is_printed_from_its_top(visit):
    page = visit(matrix(10, by=np.arange(600) % 7).report(), "#open=group:1")
    page.emulate_media(media="print")
    header, table = (page.locator(f"dialog {part}").first.bounding_box() for part in ("header", "table"))
    assert 0 <= header["y"] <= table["y"] - header["height"]
