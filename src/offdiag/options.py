"""The options of `compute` and `report`, each declared once: for type checkers, the reference and the command."""

import inspect
import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias, TypedDict, TypeVar, get_args

from offdiag.errors import InputError
from offdiag.metrics.request import IntoMetrics
from offdiag.sources.columns import IntoColumn
from offdiag.sources.files.file import File
from offdiag.sources.opening import IntoData
from offdiag.sources.spellings import Spellings

Missing: TypeAlias = Literal["error", "drop"]
Method: TypeAlias = Literal["wilson", "exact", "wald", "delong", "resample"]
Period: TypeAlias = Literal["hour", "day", "week", "month", "quarter", "year"]
BoxFormat: TypeAlias = Literal["xyxy", "xywh", "cxcywh"]
ScoreScale: TypeAlias = Literal["probability", "logit", "raw"]
Sampled: TypeAlias = Literal["clusters", "clusters_by_size"]
IntoLabels: TypeAlias = object
"""One label, or an iterable of them."""
IntoColumns: TypeAlias = IntoColumn | Mapping[str, IntoColumn]

_Function = TypeVar("_Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Option:
    """What an option means, and how the command takes it."""

    help: str
    typed_as: Literal["column", "columns", "label", "labels", "choice", "text", "file", "switch"] | None = None
    """What follows its flag; None if the command has a way of its own."""
    flag: str | None = None
    """The flag's name, if that is not the option's."""
    in_python: str = ""
    """What only Python's reference adds to `help`."""


class DataOption(TypedDict, total=False):
    data: Annotated[IntoData, Option("A data frame, a dict of columns, a path, several paths, or an `od.File`.")]


class SamplingOptions(TypedDict, total=False):
    weights: Annotated[
        IntoColumn, Option("How much each item matters. Rescaling them changes no rate.", "column", "weight")
    ]
    cluster: Annotated[
        IntoColumn, Option("Each item's subject, where rows are correlated: intervals then go by subject.", "column")
    ]
    strata: Annotated[
        IntoColumn,
        Option(
            "Each item's stratum, if each was sampled at a rate of its own.",
            "column",
            None,
            'It may also be "actual" or "predicted".',
        ),
    ]


class DesignOptions(SamplingOptions, total=False):
    by: Annotated[
        IntoColumns,
        Option(
            "Each item's group, to break the results down by.",
            "columns",
            None,
            "For several, a list of names or a dict of columns.",
        ),
    ]


class CountsOption(TypedDict, total=False):
    counts: Annotated[
        IntoColumn,
        Option(
            "How many items each row stands for.",
            "column",
            "count",
            "False says that a column named like it is not that.",
        ),
    ]


class IdOption(TypedDict, total=False):
    id: Annotated[IntoColumn, Option("The items' own ids, by which several files are joined side by side.")]


class ItemOptions(DataOption, DesignOptions, CountsOption, IdOption, total=False):
    """What every kind with a row for each item takes item by item. With `data`, a column is given by its name."""


class SpellingsOption(TypedDict, total=False):
    spellings: Annotated[
        Spellings | None, Option("Whether a and A, or 1.1 and 1.10, are one label (merge) or two (keep).")
    ]


class LabelRules(SpellingsOption, total=False):
    missing: Annotated[
        Missing, Option("With drop, rows with a missing value are set aside; else they are an error.", "choice")
    ]
    ignore: Annotated[
        IntoLabels, Option("Set aside the rows with this actual label. To predict it is a miss.", "labels")
    ]


class SizesOption(TypedDict, total=False):
    stratum_sizes: Annotated[
        IntoData | Sequence[float],
        Option(
            "How many items each stratum has in all: a file of strata and sizes.",
            "file",
            None,
            "It may also be a dict or a frame.",
        ),
    ]


class Rules(LabelRules, SizesOption, total=False):
    """What every kind takes for all items alike."""

    every: Annotated[
        Period | float | None,
        Option(
            "Put the times of by into each hour, day, week, month, quarter or year, or its numbers into bins so wide.",
            "text",
        ),
    ]


class Options(ItemOptions, Rules, total=False):
    """The options of every kind."""


class LabelsOption(TypedDict, total=False):
    labels: Annotated[
        Iterable[object] | None, Option("Every class, in order. A value outside them is an error.", "labels")
    ]


class ClassRules(LabelsOption, total=False):
    positive: Annotated[object, Option("The class that precision, recall and the like are about.", "label")]


class AbstainOption(TypedDict, total=False):
    abstain: Annotated[
        IntoLabels,
        Option(
            "A predicted label that means no answer; '' is a blank. It is set aside, or wrong in a comparison.",
            "labels",
        ),
    ]


class BackgroundOption(TypedDict, total=False):
    background: Annotated[
        object,
        Option("The label that means none of the classes. It stays in the matrix, and out of the averages.", "label"),
    ]


class ThresholdOption(TypedDict, total=False):
    threshold: Annotated[
        float | None,
        Option("The lowest score that counts as positive; `scores` is then one column. For boxes, 0.25 if not set."),
    ]


class ScoresOption(TypedDict, total=False):
    scores: Annotated[
        IntoColumn | Mapping[Any, IntoColumn],
        Option(
            "In place of predictions, a score for each class, the largest of which is the prediction: a dict from "
            'class to column, a list of column names, or a pattern such as "p_*".'
        ),
    ]


class MatrixColumns(ScoresOption, total=False):
    examples: Annotated[
        IntoColumn, Option("Each item's id or text. HTML and JSON reports show a few of each cell's.", "column")
    ]


class BinsOption(TypedDict, total=False):
    bins: Annotated[
        int | Iterable[float] | None,
        Option("Round the scores down, which bounds memory: a number of equal bins for probabilities, or else edges."),
    ]


class ScaleOption(TypedDict, total=False):
    scale: Annotated[
        ScoreScale | None,
        Option(
            "What the scores are: probabilities, which is checked; logits; or raw, to take them as they are.", "choice"
        ),
    ]


class DelimiterOption(TypedDict, total=False):
    delimiter: Annotated[
        str | None, Option("What stands between an item's labels in a text, if that is unclear.", "text")
    ]


class NoiseOption(TypedDict, total=False):
    noise: Annotated[
        IntoLabels,
        Option(
            "Cluster ids whose items are each alone, such as -1; '' is a blank.",
            "labels",
            None,
            "True is both of those.",
        ),
    ]


class SampledOption(TypedDict, total=False):
    sampled: Annotated[
        Sampled | None,
        Option(
            "The truth is known only for some whole clusters: drawn with equal chances, or through random records, "
            "which is by size. The other items have a blank.",
            "choice",
        ),
    ]


class WithinOption(TypedDict, total=False):
    within: Annotated[
        IntoColumns, Option("Each item's block, such as its sample, if cluster ids hold only inside one.", "columns")
    ]


class ModelOption(TypedDict, total=False):
    model: Annotated[
        IntoColumn, Option("For stacked rows, whose prediction each row is. They are paired by their id.", "column")
    ]


class BoxRules(TypedDict, total=False):
    iou: Annotated[float | None, Option("The overlap from which a detection matches a true box; 0.5 if not set.")]
    box_format: Annotated[
        BoxFormat | None,
        Option("What a box's four numbers are, where the format does not say.", "choice"),
    ]
    names: Annotated[
        Iterable[str] | Mapping[int, str] | str | os.PathLike[str] | File | None,
        Option(
            "The classes' names for their ids: a file with one a line, or YOLO's data.yaml.",
            "file",
            None,
            "It may also be a list or a dict.",
        ),
    ]


class ImagesOption(TypedDict, total=False):
    images: Annotated[
        Iterable[object] | str | os.PathLike[str] | None,
        Option(
            "The folder of all the images, for those that the truth does not list, and for their sizes.",
            "file",
            None,
            "It may also be a list of their names or ids.",
        ),
    ]


class StrictOption(TypedDict, total=False):
    strict: Annotated[
        bool, Option("Drop the entities whose tags break the scheme, as one that starts with I- does.", "switch")
    ]


class TokensOption(TypedDict, total=False):
    tokens: Annotated[
        IntoColumn,
        Option("Each sentence's tokens or text, which are then kept as examples. True takes those of the file."),
    ]


class BatchRules(
    Rules,
    ClassRules,
    AbstainOption,
    BackgroundOption,
    ThresholdOption,
    BinsOption,
    ScaleOption,
    DelimiterOption,
    NoiseOption,
    SampledOption,
    BoxRules,
    StrictOption,
    total=False,
):
    """What an accumulator takes for all its batches. Each kind takes those that have a meaning for it."""


class BatchColumns(ItemOptions, MatrixColumns, WithinOption, ModelOption, ImagesOption, TokensOption, total=False):
    """What an accumulator takes with each batch."""


class AnyOptions(BatchRules, BatchColumns, total=False):
    """The options of all kinds together."""


class CompareOptions(
    Options,
    ClassRules,
    AbstainOption,
    BackgroundOption,
    BinsOption,
    ScaleOption,
    DelimiterOption,
    NoiseOption,
    SampledOption,
    WithinOption,
    ModelOption,
    ThresholdOption,
    BoxRules,
    ImagesOption,
    StrictOption,
    TokensOption,
    total=False,
):
    """The options of a comparison, of which each kind takes those that have a meaning for it."""


class SliceOptions(
    DataOption,
    SamplingOptions,
    CountsOption,
    IdOption,
    LabelRules,
    SizesOption,
    ClassRules,
    AbstainOption,
    ThresholdOption,
    ScoresOption,
    total=False,
):
    """The options of `Slices.compute`."""


class MistakeOptions(DataOption, IdOption, LabelRules, ClassRules, AbstainOption, ThresholdOption, total=False):
    """The options of `mistakes`."""


class LinkageOptions(DataOption, SpellingsOption, NoiseOption, SampledOption, total=False):
    """The options of `LinkageSweep.compute`."""

    id: Annotated[
        IntoColumn,
        Option(
            "Each record's id, as the pairs give it; else its pandas index or position. With data, a name or several."
        ),
    ]


class IntervalOptions(TypedDict, total=False):
    method: Annotated[
        Method | None,
        Option(
            "A published interval in place of the default: wilson or exact for shares, delong for AUCs, or wald.",
            "choice",
        ),
    ]
    seed: Annotated[int, Option("Where resampling starts; 0 if not set. One seed always gives one interval.")]


class CommonReportOptions(IntervalOptions, total=False):
    """The options of every report."""

    metrics: Annotated[
        IntoMetrics | None, Option('What to show in place of the default, such as ["macro_f1", "recall[cat]"].')
    ]
    require: Annotated[
        str | Iterable[str], Option('Conditions such as "recall>=0.9"; `report.passed` says whether all hold.')
    ]
    names: Annotated[IntoData, Option("What to call each label: a dict, or a file or frame of ids and names.")]
    level: Annotated[float | None, Option("That of the intervals, 0.95 if not set; None leaves them out.")]


class ReportOptions(CommonReportOptions, total=False):
    """The options of a report on one model."""

    baseline: Annotated[
        object, Option("An earlier result of the same type to set this one beside, as `od.load` gives.")
    ]


def declared(options: type) -> dict[str, Option]:
    """The options in one of the dicts above, by name."""
    return {name: hint.__metadata__[0] for name, hint in options.__annotations__.items()}


def refuse_others(given: Mapping[str, object], takes: Collection[str], subject: str) -> None:
    """An option that is None was not given."""
    for name, value in given.items():
        if name not in takes and (value is not None or name not in AnyOptions.__annotations__):
            from difflib import get_close_matches

            close = get_close_matches(name, takes, 1) if name not in AnyOptions.__annotations__ else []
            hint = f"Did you mean {close[0]}=?" if close else f"It takes {', '.join(takes)}."
            raise InputError(f"{subject} has no use for {name}=. {hint}")


def spelled_out(function: _Function) -> _Function:
    """List a function's `**options` in its signature and its docstring, for `help` and the reference."""
    signature = inspect.signature(function)
    *named, rest = signature.parameters.values()
    (options,) = get_args(rest.annotation)
    listed = [inspect.Parameter(name, rest.KEYWORD_ONLY, default=_DEFAULTS.get(name)) for name in declared(options)]
    function.__signature__ = signature.replace(parameters=[*named, *listed])  # type: ignore[attr-defined]
    prose = inspect.cleandoc(function.__doc__ or "")
    lines = (f"    {name}: {option.help} {option.in_python}".rstrip() for name, option in declared(options).items())
    function.__doc__ = "\n".join([prose if "\nArgs:" in prose else f"{prose}\n\nArgs:", *lines])
    return function


_DEFAULTS: dict[str, object] = {"missing": "error", "seed": 0, "require": (), "level": 0.95}
