"""Finding columns of scores: the positive class's, or one for each class, by their names."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from offdiag.errors import InputError, listing
from offdiag.labels.classes import as_labels
from offdiag.labels.ledger import Ledger
from offdiag.labels.respelling import by_frequency
from offdiag.labels.suspects import PADDING
from offdiag.options import AnyOptions
from offdiag.sources.columns import read_numbers
from offdiag.sources.memory import MemorySource
from offdiag.sources.opening import Chooser
from offdiag.sources.roles import squash
from offdiag.sources.shapes import UNNAMED
from offdiag.sources.source import Largest
from offdiag.sources.spellings import is_whole, meaning, number_in, one_spelling
from offdiag.sources.tensors import is_on_device
from offdiag.typed import split_typed

_BOUNDARY = re.compile(r"[\W_]|(?<=[^\W\d])(?=\d)")
_MOST_PARTS = 8
_USUAL_SCORES = {"score", "scores", "yscore", "prob", "proba", "probability", "yprob", "yproba", "logit", "logits"}
CONFIDENCES = ("confidence", "conf")
_IMPLIED_POSITIVES = ("1", "true", "yes", "positive")
_BEFORE_A_CLASS = ("p", "prob", "proba", "probability")


class Seen(NamedTuple):
    """In place of the column of the truth, the labels that it holds."""

    labels: Sequence[Any]


def usual_score(columns: Sequence[str], positive: Any) -> str | None:
    """The one column with a usual name for the scores of the positive class."""
    if positive is None:
        of_class = {start + label for start in _BEFORE_A_CLASS for label in _IMPLIED_POSITIVES}
    else:
        of_class = {start + squash(str(positive)) for start in (*_BEFORE_A_CLASS, "", "pred", "score")}
    for usual in (_USUAL_SCORES, of_class) if positive is None else (of_class, _USUAL_SCORES):
        if len(matches := [column for column in columns if squash(column.rpartition(":")[2]) in usual]) == 1:
            return matches[0]
    return None


def is_named_like_a_score(column: str) -> bool:
    first, *rest = re.split(r"[\W_]+", column.casefold())
    return squash(column) in (*_USUAL_SCORES, *CONFIDENCES) or (first in _BEFORE_A_CLASS and bool(rest))


def one_score(chooser: Chooser, role: str, actual: Any, column: Any, positive: Any) -> Any:
    """The column of scores that was given, or else the one with a usual name."""
    shape: tuple[int, ...] = getattr(column, "shape", ())
    if len(shape) == 2 and shape[1] > 1 and np.shape(actual) != shape:
        raise InputError(
            f"scores has {shape[1]} columns, and a threshold applies to one. Pass the positive class's, "
            "such as scores[:, 1], or give them all to ClassScores."
        )
    if column is None and not chooser.has_table:
        raise InputError("scores is needed: pass the scores, or a table or file as data=.")
    if column is None and (column := usual_score(chooser.unused, positive) or chooser.implied(role)) is None:
        raise InputError(
            f"Name the column of scores with --score. The columns are {listing(chooser.source.columns, 30)}."
        )
    column = chooser.named(role, column)
    if not (isinstance(column, str) and chooser.has_table and (length := chooser.source.list_length(column))):
        return column
    if (
        length != 2
        or positive not in (None, 1, "1")
        or _actual_labels(chooser, chooser.chosen.get("actual", actual), None, but=(0, 1))
    ):
        raise InputError(
            f"Column {column!r} holds {length} scores for each item, and a threshold applies to one: the second, if "
            "the classes are 0 and 1. Give them all to ClassScores (--scores)."
        )
    return chooser.source.entries(column, 2)[1]


def class_scores(chooser: Chooser, actual: Any, scores: Any, options: AnyOptions, of_model: str = "") -> Largest | None:
    """A score for each class: columns that are matched by name, or else an array or a column of lists by position."""
    source, ignore = chooser.source, options.get("ignore")
    is_named = (
        scores is None
        or isinstance(scores, str)
        or (isinstance(scores, list | tuple) and isinstance(next(iter(scores), None), str))
    )
    if isinstance(scores, Mapping) or (is_named and chooser.has_table):
        name = (
            scores
            if isinstance(scores, str)
            else scores[0]
            if isinstance(scores, list | tuple) and len(scores) == 1
            else None
        )
        if not isinstance(name, str) or name not in source.columns or not (length := source.list_length(name)):
            return _by_name(chooser, actual, scores, ignore, of_model)
        chooser.named(f"scores{of_model}", name)
        labels = _labels_by_position(chooser, actual, length, options)
        return _largest(dict(zip(labels, source.entries(name, length), strict=True)))
    if scores is None:
        raise InputError("scores is needed: pass a score for each class, or a table or file as data=.")
    if not isinstance(source, MemorySource):
        raise InputError("With a file as data=, scores must name its columns.")
    if hasattr(scores, "columns"):
        frame = MemorySource(scores)
        found = _by_name(Chooser(frame, has_table=True), source.column(actual), frame.columns, ignore, "")
        return found and Largest({label: frame.column(name) for label, name in found.scores.items()})
    table = _classes_last(scores if is_on_device(scores) else read_numbers(scores, "scores"), source.column(actual))
    return Largest(dict.fromkeys(_labels_by_position(chooser, actual, table.shape[-1], options)), table=table)


def _classes_last(table: Any, actual: Any) -> Any:
    """PyTorch has the classes of an image's pixels on the second axis, and those of tokens on the last."""
    shape = tuple(table.shape)
    if len(shape) < 2:
        raise InputError(
            f"scores needs a row for each item and a column for each class; its shape is {shape}. "
            "One score for each item takes a threshold."
        )
    if len(shape) == 2:
        return table
    items = tuple(getattr(actual, "shape", None) or np.shape(actual))
    is_last, is_second = shape[:-1] == items, (shape[0], *shape[2:]) == items
    if is_last == is_second:
        raise InputError(
            f"actual has shape {items} and scores has shape {shape}, which does not tell the axis of the classes. "
            "Pass the scores' argmax, or both with one item a row."
        )
    return (
        table
        if is_last
        else table.movedim(1, -1)
        if hasattr(table, "movedim")
        else np.moveaxis(read_numbers(table, "scores"), 1, -1)
    )


