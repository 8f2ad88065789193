"""Two clusterings of which only the sizes are known, because an engine kept the cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.inference.clustering import point_estimate
from offdiag.inference.coverage import Covered, answers_in
from offdiag.inference.estimate import Confidence, Estimate
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Origin
from offdiag.metrics.clusterings.observed import Observed
from offdiag.metrics.clusterings.partitions import Part
from offdiag.metrics.request import Request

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


@dataclass(frozen=True, eq=False)
class PairTotals(Covered):
    histograms: Mapping[Any, tuple[Array, Array]]
    """For the cells and for each side's clusters: the distinct sizes, ascending, and how often each occurs."""
    set_aside: SetAside
    origin: Origin
    is_grouped = False

    @cached_property
    def observed(self) -> Sizes:
        return Sizes(self.histograms)

    @property
    def n(self) -> int:
        return int(self.observed.n)

    def score(self, request: Request) -> float:
        return self.estimates([request], None)[0].value

    @property
    def left_out(self) -> SetAside:
        return self.set_aside

    def answers(self) -> Tally:
        return answers_in(Tally({}, np.array([self.n])))

    def _estimates(self, requests: Sequence[Request], confidence: Confidence | None) -> list[Estimate]:
        found = [point_estimate(request, self.observed) for request in requests]
        return [replace(e, reason=e.reason or f"no interval: {_NEEDS_CELLS}") for e in found] if confidence else found
