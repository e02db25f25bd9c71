"""The examples in the manual and in docstrings run, and print what they show.

A page's `pycon` and `console` blocks run in order, in a folder that holds corpus.txt. `...`
stands for any text. A command may show its standard output alone, or all that a terminal would.
"""

import doctest
import importlib
import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "src").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]

BLOCK = re.compile(r"^( *)```(pycon|console)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
RUNNABLE = ("foreword", "cat", "echo", "head", "printf")
FIRST_RUN_NOTICE = re.compile(r"^Compiling for this machine.*\n", re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "corpus.txt").write_text("red fox runs\nred hen sits\nold fox sits\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)


def python_faults(test):
    report = []
    doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(
        test, out=report.append, clear_globs=False
    )
    return report


def console_faults(block):
    for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, shown = example.split("\n", 1)
        if command.split()[0] not in RUNNABLE:
            yield f"$ {command}\ncannot run as a test; put it in an sh block."
            continue
        done = subprocess.run(command, shell=True, input="", capture_output=True, encoding="utf-8")
        everything = FIRST_RUN_NOTICE.sub("", done.stderr) + done.stdout
        matches = any(
            doctest.OutputChecker().check_output(shown, printed, FLAGS)
            for printed in (done.stdout, everything)
        )
        if not matches or bool(done.returncode) != ("Error: " in shown):
            yield f"$ {command}\n{shown}but it exited with {done.returncode} after:\n{everything}"


def page_faults(text, name):
    faults, names = [], {"__name__": "__main__"}
    for match in BLOCK.finditer(text):
        indent, language, block = match.groups()
        block = re.sub(f"^{indent}", "", block, flags=re.MULTILINE)
        if language == "console":
            faults += console_faults(block)
        else:
            line = text.count("\n", 0, match.start(3))
            test = doctest.DocTestParser().get_doctest(block, names, name, name, line)
            faults += python_faults(test)
            names = test.globs
    return faults


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page):
    faults = page_faults(page.read_text("utf-8"), page.name)
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("module", MODULES)
def test_docstrings(module):
    tests = doctest.DocTestFinder().find(importlib.import_module(module))
    assert any(test.examples for test in tests)
    faults = [fault for test in tests for fault in python_faults(test)]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("language", "block"),
    [
        ("pycon", ">>> 1 + 1\n3"),
        ("console", "$ echo fox\nhen"),
        ("console", "$ foreword no-such-command"),
        ("console", "$ make demo"),
    ],
)
def test_a_wrong_example_is_caught(language, block):
    assert page_faults(f"```{language}\n{block}\n```\n", "page")
