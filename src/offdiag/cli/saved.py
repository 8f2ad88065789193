"""Saved counts as a command's input, and `--save`."""

import inspect
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import offdiag as od
from offdiag.cli.options import Reading, refuse_unused
from offdiag.cli.output import Output, refuse_standard_input
from offdiag.loading import command_for
from offdiag.writing import refuse_overwriting


def saved_counts(file: od.File, command: str, reading: Reading, about_rows: Mapping[str, object]) -> Any:
    """The total of the files. `about_rows` holds the options that needed the rows, which are gone."""
    refuse_unused({**about_rows, **reading.given()}, "saved counts")
    total = od.merge(file, spellings=reading.spellings)
    if (suited := command_for(total)) != command:
        raise od.InputError(f"These are the saved counts of a {type(total).__name__}: read them with offdiag {suited}.")
    return total


def finish(
    counted: Any,
    save: Path | None,
    output: Output,
    reading: Reading,
    also_read: Iterable[Path | None] = (),
    **shown: Any,
) -> int:
    """Report with the options that were given, and save the counts if that was asked for."""
    given = {name: value for name, value in shown.items() if value is not None or name == "level"}
    accepted = inspect.signature(counted.report).parameters
    if "options" not in accepted:
        unused = {name: value for name, value in given.items() if name not in accepted}
        refuse_unused(unused, f"a {type(counted).__name__}")
    if save and output.output and save.resolve() == output.output.resolve():
        raise od.InputError("--save and -o name the same file.")
    read = [path for path in (*also_read, *given.values(), output.minus) if isinstance(path, Path)]
    for target in filter(None, (save, output.output)):
        refuse_overwriting(target, read)
    if "baseline" in given and not isinstance(counted, od.Models):
        given["baseline"] = od.load(earlier := Path(given["baseline"]))
        for target in filter(None, (save, output.output)):
            refuse_overwriting(target, [earlier])
    report = counted.report(**{name: reading.beside(v) if isinstance(v, Path) else v for name, v in given.items()})
    if save:
        refuse_standard_input(save)
        counted.save(save)
    return output.emit(report)
