"""Images or sentences as rows, each with its true and its predicted regions."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np

from offdiag.counting.keys import objects
from offdiag.counting.regions import Regions
from offdiag.errors import InputError, listing
from offdiag.labels.counted import Counted
from offdiag.labels.merging import apart
from offdiag.labels.mistyped import as_found
from offdiag.labels.reader import Reader
from offdiag.options import AnyOptions
from offdiag.sources.columns import Categories
from offdiag.sources.files.file import File
from offdiag.sources.opening import Chooser, named_predictions
from offdiag.sources.roles import stems
from offdiag.sources.source import NO_ORIGIN, Origin, Prepared, RawCounts
from offdiag.sources.spellings import Label
from offdiag.typed import Typed

UNNAMED_ITEM = -1
"""The id of an image or a sentence that is known only by its place."""


@dataclass(frozen=True, eq=False)
class Items:
    """What the files or arrays of one kind come to."""

    truth: Regions
    predictions: Sequence[Regions]
    ids: Sequence[Any] | None = None
    classes: Sequence[Label] | None = None
    """Those that the format lists."""
    fields: Callable[[str], Sequence[Any] | None] = lambda _: None
    """Each item's value of a field that an option names, or None if there is no such field."""
    origin: Origin = NO_ORIGIN
    where: Callable[[int], str] | None = None
    """An item's place in a file."""


class RegionReader(Reader, ABC):
    """A kind reads its own formats into `Items`. Groups, subjects, weights and labels then go the usual way."""

    predicts = "regions"
    keeps_items = True
    item: ClassVar[str]
    """What a row is called."""
    columns: ClassVar[tuple[set[str], set[str]]]
    """What the true and the predicted regions have."""

    @classmethod
    def option_names(cls, *, compares: bool = False) -> Collection[str]:
        return list(cls.takes.__annotations__)

    @abstractmethod
    def items(self, actual: Any, predictions: Sequence[Any]) -> Items: ...

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """The options that decide how regions are matched."""

    def models(self, predicted: Any) -> dict[str, Any]:
        """Each model's predictions under its name."""
        if isinstance(predicted, list | tuple) and all(
            isinstance(each, str | os.PathLike | File) for each in predicted
        ):
            names = stems([str(each._paths[0] if isinstance(each, File) else each) for each in predicted])
            if len(set(names)) < len(names):
                raise InputError(f"One of the predictions is named twice: {listing(names)}.")
            return dict(zip(names, predicted, strict=True))
        return named_predictions(predicted)

    def read(self, actual: Any, predicted: Any) -> Counted:
        models = self.models(predicted) if self.compares else {"": predicted}
        self._items = items = self.items(actual, list(models.values()))
        options: dict[str, Any] = dict(self.options)
        named = (name for option in PER_ITEM for name in names_in(options.get(option), items.truth.size))
        fields = {name: self._field(name) for name in named}
        labels = [label for side in (items.truth, *items.predictions) for label in side.labels.levels.tolist()]
        options |= {
            name: as_found(options.get(name), [*labels, *(items.classes or ())]) for name in ("ignore", "labels")
        }
        given, self.options = (
            self.options,
            cast(AnyOptions, options | self.for_the_rows() | {"data": fields or None, "counts": False}),
        )
        try:
            sides = [Prepared(side, None) for side in items.predictions]
            counted = super().read(
                Prepared(items.truth, None), dict(zip(models, sides, strict=True)) if self.compares else sides[0]
            )
        finally:
            self.options = given
            del self._items
        return replace(counted, facts={**counted.facts, **self.facts()})

    def for_the_rows(self) -> dict[str, Any]:
        """The options that have been used up, or mean something else, once the regions are read."""
        return {}

    def _field(self, name: str) -> Sequence[Any]:
        if (values := self._items.fields(name)) is None:
            raise InputError(f"The truth has no field {name!r} for each {self.item}.")
        return values

    def count(self, chooser: Chooser, columns: Mapping[str, Any], weights: Any, counts: Any) -> RawCounts:
        items = self._items
        ids = np.full(items.truth.size, UNNAMED_ITEM) if items.ids is None else objects(items.ids)
        raw = super().count(chooser, {**columns, "id": ids}, weights, counts)

        def locate(role: str, wanted: Collection[Any]) -> str:
            key, regions = raw.tally.keys.get(role), raw.tally.values.get(role)
            row = int(
                regions.absent.argmax()
                if regions and regions.absent is not None and None in wanted
                else regions.cells[regions.labels.among(wanted).argmax()]
                if regions
                else key.among(wanted).argmax()
                if key
                else 0
            )
            if items.where:
                return items.where(row)
            return f"{self.item} {row} (counting from 0)" if items.ids is None else f"{self.item} {items.ids[row]!r}"

        declared = {} if items.classes is None else {"actual": Categories(tuple(items.classes), ordered=False)}
        return replace(
            raw, locate=locate, categories=declared, origin=replace(items.origin, columns=raw.origin.columns)
        )

    @classmethod
    def check_total(cls, total: Counted) -> None:
        for role, regions in total.tally.values.items():
            if set(regions.columns) - {"text"} != cls.columns[role != "actual"] or not (total.tally.items == 1).all():
                raise apart("their entries are not those of their type")


PER_ITEM = ("by", "cluster", "weights", "strata")


def names_in(given: Any, items: int) -> list[str]:
    """A list of texts names fields, unless it has one for each item."""
    if isinstance(given, str):
        return [given]
    is_names = (
        isinstance(given, list)
        and all(isinstance(name, str) for name in given)
        and (len(given) != items or isinstance(given[0] if given else None, Typed))
    )
    return list(given) if is_names else []
