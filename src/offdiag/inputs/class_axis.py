"""Arrays of any shape are read as items, as masks are. One with an axis of classes must not be."""

from collections.abc import Sequence
from typing import Any

from offdiag.errors import InputError

# A smaller mask of 0 and 1 looks one-hot by chance, so it takes both sides to tell.
_FEWEST_TO_TELL_ALONE = 12


def refuse_class_axis(sides: Sequence[Any], *, have_named_columns: bool = False) -> None:
    """`sides` are the actual and the predicted arrays, on any device; None for one that holds more than 0 and 1."""
    axes = [set() if side is None else _one_hot_axes(side) for side in sides]
    large = any(
        found and side.reshape(-1).shape[0] >= _FEWEST_TO_TELL_ALONE for found, side in zip(axes, sides, strict=True)
    )
    if large or set.intersection(*axes) or (have_named_columns and all(side is not None for side in sides)):
        axis = max(set.intersection(*axes) or set.union(*axes), default=1)
        raise InputError(
            f"The labels seem to have a column of 0 and 1 for each class, along axis {axis}, and each of those "
            f"would count as an item. For one class an item, pass their argmax({axis}); for several, use "
            "MultilabelConfusion; if each entry is an item, as in a mask, pass their ravel()."
        )


def _one_hot_axes(marks: Any) -> set[int]:
    shape = tuple(marks.shape)
    long = [axis for axis, size in enumerate(shape) if size > 1]
    found = set()
    for axis in long if len(long) > 1 and min(shape) else ():
        first = marks[tuple(slice(None) if other == axis else 0 for other in range(len(shape)))]
        if first.sum() == 1 and (marks.sum(axis) == 1).all() and ((marks == 0) | (marks == 1)).all():
            found.add(axis)
    return found
