"""Agents that play from a torch network. Importing this module loads torch."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from omaha_agents.networks.largest_bet import overbets
from omaha_env import Actions, Hand, Rules, View, encode, sample_moves
from omaha_env.encodings import Encoding, encoder_for
from omaha_env.game import BetSizes, check_bet_sizes, check_rules
from omaha_env.plumbing import brief, flag, one_of


class NetworkAgent:
    """A network from observations to a score for each action. It brings its encoding and bet sizes to any table.

    With a `largest_bet` it never bets or raises by more than that many pots.
    """

    other_games: tuple[Rules, ...] = ()
    largest_bet: float | None = None

    def __init__(
        self,
        network: nn.Module,
        encoding: Encoding,
        bet_sizes: BetSizes,
        rules: Rules | None = None,
        greedy: bool = False,
        illegal: str = "raise",
        other_games: Sequence[Rules] = (),
        largest_bet: float | None = None,
    ) -> None:
        if not isinstance(network, nn.Module):
            raise ValueError(f"Expected a torch.nn.Module from observations to action scores, not {brief(network)}.")
        try:
            self.network = copy.deepcopy(network).cpu().eval().requires_grad_(False)  # while the original trains on
        except (TypeError, RuntimeError) as error:
            raise ValueError(
                f"The network cannot be saved: {error}. Keep open files, locks and its own outputs out of it."
            ) from error
        self.encoding = encoding if callable(encoding) else encoder_for(encoding, rules).encoding
        self.bet_sizes = check_bet_sizes(bet_sizes)
        self.rules = None if rules is None else check_rules(rules)
        self.other_games = tuple(map(check_rules, other_games))  # that it was trained on as well
        self.greedy, self.nearest = (
            flag(greedy, "greedy"),
            one_of(illegal, ("raise", "nearest"), "illegal") == "nearest",
        )
        if largest_bet is not None and not (isinstance(largest_bet, int | float) and largest_bet >= 1):
            raise ValueError(f"largest_bet must be a number of pots from 1 up, not {brief(largest_bet)}.")
        self.largest_bet = largest_bet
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
        """The move of each action, and its probability. A masked action repeats a legal move, with probability 0."""
        mask, moves = self.actions.mask_and_moves(view)
        mask[:, 1] = True  # so that a finished table, where nothing is legal, has an answer too
        scores = self._scores(view).float().numpy().astype(np.float64)
        if not self.nearest:
            scores[~mask] = -np.inf
        if self.largest_bet is not None:
            scores[overbets(view, moves, self.largest_bet)] = -np.inf
        best = scores.max(1, keepdims=True)
        if not np.isfinite(best).all():
            raise ValueError("The network's scores are not finite numbers: its training may have diverged.")
        if self.greedy:
            return np.take_along_axis(moves, scores.argmax(1)[:, None], 1), np.ones((len(view), 1))
        probs = np.exp(scores - best)
        return moves, probs / probs.sum(1, keepdims=True)

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        """A move drawn from `probabilities` for each row."""
        return sample_moves(*self.probabilities(view), rng)
