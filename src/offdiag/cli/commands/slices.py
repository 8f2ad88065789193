"""`offdiag slices`."""

from typing import Annotated

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import COLUMNS, CONTENT, Reading, columns_in, option
from offdiag.cli.output import Output
from offdiag.cli.rows import Rows, flags_of
from offdiag.options import SliceOptions


@flags_of(SliceOptions)
class SliceFlags(Rows):
    """The flags of `offdiag slices`."""


def slices(
    *files: options.Files,
    actual: options.Actual = None,
    predicted: options.Predicted = None,
    over: Annotated[list[str] | None, option(COLUMNS, "The columns to search; all the others if not set.")] = None,
    baseline: Annotated[str | None, option(COLUMNS, "An earlier model's column, to find what this one broke.")] = None,
    scores: options.Scores = None,
    score: options.Score = None,
    threshold: options.Threshold = None,
    flags: SliceFlags = SliceFlags(),
    names: options.Names = None,
    reading: Reading = Reading(),
    metric: Annotated[
        str, option(CONTENT, "The share to search by, as in recall; the error rate if not set.")
    ] = "error_rate",
    depth: Annotated[int, option(CONTENT, "How many columns a slice may combine; 3 if not set.")] = 3,
    level: Annotated[float, option(CONTENT, "The chance of no false finding; 0.95 if not set.")] = 0.95,
    output: Output = Output(),
) -> int:
    """Where a model does worst, among combinations of the other columns."""
    options.refuse_lone_threshold(score, scores, threshold)
    with reading.opened(files, None) as file:
        found = od.Slices.compute(
            actual,
            predicted,
            data=file,
            over=columns_in(over, file),
            metric=metric,
            depth=depth,
            baseline=baseline,
            level=level,
            scores=score or columns_in(scores, file),
            threshold=threshold,
            **flags.arguments(file, flags.options, "slices"),
        )
    return output.emit(found.report(names=reading.beside(names)))
