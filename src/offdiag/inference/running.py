"""The counts of an accumulator. Batches pile up, and are merged when that costs no more than counting them did."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from offdiag.arrays import Array
from offdiag.errors import InputError
from offdiag.inference.classification import Classification
from offdiag.inference.merging import (
    cell_count,
    column_names,
    counts_of,
    joined_classes,
    matrix_renamed,
    merged,
    names_in,
    refuse_other_columns,
    sweep_renamed,
)
from offdiag.inference.multilabel import Multilabel
from offdiag.inference.sweep import Sweep
from offdiag.inputs.accounting import recode, refuse_mixed
from offdiag.inputs.bins import Bins
from offdiag.inputs.class_axis import refuse_class_axis
from offdiag.inputs.classes import Classes, as_labels, plain_label
from offdiag.inputs.labelled import CLASS_ROLES
from offdiag.inputs.mistyped import ForAllBatches, refuse_mistyped
from offdiag.inputs.scored import at_threshold, read_binary, two_sides
from offdiag.inputs.source import is_side
from offdiag.inputs.spellings import FOR_CLASSES, Label, refuse_spellings_of_one
from offdiag.inputs.tensors import host_view

_MOST_WAITING, _CELLS_WORTH_WAITING = 128, 1 << 16
_BITS = Classes.of([0, 1])
_POSITIVE_BESIDE = {"0": "1", "-1": "1", "false": "true", "no": "yes", "negative": "positive"}


class Running:
    dtypes: tuple[Any, ...] = ()
    """Those of the batches that can wait."""

    def __init__(self, compute: Callable[..., Any], options: Mapping[str, Any]) -> None:
        self._compute, self._options = compute, dict(options)
        for name in options.keys() & {"ignore", "abstain", "noise"}:
            if not isinstance(options[name], bool):
                self._options[name] = [ForAllBatches(v) if type(v) is str else v for v in as_labels(options[name])]
        self._parts: list[Any] = []
        self._layouts: set[Hashable] = set()
        self._value_types: set[tuple[str, type]] = set()
        self._cells = 0
        self._names: dict[str, set[Any]] = {}

    def _count(self, actual: Any, predicted: Any, columns: Mapping[str, Any]) -> Any:
        return self._compute(actual, predicted, **columns, **self._options)._subject

    def can_wait(self, actual: Array, predicted: Array) -> bool:
        """Whether a batch is sure to be counted without an error, so that this can be put off."""
        return False

    def update(self, actual: Any, predicted: Any, columns: Mapping[str, Any]) -> None:
        self._add([self._count(actual, predicted, columns)])

    def absorb(self, others: Sequence[Self]) -> None:
        self._add([part for other in others for part in other._parts])

    def _add(self, added: Sequence[Any]) -> None:
        """A batch that may not fit the others is merged at once, while it can still be refused alone."""
        parts, layouts, value_types = [*self._parts, *added], set(self._layouts), set(self._value_types)
        for part in filter(cell_count, added):
            columns = _columns_of(part)
            types = frozenset((name, kind) for name, values in columns.items() for kind in _types_in(values))
            layouts.add((tuple(columns), types, _declared_in(part), *(column_names(part, o) for o in ("by", "within"))))
            value_types |= types
        may_look_alike = any(kind is str and (name, int) in value_types for name, kind in value_types)
        cells, names = self._cells + sum(map(cell_count, added)), self._with_names_of(added)
        if len(parts) > 1 and (len(layouts) > max(len(self._layouts), 1) or may_look_alike):
            refuse_other_columns(parts)
            parts = [merged(parts)]
            cells = cell_count(parts[0])
        self._parts, self._layouts, self._value_types, self._cells = parts, layouts, value_types, cells
        self._names = names
        held = cell_count(parts[0]) if parts else 0
        if cells > max(2 * held, _CELLS_WORTH_WAITING) or len(parts) > _MOST_WAITING + held // 64:
            self.consolidate()

    def _with_names_of(self, added: Sequence[Any]) -> dict[str, set[Any]]:
        names = dict(self._names)
        for part in added:
            for subject, found in ({} if counts_of(part).origin.keeps_spellings else names_in(part)).items():
                if new := {name for name in found if isinstance(name, str)} - names.get(subject, set()):
                    names[subject] = names.get(subject, set()) | new
                    refuse_spellings_of_one(names[subject], subject, "Write them one way in every batch.")
        return names

    def consolidate(self) -> None:
        if len(self._parts) > 1:
            self._parts = [merged(self._parts)]
            self._cells = cell_count(self._parts[0])

    def result(self) -> Any:
        self.consolidate()
        total = self._parts[0] if self._parts else self._count([], [], {})
        absent = counts_of(total).origin.absent
        for name in self._options.keys() & {"ignore", "abstain", "noise"} if absent else ():
            refuse_mistyped(name, absent.intersection(as_labels(self._options[name])), self._labels_in(total))
        return total

    def _labels_in(self, total: Any) -> Iterable[Any]:
        return (label for role, values in _columns_of(total).items() if is_side(role) for label in values)


def _columns_of(part: Any) -> dict[str, Any]:
    """The distinct values under each of a part's keys."""
    if isinstance(part, Sweep):
        return {} if part.group_key is None else {"group": part.group_key.levels}
    if isinstance(part, Multilabel):
        return {"labels": part.read.classes.labels} | ({"group": part.read.group.levels} if part.read.group else {})
    return {role: key.levels for role, key in part.tally.keys.items()}


