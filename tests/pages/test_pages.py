from pathlib import Path

import numpy as np
import pytest
from render.reports import EVERY_TYPE, ODD, labelled, matrix, odd_matrix, scored

import offdiag as od

only_chromium = pytest.mark.parametrize("browser", ["chromium"])
AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
PHONE = {"viewport": {"width": 360, "height": 700}}
LEAST_CONTRAST = """selector => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((c) => c / 255)
    .map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4))
    .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
  return Math.min(...[...document.querySelectorAll(selector)].map(getComputedStyle).map((style) => {
    const [ink, paper] = [light(style.color), light(style.backgroundColor)];
    return Math.max(ink / paper, paper / ink);
  }));
}"""


def patients():
    return od.ConfusionMatrix.from_counts([[50, 10], [5, 100]], labels=["no", "yes"]).report()


@pytest.mark.parametrize("name", EVERY_TYPE)
def test_every_page_loads_cleanly_and_fits_a_phone(visit, name):
    page = visit(EVERY_TYPE[name]().report(), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate(
        "[...document.querySelectorAll('.sortable .scroll')].every((e) => e.scrollWidth <= e.clientWidth)"
    )


def test_the_matrix_toggles_and_a_cell_explains_itself(visit):
    page = visit(patients())
    assert page.locator(".grid b").all_inner_texts() == ["50", "10", "5", "100"]
    page.get_by_role("button", name="Share of column").click()
    assert page.locator(".grid b").all_inner_texts() == ["91%", "9.1%", "9.1%", "91%"]
    assert "share of the column" in page.inner_text(".caption")
    page.get_by_text("false negative").click()
    assert page.inner_text(".detail").startswith("Actual yes, wrongly predicted as no (false negative): 5.")
    assert not page.locator(".detail li").count()


def test_a_cell_lists_the_rows_behind_it(visit):
    cm = od.ConfusionMatrix.compute(list("aabb"), list("abbb"), examples=["one", "two", "three", "four"])
    page = visit(cm.report())
    page.locator(".grid td button").nth(1).click()
    assert page.locator(".detail li").all_inner_texts() == ["two"]


def test_the_keyboard_reaches_everything(visit):
    page = visit(patients())

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "Tab", "Tab", "Enter")
    assert page.inner_text("[aria-pressed=true]") == "Share of row"
    press("Tab", "Tab", "Tab", "ArrowDown", "ArrowRight")
    assert "true positive" in page.inner_text(".detail")
    press("Tab", "Tab", "Enter")
    assert "Formula:" in page.inner_text("details[open]")


def test_the_class_table_sorts_and_filters(visit):
    sizes = np.arange(1, 31) ** 3
    cm = od.ConfusionMatrix.compute([f"c{k}" for k in range(30)], [f"c{k // 2}" for k in range(30)], counts=sizes)
    table = visit(cm.report()).locator(".sortable").last

    def column(place):
        return table.locator(f"tbody tr:visible > :nth-child({place})").all_inner_texts()

    table.get_by_role("button", name="items").click()
    assert column(2) == [f"{size:,}" for size in sizes]
    for _ in range(2):
        table.get_by_role("button", name="precision").click()
        assert column(5)[-15:] == ["undefined"] * 15
    for _ in range(2):
        table.get_by_role("button", name="class").first.press("Enter")
    table.get_by_label("Filter").fill("C2")
    assert column(1) == [f"c{k}" for k in (2, *range(29, 19, -1))]
    assert table.locator("output").inner_text() == "11 found"


def test_odd_labels_and_examples_stay_text(visit):
    page = visit(odd_matrix().report())
    names = page.locator(".grid tbody th > span").all_text_contents()
    assert sorted(names) == sorted(label.replace("\n", r"\n") for label in ODD)
    page.locator(".grid td button").first.click()
    assert page.locator(".detail li").first.inner_text().startswith("<img src=x")
    assert [
        page.locator(selector).count() for selector in ("script:not([type$=json])", "style", "img", "[onfocus]")
    ] == [1, 1, 0, 0]


