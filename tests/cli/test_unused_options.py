"""An option that cannot apply is refused, never passed over."""

import shutil
import subprocess
from pathlib import Path

import pytest

from offdiag.cli.main import run

FILES = {
    "rows.csv": "id,actual,predicted,new,p,q,k\n1,0,0,0,.1,.2,1\n2,0,1,0,.6,.3,2\n3,1,1,1,.9,.8,1\n4,1,0,1,.4,.7,3\n",
    "matrix.csv": ",a,b\na,5,1\nb,2,7\n",
    "tables.csv": "model,TP,FP,FN,TN\na,5,2,1,19\nb,7,3,4,20\n",
    "lists.jsonl": '{"actual":[1,2],"predicted":[1]}\n{"actual":[2],"predicted":[1,2]}\n',
    "names.csv": "id,name\n0,ham\n1,spam\n",
    "costs.csv": ",0,1\n0,0,1\n1,5,0\n",
    "true.txt": "1 2 3\n4 5\n",
    "found.txt": "1 2\n3 4 5\n",
}
MEMBERS = "clusters --actual-members true.txt --predicted-members found.txt"
COMMANDS = {"report": "", "threshold": "--score p", "compare": "--predicted predicted,new", "clusters": ""}


@pytest.fixture
def offdiag(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    return lambda line: (run(line.split()), *capsys.readouterr())


def assert_refused(offdiag, line, option):
    status, out, error = offdiag(f"{line} {option}")
    assert (status, out) == (2, ""), option
    assert option.split()[0] in error


@pytest.mark.parametrize("command", COMMANDS)
def test_saved_counts_have_no_rows(offdiag, command):
    assert offdiag(f"{command} rows.csv {COMMANDS[command]} --save saved.json")[0] == 0
    shutil.copy("saved.json", "more.json")
    for option in ("--missing drop", "--no-count", "--id id", "--na x", "--weight k"):
        assert_refused(offdiag, f"{command} saved.json more.json", option)


@pytest.mark.parametrize("command", COMMANDS)
def test_options_that_undo_each_other(offdiag, command):
    for option in ("--id id", "--count k --no-count", "--level 0.9 --no-intervals"):
        assert_refused(offdiag, f"{command} rows.csv {COMMANDS[command]}", option)


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("report matrix.csv --matrix", ["--missing drop", "--no-count", "--na x"]),
        ("report tables.csv", ["--missing drop", "--no-count", "--na x", "--spellings keep"]),
        ("report rows.csv --no-intervals", ["--method exact"]),
        ("compare rows.csv --score p,q", ["--abstain x"]),
        (MEMBERS, ["--id id", "--sheet one", "--na x", "--spellings keep"]),
        ("metrics", ["--plot roc", "--most 3"]),
    ],
)
def test_options_of_another_kind_of_input(offdiag, line, options):
    assert offdiag(line)[0] == 0
    for option in options:
        assert_refused(offdiag, line, option)


def test_merge_shows_a_total_as_report_does(offdiag):
    offdiag("report rows.csv --save saved.json")
    shown = "saved.json --names names.csv --method exact --seed 3"
    assert offdiag(f"merge {shown}") == offdiag(f"report {shown}")
    for option in ("--level 0.9", "--no-intervals", "--plot matrix", "--most 3", "--seed 0", "--names names.csv"):
        assert_refused(offdiag, "merge saved.json --format json", option)


@pytest.mark.parametrize("writing", ["--save", "--format text -o"])
@pytest.mark.parametrize(
    "line",
    [
        *(f"report rows.csv --{option} names.csv" for option in ("names", "relabel")),
        "report rows.csv --costs costs.csv",
        MEMBERS,
    ],
)
def test_no_input_is_overwritten(offdiag, line, writing):
    name = line.split()[-1]
    status, _, error = offdiag(f"{line} {writing} {name}")
    assert (status, Path(name).read_text()) == (2, FILES[name])
    assert "not overwritten" in error


def test_lists_point_to_multilabel(offdiag):
    assert "--multilabel" in offdiag("report lists.jsonl")[2]
    assert offdiag("report lists.jsonl --multilabel")[0] == 0


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("thr", "threshold"),
        ("threshold --fp", "--fp-cost"),
        ("report rows.csv --missing d", "drop"),
        ("report ro", "rows.csv"),
    ],
)
def test_bash_completes(offdiag, typed, offered):
    script = offdiag("completion bash")[1]
    script += f"\nCOMP_WORDS=(offdiag {typed}); COMP_CWORD={len(typed.split())}\n"
    script += '$(complete -p offdiag | sed "s/.*-F //; s/ .*//"); echo "${COMPREPLY[@]}"'
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout.split() == [offered]
