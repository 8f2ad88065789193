"""`offdiag report`."""

from pathlib import Path
from typing import Annotated, Any

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import CONTENT, LABELS, Content, Reading, columns_in, option, refuse_unused
from offdiag.cli.output import Output
from offdiag.cli.rows import Rows, flags_of
from offdiag.cli.saved import finish, saved_counts
from offdiag.kinds.matrix.finished import FinishedOptions
from offdiag.kinds.matrix.reader import MatrixOptions
from offdiag.kinds.multilabel.reader import MultilabelOptions
from offdiag.options import declared


@flags_of(MatrixOptions, MultilabelOptions)
class ReportFlags(Rows):
    """The flags of `offdiag report`."""


def report(
    *files: options.Files,
    actual: options.Actual = None,
    predicted: options.Predicted = None,
    scores: options.Scores = None,
    score: options.Score = None,
    threshold: options.Threshold = None,
    flags: ReportFlags = ReportFlags(),
    names: options.Names = None,
    relabel: Annotated[Path | None, option(LABELS, "A file of classes and their new names; equal ones merge.")] = None,
    multilabel: options.Multilabel = False,
    matrix: options.Matrix = False,
    rows: options.Rows = None,
    reading: Reading = Reading(),
    baseline: options.Baseline = None,
    content: Content = Content(),
    costs: Annotated[Path | None, option(CONTENT, "A table of costs: actual in rows, predicted in columns.")] = None,
    parents: Annotated[Path | None, option(CONTENT, "A file of classes and their parents, for a hierarchy.")] = None,
    unit: Annotated[
        float | None, option(CONTENT, "What one item measures, such as its area, for each class's total.")
    ] = None,
    true_prevalence: Annotated[
        bool, option(CONTENT, "Correct the positive share of the rows without an actual label by the others' matrix.")
    ] = False,
    flagged: Annotated[int | None, option(CONTENT, "Or correct that of other items: how many were flagged.")] = None,
    of: Annotated[int | None, option(CONTENT, "How many those items are.")] = None,
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """The confusion matrix, its metrics, and what is most confused."""
    options.refuse_lone_threshold(score, scores, threshold)
    of_scores, columns = {"scores": scores, "score": score}, {"actual": actual, "predicted": predicted}
    is_finished, positive = matrix or rows, flags.given()["positive"] if relabel and threshold is None else None
    if positive is not None:  # it names a class of the matrix after relabelling
        flags = flags.without("positive")
    with reading.opened(files, save) as file:
        counted: Any
        if file.holds_counts:
            shape = {"matrix": is_finished, "multilabel": multilabel}
            counted = saved_counts(file, "report", reading, {**of_scores, **columns, **flags.given(), **shape})
        elif multilabel or flags.given()["delimiter"]:
            refuse_unused({**of_scores, "matrix": is_finished}, "--multilabel")
            counted = od.MultilabelConfusion.compute(
                actual, predicted, data=file, **flags.arguments(file, declared(MultilabelOptions), "--multilabel")
            )
        elif is_finished:
            refuse_unused({**of_scores, **columns, "na": reading.na}, "a matrix")
            counted = od.ConfusionMatrix.from_counts(
                file, rows=rows, **flags.arguments(file, declared(FinishedOptions), "a matrix")
            )
        elif not actual and file.holds_tables:
            words = {"na": reading.na, "spellings": reading.spellings}
            refuse_unused({**of_scores, **columns, **flags.given(but=["by"]), **words}, "tables of TP, FP, FN and TN")
            counted = od.ConfusionMatrix.from_tables(file, by=columns_in(flags.given()["by"], file))
        else:
            read = flags.arguments(file, declared(MatrixOptions), "a confusion matrix")
            read |= {"missing": "drop"} if true_prevalence else {}
            counted = od.ConfusionMatrix.compute(
                actual, predicted, data=file, scores=score or columns_in(scores, file), threshold=threshold, **read
            )
    if not isinstance(counted, od.ConfusionMatrix):
        refuse_unused({"relabel": relabel, "costs": costs, "parents": parents}, "anything but one confusion matrix")
        refuse_unused({"names": names if isinstance(counted, od.Groups) else None}, "tables of TP, FP, FN and TN")
    elif relabel:
        counted = counted.relabel(reading.beside(relabel), positive=positive)
    return finish(
        counted,
        save,
        output,
        reading,
        [relabel],
        names=names,
        baseline=baseline,
        costs=costs,
        parents=parents,
        unit=unit,
        true_prevalence=true_prevalence or None,
        flagged=flagged,
        of=of,
        **content.arguments(),
    )
