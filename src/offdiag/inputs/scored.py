"""Actual classes with scores: one score for the positive class, or one for each class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.tally import Key, Tally, objects
from offdiag.errors import InputError, listing, plural
from offdiag.inputs import roles, shapes
from offdiag.inputs.accounting import Ledger, Missing, grouped_keys
from offdiag.inputs.bins import Binned, Bins
from offdiag.inputs.classes import Classes, as_labels, plain_label
from offdiag.inputs.columns import Categories, IntoColumn, read_column, read_numbers
from offdiag.inputs.labelled import Labelled
from offdiag.inputs.memory import MemorySource
from offdiag.inputs.opening import Chooser, IntoData, opened
from offdiag.inputs.score_columns import find_scores
from offdiag.inputs.set_aside import SetAside
from offdiag.inputs.source import Loaded, Origin
from offdiag.inputs.spellings import Label, find_spelled

_USUAL_SCORES = {"score", "scores", "yscore", "prob", "proba", "probability", "yprob", "yproba", "logit", "logits"}
_IMPLIED_POSITIVES = ("1", "true", "yes", "positive")
_BEFORE_A_CLASS = ("p", "prob", "proba", "probability")


@dataclass(frozen=True)
class ScoredRows:
    """The rows that were kept. `keys` has "actual", as it was read, and perhaps "group" and "cluster"."""

    keys: Mapping[str, Key]
    scores: Sequence[Array]
    weights: Array | None
    counts: Array | None
    classes: Classes
    spellings: Mapping[Any, Label]
    """The class of each value of "actual"."""
    set_aside: SetAside
    origin: Origin
    ignored: tuple[Label, ...] = ()
    """The classes that have a column of scores, but whose items were set aside."""

    def amounts(self) -> Tally:
        """A cell for each row, with its group and subject."""
        rows = np.ones(len(self.keys["actual"].codes), np.int64) if self.counts is None else self.counts
        keys = {role: key for role, key in self.keys.items() if role != "actual"}
        return Tally(keys, rows) if self.weights is None else Tally(keys, rows, self.mass, self.squares)

    def is_of(self, label: Label) -> Array:
        return self.keys["actual"].among(value for value, found in self.spellings.items() if found == label)

    def positions(self) -> Array:
        """Each row's place among the classes."""
        key = self.keys["actual"].compact()
        return np.array([self.classes.index[self.spellings[level]] for level in key.levels.tolist()], int)[key.codes]

    @property
    def mass(self) -> Array:
        ones = np.ones(len(self.keys["actual"].codes))
        return np.asarray(
            ones * (1 if self.weights is None else self.weights) * (1 if self.counts is None else self.counts)
        )

    @property
    def squares(self) -> Array:
        return self.mass if self.weights is None else np.asarray(self.mass * self.weights)

    def take(self, rows: Array) -> "ScoredRows":
        weights, counts = (None if a is None else a[rows] for a in (self.weights, self.counts))
        keys = {role: key.take(rows) for role, key in self.keys.items()}
        return replace(self, keys=keys, scores=[s[rows] for s in self.scores], weights=weights, counts=counts)

    def labelled(self, actual: Array, predicted: Array, classes: Classes) -> Labelled:
        """The tally of decisions that were made from the scores; both are positions among `classes`."""
        labels = objects(classes.labels)
        keys = {**self.keys, "actual": Key(actual, labels), "predicted": Key(predicted, labels)}
        tally = Tally.count({role: Key(key.codes) for role, key in keys.items()}, self.counts, self.weights)
        tally = tally.with_keys({role: Key(k.levels[k.codes], keys[role].levels) for role, k in tally.keys.items()})
        return Labelled(tally, classes, self.set_aside, self.origin)


def two_sides(classes: Classes) -> Classes:
    """The classes of a decision for or against the positive one."""
    if classes.positive is None:
        if not classes.labels:
            return Classes.of([0, 1])
        raise InputError(
            f"Scores need a positive class, the one that high scores point to, and the labels "
            f"{listing(classes.labels)} do not imply one. Set positive= (--positive)."
        )
    if len(classes.labels) == 2:
        return classes
    labels = f"not {classes.positive}", classes.positive
    return Classes(labels, classes.positive, Categories(labels, ordered=False), chosen_positive=True)


