"""The report value that every renderer reads."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from offdiag.errors import InputError, listing
from offdiag.intervals.requirements import Check
from offdiag.render import data, latex, markdown, text
from offdiag.render.document import Caution, Document, Only, Section, findings
from offdiag.reports.pictures import Normalize, figure_of
from offdiag.writing import refuse_overwriting, write_atomically

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Format: TypeAlias = Literal["text", "json", "markdown", "csv", "latex", "html"]
PictureFormat: TypeAlias = Literal["png", "svg", "pdf"]

JSON_VERSION = 1

_EXTENSIONS: dict[str, Format | PictureFormat] = {
    ".txt": "text",
    ".json": "json",
    ".md": "markdown",
    ".csv": "csv",
    ".tex": "latex",
    ".html": "html",
    ".png": "png",
    ".svg": "svg",
    ".pdf": "pdf",
}


class Report:
    """Findings in plain words, and the numbers behind them. `print` it, or save it in any format."""

    def __init__(
        self,
        document: Document,
        details: Callable[[], Mapping[str, Any]],
        checks: Sequence[Check] = (),
        inputs: Sequence[Path] = (),
    ) -> None:
        if checks:
            lines = [f"{'Passed' if c.passed else 'FAILED'} {c.requirement}: {c.reason}." for c in checks]
            failed = findings(
                lambda: [Only("start", line) for line, c in zip(lines, checks, strict=True) if not c.passed]
            )
            first, *others = document.sections
            told = [
                *(Only("start", line) for line in lines),
                Only("changed", "They are shown for the report's own choice."),
            ]
            listed = Section(lines, "Requirements", on_page=lambda: told)
            document = Document(document.title, [first, failed, *others, listed])
        self._document, self._details, self._inputs = document, details, inputs
        self.checks = tuple(checks)
        """The outcome of each `require=`, with `.requirement`, `.passed`, `.value` and `.reason`."""

    @property
    def passed(self) -> bool:
        """Whether every requirement is met."""
        return all(check.passed for check in self.checks)

    @cached_property
    def _data(self) -> dict[str, Any]:
        checks = {"requirements": [asdict(check) for check in self.checks]} if self.checks else {}
        details = dict(self._details())
        cautions = [
            block for section in self._document.sections for block in section.blocks if isinstance(block, Caution)
        ]
        warnings = list(dict.fromkeys(map(str, [*cautions, *details.pop("notes", ())])))
        return {"version": JSON_VERSION, **details, **({"warnings": warnings} if warnings else {}), **checks}

    @property
    def warnings(self) -> tuple[str, ...]:
        """What a reader of the bare numbers should know, such as that no label occurs on both sides."""
        return tuple(self._data.get("warnings", ()))

    def to_dict(self) -> dict[str, Any]:
        """What the JSON holds: every class and group, also those that the text leaves out."""
        return dict(data.strict(self._data))

    def to_frame(self, library: Literal["pandas", "polars", "pyarrow"] = "pandas") -> Any:
        """The numbers as a tidy table, one a row, with labels as text."""
        return data.as_frame(_tidy(self._data, {}), library)

    def render(self, format: Format = "text") -> str:
        """The report as a string."""
        match format:
            case "text":
                return text.render(self._document)
            case "markdown":
                return markdown.render(self._document)
            case "latex":
                return latex.render(self._document)
            case "html":
                from offdiag.render import page

                return page.render(self._document)
            case "json":
                return data.as_json(self.to_dict())
            case "csv":
                return data.as_csv(_tidy(self._data, {}))
        raise InputError(f"format must be one of {listing(get_args(Format))}, not {format!r}.")

    @property
    def plots(self) -> tuple[str, ...]:
        """The kinds of picture that `plot` and `save` can make, the usual one first."""
        return tuple(self._document.figures)

    def plot(
        self,
        ax: "Axes | None" = None,
        *,
        kind: str | None = None,
        normalize: Normalize | None = None,
        most: int | None = None,
        minus: Any = None,
        cmap: Any = None,
    ) -> "Axes":
        """Draw one of `plots` with Matplotlib, and return the axes. The options are as for `ConfusionMatrix.plot`."""
        from offdiag.render import plots

        return plots.on_axes(figure_of(self._document.figures, kind, normalize, most, minus, cmap), ax, cmap)

    def save(
        self,
        path: str | os.PathLike[str],
        format: Format | PictureFormat | None = None,
        *,
        kind: str | None = None,
        normalize: Normalize | None = None,
        most: int | None = None,
        minus: Any = None,
    ) -> None:
        """Write the report atomically, in the format that the extension names, and never over its own input.

        A PNG, SVG or PDF holds one picture, which the options choose as for `plot`.
        """
        target = Path(path).expanduser()
        refuse_overwriting(target, self._inputs)
        format = format or _EXTENSIONS.get(target.suffix.lower())
        if format is None:
            raise InputError(
                f"{target.name} must end in one of {listing(_EXTENSIONS, len(_EXTENSIONS))}, or else set --format."
            )
        if format == "png" or format == "svg" or format == "pdf":
            from offdiag.render import plots

            content = plots.as_bytes(figure_of(self._document.figures, kind, normalize, most, minus), format)
        elif any(option is not None for option in (kind, normalize, most, minus)):
            raise InputError(f"The options of a picture need a PNG, SVG or PDF file, and {target.name} is {format}.")
        else:
            content = (self.render(format) + "\n").encode(errors="backslashreplace")
        write_atomically(target, content)

    def _fragment(self, kind: str | None) -> str:
        from offdiag.render import page

        return page.fragment(self._document, kind)

    def _repr_html_(self) -> str | None:
        try:
            return self._fragment(None) if self.plots else None
        except InputError:
            return None  # the notebook then shows the text

    def __str__(self) -> str:
        return self.render()

    __repr__ = __str__


_NESTED = {
    "classes": "label",
    "totals": "label",
    "class_changes": "label",
    "groups": "group",
    "true_rates": "group",
    "sizes": "size",
    "slices": "slice",
    "models": "model",
    "comparisons": "model",
}


def _tidy(node: Mapping[str, Any], context: Mapping[str, Any]) -> list[data.Row]:
    """Every number under `node`, with the class, group or model that it belongs to."""
    rows: list[data.Row] = []
    for section, prefix in (
        ("metrics", ""),
        ("differences", "difference_in_"),
        ("gaps", "gap_in_"),
        ("fairness", ""),
        ("trends", "trend_in_"),
    ):
        rows += [{**found, **context, "metric": prefix + name} for name, found in node.get(section, {}).items()]
    for name, summary in node.get("summaries", {}).items():
        rows += [
            {**context, "metric": f"{figure}_of_{name}", "value": summary[figure]}
            for figure in ("mean", "standard_deviation")
        ]
    if "coverage" in node:
        rows.append({**context, "metric": "coverage", "value": node["coverage"]})
    for section in ("pairs", "tests", "causes"):
        rows += [{**context, "metric": name, "value": value} for name, value in node.get(section, {}).items()]
    for section, column in _NESTED.items():
        for child in node.get(section, ()):
            name = f"{child[column]} minus {child['baseline']}" if section == "comparisons" else child[column]
            rows += _tidy(
                child,
                {
                    **context,
                    "group" if column in ("size", "slice") else column: ", ".join(map(str, name))
                    if isinstance(name, tuple)
                    else name,
                },
            )
    if choice := node.get("choice"):
        figures = {name: choice[name] for name in ("threshold", "value", "held_out") if name in choice}
        named = {"value": choice.get("goal"), "held_out": f"held_out_{choice.get('goal')}", "threshold": "threshold"}
        rows += [{**context, "metric": named[name], "value": value} for name, value in figures.items()]
        rows += _tidy(choice, context)
    for cell in node.get("cells", ()):
        place = {"label": cell["actual"], "predicted": cell["predicted"]}
        rows.append({**context, **place, "metric": "count", "value": cell["count"]})
    return rows
