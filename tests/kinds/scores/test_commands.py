"""`offdiag threshold`, and the options of `report` and `compare` for scores and costs."""

import json
import re
from pathlib import Path

import pytest

from offdiag.cli.main import run

FILES = {
    "s.csv": "truth,score,old,site\n1,0.9,0.2,a\n0,0.6,0.3,a\n1,0.3123456789,0.4,b\n0,0.2,0.5,b\n0,0.1,0.1,b\n",
    "logits.csv": "truth,logit\n1,2.5\n1,-1.5e-7\n0,-3\n",
    "classes.csv": "truth,p_b,p_a\na,0.4,0.6\nb,0.3,0.7\nb,0.9,0.1\n",
    "costs.csv": ",a,b\na,0,1\nb,5,0\n",
}


@pytest.fixture
def offdiag(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    return lambda line: (run(line.split()), *capsys.readouterr())


def as_json(offdiag, line):
    status, out, err = offdiag(f"{line} --format json")
    assert (status, err) == (0, "")
    return json.loads(out, parse_constant=pytest.fail)


def test_the_cheapest_threshold(offdiag):
    found = as_json(offdiag, "threshold s.csv --fp-cost 1 --fn-cost 5 --by site")
    assert found["metrics"]["roc_auc"]["value"] == pytest.approx(5 / 6)
    assert (found["choice"]["threshold"], found["choice"]["value"]) == (0.3123456789, 1)
    assert found["choice"]["savings"] == {"0.5": 5, "always": 2, "never": 9}
    assert set(found["curves"]) == {"roc", "precision_recall", "det", "gain", "decision"}


@pytest.mark.parametrize(("file", "column"), [("s.csv", "score"), ("logits.csv", "logit")])
def test_the_printed_threshold_pasted_back(offdiag, file, column):
    printed = re.search(r"Use the threshold (\S+):", offdiag(f"threshold {file}")[1])[1]
    pasted = as_json(offdiag, f"report {file} --score {column} --threshold {printed}")
    assert pasted["cells"] == as_json(offdiag, f"threshold {file}")["choice"]["cells"]


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "csv"])
def test_formats(offdiag, form):
    for line in ("threshold s.csv", "threshold classes.csv --costs costs.csv", "compare s.csv --score old,score"):
        status, out, err = offdiag(f"{line} --format {form}")
        assert (status, err, bool(out)) == (0, "", True)


def test_an_unmet_requirement_fails(offdiag):
    status, out, _ = offdiag("threshold s.csv --best recall --require precision>=0.9 --require recall>=0.9")
    assert status == 1
    assert "No threshold gives" in out


def test_class_scores_with_costs(offdiag):
    decided = as_json(offdiag, "threshold classes.csv --scores p_* --costs costs.csv")["choice"]
    assert (decided["metrics"]["cost"]["value"], decided["savings"]) == (1, {"likeliest": 4})
    assert as_json(offdiag, "report classes.csv --costs costs.csv")["metrics"]["cost"]["value"] == 5


def test_compare(offdiag):
    status, out, _ = offdiag("compare s.csv --score old,score")
    assert status == 0
    assert "0.833" in out
    assert "0.500" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("threshold s.csv --fp-cost 1", "--fn-cost"),
        ("threshold s.csv --prevalence 0.1", "--fp-cost"),
        ("threshold s.csv --fp-cost 1 --fn-cost 1 --best f1", "not by both"),
        ("threshold classes.csv --score p_a", "--positive"),
        ("report s.csv --score score", "--threshold"),
    ],
)
def test_bad_requests(offdiag, line, message):
    status, out, err = offdiag(line)
    assert (status, out) == (2, "")
    assert message in err