def _types_in(values: Any) -> set[type]:
    """`int` stands for any number. A blank, as noise is, looks like no number, so it has a type of its own."""
    if not isinstance(values, tuple) and values.dtype.kind != "O":
        return {int}
    types = {int if kind in (bool, float) else kind for kind in set(map(type, values))}
    if str in types and not any(value for value in values if type(value) is str):
        return types - {str} | {type(None)}
    return types


def _declared_in(part: Any) -> Hashable:
    classes = part.read.classes if isinstance(part, Multilabel) else getattr(part, "classes", None)
    return classes and classes.declared


class RunningMatrix(Running):
    """A batch need not hold the positive class, so that is settled at the end."""

    def __init__(self, compute: Callable[..., Any], options: Mapping[str, Any]) -> None:
        self._positive = None if "labels" in options else options.get("positive")
        super().__init__(compute, options if self._positive is None else {**options, "positive": None})
        aside = [*options.get("ignore", ()), *options.get("abstain", ())]
        self._numbers_only = not any(isinstance(value, str) for value in aside)
        labels = options.get("labels")
        self._allowed = labels and [frozenset([*labels, *options.get(name, ())]) for name in ("ignore", "abstain")]

    def can_wait(self, actual: Array, predicted: Array) -> bool:
        # Only batches like one that was counted wait: they have its dtypes, so they also join without a cast.
        if (actual.dtype, predicted.dtype) != self.dtypes:
            return False
        if actual.ndim > 1:
            refuse_class_axis([actual, predicted])
        allowed = self._allowed
        return not allowed or (
            allowed[0].issuperset(actual.ravel().tolist()) and allowed[1].issuperset(predicted.ravel().tolist())
        )

    def update(self, actual: Any, predicted: Any, columns: Mapping[str, Any]) -> None:
        part = self._count(actual, predicted, columns)
        self._add([part])
        if self._numbers_only and not columns and cell_count(part):  # an empty batch fits any, and proves nothing
            dtypes = tuple(view.dtype for view in map(host_view, (actual, predicted)) if view is not None)
            if len(dtypes) == 2 and all(dtype.kind in "biu" for dtype in dtypes):
                self.dtypes = dtypes

    def result(self) -> Classification:
        counted: Classification = super().result()
        if self._positive is None:
            return counted
        tally = counted.tally.compact()
        found = {role: tally.keys[role].levels.tolist() for role in CLASS_ROLES}
        others = counted.classes.others
        seen = [label for label in (*found["actual"], *found["predicted"]) if label not in others]
        classes = Classes.of(seen, counted.classes.declared, self._positive).with_outside(others)
        return replace(counted, tally=recode(tally, found, classes), classes=classes)


