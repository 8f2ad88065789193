"""Arrays of any shape are read as items, as masks are. One with an axis of classes must not be."""

import math
from collections.abc import Sequence
from typing import Any

from offdiag.errors import InputError

_FEWEST_TO_TELL_ALONE = 12  # a smaller mask of 0 and 1 looks one-hot by chance, so it takes both sides to tell
_NEARLY_ALL = 0.9  # some items may have no class, as void pixels do
_MOST_CLASSES_GIVEN = 2  # to the average item, on a side that is not quite one-hot


def refuse_class_axis(sides: Sequence[Any], *, have_named_columns: bool = False) -> None:
    """`sides` are the actual and the predicted arrays, on any device; None for one that holds more than 0 and 1."""
    marks = [side for side in sides if side is not None]
    if not marks:
        return
    shape, is_whole = tuple(marks[0].shape), len(marks) == len(sides)
    if any(tuple(side.shape) != shape for side in marks):  # they differ only in axes of length 1
        marks = [side.reshape(shape) for side in marks]
    ones, size = [int((side != 0).sum()) for side in marks], math.prod(shape)
    for axis in reversed(_possible_axes(shape) if size else ()):
        items = size // shape[axis]
        one_hot = [_is_one_hot(side, axis, count, items) for side, count in zip(marks, ones, strict=True)]
        tells_alone = size >= _FEWEST_TO_TELL_ALONE and items > 1 and max(ones) <= _MOST_CLASSES_GIVEN * items
        if (is_whole and all(one_hot) and (items > 1 or len(sides) > 1)) or (tells_alone and any(one_hot)):
            raise _class_axis(axis)
    if have_named_columns and is_whole:
        raise _class_axis(1)


def _possible_axes(shape: Sequence[int]) -> list[int]:
    long = [axis for axis, length in enumerate(shape) if length > 1]
    return long if len(long) > 1 or (long == [len(shape) - 1] and shape[-1] > 2) else []  # a batch of one item


def _is_one_hot(marks: Any, axis: int, ones: int, items: int) -> bool:
    if not _NEARLY_ALL * items <= ones <= items / _NEARLY_ALL:
        return False
    return bool((marks.sum(axis) == 1).sum() >= _NEARLY_ALL * items and ((marks == 0) | (marks == 1)).all())


def _class_axis(axis: int) -> InputError:
    return InputError(
        f"The labels seem to have a column of 0 and 1 for each class, along axis {axis}, and each of those "
        f"would count as an item. For one class an item, pass their argmax({axis}); for several, use "
        "MultilabelConfusion; if each entry is an item, as in a mask, pass their ravel()."
    )
