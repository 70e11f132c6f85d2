"""One hand, played move by move."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from omaha_env.engine.state import CALL, FOLD, NO_CARD, NOBODY
from omaha_env.engine.tables import dealing
from omaha_env.game.cards import Cards, format_cards, parse_cards, refuse_repeats
from omaha_env.game.dealer import Dealer
from omaha_env.game.moves import IllegalMove, Legal, Move, legal_at, whole_move
from omaha_env.game.posts import Posts
from omaha_env.game.resampling import resample
from omaha_env.game.rules import BETTING, MAX_CHIPS, Rules, check_rules
from omaha_env.game.view import View, checked
from omaha_env.plumbing import brief, integers, one_of, seed_key, whole


class Award(NamedTuple):
    """How one pot was paid. Without low winners the high winners share all of it."""

    chips: int
    high_winners: list[int]
    low_winners: list[int]


class Hand:
    """One hand. Whatever is left out is drawn from `seed`: the button, stacks, and any or all of the cards.

    `betting` picks the period of a mixed game.

    >>> hand = Hand(Rules(), stacks=[300, 200], button=1, holes=["As2s9c9d", "KcKdJhTh"], board="3c4d8hKsQh")
    >>> hand.actor, hand.legal
    (1, Legal(fold=True, call=5, min_raise=20, max_raise=30))
    >>> hand.raise_to(30); hand.fold(); hand.payoffs
    [-10, 10]
    """

    def __init__(
        self,
        rules: Rules,
        stacks: Sequence[int] | None = None,
        button: int | None = None,
        holes: Sequence[Cards | None] | None = None,
        board: Cards | None = None,
        seed: int | None = None,
        *,
        betting: str | None = None,
    ) -> None:
        self._prepare(rules, stacks, button, holes, board, seed, betting)
        self._dealer.start()

    @staticmethod
    def from_view(view: View, seed: int | None = None, holes: Any = None) -> "Hand":
        """The hand of one decision, with all that the seat cannot see dealt anew from `seed`.

        `holes` fixes other seats' cards: as for a `Hand`, or of the shape (seats, 4) with -1 for a card to be drawn.
        """
        if len(checked(view)[0]) != 1:
            raise ValueError(f"A Hand comes from one decision, such as view[0], and this View has {len(view)}.")
        if isinstance(holes, list | tuple) and any(hole is None or isinstance(hole, str) for hole in holes):
            given = [[] if hole is None else parse_cards(hole) for hole in holes]
            holes = [cards + [NO_CARD] * (4 - len(cards)) for cards in given]
        if holes is not None and integers(holes, "holes").ndim != 3:
            holes = integers(holes, "holes", (view.rules.seats, 4))[None]
        return hand_at(resample(view, 1, seed, holes), 0)

    def _prepare(
        self,
        rules: Rules,
        stacks: Sequence[int] | None,
        button: int | None,
        holes: Sequence[Cards | None] | None,
        board: Cards | None,
        seed: int | None,
        betting: str | None,
    ) -> None:
        self._use(Dealer(check_rules(rules), 1, seed))
        dealing.prepare_one(self._dealer.states, self._dealer.games)
        if betting is not None:
            self._choose_period(betting)
        if stacks is not None:
            chips = [whole(stack, "A stack", 1, MAX_CHIPS) for stack in self._by_seat(stacks, "stacks")]
            self._table["stacks"][: rules.seats] = chips
        if button is not None:
            self._table["button"] = whole(button, "button", 0, rules.seats - 1)
        if holes is not None or board is not None:
            self._stack_deck([None] * rules.seats if holes is None else self._by_seat(holes, "holes"), board)

    def _use(self, dealer: Dealer) -> None:
        self._dealer, state = dealer, dealer.states[0]
        self._table, self._deck, self._result = state["table"], state["deck"], state["result"]

    def _by_seat(self, values: Any, name: str) -> list[Any]:
        if not isinstance(values, list | tuple | np.ndarray) or len(values) != self.rules.seats:
            raise ValueError(
                f"{name} must list one entry for each of the {self.rules.seats} seats, not {brief(values)}."
            )
        return list(values)

    def _choose_period(self, betting: str) -> None:
        rules = self.rules
        betting = one_of(betting, BETTING[:2] if rules.betting == "mixed" else [rules.betting], "In this game, betting")
        if betting != self.betting:
            blinds = self._table["blinds"]
            blinds[:] = blinds * rules.limit_factor if betting == "limit" else blinds // rules.limit_factor
            self._table["betting"] = BETTING.index(betting)

    def _stack_deck(self, holes: Sequence[Cards | None], board: Cards | None) -> None:
        """Put the given cards in place, and fill the rest from the shuffled ones."""
        places = [self._deck["board"], *self._deck["holes"][: self.rules.seats]]
        given = [[] if cards is None else parse_cards(cards) for cards in (board, *holes)]
        if len(given[0]) > 5:
            raise ValueError(f"The board has at most five cards, not {len(given[0])}.")
        for seat, cards in enumerate(given[1:]):
            if len(cards) not in (0, 4):
                raise ValueError(f"Seat {seat} must have four hole cards, or None for random ones, not {len(cards)}.")
        given[0] = self._with_fixed_board(given[0])
        taken = [card for cards in given for card in cards]
        refuse_repeats(taken)
        if strangers := sorted({*taken} - {*self.rules.deck_cards, *self.rules.board_cards}):
            raise ValueError(f"The deck of these rules does not have {format_cards(strangers)}.")
        spare = iter([card for place in places for card in place.tolist() if card not in taken])
        for place, cards in zip(places, given, strict=True):
            place[:] = cards + [next(spare) for _ in range(len(place) - len(cards))]

    def _with_fixed_board(self, board: list[int]) -> list[int]:
        fixed = self.rules.board_cards
        if board[: len(fixed)] != fixed[: len(board)]:
            raise ValueError(f"In these rules the board begins with {self.rules.board}, not {format_cards(board)}.")
        return board + fixed[len(board) :]

    # Moves

    def play(self, move: int) -> None:
        """Play `FOLD`, `CALL` or a total to raise to. An illegal move raises `IllegalMove` and changes nothing."""
        self._dealer.play([whole_move(move, self._table)], self._dealer.rows)

    def fold(self) -> None:
        """Give the hand up."""
        self.play(FOLD)

    def call(self) -> None:
        """Call, or check."""
        self.play(CALL)

    def raise_to(self, total: int) -> None:
        """Bet or raise to a total for this round."""
        if np.ndim(total) == 0 and total in (FOLD, CALL):
            raise IllegalMove(f"A raise is to a positive number of chips, not to {total}.")
        self.play(total)

    @property
    def actor(self) -> int | None:
        """The seat to act, or None when the hand is over."""
        return None if self.over else int(self._table["seat"])

    @property
    def over(self) -> bool:
        """Whether the hand has been paid."""
        return bool(self._table["seat"] == NOBODY)

    @property
    def legal(self) -> Legal:
        """What the actor may do. Once the hand is over nothing is legal."""
        return legal_at(self._table)

    # The table

    def _seats(self, record: np.void, field: str) -> list[Any]:
        return record[field][: self.rules.seats].tolist()

    @property
    def rules(self) -> Rules:
        """The game."""
        return self._dealer.rules

    @property
    def posts(self) -> Posts | None:
        """The forced bets of a hand from a history; None where they follow from the rules."""
        posted = self._dealer.posted
        return None if posted is None or posted[0] is None else posted[0].posts

    @property
    def betting(self) -> str:
        """The structure in force, so never "mixed"."""
        return BETTING[self._table["betting"]]

    @property
    def blinds(self) -> tuple[int, int]:
        """The blinds in force."""
        return tuple(self._table["blinds"].tolist())

    @property
    def ante(self) -> int:
        """The ante in force."""
        return int(self._table["ante"])

    @property
    def button(self) -> int:
        """The seat with the button."""
        return int(self._table["button"])

    @property
    def street(self) -> int:
        """0 before the flop, to 3 on the river."""
        return int(self._table["street"])

    @property
    def board(self) -> list[int]:
        """The cards dealt so far."""
        return [card for card in self._table["board"].tolist() if card != NO_CARD]

    @property
    def holes(self) -> list[list[int]]:
        """Every seat's cards, so not for a player's eyes. Unknown cards and those of a seat dealt out are -1."""
        holes = zip(self._seats(self._deck, "holes"), self.dealt_in, strict=True)
        return [cards if dealt_in else [NO_CARD] * 4 for cards, dealt_in in holes]

    @property
    def pot(self) -> int:
        """All chips put in, this round's bets included."""
        return int(self._table["pot"])

    @property
    def stacks(self) -> list[int]:
        """Chips behind; once the hand is over, with the winnings."""
        return self._seats(self._table, "stacks")

    @property
    def starting_stacks(self) -> list[int]:
        """Chips by seat, before the forced bets."""
        return self._seats(self._result, "starting_stacks")

    @property
    def bets(self) -> list[int]:
        """Chips by seat, put in during this round."""
        return self._seats(self._table, "bets")

    @property
    def folded(self) -> list[bool]:
        """By seat."""
        return [bool(flag) for flag in self._seats(self._table, "folded")]

    @property
    def dealt_in(self) -> list[bool]:
        """By seat: false for those that are out of a freezeout."""
        return [bool(flag) for flag in self._seats(self._table, "dealt_in")]

    @property
    def history(self) -> list[Move]:
        """The moves so far. Forced bets are not moves."""
        return [Move(*row) for row in self._dealer.history(0).tolist()]

    # The result: each of these is None until the hand is over

    @property
    def payoffs(self) -> list[int] | None:
        """Chips by seat: what it ended with less what it began with."""
        return (
            [end - start for end, start in zip(self.stacks, self.starting_stacks, strict=True)] if self.over else None
        )

    @property
    def winnings(self) -> list[int] | None:
        """Chips by seat: what it took from the pots."""
        return self._seats(self._result, "won") if self.over else None

    @property
    def pots(self) -> list[int] | None:
        """Chips by pot, the main pot first."""
        return self._result["pots"][: self._result["pot_count"]].tolist() if self.over else None

    @property
    def awards(self) -> list[Award] | None:
        """Who won each pot's high and low."""
        if self.pots is None:
            return None
        highs, lows = self._result["high_winners"], self._result["low_winners"]
        return [Award(chips, self._among(highs[pot]), self._among(lows[pot])) for pot, chips in enumerate(self.pots)]

    @property
    def show_order(self) -> list[int] | None:
        """The live seats in the order in which they show; empty without a showdown."""
        if not self.over:
            return None
        first = int(self._result["first_to_show"])
        return [] if first == NOBODY else self._among(self._table["live"], first)

    @property
    def mucked(self) -> list[int]:
        """The seats that reached the showdown of a recorded hand and did not show."""
        return [seat for seat in self.show_order or [] if self._deck["mucked"] >> seat & 1]

    def _among(self, members: int, first: int = 0) -> list[int]:
        return [seat for seat in (*range(first, self.rules.seats), *range(first)) if members >> seat & 1]

    # For agents and search

    def _seat(self, seat: int) -> int:
        return whole(seat, "seat", 0, self.rules.seats - 1)

    def view(self, seat: int | None = None) -> View:
        """What the actor knows, or what `seat` knows, as a `View` of one row."""
        if seat is None and self.over:
            raise ValueError("The hand is over, so no seat is to act: name one, as in hand.view(0).")
        return self._dealer.view(self._dealer.rows, NOBODY if seat is None else self._seat(seat))

    def _known_seats(self, seat: int) -> set[int]:
        return {self._seat(seat), *(self.show_order or [])} - (set(self.mucked) - {seat})

    def key(self, seat: int) -> Hashable:
        """All that a seat knows, and nothing else: equal for two hands exactly when it cannot tell them apart."""
        holes, board = self._deck["holes"], self.board
        cards = tuple((known, *sorted(holes[known].tolist())) for known in sorted(self._known_seats(seat)))
        stakes = (self.betting, self.blinds, self.ante, self.button, tuple(self.starting_stacks))
        moves = tuple(entry.move for entry in self.history)
        return (int(seat), cards, (*sorted(board[:3]), *board[3:]), stakes, moves)

    def copy(self) -> "Hand":
        """A copy that plays on by itself, hidden cards and all."""
        return hand_at(self._dealer, 0)

    __copy__ = copy

    def redeal(self, seat: int, seed: int | None = None) -> "Hand":
        """A copy in which every card that `seat` cannot see is dealt anew."""
        copy, known = self.copy(), self._known_seats(seat)
        holes, board = copy._deck["holes"], copy._deck["board"]
        hidden = [holes[other] for other in range(self.rules.seats) if other not in known or holes[other, 0] == NO_CARD]
        seen = [*self.board, *(card for other in known for card in holes[other].tolist())]
        rng = np.random.default_rng(seed_key(seed, "redeal"))
        spare = iter(rng.permutation([card for card in self.rules.deck_cards if card not in seen]))
        for place in (*hidden, board[max(len(self.board), len(self.rules.board_cards)) :]):
            place[:] = [next(spare) for _ in place]
        if not self.over:
            copy._deck["mucked"] = 0
            copy._table["hole"] = holes[self.actor]
        return copy

    def __getstate__(self) -> Dealer:
        return self._dealer

    def __setstate__(self, dealer: Dealer) -> None:
        self._use(dealer)

    def __repr__(self) -> str:
        stage = "over" if self.over else f"seat {self.actor} to act"
        return f"<Hand of {self.betting} {self.rules.split}, pot {self.pot}, {stage}>"


def hand_at(dealer: Dealer, row: int) -> Hand:
    """A copy of the hand at one of a dealer's tables."""
    hand = Hand.__new__(Hand)
    hand._use(dealer.copy(np.array([row], np.int64)))
    return hand
