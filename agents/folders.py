"""Agent folders: `agent.json` and `weights.safetensors`. Opening one runs no code, unless it is trusted."""

import json
from pathlib import Path
from typing import Any

import safetensors
import safetensors.numpy

from omaha_agents.tabular import TabularAgent
from omaha_agents.trust import NotTrusted
from omaha_env import Rules
from omaha_env.game import STREETS
from omaha_env.plumbing import brief, read_small, whole, write_whole

FORMAT = 2  # adds built-in modules, the author's code, tables and largest_bet. What format 1 can hold is written in it
DESCRIPTION, WEIGHTS = "agent.json", "weights.safetensors"
_MAX_DESCRIPTION = 1 << 20


def write_folder(folder: Path, description: dict[str, Any], files: dict[str, bytes]) -> None:
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / name, contents)
    write_whole(folder / DESCRIPTION, json.dumps(description, indent=2) + "\n")


def save_table(agent: TabularAgent, folder: Path) -> None:
    """A strategy is named by the moves so far and those that may follow, as in `-1 20 > -1 -2 40`."""
    arrays: dict[str, Any] = dict(zip(STREETS, agent.cards, strict=True))
    for path, (moves, probs) in agent.policy.items():
        arrays[" ".join(map(str, [*path, ">", *moves]))] = probs
    description = {"format": FORMAT, "table": True, "rules": agent.rules.to_dict()}
    write_folder(folder, description, {WEIGHTS: safetensors.numpy.save(arrays)})


def _load_table(folder: Path, description: dict[str, Any]) -> TabularAgent:
    arrays, policy = safetensors.numpy.load((folder / WEIGHTS).read_bytes()), {}
    cards = [arrays.pop(street) for street in STREETS]
    for name, probs in arrays.items():
        path, moves = ([*map(int, part.split())] for part in name.split(">"))
        policy[tuple(path)] = moves, probs
    return TabularAgent(Rules().replace(**description["rules"]), cards, policy)


def load_agent(folder: Path, trust_code: bool = False) -> Any:
    try:
        description = json.loads(read_small(folder / DESCRIPTION, _MAX_DESCRIPTION))
        if whole(description["format"], "its format", 1, 10**6) > FORMAT:
            raise ValueError(f"its format is {brief(description['format'])}, and this release reads {FORMAT}: upgrade.")
        if description.get("table"):
            return _load_table(folder, description)
        from omaha_agents.networks.storage import load_network  # torch takes seconds to import

        return load_network(folder, description, trust_code)
    except NotTrusted:
        raise
    except KeyError as error:
        raise ValueError(f"The agent in {folder} cannot be opened: it has no entry {error}.") from error
    except safetensors.SafetensorError as error:
        raise ValueError(f"The agent in {folder} cannot be opened: {WEIGHTS} is damaged ({error}).") from error
    except json.JSONDecodeError as error:
        raise ValueError(f"The agent in {folder} cannot be opened: {DESCRIPTION} is not JSON ({error}).") from error
    except (ValueError, TypeError, RuntimeError, OSError) as error:
        raise ValueError(f"The agent in {folder} cannot be opened: {error}") from error
