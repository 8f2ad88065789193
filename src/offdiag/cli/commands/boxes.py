"""`offdiag boxes`."""

from pathlib import Path
from typing import Annotated, Any, cast

from cyclopts import Parameter

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import CHOICE, Content, Reading, labels_in, option, refuse_unused
from offdiag.cli.output import Output
from offdiag.cli.rows import Rows, flags_of
from offdiag.cli.saved import finish, saved_counts
from offdiag.kinds.boxes.reader import BoxOptions
from offdiag.options import declared


@flags_of(BoxOptions)
class BoxFlags(Rows):
    """The flags of `offdiag boxes`."""


def boxes(
    *files: Annotated[
        Path,
        Parameter(name="FILE", help="The truth, then each model's detections: COCO JSON, a YOLO folder or a table."),
    ],
    flags: BoxFlags = BoxFlags(),
    encoding: options.Encoding = None,
    iou: Annotated[float | None, option(CHOICE, declared(BoxOptions)["iou"].help)] = None,
    threshold: Annotated[
        float | None, option(CHOICE, "The score from which a detection counts; 0.25 if not set.")
    ] = None,
    best: Annotated[str | None, option(CHOICE, "Choose that threshold by a metric, such as f1.")] = None,
    fp_cost: Annotated[float | None, option(CHOICE, "Or by costs: what a false detection costs.")] = None,
    fn_cost: Annotated[float | None, option(CHOICE, "What an object that is not found costs.")] = None,
    cell: options.Cell = None,
    cause: options.Cause = None,
    baseline: options.Baseline = None,
    content: Content = Content(),
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """A detector's confusion matrix, the causes of its errors, and COCO's figures."""
    reading, costs = Reading(encoding=encoding), {"fp-cost": fp_cost, "fn-cost": fn_cost}
    refuse_unused({"best": best, **costs} if threshold is not None else {}, "--threshold")
    refuse_unused(costs if best else {}, "--best")
    counted: Any = None
    if files and files[0].is_file():
        with reading.opened(files[:1], None) as first:
            is_saved = first.holds_counts
        if is_saved:
            with reading.opened(files, save) as file:
                counted = saved_counts(file, "boxes", reading, {**flags.given(), "iou": iou})
    if counted is None:
        if len(files) < 2:
            raise od.InputError("Name the truth and the detections, or saved counts. See --help.")
        truth, *models = list[Any](path if path.is_dir() else reading.beside(path) for path in files)
        read: dict[str, Any] = flags.arguments(None, flags.options, "boxes") | {"iou": iou, "threshold": threshold}
        read["names"], threshold = reading.beside(read.get("names")), None
        if len(models) == 1:
            counted = od.BoxConfusion.compute(truth, models[0], **read)
        else:
            counted = od.compare(truth, models, kind=od.BoxConfusion, **read)
    if not isinstance(counted, od.BoxConfusion):
        refuse_unused(
            {"threshold": threshold, "best": best, **costs},
            "a comparison. Find each detector's threshold by itself, and compare the files at one --threshold",
        )
    elif threshold is not None or best:
        counted = counted.best(best) if best else counted.at(cast(float, threshold))
    elif fp_cost is not None or fn_cost is not None:
        counted = counted.cheapest(fp=cast(float, fp_cost), fn=cast(float, fn_cost))
    output.refuse_lists({"cell": cell, "cause": cause})
    shown = {"cell": labels_in(cell), "cause": cause, "baseline": baseline, **content.arguments()}
    return finish(counted, save, output, reading, [], **shown)
