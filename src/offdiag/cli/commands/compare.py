"""`offdiag compare`."""

from typing import Annotated, Any

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import (
    COLUMNS,
    CONTENT,
    Content,
    Labels,
    Reading,
    columns_in,
    option,
)
from offdiag.cli.output import Output
from offdiag.cli.saved import finish, saved_counts


def compare(
    *files: options.Files,
    actual: options.Actual = None,
    predicted: Annotated[
        list[str] | None, option(COLUMNS, "Each model's column of predictions, as in old,new.")
    ] = None,
    score: Annotated[
        list[str] | None, option(COLUMNS, "In their place, each model's column of scores, compared by AUC.")
    ] = None,
    model: Annotated[
        str | None, option(COLUMNS, "For stacked rows, the column that names each row's model; needs --id.")
    ] = None,
    weight: options.Weight = None,
    count: options.Count = None,
    no_count: options.NoCount = False,
    cluster: options.Cluster = None,
    labels: Labels = Labels(),
    missing: options.Missing = "error",
    names: options.Names = None,
    reading: Reading = Reading(),
    baseline: Annotated[str | None, option(CONTENT, "The model that the others are set against.")] = None,
    content: Content = Content(),
    method: options.Method = None,
    seed: options.Seed = None,
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """Which model is better, and where: from columns, one file a model, or stacked rows."""
    with reading.opened(files, save, join=model is None) as file:
        columns = {"actual": actual, "predicted": predicted, "score": score, "model": model, "cluster": cluster}
        if file.holds_counts:
            of_rows = options.about_rows(weight, count, no_count, missing) | reading.given()
            counted = saved_counts(file, "compare", {**columns, **of_rows, **labels.arguments()})
        else:
            read: dict[str, Any] = {
                "scores": columns_in(score, file),
                "model": model,
                "id": reading.id,
                "cluster": cluster,
            }
            read |= {"weights": weight, "counts": options.counts(count, no_count), "missing": missing}
            counted = od.compare(actual, columns_in(predicted, file), data=file, **read, **labels.arguments())
    return finish(
        counted, save, output, reading, baseline=baseline, names=names, method=method, seed=seed, **content.arguments()
    )
