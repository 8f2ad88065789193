"""The command among pipes, signals, terminals and other files."""

import io
import os
import subprocess
import sys

import pytest
from sources.files.samples import FORMATS, HEADER, cells

import offdiag as od
from offdiag.cli import progress
from offdiag.cli.main import run

COMMAND = [sys.executable, "-m", "offdiag", "report"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, links and pipes")


@posix
def test_a_closed_pipe_is_quiet(saved):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, saved(HEADER + "a,b\n")], stdout=writing, stderr=subprocess.PIPE, timeout=60)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@posix
def test_output_never_replaces_an_input(saved, refused, tmp_path):
    data, names = saved(HEADER + "1,2\n"), saved("id,name\n1,fox\n", "names.csv")
    (tmp_path / "link.csv").symlink_to(data)
    (tmp_path / "hard.csv").hardlink_to(data)
    for target in data, names, tmp_path / "link.csv", tmp_path / "hard.csv":
        before = target.read_bytes()
        assert "not overwritten" in refused("report", data, "--names", names, "-o", target)
        assert target.read_bytes() == before


@pytest.mark.parametrize(
    ("content", "arguments"),
    [
        (",a,b\na,5,1\nb,2,7\n", ["report", "--matrix"]),
        ("TP,FP,FN,TN\n1,2,3,4\n", ["report"]),
        (HEADER + "a,b\n", ["clusters"]),
    ],
)
def test_nor_an_input_of_another_shape(saved, refused, content, arguments):
    path = saved(content)
    assert "not overwritten" in refused(*arguments, path, "-o", path)


@posix
def test_nor_a_file_on_standard_input(saved):
    path = saved(HEADER + "a,b\n")
    with path.open() as stream:
        done = subprocess.run([*COMMAND, "-o", path], stdin=stream, capture_output=True, timeout=60)
    assert (done.returncode, path.read_text()) == (2, HEADER + "a,b\n")


def test_a_failed_write_leaves_the_old_output(saved, tmp_path, monkeypatch, refused):
    data, old = saved(HEADER + "a,b\n"), saved("old", "out.json")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in refused("report", data, "-o", old)
    assert (old.read_text(), set(tmp_path.iterdir())) == ("old", {data, old})


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_on_a_terminal(saved, monkeypatch, terminal):
    errors = io.StringIO()
    errors.isatty = lambda: terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", errors)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    assert run(["report", str(saved(FORMATS["data.csv.gz"], "[red].csv.gz"))]) == 0
    assert "[red].csv.gz" in errors.getvalue() if terminal else not errors.getvalue()


def test_progress_is_reported_to_a_caller(saved):
    seen = []
    cells(od.File(saved(FORMATS["data.csv.gz"], "data.csv.gz"), progress=lambda *step: seen.append(step)))
    assert ("Unpacking data.csv.gz", None) in seen
