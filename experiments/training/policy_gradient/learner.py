"""The policy-gradient learner at Omaha tables, as a run drives it."""

import math
from typing import Any

import numpy as np
import torch
from torch import nn

from omaha_agents.networks import AsFloats, NetworkAgent
from omaha_env import Luck, Rules
from omaha_env.encodings import encoder_for
from omaha_env.plumbing import seed_key
from omaha_experiments.config.schema import TrainSection
from omaha_experiments.training.checkpoints import Tensors, load_moments, moments_of, prefixed, under
from omaha_experiments.training.head_start import give_head_start
from omaha_experiments.training.policy_gradient.algorithm import PolicyGradient
from omaha_experiments.training.policy_gradient.privileged_tables import PrivilegedTables


class PolicyGradientLearner:
    """It has the methods of `SB3Learner`. The agent is the average of the weights."""

    def __init__(self, rules: Rules, settings: TrainSection, seed: int, resuming: bool = False) -> None:
        self.settings, self._seed, self._encoding = settings, seed, settings.find_encoding()
        games, actions = settings.games_from(rules), settings.actions_for(rules)
        count = max(settings.tables // len(games), 1)
        self.games = [
            PrivilegedTables(
                game, count, seed_key(seed, f"game {index}"), self._encoding, actions, settings.remove_luck
            )
            for index, game in enumerate(games)
        ]
        sizes = (math.prod(encoder_for(self._encoding, rules).shape), Luck.FEATURES, len(actions))
        self.learner = learner = PolicyGradient(sizes, settings, seed_key(seed, "training"))
        if settings.start is not None and not resuming:
            give_head_start(learner.policy, rules, settings)
            learner.average.load_state_dict(learner.policy.state_dict())

    @property
    def decisions(self) -> int:
        return self.learner.decisions

    def agent(self) -> NetworkAgent:
        network = nn.Sequential(AsFloats(), nn.Flatten(), self.learner.average)
        first, *others = dict.fromkeys(game.tables.rules for game in self.games)
        return NetworkAgent(network, self._encoding, self.settings.bet_sizes, first, other_games=others)

    def take_snapshot(self) -> None:
        """It keeps no pool."""

    def learn(self, done: float) -> dict[str, float]:
        return self.learner.learn(self.games, done)

    def _networks(self) -> nn.Module:
        return nn.ModuleDict({name: getattr(self.learner, name) for name in ("policy", "critic", "average")})

    def state(self) -> tuple[Tensors, dict[str, Any]]:
        learner, tensors = self.learner, prefixed("networks.", self._networks().state_dict())
        for index, optimizer in enumerate(learner.optimizers):
            tensors |= prefixed(f"optimizer.{index}.", moments_of(optimizer))
        for index, game in enumerate(self.games):  # between hands, so there is no history
            stored = game.tables.state_dict()
            tensors[f"tables.{index}"] = torch.from_numpy(stored["states"])
        counts = {"decisions": learner.decisions, "updates": learner.updates}
        return tensors, counts | {"random": learner.rng.bit_generator.state, "layout": stored["layout"]}

    def restore(self, tensors: Tensors, data: dict[str, Any]) -> None:
        learner = self.learner
        self._networks().load_state_dict(under("networks.", tensors))
        for index, optimizer in enumerate(learner.optimizers):
            load_moments(optimizer, under(f"optimizer.{index}.", tensors))
        learner.decisions, learner.updates = data["decisions"], data["updates"]
        learner.rng.bit_generator.state = data["random"]
        for index, game in enumerate(self.games):
            stored = {
                "states": tensors[f"tables.{index}"].numpy(),
                "histories": np.zeros((len(game.tables), 0, 4), int),
            }
            try:
                game.tables.load_state_dict(stored | {"layout": data["layout"]})
                game.dealt = True
            except ValueError:  # another release's tables: deal new hands, and not those of the start again
                game.tables.reset(seed_key(self._seed, f"game {index} from {learner.decisions}"))
