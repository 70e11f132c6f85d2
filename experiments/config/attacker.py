"""How the best response of an attack is trained."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from omaha_env.plumbing import brief, suggest
from omaha_experiments.config.algorithms import POLICY_GRADIENT
from omaha_experiments.config.train import TrainSection

TARGET = "target"
KEYS = (
    *("network", "network_options", "encoding", "bet_sizes", "critic", "tables", "rollout", "batch_size", "epochs"),
    *("learning_rate", "entropy", "last_entropy", "gae_lambda", "pull", "exploration", "remove_luck", "sample_share"),
    *("precision", "threads", "device"),
)
# It starts from a sound player, whose leaks are faint beside the luck of a hand, so it takes small and careful steps.
DEFAULTS: dict[str, Any] = {
    "learning_rate": 0.003,
    "batch_size": 4096,
    "entropy": 0.02,
    "pull": 0.05,
    "exploration": 0.02,
    "gae_lambda": 0.85,
}


def attacker_settings(changes: Mapping[str, Any]) -> TrainSection:
    for key in changes:
        if key not in KEYS:
            raise ValueError(f"{brief(key)} is not a setting of a best response's training. {suggest(key, KEYS)}")
    try:
        return TrainSection(**DEFAULTS | dict(changes), algorithm=POLICY_GRADIENT, opponents={TARGET: 1}, start=TARGET)
    except ValidationError as failure:
        error = failure.errors()[0]
        where = ".".join(map(str, error["loc"][:1])) or "the settings"
        raise ValueError(f"In {where} of the best response: {error['msg'].removeprefix('Value error, ')}") from None


def check_attacker(changes: Any, bet_sizes: object) -> None:
    if not isinstance(changes, Mapping):
        raise ValueError(f"train must be a dictionary, such as {{'learning_rate': 0.002}}, not {brief(changes)}.")
    if bet_sizes is not None and "bet_sizes" in changes:
        raise ValueError("bet_sizes holds every attack to one menu, so the best response cannot have its own too.")
    attacker_settings(changes)
