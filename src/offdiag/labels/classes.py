"""A set of classes: its order, its scale and its positive class."""

import enum
import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.keys import objects
from offdiag.errors import InputError, listing
from offdiag.labels.mistyped import refuse_mistyped
from offdiag.metrics.request import Request
from offdiag.sources.columns import Categories
from offdiag.sources.spellings import Label, find_spelled, number_in, sort_key
from offdiag.sources.tensors import tensor_library, to_host

ABSTAINED, IGNORED = "(abstained)", "(ignored)"
"""The columns that hold predictions of a label which was set aside."""

_LARGEST_EXACT = 2**53
_POSITIVE_OF = {
    frozenset(pair): pair[1]
    for pair in (
        ("0", "1"),
        ("-1", "1"),
        ("false", "true"),
        ("no", "yes"),
        ("negative", "positive"),
        ("fail", "pass"),
    )
}


def plain_label(value: Any) -> Label:
    """A label as one of Python's own values; a whole number is an int."""
    if type(value) is str or type(value) is int or type(value) is bool:
        return value
    if isinstance(value, enum.Enum):
        return plain_label(value.value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.bool_ | np.integer):
        return plain_label(value.item())
    if hasattr(value, "as_integer_ratio"):
        return int(value) if math.isfinite(value) and value == int(value) else float(value)
    if type(value).__name__ == "Interval":  # what pandas.cut makes
        return str(value)
    raise InputError(f"A class label must be a number, a bool or a string, not {type(value).__name__}: {value!r}.")


def as_labels(given: Any) -> list[Any]:
    """One label or several, as a list."""
    if given is None:
        return []
    if tensor_library(given):
        given = to_host(given).tolist()
    if isinstance(given, str | bytes) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) == 0:
        return [given]
    return list(given)


@dataclass(frozen=True)
class Classes:
    """The labels in order. `declared` and `chosen_positive` are what the user fixed; the rest is inferred."""

    labels: tuple[Label, ...]
    positive: Label | None = None
    declared: Categories | None = None
    chosen_positive: bool = False
    from_clusters: bool = field(default=False, kw_only=True)
    """Whether these are matched clusters, of which some may be predicted only."""
    against_rest: bool = field(default=False, kw_only=True)
    """Whether these are the two sides of a score: the positive class, and whatever else there was."""
    awaited: Label | None = field(default=None, kw_only=True)
    """The positive class that was asked for, while no batch has held it."""
    outside: int = 0
    """How many of the last labels are predictions that name no class. They are misses, and join no average."""

    @classmethod
    def of(cls, seen: Iterable[Label], declared: Categories | None = None, positive: Any = None) -> "Classes":
        """`seen` holds the labels that occur, the actual ones first."""
        labels = list(dict.fromkeys([*(declared.values if declared else ()), *seen]))
        fixed = len(declared.values) if declared else 0
        if declared and len(labels) > fixed:
            declared = Categories(declared.values, ordered=False)
        if positive is not None:
            positive = plain_label(positive)
            alike = all(isinstance(label, str) == isinstance(positive, str) for label in labels)
            if positive not in labels and len(labels) < 2 and not declared and alike:
                refuse_mistyped("positive", [positive], labels)
                labels.append(positive)
        if not declared and len(labels) == 1 and labels[0] in (0, 1):
            labels.append(type(labels[0])(not labels[0]))
        labels = _one_numeric_type(labels)
        rest = labels[fixed:]
        labels[fixed:] = sorted(rest) if all(type(label) is int for label in rest) else sorted(rest, key=sort_key)
        if positive is None:
            return cls(tuple(labels), _infer_positive(labels), declared)
        if positive not in labels:
            raise InputError(f"The positive class {positive!r} is not among the labels: {listing(labels)}.")
        return cls(tuple(labels), labels[labels.index(positive)], declared, chosen_positive=True)

    @classmethod
    def so_far(cls, seen: Iterable[Label], declared: Categories | None, positive: Any) -> "Classes":
        """The classes of a part of the items, which need not hold the positive class."""
        seen = list(seen)
        if positive is None or plain_label(positive) in (*seen, *(declared.values if declared else ())):
            return cls.of(seen, declared, positive)
        return replace(cls.of(seen, declared), awaited=plain_label(positive))

    @classmethod
    def of_sets(cls, seen: Iterable[Label], declared: Categories | None) -> "Classes":
        """Labels of which an item can have several. None is positive, and a lone 0 or 1 implies no other."""
        known = {*(seen := list(seen)), *(declared.values if declared else ())}
        classes = cls.of(seen, declared)
        return replace(classes, labels=tuple(label for label in classes.labels if label in known), positive=None)

    def without(self, ignored: Collection[Any]) -> "Classes":
        """A lone 0 or 1 implies the other, which is still no class if it is ignored."""
        kept = tuple(label for label in self.labels if label not in ignored)
        if len(kept) == len(self.labels):
            return self
        return replace(self, labels=kept, positive=self.positive if self.positive in kept else None)

    def two_sides(self) -> "Classes":
        """The classes of a decision for or against the positive one."""
        if self.positive is None:
            if not self.labels:
                return Classes.of([0, 1]).two_sides()
            raise InputError(
                f"Scores need a positive class, the one that high scores point to, and the labels "
                f"{listing(self.labels)} do not imply one. Set positive= (--positive)."
            )
        if len(self.labels) == 2:
            return replace(self, against_rest=True)
        labels = f"not {self.positive}", self.positive
        return Classes(labels, self.positive, Categories(labels, ordered=False), True, against_rest=True)

    @property
    def may_come_to_imply_a_positive(self) -> bool:
        """Whether it is half of a pair such as no and yes, whose other half may be in a later batch."""
        return len(self.labels) == 1 and any(str(self.labels[0]).casefold() in pair for pair in _POSITIVE_OF)

    def with_outside(self, labels: Sequence[Label]) -> "Classes":
        """The same classes, followed by further predictions that name none of them."""
        if not labels:
            return self
        if taken := [label for label in labels if label in self.labels]:
            raise InputError(f"The label {taken[0]!r} is kept for predictions that are no class. Rename that class.")
        return replace(self, labels=(*self.labels, *labels), outside=self.outside + len(labels))

    @property
    def proper(self) -> tuple[Label, ...]:
        """The labels that are classes."""
        return self.labels[: len(self.labels) - self.outside]

    @property
    def others(self) -> tuple[Label, ...]:
        """The labels that are not."""
        return self.labels[len(self.labels) - self.outside :]

    @property
    def has_abstentions(self) -> bool:
        return ABSTAINED in self.others

    @cached_property
    def levels(self) -> Array:
        return objects(self.labels)

    def position_for(self, request: Request) -> int:
        """The position of the class that a request names, or else of the positive one."""
        if request.label is not None:
            return self.position(request.label, typed=request.label_is_typed)
        if self.positive is None:
            name, example = request.metric.name, self.proper[-1] if self.proper else "yes"
            raise InputError(
                f"{name} needs a positive class, and the labels {listing(self.labels)} do not imply one. "
                f"Set positive= (--positive), or ask for one class or an average, "
                f"as in '{name}[{example}]' or 'macro_{name}' (label= or average= in Python)."
            )
        return self.index[self.positive]

    @cached_property
    def index(self) -> dict[Label, int]:
        return {label: position for position, label in enumerate(self.labels)}

    def position(self, label: Any, *, typed: bool = False) -> int:
        """Where a label stands. One that was `typed` into a string may be spelled another way."""
        found = self.index.get(find_spelled(label, self.labels) if typed else plain_label(label))
        if found is None:
            raise InputError(f"There is no class {label!r}. The labels are {listing(self.labels)}.")
        return found

    @cached_property
    def grades(self) -> Array | None:
        """Each class's place on an ordered scale: its value if numeric, else its declared rank."""
        numbers = [number_in(label) if isinstance(label, str) else label for label in self.labels]
        ranked = self.declared is not None and self.declared.ordered
        if None not in numbers:
            values = _distances_kept(numbers)
            steps = np.diff(values)
            if not ranked or (steps > 0).all() or (steps < 0).all():
                return values
        return np.arange(len(numbers), dtype=float) if ranked or len(numbers) <= 2 else None


