"""Every Python example in the docs and in docstrings runs."""

import doctest
import importlib
import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if "```python" in page.read_text("utf-8")
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_in_the_docs(page, tmp_path, monkeypatch):
    """The blocks of a page run in order and share their names. Some are doctests, and some are files."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for block in re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE):
        if named := re.match(r"# (\w+\.py)\n", block):
            Path(named[1]).write_text(block, "utf-8")
        if block.startswith(">>>"):
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
            names = test.globs
        else:
            exec(compile(block, str(page), "exec"), names)


def test_examples_in_docstrings():
    results = []
    for name in ("omaha_env", "omaha_agents", "omaha_experiments"):
        for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
            results.append(doctest.testmod(importlib.import_module(module.name)))
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0