class RunningScores(Running):
    """A sweep, or the matrix at a threshold. Batches are counted as 0 and 1, and the two are named at the end."""

    def __init__(self, compute: Callable[..., Any], options: Mapping[str, Any]) -> None:
        super().__init__(compute, options)
        self._positive = plain_label(options["positive"]) if "positive" in options else None
        self._bins = Bins.of(options["bins"]) if "bins" in options else None
        self._seen: tuple[Label, ...] = ()
        self._classes = Classes(())

    def _read(self, actual: Any, scores: Any, columns: Mapping[str, Any]) -> tuple[Any, Classes, list[Label]]:
        """A batch's counts, its classes, and those of them that occur."""
        options = {name: self._options[name] for name in self._options.keys() & {"labels", "missing", "ignore"}}
        options |= columns
        rows = read_binary(options.pop("data", None), actual, [scores], bins=self._bins, **options)
        bits = {value: int(self._is_positive(label)) for value, label in rows.spellings.items()}
        binary = replace(rows, classes=_BITS, spellings=bits)
        if "threshold" in self._options:
            part: Any = Classification(**at_threshold(binary, self._options["threshold"])._asdict())
        else:
            part = Sweep.of(binary, edges=self._bins.edges if self._bins else None)
        return part, rows.classes, list(rows.spellings.values())

    def _labels_in(self, total: Any) -> Iterable[Any]:
        return self._seen

    def _is_positive(self, label: Label) -> bool:
        if self._positive is None:
            return str(label).casefold() in _POSITIVE_BESIDE.values()
        return label == self._positive

    def _count(self, actual: Any, predicted: Any, columns: Mapping[str, Any]) -> Any:
        return self._read(actual, predicted, columns)[0]

    def update(self, actual: Any, predicted: Any, columns: Mapping[str, Any]) -> None:
        part, classes, seen = self._read(actual, predicted, columns)
        self._add_scored([part], [classes], seen)

    def absorb(self, others: Sequence[Self]) -> None:
        parts = [part for other in others for part in other._parts]
        self._add_scored(parts, [other._classes for other in others], (x for other in others for x in other._seen))

    def _add_scored(self, parts: Sequence[Any], classes: Sequence[Classes], labels: Iterable[Label]) -> None:
        seen = tuple(dict.fromkeys([*self._seen, *labels]))
        joined = joined_classes([self._classes, *classes], seen)
        if not joined.declared:
            refuse_spellings_of_one(seen, "The labels", FOR_CLASSES)
        if self._positive is not None:
            if not joined.declared:
                refuse_mixed([*seen, self._positive])
        elif not _may_imply_a_positive(joined.labels):
            two_sides(joined)  # asks for one
        self._add(parts)
        self._seen, self._classes = seen, joined

    def result(self) -> Sweep | Classification:
        if not self._parts:
            self.update([], [], {})
        counted, declared = super().result(), self._classes.declared
        known = {*self._seen, *(declared.values if declared else ())}
        if known and self._positive not in (None, *known) and not known | {self._positive} <= {0, 1}:
            raise InputError(f"No batch so far holds the positive class {self._positive!r}.")
        classes = two_sides(Classes.of(self._seen, declared, self._positive))
        return sweep_renamed(counted, classes) if isinstance(counted, Sweep) else matrix_renamed(counted, classes)


def _may_imply_a_positive(labels: Sequence[Label]) -> bool:
    """Whether it is half of a pair such as no and yes, whose other half may still come."""
    return len(labels) == 1 and str(labels[0]).casefold() in (*_POSITIVE_BESIDE, *_POSITIVE_BESIDE.values())
