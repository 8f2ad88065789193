"""The manual's examples run, its links lead somewhere, and its generated pages are current."""

import doctest
import re
import runpy
import shlex
import shutil
from pathlib import Path

import matplotlib
import pytest

import offdiag as od
from offdiag.cli.main import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {}
    for language, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "pycon":
            test, complaints = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0), []
            doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, out=complaints.append, clear_globs=False)
            assert not complaints, "".join(complaints)
            names = test.globs
            continue
        for entry in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, _, expected = entry.partition("\n")
            program, *arguments = shlex.split(command)
            assert program == "offdiag"
            run(arguments)
            printed = "".join(capsys.readouterr())
            matches = doctest.OutputChecker().check_output(expected.strip(), printed.strip(), doctest.ELLIPSIS)
            assert matches, f"{command} printed:\n{printed}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"(?<!\\)\]\((?!http)([^)#]+)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == ["index.md"]


def test_generated_pages_are_current():
    """If not, run `make docs`."""

    def words(text):  # the help's boxes are drawn by libraries, whose layout and names of types may change
        return set(re.findall(r"[\w-]+", re.sub(r"\b(STR|PATH|FLOAT|INT|CHOICE|OPTIONS|ARGS|COMMAND)\b", "", text)))

    for name, text in runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["pages"]().items():
        assert words((ROOT / "docs" / name).read_text(encoding="utf-8")) == words(text), name


def test_the_gate_in_the_manual(monkeypatch):
    monkeypatch.chdir(ROOT)
    gate = re.search(r"## A gate in pytest.*?```python\n(.*?)```", (ROOT / "docs" / "tools.md").read_text(), re.DOTALL)[
        1
    ]
    exec(gate + "test_the_model()", {"od": od})
    with pytest.raises(AssertionError, match="lower end"):
        exec(gate.replace("0.9", "0.99") + "test_the_model()", {"od": od})