def at_threshold(rows: ScoredRows, threshold: float) -> Labelled:
    classes = two_sides(rows.classes)
    flip = classes.positive == classes.labels[0]
    flagged = rows.scores[0] >= checked_threshold(threshold, rows.scores[0].dtype)
    actual, predicted = ((side != flip).view(np.uint8) for side in (rows.is_of(classes.labels[not flip]), flagged))
    return noting_threshold(rows.labelled(actual, predicted, classes), threshold)


def noting_threshold(labelled: Labelled, threshold: float) -> Labelled:
    note = f"Predicted positive means a score of {str(float(threshold)).removesuffix('.0')} or more."
    return labelled._replace(
        origin=replace(labelled.origin, notes=(*labelled.origin.notes, note), threshold=float(threshold), totals=())
    )


def checked_threshold(threshold: Any, precision: Any) -> float:
    """Rounded like the scores, as NumPy would: a float32 score of 0.7 reaches a threshold of 0.7."""
    if not isinstance(threshold, int | float | np.number) or np.isnan(threshold):
        raise InputError(f"The threshold must be a number, not {threshold!r}.")
    with np.errstate(over="ignore"):
        return float(np.asarray(threshold, precision if np.dtype(precision).kind == "f" else float))


def read_binary(
    data: IntoData, actual: IntoColumn, scores: Sequence[IntoColumn], *, id: str | None = None, **options: Any
) -> ScoredRows:
    """One or more columns of scores for the positive class; None is looked for by name."""
    for column in scores:
        shape: tuple[int, ...] = getattr(column, "shape", ())
        if len(shape) == 2 and shape[1] > 1 and np.shape(actual) != shape:
            raise InputError(
                f"scores has {shape[1]} columns, and a threshold applies to one. Pass the positive class's, "
                "such as scores[:, 1], or give them all to ClassScores."
            )
    with opened(data, actual, *scores, id=id) as chooser:
        named = [chooser.named(f"score:{place}", column) for place, column in enumerate(scores)]
        actual = _actual(chooser, actual)
        named = [_usual_score(chooser, options.get("positive")) if column is None else column for column in named]
        return _read(chooser, actual, named, **options)


def read_per_class(
    data: IntoData,
    actual: IntoColumn,
    scores: Any,
    *,
    id: str | None = None,
    labels: Iterable[Any] | None = None,
    **options: Any,
) -> ScoredRows:
    """A column of scores for each class, in the order of the classes."""
    labels = None if labels is None else list(labels)
    with opened(data, actual, id=id) as chooser:
        actual = _actual(chooser, actual)
        by_class = _columns_by_class(chooser, actual, scores, labels, options.get("ignore"))
        rows = _read(
            chooser, actual, list(by_class.values()), labels=labels or list(by_class), per_class=True, **options
        )
    scored = [find_spelled(plain_label(label), rows.classes.labels) for label in by_class]
    if set(scored) != set(rows.classes.labels):
        raise InputError(f"There are scores for {listing(scored)}, but the labels are {listing(rows.classes.labels)}.")
    classes = rows.classes if labels else replace(rows.classes, declared=Categories(rows.classes.labels, ordered=False))
    column_of = dict(zip(scored, rows.scores, strict=True))
    return replace(rows, classes=classes, scores=[column_of[label] for label in classes.labels])


