"""The parts of a report on class scores that say how to decide: by expected cost, or by a threshold for each."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from offdiag.intervals.estimate import Confidence
from offdiag.intervals.pulls import ends_of_mean
from offdiag.intervals.requirements import Check
from offdiag.kinds.class_scores.analysis import ScoredClasses
from offdiag.kinds.class_scores.columns import ScoredColumns
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.cost_findings import CostFindings
from offdiag.kinds.matrix.costs import cost_of
from offdiag.kinds.matrix.figures import matrix_figures
from offdiag.kinds.matrix.page import on_page
from offdiag.kinds.matrix.printed import MOST_CLASSES_SHOWN, matrix_blocks
from offdiag.kinds.scores.analysis import Sweep
from offdiag.kinds.scores.choice import Chosen, constraints_in
from offdiag.kinds.scores.search import NoThresholdError
from offdiag.labels.costs import CostTable
from offdiag.metrics.request import Request
from offdiag.render.document import Block, Caution, Section, Table
from offdiag.reports import words
from offdiag.reports.words import amount

_MOST_SHOWN, _TOLERABLE_SURPRISE = 20, 0.2


class DecisionFindings:
    def __init__(
        self, analysis: ScoredClasses, costs: CostTable, confidence: Confidence | None, names: Mapping[Any, str]
    ) -> None:
        self.names = names
        self.matrix = Classification(analysis.decided(costs))
        self.cost = cost_of(self.matrix, costs, confidence)
        self.priced = CostFindings(self.cost, words.display_names(self.matrix.classes.labels, names), confidence)
        self.plain = cost_of(Classification(analysis.decided(None)), costs, None).total
        paid, expected, error = analysis.cost_surprise(costs)
        self.expected = expected.mean * analysis.n
        about = (-math.inf, math.inf), analysis.tally, analysis.design, confidence or Confidence()
        surprise = ends_of_mean(paid, expected, *about)
        least = max(_TOLERABLE_SURPRISE * max(paid.mean, expected.mean), about[-1].z * error)
        is_large = abs(paid.mean - expected.mean) > least
        self.are_too_far_off = bool(is_large and (surprise.low > 0 or surprise.high < 0))

    def sections(self) -> list[Section]:
        called = self.priced.called
        ours, plain = amount(self.cost.total), amount(self.plain)
        verdict = f"These decisions cost {ours}; taking each item's likeliest class costs {plain}."
        told: list[Block] = [verdict]
        if self.are_too_far_off:
            told.append(
                Caution(
                    f"The probabilities are too far off to decide by: they expect these decisions to cost "
                    f"{amount(float(f'{self.expected:.3g}'))}, not {ours}. Recalibrate them first."
                )
            )
        small = len(called) <= MOST_CLASSES_SHOWN
        blocks = [*told, *(matrix_blocks(self.matrix.dense(), list(called.values()), None) if small else ())]
        title = "Deciding by least expected cost"
        plots = matrix_figures(self.matrix, self.names, title)
        page = Section(blocks, title, on_page=lambda: [*told, *on_page(self.matrix, self.names, title)], figures=plots)
        return [page, *self.priced.sections()]

    def data(self) -> dict[str, Any]:
        cells = [cell._asdict() for cell in self.matrix.cells()]
        return {
            "choice": {
                **self.priced.data(),
                "expected": self.expected,
                "savings": {"likeliest": self.plain - self.cost.total},
                "cells": cells,
            }
        }


def best_thresholds(
    analysis: ScoredColumns, goal: Request, require: str | Iterable[str], seed: int
) -> Iterator[Chosen | None]:
    """Each class's choice; None where no threshold qualifies."""
    for position in range(len(analysis.classes.labels)):
        try:
            sweep = Sweep(analysis.against_rest(position))
            yield Chosen.of(sweep, goal, constraints_in(require, goal), Confidence(seed=seed))
        except NoThresholdError:
            yield None


class ThresholdFindings:
    def __init__(
        self, analysis: ScoredColumns, goal: Request, limits: Sequence[str], called: Mapping[Any, str], noun: str
    ) -> None:
        self.goal, self.called, self.noun, self.limits = goal, called, noun, limits
        choices = zip(analysis.classes.labels, best_thresholds(analysis, goal, limits, 0), strict=True)
        self.found = [(label, chosen.threshold, chosen.value) for label, chosen in choices if chosen]

    def checks(self) -> list[Check]:
        chosen = {label for label, *_ in self.found}
        lacking = [name for label, name in self.called.items() if label not in chosen]
        reason = (
            f"no threshold meets it for {words.joined(lacking)}"
            if lacking
            else f"each {self.noun}'s threshold meets it"
        )
        return [Check(text, not lacking, math.nan, reason) for text in self.limits]

    def sections(self) -> list[Section]:
        def blocks(most: int | None) -> list[Block]:
            rows = [
                [self.called[label], words.threshold(at), words.decimal(value)]
                for label, at, value in self.found[:most]
            ]
            rest = (
                f" These are the first {len(rows)} of {len(self.found):,}; JSON has all."
                if len(rows) < len(self.found)
                else ""
            )
            table = Table([self.noun, "threshold", self.goal.title], rows, "lrr", sortable=True)
            return [table, f"They were tuned on these items, so expect new ones to do worse.{rest}"]

        title = f"Each {self.noun}'s threshold for the best {self.goal.title}"
        title += f" with {words.joined(self.limits)}" if self.limits else ""
        return [Section(blocks(_MOST_SHOWN), title, on_page=lambda: blocks(None))]

    def data(self) -> dict[str, Any]:
        return {
            "thresholds": [
                {"label": label, "threshold": at, "goal": self.goal.name, "tuned": value}
                for label, at, value in self.found
            ]
        }
