"""A report as one HTML page that needs nothing else, or as a fragment for a notebook."""

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from offdiag.render import palette
from offdiag.render.document import Document, Only, Table, printable
from offdiag.render.figures import Grid, View
from offdiag.render.page import geometry

_NOTEBOOK_ROWS = 12
_MODULES = ("dom", "view", "grid", "listing", "cells", "atlas", "opening", "threshold", "main")


def _printable(value: Any) -> Any:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _kind(block: object) -> str:
    return type(block).__name__


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"geometry": geometry, "kind": _kind}
    environment.filters["kind"] = _kind
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def _source(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _script() -> str:
    """The modules as one, since a page loads nothing. Their names at the top level are all different."""
    joined = "".join(_source(f"script/{module}.js") for module in _MODULES)
    return re.sub(r"^import .*\n|^export ", "", joined, flags=re.MULTILINE)


def _colours(ramps: tuple[tuple[str, ...], ...]) -> str:
    """The colours as CSS classes, since the page's policy allows no style attribute."""
    return "".join(
        f".offdiag .{side}{step}{{background:{colour};color:{ink}}}"
        for side, ramp in zip("gb", ramps, strict=True)
        for step, (colour, ink) in enumerate(palette.shades(ramp, geometry.SHADES))
    )


def _figure_style() -> str:
    series = "".join(f".offdiag .s{place}{{--series:{colour}}}" for place, colour in enumerate(palette.SERIES))
    return series + _source("figures.css") + _colours(palette.LIGHT)


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def render(document: Document) -> str:
    dark = f"@media screen and (prefers-color-scheme: dark){{{_colours(palette.DARK)}}}"
    fits = "".join(f".fit{tenths} table{{zoom:.{tenths}}}" for tenths in range(1, 10))
    style, script = _figure_style() + dark + _source("page.css") + f"@media print{{{fits}}}", _script()
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    sections = [(section, section.page_blocks()) for section in document.sections]
    return (
        _templates()
        .get_template("page.html")
        .render(
            title=document.title,
            findings=[block for section, blocks in sections if section.leads for block in blocks],
            sections=[(s.heading or s.title, blocks) for s, blocks in sections if blocks and not s.leads],
            policy=policy,
            style=Markup(style),
            script=Markup(script),
        )
    )


def fragment(document: Document, kind: str | None) -> str:
    """The findings, with one matrix or else one table. It has no script, and its style reaches nothing else."""
    told = (block for section in document.sections if section.leads for block in section.page_blocks())
    findings = [
        each.block if isinstance(each, Only) else each
        for each in told
        if getattr(each, "when", "given") in ("given", "start")
    ]
    makers = document.figures
    shown: Any = makers[kind or next(iter(makers))](View(most=_NOTEBOOK_ROWS)) if makers else None
    if shown is None or not (kind or isinstance(shown, Grid)):
        tables = (block for section in document.sections for block in section.blocks if isinstance(block, Table))
        shown = next(tables, None)
    if isinstance(shown, Table):
        shown = Table(shown.header, shown.rows, shown.align)
    template = _templates().get_template("notebook.html")
    return template.render(title=document.title, findings=findings[:3], shown=shown, style=Markup(_figure_style()))
