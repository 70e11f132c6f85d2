"""Luck that a learned value function finds beyond the seats' shares of the pot."""

import functools
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from omaha_env.analysis.luck import Luck
from omaha_env.batch.tables import Tables
from omaha_env.encodings import encode, layout
from omaha_env.engine.equity import value_function
from omaha_env.engine.equity.starting_hands import starting_hands
from omaha_env.engine.equity.strength_tables import strength_tables
from omaha_env.engine.features.layout import size_of
from omaha_env.engine.state import FLOP, LIMIT, NO_CARD
from omaha_env.engine.tables.stepping import DEAL, LOOK
from omaha_env.game.rules import Rules
from omaha_env.plumbing import own_integers, seed_key

WEIGHTS_FILE = Path(__file__).with_name("value_function.npz")  # made by scripts/train_value_function.py
_ENCODING = "compact-v0"
_BETTING = layout(_ENCODING)["hole_ranks"].start  # the columns before this one say nothing of any card
_CARDS, _STAKES = size_of(value_function.CARDS), size_of(value_function.STAKES)
_OTHER_DEALS = (5, 10, 16)  # of the flop, turn and river
_DEAL = 15  # numbers that tell deals apart: the table, the hand and the cards
_FIRST = len(Luck.TERMS)


@functools.cache
def _layers() -> list[tuple[np.ndarray, np.ndarray]]:
    with np.load(WEIGHTS_FILE) as stored:
        return [(stored[f"weights{depth}"], stored[f"bias{depth}"]) for depth in range(len(stored) // 2)]


def _outputs(inputs: np.ndarray) -> np.ndarray:
    for depth, (weights, bias) in enumerate(_layers(), 1):
        outputs = np.empty((len(inputs), len(bias)), np.float32)
        value_function.layer(inputs, weights, bias, 0.0 if depth < len(_layers()) else -np.inf, outputs)
        inputs = outputs
    return inputs


class LearnedLuck(Luck):
    """`Luck` with more terms, from a frozen network that values the betting to come, given both hands.

    Each is the value after the street or move that was drawn, less its mean over what else might have been. So it
    has a mean of zero for any agent, however wrong the network is. They stay zero in games that it does not `suit`.
    """

    TERMS: ClassVar[tuple[str, ...]] = (
        *Luck.TERMS,
        *(f"{event} by the network" for event in ("flop", "turn", "river", "random moves")),
    )
    """The names of the terms."""
    WEIGHTS: ClassVar[np.ndarray] = np.append(Luck.WEIGHTS, np.ones(4))
    """What each term is worth between agents like those that the network learned from."""

    @staticmethod
    def suit(rules: Rules) -> bool:
        """Whether the network knows the game: two seats, the whole deck and every street, and not only limit."""
        return rules.seats == 2 and rules.betting != "limit" and not rules.is_small

    def __init__(self, tables: Tables, seed: int | None = None, runouts: int = 96) -> None:
        count = len(tables) if isinstance(tables, Tables) else 0
        self._cards = np.zeros((count, 2, _CARDS), np.float32)
        # Tables that share a stream have the same cards, which take most of the time, so they are worked out once.
        self._described = [
            (np.zeros((count, _DEAL), np.int64), np.zeros((count, 1 + others, 2, _CARDS), np.float32))
            for others in _OTHER_DEALS
        ]
        self._other_deals = np.uint64(seed_key(seed, "other deals"))
        super().__init__(tables, seed, runouts)

    def _known(self, rows: np.ndarray) -> np.ndarray:
        """Which of `rows` have a decision that the network knows."""
        dealer = self._dealer
        return (dealer.seat[rows] >= 0) & (dealer.tables["betting"][rows] != LIMIT) & self.suit(dealer.rules)

    def _follow(self, rows: np.ndarray, task: int) -> None:
        before = self._marks[rows, 0]
        super()._follow(rows, task)
        if task in (DEAL, LOOK):
            self.terms[rows, :, _FIRST:] = 0
            self._keep(known := rows[self._known(rows)], self._describe(known, 1))
        elif len(rows := rows[(self._marks[rows, 0] != before) & self._known(rows)]):
            for street in np.unique(streets := self._marks[rows, 0]).tolist():
                dealt, boards = rows[streets == street], 1 + _OTHER_DEALS[street - FLOP]
                stakes = np.zeros((len(dealt), boards, _STAKES))
                value_function.stakes_of_streets(self._dealer.states, dealt, stakes)
                self._keep(dealt, cards := self._describe_once(dealt, street))
                self._note(_FIRST + street - FLOP, dealt, cards, stakes)

    def _describe(self, rows: np.ndarray, boards: int) -> np.ndarray:
        cards = np.zeros((len(rows), boards, 2, _CARDS), np.float32)
        if len(rows):
            lookups = self._dealer.ranks, starting_hands(), strength_tables()
            value_function.describe_cards(self._dealer.states, *lookups, rows, self._other_deals, cards)
        return cards

    def _describe_once(self, rows: np.ndarray, street: int) -> np.ndarray:
        tables, deck = self._dealer.tables, self._dealer.states["deck"]
        holes, numbers = deck["holes"][rows, :2].reshape(-1, 8), tables["number"][rows]
        deals = np.column_stack([numbers, tables["hand_number"][rows], holes, deck["board"][rows]])
        (known, kept), slots = self._described[street - FLOP], numbers % len(self._cards)
        if (missing := np.flatnonzero((known[slots] != deals).any(1))).size:
            new = missing[np.unique(slots[missing], return_index=True)[1]]
            known[slots[new]], kept[slots[new]] = deals[new], self._describe(rows[new], kept.shape[1])
        cards, crowded_out = kept[slots], (known[slots] != deals).any(1)
        cards[crowded_out] = self._describe(rows[crowded_out], kept.shape[1])
        return cards

    def _keep(self, rows: np.ndarray, cards: np.ndarray) -> None:
        self._cards[rows] = cards[:, 0]
        self._cards[rows, :, value_function.AT.share] = self._shares[rows, :2]  # from more runouts

    def note_draws(self, moves: Any, probs: Any, drawn: Any, rows: Any = None) -> None:
        """Count the luck of a mixed strategy too: before it is played, give each row's move `drawn` from `probs`."""
        super().note_draws(moves, probs, drawn, rows)
        rows, probs = self._tables._rows(rows), np.array(probs, float, order="C")
        stakes, moves = np.zeros((len(rows), _STAKES)), own_integers(moves, "moves")
        value_function.stakes_of_draws(self._dealer.states, rows, moves, probs, own_integers(drawn, "drawn"), stakes)
        if (mixed := self._known(rows) & (np.abs(stakes).max(1, initial=0) > 0)).any():
            self._note(len(self.TERMS) - 1, rows[mixed], self._cards[rows[mixed], None], stakes[mixed, None])

    def _note(self, term: int, rows: np.ndarray, cards: np.ndarray, stakes: np.ndarray) -> None:
        """`cards` are (rows, boards, seats, _CARDS). The network sees them, and answers, from the seat to act."""
        view, seats = self._dealer.view(rows), self._dealer.seat[rows]
        view.hole[:] = NO_CARD  # so that no time is spent on them
        inputs = np.empty((*stakes.shape[:2], _BETTING + 2 * _CARDS), np.float32)
        inputs[..., :_BETTING] = encode(view, _ENCODING)[:, None, :_BETTING]
        inputs[..., _BETTING:-_CARDS] = cards[np.arange(len(rows)), :, seats]
        inputs[..., -_CARDS:] = cards[np.arange(len(rows)), :, 1 - seats]
        # A called bet is worth its size times the edge.
        edge = 2 * inputs[..., _BETTING + value_function.AT.share, None] - 1
        self._add(term, rows, seats, inputs, np.concatenate([stakes, stakes * edge], axis=2))

    def _add(self, term: int, rows: np.ndarray, seats: np.ndarray, inputs: np.ndarray, stakes: np.ndarray) -> None:
        outputs = _outputs(inputs.reshape(-1, inputs.shape[2]))
        gain = (outputs.reshape(len(rows), -1) * stakes.reshape(len(rows), -1)).sum(1)
        self.terms[rows, seats, term] += gain
        self.terms[rows, 1 - seats, term] -= gain
