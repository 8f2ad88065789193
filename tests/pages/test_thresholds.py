import numpy as np
import pytest
from render.reports import scored

import offdiag as od
from benchmarks.linkage import scored_pairs


def retype(field, text):
    field.press("Control+a")
    field.press_sequentially(text)


def shown_matrix(page):
    return [float(text.replace(",", "")) for text in page.locator(".slider b").all_inner_texts()]


def shown_threshold(page):
    return float(page.inner_text(".threshold dd").replace("flag nothing", "inf"))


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
        seen.add((shown_threshold(page), page.locator(".chart:visible .ring").first.get_attribute("cx")))
    assert len(seen) == 12


@pytest.mark.parametrize(
    "options",
    [{}, {"prevalence": 0.05}, {"require": "precision>=0.7"}, {"prevalence": 0.1, "require": "precision>=0.5"}],
)
def test_costs_move_the_matrix_to_the_cheapest_of_all_thresholds(visit, options):
    sweep = od.ThresholdSweep.compute(*scored())
    page = visit(sweep.report(fp=1, fn=5, **options))
    start = shown_matrix(page)
    for fp, fn in ((1, 1), (7, 2), (0.3, 11), (0, 1), (1, 0)):
        retype(page.get_by_label("A false alarm costs"), str(fp))
        retype(page.get_by_label("A miss costs"), str(fn))
        choice = sweep.cheapest(fp=fp, fn=fn, **options)
        assert float(page.inner_text(".cost dd").replace(",", "")) == pytest.approx(choice.value, rel=1e-5)
        if fp and fn:
            assert shown_matrix(page) == choice.matrix.to_array().ravel().tolist()
    retype(page.get_by_label("A miss costs"), "-1")
    assert page.locator(".complaint").is_visible()
    page.get_by_role("button", name="Reset the costs").click()
    assert shown_matrix(page) == start


def visible(page, selector):
    return [" ".join(text.split()) for text in page.locator(f"{selector}:visible").all_inner_texts()]


@pytest.mark.parametrize("first", [{"fp": 1, "fn": 5}, {}])
@pytest.mark.parametrize("kind", ["scores", "linkage"])
def test_everything_follows_the_costs(visit, browser, first, kind):
    pairs = scored_pairs(np.random.default_rng(0), 900, 3000)
    sweep = od.ThresholdSweep.compute(*scored()) if kind == "scores" else od.LinkageSweep.compute(*pairs)
    page, fresh = visit(sweep.report(**first)), visit(sweep.report(fp=1, fn=20))
    page.bring_to_front()
    retype(page.get_by_role("spinbutton").last, "20")
    page.get_by_role("slider").press("End")
    assert "not the chosen threshold" in visible(page, ".findings")[0]
    page.get_by_role("button", name="Back to the chosen").click()
    page.wait_for_url("**#costs=1%2C20")
    for shown in (page, visit(sweep.report(**first), "#costs=1,20")):
        if browser == "chromium":
            shown.emulate_media(media="print")
        assert visible(shown, ".findings li")[0] == visible(fresh, ".findings li")[0]
        assert visible(shown, ".listing table")[0] == visible(fresh, ".listing table")[0]
        assert visible(shown, ".slider dl") == visible(fresh, ".slider dl")
        dots = [each.locator(".chart:visible .chosen") for each in (shown, fresh)]
        assert [dots[0].nth(i).get_attribute("cx") for i in (0, 1)] == [
            dots[1].nth(i).get_attribute("cx") for i in (0, 1)
        ]
        heights = [
            float(point.split(",")[1]) for point in shown.locator(".priced polyline").get_attribute("points").split()
        ]
        assert float(dots[0].first.get_attribute("cy")[:-1]) == max(heights)
        assert " 5." not in visible(shown, ".chart")[0]


def test_precision_is_at_the_stated_prevalence(visit):
    report = od.ThresholdSweep.compute(*scored()).report(fp=1, fn=50, prevalence=0.01)
    precision = report.to_dict()["choice"]["metrics"]["precision"]["value"]
    assert f"precision at prevalence 0.01 {precision:.3f}" in visible(visit(report), ".slider dl")[0]


def test_a_long_threshold_stays_on_one_line(visit):
    sweep = od.ThresholdSweep.compute([0, 1, 1], 0.5 + np.arange(3) * 1e-15)
    value = visit(sweep.report(), viewport={"width": 390, "height": 800}).locator(".threshold dd")
    assert len(value.inner_text()) > 15
    assert value.bounding_box()["height"] < 30
