"""Finds an agent from what a user types."""

import inspect
import os
import re
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from omaha_agents.baselines.equity import EquityAgent
from omaha_agents.baselines.rules import RulesAgent
from omaha_agents.baselines.simple import CallAgent, RaiseAgent
from omaha_agents.champion import Champion, ChampionV0
from omaha_agents.folders import load_agent
from omaha_agents.functions import from_function
from omaha_agents.search.agent import with_search
from omaha_agents.trust import is_trusted
from omaha_env import Agent
from omaha_env.game import RandomAgent, check_agent
from omaha_env.plumbing import brief, defined_in, import_named, names_code, suggest

BUILT_IN: dict[str, Callable[[], Agent]] = {
    "random": RandomAgent,
    "call": CallAgent,
    "raise": RaiseAgent,
    "rules": RulesAgent,
    "equity": EquityAgent,
    "champion": Champion,
    "champion-v0": ChampionV0,
    "champion-v1": Champion,
}
_WITH_SEARCH = re.compile(r"(.+?) ?\+ ?search\s*", re.IGNORECASE)


def agent_folder(path: Path) -> Path | None:
    """The folder with the agent's files, given that folder or its run's."""
    return next((folder for folder in (path, path / "agent") if os.path.isfile(folder / "agent.json")), None)  # noqa: PTH113 (never raises)


def without_search(spec: Any) -> tuple[Any, str]:
    """What `AGENT+search` is made from, and that ending or nothing. A path that exists is never taken apart."""
    found = _WITH_SEARCH.fullmatch(os.fspath(spec)) if isinstance(spec, str | os.PathLike) else None
    return (spec, "") if found is None or os.path.exists(spec) else (found[1], "+search")  # noqa: PTH110 (never raises)


def _only_agent(module: ModuleType, spec: str) -> Any:
    """What a file offers when no name is given: `agent`, its one agent class, or a function `decide`."""
    own = defined_in(module)
    classes = {name: value for name, value in own.items() if inspect.isclass(value) and hasattr(value, "act")}
    leaves = [kind for kind in classes.values() if not any(kind in other.__mro__[1:] for other in classes.values())]
    if hasattr(getattr(module, "agent", None), "act"):
        return module.agent
    if len(leaves) > 1:
        raise ValueError(
            f"{spec} defines several agents ({', '.join(classes)}): name one, as in {spec}:{min(classes)}."
        )
    if not leaves and "decide" not in own:
        raise ValueError(f"{spec} must define a class with act(view, rng), a function decide(decision), or `agent`.")
    return leaves[0] if leaves else own["decide"]


def _from_code(spec: str) -> Agent:
    module, named = import_named(spec)
    found = _only_agent(module, spec) if named is None else named
    if inspect.isfunction(found) and len(inspect.signature(found).parameters) == 1:
        return from_function(found)
    if not inspect.isclass(found):
        return check_agent(found)
    if not hasattr(found, "act"):  # so that a name cannot make just any object
        raise ValueError(f"{spec} is not an agent: it has no act(view, rng) method.")
    try:
        return check_agent(found())
    except (Exception, SystemExit) as error:
        raise ValueError(f"Making {spec} with no arguments failed with {type(error).__name__}: {error}") from error


def load(spec: str | os.PathLike[str], *, trust_code: bool = False) -> Agent:
    """An agent from a built-in name, a run or agent folder, "my_package.bots:MyBot", or "bot.py[:MyBot]".

    A built-in name wins over a folder of that name, and "./" forces the folder. The last two forms run code, and a
    folder that needs its author's code opens only with `trust_code`. "+search" after any of them adds search.
    """
    if not isinstance(spec, str | os.PathLike):
        raise ValueError(f"load takes a name or a path, not {brief(spec)}.")
    blueprint, search = without_search(spec)
    if search:
        return with_search(load(blueprint, trust_code=trust_code))
    text = os.fspath(spec).strip()
    if isinstance(spec, str) and text.lower() in BUILT_IN:
        return BUILT_IN[text.lower()]()
    path = Path(text).expanduser()
    if text and (folder := agent_folder(path)):
        return load_agent(folder, is_trusted(trust_code))
    if names_code(text):
        return _from_code(text)
    if path.suffix.lower() == ".zip":
        raise ValueError(
            f"{text} looks like an SB3 file, and opening one runs the code in it. If you trust it, load it with SB3, "
            "then pass the model to omaha_agents.from_sb3 and the result to omaha_agents.save."
        )
    if text and os.path.isdir(path):  # noqa: PTH112 (never raises)
        raise ValueError(f"{text} holds no agent: it has neither agent.json nor agent/agent.json.")
    raise ValueError(
        f"There is no agent {brief(text)}. {suggest(text, BUILT_IN)} "
        "An agent can also be a run or agent folder, 'bot.py[:MyBot]' or 'my_package.bots:MyBot', "
        "and may end in '+search'."
    )
