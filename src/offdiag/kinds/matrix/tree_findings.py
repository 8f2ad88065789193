"""The part of a report that follows the errors up a tree of classes."""

from typing import Any

from offdiag.errors import plural
from offdiag.intervals.estimate import Confidence
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.tree import Tree
from offdiag.metrics.request import requests_in
from offdiag.render.document import Section, Table
from offdiag.reports import words
from offdiag.reports.metric_table import metric_table
from offdiag.reports.words import amount, decimal, shown

_OF_TREE, _OF_LEVEL = "errors_within_family,hierarchical_precision,hierarchical_recall,hierarchical_f1", "accuracy"


class TreeFindings:
    def __init__(self, analysis: Classification, tree: Tree, confidence: Confidence | None) -> None:
        self.confidence, self.requests = confidence, requests_in(_OF_TREE)
        self.estimates, self.levels = (
            analysis.estimates(self.requests, confidence),
            list(map(Classification, tree.levels(analysis.counted))),
        )
        self.accuracies = [level.estimates(requests_in(_OF_LEVEL), confidence)[0] for level in self.levels]

    def sections(self) -> list[Section]:
        rows = []
        for depth, (level, accuracy) in enumerate(zip(self.levels, self.accuracies, strict=True), 1):
            worst = "".join(f"{shown(a)} as {shown(p)} ({amount(count)})" for a, p, count in level.top_confusions(1))
            rows.append(
                [
                    f"{depth}: {plural(len(level.classes.proper), 'class', 'classes')}",
                    decimal(accuracy.value),
                    words.span(accuracy),
                    worst,
                ]
            )
        levels = Table(["level", "accuracy", words.interval_heading(self.confidence), "most confused"], rows, "lrrl")
        table, notes = metric_table(self.requests, self.estimates, self.confidence, {}, {})
        return [Section([levels.pruned()], "Hierarchy, from the top"), Section([table, *notes])]

    def data(self) -> dict[str, Any]:
        levels = [
            {
                "labels": level.classes.labels,
                "accuracy": words.estimate_data(accuracy),
                "cells": [cell._asdict() for cell in level.cells()],
            }
            for level, accuracy in zip(self.levels, self.accuracies, strict=True)
        ]
        return {
            "metrics": words.estimates_data(self.requests, self.estimates),
            "levels": levels,
        }