def _labels_by_position(chooser: Chooser, actual: Any, count: int, options: AnyOptions) -> list[Any]:
    """Those of `labels=`, or else 0, 1, 2, ... if the actual classes are among those."""
    listed = options.get("labels")
    labels = list(range(count)) if listed is None else split_typed(as_labels(listed), lambda _: False)
    if count < 2 or len(labels) != count:
        raise InputError(f"scores needs a column for each of labels=, and at least two; it has {count}.")
    if listed is None and (strays := _actual_labels(chooser, actual, options.get("ignore"), but=set(labels))):
        raise InputError(
            f"The columns of scores stand for {listing(labels, 4)}, and actual holds {listing(strays, 4)}. "
            "Name the columns in order with labels= (--labels), such as a model's classes_."
            + (" To set padding aside, pass ignore=-100." if PADDING in strays else "")
        )
    return labels


def _actual_labels(chooser: Chooser, actual: Any, ignore: Any, but: Collection[Any] = ()) -> list[Any]:
    if isinstance(actual, Seen):
        return [label for label in actual.labels if label not in but]
    ledger = Ledger(chooser.source.count({"actual": actual}, ["actual"]))
    if ignore is not None:
        ledger.ignore(ignore)
    labels = [label for label in ledger.tally.keys["actual"].levels.tolist() if label is not None and label not in but]
    # Two spellings of one class share a column. Whether they are one label is settled when the rows are counted.
    return labels and list(dict.fromkeys(map(one_spelling(by_frequency(ledger.tally, "actual")), labels)))


