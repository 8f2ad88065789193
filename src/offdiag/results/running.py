"""The counts of an accumulator. Batches pile up, and are merged when that costs no more than counting them did."""

from collections.abc import Hashable, Sequence

from offdiag.labels.counted import Counted, labels_in
from offdiag.labels.merging import column_names, merged, refuse_other_columns
from offdiag.labels.reader import Reader
from offdiag.labels.respelling import SpellingsSoFar

_MOST_WAITING, _CELLS_WORTH_WAITING = 128, 1 << 16


class Running:
    def __init__(self, reader: Reader) -> None:
        self.parts: list[Counted] = []
        self._reader, self._spellings = reader, SpellingsSoFar(reader.ids_in)
        self._layouts: set[Hashable] = set()
        self._value_types: set[tuple[str, type]] = set()
        self._cells = 0

    def add(self, added: Sequence[Counted]) -> None:
        """A batch that may not fit the others is merged at once, while it can still be refused alone."""
        parts, layouts, value_types = [*self.parts, *added], set(self._layouts), set(self._value_types)
        for part in (part for part in added if len(part.tally)):
            types = _types_in(part)
            layouts.add((types, *_layout_of(part, self._reader)))
            value_types |= types
        may_look_alike = any(kind is str and (role, int) in value_types for role, kind in value_types)
        new_spellings, cells = self._spellings.new_in(added), self._cells + sum(len(part.tally) for part in added)
        if len(layouts) > len(self._layouts) or may_look_alike:
            refuse_other_columns(parts)
            self._reader.check_parts(parts, strictly=True)
            parts = [merged(parts, type(self._reader))] if len(parts) > 1 else parts
            self._reader.check_so_far(parts[0])
            cells = len(parts[0].tally)
        self.parts, self._layouts, self._value_types, self._cells = parts, layouts, value_types, cells
        self._spellings.add(new_spellings)
        held = len(parts[0].tally) if parts else 0
        if cells > max(2 * held, _CELLS_WORTH_WAITING) or len(parts) > _MOST_WAITING + held // 64:
            self.consolidate()

    def consolidate(self) -> None:
        if len(self.parts) > 1:
            self.parts = [merged(self.parts, type(self._reader))]
            self._cells = len(self.parts[0].tally)


def _layout_of(part: Counted, reader: Reader) -> tuple[Hashable, ...]:
    """Batches that agree in this, and in the types of their values, can always be added."""
    named = (column_names(part, option) for option in ("by", "within"))
    labels = part.classes.labels if reader.depends_on_labels(part) else ()
    return (
        tuple(part.tally.keys),
        part.classes.declared,
        labels,
        *named,
        *part.facts.items(),
        *part.origin.guesses.items(),
    )


def _types_in(part: Counted) -> frozenset[tuple[str, type]]:
    """The types of each key's values. `int` stands for any number; a blank, as noise is, has a type of its own."""
    found: set[tuple[str, type]] = set()
    for role, key in {**part.tally.keys, **labels_in(part.tally)}.items():
        types = (
            {int if kind in (bool, float) else kind for kind in set(map(type, key.levels))}
            if key.levels.dtype == object
            else {int}
        )
        if str in types and not any(value for value in key.levels if type(value) is str):
            types = types - {str} | {type(None)}
        found.update((role, kind) for kind in types)
    return frozenset(found)
