"""Every row is accounted for: it is counted, set aside on request, or the cause of an error."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from functools import cached_property, reduce
from typing import Any, Literal, TypeAlias

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.codes import renumber
from offdiag.counting.tally import Key, Tally, encode, objects
from offdiag.errors import InputError, listing, plural
from offdiag.inputs import suspects
from offdiag.inputs.classes import (
    ABSTAINED,
    IGNORED,
    Classes,
    as_labels,
    merge_categories,
    plain_label,
    refuse_lookalikes,
)
from offdiag.inputs.columns import Categories, is_missing
from offdiag.inputs.mistyped import ForAllBatches, refuse_mistyped
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Counted, is_side
from offdiag.inputs.spellings import FOR_CLASSES, FOR_GROUPS, Label, refuse_spellings_of_one, sort_key
from offdiag.typed import Typed, split_typed

Missing: TypeAlias = Literal["error", "drop"]

MOST_CLASSES = 1_000_000

FOR_SCORES = (
    "A confusion matrix counts classes: turn scores into classes with a threshold, or, "
    "if these are classes, declare them with labels= (--labels)."
)


class Ledger:
    """Applies the rules about rows to a fresh tally, one step at a time."""

    def __init__(self, counted: Counted, *, can_set_aside: bool = True, keeps_ignored_classes: bool = False) -> None:
        self.counted, self.can_set_aside, self.keeps_ignored_classes = counted, can_set_aside, keeps_ignored_classes
        self.tally, self.origin = counted.tally, counted.origin
        self.set_aside = SetAside()
        self._aside: set[Any] = set()
        self.ignored: set[Any] = set()
        self._absent: dict[str, list[str]] = {}
        self._marks: dict[tuple[str, str], str] = {}

    def values(self, role: str, given: Any) -> list[Any]:
        """The values in a key that an option stands for; a blank or NaN stands for the missing ones."""
        values: list[Any] = []
        for value in split_typed(as_labels(given), self.occurs):
            value = value.item() if isinstance(value, np.generic | np.ndarray) else value
            if is_missing(value):
                values.append(None)
            elif self.counted.interpret:
                values.append(self.counted.interpret(role, value))
            else:
                values += [value, None] if value == "" else [value]
        return values

    def occurs(self, text: str) -> bool:
        """Whether a row holds this label or id, on any side."""
        interpret = self.counted.interpret
        return any((interpret(role, text) if interpret else text) in present for role, present in self._present.items())

    @cached_property
    def _present(self) -> dict[str, set[Any]]:
        return {role: set(key.levels.tolist()) for role, key in self.counted.tally.keys.items() if is_side(role)}

    def set_aside_by(self, option: str, given: Any) -> None:
        """Check the labels that an option sets aside, and remember those that no row holds."""
        for value in as_labels(given):
            if isinstance(value, Typed):
                value.refuse_if_half_known(self.occurs)
        texts = (value for value in split_typed(as_labels(given), self.occurs) if isinstance(value, str) and value)
        self._absent[option] = [text for text in texts if not self.occurs(text)]

    def ignore(self, given: Any) -> None:
        """Set aside the rows with one of these actual labels."""
        if given is None:
            return
        self.set_aside_by("ignore", given)
        self._drop("ignored", self._holding("actual", given))
        self.ignored = self._aside - {None}

    def mark_ignored(self, predictions: Sequence[str]) -> None:
        """To predict an ignored label is a miss, and makes no class of it."""
        if self.ignored:
            self._mark(IGNORED, predictions, list(self.ignored))

    def abstain(self, given: Any, predictions: Sequence[str], *, set_aside: bool) -> None:
        """Set aside the rows with one of these predicted labels, or else count them as wrong."""
        if given is None:
            return
        self.set_aside_by("abstain", given)
        if not set_aside:
            return self._mark(ABSTAINED, predictions, given)
        silent = self._holding(predictions[0], given)
        self._drop("abstained", silent, [silent & ~self._lacking(lambda role: role not in predictions)])

    def _mark(self, column: str, roles: Sequence[str], given: Any) -> None:
        """Until the classes are settled, such a prediction is the actual label, and a new key marks its rows."""
        keys = dict(self.tally.keys)
        for role in roles:
            if (marked := self._holding(role, given)).any():
                self._marks[column, role] = f"{column}:{role}"
                keys[self._marks[column, role]] = Key(marked.view(np.uint8), np.array([False, True]))
                keys[role] = keys[role].replaced(marked, keys["actual"])
        if len(keys) > len(self.tally.keys):
            self.tally = self.tally.merge_equal(keys)

    def _with_marked_columns(self, roles: Sequence[str], classes: Classes) -> Classes:
        if not self._marks:
            return classes
        marked = {place: self.tally.keys[name].among([True]) for place, name in self._marks.items()}
        marked = {place: rows for place, rows in marked.items() if rows.any()}
        classes = classes.with_outside(sorted({column for column, _ in marked}))
        keys = {role: key for role, key in self.tally.keys.items() if role not in self._marks.values()}
        codes = {role: keys[role].codes.astype(np.int64) for role in roles}
        for (column, role), rows in marked.items():
            codes[role][rows] = classes.index[column]
        self.tally = self.tally.merge_equal(keys | {role: Key(codes[role], objects(classes.labels)) for role in roles})
        return classes

    def _lacking(self, chosen: Callable[[str], bool]) -> Array:
        """The cells in which one of the chosen keys has a missing value."""
        masks = (
            key.among([None]) for role, key in self.tally.keys.items() if chosen(role) and key.levels.dtype == object
        )
        return reduce(np.logical_or, masks, np.zeros(len(self.tally), bool))

    def _holding(self, role: str, given: Any) -> Array:
        values = self.values(role, given)
        self.refuse_other_type(role, values)
        levels = self.tally.keys[role].levels
        wrapped = [
            v for v in (*values, *(levels.tolist() if levels.dtype == object else ())) if isinstance(v, bytes | Enum)
        ]
        if wrapped:  # they go by the plain value that reports show
            plain = {plain_label(value) if value in wrapped else value for value in values}
            values = [*plain, *(value for value in wrapped if plain_label(value) in plain)]
        self._aside.update(values)
        return self.tally.keys[role].among(values)

    def refuse_totals(self, labels: Any) -> None:
        if labels is None:
            suspects.refuse_totals(self.tally, self.counted, "list the classes with labels= (--labels)")

    def settle_missing(self, missing: Missing, advice: str = "") -> None:
        if missing not in ("error", "drop"):
            raise InputError(f"missing must be 'error' or 'drop', not {missing!r}.")
        masks = {role: key.among([None]) for role, key in self.tally.keys.items() if key.levels.dtype == object}
        masks = {role: mask for role, mask in masks.items() if mask.any()}
        if not masks:
            return
        if missing == "drop":
            predictions = [role for role in self.tally.keys if role.startswith("predicted")]
            unusable = self._lacking(lambda role: role not in predictions)
            silent = [masks.get(role, unusable) & ~unusable for role in predictions]
            return self._drop("missing", np.any(list(masks.values()), axis=0), silent)
        role = next(iter(masks))
        fix = "Fill them in, or leave those rows out with missing='drop' (--missing drop)."
        if self.counted.interpret:
            fix += " If a word such as NA is a real label, list the words for missing with --na."
        raise InputError(f"{self._name(role)} has a missing value in {self._rows(role, [None])}. {fix}{advice}")

    def settle_classes(self, roles: Sequence[str], labels: Any, positive: Any) -> Classes:
        """Check the labels of `roles`, and recode those keys into one set of classes."""
        return self._with_marked_columns(roles, self._settle_labels(roles, labels, positive))

    def refuse_mistyped(self) -> None:
        """An accumulator does this once, for all its batches, from the origin."""
        for option, absent in self._absent.items():
            if typed := [text for text in absent if not isinstance(text, ForAllBatches)]:
                present = (label for labels in self._present.values() for label in labels if label not in self._aside)
                refuse_mistyped(option, typed, present)
        if absent_texts := frozenset(str(text) for texts in self._absent.values() for text in texts):
            self.origin = replace(self.origin, absent=absent_texts)

    def _settle_labels(self, roles: Sequence[str], labels: Any, positive: Any) -> Classes:
        keys = {role: self.tally.keys[role] for role in roles}
        for role, key in keys.items():
            if len(key.levels) > MOST_CLASSES:
                raise too_many_classes(self._name(role), len(key.levels))
        if labels is None:
            self.refuse_mistyped()
        integers = labels is None and positive is None and all(key.levels.dtype.kind == "i" for key in keys.values())
        if integers and (classes := self._settle_integers(keys)):
            return classes
        found = {role: [plain_label(level) for level in key.levels.tolist()] for role, key in keys.items()}
        if labels is None:
            declared = self._categories(roles)
            self._refuse_odd_labels(found, declared.values if declared else ())
            suspects.refuse_odd_texts({self._name(role): found[role] for role in roles}, self.counted)
            if not self.counted.origin.keeps_spellings and not (declared and declared.ordered):
                refuse_spellings_of_one((label for role in roles for label in found[role]), "The labels", FOR_CLASSES)
        else:
            declared = Categories(self._declared(roles[0], labels), ordered=True)
            self._refuse_undeclared(found, declared.values)
        if positive is not None:
            positive = self.values(roles[0], [positive])[0]
            if positive is None:
                raise InputError("The positive class cannot be a missing value.")
        classes = Classes.of([label for labels in found.values() for label in labels], declared, positive)
        if declared:
            refuse_lookalikes(classes.labels)
        self.tally = recode(self.tally, found, classes)
        return classes

    def _settle_integers(self, keys: Mapping[str, Key]) -> Classes | None:
        """More than two plain integers break no rule and imply no positive class, so no loop need look at each."""
        codes, labels = renumber(np.concatenate([key.levels for key in keys.values()]))
        if len(labels) <= 2:
            return None
        order = labels.argsort(kind="stable")
        ranks, levels, start, recoded = np.empty_like(order), labels[order].astype(object), 0, {}
        ranks[order] = np.arange(len(order))
        for role, key in keys.items():
            positions, start = ranks[codes[start : start + len(key.levels)]], start + len(key.levels)
            unchanged = len(positions) == len(levels) and (positions[1:] > positions[:-1]).all()
            recoded[role] = Key(key.codes if unchanged else positions[key.codes], levels)
        self.tally = self.tally.with_keys({**self.tally.keys, **recoded})
        return Classes(tuple(levels.tolist()))

    def settle_groups(self) -> None:
        """Make the `by` keys one key called "group", and put its levels and the subjects' in order."""
        roles = [role for role in self.tally.keys if role.startswith("by:") or role == "cluster"]
        if roles:
            self._note_emptied_groups()
            self.refuse_spellings_of_a_group()
            others = {role: key for role, key in self.tally.keys.items() if role not in roles}
            self.tally = self.tally.with_keys(others | grouped_keys({role: self.tally.keys[role] for role in roles}))

    def refuse_spellings_of_a_group(self) -> None:
        for role, key in self.tally.keys.items():
            if role.startswith("by:") and key.levels.dtype == object and not self.origin.keeps_spellings:
                refuse_spellings_of_one(key.levels.tolist(), "The groups", FOR_GROUPS)

    def _note_emptied_groups(self) -> None:
        if self.set_aside == SetAside():
            return
        before, after = (grouped_keys(tally.keys).get("group") for tally in (self.counted.tally, self.tally))
        kept = set(after.levels.tolist()) if after else set()
        lost = [name for name in (before.levels.tolist() if before else ()) if name not in kept and name is not None]
        if lost:
            note = f"Every row was set aside in {plural(len(lost), 'group')}: {listing(lost, 5)}."
            self.origin = replace(self.origin, notes=(*self.origin.notes, note))

    def _drop(self, reason: str, mask: Array, silent: Sequence[Array] = ()) -> None:
        if mask.any():
            rows = self.tally.take(mask)
            rows = rows.with_keys(grouped_keys(rows.keys))
            self.set_aside += SetAside.of_rows(reason, rows, [each[mask] for each in silent])
            self.tally = self.tally.take(~mask).compact()

    def _name(self, role: str) -> str:
        column = self.counted.origin.columns.get(role)
        return f"Column {column!r}" if column else role.partition(":")[0]

    def _rows(self, role: str, values: Collection[Any]) -> str:
        count = int(self.tally.rows[self.tally.keys[role].among(values)].sum())
        return f"{plural(count, 'row')}, first at {self.counted.locate(role, values)}"

    def refuse_other_type(self, role: str, values: Sequence[Any]) -> None:
        """`ignore="255"` on integer labels would silently match nothing."""
        if not self.counted.interpret and self.tally.keys[role].levels.size <= MOST_CLASSES:
            present = self.tally.keys[role].levels.tolist()
            refuse_lookalikes(v for v in [*present, *values] if isinstance(v, int | float | str))

    def _categories(self, roles: Sequence[str]) -> Categories | None:
        merged = merge_categories([self.counted.categories.get(role) for role in roles])
        if merged is None:
            return None
        kept = (value for value in merged.values if value is not None and value not in self._aside)
        return Categories(tuple(map(plain_label, kept)), merged.ordered)

    def _declared(self, role: str, labels: Any) -> tuple[Label, ...]:
        if isinstance(labels, str | set | frozenset):
            raise InputError(f"labels must list the classes in order, such as ['no', 'yes'], not {labels!r}.")
        values = self.values(role, labels) if self.counted.interpret else split_typed(as_labels(labels), self.occurs)
        if any(map(is_missing, values)):
            raise InputError("labels holds a missing value, which cannot be a class.")
        declared = tuple(map(plain_label, values))
        if len(set(declared)) < len(declared):
            raise InputError(f"labels names a class twice: {listing(declared)}.")
        return tuple(label for label in declared if self.keeps_ignored_classes or label not in self.ignored)

    def _way_out(self, role: str) -> str:
        if not self.can_set_aside:
            return "remove it from the data"
        option = "ignore" if role == "actual" else "abstain"
        return f"set those rows aside with {option}= (--{option})"

    def _offending(self, role: str, labels: list[Label], bad: Collection[Label]) -> str:
        levels = self.tally.keys[role].levels.tolist()
        return self._rows(role, [level for level, label in zip(levels, labels, strict=True) if label in bad])

    def _refuse_undeclared(self, found: dict[str, list[Label]], declared: Sequence[Label]) -> None:
        for role, labels in found.items():
            if outside := set(labels).difference(declared):
                raise InputError(
                    f"{self._name(role)} holds {listing(sorted(outside, key=sort_key))}, which labels= (--labels) "
                    f"does not list, in {self._offending(role, labels, outside)}. Add it to {listing(declared)}, "
                    f"or {self._way_out(role)}."
                )

    def _refuse_odd_labels(self, found: dict[str, list[Label]], declared: Collection[Label]) -> None:
        kinds: set[type] = set()
        for role, labels in found.items():
            kinds.update(map(type, labels))
            if float in kinds and (bad := {x for x in labels if type(x) is float}.difference(declared)):
                raise InputError(
                    f"{self._name(role)} holds fractional values, such as {listing(sorted(bad)[:3])}, "
                    f"in {self._offending(role, labels, bad)}. {FOR_SCORES}"
                )
        if not self.counted.interpret:
            refuse_mixed(label for labels in found.values() for label in labels if label not in declared)