def _columns_by_class(
    chooser: Chooser, actual: IntoColumn, scores: Any, labels: list[Any] | None, ignore: Any
) -> Mapping[Any, IntoColumn]:
    if hasattr(scores, "columns"):
        if not isinstance(chooser.source, MemorySource):
            raise InputError("With a file as data=, scores must name its columns.")
        frame = MemorySource(scores)
        found = find_scores(Chooser(frame, has_table=True), chooser.source.column(actual), frame.columns, ignore)
        return {label: frame.column(name) for label, name in found.scores.items()} if found else {}
    if isinstance(scores, Mapping) or (chooser.has_table and not hasattr(scores, "shape")):
        if (found := find_scores(chooser, actual, scores, ignore)) is None:
            raise InputError(
                "No columns are named after the classes. "
                f"The columns are {listing(chooser.source.columns, 30)}; choose with --scores."
            )
        chooser.notes.clear()  # they speak of predictions
        return found.scores
    return _by_position(actual, scores, labels, ignore)


def _by_position(actual: IntoColumn, scores: Any, labels: list[Any] | None, ignore: Any) -> dict[Any, Array]:
    if scores is None:
        raise InputError("scores is needed: pass a score for each class, or a table or file as data=.")
    table = read_numbers(scores, "scores")
    if table.ndim != 2 or table.shape[1] < 2 or (labels is not None and table.shape[1] != len(labels)):
        raise InputError(
            f"scores needs a row for each item and a column for each of labels=; its shape is {table.shape}."
        )
    if labels is None:
        labels = list(range(table.shape[1]))
        present = [] if isinstance(actual, str) else read_column(actual, "actual").key.compact().levels.tolist()
        if strays := [label for label in present if label not in (*labels, *as_labels(ignore), None)]:
            raise InputError(
                f"The columns of scores stand for {listing(labels, 4)}, and actual holds {listing(strays, 4)}. "
                "Name the columns in order with labels=, such as a model's classes_."
            )
    return dict(zip(labels, np.ascontiguousarray(table.T), strict=True))


def _actual(chooser: Chooser, actual: IntoColumn) -> IntoColumn:
    return chooser.required({"actual": chooser.named("actual", actual)})["actual"]


def _usual_score(chooser: Chooser, positive: Any) -> IntoColumn:
    if not chooser.has_table:
        raise InputError("scores is needed: pass the scores, or a table or file as data=.")
    if positive is None:
        of_class = {start + label for start in _BEFORE_A_CLASS for label in _IMPLIED_POSITIVES}
    else:
        of_class = {start + roles.squash(str(positive)) for start in (*_BEFORE_A_CLASS, "", "pred", "score")}
    for usual in (_USUAL_SCORES, of_class) if positive is None else (of_class, _USUAL_SCORES):
        if len(matches := [column for column in chooser.unused if roles.squash(column) in usual]) == 1:
            return chooser.named("score:0", matches[0])
    raise InputError(f"Name the column of scores with --score. The columns are {listing(chooser.source.columns, 30)}.")


def _read(
    chooser: Chooser,
    actual: IntoColumn,
    scores: Sequence[IntoColumn],
    *,
    weights: IntoColumn = None,
    counts: IntoColumn = None,
    by: IntoColumn = None,
    cluster: IntoColumn = None,
    labels: Any = None,
    positive: Any = None,
    missing: Missing = "error",
    ignore: Any = None,
    bins: Bins | None = None,
    per_class: bool = False,
) -> ScoredRows:
    weights, times = chooser.named("weights", weights), chooser.named("counts", counts)
    keys = {"actual": actual, **chooser.several("by", by)}
    if cluster is not None:
        keys["cluster"] = chooser.named("cluster", cluster)
    numbers = {f"score:{place}" if len(scores) > 1 else "scores": column for place, column in enumerate(scores)}
    wanted = {role: column if bins is None else Binned(column, bins) for role, column in numbers.items()}
    loaded = chooser.source.load(keys, wanted, weights, times)
    counted = chooser.credited(loaded.counted, keys)
    if chooser.has_table and counts is None:
        shapes.refuse_unused_counts(chooser)
    ledger = Ledger(counted, keeps_ignored_classes=per_class)
    ledger.ignore(ignore)
    ledger.refuse_totals(labels)
    ledger.settle_missing(missing)
    kept = _kept_rows(loaded, ledger)
    present = ledger.tally.keys["actual"].levels.tolist()
    _refuse_infinity(loaded, numbers, kept, bins)
    unscored = _unscored(loaded, numbers, kept, missing)
    classes = ledger.settle_classes(["actual"], labels, positive)
    ledger.refuse_spellings_of_a_group()
    spellings = {level: classes.labels[classes.index[plain_label(level)]] for level in present}
    values, ignored = list(loaded.numbers.values()), tuple(label for label in classes.labels if label in ledger.ignored)
    rows = ScoredRows(
        loaded.keys, values, loaded.weights, loaded.counts, classes, spellings, ledger.set_aside, ledger.origin, ignored
    )
    if unscored:
        lacking = np.any(unscored, axis=0)
        dropped = _grouped(rows.take(lacking)).amounts()
        silent = SetAside.of_rows("missing", dropped, [mask[lacking] for mask in unscored])
        rows, kept = replace(rows, set_aside=rows.set_aside + silent), ~lacking if kept is None else kept & ~lacking
    rows = rows if kept is None else rows.take(kept)
    _refuse_huge_integers(rows.scores)
    return _grouped(rows)


