"""Write the reference pages from the code: `python docs/make_reference.py`."""

import inspect
import io
import re
from pathlib import Path

from rich.console import Console

import offdiag as od
from offdiag.cli import commands
from offdiag.cli.main import app

NOTE = "`make docs` writes this page from the code."


def signature(function):
    parameters = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return str(inspect.Signature([p for p in parameters if p.name not in ("self", "cls")]))


def description(thing):
    """A docstring, with its arguments as a list."""
    prose, _, arguments = (inspect.getdoc(thing) or "").partition("\nArgs:\n")
    listed = re.sub(r"^    (\w+):", r"- `\1`:", arguments, flags=re.MULTILINE)
    return f"{prose}\n{re.sub(r'(?m)^ +', '  ', listed)}".strip()


def members(kind, known):
    """Each public member; one that an earlier type has too is only named."""
    shared = []
    for name in (name for name in dir(kind) if not name.startswith("_")):
        member = inspect.getattr_static(kind, name)
        function = getattr(member, "__func__", None) or getattr(member, "fget", None) or getattr(member, "func", member)
        if not getattr(function, "__module__", "").startswith("offdiag") or not inspect.getdoc(member):
            continue
        if known.setdefault(function, kind.__name__) != kind.__name__:
            shared.append(f"`{name}` (as `{known[function]}`)")
        elif callable(member) or isinstance(member, classmethod):
            yield f"### `{kind.__name__}.{name}{signature(function)}`\n\n{description(function)}"
        else:
            yield f"### `{kind.__name__}.{name}`\n\n{description(member)}"
    if shared:
        yield f"Also: {', '.join(shared)}."


def api_page():
    parts, known = ["# Python reference", f"{NOTE} Everything here is under `import offdiag as od`."], {}
    for name in sorted(od.__all__, key=lambda name: (name != "ConfusionMatrix", name)):
        thing = getattr(od, name)
        if inspect.isfunction(thing):
            parts.append(f"## `{name}{signature(thing)}`\n\n{description(thing)}")
        elif inspect.isclass(thing):
            made = signature(thing.__init__) if "\nArgs:" in (inspect.getdoc(thing) or "") else ""
            parts += [f"## `{name}{made}`\n\n{description(thing)}", *members(thing, known)]
        elif name == "catalogue":
            parts.append(f"## `{name}`\n\n{description(thing)}")
    return "\n\n".join(parts)


def command_page():
    parts = ["# Command reference", f"{NOTE} {app.help_epilogue}"]
    for name in (*(command.__name__.replace("_", "-") for command in commands.ALL), "completion"):
        console = Console(file=io.StringIO(), width=110, color_system=None, legacy_windows=False)
        app.help_print([name], console=console)
        shown = console.file.getvalue().replace(app.help_epilogue, "").strip()
        parts.append(f"## offdiag {name}\n\n```text\n{shown}\n```")
    return "\n\n".join(parts)


def pages():
    return {"api.md": api_page(), "commands.md": command_page(), "metrics.md": od.explain(full=True).render("markdown")}


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent / name).write_text(text + "\n", encoding="utf-8")
