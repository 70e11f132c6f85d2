"""The packages use each other only by public names, and the reference page lists them all."""

import ast
import importlib
import pickle
import tomllib
from pathlib import Path

import pytest

from omaha_env import CashSession, Rules
from scripts.python_reference import MODULES, PAGE, page

ROOT = Path(__file__).parent.parent
FOLDERS = {"omaha_env": "omaha_env", "agents": "omaha_agents", "experiments": "omaha_experiments"}


@pytest.mark.parametrize("folder", ["agents", "experiments"])
def test_only_public_names_cross_packages(folder):
    others = {name for name in FOLDERS.values() if name != FOLDERS[folder]}
    imports = [
        (node.module, alias.name)
        for source in (ROOT / folder).rglob("*.py")
        for node in ast.walk(ast.parse(source.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] in others
        for alias in node.names
    ]
    assert imports and {module for module, _ in imports} <= {*MODULES, "omaha_env.plumbing"}
    assert [(module, name) for module, name in imports if name not in importlib.import_module(module).__all__] == []


def test_the_reference_is_current():
    assert PAGE.read_text("utf-8") == page(), "Run python -m scripts.python_reference"


def test_every_package_is_installed():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    for folder, name in FOLDERS.items():
        for marker in (ROOT / folder).rglob("__init__.py"):
            assert ".".join((name, *marker.parent.relative_to(ROOT / folder).parts)) in listed


@pytest.mark.parametrize("entry", ["aec:env", "single_agent:SingleAgentEnv", "vector:OmahaVectorEnv", "tables:Step"])
def test_released_entry_points_and_modules_still_import(entry):
    module, name = entry.split(":")
    assert getattr(importlib.import_module(f"omaha_env.{module}"), name).__name__ == name


def test_rules_pickled_by_the_first_release_open():
    stored = ROOT / "tests" / "experiments" / "stored" / "ead4580" / "rules.pickle"
    assert pickle.loads(stored.read_bytes()) == Rules("limit", session=CashSession(5))