def _grouped(rows: ScoredRows) -> ScoredRows:
    others = grouped_keys({role: key.compact() for role, key in rows.keys.items() if role != "actual"})
    return replace(rows, keys={"actual": rows.keys["actual"], **others})


def _kept_rows(loaded: Loaded, ledger: Ledger) -> Array | None:
    """The rows whose keys the ledger still holds; None for all."""
    if ledger.set_aside == SetAside() and (loaded.counts is None or loaded.counts.all()):
        return None
    held = (key.among(ledger.tally.keys[role].levels.tolist()) for role, key in loaded.keys.items())
    return np.asarray(np.all(list(held), axis=0))


def _refuse_huge_integers(scores: Sequence[Array]) -> None:
    for values in scores:
        if values.dtype.kind in "iu" and max(int(values.max(initial=0)), -int(values.min(initial=0))) > 2**53:
            raise InputError("Whole-number scores beyond 2^53 cannot be told apart as floats. Subtract their minimum.")


def _subject(role: str, column: IntoColumn) -> str:
    return f"Column {column!r}" if isinstance(column, str) else role.replace(":", " ")


def _unusual(loaded: Loaded) -> dict[str, Array]:
    """The columns of scores that hold NaN or plus infinity."""
    numbers = loaded.numbers.items()
    return {role: values for role, values in numbers if values.dtype.kind == "f" and not values.max(initial=0) < np.inf}


def _refuse_infinity(loaded: Loaded, columns: Mapping[str, IntoColumn], kept: Array | None, bins: Bins | None) -> None:
    for role, values in _unusual(loaded).items():
        if ((values if kept is None else values[kept]) == np.inf).any():
            subject = _subject(role, columns[role])
            if bins and bins.for_probabilities:
                raise InputError(
                    f"{subject} has values outside 0 to 1, which a number of bins does not cover. Leave out bins= "
                    "(--bins), or list edges that span the scores, as in bins=np.linspace(-10, 10, 1001)."
                )
            raise InputError(
                f"{subject} holds infinity, above which no threshold lies. Replace it with a large number."
            )


def _unscored(loaded: Loaded, columns: Mapping[str, IntoColumn], kept: Array | None, missing: Missing) -> list[Array]:
    """For each column, the kept rows that lack a score; nothing if there are none."""
    if not _unusual(loaded):
        return []
    masks = {role: (values != values) & (True if kept is None else kept) for role, values in loaded.numbers.items()}
    for role, absent in masks.items():
        count = int(absent.sum() if loaded.counts is None else loaded.counts[absent].sum())
        if count and missing != "drop":
            raise InputError(
                f"{_subject(role, columns[role])} is NaN or missing in {plural(count, 'row')}, first at "
                f"{loaded.locate_nan(role)}. Fill those in, or leave them out with missing='drop' (--missing drop)."
            )
    return list(masks.values()) if any(mask.any() for mask in masks.values()) else []
