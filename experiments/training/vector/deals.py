"""Public chance sampling: one board for each table, and a sample of hands that stands for both seats' ranges."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from omaha_env import Rules
from omaha_env.analysis import card_sets, equity_matrix
from omaha_env.encodings import encode_cards
from omaha_env.game import BOARD_SIZES

_RUNOUTS = 24


class Cards(NamedTuple):
    """The deals on one street. The matrices are (tables, rival's hands, own hands): a range times one gives values."""

    boards: Tensor  # the board's part of observations, (tables, size)
    hands: Tensor  # the hand's part, (tables, hands, size)
    unblocked: Tensor  # the chance that two hands meet; each column adds up to 1 on average
    showdown: Tensor  # the same, times what the own hand wins for each chip that both put in


class Deals:
    def __init__(self, rules: Rules, tables: int, hands: int, rng: np.random.Generator, device: torch.device) -> None:
        self._rules, self._rng, self._device = rules, rng, device
        fixed = np.tile(np.array(rules.board_cards, np.int64), (tables, 1))
        drawn, rest = np.hsplit(rng.permuted(np.tile(rules.deck_cards, (tables, 1)), axis=1), [5 - fixed.shape[1]])
        # Dealing out whole decks gives each card to about as many hands, which is less noisy than independent draws.
        a_deck = rest.shape[1] // 4
        decks = rng.permuted(np.repeat(rest[:, None], -(-hands // a_deck), 1), axis=2)
        self.boards, self.holes = np.hstack([fixed, drawn]), decks[..., : 4 * a_deck].reshape(tables, -1, 4)[:, :hands]
        sets = card_sets(self.holes)
        meet = torch.from_numpy(sets[:, :, None] & sets[:, None] == 0).to(device, torch.float32)
        self._chance = 1 / float(meet.sum(1).mean())
        self._unblocked = meet.mul_(self._chance)

    def on(self, street: int) -> Cards:
        rules, seed = self._rules, int(self._rng.integers(2**63))
        shown = np.where(np.arange(5) < BOARD_SIZES[street], self.boards, -1)
        certain = np.where(np.arange(5) < len(rules.board_cards), self.boards, shown)
        shares = equity_matrix(self.holes, certain, rules.split, _RUNOUTS, seed, deck=rules.deck_cards)
        boards, hands, rivals_shares = (
            torch.from_numpy(part).to(self._device) for part in (*encode_cards(self.holes, shown, rules.split), shares)
        )
        return Cards(boards, hands, self._unblocked, self._unblocked.add(rivals_shares, alpha=-2 * self._chance))
