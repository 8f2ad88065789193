"""Timing offdiag and its peers in one run."""

import subprocess
import sys
import time
from dataclasses import dataclass, field

CASES = {}


@dataclass
class Race:
    """Each peer is a function and the ratio to reach; `limit` is a goal in seconds."""

    ours: object
    peers: dict = field(default_factory=dict)
    limit: float | None = None
    note: object = None
    close: object = None


@dataclass
class SelfTimed:
    """Work that runs elsewhere, and says how many seconds it took."""

    seconds: object


def case(title):
    def register(build):
        CASES[build.__name__] = title, build
        return build

    return register


def best_seconds(function, budget=1.5):
    """The best of the runs that fit the budget, after one that warms up. A run over the budget stands alone."""
    if isinstance(function, SelfTimed):
        return function.seconds()
    started = time.perf_counter()
    function()
    first = time.perf_counter() - started
    if first > 2 * budget:
        return first
    times = []
    while len(times) < 2 or (sum(times) < budget and len(times) < 2000):
        started = time.perf_counter()
        function()
        times.append(time.perf_counter() - started)
    return min(times)


def run_process(*command):
    """Run a command to its end, and return its peak memory in MB."""
    # A child forked from this large process would inherit its high-water mark, so a small one starts it.
    script = (
        "import os,subprocess,sys;p=subprocess.Popen(sys.argv[1:],stdout=subprocess.DEVNULL);"
        "_,s,u=os.wait4(p.pid,0);print(u.ru_maxrss);sys.exit(s!=0)"
    )
    done = subprocess.run([sys.executable, "-S", "-c", script, *command], check=True, stdout=subprocess.PIPE)
    return int(done.stdout) / 1024


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def run(names):
    """Print a Markdown table, and return whether every goal was met."""
    print("| Work | offdiag | Peer | Peer's time | Ratio | Goal | |\n|---|--:|---|--:|--:|--:|---|")
    met = True
    for name in names:
        title, build = CASES[name]
        race = build()
        ours = best_seconds(race.ours)
        title += f" ({race.note()})" if race.note else ""
        rows = []
        for peer, (function, goal) in race.peers.items():
            theirs = best_seconds(function)
            rows.append((peer, duration(theirs), f"{theirs / ours:.2f}x", f"{goal:.3g}x", theirs / ours >= goal))
        if race.limit:
            rows.append(("", "", "", f"under {duration(race.limit)}", ours < race.limit))
        if race.close:
            race.close()
        if not rows:
            print(f"| {title} | {duration(ours)} | | | | | |")
        for place, (*cells, reached) in enumerate(rows):
            start = [title, duration(ours)] if place == 0 else ["", ""]
            print(f"| {' | '.join([*start, *cells, 'met' if reached else '**missed**'])} |", flush=True)
            met &= reached
    return met
