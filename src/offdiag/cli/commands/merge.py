"""`offdiag merge`."""

import offdiag as od
from offdiag.cli import options
from offdiag.cli.options import Content, Reading
from offdiag.cli.output import Output, refuse_standard_input
from offdiag.cli.saved import finish
from offdiag.writing import is_among


def merge(
    *files: options.Files,
    names: options.Names = None,
    spellings: options.Spelling = None,
    encoding: options.Encoding = None,
    content: Content = Content(),
    save: options.Save = None,
    output: Output = Output(),
) -> int:
    """Add up saved counts by label, and report on the total. As JSON, the result is the total's own saved counts."""
    reading = Reading(encoding=encoding)
    with reading.opened(files, save) as file:
        total = od.merge(file, spellings=spellings)
    if output.format != "json" and (output.format or not str(output.output).lower().endswith(".json")):
        return finish(total, save, output, reading, names=names, **content.arguments())
    picture = {"plot": output.plot, "normalize": output.normalize, "most": output.most, "minus": output.minus}
    options.refuse_unused({**vars(content), "names": names, **picture}, "counts as JSON")
    if output.output is None or str(output.output) == "-":
        print(total.to_json(), end="")
    elif is_among(output.output, files):
        raise od.InputError(
            f"{output.output} is an input, and -o does not overwrite it. For a running total, use --save."
        )
    else:
        refuse_standard_input(output.output)
        total.save(output.output)
    if save:
        refuse_standard_input(save)
        total.save(save)
    return 0
