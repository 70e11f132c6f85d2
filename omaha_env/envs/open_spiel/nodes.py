"""The game tree with explicit chance, over the engine's `Hand`."""

import functools
import math
from typing import Any

from omaha_env.engine.state import FOLD
from omaha_env.game.actions import Actions
from omaha_env.game.cards import format_cards
from omaha_env.game.hand import Hand
from omaha_env.game.rules import BETTING, BOARD_SIZES, STREETS, Rules


class Node:
    """A history. It never changes, so copies of a state share it. Player 0 has the button.

    Chance draws the `stakes` (the structure in a mixed game, then any random stacks), each seat's `cards`, and then the
    board's as the hand reaches them. The cards of a hand or a flop come in ascending order, with the chances that make
    every set as likely as any other, so each deal is one history.
    """

    def __init__(
        self,
        actions: Actions,
        stakes: tuple[int, ...] = (),
        cards: tuple[int, ...] = (),
        moves: tuple[int, ...] = (),
        hand: Hand | None = None,
    ) -> None:
        self.actions, self.rules, self.stakes, self.cards, self.moves = actions, actions.rules, stakes, cards, moves
        self._held = 4 * self.rules.seats
        if hand is None and len(cards) >= self._held:
            hand = self._replay()
        self.hand = hand  # its board may run ahead of `cards`, with stand-ins until chance has dealt
        self.is_chance = hand is None or len(hand.board) > len(self.known_board)

    def __deepcopy__(self, memo: Any) -> "Node":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.actions, self.stakes, self.cards, self.moves)

    @property
    def known_board(self) -> list[int]:
        return [*_cards_of(self.rules)[0], *self.cards[self._held :]]

    def _replay(self) -> Hand:
        rules, is_mixed = self.rules, self.rules.betting == "mixed"
        stacks = [(rules.min_stack or 0) + more for more in self.stakes[is_mixed:]] or None
        holes = [list(self.cards[start : start + 4]) for start in range(0, self._held, 4)]
        hand = Hand(rules, stacks, 0, holes, self.known_board, 0, betting=BETTING[self.stakes[0]] if is_mixed else None)
        for move in self.moves:
            hand.play(move)
        return hand

    @functools.cached_property
    def outcomes(self) -> dict[int, float]:
        """The chance of each, at a chance node."""
        if len(self.stakes) < len(choices := stake_choices(self.rules)):
            return dict.fromkeys(range(choices[len(self.stakes)]), 1 / choices[len(self.stakes)])
        if len(self.cards) < self._held:
            begun, left = len(self.cards) % 4, 4 - len(self.cards) % 4
        elif (board := len(self.known_board)) < 3:
            begun, left = len(self.cards) - self._held, 3 - board
        else:
            begun, left = 0, 1
        least = self.cards[-1] if begun else -1
        deck = [card for card in _cards_of(self.rules)[1] if card > least and card not in self.cards]
        sets = math.comb(len(deck), left)
        lowest = deck[: len(deck) - left + 1]  # that leave enough higher cards
        return {card: math.comb(len(deck) - 1 - at, left - 1) / sets for at, card in enumerate(lowest)}

    @functools.cached_property
    def legal(self) -> dict[int, int]:
        """The move of each legal action."""
        assert self.hand is not None
        mask, moves = self.actions.mask_and_moves(self.hand.view())
        return {action: move for action, move in enumerate(moves[0].tolist()) if mask[0, action]}

    def child(self, action: int) -> "Node":
        if self.is_chance:
            if action not in self.outcomes:
                raise ValueError(f"{action} is not an outcome of this chance node.")
            if len(self.stakes) < len(stake_choices(self.rules)):
                return Node(self.actions, (*self.stakes, action))
            return Node(self.actions, self.stakes, (*self.cards, action), self.moves)
        assert self.hand is not None
        if self.hand.over or action not in self.legal:
            raise ValueError(f"Action {action} is not legal here; {[] if self.hand.over else list(self.legal)} are.")
        hand = self.hand.copy()
        hand.play(self.legal[action])
        return Node(self.actions, self.stakes, self.cards, (*self.moves, self.legal[action]), hand)

    def describe(self, seats: list[int], public: bool = True) -> str:
        """The cards of `seats`, and all that everybody has seen."""
        parts = [f"p{seat} [{format_cards(list(self.cards[4 * seat : 4 * seat + 4]))}]" for seat in seats]
        if public:
            street = STREETS.index(self.rules.first_street) if self.hand is None else self.hand.street
            parts += [f"stakes {' '.join(map(str, self.stakes))}"] * bool(self.stakes)
            parts.append(f"board [{format_cards(self.known_board[: BOARD_SIZES[street]])}]")
            parts.append(
                "moves " + " ".join(f"r{move}" if move > 0 else "f" if move == FOLD else "c" for move in self.moves)
            )
        return " ".join(parts).rstrip()


@functools.lru_cache(maxsize=64)
def _cards_of(rules: Rules) -> tuple[list[int], list[int]]:
    return rules.board_cards, rules.deck_cards


def stake_choices(rules: Rules) -> list[int]:
    """The number of outcomes of each chance node that comes before the cards."""
    stacks = [] if rules.min_stack is None else [rules.starting_stack - rules.min_stack + 1] * rules.seats
    return [2] * (rules.betting == "mixed") + stacks
