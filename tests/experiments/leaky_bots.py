"""Bots whose every habit is known."""

import numpy as np

import omaha_agents
from omaha_env import CALL, FOLD, Actions, sample_moves
from omaha_env.analysis import made_hand_features


class Certain:
    def probabilities(self, view):
        return self.moves(view)[:, None], np.ones((len(view), 1))

    def act(self, view, rng):
        return sample_moves(*self.probabilities(view), rng)


class Sound(Certain):
    """Bets half the pot with good hands, raises with very good ones, and folds only the worst."""

    def moves(self, view):
        made, half = made_hand_features(view), Actions(view.rules).moves(view)[:, min(3, len(Actions(view.rules)) - 1)]
        best, faces = np.maximum(made["high_strength"], made["low_strength"]), view.to_call > 0
        moves = np.where(best > np.where(faces, 0.99, 0.8), half, CALL)
        moves = np.where(
            (view.street == 0) & (view.hole // 4 == 12).any(1) & (view.pot < 40),
            view.max_raise.clip(max=view.min_raise + 10),
            moves,
        )
        moves = np.where((moves > 0) & (moves <= view.blinds[:, 1]), view.max_raise.clip(max=2 * moves), moves)
        weak = (made["high_strength"] < 0.15) & (made["has_low"] == 0) & (view.street == 3)
        return np.where(weak & faces, FOLD, moves)


class Leaky(Sound):
    def __init__(self, leak):
        self.leak = leak

    def moves(self, view):
        made, moves, faces = made_hand_features(view), super().moves(view), view.to_call > 0
        river, nuts = faces & (view.street == 3), made["nut_high"] > 0
        where, move = {
            "folds_cannot_lose": (river & nuts, FOLD),
            "only_calls_cannot_lose": (river & nuts, CALL),
            "calls_cannot_win": (moves == FOLD, CALL),
            "overfolds": (faces & (view.street == 2) & (made["high_strength"] < 0.7), FOLD),
            "overbets": ((view.street == 1) & nuts, view.max_raise),
            "smallest_bets": (~faces & (view.street == 2) & (moves > 0), view.min_raise),
            "minds_suits": ((view.street == 0) & ((view.hole % 4 == 2).sum(1) > 1) & (view.pot < 20), view.min_raise),
        }[self.leak]
        return np.where(where, move, moves)


class Silent:
    """Gives no probabilities."""

    def __init__(self, agent):
        self.agent = omaha_agents.load(agent) if isinstance(agent, str) else agent

    def act(self, view, rng):
        return self.agent.act(view, rng)


class Remembering(Silent):
    def hand_over(self, result):
        self.last = result
