"""`python benchmarks/slice_peers.py PEER FILE` prints a peer's best time. They pin old libraries, so they run apart."""

import sys
import timeit

import pandas as pd

name, path = sys.argv[1:]
frame = pd.read_csv(path)
actual, predicted = frame.pop("actual"), frame.pop("predicted")
kinds = [column for column in frame if column.startswith("kind")]
frame[kinds] = frame[kinds].astype(str)


def erroranalysis():
    from erroranalysis._internal.error_analyzer import PredictionsAnalyzer

    analyzer = PredictionsAnalyzer(predicted.to_numpy(), frame, actual.to_numpy(), list(frame), kinds)
    return analyzer.compute_error_tree(list(frame), None, None, max_depth=3)


def pysubgroup():
    import pysubgroup as ps

    data = frame.assign(wrong=actual != predicted)
    space = ps.create_selectors(data, ignore=["wrong"])
    task = ps.SubgroupDiscoveryTask(data, ps.BinaryTarget("wrong", True), space, ps.StandardQF(0.5), 10, depth=3)
    return ps.DFS().execute(task)


print(min(timeit.repeat(globals()[name], number=1, repeat=3)))
