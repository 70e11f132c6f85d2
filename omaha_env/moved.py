"""Programs, stored Gymnasium specs and pickled `Rules` may name the modules in which public names were released."""

import importlib
import sys

_MOVED = {
    **{name: f"game.{name}" for name in ("actions", "agent", "cards", "hand", "moves", "results", "rules", "view")},
    "aec": "envs.aec",
    "evaluation": "analysis.ranking",
    "odds": "analysis.equities",
    "single_agent": "envs.gymnasium_env",
    "tables": "batch.tables",
    "vector": "envs.gymnasium_vector",
}


def keep_old_paths() -> None:
    for old, new in _MOVED.items():
        module = sys.modules[f"omaha_env.{old}"] = importlib.import_module(f"omaha_env.{new}")
        setattr(sys.modules["omaha_env"], old, module)
