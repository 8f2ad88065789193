"""An actual and a predicted class for each item. The prediction may be made from scores."""

import os
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from offdiag.arrays import Array, run_starts
from offdiag.counting.keys import Key, objects
from offdiag.counting.tally import Tally
from offdiag.errors import InputError, listing
from offdiag.labels.classes import ABSTAINED, IGNORED, as_labels, plain_label
from offdiag.labels.counted import BACKGROUND, Counted
from offdiag.labels.ledger import Ledger
from offdiag.labels.merging import EXAMPLES_PER_CELL, apart
from offdiag.labels.ordering import in_order
from offdiag.labels.reader import Reader
from offdiag.labels.score_columns import class_scores, one_score
from offdiag.labels.scored import at_threshold, checked_threshold, on_two_sides, refuse_without_positive
from offdiag.options import (
    AbstainOption,
    BackgroundOption,
    ClassRules,
    IntoLabels,
    MatrixColumns,
    Option,
    Options,
    ThresholdOption,
)
from offdiag.sources import shapes
from offdiag.sources.bins import Bins
from offdiag.sources.class_axis import refuse_class_axis
from offdiag.sources.opening import Chooser
from offdiag.sources.source import Numbers, Verbatim
from offdiag.sources.unused_columns import hints

LONGEST_EXAMPLE = 200
OF_MASKS = "of masks"
"""The fact that the items are pixels, and the groups and subjects are images."""


class MatrixOptions(Options, ClassRules, AbstainOption, BackgroundOption, ThresholdOption, MatrixColumns, total=False):
    """The options of `ConfusionMatrix.compute`."""


class MaskOptions(ClassRules, BackgroundOption, total=False):
    """The options of `ConfusionMatrix.from_masks`."""

    ignore: Annotated[IntoLabels, Option("Set aside the pixels with this true label, such as 255.", "labels")]
    colors: Annotated[
        Mapping[Any, Any] | str | os.PathLike[str] | None,
        Option(
            "For colour masks, a file with a class and its colour on each line.",
            "file",
            None,
            'It may also be a dict from each class to (r, g, b) or "#rrggbb".',
        ),
    ]


