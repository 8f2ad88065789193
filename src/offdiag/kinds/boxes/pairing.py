"""Which image and which class each box of either side is of. An id that the truth does not know is an error."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.errors import InputError, listing, plural
from offdiag.kinds.boxes.side import Side
from offdiag.sources.spellings import Label, sort_key, tidy


@dataclass(frozen=True, eq=False)
class Images:
    """All the images, in the order in which COCO breaks ties: by id."""

    ids: Sequence[Any] | None
    """None if they are known only by their positions."""
    records: Sequence[Mapping[str, Any]]
    as_listed: Array | None = None
    """If the truth is a list with ids, the position here of each of its entries."""

    @classmethod
    def of(cls, truth: Side, listed: Mapping[Any, Mapping[str, Any]] | None) -> "Images":
        """`listed` has those that were given apart from the truth."""
        if isinstance(truth.images, int):
            return cls(None, [truth.records[place] for place in range(truth.images)])
        own = truth.image.compact().levels.tolist() if truth.images is None else truth.images
        if len(set(own)) < len(own):
            raise InputError(f"An image stands twice in {truth.name}: {Counter(own).most_common(1)[0][0]!r}.")
        records = {id: dict(truth.records.get(id, {})) for id in own}
        known = cls(list(records), list(records.values()))
        for id, record in (listed or {}).items():
            place = known.place_of(id)
            found = records.setdefault(id, {}) if place is None else records[own[place]]
            found |= {**record, **found}
        ids = sorted(records, key=sort_key)
        place_of = {id: place for place, id in enumerate(ids)}
        as_listed = np.array([place_of[id] for id in own], np.int64) if truth.is_in_order else None
        return cls(ids, [records[id] for id in ids], as_listed)

    @cached_property
    def _by_id(self) -> dict[str, int]:
        return {str(id): place for place, id in enumerate(self.ids or ())}

    @cached_property
    def _by_name(self) -> dict[str, int | None]:
        """By the path of each one's file, and by its name alone where that is not shared; each without a suffix."""
        found: dict[str, int | None] = {}
        for place, (id, record) in enumerate(zip(self.ids or (), self.records, strict=False)):
            for name in (
                set(_names(record.get("file_name", id))) if isinstance(record.get("file_name", id), str) else ()
            ):
                found[name] = None if name in found else place
        return found

    def place_of(self, id: Any, file_name: Any = None) -> int | None:
        """A file's name says more than an id, which each export makes up anew."""
        if not (names := [name for name in (file_name, id) if isinstance(name, str)][:1]):
            return self._by_id.get(str(id))
        by_name = next(
            (found for text in names for name in _names(text) if (found := self._by_name.get(name)) is not None), None
        )
        if isinstance(file_name, str) and self._by_name:
            return by_name
        return self._by_id.get(str(id), by_name)

    def of_boxes(self, side: Side) -> Array:
        """Each box's image, as a position."""
        if side.images is None and not len(side.boxes):  # an empty list fits any format
            return np.zeros(0, np.int64)
        if self.as_listed is not None and side.images == len(self.as_listed):
            return np.asarray(self.as_listed[side.image.codes])
        if self.ids is None or isinstance(side.images, int):
            count = side.images if isinstance(side.images, int) else len(side.images or ())
            if (
                self.ids is not None
                or not (isinstance(side.images, int) or (side.records and count == len(side.records)))
                or count != len(self.records)
            ):
                raise InputError(
                    f"The truth has {plural(len(self.records), 'image')}, and {side.name} has {count:,} in a list. "
                    "Either both sides are lists with a dict for every image, in one order, or each has its 'image_id'."
                )
            return side.image.codes
        image = side.image.compact()
        file_names = {
            id: id if side.in_shares else side.records.get(id, {}).get("file_name") for id in image.levels.tolist()
        }
        places = [self.place_of(id, name) for id, name in file_names.items()]
        for (id, name), place in zip(file_names.items(), places, strict=True) if side.may_be_names else ():
            if name is None and (named := self._by_name.get(str(id))) is not None and place not in (None, named):
                raise InputError(
                    f"In {side.name}, the image {id!r} may be an id or the name of a file, and those are different "
                    "images. Call the column image_id or file_name."
                )
        places = [
            self._by_name.get(str(id)) if place is None and side.may_be_names else place
            for id, place in zip(file_names, places, strict=True)
        ]
        found = np.array([-1 if place is None else place for place in places], np.int64)[image.codes]
        if (unknown := found < 0).any():
            id = image.levels[image.codes[unknown.argmax()]]
            raise InputError(
                f"The image {file_names[id] or plain(id)!r} at {side.where(int(unknown.argmax()))} is not in the "
                "truth. If it has no objects, list it there, or give all the images with --images FOLDER (images= in "
                "Python)."
            )
        return found

    def sizes(self) -> Array | None:
        """(images, 2): each one's width and height, if all are known."""
        sizes = [(record.get("width"), record.get("height")) for record in self.records]
        is_known = all(isinstance(side, int | float | np.number) and 0 < side < 1e9 for size in sizes for side in size)
        return np.array(sizes, float).reshape(-1, 2) if is_known else None


def plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _names(file_name: str) -> list[str]:
    path = re.sub(r"\.(jpe?g|png|bmp|webp|tiff?|gif|txt)$", "", tidy(file_name).replace("\\", "/"), flags=re.IGNORECASE)
    return [path, path.rpartition("/")[2]]


def named_labels(side: Side, names: Mapping[Any, Label] | None, known: Collection[Label] | None) -> Key:
    """The side's classes by name. `known` has the truth's, if it lists them."""
    labels, given = side.labels.compact(), set((names or {}).values())
    by_text = {str(id): name for id, name in (names or {}).items()}

    def name_of(id: Any) -> Any:
        if names is None:
            return id
        return names.get(id, id if id in given else by_text.get(str(id)))

    named = labels.mapped(name_of)
    unknown = [name for name in named.levels.tolist() if name is None or (known is not None and name not in known)]
    if unknown:
        first = int(named.among(unknown).argmax())
        found = named.levels[named.codes[first]]
        listed = names or () if found is None else known or ()
        found = plain(labels.levels[labels.codes[first]]) if found is None else found
        raise InputError(
            f"The class {found!r} at {side.where(first)} is not among "
            f"those of the truth or the names, which are {listing(listed)}. Do both sides number them from the same "
            "start?"
        )
    return named
