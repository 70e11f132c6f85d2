"""The luck in the hands on many tables, and what else only an onlooker who sees all the cards can know."""

from typing import Any, ClassVar

import numpy as np

from omaha_env.batch.tables import Tables
from omaha_env.engine.equity import luck
from omaha_env.engine.equity.starting_hands import starting_hands
from omaha_env.engine.equity.strength_tables import strength_tables
from omaha_env.engine.features import privileged
from omaha_env.engine.ranking.tables import rank_tables
from omaha_env.engine.state import MAX_SEATS
from omaha_env.engine.tables.stepping import DEAL, LOOK
from omaha_env.game.cards import Cards, card_set, parse_cards
from omaha_env.game.rules import SPLITS
from omaha_env.plumbing import brief, integers, one_of, own_integers, seed_key, whole

_MAX_RUNOUTS = 10**6


class Luck:
    """Follows `tables`, which must not deal on, and keeps terms of mean zero for each seat's luck in the present hand.

    Each term is what a chance event did to the seat's share of the pot, less what it does on average, times the chips
    at stake, in the unit of rewards. Any multiple of one can be taken off a reward without bias. Where more than one
    card is to come, shares are sampled from `runouts` boards drawn from `seed`. It follows for as long as the
    tables last, so make one for them, and not one a hand.
    """

    TERMS: ClassVar[tuple[str, ...]] = (
        *("hole cards", "all-in board", "random folds", "random raises"),
        *(f"{street} by {chips}" for chips in ("the pot", "bets to come") for street in ("flop", "turn", "river")),
    )
    """The names of the terms."""
    WEIGHTS: ClassVar[np.ndarray] = luck.PLAIN_WEIGHTS.copy()
    """What each term is worth if every hand is checked down."""
    FEATURES: ClassVar[int] = privileged.PRIVILEGED_SIZE
    """The width of `privileged_features`."""
    terms: np.ndarray
    """(tables, seats, terms). A table's are cleared when it is dealt a hand."""

    def __init__(self, tables: Tables, seed: int | None = None, runouts: int = 96) -> None:
        if not isinstance(tables, Tables) or tables._stepper.settings.deal_on:
            raise ValueError(
                f"Luck follows hands to their end, so it needs Tables with deal_on=False, not {brief(tables)}."
            )
        self._tables, self._dealer, by_seat = tables, tables._dealer, (len(tables), tables.rules.seats)
        self._key, self._runouts = np.uint64(seed_key(seed, "luck")), whole(runouts, "runouts", 1, _MAX_RUNOUTS)
        self._shares, self._marks = np.zeros(by_seat), np.zeros((len(tables), 2), np.int64)
        self.terms = np.zeros((*by_seat, len(self.TERMS)))
        if tables._dealt:
            self._follow(self._dealer.rows, LOOK)
        tables._followers.append(self._follow)

    def _arguments(self, rows: np.ndarray) -> tuple[Any, ...]:
        terms = self.terms.reshape(*self._shares.shape, len(self.TERMS))  # whatever its holder has made of it
        engine = self._dealer.states, self._dealer.games, self._dealer.ranks
        return *engine, rows, self._key, self._runouts, self._shares, self._marks, terms

    def _follow(self, rows: np.ndarray, task: int) -> None:
        if task in (DEAL, LOOK):
            luck.follow_deal(task == DEAL, *self._arguments(rows))
        luck.follow_board(*self._arguments(rows))

    def note_draws(self, moves: Any, probs: Any, drawn: Any, rows: Any = None) -> None:
        """Count the luck of a mixed strategy too: before it is played, give each row's move `drawn` from `probs`."""
        rows, moves, probs = self._tables._rows(rows), own_integers(moves, "moves"), np.array(probs, float, order="C")
        if moves.ndim != 2 or len(moves) != len(rows) or probs.shape != moves.shape:
            raise ValueError(f"moves and probs must both be ({len(rows)}, k), not {moves.shape} and {probs.shape}.")
        drawn, terms = own_integers(drawn, "drawn", rows.shape), self._arguments(rows)[-1]
        luck.follow_choices(self._dealer.states, rows, moves, probs, drawn, self._shares, terms)

    def total(self, rows: Any = None) -> np.ndarray:
        """(rows, seats): the luck so far, by `WEIGHTS`. Take it off a reward, or off `tables.payoffs()`."""
        terms = self.terms[self._tables._rows(rows)]
        return (terms.reshape(-1, len(self.TERMS)) @ self.WEIGHTS).reshape(terms.shape[:2])

    def privileged_features(self, rows: Any = None) -> np.ndarray:
        """For critics: how the seat to act stands against the cards that the others hold.

        Each row has its true share of the pot, and the share and hand strength of its rival and of the best other seat.
        """
        dealer, rows = self._dealer, self._tables._rows(rows)
        features = np.zeros((len(rows), self.FEATURES), np.float32)
        lookups = (dealer.ranks, starting_hands(), strength_tables())
        privileged.write_privileged(dealer.states, dealer.histories, *lookups, rows, self._shares, features)
        return features


def showdown_shares(
    holes: Any,
    boards: Any,
    split: str = "hi-lo",
    runouts: int = 96,
    seed: int | None = None,
    *,
    deck: Cards | None = None,
) -> np.ndarray:
    """(rows, hands): each hand's share of the pot, for `holes` of (rows, hands, 4) and `boards` of (rows, 5).

    Boards end in -1 for cards to come. With one to come, every card is tried; with more, `runouts` boards are drawn.
    They come from `deck`, or from all 52.
    """
    shape = integers(holes, "holes").shape
    if len(shape) != 3 or not 2 <= shape[1] <= MAX_SEATS or shape[2] != 4:
        raise ValueError(f"holes must have the shape (rows, 2 to {MAX_SEATS} hands, 4), not {shape}.")
    holes, boards = own_integers(holes, "holes"), own_integers(boards, "boards", (shape[0], 5))
    hi_lo, runouts = one_of(split, SPLITS, "split") == "hi-lo", whole(runouts, "runouts", 1, _MAX_RUNOUTS)
    shares, key = np.empty(shape[:2]), np.uint64(seed_key(seed, "showdowns"))
    in_play = card_set(range(52) if deck is None else parse_cards(deck))
    bad = luck.showdown_shares(rank_tables(), in_play, holes, boards, hi_lo, runouts, key, shares)
    if bad >= 0:
        raise ValueError(
            f"Row {bad} must have different cards from 0 to 51, with -1 only at the end of its board, "
            "and leave enough of the deck to fill that."
        )
    return shares
