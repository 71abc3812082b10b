"""The examples in the manual and in docstrings run, and print what they show."""

import doctest
import importlib
import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import pytest

import dimcheck

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "instances" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [
    m.name for m in pkgutil.walk_packages(dimcheck.__path__, "dimcheck.") if m.name != "dimcheck.__main__"
]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(text, cli):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        program, *arguments = shlex.split(command, comments=True)
        status = re.search(r"# exit (\d+)$", command)
        run = cli(*arguments)
        assert (program, run.status) == ("dimcheck", int(status[1]) if status else 0), f"{command}\n{run.err}"
        if expected.strip():
            assert doctest.OutputChecker().check_output(expected, run.out, FLAGS), f"{command}\n{run.out}"


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text())], ids=lambda page: page.stem
)
def test_the_examples_of_a_page(page, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "instances", tmp_path / "instances")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    for language, title, text in BLOCK.findall(page.read_text()):
        if title:
            Path(title).write_text(text)
            importlib.invalidate_caches()
        elif language == "console":
            run_console(text, cli)
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            report = []
            result = doctest.DocTestRunner(optionflags=FLAGS).run(
                example, out=report.append, clear_globs=False
            )
            assert not result.failed, "".join(report)
            names = example.globs


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", BLOCK.sub("", page.read_text())):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_examples_in_docstrings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = [doctest.testmod(importlib.import_module(name), optionflags=FLAGS) for name in MODULES]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)
