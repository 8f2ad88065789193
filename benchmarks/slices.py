"""The search for slices beside its peers. `python -m benchmarks.slices SEED` counts its right and false findings."""

import subprocess
import sys
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import numpy as np
import pandas as pd

import offdiag as od
from benchmarks.inputs import features, temporary, with_planted_slice
from benchmarks.populations import between
from benchmarks.timing import Race, SelfTimed, case

_HERE = Path(__file__).parent


def search(columns, wrong, **options):
    return od.Slices.compute(np.zeros(len(wrong), int), wrong.astype(int), over=columns, **options)


@case("slices, 100k rows, 12 columns, depth 3")
def slices():
    columns, _, wrong = with_planted_slice(random := np.random.default_rng(0))
    actual = random.integers(2, size=len(wrong))
    frame = pd.DataFrame({**columns, "actual": actual, "predicted": actual ^ wrong})
    frame.to_csv(path := temporary("slices.csv"), index=False)
    frame = frame.astype({name: str for name in columns if name.startswith("kind")})

    def peer(name):
        command = _HERE.parent / ".venv-peers/bin/python", _HERE / "slice_peers.py", name, path
        return SelfTimed(lambda: float(subprocess.run(command, check=True, capture_output=True).stdout.split()[-1]))

    peers = {"erroranalysis": (peer("erroranalysis"), 5), "pysubgroup": (peer("pysubgroup"), 25)}
    return Race(lambda: od.Slices.compute(data=frame)[0].where, peers)


def planted(seed, trial):
    """Whether the first finding is the planted slice, and how many others there are."""
    columns, _, wrong = with_planted_slice(np.random.default_rng([seed, trial]))
    found = search(columns, wrong)
    where = found[0].where if found else {}
    return where.keys() == {"kind1", "kind3", "age"} and (where["kind1"], where["kind3"]) == (1, 3), len(found) - 1


def finds_something_in_noise(seed, design, trial):
    random = np.random.default_rng([seed, trial])
    rows, error, options = round(between(random, 200, 50_000)), between(random, 0.005, 0.5), {}
    columns = dict(list(features(random, rows).items())[-int(random.integers(1, 13)) :])
    if design == "subjects":  # they differ in their errors, a few by far, and share the values of half the columns
        subject = (between(random, 10, 2000) * random.random(rows) ** 2).astype(int)
        effect = random.lognormal(0, random.uniform(0, 1.5), subject.max() + 1)
        columns |= {name: column[subject % rows] for name, column in list(columns.items())[::2]}
        error, options = error * (effect / effect.mean())[subject], {"cluster": subject}
    elif design == "weights":
        options = {"weights": random.lognormal(0, random.uniform(0.2, 1.5), rows)}
    return len(search(columns, random.random(rows) < error, **options)) > 0


if __name__ == "__main__":
    seed, trials = int(sys.argv[1]), range(int(sys.argv[2]) if sys.argv[2:] else 1000)
    with Pool() as pool:
        first, others = np.transpose(pool.map(partial(planted, seed), trials))
        print(
            f"The planted slice is first in {first.mean():.1%}, and first and alone in "
            f"{np.mean(first * (others == 0)):.1%}."
        )
        for design in ("plain", "subjects", "weights"):
            print(
                f"Noise, {design}: a finding in "
                f"{np.mean(pool.map(partial(finds_something_in_noise, seed, design), trials)):.1%}."
            )
