import numpy as np
import pytest
from render.reports import EVERY_TYPE, ODD, matrix, odd_matrix, scored

import offdiag as od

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


def shown_matrix(page):
    return [float(text.replace(",", "")) for text in page.locator(".slider b").all_inner_texts()]


def shown_threshold(page):
    return float(page.inner_text(".threshold").replace("flag nothing", "inf"))


@pytest.mark.parametrize("name", EVERY_TYPE)
def test_every_page_loads_cleanly_and_fits_a_phone(visit, name):
    page = visit(EVERY_TYPE[name]().report(), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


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

    press("Tab", "Tab", "Enter")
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
        table.get_by_role("button", name="class").press("Enter")
    table.get_by_label("Filter").fill("C2")
    assert column(1) == [f"c{k}" for k in (*range(29, 19, -1), 2)]
    assert table.locator("output").inner_text() == "11 of 30 rows"


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_the_slider_is_exact_wherever_it_stands(visit, dtype):
    actual, scores = scored()
    scores = scores.astype(dtype)
    sweep = od.ThresholdSweep.compute(actual, scores)
    page = visit(sweep.report(fp=1, fn=5))
    slider, seen = page.get_by_role("slider"), set()
    assert shown_matrix(page) == sweep.cheapest(fp=1, fn=5).matrix.to_array().ravel().tolist()
    for key in ("ArrowRight", "Home", "ArrowRight", *["PageUp"] * 8, "End"):
        slider.press(key)
        flagged = scores >= np.dtype(dtype).type(shown_threshold(page))
        assert shown_matrix(page) == np.bincount(2 * actual + flagged, minlength=4).tolist()
        seen.add((shown_threshold(page), page.locator(".ring").first.get_attribute("cx")))
    assert len(seen) == 12


@pytest.mark.parametrize("options", [{}, {"prevalence": 0.05}, {"require": "precision>=0.7"}])
def test_costs_move_the_matrix_to_the_cheapest_of_all_thresholds(visit, options):
    sweep = od.ThresholdSweep.compute(*scored())
    page = visit(sweep.report(fp=1, fn=5, **options))
    start = shown_matrix(page)
    for fp, fn in ((1, 1), (7, 2), (0.3, 11), (0, 1), (1, 0)):
        page.get_by_label("A false alarm costs").fill(str(fp))
        page.get_by_label("A miss costs").fill(str(fn))
        choice = sweep.cheapest(fp=fp, fn=fn, **options)
        assert float(page.inner_text(".cost").replace(",", "")) == pytest.approx(choice.value, rel=1e-5)
        if fp and fn:
            assert shown_matrix(page) == choice.matrix.to_array().ravel().tolist()
    page.get_by_label("A miss costs").fill("-1")
    assert page.inner_text(".cost") == "needs both costs"
    page.get_by_role("button", name="Back to the chosen").click()
    assert shown_matrix(page) == start


def test_odd_labels_and_examples_stay_text(visit):
    page = visit(odd_matrix().report())
    names = page.locator(".grid tbody th span").all_text_contents()
    assert sorted(names) == sorted(label.replace("\n", r"\n") for label in ODD)
    page.locator(".grid td button").first.click()
    assert page.locator(".detail li").first.inner_text().startswith("<img src=x")
    assert [page.locator(selector).count() for selector in ("script", "style", "img", "[onfocus]")] == [1, 1, 0, 0]


@pytest.mark.parametrize(("scheme", "paper"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(20, 23, 28)")])
def test_text_has_contrast_in_both_schemes(visit, scheme, paper):
    page = visit(od.ConfusionMatrix.from_counts(np.arange(1, 226).reshape(15, 15)).report(), color_scheme=scheme)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper
    assert page.evaluate(LEAST_CONTRAST, "body, td:has(button), [aria-pressed=true]") >= 4.5


def test_print_is_light_without_controls_and_fits_the_paper(visit):
    page = visit(matrix(100, 3000).report(), color_scheme="dark", viewport={"width": 718, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert not page.locator("input:visible, .modes:visible").count()
    assert page.locator(".sortable").last.locator("tbody tr:visible").count() == 25
    assert page.evaluate("document.documentElement.scrollWidth") <= 718


def test_without_scripts_the_numbers_show_and_no_dead_controls(visit):
    page = visit(od.ThresholdSweep.compute(*scored(200)).report(), java_script_enabled=False)
    assert sum(shown_matrix(page)) == 200
    assert not page.locator("input:visible").count()
