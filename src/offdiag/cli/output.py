"""Where a report goes, and in what form."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from cyclopts import Parameter

import offdiag as od
from offdiag.cli.options import OUTPUT, option, refuse_unused, warn
from offdiag.cli.statuses import FAILED_REQUIREMENT

_Picture = Literal["png", "svg", "pdf"]

_WITHOUT_WORDS = ("csv", *get_args(_Picture))

OutputPath = Annotated[
    Path | None, option(OUTPUT, "Write to this file.", name=("--output", "-o"), allow_leading_hyphen=True)
]
FORMAT_OPTION = option(OUTPUT, "Text if not set, or what the extension of -o names.")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Output:
    format: Annotated[Literal[od.Format, _Picture] | None, FORMAT_OPTION] = None
    output: OutputPath = None
    plot: Annotated[
        str | None, option(OUTPUT, "Which picture a png, svg or pdf shows, as in matrix, classes, groups or roc.")
    ] = None
    normalize: Annotated[
        Literal["actual", "predicted", "all"] | None, option(OUTPUT, "Draw shares of the row, the column or all.")
    ] = None
    most: Annotated[int | None, option(OUTPUT, "How many classes or rows to draw at most; 20 if not set.")] = None
    minus: Annotated[Path | None, option(OUTPUT, "Saved counts of another matrix, to draw the difference from.")] = None

    @property
    def _has_words(self) -> bool:
        return (self.format or (self.output and self.output.suffix.lower()[1:])) not in _WITHOUT_WORDS

    def refuse_lists(self, asked: Mapping[str, object]) -> None:
        if not self._has_words:
            refuse_unused(asked, "CSV or a picture, which have no room for the list. JSON has it")

    def emit(self, report: od.Report) -> int:
        """Write the report, and return the exit status."""
        picture: dict[str, Any] = {"kind": self.plot, "normalize": self.normalize, "most": self.most}
        picture["minus"] = self.minus and od.load(self.minus)
        format: Any = self.format
        if self.output is None or str(self.output) == "-":
            if format in get_args(_Picture) or any(value is not None for value in picture.values()):
                raise od.InputError("A picture needs a file: add -o with a name that ends in .png, .svg or .pdf.")
            print(report.render(format or "text"))
        else:
            refuse_standard_input(self.output)
            report.save(self.output, format, **picture)
        if not self._has_words:
            for warning in report.warnings:
                warn(warning)
        for check in report.checks:
            if not check.passed:
                warn(f"Failed {check.requirement}: {check.reason}.")
        return 0 if report.passed else FAILED_REQUIREMENT


def refuse_standard_input(target: Path) -> None:
    """A file that the shell pipes in is as much an input as one that is named."""
    with suppress(OSError):
        if target.is_file() and os.path.samestat(os.fstat(0), target.stat()):
            raise od.InputError(f"{target} is the input, and is not overwritten. Choose another name.")
