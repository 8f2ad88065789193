"""`offdiag report`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import (
    COLUMNS,
    CONTENT,
    LABELS,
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


def report(
    *files: options.Files,
    actual: options.Actual = None,
    predicted: Annotated[str | None, option(COLUMNS, "The column of predicted labels, likewise.")] = None,
    scores: Annotated[
        list[str] | None,
        option(COLUMNS, "A score column for each class, or 'p_*'; the largest is predicted."),
    ] = None,
    score: options.Score = None,
    threshold: Annotated[float | None, option(COLUMNS, "With --score, predict positive from this score up.")] = None,
    weight: options.Weight = None,
    count: options.Count = None,
    no_count: options.NoCount = False,
    by: options.By = None,
    cluster: options.Cluster = None,
    examples: Annotated[
        str | None, option(COLUMNS, "A column of ids or texts; HTML and JSON show a few of each cell's.")
    ] = None,
    labels: Labels = Labels(),
    missing: options.Missing = "error",
    names: options.Names = None,
    relabel: Annotated[Path | None, option(LABELS, "A file of classes and their new names; equal ones merge.")] = None,
    multilabel: Annotated[bool, option(READING, "Each cell lists an item's labels.")] = False,
    delimiter: Annotated[str | None, option(READING, "What stands between those labels, if that is unclear.")] = None,
    matrix: Annotated[bool, option(READING, "The file is a finished matrix, with labels on both edges.")] = False,
    rows: Annotated[
        Literal["actual", "predicted"] | None,
        option(READING, "What that matrix's rows are; actual if not set."),
    ] = None,
    reading: Reading = Reading(),
    content: Content = Content(),
    costs: Annotated[Path | None, option(CONTENT, "A table of costs: actual in rows, predicted in columns.")] = None,
    parents: Annotated[Path | None, option(CONTENT, "A file of classes and their parents, for a hierarchy.")] = None,
    method: options.Method = None,
    seed: options.Seed = None,
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """The confusion matrix, its metrics, and what is most confused."""
    if (score is None) != (threshold is None) or (score and scores):
        raise od.InputError(
            "--score and --threshold go together, and without --scores. To find one, use offdiag threshold."
        )
    of_rows = {"scores": scores, "score": score, "cluster": cluster, "examples": examples}
    columns = {"actual": actual, "predicted": predicted, **options.about_rows(weight, count, no_count, missing)}
    rules, shown = labels.arguments(), {**content.arguments(), "method": method, "seed": seed}
    with reading.opened(files, save) as file:
        read: dict[str, Any] = {
            "data": file,
            "weights": weight,
            "counts": options.counts(count, no_count),
            "missing": missing,
            "by": columns_in(by, file),
        }
        counted: Any
        positive = rules.pop("positive") if relabel and threshold is None else None
        if file.holds_counts:
            shape = {"matrix": matrix or rows, "multilabel": multilabel or delimiter, "by": by}
            counted = saved_counts(file, "report", {**of_rows, **columns, **rules, **shape, **reading.given()})
        elif multilabel or delimiter:
            declared = rules.pop("labels")
            refuse_unused({**of_rows, **rules, "matrix": matrix or rows}, "--multilabel")
            counted = od.MultilabelConfusion.compute(actual, predicted, labels=declared, delimiter=delimiter, **read)
        elif matrix or rows:
            refuse_unused({**of_rows, **columns, "by": by, "na": reading.na}, "a matrix")
            counted = od.ConfusionMatrix.from_counts(file, rows=rows, **rules)
        elif not actual and file.holds_tables:
            words = {"na": reading.na, "spellings": reading.spellings}
            refuse_unused({**of_rows, **columns, **rules, **words}, "tables of TP, FP, FN and TN")
            counted = od.ConfusionMatrix.from_tables(file, by=columns_in(by, file))
        else:
            read |= {
                "scores": score or columns_in(scores, file),
                "threshold": threshold,
                "cluster": cluster,
                "examples": examples,
            }
            counted = od.ConfusionMatrix.compute(actual, predicted, **read, **rules)
    if not isinstance(counted, od.ConfusionMatrix):
        refuse_unused({"relabel": relabel, "costs": costs, "parents": parents}, "anything but one confusion matrix")
        refuse_unused({"names": names if isinstance(counted, od.Groups) else None}, "tables of TP, FP, FN and TN")
    elif relabel:
        counted = counted.relabel(reading.beside(relabel), positive=positive)
    return finish(counted, save, output, reading, [relabel], names=names, costs=costs, parents=parents, **shown)
