"""`offdiag threshold`."""

from pathlib import Path
from typing import Annotated, Any

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import CHOICE, COLUMNS, READING, Content, Reading, columns_in, option, refuse_unused
from offdiag.cli.output import Output
from offdiag.cli.rows import Rows, flags_of
from offdiag.cli.saved import finish, saved_counts
from offdiag.kinds.class_scores.reader import ClassScoresOptions
from offdiag.kinds.scores.reader import SweepOptions
from offdiag.options import declared


@flags_of(SweepOptions, ClassScoresOptions)
class ThresholdFlags(Rows):
    """The flags of `offdiag threshold`."""


def threshold(
    *files: options.Files,
    actual: options.Actual = None,
    score: options.Score = None,
    scores: Annotated[
        list[str] | None, option(COLUMNS, "In its place, a score column for each class, or 'p_*'.")
    ] = None,
    flags: ThresholdFlags = ThresholdFlags(),
    names: options.Names = None,
    reading: Reading = Reading(),
    bins: Annotated[
        str | None,
        option(
            READING,
            "Round scores down, to keep saved counts small: into so many bins from 0 to 1, or to edges as in -2,0,2.",
            allow_leading_hyphen=True,
        ),
    ] = None,
    fp_cost: Annotated[float | None, option(CHOICE, "What one false alarm costs.")] = None,
    fn_cost: Annotated[float | None, option(CHOICE, "What one miss costs.")] = None,
    prevalence: Annotated[float | None, option(CHOICE, "With costs, the share of positives to expect in use.")] = None,
    best: options.Best = None,
    costs: Annotated[
        Path | None, option(CHOICE, "With --scores, a table of costs: actual in rows, decisions in columns.")
    ] = None,
    baseline: options.Baseline = None,
    content: Content = Content(),
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """How well scores rank the items, and the threshold to use."""
    with reading.opened(files, save) as file:
        counted: Any
        if file.holds_counts:
            columns = {"actual": actual, "score": score, "scores": scores, "bins": bins}
            counted = saved_counts(file, "threshold", reading, {**columns, **flags.given()})
        elif scores or costs or flags.given()["delimiter"]:
            refuse_unused({"score": score, "bins": bins}, "--scores")
            read = flags.arguments(file, declared(ClassScoresOptions), "--scores")
            counted = od.ClassScores.compute(actual, columns_in(scores, file), data=file, **read)
        else:
            read = flags.arguments(file, declared(SweepOptions), "one --score")
            counted = od.ThresholdSweep.compute(actual, score, data=file, bins=_bins(bins), **read)
    if isinstance(counted, od.ClassScores):
        refuse_unused({"fp-cost": fp_cost, "fn-cost": fn_cost, "prevalence": prevalence}, "--scores")
    return finish(
        counted,
        save,
        output,
        reading,
        costs=costs,
        best=best,
        fp=fp_cost,
        fn=fn_cost,
        prevalence=prevalence,
        names=names,
        baseline=baseline,
        **content.arguments(),
    )


def _bins(text: str | None) -> int | list[float] | None:
    try:
        return None if text is None else [float(edge) for edge in text.split(",")] if "," in text else int(text)
    except ValueError:
        raise od.InputError(f"--bins takes a number of bins, or edges between commas, not {text!r}.") from None
