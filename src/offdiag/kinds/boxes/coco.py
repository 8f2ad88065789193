"""COCO's JSON: a data set of images, categories and annotations, or a list of results."""

from collections import Counter
from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.errors import InputError, listing
from offdiag.kinds.boxes.side import Side, as_boxes, unsupported
from offdiag.sources.columns import read_column
from offdiag.sources.spellings import Label, meaning, number_in, sort_key

_ANGLES = ("rotation", "angle")


def of_coco(document: Any, name: str) -> Side:
    is_set = isinstance(document, Mapping)
    records, noun = (document.get("annotations", []), "annotation") if is_set else (document, "record")
    if not isinstance(records, list | tuple) or (is_set and not {"annotations", "images"} & document.keys()):
        raise InputError(f"{name} is not in COCO's format: it has no annotations, and is no list of results.")

    def where(position: int) -> str:
        id = records[position].get("id") if isinstance(records[position], Mapping) else None
        return f"{noun} {position + 1}{'' if id is None else f' (id {id!r})'} of {name}"

    def required(key: str) -> list[Any]:
        try:
            return list(map(itemgetter(key), records))
        except (KeyError, TypeError):
            first = next(i for i, record in enumerate(records) if not isinstance(record, Mapping) or key not in record)
            raise _lacking(records[first], key, where(first)) from None

    def optional(key: str) -> Array:
        """CVAT keeps scores and angles among an annotation's attributes."""
        if not any(key in record or "attributes" in record for record in records):
            return np.full(len(records), np.nan)
        values = [record[key] if key in record else _attributes(record).get(key) for record in records]
        try:
            return np.array(values, float).reshape(len(records))
        except (TypeError, ValueError, OverflowError):
            first = next((i for i, v in enumerate(values) if v is not None and number_in(str(v)) is None), 0)
            raise InputError(f"The {key} {str(values[first])[:40]!r} at {where(first)} is not a number.") from None

    listed = required("bbox")
    for position in (i for i, box in enumerate(listed) if box is None or (isinstance(box, list) and not box)):
        raise _lacking(records[position], "bbox", where(position))
    keys = set().union(*records)
    for key in _ANGLES if keys & {*_ANGLES, "attributes"} else ():
        if (rotated := np.nan_to_num(optional(key)) % 180 != 0).any():
            raise unsupported("rotated boxes", where(int(rotated.argmax())))
    images = _by_id(document, "images", name) if is_set else None
    files = (
        {
            r["image_id"]: {"file_name": r["file_name"]}
            for r in records
            if "file_name" in r and isinstance(r.get("image_id"), int | str)
        }
        if "file_name" in keys
        else {}
    )
    categories = _by_id(document, "categories", name) if is_set else None
    return Side(
        name,
        read_column(required("image_id"), f"The image ids of {name}").key,
        read_column(required("category_id"), f"The category ids of {name}").key,
        as_boxes(listed, where),
        "xywh",
        where,
        optional("score") if keys & {"score", "attributes"} else None,
        crowds=np.nan_to_num(optional("iscrowd")) if "iscrowd" in keys else None,
        areas=optional("area") if "area" in keys else None,
        images=None if images is None else list(images),
        classes=_names_of(categories) if categories else None,
        records=images or files,
    )


def _attributes(record: Mapping[str, Any]) -> Mapping[str, Any]:
    return found if isinstance(found := record.get("attributes"), Mapping) else {}


def _lacking(record: Any, key: str, place: str) -> InputError:
    for own, what in (("keypoints", "keypoints"), ("segmentation", "instance masks")):
        if key == "bbox" and isinstance(record, Mapping) and record.get(own):
            return unsupported(f"{what} without a box", place)
    return InputError(f"There is no {key!r} at {place}.")


def _by_id(document: Mapping[str, Any], part: str, name: str) -> dict[Any, Mapping[str, Any]] | None:
    if (entries := document.get(part)) is None:
        return None
    if not isinstance(entries, list | tuple) or not all(
        isinstance(e, Mapping) and isinstance(e.get("id"), int | str | np.integer) for e in entries
    ):
        raise InputError(f"Each of the {part} of {name} needs an id.")
    found = {entry["id"]: entry for entry in entries}
    if len(found) < len(entries):
        repeated = [id for id, uses in Counter(entry["id"] for entry in entries).items() if uses > 1]
        raise InputError(f"Several {part} of {name} have the id {listing(repeated, 3)}.")
    return found


def _names_of(categories: Mapping[Any, Mapping[str, Any]]) -> dict[Any, Label]:
    names = {id: str(categories[id].get("name") or id) for id in sorted(categories, key=sort_key)}
    uses = Counter(map(meaning, names.values()))
    return {id: name if uses[meaning(name)] == 1 else f"{name} ({id})" for id, name in names.items()}
