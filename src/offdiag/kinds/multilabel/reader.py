"""Items with several labels each."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key, objects
from offdiag.counting.values import LabelLists
from offdiag.errors import InputError, listing, plural
from offdiag.kinds.multilabel.marks import Marks
from offdiag.kinds.multilabel.parsing import (
    DELIMITER,
    LISTS,
    guessed_delimiter,
    is_bracketed,
    read_sides,
    refuse_other_marks,
    split,
)
from offdiag.labels import suspects
from offdiag.labels.classes import as_labels
from offdiag.labels.counted import Counted
from offdiag.labels.ledger import Ledger
from offdiag.labels.merging import apart
from offdiag.labels.reader import Reader
from offdiag.options import DelimiterOption, LabelsOption, Options
from offdiag.sources.memory import MemorySource
from offdiag.sources.opening import Chooser
from offdiag.sources.source import Prepared, RawCounts, Verbatim, is_side
from offdiag.sources.spellings import Vocabulary, sort_key, tidy
from offdiag.typed import split_typed


class MultilabelOptions(Options, LabelsOption, DelimiterOption, total=False):
    """The options of `MultilabelConfusion.compute`."""


class MultilabelReader(Reader):
    predicts = "classes"
    takes = MultilabelOptions
    columns: Sequence[Any] | None = None
    """Once indicators have been counted, the label of each of their columns."""

    def read(self, actual: Any, predicted: Any) -> Counted:
        is_plain = not (self.in_batches or self.compares) and all(
            v is None or k == "labels" for k, v in self.options.items()
        )
        if is_plain and Marks.suit(actual, predicted):
            first = super().read(*np.zeros((2, 1, actual.shape[1]), bool))  # which settles the labels
            if marks := Marks.of(actual, predicted, first.classes.levels):
                return first.with_cells(marks)
        return super().read(actual, predicted)

    def count(self, chooser: Chooser, columns: Mapping[str, Any], weights: Any, counts: Any) -> RawCounts:
        if not isinstance(delimiter := self.options.get("delimiter"), str | None):
            raise InputError(f"delimiter must be a text, such as ';', not {delimiter!r}.")
        sides = {role: column for role, column in columns.items() if is_side(role)}
        if isinstance(source := chooser.source, MemorySource):
            given = {role: source.column(column) for role, column in sides.items()}
            lists, guesses = self._lists(given, delimiter)
            raw = chooser.count(
                {**columns, **{role: Prepared(lists[role], given[role]) for role in sides}}, (), weights, counts
            )
            raw = replace(raw, locate=partial(_locate_in_memory, raw, lists))
        else:
            raw = chooser.count(
                {**columns, **{role: Verbatim(name) for role, name in sides.items()}}, (), weights, counts
            )
            suspects.refuse_totals(raw.tally, raw, "write it as a list in brackets")
            raw, guesses = self._parsed(raw, sides)
        return replace(raw, origin=reduce(lambda origin, guess: origin.guessing(*guess), guesses.items(), raw.origin))

    def _lists(self, given: Mapping[str, Any], delimiter: str | None) -> tuple[dict[str, LabelLists], dict[str, str]]:
        """Bare columns of indicators take the names in `labels`, or those of another side."""
        sides, guesses = read_sides(given, delimiter)
        listed = self.options.get("labels")
        names = next((side.columns for side in sides.values() if side.named), None)
        names = names if listed is None else split_typed(as_labels(listed), lambda _: False)
        columns, lists = [], {role: side.lists for role, side in sides.items()}
        for role, side in ((role, side) for role, side in sides.items() if side.columns is not None):
            if not side.named and names is not None:
                if len(names) != len(side.lists.labels.levels):
                    raise InputError(
                        f"There are {len(names)} labels for {len(side.lists.labels.levels)} columns of indicators."
                    )
                lists[role] = replace(side.lists, labels=Key(side.lists.labels.codes, objects(names)))
            columns.append(lists[role].labels.levels.tolist())
        if odd := {label for each in columns for label in set(each) ^ set(columns[0])}:
            raise InputError(f"actual and predicted need the same columns, and only one has {listing(odd)}.")
        self.columns = columns[0] if columns else None
        return lists, guesses

    def _parsed(self, raw: RawCounts, names: Mapping[str, str]) -> tuple[RawCounts, dict[str, str]]:
        """Each distinct text of a file or an engine is read as a list once."""
        keys, delimiter = {role: raw.tally.keys[role] for role in names}, self.options.get("delimiter")
        texts = [text for key in keys.values() for text in key.levels.tolist() if text]
        mark, guesses = (delimiter, {}) if delimiter else guessed_delimiter(texts, "the file")
        # Between delimiters, no labels are written as nothing. Beside lists in brackets, a blank is missing.
        has_brackets = any(is_bracketed(text.strip()) for text in texts)
        if not has_brackets and (blanks := sum(int(raw.tally.items[key.among([""])].sum()) for key in keys.values())):
            note = f"{plural(blanks, 'blank cell was', 'blank cells were')} read as no labels."
            raw = replace(raw, origin=raw.origin.noting(note))
        rows = {
            role: [
                None if text is None or (has_brackets and not text) else _listed(text, mark)
                for text in key.levels.tolist()
            ]
            for role, key in keys.items()
        }
        spelled = {
            names[role]: sorted({text for row in found for text in row or () if text is not None})
            for role, found in rows.items()
        }
        vocabulary = Vocabulary(
            spelled, raw.origin.spellings if raw.origin.from_text else self.options.get("spellings")
        )
        meanings: dict[str | None, Any] = {text: vocabulary.label(text) for found in spelled.values() for text in found}
        distinct, more = self._lists(
            {role: [row and list(map(meanings.get, row)) for row in found] for role, found in rows.items()}, None
        )

        def locate(role: str, wanted: Collection[Any]) -> str:
            levels = _with_one_of(distinct[role], wanted) if role in keys else None
            return raw.locate(role, wanted if levels is None else keys[role].levels[levels].tolist())

        def interpret(role: str, typed: Any) -> Any:
            return vocabulary.label(typed) if role in keys or raw.interpret is None else raw.interpret(role, typed)

        tally = raw.tally.with_values(
            {**raw.tally.values, **{role: distinct[role].take(key.codes) for role, key in keys.items()}}
        )
        origin = replace(raw.origin, spellings=raw.origin.spellings or self.options.get("spellings"))
        return replace(raw, tally=tally, locate=locate, interpret=interpret, origin=origin), guesses | (
            more if has_brackets else {}
        )

    def settle(self, ledger: Ledger) -> Counted:
        labels = self.options.get("labels")
        return ledger.counted(ledger.settle_classes(self.columns if labels is None else labels, None))

    def depends_on_labels(self, batch: Counted) -> bool:
        return batch.origin.guesses.get(DELIMITER) == frozenset([""])

    @classmethod
    def check_parts(cls, parts: Sequence[Counted], *, strictly: bool) -> None:
        """A label that a part has no column for would count as rightly absent in all its items."""
        listed = [set(part.classes.declared.values) for part in parts if part.classes.declared and part.item_count]
        if strictly and listed and (odd := set.union(*listed) - set.intersection(*listed)):
            raise apart(f"only some have a column for {listing(sorted(odd, key=sort_key))}")

    @classmethod
    def check_total(cls, total: Counted) -> None:
        guesses = total.origin.guesses
        if len(guesses.get(LISTS, ())) > 1:
            raise apart(f"{LISTS} were taken for indicators in some, and for labels in others. For labels, pass sets")
        marks = guesses.get(DELIMITER, frozenset())
        if len(marks - {""}) > 1 or (
            "" in marks and any(mark in str(label) for mark in marks - {""} for label in total.classes.labels)
        ):
            raise apart(f"their labels were split at {listing(sorted(marks))}. Give each the same delimiter=")
        if marks == {""}:
            refuse_other_marks(set(map(str, total.classes.labels)), "the labels")


def _listed(text: str, delimiter: str | None) -> list[str | None]:
    return [None if label is None else tidy(str(label)) for label in split(text, delimiter)]


def _with_one_of(lists: LabelLists, wanted: Collection[Any]) -> Array:
    """The cells that hold one of some labels; for None, those whose list is missing."""
    if None in wanted and lists.absent is not None:
        return np.flatnonzero(lists.absent)
    return lists.cells[lists.labels.among(wanted)]


def _locate_in_memory(raw: RawCounts, lists: Mapping[str, LabelLists], role: str, wanted: Collection[Any]) -> str:
    return (
        f"row {_with_one_of(lists[role], wanted)[0]} (counting from 0)" if role in lists else raw.locate(role, wanted)
    )
