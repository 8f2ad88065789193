"""What can be checked of pages without a browser."""

import re

import numpy as np
import pytest
from render.reports import EVERY_TYPE, matrix, odd_matrix

import offdiag as od
from offdiag.render.figures import View


@pytest.mark.parametrize("name", EVERY_TYPE)
def test_every_type_has_a_page_that_opens_with_findings_and_a_small_fragment(name):
    subject = EVERY_TYPE[name]()
    page, fragment = subject.report().render("html"), subject._repr_html_()
    assert re.search("<h2>(.*?)</h2>", page)[1] == "Findings"
    assert not re.search(r"https?:|@import|url\(|\bnan\b", page, re.IGNORECASE)
    assert len(fragment) < 40_000
    assert not re.search("<script|<button|<input", fragment)


def test_a_fragments_style_reaches_nothing_else():
    style = re.search("<style>(.*)</style>", matrix(3)._repr_html_(), re.DOTALL)[1]
    selectors = ",".join(re.findall(r"([^{}]+)\{", re.sub(r"/\*.*?\*/", "", style))).split(",")
    assert all(selector.strip().startswith(".offdiag") for selector in selectors)


def test_odd_labels_are_escaped_in_a_fragment():
    assert "<script" not in odd_matrix()._repr_html_()
    assert "&lt;script&gt;" in odd_matrix()._repr_html_()


def test_a_thousand_classes_make_a_small_page():
    names = {k: f"the class with the number {k}" for k in range(1000)}
    report = matrix(1000, 50_000, examples=np.arange(50_000)).report(names=names, level=None)
    assert len(report.render("html").encode()) < 1_000_000


def test_a_failed_requirement_is_the_first_finding():
    assert re.search("<li[^>]*>(.*?)</li>", matrix(2).report(require="recall>0.99").render("html"))[1].startswith(
        "FAILED"
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda: od.ConfusionMatrix.compute([], []),
        lambda: od.ConfusionMatrix.compute([0, 0], [0, 0], by=["a", "b"]),
        lambda: od.ContingencyTable.compute([], []),
        lambda: od.ContingencyTable.compute(range(50), range(50)),
        lambda: od.ThresholdSweep.compute([1, 1], [0.2, 0.3]),
        lambda: od.ThresholdSweep.compute([1, 0], [0.3, 0.3]),
        lambda: od.ThresholdSweep.compute([1, 0, 1], [1e300, -1e300, 0], weights=[0.1, 0.2, 0.3]),
        lambda: od.compare([0, 1], {"a": [0, 1], "b": [0, 1]}),
    ],
)
def test_degenerate_input_still_makes_a_page(make):
    assert make().report().render("html").endswith("</html>")
    make()._repr_html_()


def test_the_catalogue_has_a_page_but_no_picture(tmp_path):
    assert "sensitivity" in od.explain(full=True).render("html")
    with pytest.raises(od.InputError, match="no picture"):
        od.explain().save(tmp_path / "a.png")


def test_a_picture_draws_the_largest_errors():
    actual, predicted = [*range(1, 11), *range(20, 40, 2)], [*[0] * 10, *range(21, 40, 2)]
    cm = od.ConfusionMatrix.compute(actual, predicted, counts=[*range(91, 101), *[1] * 10])
    drawn = cm.report()._document.figures["matrix"](View()).rows
    assert set(map(str, range(11))) <= set(drawn)