@pytest.mark.parametrize(("scheme", "paper"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(20, 23, 28)")])
def test_text_has_contrast_in_both_schemes(visit, scheme, paper):
    page = visit(od.ConfusionMatrix.from_counts(np.arange(1, 226).reshape(15, 15)).report(), color_scheme=scheme)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper
    assert page.evaluate(LEAST_CONTRAST, "body, td:has([data-faces]), [aria-pressed=true]") >= 4.5


@only_chromium
def test_print_is_light_without_controls_and_fits_the_paper(visit):
    page = visit(matrix(100, 3000).report(), color_scheme="dark", viewport={"width": 718, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert not page.locator("input:visible, .modes:visible").count()
    assert page.locator(".sortable").last.locator("tbody tr:visible").count() == 25
    assert page.evaluate("document.documentElement.scrollWidth") <= 718


@pytest.mark.parametrize("name", EVERY_TYPE)
def test_an_accessibility_checker_finds_nothing(visit, name, browser):
    page = visit(EVERY_TYPE[name]().report(), color_scheme="dark" if browser == "firefox" else "light")
    page.evaluate(AXE.read_text())
    check = "axe.run({preload: false}).then((found) => found.violations.map((each) => [each.id, each.nodes[0].html]))"
    assert page.evaluate(check) == []
    if (names := page.locator(".named:visible")).count():
        names.last.click()
        assert page.evaluate(check) == []


def long_names(classes):
    return {k: f"a rather long name of a kind of dog, number {k}, with more" for k in range(classes)}


CLIPPED = """() => [...document.querySelectorAll(".grid th > span, .grid td, .grid td b")]
  .filter((each) => each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 3).length"""


def test_on_a_phone_nothing_is_clipped_and_scrolled_names_do_not_overlap(visit):
    cm = od.ConfusionMatrix.compute(*labelled(20), counts=np.full(600, 12_345))
    page = visit(cm.report(names=long_names(20)), viewport={"width": 390, "height": 1400})
    assert page.evaluate(CLIPPED) == 0
    page.locator(".grid .scroll").evaluate("(box) => { box.scrollLeft = 200; box.scrollIntoView(); }")
    on_top = """(cell) => { const box = cell.getBoundingClientRect();
      return cell.contains(document.elementFromPoint(box.right - 5, box.top + 5)); }"""
    assert page.locator(".grid .corner").evaluate(on_top)
    assert page.locator(".grid tbody th").first.evaluate(on_top)


@only_chromium
@pytest.mark.parametrize("count", [1, 12_345])
def test_twenty_classes_are_printed_whole(visit, count):
    cm = od.ConfusionMatrix.compute(*labelled(20), counts=np.full(600, count))
    page = visit(cm.report(names=long_names(20)), viewport={"width": 718, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") <= 718
    assert page.evaluate(CLIPPED) == 0


def test_the_meaning_of_a_cell_is_in_sight_and_current(visit):
    page = visit(matrix(20).report(), viewport={"width": 1280, "height": 800})
    page.locator(".grid td button").first.click()
    box = page.locator(".detail").bounding_box()
    assert 0 < box["y"] < 800 - box["height"]
    page.locator(".grid .empty button").first.click()
    assert page.inner_text(".detail").startswith("No item that is 0 was predicted as")


def test_a_filter_is_applied_on_coming_back_and_a_sort_shows_the_top(visit):
    page = visit(matrix(100, 3000).report())
    table = page.locator(".sortable").last
    table.locator(".scroll").evaluate("(box) => (box.scrollTop = 900)")
    table.get_by_role("button", name="recall").click()
    assert table.locator(".scroll").evaluate("(box) => box.scrollTop") == 0
    table.get_by_label("Filter").fill("7")
    page.wait_for_url("**filter*")
    rows, address = table.locator("tbody th").all_inner_texts(), page.url
    page.goto("about:blank")
    page.goto(address)
    assert rows[0] == "7"
    assert table.locator("tbody th").all_inner_texts() == rows
    assert table.get_by_label("Filter").input_value() == "7"


@only_chromium
def test_without_scripts_the_numbers_show_and_no_dead_controls(visit):
    page = visit(od.ThresholdSweep.compute(*scored(200)).report(), java_script_enabled=False)
    assert sum(map(int, page.locator(".slider b").all_inner_texts())) == 200
    assert not page.locator("input:visible, button:visible").count()
    page = visit(matrix(3, by=np.arange(600) % 2).report(), java_script_enabled=False)
    page.locator(".panel summary").first.click()
    assert "the rest" in page.locator(".panel").first.inner_text()
