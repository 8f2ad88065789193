"""A command that fails changes nothing, and one that succeeds loses nothing."""

import os
import signal
import subprocess
import sys
import time

import pytest

import offdiag as od

OFFDIAG = [sys.executable, "-m", "offdiag"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and pipes")


@pytest.fixture
def shard(tmp_path):
    def save(name, n=1):
        od.ConfusionMatrix.compute(["a", "b"], ["a", "a"], counts=[n, n]).save(tmp_path / name)
        return tmp_path / name

    return save


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("command", ["merge", "report"])
@pytest.mark.parametrize("output", ["nowhere/r.html", "nowhere/r.json", "r.unknown", "folder.txt"])
def test_a_failed_command_adds_nothing(shard, refused, tmp_path, command, output):
    total, day = shard("total.json"), shard("day.json")
    (tmp_path / "folder.txt").mkdir()
    before = contents(tmp_path)
    refused(command, total, day, "--save", total, "-o", tmp_path / output)
    refused(command, total, day, "--save", tmp_path / "nowhere/t.json", "-o", tmp_path / "r.json")
    assert contents(tmp_path) == before


@posix
def test_nor_does_one_whose_reader_has_gone(shard, tmp_path):
    total, day = shard("total.json"), shard("day.json")
    before, (reading, writing) = contents(tmp_path), os.pipe()
    os.close(reading)
    done = subprocess.run([*OFFDIAG, "merge", total, day, "--save", total], stdout=writing, timeout=60)
    os.close(writing)
    assert (done.returncode, contents(tmp_path)) == (141, before)


def test_totals_in_parallel_are_all_added(shard, tmp_path):
    total, days = shard("total.json"), [shard(f"{day}.json", 10**day) for day in range(1, 5)]
    running = [
        subprocess.Popen([*OFFDIAG, "merge", total, day, "--save", total], stdout=subprocess.DEVNULL) for day in days
    ]
    assert [process.wait(timeout=120) for process in running] == [0] * 4
    assert (od.load(total).n, set(tmp_path.iterdir())) == (22222, {total, *days})


def test_in_python_the_loser_fails(shard):
    total, day = shard("total.json"), od.load(shard("day.json"))
    first, second = od.load(total) + day, od.load(total) + day
    first.save(total)
    (first + day).save(total)
    with pytest.raises(od.InputError, match="changed since it was read"):
        second.save(total)
    assert od.load(total).n == 6


def test_only_a_total_replaces_saved_counts(shard, saved, refused, tmp_path):
    keep, table = shard("keep.json"), tmp_path / "table.json"
    od.ContingencyTable.compute([0, 1], [0, 1], by=[1, 2]).save(table)
    mapping = saved("from,to\na,x\nb,x\n")
    before = contents(tmp_path)
    assert "not overwritten" in refused("report", keep, "--relabel", mapping, "--save", keep)
    assert "not overwritten" in refused("clusters", table, "--match", "--save", table)
    for part in od.load(table).pairs, od.load(table).groups[1]:
        with pytest.raises(od.InputError, match="not overwritten"):
            part.save(table)
    assert contents(tmp_path) == before


def started(arguments, scratch):
    def listen():  # a background job inherits "ignore"
        for number in signal.SIGINT, signal.SIGHUP:
            signal.signal(number, signal.SIG_DFL)

    return subprocess.Popen(arguments, env={**os.environ, "TMPDIR": str(scratch)}, preexec_fn=listen, **PIPES)


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_a_quiet_pipe_and_leaves_no_copy(tmp_path, name):
    with started([*OFFDIAG, "report"], tmp_path) as process:
        process.stdin.write(b"actual,predicted\na,b\n")
        process.stdin.flush()
        while not list(tmp_path.glob("*/1")) and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(getattr(signal, name))
        assert (process.wait(timeout=20), process.stderr.read()) == (130, b"")
    assert not list(tmp_path.iterdir())


@posix
@pytest.mark.parametrize("module", ["offdiag.cli.process", "numpy", "cyclopts"])
def test_an_interrupt_during_imports_is_quiet(tmp_path, module):
    interrupt = f"""
import os, runpy, signal, sys, time

class Interrupter:
    def find_spec(self, name, *_):
        if name == {module!r}:
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(20)

sys.meta_path.insert(0, Interrupter())
runpy.run_module("offdiag", run_name="__main__")
"""
    with started([sys.executable, "-c", interrupt, "report"], tmp_path) as process:
        assert process.wait(timeout=15) in (130, -signal.SIGINT)
        assert process.stderr.read() == b""


@posix
@pytest.mark.parametrize(
    ("redirection", "status"),
    [(">&-", 141), ("-o out.txt >&-", 0), ("--help >&-", 141), ("--by nothing 2>&-", 2), (">/dev/full", 2)],
)
def test_closed_streams(saved, tmp_path, redirection, status):
    saved("actual,predicted\na,b\n")
    line = f"'{sys.executable}' -m offdiag report data.csv {redirection}"
    done = subprocess.run(line, shell=True, cwd=tmp_path, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, b"Traceback" in done.stderr) == (status, b"", False)


def test_a_damaged_cache_of_kernels_gives_the_counts(tmp_path):
    count = "import numpy, offdiag; a = numpy.arange(2_100_000) % 3\n"
    count += "print(offdiag.ConfusionMatrix.compute(a, a).to_array()[1, 1])"

    def counted():
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.run([sys.executable, "-c", count], env=environment, capture_output=True, timeout=120).stdout

    assert counted() == b"700000\n"
    indexes = list(tmp_path.rglob("*.nbi"))
    assert indexes
    for index in indexes:
        index.write_bytes(b"")
    assert counted() == b"700000\n"
    for index in indexes:
        assert index.stat().st_size
        index.unlink()
        index.mkdir()  # so that it can be neither read nor written
    assert counted() == b"700000\n"
