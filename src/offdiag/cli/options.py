"""Options that the commands share."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

import offdiag as od
from offdiag.cli.progress import terminal_progress
from offdiag.options import IntervalOptions, Method, Rules, declared
from offdiag.typed import Typed, split_typed
from offdiag.writing import is_among, together

COLUMNS, LABELS, READING, CHOICE, CONTENT, OUTPUT = (
    Group(title, sort_key=place)
    for place, title in enumerate(("Columns", "Labels", "Reading", "Choice", "Report", "Output"))
)


def option(group: Group, help: str, **settings: Any) -> Parameter:
    return Parameter(group=group, help=help, **settings)


def labels_in(values: Sequence[str] | None) -> list[str] | None:
    """The values of an option that can be repeated, or hold several labels between commas."""
    return None if values is None else list(map(Typed, values))


def columns_in(values: Sequence[str] | None, file: od.File | None) -> list[str] | None:
    """The columns that an option names. One with a comma in its name is taken whole."""
    if values is None:
        return None
    columns = cache(lambda: file.columns if file and not file.holds_counts else [])
    return split_typed(map(Typed, values), lambda text: text in columns())


Files = Annotated[
    Path, Parameter(name="FILE", allow_leading_hyphen=False, help="The data; - or none is standard input.")
]
Actual = Annotated[str | None, option(COLUMNS, "The column of true labels. A usual name is found unaided.")]
Predicted = Annotated[str | None, option(COLUMNS, "The column of predicted labels. A usual name is found unaided.")]
Scores = Annotated[
    list[str] | None, option(COLUMNS, "A score column for each class, or 'p_*'; the largest is predicted.")
]
Threshold = Annotated[float | None, option(COLUMNS, "With --score, predict positive from this score up.")]
Score = Annotated[str | None, option(COLUMNS, "A column of scores; higher means more likely positive.")]
Names = Annotated[Path | None, option(LABELS, "A file of ids and the names to show for them.")]
Spelling = Annotated[Literal["merge", "keep"] | None, option(READING, declared(Rules)["spellings"].help)]
Baseline = Annotated[
    str | None,
    option(CONTENT, "Saved counts to set these beside; of several models, the one that the others are set against."),
]
Best = Annotated[str | None, option(CHOICE, "Without costs, the metric to make best; --require limits the search.")]
Cell = Annotated[
    list[str] | None,
    option(CONTENT, "List what lies behind this cell, as in cat,dog.", allow_leading_hyphen=True),
]
Cause = Annotated[str | None, option(CONTENT, "List the errors with this cause, as in missed.")]
Multilabel = Annotated[bool, option(READING, "Each cell lists an item's labels.")]
Matrix = Annotated[bool, option(READING, "The file is a finished table of counts.")]
Rows = Annotated[Literal["actual", "predicted"] | None, option(READING, "What its rows are; actual if not set.")]
Encoding = Annotated[str | None, option(READING, "That of the text files, as in cp1252; UTF-8 if not set.")]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Reading:
    id: Annotated[list[str] | None, option(READING, "Pair the rows of several files by this column, or these.")] = None
    header: Annotated[bool, option(READING, "The first line is a header, whatever it looks like.")] = False
    no_header: Annotated[bool, option(READING, "There is no header: the columns are 1, 2, ...")] = False
    sheet: Annotated[str | None, option(READING, "The sheet of a workbook.")] = None
    na: Annotated[
        list[str] | None,
        option(READING, "The words for a missing value, in place of NA, NaN, null, #N/A, ..."),
    ] = None
    spellings: Spelling = None
    encoding: Encoding = None

    def given(self) -> dict[str, object]:
        """The options that need rows to read."""
        return {"id": self.id, "sheet": self.sheet, "na": self.na, "header": self.header, "no_header": self.no_header}

    @property
    def ids(self) -> str | list[str] | None:
        names = [name for typed in self.id or () for name in Typed(typed).parts]
        return names if len(names) > 1 else next(iter(names), None)

    def beside(self, path: Path | None) -> od.File | None:
        """A further file of the command, such as that of the names."""
        return None if path is None else od.File(path, encoding=self.encoding)

    @contextmanager
    def opened(
        self, files: Sequence[Path], save: Path | None, *, join: bool = True, other_ids: bool = False
    ) -> Iterator[od.File]:
        """`other_ids` says that the ids pair rows with something else than these files' rows."""
        if save and is_among(save, files):
            with together() as batch:
                batch.lock(save)  # a running total is read only when no other command is adding to it
        if self.id and join and not other_ids and len(files) < 2:
            raise od.InputError("--id pairs the rows of several files, and there is only one. Leave it out.")
        if not files and (sys.stdin is None or sys.stdin.isatty()):
            raise od.InputError("Name a file, or pipe one in. See --help.")
        paths = [sys.stdin.buffer if str(path) == "-" else path for path in files or [Path("-")]]
        settings: dict[str, Any] = {"sheet": self.sheet, "na": labels_in(self.na), "spellings": self.spellings}
        refuse_unused({"header": self.header and self.no_header}, "--no-header")
        settings |= {"encoding": self.encoding, "header": self.header if self.header or self.no_header else None}
        with (
            terminal_progress() as progress,
            od.File(paths, id=self.ids if join else None, progress=progress, **settings) as file,
        ):
            yield file


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Content:
    metrics: Annotated[list[str] | None, option(CONTENT, "What to show, as in mcc,macro_f1,'recall[cat]'.")] = None
    require: Annotated[
        list[str] | None, option(CONTENT, "Exit 1 unless this holds, as in 'recall.low>=0.9'. Repeatable.")
    ] = None
    level: Annotated[float | None, option(CONTENT, "The intervals' confidence level; 0.95 if not set.")] = None
    no_intervals: Annotated[bool, option(CONTENT, "Leave the intervals out.")] = False
    method: Annotated[Method | None, option(CONTENT, declared(IntervalOptions)["method"].help)] = None
    seed: Annotated[int | None, option(CONTENT, declared(IntervalOptions)["seed"].help)] = None

    def arguments(self) -> dict[str, Any]:
        shown: dict[str, Any] = {
            "metrics": self.metrics,
            "require": self.require,
            "method": self.method,
            "seed": self.seed,
        }
        if self.no_intervals:
            refuse_unused({"level": self.level, "method": self.method}, "--no-intervals")
            return shown | {"level": None}
        return shown | {"level": 0.95 if self.level is None else self.level}


Save = Annotated[Path | None, option(OUTPUT, "Also save the counts here; commands and offdiag merge read them.")]


def warn(message: str) -> None:
    visible = "".join(character if character.isprintable() else repr(character)[1:-1] for character in message)
    with suppress(OSError):  # the exit status still says what happened
        print(f"offdiag: {visible}", file=sys.stderr)


def refuse_unused(given: Mapping[str, object], what: str) -> None:
    named = [name for name, value in given.items() if value is not None and value is not False]
    if unused := [f"--{name.replace('_', '-')}" for name in named]:
        raise od.InputError(f"{' and '.join(unused)} cannot be used with {what}.")


def refuse_lone_threshold(score: str | None, scores: object, threshold: float | None) -> None:
    if (score is None) != (threshold is None) or (score and scores):
        raise od.InputError(
            "--score and --threshold go together, and without --scores. To find one, use offdiag threshold."
        )
