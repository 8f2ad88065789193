"""A table with one box a row."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.kinds.boxes.side import Side, unsupported
from offdiag.options import BoxFormat
from offdiag.sources.opening import is_engine, opened
from offdiag.sources.roles import squash
from offdiag.sources.source import Numbers, Source

_IMAGES = ("imageid", "image", "filename", "imagename", "imagepath", "file", "img", "imgid", "frame", "path")
_OF_FILES = ("filename", "imagename", "imagepath", "file", "path")
_CLASSES = (
    "classname",
    "categoryname",
    "label",
    "labelname",
    "class",
    "category",
    "name",
    "classid",
    "categoryid",
    "cls",
)
_SCORES = ("score", "confidence", "conf", "prob", "probability")
_SIZES = ("width height", "w h")
_COORDINATES: dict[BoxFormat | None, list[str]] = {
    "xyxy": ["xmin ymin xmax ymax", "x1 y1 x2 y2", "x0 y0 x1 y1", "left top right bottom", "xtl ytl xbr ybr"],
    "xywh": [f"{corner} {size}" for corner in ("left top", "xmin ymin", "x1 y1") for size in _SIZES],
    "cxcywh": [
        f"{centre} {size}" for centre in ("cx cy", "xc yc", "xcenter ycenter", "centerx centery") for size in _SIZES
    ],
    None: [*(f"x y {size}" for size in _SIZES), "bboxx bboxy bboxw bboxh", "bboxx bboxy bboxwidth bboxheight"],
}


def of_table(data: Any, role: str, box_format: BoxFormat | None, fields: Sequence[str]) -> Side:
    """`fields` are columns that hold something about each image."""
    if is_engine(data):
        raise InputError("Boxes are matched in memory. Collect the frame first.")
    with opened(data, *_IMAGES, *_CLASSES) as chooser:
        source = chooser.source
        name, by_name = source.origin.name or f"the {role}", {squash(column): column for column in source.columns}

        def usual(names: Sequence[str]) -> str | None:
            return next((by_name[each] for each in names if each in by_name), None)

        if not (image := usual(_IMAGES)) or not (label := usual(_CLASSES)):
            raise InputError(
                f"A table of boxes needs columns such as image and label. Those of {name} are "
                f"{listing(source.columns, 30)}."
            )
        if by_name.keys() >= {"class", "name", "confidence"}:  # YOLOv5 gives the id and the name
            label = by_name["name"]
        coordinates, box_format, takes_format = _coordinates(source, by_name, box_format, name)
        numbers = {f"score {place}": column for place, column in enumerate(coordinates)}
        further = {"score": _SCORES, "angle": ("angle", "rotation")}
        numbers |= {f"score {what}": column for what, names in further.items() if (column := usual(names))}
        keys = {"id": image, "actual": label} | {
            f"by:{field}": by_name[squash(field)] for field in fields if squash(field) in by_name
        }
        keys |= {"by:crowd": crowd} if (crowd := usual(("iscrowd", "crowd", "isgroupof"))) else {}
        raw = source.count({**keys, **{role: Numbers(column) for role, column in numbers.items()}}, ["actual"])
    tally = raw.tally
    boxes = np.column_stack([tally.values[f"score {place}"].numbers for place in range(4)]).astype(float)
    has_no_label = tally.keys["actual"].among([None, ""])
    rows = np.flatnonzero(~(has_no_label & np.isnan(boxes).all(axis=1)))  # the others only name an image

    def where(box: int) -> str:
        return f"row {rows[box] + 1} of {name}"

    if (unnamed := tally.keys["id"].among([None, ""])).any():
        raise InputError(f"There is no image in row {unnamed.argmax() + 1} of {name}.")
    if (
        "score angle" in tally.values
        and (rotated := np.nan_to_num(tally.values["score angle"].numbers[rows]) != 0).any()
    ):
        raise unsupported("rotated boxes", where(int(rotated.argmax())))
    scores, ids = tally.values.get("score score"), tally.keys["id"].compact()
    records = _by_image(tally, [field for field in fields if f"by:{field}" in tally.keys], name)
    for id in ids.levels.tolist() if squash(image) in _OF_FILES else ():
        records.setdefault(id, {}).setdefault("file_name", str(id))
    side = Side(
        name,
        ids.take(rows),
        tally.keys["actual"].take(rows),
        boxes[rows],
        box_format,
        where,
        scores and scores.numbers[rows],
        scores.precision if scores else "float64",
        tally.keys["by:crowd"].among([1, "1", "True", "true"])[rows] if crowd else None,
        images=ids.levels.tolist(),
        records=records,
        lists_images=False,
        takes_format=takes_format,
        may_be_names=not squash(image).endswith("id"),
        paths=source.origin.paths,
    )
    side.refuse(has_no_label[rows], "has no class.")
    return side


def _coordinates(
    source: Source, by_name: Mapping[str, str], given: BoxFormat | None, name: str
) -> tuple[Sequence[Any], BoxFormat, bool]:
    """The four columns, and what they are: that is in their names, or else it had to be said."""
    named = (
        (format, [by_name[each] for each in names.split()])
        for format, forms in _COORDINATES.items()
        for names in forms
        if by_name.keys() >= set(names.split())
    )
    format, columns = next(named, (None, list[Any]()))
    if not columns and (lists := by_name.get("bbox") or by_name.get("box")):
        if (length := source.list_length(lists)) != 4:
            raise unsupported("rotated boxes" if length in (5, 8) else "other shapes", f"column {lists!r} of {name}")
        columns = source.entries(lists, 4)
    if not columns:
        raise InputError(
            "A table of boxes needs the columns xmin, ymin, xmax and ymax, or x, y, width and height, or bbox. "
            f"Those of {name} are {listing(source.columns, 30)}."
        )
    if not (settled := format or given):
        raise InputError(
            f"The columns of {name} do not say what a box's numbers are. Pass --box-format xywh "
            "for a corner and a size, cxcywh for the centre and a size, or xyxy for two corners (box_format= in "
            "Python)."
        )
    return columns, settled, format is None


def _by_image(tally: Tally, fields: Sequence[str], name: str) -> dict[Any, dict[str, Any]]:
    records: dict[Any, dict[str, Any]] = {}
    for field in fields:
        pairs = tally.with_values({}).merge_equal({role: tally.keys[role] for role in ("id", f"by:{field}")})
        for image, value in zip(*(key.levels[key.codes].tolist() for key in pairs.keys.values()), strict=True):
            if records.setdefault(image, {}).setdefault(field, value) != value:
                raise InputError(
                    f"In {name}, the boxes of the image {image!r} differ in {field!r}, which goes by image."
                )
    return records
