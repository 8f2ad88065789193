"""Numba loops that join records link by link. Callers pass codes that are in range."""

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.kernels import kernel


@kernel
def join(left: Array, right: Array, places: Array, merges: Array) -> int:
    """Join the records in the order of the links, and say how many links merged two clusters.

    The records get `places` in which every cluster, at every moment, is one run. A column of `merges` has a link,
    and the start of its first cluster, the start of its second and the end of that.
    """
    parent, count = np.full(len(places), -1, np.int32), 0  # a root holds minus its size
    for link in range(len(left)):
        a, b = left[link], right[link]
        while parent[a] >= 0:
            a = parent[a]
        while parent[b] >= 0:
            b = parent[b]
        if a != b:
            if parent[b] < parent[a]:
                a, b = b, a
            merges[0, count], merges[1, count], merges[2, count], merges[3, count] = link, a, b, -parent[b]
            parent[a] += parent[b]
            parent[b] = a
            count += 1
    end = 0
    for record in range(len(places)):
        if parent[record] < 0:
            places[record] = end
            end -= parent[record]
    for merge in range(count - 1, -1, -1):  # undone, from the last: the second cluster is the end of the whole
        a, b, size = merges[1, merge], merges[2, merge], merges[3, merge]
        parent[a] += size
        parent[b], places[b] = -size, places[a] - parent[a]
        merges[1, merge], merges[2, merge], merges[3, merge] = places[a], places[b], places[b] + size
    return count


@kernel
def meet(clusters: Array, gaps: Array, cluster_count: int, merge_of: Array, pairs: Array) -> None:
    """For each record, the merge that joins it to the one before it of its true cluster, and the pairs which that adds.

    Records are in the order of their places. `gaps` has the merge that closes the gap before each, and one past
    the last merge where none does. Two records meet when the latest gap between them closes.
    """
    latest, height = np.empty(len(gaps), np.int32), 0  # the places of gaps that no later place's gap outlasts
    last, top = np.full(cluster_count, -1, np.int32), np.full(cluster_count, -1, np.int32)
    below = np.empty(len(gaps), np.int32)  # each true cluster's stack of such meetings
    for place in range(len(gaps) + cluster_count):
        is_record = place < len(gaps)
        if is_record:
            while height and gaps[latest[height - 1]] <= gaps[place]:
                height -= 1
            latest[height], height = place, height + 1
            cluster = clusters[place]
            before, last[cluster] = last[cluster], place
            if before < 0:
                continue
            merge_of[place] = gaps[latest[np.searchsorted(latest[:height], before + 1)]]
        else:
            cluster = place - len(gaps)
        behind = 1
        while top[cluster] >= 0:
            done = top[cluster]
            if is_record and merge_of[done] > merge_of[place]:
                break
            ahead = pairs[done]  # until now, the members on the first side of that meeting
            pairs[done], behind, top[cluster] = ahead * behind, behind + ahead, below[done]
        if is_record:
            pairs[place], below[place], top[cluster] = behind, top[cluster], place
