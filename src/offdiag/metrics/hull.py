"""The thresholds that are cheapest under some costs: the corners of the ROC curve's convex hull."""

import numpy as np

from offdiag.arrays import Array


def corners(fp: Array, tp: Array) -> list[int]:
    """Positions along a curve on which neither count ever falls. Quickhull, on its upper side only."""
    found, open_spans = {0, len(fp) - 1}, [(0, len(fp) - 1)]
    while open_spans:
        first, last = open_spans.pop()
        inner = slice(first + 1, last)
        height = (tp[inner] - tp[first]) * float(fp[last] - fp[first])
        height -= (fp[inner] - fp[first]) * float(tp[last] - tp[first])
        if len(height) and height.max() > 0:
            found.add(corner := first + 1 + int(np.argmax(height)))
            open_spans += [(first, corner), (corner, last)]
    return sorted(found)
