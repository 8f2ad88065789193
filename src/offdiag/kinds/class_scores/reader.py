"""An actual class for each item, and a score for each class, matched to the classes by name."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.arrays import Array
from offdiag.counting.precision import precision_of
from offdiag.counting.tally import Tally
from offdiag.counting.values import Scores
from offdiag.errors import InputError, listing
from offdiag.kinds.class_scores.scales import SCALE, check_scale, guessed_scale
from offdiag.kinds.class_scores.truth import holds_sets, seen_in_sets
from offdiag.kinds.multilabel.reader import MultilabelReader
from offdiag.labels.classes import Classes, as_labels, plain_label
from offdiag.labels.counted import Counted
from offdiag.labels.ledger import Ledger
from offdiag.labels.merging import apart
from offdiag.labels.reader import Reader
from offdiag.labels.score_columns import class_scores
from offdiag.labels.scored import checked_scale, refuse_huge_integers, refuse_unusable_scores
from offdiag.options import AnyOptions, ClassRules, DelimiterOption, Options, ScaleOption
from offdiag.sources.columns import Categories, read_numbers
from offdiag.sources.opening import Chooser
from offdiag.sources.source import Largest, Numbers, Prepared, RawCounts, is_side
from offdiag.sources.spellings import Label, find_spelled

_LARGE = 32 << 20


class ClassScoresOptions(Options, ClassRules, ScaleOption, DelimiterOption, total=False):
    """The options of `ClassScores.compute`."""


class ClassScoresReader(Reader):
    """Each class's column is read under a role of its own, unless they come as one array. They are gathered once the
    classes are known."""

    predicts = "class scores"
    takes = ClassScoresOptions
    role = "scores"
    keeps_items = True

    def usual_prediction(self, columns: Sequence[str]) -> str | None:
        return None

    def choose(self, chooser: Chooser, actual: Any, predictions: Mapping[str, Any]) -> dict[str, Any]:
        sides, options = chooser.required({"actual": chooser.named("actual", actual)}), self.options
        truth, first = sides["actual"], next(iter(predictions.values()))
        self._has_sets = bool(options.get("delimiter")) or holds_sets(chooser, truth, first)
        if self._has_sets:
            truth, options = seen_in_sets(chooser, truth, first, options)
        found = [self._by_class(chooser, truth, scores, options, ending) for ending, scores in predictions.items()]
        self._scored = list(found[0].scores)
        for ending, each in zip(predictions, found, strict=True):
            if each.scores.keys() != found[0].scores.keys():
                raise InputError(
                    f"One model has scores for {listing(self._scored)}, and another for {listing(each.scores)}."
                )
            if each.table is None:
                sides |= {f"scores {i}{ending}": Numbers(each.scores[label]) for i, label in enumerate(self._scored)}
            else:
                sides[self.role + ending] = _as_one_table(each, self._scored)
        return sides

    def _by_class(self, chooser: Chooser, actual: Any, scores: Any, options: AnyOptions, ending: str) -> Largest:
        if (found := class_scores(chooser, actual, scores, options, ending)) is None:
            raise InputError(
                f"No columns are named after the classes. The columns are {listing(chooser.source.columns, 30)}; "
                "choose with --scores."
            )
        return found

    def count(self, chooser: Chooser, columns: Mapping[str, Any], weights: Any, counts: Any) -> RawCounts:
        if not self._has_sets:
            return super().count(chooser, columns, weights, counts)
        listed = self.options.get("labels")
        of_sets = MultilabelReader({**self.options, "labels": self._scored if listed is None else listed})
        raw = of_sets.count(chooser, columns, weights, counts)
        if of_sets.columns and len(of_sets.columns) != len(self._scored):
            raise InputError(
                f"There are indicators for {listing(of_sets.columns)}, and scores for {listing(self._scored)}."
            )
        return raw

    def settle(self, ledger: Ledger) -> Counted:
        scale, share_one = checked_scale(self.options.get("scale")), "actual" in ledger.tally.keys
        refuse_unusable_scores(ledger)
        classes, scored = self._classes(ledger)
        gathered = defaultdict[str, list[Scores]](list)
        for role, scores in ledger.tally.values.items():
            if not is_side(role):
                gathered[self.role + "".join(role.partition(":")[1:])].append(scores)
        values = {role: _side_by_side(columns, scored, classes.labels) for role, columns in gathered.items()}
        guesses = {
            role: guessed_scale(each)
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
                check_scale(scale, scores, share_one=share_one)
            elif role in guesses:
                ledger.origin = ledger.origin.guessing(SCALE + role.removeprefix(self.role), guesses[role])
        truth = {role: lists for role, lists in ledger.tally.values.items() if is_side(role)}
        ledger.tally = ledger.tally.with_values(truth | values)
        facts = {"scale": scale, "ignored classes": tuple(label for label in classes.labels if label in ledger.ignored)}
        return ledger.counted(classes, {name: fact for name, fact in facts.items() if fact})

    def conclude(self, counted: Counted) -> Counted:
        lists, scale = counted.tally.values.get("actual"), counted.facts.get("scale")
        are_logits = scale == "logit" or "unknown" in counted.origin.guesses.get(SCALE, ())
        if lists and lists.size > 1 and are_logits and np.array_equal(lists.cells, np.arange(lists.size)):
            raise InputError(
                "Every item has exactly one label, so the scores may be for a softmax or for a sigmoid each. For a "
                "softmax, pass each item's class, such as the argmax of one-hot rows; else pass probabilities."
            )
        return counted

    def _classes(self, ledger: Ledger) -> tuple[Classes, list[Label]]:
        """The classes, and that of each column. An ignored class keeps its column, since to predict it is a miss."""
        listed, scored = (
            self.options.get("labels"),
            [plain_label(label) for label in ledger.values("actual", self._scored)],
        )
        labels = scored if listed is None else ledger.values("actual", listed)
        labels = [*labels, *(label for label in scored if label in ledger.ignored and label not in labels)]
        if self._has_sets and self.options.get("positive") is not None:
            raise InputError("Items with several labels have no positive class. Ask for a label, as in roc_auc[cat].")
        # Among several labels of an item, an ignored one is no rival of the others, so its column goes.
        classes = ledger.settle_classes(labels, self.options.get("positive"), keeps_ignored=not self._has_sets)
        scored = [label if label in classes.index else find_spelled(label, classes.labels) for label in scored]
        if set(scored) - (ledger.ignored if self._has_sets else set()) != set(classes.labels):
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
    def check_parts(cls, parts: Sequence[Counted], *, strictly: bool) -> None:
        if len({part.has("actual") for part in parts if len(part.tally)}) > 1:
            raise apart("the items have one class each in some, and sets of labels in others")

    @classmethod
    def check_total(cls, total: Counted) -> None:
        checked_scale(total.facts.get("scale"))
        MultilabelReader.check_total(total)

    @classmethod
    def owned(cls, tally: Tally) -> Tally:
        """A large table stays a view, which is checked for changes."""
        large = {
            role: each for role, each in tally.values.items() if not is_side(role) and each.numbers.nbytes > _LARGE
        }
        own = tally.with_values({role: each for role, each in tally.values.items() if role not in large}).copied()
        return own.with_values({**own.values, **large})


def _as_one_table(found: Largest, classes: Sequence[Any]) -> Prepared:
    table = read_numbers(found.table, "scores")
    precision = precision_of(found.table.dtype)
    rows = (table if table.dtype.kind == "f" else _exact_floats(table)).reshape(-1, table.shape[-1])
    return Prepared(Scores.borrowed(rows, precision, list(found.scores)).in_order_of(classes), table, table.shape[:-1])


def _exact_floats(whole: Array) -> Array:
    refuse_huge_integers(whole)
    return whole.astype(float)


def _side_by_side(columns: Sequence[Scores], scored: Sequence[Label], classes: Sequence[Label]) -> Scores:
    """The scores of `classes`, from those of the `scored` ones."""
    table = columns[0]
    if table.classes is None:
        precisions = {column.precision for column in columns}
        numbers = np.array([column.numbers for column in columns])
        numbers = numbers if numbers.dtype.kind == "f" else numbers.astype(float)
        table = Scores(numbers, precisions.pop() if len(precisions) == 1 else "float64")
    if len(scored) > len(classes):
        kept = [place for place, label in enumerate(scored) if label in classes]
        table, scored = Scores(table.numbers[kept], table.precision), [scored[place] for place in kept]
    return table.of_classes(scored).in_order_of(classes)
