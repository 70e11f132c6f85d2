"""The policy-gradient learner at Omaha tables, as a run drives it."""

from typing import Any

import torch
from torch import nn

from omaha_agents.network import AsFloats, NetworkAgent
from omaha_env import Rules
from omaha_env.checks import seed_key
from omaha_env.dealer import STATE_LAYOUT
from omaha_env.encodings import built_in
from omaha_env.engine.face_up import HIDDEN_SIZE
from omaha_experiments.config.schema import TrainSection
from omaha_experiments.training.checkpoints import Tensors, load_moments, moments_of, prefixed, under
from omaha_experiments.training.face_up_tables import FaceUpTables
from omaha_experiments.training.head_start import give_head_start
from omaha_experiments.training.policy_gradient import PolicyGradient


class EverySeat:
    """It has the methods of `SelfPlay`. The agent is the average of the weights."""

    def __init__(self, rules: Rules, settings: TrainSection, seed: int, resuming: bool = False) -> None:
        self.settings, self._seed = settings, seed
        games, actions = settings.games_from(rules), settings.actions_for(rules)
        count = max(settings.tables // len(games), 1)
        self.games = [
            FaceUpTables(game, count, seed_key(seed, f"game {index}"), settings.encoding, actions, settings.remove_luck)
            for index, game in enumerate(games)
        ]
        sizes = (built_in(settings.encoding).shape[0], HIDDEN_SIZE, len(actions))
        self.learner = learner = PolicyGradient(sizes, settings, seed_key(seed, "training"))
        if settings.start is not None and not resuming:
            give_head_start(learner.policy, rules, settings)
            learner.average.load_state_dict(learner.policy.state_dict())

    @property
    def decisions(self) -> int:
        return self.learner.decisions

    def agent(self) -> NetworkAgent:
        network = nn.Sequential(AsFloats(), self.learner.average)
        first, *others = dict.fromkeys(game.dealer.rules for game in self.games)
        return NetworkAgent(network, self.settings.encoding, self.settings.bet_sizes, first, other_games=others)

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
            tensors[f"tables.{index}"] = torch.from_numpy(game.dealer.states.view("uint8"))
        counts = {"decisions": learner.decisions, "updates": learner.updates}
        return tensors, counts | {"random": learner.rng.bit_generator.state, "layout": STATE_LAYOUT}

    def restore(self, tensors: Tensors, data: dict[str, Any]) -> None:
        learner = self.learner
        self._networks().load_state_dict(under("networks.", tensors))
        for index, optimizer in enumerate(learner.optimizers):
            load_moments(optimizer, under(f"optimizer.{index}.", tensors))
        learner.decisions, learner.updates = data["decisions"], data["updates"]
        learner.rng.bit_generator.state = data["random"]
        for index, game in enumerate(self.games):
            if data["layout"] == STATE_LAYOUT:
                game.dealer.states.view("uint8")[:] = tensors[f"tables.{index}"].numpy()
            else:  # another release's tables: deal new hands, and not those of the start again
                game.dealer.reseed(seed_key(self._seed, f"game {index} from {learner.decisions}"))
