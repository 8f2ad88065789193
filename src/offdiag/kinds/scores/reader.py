"""An actual class and one score for each item."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from offdiag.kinds.scores.sorted_scores import SortedScores
from offdiag.labels.counted import Counted
from offdiag.labels.ledger import Ledger
from offdiag.labels.ordering import DESIGN_KEYS
from offdiag.labels.reader import Reader
from offdiag.labels.score_columns import one_score, usual_score
from offdiag.labels.scored import (
    are_probabilities,
    checked_scale,
    no_probabilities,
    on_two_sides,
    refuse_unusable_scores,
    refuse_without_positive,
)
from offdiag.options import BinsOption, ClassRules, Options, ScaleOption
from offdiag.sources.bins import Bins
from offdiag.sources.opening import Chooser
from offdiag.sources.source import Numbers


class SweepOptions(Options, ClassRules, BinsOption, ScaleOption, total=False):
    """The options of `ThresholdSweep.compute`."""


class ScoreReader(Reader):
    predicts = "score"
    takes = SweepOptions
    role = "score"

    @cached_property
    def _bins(self) -> Bins | None:
        return None if (bins := self.options.get("bins")) is None else Bins.of(bins)

    def usual_prediction(self, columns: Sequence[str]) -> str | None:
        return usual_score(columns, self.options.get("positive"))

    def choose(self, chooser: Chooser, actual: Any, predictions: Mapping[str, Any]) -> dict[str, Any]:
        given = {
            self.role + ending: chooser.named(self.role + ending, column) for ending, column in predictions.items()
        }
        sides, positive = chooser.required({"actual": chooser.named("actual", actual)}), self.options.get("positive")
        return sides | {
            role: Numbers(one_score(chooser, role, actual, column, positive), self._bins)
            for role, column in given.items()
        }

    def settle(self, ledger: Ledger) -> Counted:
        refuse_unusable_scores(ledger, self._bins)
        if (scale := checked_scale(self.options.get("scale"))) == "probability":
            for scores in (each for each in ledger.tally.values.values() if not are_probabilities(each)):
                raise no_probabilities(*scores.extremes)
        facts = {"bins": self._bins and self._bins.description, "scale": scale}
        return replace(super().settle(ledger), facts={name: fact for name, fact in facts.items() if fact})

    def conclude(self, counted: Counted) -> Counted:
        counted = on_two_sides(counted)
        is_plain = not self.compares and not any(map(counted.has, DESIGN_KEYS))
        return counted.with_cells(SortedScores.of(counted.tally, counted.classes)) if is_plain else counted

    def depends_on_labels(self, batch: Counted) -> bool:
        return True

    def check_so_far(self, counted: Counted) -> None:
        refuse_without_positive(counted.classes)

    @classmethod
    def check_total(cls, total: Counted) -> None:
        checked_scale(total.facts.get("scale"))
        if "bins" in total.facts and not isinstance(total.facts["bins"], int):
            Bins.of(total.facts["bins"])
