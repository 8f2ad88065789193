"""The parts of the data in which a model does worst."""

from collections.abc import Iterator, Sequence
from typing import Any, Self, Unpack, cast, overload

import numpy as np

from offdiag.errors import InputError, plural
from offdiag.intervals.estimate import Confidence
from offdiag.kinds.slices.findings import SliceFindings
from offdiag.kinds.slices.found import Searched, Slice
from offdiag.kinds.slices.reader import OVER, SliceReader
from offdiag.kinds.slices.search import Search
from offdiag.kinds.slices.target import Target
from offdiag.metrics.request import IntoMetric, Request
from offdiag.options import AnyOptions, SliceOptions, refuse_others, spelled_out
from offdiag.reports.report import Report
from offdiag.results.shown import Shown
from offdiag.sources.columns import IntoColumn
from offdiag.sources.opening import IntoData


class Slices(Shown, Sequence[Slice]):
    """The slices in which a metric is worse than chance explains, the clearest first. There may be none."""

    def __init__(self, searched: Searched) -> None:
        self._searched = searched
        self.left_out = dict(searched.left_out)
        """The columns that were not searched, each with the reason."""
        self._slices = [Slice(searched, found) for found in searched.search.findings()]

    @classmethod
    @spelled_out
    def compute(
        cls,
        actual: IntoColumn = None,
        predicted: IntoColumn = None,
        *,
        over: IntoData | Sequence[str] = None,
        metric: IntoMetric = "error_rate",
        depth: int = 3,
        baseline: IntoColumn = None,
        level: float = 0.95,
        **options: Unpack[SliceOptions],
    ) -> Self:
        """Search combinations of columns for where a model does worst.

        Args:
            actual: Each item's true class. With `data`, a column's name; a usual name is found unaided.
            predicted: Each item's predicted class, given in the same way.
            over: The columns to search: a dict or a frame of them; with `data`, their names, or else all the others.
            metric: A share of items, such as "recall[cat]" or "false_positive_rate".
            depth: How many columns a slice may combine, from 1 to 3.
            baseline: An earlier model's predictions. Only the items that it got right count, so the errors are what
                the new model broke.
            level: The chance of no false finding in the whole search, and the level of the intervals.
        """
        refuse_others(options, SliceOptions.__annotations__, "A search for slices")
        if depth not in (1, 2, 3):
            raise InputError(f"depth must be 1, 2 or 3, not {depth!r}.")
        request, confidence = Request.of(metric), Confidence(level)
        if baseline is not None:
            if predicted is None or options.get("threshold") is not None or options.get("scores") is not None:
                raise InputError("Beside a baseline, name the new model's predicted classes too (--predicted).")
            predicted = {baseline if isinstance(baseline, str) else "the baseline": baseline, "": predicted}
        reader = SliceReader(cast(AnyOptions, options), over, int(depth), compares=baseline is not None)
        counted = reader.finish(reader.read(actual, predicted))
        kept = [place for place, cuts in enumerate(reader.cuts) if cuts.name not in reader.left_out]
        target, bins = Target.of(counted, request), counted.tally.values[OVER].numbers
        search = Search(
            target, [reader.cuts[place] for place in kept], np.ascontiguousarray(bins[kept]), int(depth), confidence
        )
        return cls(Searched(target, search, confidence, reader.left_out))

    @overload
    def __getitem__(self, index: int) -> Slice: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Slice]: ...

    def __getitem__(self, index: int | slice) -> Slice | Sequence[Slice]:
        return self._slices[index]

    def __iter__(self) -> Iterator[Slice]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)

    def report(self, *, names: IntoData = None) -> Report:
        """Each slice in a sentence, with its matrix.

        Args:
            names: What to call each label: a dict, or a file or frame of ids and names.
        """
        return SliceFindings(self._searched, self._slices, names).report()

    def _report(self, options: dict[str, Any]) -> Report:
        return self.report(names=options.get("names"))

    def __repr__(self) -> str:
        return "\n".join([f"Slices: {plural(len(self), 'finding')}", *map(str, self)])
