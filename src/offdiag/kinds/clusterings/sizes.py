"""Two clusterings of which only the sizes are known, because an engine kept the cells."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.coverage import answers_of
from offdiag.intervals.estimate import Confidence, Ends
from offdiag.intervals.tables import Tables
from offdiag.kinds.clusterings.analysis import value_of, why_no_value
from offdiag.labels.ordering import in_order
from offdiag.metrics.clusterings.observed import Observed
from offdiag.metrics.clusterings.partitions import Part
from offdiag.metrics.metric import Outcome
from offdiag.metrics.request import Request

PARTS = ("cells", "true", "predicted")

_NEEDS_CELLS = "the cells stayed in the engine; ContingencyTable brings them back"


class Sizes(Observed):
    """Whatever `Observed` works out from its histograms alone: pair counts, entropies and chance terms."""

    def __init__(self, histograms: Mapping[Any, tuple[Array, Array]]) -> None:
        self._given, self.is_whole = histograms, True
        self.n = self.self_pairs = self.sum_of_powers("cells", 1)

    def histogram(self, part: Part) -> tuple[Array, Array]:
        return self._given[part]

    def sum_of_powers(self, part: Any, power: int) -> int:
        sizes, times = (values.tolist() for values in self._given[part])
        return int(sum(size**power * count for size, count in zip(sizes, times, strict=True)))

    def squares(self, part: Part) -> int:
        return self.sum_of_powers(part, 2)

    def _needs_cells(self) -> NoReturn:
        raise InputError(f"This score needs more than the sizes of the clusters, and {_NEEDS_CELLS}.")

    # What `Observed` keeps of the cells.
    sides = counts = copies = _matchings = property(_needs_cells)


class SizesOnly(Analysis):
    """Its tally says how often each "size" occurs, as that of a "part": a cell, or a true or predicted cluster."""

    @cached_property
    def observed(self) -> Sizes:
        tally = in_order(self.tally, "size").sorted("part", "size")
        parts, sizes = tally.keys["part"], tally.keys["size"]
        each = sizes.levels[sizes.codes].astype(np.int64)
        return Sizes({part: (each[(cells := parts.among([part]))], tally.items[cells]) for part in PARTS})

    @property
    def partitions(self) -> Sizes:
        return self.observed

    @property
    def n(self) -> int:
        return int(self.observed.n)

    @property
    def item_count(self) -> int:
        return self.n

    @cached_property
    def answers(self) -> Tables:
        return answers_of(Tally({}, np.array([self.n])), self.classes, self.counted.set_aside, {})

    def result(self, request: Request, *, squared: bool = False) -> Outcome:
        return np.array(value_of(request, self.observed))

    def why_undefined(self, request: Request, table: int) -> str | None:
        return why_no_value(request, self.observed)

    def by_items(self, requests: Sequence[Request], confidence: Confidence) -> list[Ends]:
        return [Ends(math.nan, math.nan, "")] * len(requests)

    def why_no_ends(self) -> str:
        return f"no interval: {_NEEDS_CELLS}"
