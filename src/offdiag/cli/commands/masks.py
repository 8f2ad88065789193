"""`offdiag masks`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import Content, Reading
from offdiag.cli.output import Output
from offdiag.cli.rows import Rows, flags_of
from offdiag.cli.saved import finish, saved_counts
from offdiag.kinds.matrix.reader import MaskOptions


@flags_of(MaskOptions)
class MaskFlags(Rows):
    """The flags of `offdiag masks`."""

    types_labels = True


def masks(
    truth: Annotated[Path, Parameter(help="A folder of true masks: PNG, TIFF or .npy. Or saved counts.")],
    predicted: Annotated[Path | None, Parameter(help="A folder of predicted masks with the same names.")] = None,
    /,
    *,
    flags: MaskFlags = MaskFlags(),
    names: options.Names = None,
    encoding: options.Encoding = None,
    baseline: options.Baseline = None,
    content: Content = Content(),
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """IoU and Dice of segmentation masks, for the set and by image."""
    reading = Reading(encoding=encoding)
    if predicted is not None:
        read: dict[str, Any] = flags.arguments(None, flags.options, "masks")
        read["colors"] = reading.beside(read.get("colors"))
        counted = od.ConfusionMatrix.from_masks(truth, predicted, **read)
    elif truth.suffix in (".json", ".gz"):
        with reading.opened([truth], save) as file:
            counted = saved_counts(file, "report", reading, flags.given())
    else:
        raise od.InputError("Name the true and the predicted masks, or saved counts. See --help.")
    return finish(counted, save, output, reading, names=names, baseline=baseline, **content.arguments())
