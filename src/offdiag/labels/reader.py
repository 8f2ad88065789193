"""The one way from a source to `Counted`. A kind says only what is particular to it, in its `Reader`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Literal, TypeAlias

from offdiag.arrays import Array
from offdiag.counting.tally import Tally
from offdiag.errors import InputError
from offdiag.labels import suspects
from offdiag.labels.classes import Classes, as_labels
from offdiag.labels.counted import EVERY, SIZES, Counted, labels_in
from offdiag.labels.ledger import Ledger
from offdiag.labels.mistyped import refuse_mistyped
from offdiag.labels.models import columns_of_models, copies_of_truth, side_by_side, stacking_columns, with_one_truth
from offdiag.labels.periods import by_the_hour, checked_every, in_periods
from offdiag.labels.respelling import with_spellings_merged
from offdiag.labels.strata import read_stratum_sizes, weighed
from offdiag.options import AnyOptions, CompareOptions, Options
from offdiag.sources.opening import Chooser, is_file, opened
from offdiag.sources.roles import find_usual
from offdiag.sources.source import RawCounts, is_side
from offdiag.sources.spellings import check_spellings, refuse_padded_ids
from offdiag.sources.unused_columns import refuse_unused_counts

Holds: TypeAlias = Literal["class", "id", "score", "class scores", "classes", "regions", "links"]


class Reader:
    """Reads an actual and a predicted class for each item. Other kinds override the steps in which they differ."""

    predicts: ClassVar[Holds] = "class"
    """What a model gives for each item. Beside scores the truth is a class, and else it is the same."""
    takes: ClassVar[type] = Options
    """The dict that declares its options."""
    role: ClassVar[str] = "predicted"
    """The role under which a model's column is read."""
    keeps_items: ClassVar[bool] = False
    """Whether the cells stay one for each row, in their order, because a result has something to say of each."""

    def __init__(self, options: AnyOptions, *, compares: bool = False, in_batches: bool = False) -> None:
        self.options, self.compares, self.in_batches = options, compares, in_batches
        if (missing := options.get("missing")) not in (None, "error", "drop"):
            raise InputError(f"missing must be 'error' or 'drop', not {missing!r}.")
        check_spellings(options.get("spellings"))
        self._sizes = None if (sizes := options.get("stratum_sizes")) is None else read_stratum_sizes(sizes)
        if isinstance(labels := options.get("labels"), Iterator):  # it is gone through more than once
            self.options = {**options, "labels": list(labels)}

    @classmethod
    def names_clusters(cls) -> bool:
        """Whether the truth is ids of clusters, and no classes."""
        return cls.predicts in ("id", "links")

    @classmethod
    def ids_in(cls, tally: Tally) -> dict[str, list[Any]]:
        """The subjects, blocks and clusters by role, unless they are plain numbers."""
        return {
            role: key.levels.tolist()
            for role, key in tally.keys.items()
            if key.levels.dtype == object
            and (role.startswith(("cluster", "within:", "block")) or (cls.names_clusters() and is_side(role)))
        }

    @classmethod
    def option_names(cls, *, compares: bool = False) -> Collection[str]:
        names = cls.takes.__annotations__
        return [name for name in (*names, "model") if name in CompareOptions.__annotations__] if compares else names

    def read(self, actual: Any, predicted: Any) -> Counted:
        """Count the rows, and apply the rules about them. What depends on all the data is left to `finish`."""
        options = self.options
        data, id, is_stacked = options.get("data"), options.get("id"), options.get("model") is not None
        if id is not None and not (is_stacked or self.predicts == "id" or is_file(data)):
            raise InputError("id= pairs the rows of several files. Columns in memory are paired by position.")
        named = predicted if self.compares and data is not None and isinstance(predicted, list | tuple) else [predicted]
        wanted = actual, *named, options.get("scores")
        with opened(data, *wanted, id=None if is_stacked else id, spellings=options.get("spellings")) as chooser:
            models, raw = self.counted_from(chooser, actual, predicted)
            counted = self.checked(raw)  # while a file is open, so that an error can name a line
        return replace(counted, facts={**counted.facts, "models": tuple(models)}) if self.compares else counted

    def checked(self, raw: RawCounts) -> Counted:
        """Apply the rules about rows and labels to what a source counted."""
        options = self.options
        if (spellings := options.get("spellings")) and not raw.interpret:
            sides = () if self.names_clusters() else labels_in(raw.tally)  # each side has ids of its own
            tally = with_spellings_merged(raw.tally, sides) if spellings == "merge" else raw.tally
            raw = replace(raw, tally=tally, origin=replace(raw.origin, spellings=spellings))
        if (side := options.get("strata")) is not None and "stratum" not in raw.tally.keys:
            raw = _stratified_by(raw, side)
        raw = _with_blanks_missing(raw, options.get("labels"))
        every = options.get("every")
        ledger = Ledger(raw if every is None else in_periods(raw, every), has_classes=not self.names_clusters())
        if (ignore := options.get("ignore")) is not None:
            ledger.ignore(ignore)
        if raw.origin.columns and options.get("labels") is None:
            way_out = "rename it" if self.names_clusters() else "list the classes with labels= (--labels)"
            suspects.refuse_totals(ledger.tally, raw, way_out)
        if not self.names_clusters() and options.get("labels") is None:
            suspects.refuse_padding(ledger.tally)
        if not self.in_batches and every is None:
            suspects.refuse_unrepeated_groups(ledger.tally, raw.origin.columns)
        if ledger.origin.spellings is None and not raw.interpret:
            for ids in self.ids_in(ledger.tally).values():
                refuse_padded_ids(ids)
        self.screen(ledger)
        ledger.settle_missing(options.get("missing") or "error", self.missing_advice)
        counted = self.settle(ledger)
        if every is not None:
            counted = replace(counted, facts={**counted.facts, EVERY: checked_every(every)})
        if self._sizes is None:
            return counted
        if len(counted.tally) and not counted.has("stratum"):
            raise InputError("stratum_sizes needs each item's stratum, as strata= (--strata).")
        return replace(counted, facts={**counted.facts, SIZES: self._sizes[0]}).reading(self._sizes[1])

    def counted_from(self, chooser: Chooser, actual: Any, predicted: Any) -> tuple[list[str], RawCounts]:
        """The models' names, and what the source counts."""
        options, is_stacked = self.options, self.options.get("model") is not None
        chooser.takes_first_copy = self.compares
        weights = chooser.named("weights", options.get("weights"))
        counts = chooser.named("counts", options.get("counts"))
        design = chooser.several("within", options.get("within")) | chooser.several("by", options.get("by"))
        if isinstance(options.get("every"), str) and chooser.has_table:
            design |= {
                role: by_the_hour(chooser.source, name) for role, name in design.items() if role.startswith("by:")
            }
        if (cluster := options.get("cluster")) is not None:
            design["cluster"] = chooser.named("cluster", cluster)
        strata = options.get("strata")
        names_a_side = isinstance(strata, str) and (
            not chooser.has_table or (strata in ("actual", "predicted") and strata not in chooser.source.columns)
        )
        if strata is not None and not names_a_side:
            design["stratum"] = chooser.named("strata", strata)
        if is_stacked:
            design |= stacking_columns(chooser, options.get("model"), options.get("id"), counts)
            only = (
                predicted[0]
                if chooser.has_table and isinstance(predicted, list | tuple) and len(predicted) == 1
                else predicted
            )
            return side_by_side(self.count(chooser, self.choose(chooser, actual, {"": only}) | design, weights, counts))
        models: dict[str, Any] = {}
        if self.compares:
            models = columns_of_models(
                chooser, predicted, self.usual_prediction, least=1 if self.predicts == "id" else 2
            )
            truth, *copies = copies_of_truth(chooser, actual, models.values())
            sides = self.choose(chooser, truth, {f":{place}": column for place, column in enumerate(models.values())})
            sides |= {f"actual:{place}": column for place, column in enumerate(copies)}
            raw = with_one_truth(self.count(chooser, sides | design, weights, counts))
        else:
            raw = self.count(chooser, self.choose(chooser, actual, {"": predicted}) | design, weights, counts)
        if chooser.has_table and options.get("counts") is None:
            refuse_unused_counts(chooser, None if raw.tally.values else raw.tally)
        return list(models), raw

    def usual_prediction(self, columns: Sequence[str]) -> str | None:
        """Among one file's columns, the one with a usual name for what a model gives."""
        return find_usual("predicted", columns)

    def choose(self, chooser: Chooser, actual: Any, predictions: Mapping[str, Any]) -> dict[str, Any]:
        """The columns of the truth and of the models, by role. Each of `predictions` is under its role's ending."""
        given = {"actual": actual, **{self.role + ending: column for ending, column in predictions.items()}}
        return chooser.required({role: chooser.named(role, column) for role, column in given.items()})

    def count(self, chooser: Chooser, columns: Mapping[str, Any], weights: Any, counts: Any) -> RawCounts:
        return chooser.count(columns, [role for role in columns if is_side(role)], weights, counts)

    def missing_advice(self, role: str) -> str | None:
        """What to do about a missing value in a role, if that is not the usual."""
        return None

    def screen(self, ledger: Ledger) -> None:
        """Deal with the values that have a meaning of their own, before missing ones are looked for."""

    def settle(self, ledger: Ledger) -> Counted:
        options = self.options
        return ledger.counted(
            ledger.settle_classes(options.get("labels"), options.get("positive"), awaits=self.in_batches)
        )

    def finish(self, counted: Counted) -> Counted:
        """Decide what can only be decided once every row is in."""
        classes, absent = counted.classes, counted.origin.absent
        if absent and self.options.get("labels") is None:
            present = [label for key in labels_in(counted.tally).values() for label in key.levels.tolist()]
            for option, texts in absent.items():
                refuse_mistyped(option, sorted(texts), present)
        if classes.awaited is not None:
            seen = [label for label in counted.seen_labels() if label not in classes.others]
            settled = Classes.of(seen, classes.declared, classes.awaited).with_outside(classes.others)
            counted = counted.relabelled(classes.labels, settled)
        counted = self.conclude(weighed(counted) if counted.has("stratum") else counted)
        return (
            counted.with_cells(self.owned(counted.cells))
            if isinstance(counted.cells, Tally) and counted.cells.values
            else counted
        )

    @classmethod
    def owned(cls, tally: Tally) -> Tally:
        """The cells of a result, which must not change with what a user passed."""
        return tally.copied()

    def conclude(self, counted: Counted) -> Counted:
        """What the kind makes of all the rows, once their classes are final."""
        return counted

    @classmethod
    def condensed(cls, counted: Counted) -> Counted:
        """The same counts in no more cells than they need, and in memory of their own."""
        if not counted.tally.values:
            return counted
        return counted.with_cells(counted.tally.copied() if cls.keeps_items else counted.tally.distinct())

    @classmethod
    def as_one_reading(cls, total: Counted) -> Counted:
        """The cells of several parts, as they would be had all been read at once."""
        return total if cls.keeps_items else cls.condensed(total)

    def no_predictions(self) -> Any:
        """What a model gives for no items."""
        return []

    def depends_on_labels(self, batch: Counted) -> bool:
        """Whether a new label in such a batch could be the reason to refuse it beside the others."""
        return False

    def check_so_far(self, counted: Counted) -> None:
        """Refuse some batches' total if no further batch could make `finish` accept it."""

    @property
    def takes_any_integers(self) -> bool:
        """Whether a batch of integers is sure to be counted without a look at it, given that one like it was."""
        return False

    def cannot_be_bad(self, actual: Array, predicted: Array) -> bool:
        """Whether a batch is sure to be counted, given that one of these integer types was. It can then wait."""
        return False

    @classmethod
    def check_parts(cls, parts: Sequence[Counted], *, strictly: bool) -> None:
        """Refuse parts that cannot be added; `strictly`, also those that are unlikely to be shards of one job."""

    @classmethod
    def check_total(cls, total: Counted) -> None:
        """Refuse a total, or a saved file, that no one reading could have given."""


def _with_blanks_missing(raw: RawCounts, labels: Any) -> RawCounts:
    """An empty text is a missing value, as it is in a file, unless it is listed as a class."""
    keys = raw.tally.keys
    blank = [role for role, key in keys.items() if key.levels.dtype == object and "" in key.levels.tolist()]
    blank = [role for role in blank if role != "examples" and not (is_side(role) and "" in as_labels(labels))]
    if not blank:
        return raw
    changed = {role: keys[role].mapped(lambda value: None if value == "" else value) for role in blank}

    def locate(role: str, wanted: Collection[Any]) -> str:
        return raw.locate(role, [*wanted, ""] if role in blank and None in wanted else wanted)

    return replace(raw, tally=raw.tally.merge_equal({**keys, **changed}), locate=locate)


def _stratified_by(raw: RawCounts, side: Any) -> RawCounts:
    if side not in ("actual", "predicted") or side not in raw.tally.keys:
        raise InputError(
            f"strata must hold each item's stratum, or name a side that has one class for each, not {side!r}."
        )
    tally = raw.tally.with_keys({**raw.tally.keys, "stratum": raw.tally.keys[side]})
    return replace(
        raw, tally=tally, locate=lambda role, values: raw.locate(side if role == "stratum" else role, values)
    )
