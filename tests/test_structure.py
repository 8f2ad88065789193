"""The source has no import cycles, and exports every type that it returns."""

import ast
import graphlib
import inspect
import re
import typing
from pathlib import Path

import mypy.api

import offdiag as od

SOURCE = Path(od.__file__).parent
MODULES = {
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}


def imported_by(path):
    """Imports inside functions and for type checkers count too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (
                name if (name := f"{node.module}.{each.name}") in MODULES else node.module for each in node.names
            )
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


def test_no_import_cycles():
    graph = {name: set(imported_by(path)) & MODULES.keys() for name, path in MODULES.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES)


def types_in(hint):
    yield from [hint] if inspect.isclass(hint) else ()
    for part in filter(None, (typing.get_origin(hint), *typing.get_args(hint))):
        yield from types_in(part)


def test_every_type_that_is_returned_is_exported():
    public = [getattr(od, name) for name in od.__all__]
    returned = set()
    # Metrics and their statistics also have members that only the built-in formulas use.
    for kind in set(filter(inspect.isclass, public)) - {od.Metric, od.Matrix}:
        members = (inspect.getattr_static(kind, name) for name in dir(kind) if not name.startswith("_"))
        for member in members:
            function = (
                getattr(member, "__func__", None) or getattr(member, "fget", None) or getattr(member, "func", member)
            )
            if inspect.isfunction(function) and (hint := function.__annotations__.get("return")):
                names = re.findall(r"\w+", hint) if isinstance(hint, str) else ()
                returned |= {*types_in(hint), *(function.__globals__.get(name) for name in names)}
    ours = {each for each in returned if inspect.isclass(each) and each.__module__.startswith("offdiag")}
    assert od.Estimate in ours
    assert {each.__name__ for each in ours if each not in public} == set()


def test_a_type_checker_sees_every_option_and_result(tmp_path):
    usage = Path(__file__).parent / "typed_usage.py"
    printed, _, status = mypy.api.run(["--strict", "--follow-imports=silent", f"--cache-dir={tmp_path}", str(usage)])
    assert status == 0, printed
