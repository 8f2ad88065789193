"""The flags that say how rows are read. They are made from the options that Python takes, so none is declared twice."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args

from cyclopts import Parameter

import offdiag as od
from offdiag.cli.options import COLUMNS, LABELS, READING, columns_in, labels_in, option, refuse_unused
from offdiag.options import (
    Option,
    declared,
)
from offdiag.typed import Typed

_NO_COUNT = Annotated[bool, option(COLUMNS, "Each row is one item, though a column is named like a count.")]
_Rows = TypeVar("_Rows", bound="Rows")


@dataclass(frozen=True, kw_only=True)
class Rows:
    """The base of each command's flags. `flags_of` gives a subclass its fields."""

    options: ClassVar[dict[str, Option]]
    types_labels: ClassVar[bool] = False
    """Whether a label must be marked as typed, because the source has no texts of its own to read it like."""

    def given(self, but: Collection[str] = ()) -> dict[str, Any]:
        """What was typed, by its flag. `but` names options to pass over."""
        flags = (each.flag or name for name, each in self.options.items() if name not in but)
        typed = {
            flag: getattr(self, flag)
            for flag in (*flags, *(["no_count"] if "counts" in self.options and "counts" not in but else ()))
        }
        return {flag: value for flag, value in typed.items() if (flag, value) != ("missing", "error")}

    def without(self, flag: str) -> Self:
        changed: dict[str, Any] = {flag: None}
        return replace(self, **changed)

    def arguments(self, file: od.File | None, takes: Collection[str], subject: str) -> dict[str, Any]:
        """The flags as the options of a function that `takes` some of them. Any other flag is refused."""
        refuse_unused(self.given(but=takes), subject)
        found: dict[str, Any] = {}
        for name, each in self.options.items():
            value = getattr(self, each.flag or name)
            if value is not None and (name, value) != ("missing", "error"):
                found[name] = (
                    columns_in(value, file)
                    if each.typed_as == "columns"
                    else labels_in(value)
                    if each.typed_as == "labels"
                    else Typed(value)
                    if each.typed_as == "label" and self.types_labels
                    else value
                )
        if getattr(self, "no_count", False):
            refuse_unused({"count": found.get("counts")}, "--no-count")
            found["counts"] = False
        return found


def flags_of(*takes: type) -> Callable[[type[_Rows]], type[_Rows]]:
    """Give a subclass of `Rows` a flag for each option in these dicts that says how it is typed."""

    def with_flags(rows: type[_Rows]) -> type[_Rows]:
        rows.options = {name: each for options in takes for name, each in declared(options).items() if each.typed_as}
        hints = {name: get_args(hint)[0] for options in takes for name, hint in options.__annotations__.items()}
        rows.__annotations__ = {each.flag or name: _flag(each, hints[name]) for name, each in rows.options.items()}
        for flag in rows.__annotations__:
            setattr(rows, flag, None)
        if "counts" in rows.options:
            rows.__annotations__["no_count"] = _NO_COUNT
            rows.no_count = False  # type: ignore[attr-defined]
        return Parameter(name="*")(dataclass(frozen=True, kw_only=True)(rows))

    return with_flags


def _flag(declared: Option, in_python: Any) -> object:
    match declared.typed_as:
        case "column":
            return Annotated[str | None, option(COLUMNS, declared.help)]
        case "columns":
            return Annotated[list[str] | None, option(COLUMNS, declared.help)]
        case "switch":
            return Annotated[bool | None, option(READING, declared.help)]
        case "text":
            return Annotated[str | None, option(READING, declared.help)]
        case "file":
            return Annotated[Path | None, option(READING, declared.help)]
        case "label":
            return Annotated[str | None, option(LABELS, declared.help)]
        case "labels":
            return Annotated[list[str] | None, option(LABELS, declared.help, allow_leading_hyphen=True)]
    return Annotated[in_python | None, option(READING, declared.help)]
