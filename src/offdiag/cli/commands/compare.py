"""`offdiag compare`."""

from typing import Annotated, Any

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import COLUMNS, Content, Reading, columns_in, option, refuse_unused
from offdiag.cli.output import Output
from offdiag.cli.rows import Rows, flags_of
from offdiag.cli.saved import finish, saved_counts
from offdiag.kinds.class_scores.reader import ClassScoresOptions
from offdiag.kinds.matrix.reader import MatrixOptions
from offdiag.kinds.multilabel.reader import MultilabelOptions
from offdiag.kinds.scores.reader import SweepOptions
from offdiag.options import (
    AbstainOption,
    BackgroundOption,
    ClassRules,
    DelimiterOption,
    ModelOption,
    Options,
    ScaleOption,
    declared,
)
from offdiag.results.result import Result

_KINDS: dict[str, tuple[type[Result[Any]], type, str]] = {
    "predicted": (od.ConfusionMatrix, MatrixOptions, "--predicted"),
    "multilabel": (od.MultilabelConfusion, MultilabelOptions, "--multilabel"),
    "score": (od.ThresholdSweep, SweepOptions, "--score"),
    "scores": (od.ClassScores, ClassScoresOptions, "--scores"),
}


@flags_of(Options, ClassRules, AbstainOption, BackgroundOption, DelimiterOption, ScaleOption, ModelOption)
class CompareFlags(Rows):
    """The flags of `offdiag compare`."""


def compare(
    *files: options.Files,
    actual: options.Actual = None,
    predicted: Annotated[
        list[str] | None, option(COLUMNS, "Each model's column of predictions, as in old,new.")
    ] = None,
    score: Annotated[
        list[str] | None, option(COLUMNS, "In their place, each model's column of scores, compared by AUC.")
    ] = None,
    scores: Annotated[
        list[str] | None,
        option(COLUMNS, "Or each model's pattern for its columns of class scores, as in 'old_*,new_*'."),
    ] = None,
    flags: CompareFlags = CompareFlags(),
    multilabel: options.Multilabel = False,
    names: options.Names = None,
    reading: Reading = Reading(),
    baseline: options.Baseline = None,
    content: Content = Content(),
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """Which model is better, and where: from columns, one file a model, or stacked rows."""
    columns = {"predicted": predicted, "score": score, "scores": scores}
    with reading.opened(files, save, join=flags.given()["model"] is None) as file:
        if file.holds_counts:
            of_rows = {"actual": actual, **columns, **flags.given(), "multilabel": multilabel}
            counted = saved_counts(file, "compare", reading, of_rows)
        else:
            chosen = "scores" if scores else "score" if score else "predicted"
            has_lists = multilabel or (flags.given()["delimiter"] and chosen != "scores")
            others = {name: value for name, value in columns.items() if name != chosen}
            refuse_unused({**others, "multilabel": has_lists if chosen != "predicted" else None}, f"--{chosen}")
            kind, takes, subject = _KINDS["multilabel" if has_lists else chosen]
            read = flags.arguments(file, [*declared(takes), "model"], subject)
            counted = od.compare(
                actual, columns_in(columns[chosen], file), kind=kind, data=file, id=reading.ids, **read
            )
    return finish(counted, save, output, reading, baseline=baseline, names=names, **content.arguments())
