"""A little of everything that leans on torch or typer. `make test-oldest` runs it on the oldest that are declared."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.version import Version

import omaha_agents
from omaha_env import Hand, Rules
from omaha_experiments import run
from tests.experiments.support import TINY

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("command", ["run", "tournament", "exploit", "profile", "advise", "review", "replay", "equity"])
def test_a_missing_argument_is_called_missing(command, omaha):
    done = omaha(command)
    assert done.status == 2 and "Missing argument" in done.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve AA KK", "Missing option '--board'"),
        ("tournament call rules --hands x", "'x' is not a whole number"),
        ("tournament call rules --hands 20.000", "could mean 20 or 20000"),
    ],
)
def test_a_flags_mistake_is_named(arguments, message, omaha):
    done = omaha(*arguments.split())
    assert done.status == 2 and message in done.err


@pytest.mark.parametrize(
    "changes",
    [
        {"algorithm": "regularised-pg"},
        {"algorithm": "regularised-pg", "encoding": "tokens", "network": "transformer"},
        {"algorithm": "maskable-ppo"},
        {"algorithm": "nfsp"},
    ],
)
def test_each_kind_of_trainer_leaves_an_agent_that_plays(changes, tmp_path, monkeypatch):
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())
    train = {"decisions": 2048, "tables": 32, "evaluation": False} | changes
    run({"rules": TINY["rules"], "train": train}, tmp_path)
    _, probs = omaha_agents.load(tmp_path).probabilities(Hand(Rules("limit"), seed=0).view())
    assert probs.sum() == pytest.approx(1)


def test_the_oldest_versions_that_are_tested_are_those_declared():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    floors = {
        own.name: limit.version
        for own in map(Requirement, declared)
        for limit in own.specifier
        if limit.operator == ">="
    }
    pins = dict(line.split("==") for line in (ROOT / "constraints-oldest.txt").read_text().splitlines()[1:])
    assert {"torch", "typer"} <= set(pins)
    assert {name: Version(pin.removesuffix(".*")) for name, pin in pins.items()} == {
        name: Version(floors[name]) for name in pins
    }
