"""The recipe in docs/architecture.md: a kind that says only what is particular to it gets all the rest."""

import pickle

import pytest
from laws.samples import TABLE

import offdiag as od
from offdiag.intervals.analysis import Analysis
from offdiag.intervals.paired import Paired
from offdiag.labels.reader import Reader
from offdiag.render.document import Section
from offdiag.reports.findings import Findings
from offdiag.reports.models import ModelFindings
from offdiag.results.models import Models
from offdiag.results.result import KINDS, Kind
from offdiag.results.scored import Scored


class MatchReader(Reader):
    """It reads what a matrix does."""


class Matches(Analysis):
    def result(self, request, *, squared=False):
        tally = self.tally
        mass = tally.mass_squared if squared else tally.mass
        return od.Proportion(mass[tally.keys["actual"].codes == tally.keys["predicted"].codes].sum(), mass.sum())

    def why_undefined(self, request, table):
        return "there are no items"


class MatchFindings(Findings):
    kind, heading = "matches", "Matches"

    @classmethod
    def usual_metrics(cls, analysis):
        return "accuracy"

    def size(self):
        return f"{self.analysis.item_count} items"

    def sections(self):
        return [Section([f"{self.estimates[0].value:.0%} match."])]


class MatchRate(Scored):
    _kind = Kind("matches", MatchReader, Matches, "report")

    @classmethod
    def compute(cls, actual, predicted, **options):
        return cls._computed(actual, predicted, options)

    def report(self, **options):
        return MatchFindings(self._analysis, options).report()


class PairedMatches(Paired):
    member, lead = Matches, "accuracy"


class ComparisonFindings(ModelFindings):
    of_one = MatchFindings


class MatchRates(Models):
    _kind = Kind("match_comparison", MatchReader, PairedMatches, "compare")
    _member, _findings = MatchRate, ComparisonFindings


REGISTERED = {name: KINDS.pop(name) for name in ("matches", "match_comparison")}


@pytest.fixture(autouse=True)
def registered_only_here(monkeypatch):
    for name, kind in REGISTERED.items():
        monkeypatch.setitem(KINDS, name, kind)


def test_it_has_intervals_groups_gates_and_files(tmp_path):
    options = {"data": TABLE, "by": "site", "cluster": "patient", "weights": "w"}
    rate, matrix = (kind.compute("truth", "new class", **options) for kind in (MatchRate, od.ConfusionMatrix))
    found, expected = rate.interval("accuracy"), matrix.interval("accuracy")
    assert (found.value, found.low, found.high) == pytest.approx(
        (expected.value, expected.low, expected.high), abs=0.03
    )
    assert rate.groups.gap("accuracy").value == pytest.approx(matrix.groups.gap("accuracy").value)
    assert [rate.report(require=f"accuracy.each>={limit}").passed for limit in (0.5, 0.99)] == [True, False]
    (rate + rate).save(tmp_path / "counts.json")
    running = od.Accumulator(MatchRate)
    for _ in range(2):
        running.update("truth", "new class", **options)
    assert od.load(tmp_path / "counts.json") == running.compute() == pickle.loads(pickle.dumps(rate + rate))


def test_it_can_be_compared():
    compared = od.compare("truth", ["old class", "new class"], data=TABLE, kind=MatchRate)
    assert compared.difference().value == pytest.approx(20 / 90)
    assert "new class is better than old class" in str(compared.report())
