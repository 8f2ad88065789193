"""A model's predictions, with the bin of each column that is searched."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.counting.values import Scores
from offdiag.errors import InputError, listing
from offdiag.kinds.matrix.reader import MatrixReader
from offdiag.kinds.slices.cuts import Cuts
from offdiag.kinds.slices.search import refuse_too_large
from offdiag.kinds.slices.survey import LeftOutError, Survey, Surveyed
from offdiag.labels.ledger import Ledger
from offdiag.labels.score_columns import is_named_like_a_score
from offdiag.options import AnyOptions
from offdiag.sources.memory import Alignment, MemorySource
from offdiag.sources.opening import Chooser
from offdiag.sources.roles import find_named, find_usual
from offdiag.sources.source import Prepared, RawCounts

OVER = "over"
"""The value that holds each cell's bins, with a row for each column."""


class SliceReader(MatrixReader):
    def __init__(self, options: AnyOptions, over: Any, depth: int, *, compares: bool) -> None:
        super().__init__(options, compares=compares)
        self.over, self.depth = over, depth
        self.cuts: list[Cuts] = []
        self.left_out: dict[str, str] = {}

    def _columns(self, chooser: Chooser) -> dict[str, Any]:
        over = self.over
        if hasattr(over, "columns"):
            table = MemorySource(over)
            over = {name: table.column(name) for name in table.columns}
        if isinstance(over, Mapping):
            return {
                str(name): Chooser(chooser.source, has_table=chooser.has_table).named("over", column)
                for name, column in over.items()
            }
        if not chooser.has_table or not (over is None or isinstance(over, str | list | tuple)):
            raise InputError("over is a dict of columns or a frame; or, with data=, a list of its columns' names.")
        if over is None:
            self.left_out |= {name: "a model's score" for name in chooser.unused if is_named_like_a_score(name)}
            self.left_out |= dict.fromkeys(filter(None, [find_usual("predicted", chooser.unused)]), "a prediction")
            return {name: name for name in chooser.unused if name not in self.left_out}
        names = [
            find_named(str(name), chooser.source.columns, "over")
            for name in ([over] if isinstance(over, str) else over)
        ]
        return {name: name for name in names}

    def count(self, chooser: Chooser, columns: Mapping[str, Any], weights: Any, counts: Any) -> RawCounts:
        source, found, given = chooser.source, list[Surveyed](), self._columns(chooser)
        refuse_too_large(math.comb(len(given), min(self.depth, len(given) // 2)), None)
        merges = "merge" in (self.options.get("spellings"), source.origin.spellings)
        survey = Survey(source, given, columns["actual"], counts, merges=merges)
        for name in given:
            try:
                found.append(survey.of(name))
            except LeftOutError as reason:
                self.left_out[name] = str(reason)
        if not found:
            why = "".join(f" {name!r} is left out: {reason}." for name, reason in list(self.left_out.items())[:5])
            raise InputError(f"There is no column to search.{why}")
        self.cuts = [each.cuts for each in found]
        refuse_too_large(0, (self.cuts, self.depth))
        if isinstance(source, MemorySource):
            return self._in_memory(chooser, columns, weights, counts, found, given)
        roles = {f"{'score' if each.bins is None else 'by'}:over {place}": each for place, each in enumerate(found)}
        raw = super().count(
            chooser, {**columns, **{role: each.column for role, each in roles.items()}}, weights, counts
        )
        keys, values = dict(raw.tally.keys), dict(raw.tally.values)
        bins = [
            each.coded_numbers(values.pop(r).numbers) if each.bins is None else each.coded(keys.pop(r))
            for r, each in roles.items()
        ]
        return replace(raw, tally=raw.tally.with_values({**values, OVER: self._table(bins)}).with_keys(keys))

    def _in_memory(
        self,
        chooser: Chooser,
        columns: Mapping[str, Any],
        weights: Any,
        counts: Any,
        found: list[Surveyed],
        given: Mapping[str, Any],
    ) -> RawCounts:
        alignment, originals = Alignment(), [chooser.source.column(given[each.cuts.name]) for each in found]  # type: ignore[attr-defined]
        for each, original in zip(found, originals, strict=True):
            alignment.add(repr(each.cuts.name), original, each.column.shape)
        indexed = next((column for column in originals if hasattr(column, "axes")), None)
        bins = Prepared(self._table([each.column for each in found]), indexed, alignment.shape)
        return super().count(chooser, {**columns, OVER: bins}, weights, counts)

    def _table(self, bins: list[Any]) -> Scores:
        return Scores(np.array(bins), classes=tuple(cuts.name for cuts in self.cuts))

    def screen(self, ledger: Ledger) -> None:
        """Another model's predictions would be found, since they tell the truth; but not why this one fails."""
        super().screen(ledger)
        classes = {
            label
            for label in ledger.tally.keys["actual"].levels.tolist()
            if isinstance(label, str) and label.lower() not in ("yes", "no")
        }
        rivals = [
            cuts.name
            for cuts in self.cuts
            if self.over is None and len(classes.intersection(cuts.marks)) >= min(2, len(classes) or 2)
        ]
        self.left_out |= dict.fromkeys(rivals, "it holds the classes")
        if len(rivals) == len(self.cuts):
            raise InputError(
                f"There is no column to search: {listing(rivals)} hold the classes. To search them, name them with "
                "over= (--over)."
            )
