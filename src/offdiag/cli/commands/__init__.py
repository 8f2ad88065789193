"""One module for each command, with a function of its name. Only the one that runs is loaded."""

NAMES = (
    "report",
    "clusters",
    "threshold",
    "compare",
    "slices",
    "mistakes",
    "boxes",
    "spans",
    "masks",
    "sample-size",
    "metrics",
    "merge",
)
