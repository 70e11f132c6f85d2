"""SB3's algorithms, set up for poker: its defaults, a discount of 0.99 and no entropy bonus, are wrong for it."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.logger import Logger
from torch import nn

from omaha_env.sb3 import OmahaVecEnv
from omaha_experiments.config.train import TrainSection

_SESSION_DISCOUNT = 0.97
_REPLAY_DECISIONS = 200_000
_LOSSES = {
    "learning_rate": ("train/learning_rate", 1),
    "entropy": ("train/entropy_loss", -1),
    "approx_kl": ("train/approx_kl", 1),
    "value_loss": ("train/value_loss", 1),
    "explained_variance": ("train/explained_variance", 1),
}


class _Times(nn.Module):
    def __init__(self, factor: float) -> None:
        super().__init__()
        self.factor = factor

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values * self.factor


def _dqn(settings: TrainSection, done: Callable[[], float], **common: Any) -> Any:
    rollout = settings.tables * settings.rollout
    model = DQN(
        buffer_size=max(min(_REPLAY_DECISIONS, settings.decisions), rollout),
        learning_starts=0,
        batch_size=settings.batch_size,
        train_freq=settings.rollout,
        gradient_steps=math.ceil(settings.epochs * rollout / settings.batch_size),
        target_update_interval=rollout,
        **common,
    )
    model.exploration_schedule = lambda _: max(1 - 4 * done(), 0.05)
    model.exploration_rate = 1.0
    return model


def make_model(env: OmahaVecEnv, settings: TrainSection, seed: int, done: Callable[[], float]) -> Any:
    """`done` gives the share of the budget that is spent."""
    common: dict[str, Any] = {
        "policy": "MlpPolicy",
        "env": env,
        "learning_rate": lambda _: settings.learning_rate * (1 - 0.9 * done()),
        "gamma": settings.discount or (1.0 if env.rules.session is None else _SESSION_DISCOUNT),
        "policy_kwargs": {"net_arch": settings.widths, "activation_fn": nn.ReLU},
        "seed": seed,
        "device": settings.device,
    }
    # The critic works in typical pots, which suits a network, while rewards and returns stay in big blinds.
    scale = 4.0 if env.rules.betting == "limit" else 16.0
    on_policy: dict[str, Any] = common | {"n_steps": settings.rollout, "gae_lambda": settings.gae_lambda}
    on_policy |= {"ent_coef": settings.entropy, "vf_coef": 0.5 / scale**2}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "You have specified a mini-batch size")
        if settings.algorithm == "dqn":
            model = _dqn(settings, done, **common)
        elif settings.algorithm == "a2c":
            model = A2C(normalize_advantage=True, use_rms_prop=False, **on_policy)
        else:
            ppo = PPO if settings.algorithm == "ppo" else MaskablePPO
            batch_size = _even_batch(settings.tables * settings.rollout, settings.batch_size)
            model = ppo(batch_size=batch_size, n_epochs=settings.epochs, clip_range=settings.clip, **on_policy)
    if settings.algorithm != "dqn":
        model.policy.value_net = nn.Sequential(model.policy.value_net, _Times(scale))
    model.set_logger(Logger(None, []))
    return model


def _even_batch(rollout: int, wanted: int) -> int:
    """A last batch of one decision has no spread to normalise advantages by, and would fill the weights with NaN."""
    while rollout % wanted == 1:
        wanted += 1
    return wanted


def read_losses(model: Any) -> dict[str, float]:
    logged = model.logger.name_to_value
    losses = {name: sign * float(logged[key]) for name, (key, sign) in _LOSSES.items() if key in logged}
    return losses | ({"value_loss": float(logged["train/loss"])} if isinstance(model, DQN) else {})
