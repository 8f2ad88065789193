"""`offdiag threshold`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import (
    CHOICE,
    COLUMNS,
    READING,
    Content,
    Labels,
    Reading,
    columns_in,
    option,
    refuse_unused,
)
from offdiag.cli.output import Output
from offdiag.cli.saved import finish, saved_counts


def threshold(
    *files: options.Files,
    actual: options.Actual = None,
    score: options.Score = None,
    scores: Annotated[
        list[str] | None, option(COLUMNS, "In its place, a score column for each class, or 'p_*'.")
    ] = None,
    weight: options.Weight = None,
    count: options.Count = None,
    no_count: options.NoCount = False,
    by: options.By = None,
    labels: Labels = Labels(),
    missing: options.Missing = "error",
    reading: Reading = Reading(),
    scale: Annotated[
        Literal["probability", "logit", "raw"] | None,
        option(READING, "What --scores are, if not probabilities: logit for a softmax, raw to take them as they are."),
    ] = None,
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
    best: Annotated[
        str | None, option(CHOICE, "Without costs, the metric to make best; --require limits the search.")
    ] = None,
    costs: Annotated[
        Path | None, option(CHOICE, "With --scores, a table of costs: actual in rows, decisions in columns.")
    ] = None,
    content: Content = Content(),
    method: options.Method = None,
    seed: options.Seed = None,
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """How well scores rank the items, and the threshold to use."""
    rules = labels.arguments()
    refuse_unused({"abstain": rules.pop("abstain")}, "scores")
    shown = {**content.arguments(), "method": method, "seed": seed}
    with reading.opened(files, save) as file:
        rules |= {
            "data": file,
            "weights": weight,
            "counts": options.counts(count, no_count),
            "missing": missing,
            "by": columns_in(by, file),
        }
        counted: Any
        if file.holds_counts:
            columns = {"actual": actual, "score": score, "scores": scores, "by": by, "bins": bins, "scale": scale}
            of_rows = options.about_rows(weight, count, no_count, missing) | reading.given()
            counted = saved_counts(file, "threshold", {**columns, **of_rows, **labels.arguments()})
        elif scores or costs:
            refuse_unused({"score": score, "bins": bins}, "--scores")
            counted = od.ClassScores.compute(actual, columns_in(scores, file), scale=scale, **rules)
        else:
            refuse_unused({"scale": scale}, "one --score, which is used as it is")
            counted = od.ThresholdSweep.compute(actual, score, bins=_bins(bins), **rules)
    if isinstance(counted, od.ClassScores):
        refuse_unused({"fp-cost": fp_cost, "fn-cost": fn_cost, "best": best, "prevalence": prevalence}, "--scores")
    return finish(
        counted, save, output, reading, costs=costs, best=best, fp=fp_cost, fn=fn_cost, prevalence=prevalence, **shown
    )


def _bins(text: str | None) -> int | list[float] | None:
    try:
        return None if text is None else [float(edge) for edge in text.split(",")] if "," in text else int(text)
    except ValueError:
        raise od.InputError(f"--bins takes a number of bins, or edges between commas, not {text!r}.") from None
