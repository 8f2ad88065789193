"""The commands as one program: exit codes, and one message in place of a traceback."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Literal

from cyclopts import App, CycloptsError, Parameter

import offdiag as od
from offdiag.cli import commands
from offdiag.cli.options import warn
from offdiag.cli.statuses import BAD_INPUT, CLOSED_PIPE, INTERRUPTED
from offdiag.writing import Batch, together

app = App(
    name="offdiag",
    help="What your classifier or clustering gets wrong, how sure you can be, and what to do about it.",
    help_epilogue="Exit status: 0 is success, 1 a failed --require, 2 bad input.",
    help_format="plaintext",
    version=lambda: od.__version__,
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
)


def load_commands(typed: str = "") -> None:
    """The one that was typed, or else all. Each takes several milliseconds."""
    for name in [typed] if typed in commands.NAMES else commands.NAMES:
        if name not in app:
            function = name.replace("-", "_")
            app.command(getattr(import_module(f"{commands.__name__}.{function}"), function))


@app.command
def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
    """Print a script that completes commands and options, as in: source <(offdiag completion bash)."""
    print(app.generate_completion(shell=shell))


def run(arguments: Sequence[str], batch: Batch | None = None) -> int:
    """Run one command line, and return its exit status. Its files appear only once all else has succeeded."""
    load_commands(arguments[0] if arguments else "")
    batch = batch or Batch()
    try:
        with together(batch):
            status = app(list(arguments), exit_on_error=False, print_error=False)
            sys.stdout.flush()
    except BrokenPipeError:
        if batch.drafts:
            warn(f"The output was closed before its end, so {batch.drafts[0][1].name} was not written.")
        return CLOSED_PIPE
    except SystemExit as stop:  # Rich, which prints the help, exits with 1 on a closed pipe
        return CLOSED_PIPE if stop.code == 1 else INTERRUPTED
    except CycloptsError as error:
        error.verbose = False
        return _fail(f"{error} See offdiag --help.")
    except od.InputError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except MemoryError:
        return _fail("There is not enough memory for this input.")
    return int(status or 0)


def _fail(message: str) -> int:
    warn(message)
    return BAD_INPUT