def too_many_classes(subject: str, count: int) -> InputError:
    return InputError(
        f"{subject} has {count:,} distinct values; the limit is {MOST_CLASSES:,} classes. "
        f"For cluster ids use offdiag clusters. {FOR_SCORES}"
    )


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


def recode(tally: Tally, found: dict[str, list[Label]], classes: Classes) -> Tally:
    """Make the classes the levels of each key in `found`, which gives the label of each present level."""
    levels, keys, merges = objects(classes.labels), dict(tally.keys), False
    for role, labels in found.items():
        positions = [classes.index[label] for label in labels]
        unchanged = positions == list(range(len(positions)))
        merges |= not unchanged and len(set(positions)) < len(positions)
        keys[role] = Key(keys[role].codes if unchanged else np.array(positions)[keys[role].codes], levels)
    return tally.merge_equal(keys) if merges else tally.with_keys(keys)


def grouped_keys(keys: Mapping[str, Key]) -> dict[str, Key]:
    """The `by` keys as one called "group", and "cluster" if it is there, each with its levels in order."""
    by = [key for role, key in keys.items() if role.startswith("by:")]
    found = {"group": by[0] if len(by) == 1 else Key.of_tuples(by)} if by else {}
    return {role: _sorted(key) for role, key in (found | {r: keys[r] for r in keys.keys() & {"cluster"}}).items()}


def in_order(tally: Tally, name: str) -> Tally:
    """The tally with one key's levels sorted, so that nothing depends on the order of the rows."""
    keys = {**tally.keys, name: _sorted(tally.keys[name])}
    return tally.with_keys(keys) if len(keys[name].levels) == len(tally.keys[name].levels) else tally.merge_equal(keys)


def _sorted(key: Key) -> Key:
    if key.levels.dtype.kind == "i":
        ordered, ranks = np.unique(key.levels, return_inverse=True)
        return Key(ranks[key.codes], ordered)
    levels = key.levels.tolist()
    coded = encode([*sorted(levels, key=sort_key), *levels])
    return Key(coded.codes[len(levels) :].astype(np.int64)[key.codes], coded.levels)
