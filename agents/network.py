"""Agents that play from a torch network. Importing this module loads torch."""

import copy
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from omaha_env import Actions, Hand, Rules, View, encode
from omaha_env.actions import DEFAULT_BET_SIZES, BetSizes, check_bet_sizes, is_nearest
from omaha_env.agent import sample_moves
from omaha_env.checks import brief, flag
from omaha_env.encodings import Encoding, built_in
from omaha_env.rules import check_rules


class NetworkAgent:
    """A network from observations to a score for each action. It brings its encoding and bet sizes to any table."""

    other_games: tuple[Rules, ...] = ()

    def __init__(
        self,
        network: nn.Module,
        encoding: Encoding,
        bet_sizes: BetSizes,
        rules: Rules | None = None,
        greedy: bool = False,
        illegal: str = "raise",
        other_games: Sequence[Rules] = (),
    ) -> None:
        if not isinstance(network, nn.Module):
            raise ValueError(f"Expected a torch.nn.Module from observations to action scores, not {brief(network)}.")
        self.network = copy.deepcopy(network).cpu().eval().requires_grad_(False)  # frozen while the original trains on
        self.encoding = encoding if callable(encoding) else built_in(encoding).name
        self.bet_sizes = check_bet_sizes(bet_sizes)
        self.rules = None if rules is None else check_rules(rules)
        self.other_games = tuple(map(check_rules, other_games))  # that it was trained on as well
        self.greedy, self.nearest = flag(greedy, "greedy"), is_nearest(illegal)
        self.actions = self._fit_actions()

    def _fit_actions(self) -> Actions:
        """The actions that the network's outputs stand for."""
        view = Hand(self.rules or Rules(), seed=0).view(0)
        try:
            scores = self._scores(view)
        except (RuntimeError, TypeError, AttributeError) as error:
            sample = encode(view, self.encoding)[0]
            raise ValueError(
                f"The network cannot turn {brief(self.encoding)} observations, {sample.dtype} of the shape "
                f"{sample.shape}, into one tensor. Give the encoding that it was trained with. ({error})"
            ) from error
        count = scores.shape[-1]
        if count == 3:
            actions = Actions(Rules("limit"))
        else:
            actions = Actions(Rules(stack=max(count - 2, 1) if self.bet_sizes == "exact" else None), self.bet_sizes)
        if tuple(scores.shape) != (1, len(actions)):
            raise ValueError(
                f"For one decision the network returns the shape {tuple(scores.shape)}, but bet_sizes={self.bet_sizes} "
                f"has {len(actions)} actions, and limit has 3. Give the bet sizes that it was trained with."
            )
        return actions

    def _scores(self, view: View) -> torch.Tensor:
        with torch.inference_mode():
            return self.network(torch.from_numpy(np.ascontiguousarray(encode(view, self.encoding))))

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        mask, moves = self.actions._list(view, len(self.actions))
        scores = self._scores(view).numpy().astype(np.float64)
        if not self.nearest:
            scores[~mask] = -np.inf
        best = scores.max(1, keepdims=True)
        if not np.isfinite(best).all():
            raise ValueError("The network's scores are not finite numbers: its training may have diverged.")
        if self.greedy:
            return np.take_along_axis(moves, scores.argmax(1)[:, None], 1), np.ones((len(view), 1))
        probs = np.exp(scores - best)
        return moves, probs / probs.sum(1, keepdims=True)

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        return sample_moves(*self.probabilities(view), rng)


class AsFloats(nn.Module):
    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations.float()


class Normalize(nn.Module):
    """What SB3's `VecNormalize` does to observations."""

    mean: torch.Tensor
    deviation: torch.Tensor
    clip: torch.Tensor

    def __init__(self, mean: Any, deviation: Any, clip: Any) -> None:
        super().__init__()
        for name, values in (("mean", mean), ("deviation", deviation), ("clip", clip)):
            self.register_buffer(name, torch.as_tensor(values, dtype=torch.float32).clone())

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return ((observations - self.mean) / self.deviation).clamp(-self.clip, self.clip)


def sb3_network(model: Any) -> nn.Sequential:
    """The layers of an SB3 model that lead to its actions, not copied."""
    policy = getattr(model, "policy", model)
    if hasattr(getattr(policy, "q_net", None), "q_net"):
        reader, layers = policy.q_net.features_extractor, list(policy.q_net.q_net)
    elif hasattr(policy, "mlp_extractor") and not hasattr(policy, "lstm_actor"):
        reader, layers = policy.pi_features_extractor, [*policy.mlp_extractor.policy_net, policy.action_net]
    else:
        raise ValueError(f"from_sb3 takes a MaskablePPO, PPO, A2C or DQN model, not {brief(model)}.")
    scaler = model.get_vec_normalize_env() if hasattr(model, "get_vec_normalize_env") else None
    start: list[nn.Module] = [AsFloats()]
    if scaler is not None and scaler.norm_obs:
        start.append(Normalize(scaler.obs_rms.mean, np.sqrt(scaler.obs_rms.var + scaler.epsilon), scaler.clip_obs))
    return nn.Sequential(*start, nn.Flatten() if type(reader).__name__ == "FlattenExtractor" else reader, *layers)


def _trained_with(model: Any) -> dict[str, Any]:
    """The settings of the model's environment, if it has one of ours that is still open."""
    env = getattr(model, "env", None)
    if env is None or getattr(env.unwrapped, "closed", False) or not all(map(env.has_attr, ("actions", "encoding"))):
        return {}
    actions = env.get_attr("actions", 0)[0]
    return {"encoding": env.get_attr("encoding", 0)[0], "bet_sizes": actions.bet_sizes, "rules": actions.rules}


def _agreed(name: str, given: Any, known: dict[str, Any], default: Any, tidy: Callable[[Any], Any]) -> Any:
    if given is None:
        return known.get(name, default)
    if name in known and not callable(given) and not callable(known[name]) and tidy(given) != tidy(known[name]):
        raise ValueError(f"The model's environment has {name}={brief(known[name])}, not {brief(given)}.")
    return given


def sb3_agent(
    model: Any, encoding: Encoding | None, bet_sizes: BetSizes | None, rules: Rules | None, greedy: bool | None
) -> NetworkAgent:
    network, policy, known = sb3_network(model), getattr(model, "policy", model), _trained_with(model)
    if "rules" in known and known["rules"].betting == "limit":  # where sizes mean nothing
        del known["bet_sizes"]
    observed = _agreed("encoding", encoding, known, "cards", built_in)
    sizes = _agreed("bet_sizes", bet_sizes, known, DEFAULT_BET_SIZES, check_bet_sizes)
    # A model that knows no masks learned with its illegal actions turned into the nearest legal ones.
    illegal = "raise" if type(getattr(policy, "action_dist", None)).__name__.startswith("Maskable") else "nearest"
    greedy = hasattr(policy, "q_net") if greedy is None else greedy
    return NetworkAgent(network, observed, sizes, rules or known.get("rules"), greedy, illegal)
