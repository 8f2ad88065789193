"""How the items were drawn: with which weights, in which subjects and strata. Every interval and test goes by it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.counting.values import ranks_of
from offdiag.labels.strata import Strata


@dataclass(frozen=True, eq=False)
class Design:
    is_weighted: bool = False
    has_known_size: bool = True
    """A matrix of fractions does not say how many items it is about."""
    subjects: Array | None = None
    """Each cell's subject, numbered from 0 without gaps; None if the items are independent."""
    strata: Strata | None = None

    @classmethod
    def of(cls, tally: Tally, facts: Mapping[str, Any]) -> "Design":
        subjects = ranks_of(tally.keys["cluster"].codes) if "cluster" in tally.keys else None
        has_known_size = tally.squares is None or not np.isnan(tally.squares.sum())
        return cls(
            tally.weights is not None,
            has_known_size,
            subjects,
            Strata.of(tally, facts) if "stratum" in tally.keys else None,
        )

    @property
    def is_simple(self) -> bool:
        """Whether the items were drawn one by one from all there are, perhaps with weights."""
        return self.subjects is None and self.strata is None

    @property
    def of_items(self) -> "Design":
        """This design if its subjects made no difference."""
        return replace(self, subjects=None)

    @property
    def jackknife_name(self) -> str:
        """What an estimate's `method` calls the jackknife under this design."""
        return "jackknife" if self.subjects is None else "subject jackknife"

    @property
    def subject_count(self) -> int | None:
        return None if self.subjects is None else int(self.subjects.max(initial=-1)) + 1

    @property
    def obstacle(self) -> str | None:
        """Why no interval can honour it."""
        if not self.has_known_size:
            return "no interval: the counts are not whole numbers, so the sample size is unknown"
        if self.strata and ((self.strata.sampled == 1) & (self.strata.sizes > 1)).any():
            return "no interval: it takes two items from each stratum, so merge those with one into others"
        return "no interval: it takes at least two subjects" if self.subject_count in (0, 1) else None
