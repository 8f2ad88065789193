"""Which predicted entity is which true one."""

from functools import cached_property

import numpy as np

from offdiag.arrays import Array, run_starts
from offdiag.counting.grouping import Packing
from offdiag.counting.values import entries_of
from offdiag.errors import InputError
from offdiag.kinds.matched.analysis import NONE, Matched, Matches, with_the_unmatched
from offdiag.kinds.spans.tags import SCHEME, marks_only_where_needed, required_marks
from offdiag.labels.counted import Counted

RIGHT, WRONG_TYPE, WRONG_BOUNDARY, BOTH, SPURIOUS, MISSED = range(6)
_MOST_OVERLAPS = 20_000_000


class Entities(Matched):
    """The matrix pairs entities with the same boundaries. The causes also pair those that only overlap."""

    usual_background = "O"
    causes = ("right", "wrong type", "wrong boundary", "both", "spurious", "missed")

    def __init__(self, counted: Counted) -> None:
        super().__init__(counted)
        self.is_strict: bool = counted.facts["strict"]
        signs = counted.origin.guesses.get(SCHEME, frozenset())
        strays = [
            side.columns["marks"].astype(int) & required_marks(signs) > 0 for side in (self.truth, self.predicted)
        ]
        is_lenient_scheme = marks_only_where_needed(signs) and strays[0].any() and not self.is_strict
        self.strays = [0 if is_lenient_scheme else int(each.sum()) for each in strays]
        """How many true and predicted entities have tags that break the scheme."""
        if self.is_strict:
            self.truth, self.predicted = self.truth.where(~strays[0]), self.predicted.where(~strays[1])

    @cached_property
    def matches(self) -> Matches:
        sides = self.truth, self.predicted
        places = [
            np.concatenate(each).astype(np.int64)
            for each in zip(*((s.cells, s.columns["start"], s.columns["end"]) for s in sides), strict=True)
        ]
        place = Packing(places).packed
        typed = Packing([*places, np.concatenate([side.labels.codes for side in sides]).astype(np.int64)]).packed
        count = len(self.truth.cells)
        free, pairs = [np.arange(count), np.arange(len(self.predicted.cells))], []
        for key in (typed, place):
            equal = _equal_pairs(key[:count][free[0]], key[count:][free[1]])
            pairs.append([own[found] for own, found in zip(free, equal, strict=True)])
            free = [np.delete(own, found) for own, found in zip(free, equal, strict=True)]
        true, predicted = map(np.concatenate, zip(*pairs, strict=True))
        return with_the_unmatched(true, predicted, free[0], free[1])

    @cached_property
    def explained(self) -> tuple[Matches, Array]:
        true, predicted = self.matches
        paired = (true != NONE) & (predicted != NONE)
        missed, spurious = true[predicted == NONE], predicted[true == NONE]
        near = self._overlapping(missed, spurious)
        found = with_the_unmatched(
            np.append(true[paired], near[0]),
            np.append(predicted[paired], near[1]),
            np.setdiff1d(missed, near[0]),
            np.setdiff1d(spurious, near[1]),
        )
        differ = np.not_equal(*self.classes_of(found))
        causes = differ + WRONG_BOUNDARY * (np.arange(len(differ)) >= paired.sum())
        return found, np.where(found.true == NONE, SPURIOUS, np.where(found.predicted == NONE, MISSED, causes))

    def _overlapping(self, missed: Array, spurious: Array) -> Array:
        """Pairs one to one, as (true or predicted, pairs): those of one type first, and the larger overlaps."""
        (starts, ends), (their_starts, their_ends) = (
            [(side.cells[entries] << 31) + side.columns[end][entries].astype(np.int64) for end in ("start", "end")]
            for side, entries in ((self.truth, missed), (self.predicted, spurious))
        )
        # Of two that overlap, one starts inside the other.
        mine, theirs = _starting_inside(starts, ends, their_starts)
        also_theirs, also_mine = _starting_inside(their_starts + 1, their_ends, starts)
        mine, theirs = np.append(mine, also_mine), np.append(theirs, also_theirs)
        overlap = np.minimum(ends[mine], their_ends[theirs]) - np.maximum(starts[mine], their_starts[theirs])
        true, predicted = missed[mine], spurious[theirs]
        differ = self.truth.labels.codes[true] != self.predicted.labels.codes[predicted]
        order = np.lexsort((their_starts[theirs], starts[mine], -overlap, differ))
        partner, taken = dict[int, int](), set[int]()
        for one, other in zip(true[order].tolist(), predicted[order].tolist(), strict=True):
            if one not in partner and other not in taken:
                partner[one] = other
                taken.add(other)
        return np.array([list(partner), list(partner.values())], np.int64)


def _equal_pairs(mine: Array, theirs: Array) -> tuple[Array, Array]:
    """The places of equal values, paired one to one, so that the second of a repeated one needs a second partner."""
    both = np.concatenate([mine, theirs])
    order = both.argsort(kind="stable")  # quick, since each side is nearly in order already
    starts = run_starts(both[order])
    ends, before = np.append(starts[1:], len(both))[: len(starts)], np.append(0, np.cumsum(order < len(mine)))
    own = before[ends] - before[starts]  # in each run of equal values, these come first
    pairs = np.minimum(own, ends - starts - own)
    run = np.repeat(np.arange(len(starts)), pairs)
    places = np.arange(len(run)) + (starts + pairs - pairs.cumsum())[run]
    return order[places], order[places + own[run]] - len(mine)


def _starting_inside(starts: Array, ends: Array, others: Array) -> tuple[Array, Array]:
    """Each pair of a range and one of the `others` that lies in it."""
    order = others.argsort()
    first, last = others[order].searchsorted(starts), others[order].searchsorted(ends)
    if (last - first).sum() > _MOST_OVERLAPS:
        raise InputError(f"Over {_MOST_OVERLAPS:,} pairs of wrong spans overlap, which is the limit for their causes.")
    owners, entries = entries_of(np.column_stack([first, last]).ravel(), 2 * np.arange(len(first)))
    return owners, order[entries]
