"""`offdiag spans`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import COLUMNS, CONTENT, Content, Reading, labels_in, option
from offdiag.cli.output import Output
from offdiag.cli.rows import Rows, flags_of
from offdiag.cli.saved import finish, saved_counts
from offdiag.kinds.spans.reader import SpanOptions


@flags_of(SpanOptions)
class SpanFlags(Rows):
    """The flags of `offdiag spans`."""


def spans(
    *files: Annotated[
        Path,
        Parameter(
            name="FILE", help="CoNLL or JSON Lines: one file with both sides, or the truth and then each model's."
        ),
    ],
    actual: Annotated[
        str | None, option(COLUMNS, "The field, or the number of the CoNLL column, of the truth.")
    ] = None,
    predicted: Annotated[list[str] | None, option(COLUMNS, "That of the predictions; several are compared.")] = None,
    flags: SpanFlags = SpanFlags(),
    names: options.Names = None,
    encoding: options.Encoding = None,
    cell: options.Cell = None,
    cause: options.Cause = None,
    examples: Annotated[bool, option(CONTENT, "List the errors with their text, which is otherwise left out.")] = False,
    baseline: options.Baseline = None,
    content: Content = Content(),
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """A tagger's confusion matrix of entities, and the causes of its errors."""
    reading, columns = Reading(encoding=encoding), options.columns_in(predicted, None) or []
    with reading.opened(files, save) as file:
        counted: Any
        if file.holds_counts:
            counted = saved_counts(file, "spans", reading, {"actual": actual, "predicted": predicted, **flags.given()})
        else:
            read: dict[str, Any] = flags.arguments(None, flags.options, "spans") | {
                "data": file,
                "tokens": examples or None,
            }
            if len(columns) > 1 or len(files) > 2:
                counted = od.compare(actual, columns or None, kind=od.SpanConfusion, **read)
            else:
                counted = od.SpanConfusion.compute(actual, next(iter(columns), None), **read)
    output.refuse_lists({"cell": cell, "cause": cause, "examples": examples})
    shown: dict[str, Any] = {
        "cell": labels_in(cell),
        "cause": cause or ("any" if examples and not cell else None),
        "baseline": baseline,
    }
    return finish(counted, save, output, reading, names=names, **shown, **content.arguments())
