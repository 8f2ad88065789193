"""The subjects and strata behind a confusion table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from offdiag.arrays import Array, sum_by
from offdiag.counting.tally import Tally
from offdiag.intervals.blocks import Blocks, affordable_blocks
from offdiag.intervals.clumps import usual_clump
from offdiag.intervals.design import Design
from offdiag.labels.counted import labels_in


@dataclass(frozen=True, eq=False)
class Drawn:
    """The tally behind a table, which has its subjects and strata."""

    tally: Tally
    design: Design
    place: Array
    """Each of the tally's cells among the `size` of the table."""
    size: int
    fold: Callable[[Array], Array] = field(default=np.asarray)
    """What makes the tables at hand from counts (..., 1, size) of that one."""

    def without_each_block(self, design: Design, seed: int) -> Iterator[Array]:
        tally, place = self.tally, self.place
        if design.subjects is None and design.strata is None and tally.keys:  # so that the subjects change no deal
            tally, place = (
                Tally({}, *(sum_by(place, amount, self.size) for amount in tally.amounts)),
                np.arange(self.size),
            )
        blocks = Blocks.dealt(tally, design, seed, affordable_blocks(self.size, 4_000_000))
        return (self.fold(chunk[:, None]) for chunk in blocks.counts(place, self.size))

    def by_stratum(self, amount: Array) -> Array:
        assert self.design.strata
        count, places = len(self.design.strata.sampled), self.design.strata.of_cell * self.size + self.place
        return self.fold(np.bincount(places, amount, count * self.size).reshape(count, 1, self.size))

    @property
    def clump(self) -> float:
        actual, *predictions = (key.codes for key in labels_in(self.tally).values())
        return usual_clump(self.tally, np.any([predicted != actual for predicted in predictions], axis=0))

    def then(self, change: Callable[[Array], Array]) -> "Drawn":
        return replace(self, fold=lambda counts: change(self.fold(counts)))
