"""Which of several classifiers is better, and where."""

import math
from dataclasses import asdict
from itertools import compress
from typing import Any

import numpy as np

from offdiag.errors import checked_count, plural
from offdiag.kinds.matrix import figures
from offdiag.kinds.matrix.findings import MatrixFindings
from offdiag.kinds.matrix.paired import Change, CochranQ, PairedMatrices, PairedTest
from offdiag.kinds.matrix.reader import MatrixReader
from offdiag.kinds.matrix.result import ConfusionMatrix
from offdiag.render.document import Block, Caution, Maker, Section, Table
from offdiag.reports import words
from offdiag.reports.models import ModelFindings
from offdiag.reports.words import amount
from offdiag.results.models import Models
from offdiag.results.result import Kind

_CHANGES_SHOWN = 5


class ComparisonFindings(ModelFindings[PairedMatrices]):
    of_one = MatrixFindings

    @classmethod
    def usual_metrics(cls, analysis: PairedMatrices) -> str:
        if analysis.counted.background is not None:
            return "micro_f1,micro_recall,micro_precision,macro_f1"
        return "accuracy,macro_f1,mcc" if analysis.classes.positive is None else "accuracy,recall,precision,f1,mcc"

    def context(self) -> list[str]:
        abstentions = "An abstention counts as wrong, for every model; coverage is the share answered."
        return [*super().context(), *([abstentions] if self.classes.has_abstentions else ())]

    def cautions(self) -> list[Caution]:
        matrices = [member.matrix for member in self.analysis.each]
        strays = (matrices[0].actual == 0) & np.any([matrix.predicted for matrix in matrices], axis=0)
        named = [self.called[label] for label in compress(self.classes.proper, strays)]
        return [words.only_predicted(named)] if named else []

    def test_columns(self, model: int) -> dict[str, str]:
        test = self.analysis.test(model, self.baseline)
        p_value = words.p_value(test.holm_p_value).removeprefix("p ").removeprefix("= ")
        return {"fixed": amount(test.fixed), "broke": amount(test.broke), "p": p_value}

    def test_sentences(self) -> list[Block]:
        theirs = self.models[self.baseline]
        if len(self.rivals) == 1:
            test = self.analysis.test(self.rivals[0], self.baseline)
            return [
                f"{self.models[self.rivals[0]]} fixed {plural(test.fixed, 'item')} that {theirs} got wrong, and broke "
                f"{amount(test.broke)} that it got right ({test.method}: {words.p_value(test.p_value)})."
            ]
        q = self.analysis.cochran_q
        return [
            f"Fixed are the items that a model gets right and {theirs} wrong; broke, the reverse. p is McNemar's for "
            f"equal accuracy, with Holm's correction for all {math.comb(len(self.models), 2)} pairs. "
            f"That all are equally accurate has {words.p_value(q.p_value)} (Cochran's Q {q.statistic:,.1f})."
        ]

    def sections(self) -> list[Section]:
        return [*super().sections(), self._changes(self.rivals[0])]

    def _changes(self, model: int) -> Section:
        rows = [
            [
                self.called[c.actual],
                self.called[c.predicted],
                amount(c.before),
                amount(c.after),
                ("+" if c.after > c.before else "") + amount(c.after - c.before),
            ]
            for c in self.analysis.changes(model, self.baseline, _CHANGES_SHOWN)
        ]
        table = Table(["actual", "predicted", self.models[self.baseline], self.models[model], "change"], rows, "llrrr")
        new, old = self.analysis.each[model], self.analysis.each[self.baseline]
        title = f"{self.models[model]} minus {self.models[self.baseline]}, cell by cell"
        plots: dict[str, Maker] = {
            "changes": lambda view: figures.difference(new, old.cells(), self.names, title, view)
        }
        if not rows:
            return Section([], on_page=tuple, figures=plots)
        return Section([table], "The errors that changed most", f"The errors that changed: {title}", figures=plots)

    def pair_data(self, model: int, baseline: int) -> dict[str, Any]:
        test, changes = (
            asdict(self.analysis.test(model, baseline)),
            self.analysis.changes(model, baseline, 2 * _CHANGES_SHOWN),
        )
        found = {"test_method": test.pop("method"), "tests": test, "changes": [change._asdict() for change in changes]}
        return super().pair_data(model, baseline) | found

    def data(self) -> dict[str, Any]:
        q = self.analysis.cochran_q
        return {"tests": {"cochran_q": q.statistic, "cochran_q_p_value": q.p_value}, **super().data()}


class Comparison(Models[ConfusionMatrix, PairedMatrices]):
    """Two or more classifiers on the same items. Make one with `od.compare`."""

    _kind = Kind("comparison", MatrixReader, PairedMatrices, "compare")
    _member, _findings = ConfusionMatrix, ComparisonFindings

    @property
    def matrices(self) -> dict[str, ConfusionMatrix]:
        """Each model's matrix, on all the shared rows; abstentions are the predicted class "(abstained)"."""
        return dict(self)

    def mcnemar(self, model: str | None = None, baseline: str | None = None) -> PairedTest:
        """The items that the model `.fixed` and `.broke`, with `.p_value` and `.holm_p_value` for equal accuracy."""
        return self._analysis.test(*self._analysis.pair_of(model, baseline))

    def cochran_q(self) -> CochranQ:
        """The test that all the models are equally accurate."""
        return self._analysis.cochran_q

    def changes(self, model: str | None = None, baseline: str | None = None, *, count: int | None = 5) -> list[Change]:
        """The errors whose counts changed most, each with `.actual`, `.predicted`, `.before` and `.after`."""
        return self._analysis.changes(*self._analysis.pair_of(model, baseline), checked_count(count))
