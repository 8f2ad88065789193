"""The report on a search for slices."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from offdiag.errors import plural
from offdiag.kinds.matrix import page
from offdiag.kinds.matrix.analysis import Classification
from offdiag.kinds.matrix.printed import MOST_CLASSES_SHOWN, matrix_blocks
from offdiag.kinds.slices.conditions import as_typed
from offdiag.kinds.slices.cuts import MOST_VALUES
from offdiag.kinds.slices.found import Searched, Slice
from offdiag.kinds.slices.search import MOST_FINDINGS
from offdiag.render.document import Block, Command, Maker, Named, PageBlock, Panel, Section, Table, findings
from offdiag.render.figures import View
from offdiag.reports import interval_figures, words
from offdiag.reports.findings import Findings

_MATRICES_IN_TEXT = 3


class SliceFindings(Findings[Classification]):
    kind = "slices"
    heading = "Slices"

    def __init__(self, searched: Searched, slices: Sequence[Slice], names: Any) -> None:
        self.slices, self.searched = slices, searched
        self.target, self.search = searched.target, searched.search
        counted = self.target.counted
        every = np.ones(len(counted.tally), bool)
        whole = replace(searched.matrix_of(every), origin=counted.origin, set_aside=counted.set_aside)
        super().__init__(Classification(whole), {"names": names, "level": searched.confidence.level})
        self.overall = self.target.estimate(every, self.confidence)

    @classmethod
    def usual_metrics(cls, analysis: Classification) -> str:
        return "error_rate"

    def size(self) -> str:
        return f"{words.items(self.analysis)}, {plural(len(self.search.cuts), 'column')}"

    def context(self) -> list[str]:
        reasons: dict[str, list[str]] = {}
        for name, reason in self.searched.left_out.items():
            reasons.setdefault(reason, []).append(words.shown(name))
        left_out = [f"Left out: {words.joined(names, 12)} ({reason})." for reason, names in reasons.items()]
        rare = [
            words.shown(cuts.name)
            for cuts, bins in zip(self.search.cuts, self.search.bins, strict=True)
            if bins.max(initial=0) > cuts.size
        ]
        return [
            *left_out,
            *([f"Of {words.joined(rare)}, only the {MOST_VALUES} commonest values were searched."] if rare else ()),
        ]

    def _verdict(self) -> list[Block]:
        count, level = len(self.slices), self.searched.confidence.level
        overall = f"The {self.searched.title} is {words.decimal(self.overall.value)} over all."
        searched = f"Of {plural(self.search.size, 'slice')}, "
        if count:
            told = (
                f"{searched}{f'at least {count}' if count == MOST_FINDINGS else count} {'is' if count == 1 else 'are'}"
            )
            return [
                f"{overall} {told} worse than chance explains. The chance that any is a false finding is under "
                f"{1 - level:.0%}."
            ]
        subjects, needed = self.analysis.design.subject_count, self.search.bars[0] ** 2
        few = (
            f" With {plural(subjects, 'subject')}, none could be: it takes over {needed:.0f}."
            if subjects is not None and subjects <= needed
            else ""
        )
        return [f"{overall} No slice is worse than chance explains, of {self.search.size:,} that were searched.{few}"]

    def sections(self) -> list[Section]:
        told, request = [str(found) for found in self.slices], self.target.request
        names, estimates = self.called_slices, [found.estimate for found in self.slices]
        plots: dict[str, Maker] = {
            "slices": lambda view: interval_figures.ranked(
                request, "slice", names, estimates, self.confidence, view, overall=self.overall.value
            )
        }
        sections = [Section(self._verdict(), leads=True), findings(lambda: told[:3])]
        sections += (
            [Section([], heading="The slices", figures=plots, on_page=lambda: [plots["slices"](View()), self._table()])]
            if told
            else []
        )
        sections.append(Section([], on_page=lambda: [page.atlas(self.analysis, self.names)] if self.analysis.n else []))
        sections += [self._slice(place, found) for place, found in enumerate(self.slices)]
        if told and self.counted.origin.paths:
            conditions = (text for each in self.slices[0].where.items() for text in as_typed(*each))
            given = [("where", text) for text in conditions]
            given += [("baseline", self.target.baseline)] if self.target.baseline else []
            flags = Command(" ".join(f"--{flag}{'=' if v[0] == '-' else ' '}{shlex.quote(v)}" for flag, v in given))
            hint = "For the first one's wrong rows, run offdiag mistakes on the same file, read in the same way, with:"
            sections.append(Section([hint, flags], on_page=tuple))
        return sections

    def _slice(self, place: int, found: Slice) -> Section:
        matrix = found.matrix._analysis
        blocks: list[Block] = [f"{place + 1}. {found}"]
        if place < _MATRICES_IN_TEXT and len(self.called) <= MOST_CLASSES_SHOWN:
            blocks += matrix_blocks(matrix.dense(), list(self.called.values()), None)
        return Section(blocks, on_page=tuple)

    @property
    def called_slices(self) -> list[Named]:
        return [Named(found._name, "slice") for found in self.slices]

    def _table(self) -> Table:
        rows = [
            [
                name,
                words.amount(s.n),
                words.decimal(s.estimate.value),
                words.span(s.estimate),
                words.decimal(s.elsewhere),
                words.percent(s.share_of_errors),
            ]
            for name, s in zip(self.called_slices, self.slices, strict=True)
        ]
        header = [
            "where",
            "items",
            self.target.request.title,
            words.interval_heading(self.confidence),
            "elsewhere",
            "share of errors",
        ]
        return Table(header, rows, "lrrrrr", sortable=True).pruned()

    def panels(self) -> list[PageBlock]:
        panels: list[PageBlock] = []
        for name, found in zip(self.called_slices, self.slices, strict=True):
            rest = Classification(self.searched.matrix_of(~found._cells))
            panels.append(Panel(name, [str(found), *page.of_part(found.matrix._analysis, rest, self.names, name)]))
        return panels

    def data(self) -> dict[str, Any]:
        name = self.target.request.name
        slices = [
            {
                "slice": found._name,
                "where": found.where,
                "n": found.n,
                "metrics": words.estimates_data([name], [found.estimate]),
                "elsewhere": found.elsewhere,
                "share_of_errors": found.share_of_errors,
                "cells": [cell._asdict() for cell in found.matrix.cells()],
            }
            for found in self.slices
        ]
        overall = words.estimates_data([name], [self.overall])
        return {
            "metrics": overall,
            "baseline": self.target.baseline,
            "searched": self.search.size,
            "left_out": self.searched.left_out,
            "slices": slices,
        }