def merge_categories(candidates: Sequence[Categories | None]) -> Categories | None:
    """One declaration from several. It is ordered if one ordered declaration holds all, and none contradicts it."""
    declared = [categories for categories in candidates if categories]
    if not declared:
        return None
    values = tuple(dict.fromkeys(value for categories in declared for value in categories.values))
    orders = [categories.values for categories in declared if categories.ordered]
    for order in orders:
        if len(order) == len(values):
            rank = {value: position for position, value in enumerate(order)}
            ranks = [[rank[value] for value in other] for other in orders]
            if all(other == sorted(other) for other in ranks):
                return Categories(order, ordered=True)
    return Categories(values, ordered=False)


def refuse_lookalikes(labels: Iterable[Label]) -> None:
    """`1` and `"1"` would print alike and count apart."""
    labels = list(labels)
    numbers = {label: label for label in labels if not isinstance(label, str)}
    for label in labels if numbers else ():
        if isinstance(label, str) and number_in(label) in numbers:
            raise InputError(
                f"The labels hold both the text {label!r} and the number {label}, which are not equal. "
                "Convert the labels to one type."
            )


def _distances_kept(numbers: Sequence[Any]) -> Array:
    """Numbers as floats. Those too large for that are measured from the lowest, as only distances matter."""
    if numbers and not -_LARGEST_EXACT <= min(numbers) <= max(numbers) <= _LARGEST_EXACT:
        lowest = Decimal(min(numbers))
        if lowest.is_finite():
            numbers = [Decimal(number) - lowest for number in numbers]
    return np.array(numbers, float)


def _one_numeric_type(labels: list[Label]) -> list[Label]:
    """Booleans stay if the first label is one and there is no other kind; else they are 0 and 1."""
    kinds = set(map(type, labels))
    if bool not in kinds or kinds == {bool}:
        return labels
    kind = bool if type(labels[0]) is bool and set(labels) <= {0, 1} else int
    return [kind(label) if label in (0, 1) else label for label in labels]


def _infer_positive(labels: Sequence[Label]) -> Label | None:
    if len(labels) != 2:
        return None
    spelled = {str(label).casefold(): label for label in labels}
    return spelled.get(_POSITIVE_OF.get(frozenset(spelled)))  # type: ignore[arg-type]


NO_CLASSES = Classes(())
"""Clusterings have no classes: their ids name nothing."""


def refuse_mixed(labels: Any) -> None:
    """Numbers beside text nearly always mean that one side is encoded and the other is not."""
    labels = list(labels)
    texts = [label for label in labels if isinstance(label, str)]
    if 0 < len(texts) < len(labels):
        refuse_lookalikes(labels)
        number = next(label for label in labels if not isinstance(label, str))
        raise InputError(
            f"The labels mix numbers, such as {number!r}, with text, such as {texts[0]!r}. "
            "Convert them to one type, or declare them all with labels=."
        )
