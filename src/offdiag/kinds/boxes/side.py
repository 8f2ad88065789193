"""One side's boxes as a format gives them, before their images and classes are matched with the other side's."""

import math
from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import Key
from offdiag.errors import InputError
from offdiag.options import BoxFormat
from offdiag.sources.spellings import Label

MOST_IN_AN_IMAGE = 30_000
_PAST_THE_EDGE = 1.1


@dataclass(frozen=True, eq=False)
class Side:
    name: str
    image: Key
    """Each box's image, by its id; or by its position, if `images` is a number."""
    labels: Key
    boxes: Array
    """(boxes, 4), in `format`."""
    format: BoxFormat
    where: Callable[[int], str]
    scores: Array | None = None
    precision: str = "float64"
    crowds: Array | None = None
    areas: Array | None = None
    images: Sequence[Any] | int | None = None
    """Every image, also those without boxes, if the format lists them."""
    classes: Mapping[Any, Label] | None = None
    """The name of each class id, if the format has them."""
    records: Mapping[Any, Mapping[str, Any]] = field(default_factory=dict)
    """What else is known of each image, such as its "file_name", "width" and "height"."""
    in_shares: bool = False
    """Whether the format says that the numbers are shares of the image's sides."""
    paths: Sequence[Path] = ()
    takes_format: bool = False
    """Whether its own format leaves `format` to the option."""
    lists_images: bool = True
    """Whether its images have an order, which those of a table or a folder lack."""
    is_in_order: bool = False
    """Whether it is a list with an entry for each image, beside which another list needs no ids."""
    may_be_names: bool = False
    """Whether numbers for images could be their files' names as well as their ids."""

    def refuse(self, bad: Array, fault: str) -> None:
        if bad.any():
            others = f" There are {bad.sum():,} such boxes." if bad.sum() > 1 else ""
            first = int(bad.argmax())
            numbers = ", ".join(f"{number:g}" for number in self.boxes[first])
            raise InputError(f"The box [{numbers}] at {self.where(first)} {fault}{others}")

    def corner_and_size(self) -> Array:
        """The boxes as (x, y, width, height), in memory of their own."""
        boxes = np.array(self.boxes, float, order="C")
        if not math.isfinite(boxes.sum()):
            self.refuse(~np.isfinite(boxes).all(axis=1), "has a number that is missing or not finite.")
        for corner, size in (boxes.T[::2], boxes.T[1::2]):
            if self.format == "xyxy":
                size -= corner
            elif self.format == "cxcywh":
                corner -= size / 2
            self.refuse(
                size < 0,
                f"has a negative size, if it is {_MEANINGS[self.format]}."
                + " If not, set box_format= (--box-format)." * self.takes_format,
            )
        return boxes


_MEANINGS = {
    "xyxy": "the top left and the bottom right corner",
    "xywh": "the top left corner, the width and the height",
    "cxcywh": "the centre, the width and the height",
}


def are_shares(boxes: Array) -> bool:
    """Whether some boxes are all within 0 to 1, and not just whole pixels."""
    return bool(len(boxes) and boxes[0].max() <= _PAST_THE_EDGE and boxes.max() <= _PAST_THE_EDGE and (boxes % 1).any())


def unsupported(what: str, place: str) -> InputError:
    return InputError(f"There are {what} at {place}. Only upright boxes of four numbers are read.")


def as_boxes(values: Any, place: Callable[[int], str]) -> Array:
    """A list of boxes as an array, or the error that names the first which is none."""
    with suppress(TypeError, ValueError, OverflowError):
        if set(map(len, values)) <= {4} and str not in set(map(type, values)):
            return np.fromiter(chain.from_iterable(values), float, 4 * len(values)).reshape(-1, 4)
    for position, box in enumerate(values):
        size = len(box) if isinstance(box, Sized) and not isinstance(box, str) else 0
        if size in (5, 8):
            raise unsupported("rotated boxes", place(position))
        if size != 4 or not all(isinstance(number, int | float) and abs(number) < 1e300 for number in box):
            raise InputError(f"{str(box)[:60]} at {place(position)} is no box of four numbers.")
    raise InputError(f"The boxes from {place(0)} on must have four numbers each.")
