"""The confusion matrix of a tagger of entities."""

from typing import Any, ClassVar, NamedTuple, Self, Unpack

from offdiag.kinds.matched.analysis import NONE, PairedMatched
from offdiag.kinds.matched.findings import MatchedFindings
from offdiag.kinds.matched.result import MatchedResult
from offdiag.kinds.spans.analysis import Entities
from offdiag.kinds.spans.reader import SpanOptions, SpanReader
from offdiag.options import spelled_out
from offdiag.render.document import Caution
from offdiag.reports.models import ModelFindings
from offdiag.results.models import Models
from offdiag.results.result import Kind
from offdiag.sources.columns import IntoColumn
from offdiag.sources.opening import IntoData
from offdiag.sources.spellings import Label


class Span(NamedTuple):
    """A true entity, a predicted one, or a pair of them. A place is (start, end), and the end is after the entity."""

    sentence: Any
    actual: Label
    predicted: Label
    cause: str
    true_place: tuple[int, int] | None
    predicted_place: tuple[int, int] | None
    true_text: str | None
    predicted_text: str | None


class SpanFindings(MatchedFindings[Entities]):
    kind = "spans"
    heading = "Entities"
    item = "sentence"
    regions = ("true entity", "true entities"), ("predicted", "predicted")
    meanings: ClassVar = {
        "right": "the same boundaries and type",
        "wrong type": "the same boundaries, another type",
        "wrong boundary": "overlaps a true entity of its type",
        "both": "overlaps one of another type",
        "spurious": "no true entity is left for it",
        "missed": "no prediction is left for it",
    }

    @classmethod
    def usual_metrics(cls, analysis: Entities) -> str:
        return "micro_f1,micro_precision,micro_recall,macro_f1"

    def context(self) -> list[str]:
        lines = ["The matrix pairs entities with the same boundaries, so a wrong boundary is both missed and spurious."]
        return [*lines, *super().context()]

    def cautions(self) -> list[Caution]:
        (true, predicted), is_strict = self.analysis.strays, self.analysis.is_strict
        fate = "They are dropped." if is_strict else "They count, as in conlleval; --strict (strict=True) drops them."
        stray = f"{true:,} true and {predicted:,} predicted entities have stray tags, such as an I- that starts one."
        return [*([Caution(f"{stray} {fate}")] if true or predicted else ()), *super().cautions()]

    def data(self) -> dict[str, Any]:
        strays = dict(zip(("actual", "predicted"), self.analysis.strays, strict=True))
        return {"strict": self.analysis.is_strict, "stray": strays, **super().data()}


class SpanConfusion(MatchedResult[Entities, Span]):
    """Entities by their true and their predicted type. `n` is the number of sentences."""

    _kind = Kind("span_confusion", SpanReader, Entities, "spans")
    _findings = SpanFindings

    @classmethod
    @spelled_out
    def compute(
        cls,
        actual: IntoColumn | IntoData = None,
        predicted: IntoColumn | IntoData = None,
        **options: Unpack[SpanOptions],
    ) -> Self:
        """Match the entities of each sentence. `ignore` takes tokens by their true tag or id, and types of entity.

        Args:
            actual: For each sentence, a list of tags, of tag ids, or of spans as (start, end, label). Or a file; or,
                with `data`, the name of a field or the number of a CoNLL column.
            predicted: The predictions, given in the same way.
        """
        return cls._computed(actual, predicted, options)

    def _example(self, common: tuple[Any, ...], true: int, predicted: int) -> Span:
        sides = (self._analysis.truth.columns, true), (self._analysis.predicted.columns, predicted)
        places = (None if at == NONE else (int(own["start"][at]), int(own["end"][at])) for own, at in sides)
        texts = (None if at == NONE or "text" not in own else own["text"][at] for own, at in sides)
        return Span._make([*common, *places, *texts])


class _PairedEntities(PairedMatched):
    member = Entities
    lead = "micro_f1"


class _ComparisonFindings(ModelFindings[_PairedEntities]):
    of_one = SpanFindings
    has_shares = False


class SpanComparison(Models[SpanConfusion, _PairedEntities]):
    """Two or more taggers on the same sentences. Make one with `od.compare(..., kind=od.SpanConfusion)`."""

    _kind = Kind("span_comparison", SpanReader, _PairedEntities, "spans")
    _member, _findings = SpanConfusion, _ComparisonFindings
