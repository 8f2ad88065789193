"""`offdiag merge`."""

from typing import Any

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import Content, Reading
from offdiag.cli.output import Output, is_standard_input
from offdiag.cli.saved import finish
from offdiag.writing import is_among


def merge(
    *files: options.Files,
    names: options.Names = None,
    encoding: options.Encoding = None,
    content: Content = Content(),
    method: options.Method = None,
    seed: options.Seed = None,
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """Add up saved counts by label, and report on the total. As JSON, the result is the total's own saved counts."""
    shown: dict[str, Any] = {"names": names, "method": method, "seed": seed}
    reading = Reading(encoding=encoding)
    with reading.opened(files, save) as file:
        total = od.merge(file)
    if output.format != "json" and (output.format or not str(output.output).lower().endswith(".json")):
        return finish(total, save, output, reading, **shown, **content.arguments())
    picture = {"plot": output.plot, "normalize": output.normalize, "most": output.most, "minus": output.minus}
    options.refuse_unused({**vars(content), **shown, **picture}, "counts as JSON")
    if output.output is None or str(output.output) == "-":
        print(total.to_json(), end="")
    elif is_among(output.output, files) or is_standard_input(output.output):
        raise od.InputError(
            f"{output.output} is an input, and -o does not overwrite it. For a running total, use --save."
        )
    else:
        total.save(output.output)
    if save:
        if is_standard_input(save):
            raise od.InputError(f"{save} is the input, and is not overwritten. Choose another name.")
        total.save(save)
    return 0
