import json

import pytest

from offdiag.cli.main import run


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, exactly as given."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def reported(capsys):
    """The JSON that a command prints."""

    def report(*arguments):
        status = run([*map(str, arguments), "--format", "json", "--no-intervals"])
        printed = capsys.readouterr()
        assert (status, printed.err) == (0, "")
        return json.loads(printed.out)

    return report


@pytest.fixture
def refused(capsys):
    """The one line with which a command turns its input down."""

    def refuse(*arguments):
        status = run(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert (status, printed.out, printed.err.count("\n")) == (2, "", 1)
        return printed.err

    return refuse


@pytest.fixture
def ran(capsys):
    """A command's exit status, its standard output and its standard error."""
    return lambda *arguments: (run(list(map(str, arguments))), *capsys.readouterr())