class MatrixReader(Reader):
    takes = MatrixOptions

    @classmethod
    def option_names(cls, *, compares: bool = False) -> Collection[str]:
        return [name for name in super().option_names(compares=compares) if not (compares and name == "threshold")]

    def choose(self, chooser: Chooser, actual: Any, predictions: Mapping[str, Any]) -> dict[str, Any]:
        options = self.options
        if self.compares or not (chooser.has_table or options):
            return super().choose(chooser, actual, predictions)
        scores, examples = options.get("scores"), options.get("examples")
        if options.get("threshold") is not None:
            return self._choose_for_threshold(chooser, actual, predictions[""])
        if scores is not None and predictions[""] is not None:
            raise InputError("Give the predictions or the scores to take them from, not both.")
        actual, predicted = chooser.named("actual", actual), chooser.named("predicted", predictions[""])
        shown = {} if examples is None else {"examples": chooser.named("examples", examples)}
        if chooser.has_table and scores is None:
            shapes.refuse_other_shapes(chooser.source)
        actual = chooser.usual("actual", actual)
        predicted = chooser.usual("predicted", predicted) if scores is None else None
        if actual is not None and predicted is None and (predicted := class_scores(chooser, actual, scores, options)):
            if chooser.has_table and not isinstance(scores, Mapping):
                chooser.notes.append("The prediction is the class with the largest score.")
            predicted = replace(predicted, may_lack=options.get("missing") == "drop")
        sides = chooser.required({"actual": actual, "predicted": predicted})
        if chooser.has_table:
            if options.get("labels") is None:
                shapes.refuse_scores_as_labels(chooser.source, [actual, predicted])
            chooser.notes += hints(chooser.unused)
        return sides | {role: Verbatim(column) if chooser.source.format else column for role, column in shown.items()}

    def _choose_for_threshold(self, chooser: Chooser, actual: Any, predicted: Any) -> dict[str, Any]:
        """Only the side of the threshold is counted, so an engine or a GPU sends back two bins."""
        options = self.options
        scores, predicted = (
            (predicted, options.get("scores")) if self.in_batches else (options.get("scores"), predicted)
        )
        if any(given is not None for given in (predicted, options.get("examples"), options.get("abstain"))):
            raise InputError(
                "With a threshold the scores make the predictions: leave out predicted, abstain, examples."
            )
        scores = chooser.named("score", scores)
        sides = chooser.required({"actual": chooser.named("actual", actual)})
        bins = Bins(np.array([checked_threshold(options["threshold"])]))
        return sides | {"score": Numbers(one_score(chooser, "score", actual, scores, options.get("positive")), bins)}

    def _judged(self, tally: Tally) -> Key:
        """With a threshold, whether the score reaches it."""
        if "score" in tally.values:
            return Key((tally.values["score"].numbers > -np.inf).view(np.uint8), objects([False, True]))
        return tally.keys["predicted"]

    def screen(self, ledger: Ledger) -> None:
        ledger.judged = None if self.compares else self._judged
        if (shown := ledger.tally.keys.get("examples")) is not None:
            texts = objects("" if level is None else str(level) for level in shown.levels.tolist())
            ledger.tally = ledger.tally.with_keys({**ledger.tally.keys, "examples": Key(shown.codes, texts)})
        if (abstain := self.options.get("abstain")) is not None:
            ledger.abstain(abstain, set_aside=not self.compares)  # in a comparison, every model keeps every row
        if ledger.ignored:
            ledger.mark(IGNORED, ledger.ignored)
        for column in (ABSTAINED, IGNORED):  # as a matrix of ours names them, when its cells are read back
            if any(
                key.levels.dtype == object and column in key.levels.tolist()
                for key in map(ledger.tally.keys.__getitem__, ledger.predictions)
            ):
                ledger.mark(column, [column])

    def settle(self, ledger: Ledger) -> Counted:
        counted = super().settle(ledger)
        if (background := self.options.get("background")) is not None:
            is_one = isinstance(background, Hashable) and not isinstance(background, tuple)
            label, *others = ledger.values("actual", [background]) if is_one else [None]
            if others or label is None or label in ledger.ignored:
                raise InputError(f"background must be one label that is not ignored, not {background!r}.")
            counted = replace(counted, facts={**counted.facts, BACKGROUND: plain_label(label)})
        return _with_examples(counted) if counted.has("examples") else counted

    def conclude(self, counted: Counted) -> Counted:
        threshold = self.options.get("threshold")
        if BACKGROUND in counted.facts:
            _check_background(counted, has_threshold=threshold is not None)
        return counted if threshold is None else at_threshold(on_two_sides(counted), threshold, threshold)

    def depends_on_labels(self, batch: Counted) -> bool:
        return self.options.get("threshold") is not None

    def check_so_far(self, counted: Counted) -> None:
        if self.depends_on_labels(counted) or (counted.classes.awaited is not None and counted.classes.declared):
            refuse_without_positive(counted.classes)

    @property
    def takes_any_integers(self) -> bool:
        return self._allowed is None

    def cannot_be_bad(self, actual: Array, predicted: Array) -> bool:
        if actual.ndim > 1:
            refuse_class_axis([actual, predicted])
        allowed = self._allowed
        return allowed is None or (
            allowed[0].issuperset(actual.ravel().tolist()) and allowed[1].issuperset(predicted.ravel().tolist())
        )

    @cached_property
    def _allowed(self) -> tuple[frozenset[Any], frozenset[Any]] | None:
        """The integers that each side of a batch may hold; None for any."""
        labels, ignore, abstain = (as_labels(self.options.get(name)) for name in ("labels", "ignore", "abstain"))
        if self.options.get("threshold") is not None or any(isinstance(value, str) for value in (*ignore, *abstain)):
            return frozenset(), frozenset()
        return (frozenset([*labels, *ignore]), frozenset([*labels, *ignore, *abstain])) if labels else None

    @classmethod
    def check_parts(cls, parts: Sequence[Counted], *, strictly: bool) -> None:
        if any(part.classes.from_clusters for part in parts):
            raise apart("a matrix from matched clusters is not a plain count; add the tables that it came from")
        images = Counter(name for part in parts if OF_MASKS in part.facts for name in part.group_names)
        if repeated := [name for name, uses in images.items() if uses > 1]:
            raise apart(
                f"several have masks named {listing(repeated, 3)}. Give the folder above theirs, or rename them"
            )


def _check_background(counted: Counted, *, has_threshold: bool) -> None:
    """One that no row holds is refused, since all the classes would then be averaged as if it had been left out."""
    label, classes = counted.facts[BACKGROUND], counted.classes
    if has_threshold:
        raise InputError("With a threshold there is one class, the positive one: leave background out.")
    if counted.background is None and counted.item_count:
        raise InputError(
            f"The background {label!r} is not among the labels: {listing(classes.proper)}. "
            "If it only happens not to occur, list it in labels= (--labels)."
        )
    if counted.background is not None and classes.labels[counted.background] == classes.positive:
        raise InputError(f"The background {label!r} is the positive class. Name another with positive= (--positive).")


def _with_examples(counted: Counted) -> Counted:
    """Keep the first few texts of each cell, in their sort order, and forget the rest."""
    roles = "actual", "predicted", "examples"
    tally = in_order(counted.tally, "examples").sorted(*roles)
    keys = [tally.keys[role] for role in roles]
    starts = run_starts(keys[0].codes.astype(np.int64) * len(counted.classes.labels) + keys[1].codes)
    ranks = np.arange(len(tally)) - np.repeat(starts, np.diff(starts, append=len(tally)))
    examples: dict[tuple[Any, Any], list[str]] = {}
    for actual, predicted, text in zip(
        *(key.levels[key.codes[ranks < EXAMPLES_PER_CELL]] for key in keys), strict=True
    ):
        examples.setdefault((actual, predicted), []).append(
            text if len(text) <= LONGEST_EXAMPLE else text[: LONGEST_EXAMPLE - 3] + "..."
        )
    rest = tally.project(*(role for role in tally.keys if role != "examples"))
    return replace(counted, cells=rest, origin=replace(counted.origin, examples=examples))
