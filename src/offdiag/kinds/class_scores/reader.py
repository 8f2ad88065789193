"""An actual class for each item, and a score for each class, matched to the classes by name."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from offdiag.counting.values import Scores
from offdiag.errors import InputError, listing
from offdiag.kinds.class_scores.scales import SCALE, check_scale, guessed_scale
from offdiag.labels.classes import Classes, as_labels, plain_label
from offdiag.labels.counted import Counted
from offdiag.labels.ledger import Ledger
from offdiag.labels.merging import apart
from offdiag.labels.reader import Reader
from offdiag.labels.score_columns import class_scores
from offdiag.labels.scored import refuse_unusable_scores
from offdiag.options import ClassRules, Options, ScaleOption, ScoreScale
from offdiag.sources.columns import Categories, read_numbers
from offdiag.sources.opening import Chooser
from offdiag.sources.source import Numbers
from offdiag.sources.spellings import Label, find_spelled


class ClassScoresOptions(Options, ClassRules, ScaleOption, total=False):
    """The options of `ClassScores.compute`."""


class ClassScoresReader(Reader):
    """Each class's column is read under a role of its own, and they are gathered once the classes are known."""

    predicts = "class scores"
    takes = ClassScoresOptions
    role = "scores"
    keeps_items = True

    def usual_prediction(self, columns: Sequence[str]) -> str | None:
        return None

    def choose(self, chooser: Chooser, actual: Any, predictions: Mapping[str, Any]) -> dict[str, Any]:
        sides = chooser.required({"actual": chooser.named("actual", actual)})
        found = [
            self._columns_by_class(chooser, sides["actual"], scores, ending) for ending, scores in predictions.items()
        ]
        self._scored = list(found[0])
        for ending, by_class in zip(predictions, found, strict=True):
            if by_class.keys() != found[0].keys():
                raise InputError(f"One model has scores for {listing(found[0])}, and another for {listing(by_class)}.")
            sides |= {f"scores {place}{ending}": Numbers(by_class[label]) for place, label in enumerate(self._scored)}
        return sides

    def _columns_by_class(self, chooser: Chooser, actual: Any, scores: Any, ending: str) -> Mapping[Any, Any]:
        if (found := class_scores(chooser, actual, scores, self.options, ending)) is None:
            raise InputError(
                f"No columns are named after the classes. The columns are {listing(chooser.source.columns, 30)}; "
                "choose with --scores."
            )
        if found.table is None:
            return found.scores
        table = read_numbers(found.table, "scores")
        return dict(zip(found.scores, np.moveaxis(table, -1, 0), strict=True))

    def settle(self, ledger: Ledger) -> Counted:
        if (scale := self.options.get("scale")) not in (None, *get_args(ScoreScale)):
            raise InputError(f"scale must be one of {listing(get_args(ScoreScale))}, not {scale!r}.")
        refuse_unusable_scores(ledger)
        classes, scored = self._classes(ledger)
        gathered = defaultdict[str, list[Scores]](list)
        for role, scores in ledger.tally.values.items():
            gathered[self.role + "".join(role.partition(":")[1:])].append(scores)
        values = {
            role: _side_by_side(columns, scored).in_order_of(classes.labels) for role, columns in gathered.items()
        }
        guesses = {
            role: guessed_scale(each.numbers)
            for role, each in values.items()
            if each.numbers.size and (self.compares or not scale)
        }
        if scale and "unknown" in guesses.values() and {"probabilities", "percentages"} & set(guesses.values()):
            raise InputError(
                "One model's scores are probabilities and another's are not, so no one scale= fits both. "
                "Make them all probabilities first."
            )
        for role, scores in values.items():
            if scale:
                check_scale(scale, scores.numbers)
            elif role in guesses:
                ledger.origin = ledger.origin.guessing(SCALE + role.removeprefix(self.role), guesses[role])
        ledger.tally = ledger.tally.with_values(values)
        facts = {"scale": scale, "ignored classes": tuple(label for label in classes.labels if label in ledger.ignored)}
        return ledger.counted(classes, {name: fact for name, fact in facts.items() if fact})

    def _classes(self, ledger: Ledger) -> tuple[Classes, list[Label]]:
        """The classes, and that of each column. An ignored class keeps its column, since to predict it is a miss."""
        listed, scored = (
            self.options.get("labels"),
            [plain_label(label) for label in ledger.values("actual", self._scored)],
        )
        labels = scored if listed is None else ledger.values("actual", listed)
        labels = [*labels, *(label for label in scored if label in ledger.ignored and label not in labels)]
        classes = ledger.settle_classes(labels, self.options.get("positive"), keeps_ignored=True)
        scored = [find_spelled(label, classes.labels) for label in scored]
        if set(scored) != set(classes.labels):
            raise InputError(f"There are scores for {listing(scored)}, but the labels are {listing(classes.labels)}.")
        return classes if listed is not None else replace(
            classes, declared=Categories(classes.labels, ordered=False)
        ), scored

    def no_predictions(self) -> Any:
        labels, positive = as_labels(self.options.get("labels")), self.options.get("positive")
        return {
            label: [] for label in labels or ([0, 1] if positive in (None, 0, 1) else [f"not {positive}", positive])
        }

    @classmethod
    def check_total(cls, total: Counted) -> None:
        if total.facts.get("scale") not in (None, *get_args(ScoreScale)):
            raise apart("their scale is unknown")


def _side_by_side(columns: Sequence[Scores], classes: Sequence[Label]) -> Scores:
    precisions = {column.precision for column in columns}
    numbers = np.array([column.numbers for column in columns])
    numbers = numbers if numbers.dtype.kind == "f" else numbers.astype(float)
    return Scores(numbers, precisions.pop() if len(precisions) == 1 else "float64", tuple(classes))
