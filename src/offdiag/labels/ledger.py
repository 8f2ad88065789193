"""Every row is accounted for: it is counted, set aside on request, or the cause of an error."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import Enum
from functools import cached_property, reduce
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.grouping import renumber
from offdiag.counting.keys import Key
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing, plural
from offdiag.labels import suspects
from offdiag.labels.classes import (
    ABSTAINED,
    IGNORED,
    NO_CLASSES,
    Classes,
    as_labels,
    merge_categories,
    plain_label,
    refuse_lookalikes,
    refuse_mixed,
)
from offdiag.labels.counted import Counted, labels_in, recoded
from offdiag.labels.ordering import DRAWN_BY, design_keys
from offdiag.labels.set_aside import NOTHING_ASIDE, UNANSWERED, UNLABELLED, RowsAside
from offdiag.options import Missing
from offdiag.sources.columns import Categories, is_missing
from offdiag.sources.roles import plain_role
from offdiag.sources.shapes import FOR_SCORES, MOST_CLASSES, too_many_classes
from offdiag.sources.source import RawCounts, is_of_a_model, is_side, model_of
from offdiag.sources.spellings import Label, one_spelling, several_spellings, sort_key, spellings_of_one
from offdiag.typed import Typed, split_typed

IGNORED_LABELS = "ignored labels"
ABSTENTIONS = "abstentions"


USUAL_FIX = "Fill them in, or leave those rows out with missing='drop' (--missing drop)."


class Ledger:
    """Applies the rules about rows and labels to a fresh tally, one step at a time."""

    def __init__(self, raw: RawCounts, *, has_classes: bool = True) -> None:
        self.raw, self.tally, self.origin = raw, raw.tally, raw.origin
        self.set_aside = NOTHING_ASIDE
        self.ignored: set[Any] = set()
        self.judged: Callable[[Tally], Key] | None = None
        """Gives each cell's prediction, if those of rows without an actual label are to be kept."""
        self._has_classes = has_classes
        self._aside: set[Any] = set()
        self._marks: dict[tuple[str, str], str] = {}

    @property
    def predictions(self) -> list[str]:
        """The keys that hold a model's predicted label."""
        return [role for role in self.tally.keys if role.startswith("predicted")]

    def counted(self, classes: Classes = NO_CLASSES, facts: Mapping[str, Any] | None = None) -> Counted:
        """The result, once the classes are settled."""
        roles = [role for role in self.tally.keys if role.startswith("by:") or role in DRAWN_BY]
        if roles:
            self._check_groups(roles)
            others = {role: key for role, key in self.tally.keys.items() if role not in roles}
            self.tally = self.tally.with_keys(others | design_keys(self.tally.keys))
        return Counted(self.tally, classes, self.set_aside, self.origin, facts or {})

    def values(self, role: str, given: Any) -> list[Any]:
        """The values in a key that an option stands for; a blank or NaN stands for the missing ones."""
        if isinstance(given, list) and not self.raw.interpret and set(map(type, given)) == {int}:
            return list(given)
        values: list[Any] = []
        for value in split_typed(as_labels(given), self.occurs):
            value = value.item() if isinstance(value, np.generic | np.ndarray) else value
            if is_missing(value):
                values.append(None)
            else:
                meant = self._meant(role, value)
                values += [meant, None] if meant == "" else [meant]
        return values

    def _meant(self, role: str, value: Any) -> Any:
        if self.raw.interpret:
            return self.raw.interpret(role, value)
        return self._merged_spelling(value) if self.origin.spellings == "merge" else value

    @cached_property
    def _merged_spelling(self) -> Callable[[Any], Any]:
        return one_spelling(label for labels in self._present.values() for label in labels)

    def occurs(self, text: str) -> bool:
        """Whether a row holds this label or id, on any side."""
        if re.fullmatch(r"[+-]?\d+,0+", text):  # two labels, as in 255,0, and not 255 with a decimal comma
            return any(text in present for present in self._present.values())
        return any(self._meant(role, text) in present for role, present in self._present.items())

    @cached_property
    def _present(self) -> dict[str, set[Any]]:
        return {role: set(key.levels.tolist()) for role, key in labels_in(self.raw.tally).items()}

    def note_absent(self, option: str, given: Any) -> None:
        """Remember the texts in an option that no row holds. They may be mistyped, or be in another batch."""
        texts = [value for value in as_labels(given) if isinstance(value, str)]
        for text in texts:
            if isinstance(text, Typed):
                text.refuse_if_half_known(self.occurs)
        if absent := frozenset(str(text) for text in split_typed(texts, self.occurs) if text and not self.occurs(text)):
            self.origin = replace(self.origin, absent={**self.origin.absent, option: absent})

    def ignore(self, given: Any) -> None:
        """Set aside the rows with one of these actual labels. From lists of labels, only the labels go."""
        self.note_absent("ignore", given)
        if "actual" in self.tally.keys:
            self._drop("ignored", self._holding("actual", given))
        else:
            self._aside.update(self.values("actual", given))
            sides = {role: each.without(self._aside) for role, each in self.tally.values.items() if is_side(role)}
            self.tally = self.tally.with_values({**self.tally.values, **sides})
        self.ignored = self._aside - {None}
        named = frozenset(map(str, self.ignored))
        self.origin = replace(self.origin, guesses={**self.origin.guesses, IGNORED_LABELS: named})

    def abstain(self, given: Any, *, set_aside: bool) -> None:
        """Set aside the rows with one of these predicted labels, or else count them as wrong."""
        self.note_absent("abstain", given)
        if not set_aside:
            return self.mark(ABSTAINED, given)
        silent = self._holding("predicted", given)
        named = frozenset(str(plain_label(value)) for value in self.values("predicted", given) if value is not None)
        self.origin = replace(self.origin, guesses={**self.origin.guesses, ABSTENTIONS: named})
        lacking = self._lacking()
        self._drop("abstained", silent, [silent & ~self._unusable(lacking)], self._unlabelled(lacking, silent))

    def mark(self, column: str, given: Any) -> None:
        """Send some predictions to a column that is no class.

        Until the classes are settled, such a prediction is the actual label, and a new key marks its rows.
        """
        keys = dict(self.tally.keys)
        for role in self.predictions:
            if (marked := self._holding(role, given)).any():
                self._marks[column, role] = f"{column} {len(self._marks)}"
                keys[self._marks[column, role]] = Key(marked.view(np.uint8), np.array([False, True]))
                keys[role] = keys[role].replaced(marked, keys["actual"])
        if len(keys) > len(self.tally.keys):
            self.tally = self.tally.merge_equal(keys)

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

    def refuse_other_type(self, role: str, values: Sequence[Any]) -> None:
        """`ignore="255"` on integer labels would silently match nothing."""
        levels = self.tally.keys[role].levels
        may_differ = levels.dtype == object or any(isinstance(value, str) for value in values)
        if may_differ and not self.raw.interpret and levels.size <= MOST_CLASSES:
            refuse_lookalikes(v for v in [*levels.tolist(), *values] if isinstance(v, int | float | str))

    def _lacking(self) -> dict[str, Array]:
        """For each role that lacks a value somewhere, those cells."""
        masks = ((role, self.tally.missing(role)) for role in (*self.tally.keys, *self.tally.values))
        return {role: mask for role, mask in masks if mask is not None}

    def _unusable(self, lacking: Mapping[str, Array]) -> Array:
        """The cells that could not be counted whatever the models said."""
        masks = (mask for role, mask in lacking.items() if not is_of_a_model(role))
        return reduce(np.logical_or, masks, np.zeros(len(self.tally), bool))

    def settle_missing(self, missing: Missing, advice: Callable[[str], str | None]) -> None:
        if not (lacking := self._lacking()):
            return
        if missing == "drop":
            usable, models = ~self._unusable(lacking), [role for role in lacking if is_of_a_model(role)]
            silent = np.zeros((max(map(model_of, models), default=-1) + 1, len(self.tally)), bool)
            for role in models:
                silent[model_of(role)] |= lacking[role] & usable
            unlabelled = self._unlabelled(lacking, np.any([lacking[role] for role in models], axis=0))
            return self._drop("missing", np.any(list(lacking.values()), axis=0), list(silent), unlabelled)
        role, mask = next(iter(lacking.items()))
        fix = advice(role) or USUAL_FIX
        if self.raw.interpret and not role.startswith("score"):
            fix += " If a word such as NA is a real label, list the words for missing with --na."
        fault = "is NaN or missing" if role.startswith("score") else "has a missing value"
        raise InputError(f"{self.name(role)} {fault} in {self.where(role, mask, [None])}. {fix}")

    def _unlabelled(self, lacking: Mapping[str, Array], silent: Array) -> Key | None:
        """What the model said of each cell that lacks its actual label, but no group, subject or stratum."""
        if self.judged is None or "actual" not in lacking:
            return None
        unplaced = self._unusable({role: mask for role, mask in lacking.items() if role != "actual"})
        return self.judged(self.tally).filled(silent, ABSTAINED).filled(unplaced | ~lacking["actual"], None)

    def _drop(self, reason: str, mask: Array, silent: Sequence[Array] = (), unlabelled: Key | None = None) -> None:
        if mask.any():
            rows = self.tally.with_values({}).take(mask)
            keys = design_keys(rows.keys)
            labels = {} if unlabelled is None else {UNLABELLED: unlabelled.take(mask)}
            if self._has_classes and "actual" in rows.keys and np.any(silent):
                labels[UNANSWERED] = rows.keys["actual"].filled(~np.any(silent, axis=0)[mask], None)
            for name, key in labels.items():
                keys[name] = key.compact().mapped(lambda value: None if value is None else plain_label(value))
            self.set_aside += RowsAside.of_rows(reason, rows.with_keys(keys), [each[mask] for each in silent])
            self.tally = self.tally.take(~mask).compact()

    def name(self, role: str) -> str:
        """What a message calls a role."""
        column = self.origin.columns.get(role)
        return f"Column {column!r}" if column else "scores" if role.startswith("score") else plain_role(role)

    def where(self, role: str, cells: Array, values: Collection[Any]) -> str:
        """How many rows some cells have, and where the first with one of `values` is."""
        return f"{plural(int(self.tally.items[cells].sum()), 'row')}, first at {self.raw.locate(role, values)}"

    def settle_classes(
        self, labels: Any, positive: Any, *, awaits: bool = False, keeps_ignored: bool = False
    ) -> Classes:
        """Check the labels, and make the classes their levels. With `awaits`, the positive class may yet come."""
        keys = labels_in(self.tally)
        for role, key in keys.items():
            if len(key.levels) > MOST_CLASSES:
                raise too_many_classes(self.name(role), len(key.levels))
        are_integers = not self.tally.values and all(key.levels.dtype.kind == "i" for key in keys.values())
        classes = self._integer_classes(keys) if are_integers and labels is None and positive is None else None
        if classes is None:
            classes = self._checked_classes(keys, labels, positive, awaits, keeps_ignored)
            self.tally = recoded(self.tally, classes, plain_label)
        return self._with_marked_columns(classes) if self._marks else classes

    def _integer_classes(self, keys: Mapping[str, Key]) -> Classes | None:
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

    def _checked_classes(
        self, keys: Mapping[str, Key], labels: Any, positive: Any, awaits: bool, keeps_ignored: bool
    ) -> Classes:
        used = {role: key.levels if role in self.tally.keys else key.trimmed().levels for role, key in keys.items()}
        found = {role: [plain_label(level) for level in levels.tolist()] for role, levels in used.items()}
        seen = [label for each in found.values() for label in each]
        if labels is None:
            declared = self._categories(keys)
            self._refuse_odd_labels(found, seen, declared)
        else:
            listed = (label for label in self._declared(labels) if keeps_ignored or label not in self.ignored)
            declared = Categories(tuple(label for label in listed if label not in (ABSTAINED, IGNORED)), ordered=True)
            self._refuse_undeclared(found, declared.values)
        if positive is not None and (positive := self.values("actual", [positive])[0]) is None:
            raise InputError("The positive class cannot be a missing value.")
        if "actual" in self.tally.values:
            classes = Classes.of_sets(seen, declared)
        else:
            if positive is not None and positive in self.ignored:
                raise InputError(f"The positive class {positive!r} is also ignored, so nothing could be said of it.")
            classes = (Classes.so_far if awaits else Classes.of)(seen, declared, positive)
            classes = classes if keeps_ignored else classes.without(self.ignored)
        if declared:
            refuse_lookalikes(classes.labels)
        return classes

    def _with_marked_columns(self, classes: Classes) -> Classes:
        marked = {place: self.tally.keys[name].among([True]) for place, name in self._marks.items()}
        marked = {place: cells for place, cells in marked.items() if cells.any()}
        classes = classes.with_outside(sorted({column for column, _ in marked}))
        keys = {role: key for role, key in self.tally.keys.items() if role not in self._marks.values()}
        codes = {role: key.codes.astype(np.int64) for role, key in keys.items() if is_side(role)}
        for (column, role), cells in marked.items():
            codes[role][cells] = classes.index[column]
        self.tally = self.tally.merge_equal(keys | {role: Key(each, classes.levels) for role, each in codes.items()})
        return classes

    def _categories(self, roles: Iterable[str]) -> Categories | None:
        merged = merge_categories([self.raw.categories.get(role) for role in roles]) if self.raw.categories else None
        if merged is None:
            return None
        values = (self._meant("actual", value) if not self.raw.interpret else value for value in merged.values)
        kept = (value for value in values if value is not None and value not in (*self._aside, ABSTAINED, IGNORED))
        return Categories(tuple(dict.fromkeys(map(plain_label, kept))), merged.ordered)

    def _declared(self, labels: Any) -> tuple[Label, ...]:
        if isinstance(labels, str | set | frozenset):
            raise InputError(f"labels must list the classes in order, such as ['no', 'yes'], not {labels!r}.")
        declared = tuple(as_labels(labels))
        if self.raw.interpret or set(map(type, declared)) != {int}:
            given = split_typed(declared, self.occurs)
            values = [value if is_missing(value) else self._meant("actual", value) for value in given]
            if any(map(is_missing, values)):
                raise InputError("labels holds a missing value, which cannot be a class.")
            declared = tuple(map(plain_label, values))
        if len(set(declared)) < len(declared):
            raise InputError(f"labels names a class twice: {listing(declared)}.")
        return declared

    def _offending(self, role: str, bad: Collection[Label]) -> str:
        key = labels_in(self.tally)[role]
        levels = [level for level in key.levels.tolist() if level is not None and plain_label(level) in bad]
        entries = key.among(levels)
        return self.where(
            role, entries if role in self.tally.keys else np.unique(self.tally.values[role].cells[entries]), levels
        )

    def _refuse_undeclared(self, found: dict[str, list[Label]], declared: Sequence[Label]) -> None:
        for role, labels in found.items():
            if outside := set(labels).difference(declared):
                option = "abstain" if role in self.predictions else "ignore"
                raise InputError(
                    f"{self.name(role)} holds {listing(sorted(outside, key=sort_key))}, which labels= (--labels) "
                    f"does not list, in {self._offending(role, outside)}. Add it to {listing(declared)}, "
                    f"or set it aside with {option}= (--{option})."
                )

    def _refuse_odd_labels(self, found: dict[str, list[Label]], seen: list[Label], declared: Categories | None) -> None:
        known, kinds = declared.values if declared else (), set(map(type, seen))
        for role, labels in found.items() if float in kinds else ():
            if bad := {label for label in labels if type(label) is float}.difference(known):
                raise InputError(
                    f"{self.name(role)} holds fractional values, such as {listing(sorted(bad)[:3])}, "
                    f"in {self._offending(role, bad)}. {FOR_SCORES}"
                )
        if str not in kinds:
            return
        if not self.raw.interpret:
            refuse_mixed(label for label in seen if label not in known)
        if self.origin.columns and "actual" in self.tally.keys:
            suspects.refuse_odd_texts({self.name(role): labels for role, labels in found.items()}, self.raw)
        if self.origin.spellings is None and not (declared and declared.ordered) and (forms := spellings_of_one(seen)):
            raise several_spellings("The labels", forms)

    def _check_groups(self, roles: Sequence[str]) -> None:
        for role in roles if self.origin.spellings is None else ():
            levels = self.tally.keys[role].levels
            if role != "cluster" and levels.dtype == object and (forms := spellings_of_one(levels.tolist())):
                raise several_spellings("The groups", forms)
        if self.set_aside.cells is not None and (aside := self.set_aside.cells.keys.get("group")):
            kept = {None, *design_keys(self.tally.keys)["group"].levels.tolist()}
            if lost := sorted((name for name in aside.compact().levels.tolist() if name not in kept), key=sort_key):
                self.origin = self.origin.noting(
                    f"Every row was set aside in {plural(len(lost), 'group')}: {listing(lost, 5)}."
                )