def _by_name(chooser: Chooser, actual: Any, scores: Any, ignore: Any, of_model: str) -> Largest | None:
    """The columns given as `scores`, or else those named after the actual classes, if there are such."""
    if isinstance(scores, Mapping):
        found = {
            label: chooser.named(f"scores {place}{of_model}", column)
            for place, (label, column) in enumerate(scores.items())
        }
        return _largest(found)
    columns = _holding_numbers(chooser) if scores is None else _listed(chooser, scores)
    if scores is None and len(columns) < 2:  # which saves a pass over the rows
        return None
    labels = _actual_labels(chooser, actual, ignore)
    matches = _by_affix(columns, labels)
    if scores is not None:
        matches = [match for match in matches if len(match) == len(columns)]
        if not matches:
            raise InputError(
                f"The score columns {listing(columns)} are not named after the actual classes {listing(labels)}. "
                "Each class needs a column whose name is the class, with a prefix or suffix that all share."
                + (
                    " If those are lists of labels, pass delimiter= (--delimiter)."
                    if re.search("[|;,]", "".join(map(str, labels)))
                    else ""
                )
            )
    if not matches or (scores is None and len(matches[0]) < 2):
        return None
    strays = [column for label, column in matches[0].items() if label not in labels]
    if strays and scores is None:
        raise InputError(
            f"There is a column of scores for each actual class, and {listing(strays)} may be further classes. "
            "List the score columns with --scores (scores= in Python), by name or as in 'p_*'."
        )
    if len(matches) > 1 and scores is None:
        examples = [next(iter(match.values())) for match in matches]
        raise InputError(f"There are several sets of score columns, such as {listing(examples)}. Choose with --scores.")
    chooser.chosen |= {f"scores {place}{of_model}": column for place, column in enumerate(matches[0].values())}
    return _largest(matches[0])


def _largest(scores: Mapping[Any, Any]) -> Largest:
    if len(scores) < 2:
        raise InputError("It takes a score for each of at least two classes to predict the largest.")
    return Largest(scores)


def _holding_numbers(chooser: Chooser) -> list[str]:
    records = chooser.source.records(20)
    numeric = {
        column
        for column, cells in zip(chooser.source.columns, zip(*records, strict=True), strict=False)
        if any(number_in(str(cell).lower()) is not None for cell in cells)
    }
    return [c for c in chooser.unused if c in numeric and not UNNAMED.fullmatch(c) and squash(c) not in ("id", "index")]


def _listed(chooser: Chooser, scores: Any) -> list[str]:
    columns = []
    for name in [scores] if isinstance(scores, str) else scores:
        if isinstance(name, str) and name not in chooser.source.columns and f"{name}_0" in chooser.source.columns:
            name += "_*"  # an array's columns
        if isinstance(name, str) and "*" in name and name not in chooser.source.columns:
            start, _, end = name.partition("*")
            matching = [column for column in chooser.unused if column.startswith(start) and column.endswith(end)]
            columns += matching or [chooser.named("scores", name)]
        else:
            columns.append(chooser.named("scores", name))
    chooser.chosen.pop("scores", None)
    return columns


def _key(label: Any) -> object:
    """Column names often write a label's spaces and dashes as underscores."""
    found = meaning(label)
    return squash(found) if isinstance(found, str) else found


def _by_affix(columns: Sequence[str], labels: Sequence[Any]) -> list[dict[Any, str]]:
    """For each prefix and suffix under which every label has a column: all the columns that bear it, by class."""
    by_key = {_key(label): label for label in labels}
    if not labels or len(by_key) < len(labels):
        return []
    first = _key(labels[0])
    affixes = dict.fromkeys(
        (column[:start], column[end:])
        for column in columns
        for start in [0, *(match.end() for match in _BOUNDARY.finditer(column))][:_MOST_PARTS]
        for end in [*(match.start() for match in _BOUNDARY.finditer(column)), len(column)][-_MOST_PARTS:]
        if start < end and _key(column[start:end]) == first
    )
    matches: dict[tuple[str, ...], dict[Any, str]] = {}
    for prefix, suffix in affixes:
        cores = {
            c: c[len(prefix) : len(c) - len(suffix)] for c in columns if c.startswith(prefix) and c.endswith(suffix)
        }
        match = {by_key.get(_key(core), _new_label(core, labels[0])): column for column, core in cores.items() if core}
        if all(label in match for label in labels):
            matches.setdefault(tuple(match.values()), match)
    return list(matches.values())


def _new_label(text: str, like: Any) -> Any:
    number = number_in(text)
    return text if isinstance(like, str) or number is None or not is_whole(number) else int(number)
