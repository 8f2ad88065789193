"""Write the pages of the commands and the metrics from the code: `python docs/make_reference.py`."""

import io
from pathlib import Path

from rich.console import Console

import offdiag as od
from offdiag.cli import commands
from offdiag.cli.main import app, load_commands

NOTE = "`make docs` writes this page from the code."


def command_page():
    load_commands()
    parts = ["# Command reference", f"{NOTE} {app.help_epilogue}"]
    for name in (*commands.NAMES, "completion"):
        console = Console(file=io.StringIO(), width=110, color_system=None, legacy_windows=False)
        app.help_print([name], console=console)
        shown = console.file.getvalue().replace(app.help_epilogue, "").strip()
        parts.append(f"## offdiag {name}\n\n```text\n{shown}\n```")
    return "\n\n".join(parts)


def pages():
    return {"commands.md": command_page(), "metrics.md": od.explain(full=True).render("markdown")}


if __name__ == "__main__":
    for name, text in pages().items():
        (Path(__file__).parent / name).write_text(text + "\n", encoding="utf-8")
