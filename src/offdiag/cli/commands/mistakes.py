"""`offdiag mistakes`."""

import sys
from typing import Annotated, Literal

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import COLUMNS, CONTENT, OUTPUT, Reading, columns_in, labels_in, option
from offdiag.cli.output import OutputPath, refuse_standard_input
from offdiag.cli.rows import Rows, flags_of
from offdiag.options import MistakeOptions


@flags_of(MistakeOptions)
class MistakeFlags(Rows):
    """The flags of `offdiag mistakes`."""


def mistakes(
    *files: options.Files,
    actual: options.Actual = None,
    predicted: options.Predicted = None,
    scores: options.Scores = None,
    score: Annotated[str | None, option(COLUMNS, "A column of scores or confidences, to sort by.")] = None,
    threshold: options.Threshold = None,
    flags: MistakeFlags = MistakeFlags(),
    reading: Reading = Reading(),
    cell: options.Cell = None,
    where: Annotated[
        list[str] | None, option(CONTENT, "Only where this holds, as in site=north, 'age>=40' or 'age<60'. Repeatable.")
    ] = None,
    baseline: Annotated[
        str | None, option(CONTENT, "An earlier model's column: only the rows that it got right.")
    ] = None,
    most: Annotated[int | None, option(CONTENT, "How many rows at most.")] = None,
    format: Annotated[
        Literal["csv", "jsonl", "parquet"] | None, option(OUTPUT, "CSV if not set, or what the extension of -o names.")
    ] = None,
    output: OutputPath = None,
) -> int:
    """The wrong rows with all their columns, the most confident first."""
    options.refuse_unused({"score": scores and score}, "--scores")
    if output and str(output) != "-":
        refuse_standard_input(output)
    elif format == "parquet" and sys.stdout.isatty():
        raise od.InputError("Parquet needs a file: add -o.")
    with reading.opened(files, None) as file:
        od.mistakes(
            actual,
            predicted,
            data=file,
            scores=score or columns_in(scores, file),
            threshold=threshold,
            cell=labels_in(cell),
            where=where,
            baseline=baseline,
            most=most,
            to=output if output and str(output) != "-" else sys.stdout.buffer,
            format=format,
            **flags.arguments(file, flags.options, "mistakes"),
        )
    return 0
