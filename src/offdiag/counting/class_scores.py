"""Passes over a table with a row for each item and a score for each class, which neither copy nor widen it."""

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.threads import in_parallel, parts


def largest_places(table: Array) -> Array:
    """Each row's `argmax`."""
    width = max(table.shape[1], 1)
    rows = [slice(part.start // width, part.stop // width) for part in parts(table.size)]
    return np.concatenate(in_parallel(lambda some: table[some].argmax(axis=1), rows))
