"""What everybody sees of a hand between two live seats: the betting, and the board. Both are built as they are met."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from omaha_env import CALL, Actions, Hand, View
from omaha_env.analysis import RangeShowdown, card_sets
from omaha_env.game import BOARD_SIZES

Menu = Callable[[View], list[int]]  # an attacker's moves in a view of one row, with CALL first


def menu_of(actions: Actions, view: View) -> list[int]:
    mask, moves = actions.mask_and_moves(view)
    return [CALL, *(move for move in moves[mask].tolist() if move != CALL)]


class Node:
    """A point of the betting. The cards of its `hand` play no part."""

    def __init__(self, hand: Hand, menu: Menu, path: tuple[int, ...] = ()) -> None:
        self._hand, self._menu, self._children = hand, menu, dict[int, Node]()
        self.path, self.street, self.seat, self.to_call = path, hand.street, hand.actor, hand.legal.call
        if hand.over:
            self.pot, self.live = hand.pot, [seat for seat, folded in enumerate(hand.folded) if not folded]
            self.put_in = np.subtract(hand.winnings, hand.payoffs)  # type: ignore[arg-type]
            self.odd_chip = min(self.live, key=lambda seat: (seat - hand.button - 1) % hand.rules.seats)
        else:
            self._view = hand.view()
            self.moves = menu(self._view)

    def child(self, move: int) -> "Node":
        if move not in self._children:
            hand = self._hand.copy()
            hand.play(move)
            self._children[move] = Node(hand, self._menu, (*self.path, move))
        return self._children[move]

    def view_on(self, board: "Board") -> View:
        """Its hole cards are still to be set."""
        view, size = self._view[:], BOARD_SIZES[self.street]
        view.board[:, :size] = board.cards[:size]
        return view


class Board:
    """The cards of the board that are known, the `holes` that they leave, and the rest of the `deck`."""

    def __init__(self, cards: Sequence[int], holes: np.ndarray, deck: Sequence[int], split: str) -> None:
        self.cards, self.holes, self._deck, self._split = list(cards), holes, list(deck), split
        self._to_deal = max(3 - len(cards), 1)

    @functools.cached_property
    def showdown(self) -> RangeShowdown:
        return RangeShowdown(self.holes, self.cards, self._split)

    @property
    def chance(self) -> float:
        """Of each of the `deals` that two given hands allow."""
        return 1 / math.comb(len(self._deck) - 8, self._to_deal)

    def deals(self) -> Iterator[tuple[int, ...]]:
        """The cards that may come next."""
        return itertools.combinations(self._deck, self._to_deal)

    def rows_without(self, cards: tuple[int, ...]) -> np.ndarray:
        return np.flatnonzero(self._sets & sum(1 << card for card in cards) == 0)

    def after(self, cards: tuple[int, ...]) -> "Board":
        deck = [card for card in self._deck if card not in cards]
        return Board([*self.cards, *cards], self.holes[self.rows_without(cards)], deck, self._split)

    @functools.cached_property
    def _sets(self) -> np.ndarray:
        return card_sets(self.holes)


def payoffs(node: Node, board: Board, seat: int, rival: np.ndarray) -> np.ndarray:
    """(samples, hands): what each hand gains where the betting ends, times the `rival` reach that it meets."""
    met = np.array([board.showdown.unblocked(sample) for sample in rival])
    if len(node.live) == 1:
        return met * (node.pot * (seat in node.live) - node.put_in[seat])
    won = np.array([board.showdown.winnings(sample, node.pot, seat == node.odd_chip) for sample in rival])
    return won - met * node.put_in[seat]
