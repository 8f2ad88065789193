"""How the items were drawn: with which weights, and in which subjects. Every interval and test goes by it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.counting.values import ranks_of
from offdiag.labels.ordering import in_order

MOST_BLOCKS, _FEWEST_BLOCKS = 200, 20
_CELLS_FOR_ALL_BLOCKS = 2_000_000


@dataclass(frozen=True, eq=False)
class Design:
    is_weighted: bool = False
    has_known_size: bool = True
    """A matrix of fractions does not say how many items it is about."""
    subjects: Array | None = None
    """Each cell's subject, numbered from 0 without gaps; None if the items are independent."""

    @classmethod
    def of(cls, tally: Tally) -> "Design":
        subjects = ranks_of(tally.keys["cluster"].codes) if "cluster" in tally.keys else None
        return cls(tally.weights is not None, tally.squares is None or not np.isnan(tally.squares.sum()), subjects)

    @property
    def subject_count(self) -> int | None:
        return None if self.subjects is None else int(self.subjects.max(initial=-1)) + 1

    @property
    def obstacle(self) -> str | None:
        """Why no interval can honour it."""
        if not self.has_known_size:
            return "no interval: the counts are not whole numbers, so the sample size is unknown"
        return "no interval: it takes at least two subjects" if self.subject_count in (0, 1) else None

    def blocks_of_subjects(self, seed: int, most: int = MOST_BLOCKS) -> tuple[Array, int]:
        """Each cell's block, and how many there are. A subject is dealt whole into one."""
        assert self.subjects is not None
        count = self.subject_count or 0
        return np.random.default_rng(seed).permutation(count)[self.subjects] % max(min(count, most), 1), min(
            count, most
        )

    def without_each_block(self, tally: Tally, seed: int) -> Iterator[Tally]:
        """Copies of its tally, each without one block of subjects, or else of items. A larger tally has fewer."""
        work = len(tally) * max(
            [1, *(len(getattr(values, "classes", None) or "1") for values in tally.values.values())]
        )
        most = int(np.clip(_CELLS_FOR_ALL_BLOCKS // max(work, 1), _FEWEST_BLOCKS, MOST_BLOCKS))
        if self.subjects is not None:
            block, count = self.blocks_of_subjects(seed, most)
            yield from (tally.take(block != place) for place in range(count))
            return
        # Cells in an order of their own, so that one seed always deals the same items.
        cells, random = in_order(tally, *tally.keys).distinct(), np.random.default_rng(seed)
        undealt, count = cells.items.copy(), min(most, cells.item_count)
        for blocks_left in range(count, 0, -1):
            dealt = _some_of(undealt, blocks_left, random)
            undealt -= dealt
            left = cells.items - dealt
            kept = cells.with_amounts(
                [left, *(amount * (left / np.maximum(cells.items, 1)) for amount in cells.amounts[1:])]
            )
            yield kept.take(left > 0)


def _some_of(items: Array, parts: int, random: "np.random.Generator") -> Array:
    """A random one of so many equal parts of the items in some cells."""
    total = int(items.sum())
    if total >= 10**9:  # past NumPy's limit, and where parts are as good as equal anyway
        return np.asarray(random.binomial(items, 1 / parts))
    return random.multivariate_hypergeometric(
        items, total // parts, method="count" if total < 4 * len(items) else "marginals"
    )
