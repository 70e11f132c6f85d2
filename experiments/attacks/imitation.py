"""The network that a best response starts from: the target's own, or one that has learned to play like it."""

import copy

import numpy as np
import torch
from torch import nn

from omaha_agents import Champion
from omaha_agents.networks import NetworkAgent
from omaha_env import Actions, Agent, Lineup, Rules, Tables, encode, sample_moves
from omaha_env.encodings import Encoding
from omaha_env.game import checked_probabilities, gives_probabilities
from omaha_experiments.training.trajectories import MASKED

_TABLES, _BATCH, _EPOCHS, _LEARNING_RATE = 2048, 512, 4, 0.004
_WANDER = 0.1  # the share of moves made at random, so that it also sees where an attacker will go
_SMOOTHING = 0.05  # keeps every action likely enough to be tried


def network_agent_of(target: Agent, rules: Rules) -> NetworkAgent | None:
    """The target's network, if it has one that can learn on in this game."""
    agent = target.network_for([rules]) if isinstance(target, Champion) else target
    if not isinstance(agent, NetworkAgent) or agent.bet_sizes == "exact":
        return None
    fits = (
        len(agent.actions) == len(Actions(rules, agent.bet_sizes))
        and next(agent.network.parameters(), None) is not None
    )
    return agent if fits else None


def trainable_copy(agent: NetworkAgent) -> nn.Module:
    return copy.deepcopy(agent.network).requires_grad_().train()


def _watch(target: Agent, actions: Actions, encoding: Encoding, decisions: int, seed: int) -> list[torch.Tensor]:
    """Observations, masks, and how likely the target is to take each action, or the one nearest to its move."""
    count, rng, seen = int(np.clip(decisions // 32, 1, _TABLES)), np.random.default_rng(seed), []
    tables, lineup = Tables(actions.rules, count, seed, None), Lineup([target], count, actions.rules.seats)
    every, lineup.seated[:], step = np.arange(count), 0, tables.reset()
    for _ in range(max(decisions // count, 1)):
        view, wanted = tables.view(), np.zeros((count, len(actions)), np.float32)
        for _, player, rows in lineup.to_act(every, step.seat):
            own = view[rows]
            if gives_probabilities(player):
                moves, probs = checked_probabilities(player, own)
            else:
                moves, probs = np.reshape(player.act(own, rng), (-1, 1)), np.ones((len(own), 1))
            for move, chance in zip(moves.T, probs.T, strict=True):
                wanted[rows, actions.from_moves(own, move)] += chance
        mask, moves = actions.mask_and_moves(view)
        even = mask / mask.sum(1, keepdims=True, dtype=np.float32)
        seen.append((encode(view, encoding), mask, wanted + _SMOOTHING * (even - wanted)))
        step = tables.play(sample_moves(moves, wanted + _WANDER * (even - wanted), rng))
    return [torch.from_numpy(np.concatenate(column)) for column in zip(*seen, strict=True)]


def imitate(network: nn.Module, target: Agent, actions: Actions, encoding: Encoding, decisions: int, seed: int) -> None:
    """Behavioural cloning, on `decisions` of the target's play against itself."""
    device = next(network.parameters()).device
    obs, masks, wanted = (column.to(device) for column in _watch(target, actions, encoding, decisions, seed))
    optimizer = torch.optim.Adam(network.parameters(), _LEARNING_RATE)
    batches = [rows for _ in range(_EPOCHS) for rows in torch.randperm(len(obs)).split(_BATCH)]
    for number, rows in enumerate(batches):
        optimizer.param_groups[0]["lr"] = _LEARNING_RATE * (1 - number / len(batches))
        nn.functional.cross_entropy(network(obs[rows]) + MASKED * ~masks[rows], wanted[rows]).backward()
        optimizer.step()
        optimizer.zero_grad()
