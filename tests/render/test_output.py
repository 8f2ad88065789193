import pytest
from render.reports import matrix

import offdiag as od
from offdiag.cli.output import Output


def test_each_option_changes_the_picture_and_nothing_else_does(tmp_path):
    report, drawn = matrix(4).report(), []
    for options in ({}, {}, {"plot": "classes"}, {"normalize": "all"}, {"most": 2}):
        assert Output(output=tmp_path / "a.pdf", **options).emit(report) == 0
        drawn.append((tmp_path / "a.pdf").read_bytes())
    assert drawn[0] == drawn[1]
    assert len(set(drawn)) == 4


def test_a_page_can_go_to_standard_output(capsys):
    Output(format="html").emit(matrix(2).report())
    assert capsys.readouterr().out.startswith("<!doctype html>")


@pytest.mark.parametrize(
    ("name", "options"), [(None, {"format": "png"}), (None, {"plot": "matrix"}), ("a.md", {"most": 3})]
)
def test_a_picture_needs_a_picture_file(tmp_path, name, options):
    with pytest.raises(od.InputError, match=r"(?i)png"):
        Output(output=name and tmp_path / name, **options).emit(matrix(2).report())
    assert not list(tmp_path.iterdir())
