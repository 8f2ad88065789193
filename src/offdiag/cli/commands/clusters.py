"""`offdiag clusters`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import (
    CHOICE,
    COLUMNS,
    CONTENT,
    READING,
    Content,
    Reading,
    columns_in,
    option,
)
from offdiag.cli.output import Output
from offdiag.cli.rows import Rows, flags_of
from offdiag.cli.saved import finish, saved_counts
from offdiag.kinds.clusterings.reader import ClusteringOptions
from offdiag.options import LinkageOptions, declared
from offdiag.writing import is_among


@flags_of(ClusteringOptions)
class ClustersFlags(Rows):
    """The flags of `offdiag clusters`."""


def clusters(
    *files: options.Files,
    actual: Annotated[
        str | None, option(COLUMNS, "The column of true cluster ids.", name=("--actual", "--true"))
    ] = None,
    predicted: Annotated[list[str] | None, option(COLUMNS, "The column of predicted ids; several are ranked.")] = None,
    flags: ClustersFlags = ClustersFlags(),
    actual_members: Annotated[
        Path | None, option(READING, "The truth as a file with one cluster's members a line.")
    ] = None,
    actual_pairs: Annotated[Path | None, option(READING, "The truth as a file of matched pairs.")] = None,
    predicted_members: Annotated[list[Path] | None, option(READING, "A prediction as a file of members.")] = None,
    predicted_pairs: Annotated[list[Path] | None, option(READING, "A prediction as a file of matched pairs.")] = None,
    score: Annotated[
        str | None, option(CHOICE, "The column of scores in --predicted-pairs, to judge every threshold.")
    ] = None,
    threshold: Annotated[
        float | None, option(CHOICE, "With --score, report on the clusters at this threshold.")
    ] = None,
    fp_cost: Annotated[float | None, option(CHOICE, "What a wrongly merged pair costs.")] = None,
    fn_cost: Annotated[float | None, option(CHOICE, "What a wrongly split pair costs.")] = None,
    best: options.Best = None,
    matrix: options.Matrix = False,
    rows: options.Rows = None,
    match: Annotated[bool, option(CONTENT, "Report the confusion matrix under the best one-to-one naming.")] = False,
    reading: Reading = Reading(),
    baseline: options.Baseline = None,
    content: Content = Content(),
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """How two clusterings differ: pair counts, scores, splits and merges."""
    truths = [actual] if actual else []
    truths += _keyed(
        [actual_members] if actual_members else [], [actual_pairs] if actual_pairs else [], reading
    ).values()
    if len(truths) > 1:
        raise od.InputError("Give only one of --actual, --actual-members and --actual-pairs.")
    if score and (len(predicted_pairs or ()) != 1 or predicted or predicted_members):
        raise od.InputError("--score goes with one file of --predicted-pairs, and no other prediction.")
    keyed = (
        {
            str(path): od.File(path, encoding=reading.encoding, header=False if score.isdecimal() else None)
            for path in predicted_pairs or ()
        }
        if score
        else _keyed(predicted_members or [], predicted_pairs or [], reading)
    )
    if (both := actual_members or actual_pairs) and is_among(both, map(Path, keyed)):
        raise od.InputError(f"{both} is named for both the truth and a prediction, and can be only one of them.")
    needs_table = files or not (keyed and (actual_members or actual_pairs))
    if not needs_table:
        options.refuse_unused({**reading.given(), "spellings": reading.spellings}, "files of members or pairs alone")
    with (
        reading.opened(files, save, other_ids=bool(keyed or actual_members or actual_pairs))
        if needs_table
        else nullcontext() as file
    ):
        predictions: dict[str, Any] = {**{name: name for name in columns_in(predicted, file) or []}, **keyed}
        settings: dict[str, Any] = flags.arguments(file, declared(ClusteringOptions), "clusterings") | {
            "data": file,
            "id": reading.ids if file else None,
        }
        truth = next(iter(truths), None)
        counted: Any
        columns = {"actual": truth, "predicted": predictions or None}
        if file and file.holds_counts:
            counted = saved_counts(file, "clusters", reading, {**columns, **flags.given(), "matrix": matrix or rows})
        elif matrix or rows:
            options.refuse_unused({**columns, "na": reading.na}, "--matrix")
            counted = od.ContingencyTable.from_counts(file, rows=rows, **flags.arguments(file, ["noise"], "--matrix"))
        elif score:
            options.refuse_unused(flags.given(but=declared(LinkageOptions)), "--score")
            counted = od.LinkageSweep.compute(truth, *keyed.values(), score=score, **settings)
        elif len(predictions) > 1:
            counted = od.compare_clusterings(truth, predictions, **settings)
        else:
            counted = od.ContingencyTable.compute(truth, next(iter(predictions.values()), None), **settings)
    if threshold is not None:
        if not isinstance(counted, od.LinkageSweep):
            raise od.InputError("--threshold needs scored pairs: --predicted-pairs FILE --score COLUMN.")
        counted = counted.at(threshold)
    if not isinstance(counted, od.LinkageSweep):
        options.refuse_unused({"fp-cost": fp_cost, "fn-cost": fn_cost, "best": best}, "clusters that are already made")
    if match:
        if not isinstance(counted, od.ContingencyTable):
            raise od.InputError("--match takes one predicted clustering, and no scored pairs.")
        counted = counted.match()
    also_read = [actual_members, actual_pairs, *map(Path, keyed)]
    return finish(
        counted,
        save,
        output,
        reading,
        also_read,
        baseline=baseline,
        best=best,
        fp=fp_cost,
        fn=fn_cost,
        **content.arguments(),
    )


def _keyed(members: list[Path], pairs: list[Path], reading: Reading) -> dict[str, Any]:
    return {str(path): od.Clusters.from_members(reading.beside(path)) for path in members} | {
        str(path): od.Clusters.from_pairs(reading.beside(path)) for path in pairs
    }
