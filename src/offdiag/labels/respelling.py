"""One spelling for each label and group, decided for all the data at once."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from offdiag.arrays import sum_by
from offdiag.counting.tally import Tally
from offdiag.labels.counted import Counted
from offdiag.sources.spellings import meaning, one_spelling, several_spellings, tidy

_Meaning = tuple[str, Hashable, object]
"""What a name is of, in which column, and what it means there."""


def columns_of_names(names: Iterable[Any]) -> list[tuple[Any, ...]]:
    """The values in each of the columns that some groups or ids are made of."""
    names = tuple(names)
    if not any(issubclass(kind, tuple) for kind in set(map(type, names))):
        return [names] if names else []
    return list(zip(*(name if isinstance(name, tuple) else (name,) for name in names), strict=False))


def by_column(changes: Sequence[Callable[[Any], Any]]) -> Callable[[Any], Any]:
    """A change of whole names, from one for each of their columns."""

    def change(name: Any) -> Any:
        if isinstance(name, tuple):
            return tuple(each(part) for each, part in zip(changes, name, strict=False))
        return changes[0](name)

    return change


def by_frequency(tally: Tally, role: str) -> list[Any]:
    """The values of a key or of lists, the commonest first."""
    lists = tally.values.get(role)
    key, items = (lists.labels, tally.items[lists.cells]) if lists else (tally.keys[role], tally.items)
    uses = zip(sum_by(key.codes, items, len(key.levels)).tolist(), key.levels.tolist(), strict=True)
    return [value for count, value in sorted(uses, key=lambda use: (-use[0], str(use[1]))) if count]


def with_spellings_merged(tally: Tally, sides: Collection[str]) -> Tally:
    """What a file's reader does to its texts with `spellings="merge"`, for values from anywhere else."""
    of_label = one_spelling(value for role in sides for value in by_frequency(tally, role))
    keys = {role: key.mapped(of_label) if role in sides else key for role, key in tally.keys.items()}
    keys |= {
        role: key.mapped(one_spelling(by_frequency(tally, role)))
        for role, key in keys.items()
        if role not in (*sides, "examples", "id", "model")
    }
    lists = {role: replace(v, labels=v.labels.mapped(of_label)) for role, v in tally.values.items() if role in sides}
    return tally.with_values({**tally.values, **lists}).merge_equal(keys)


class SpellingsSoFar:
    """The labels, groups and ids of an accumulator's batches, so that another spelling is refused in its own batch."""

    def __init__(self, ids_in: Callable[[Tally], Mapping[str, list[Any]]]) -> None:
        self._ids_in = ids_in
        self._first: dict[_Meaning, str] = {}

    def new_in(self, parts: Iterable[Counted]) -> dict[_Meaning, str]:
        """What `add` is to be given once the parts are accepted."""
        new: dict[_Meaning, str] = {}
        for part in (part for part in parts if part.origin.spellings is None):
            for subject, place, names in self._columns_of(part):
                meant = tidy if subject == "The ids" else meaning
                for name in (name for name in names if isinstance(name, str)):
                    key = subject, place, meant(name)
                    if (first := self._first.get(key) or new.setdefault(key, name)) != name:
                        raise several_spellings(subject, [first, name])
        return new

    def _columns_of(self, part: Counted) -> Iterator[tuple[str, Hashable, Sequence[Any]]]:
        for place, names in enumerate(columns_of_names(part.group_names)):
            yield "The groups", place, names
        if not (part.classes.declared and part.classes.declared.ordered):
            yield "The labels", 0, part.classes.labels
        for role, ids in self._ids_in(part.tally).items():
            for place, names in enumerate(columns_of_names(ids)):
                yield "The ids", (role, place), names

    def add(self, new: Mapping[_Meaning, str]) -> None:
        self._first.update(new)
