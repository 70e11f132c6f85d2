"""What there is to see at a table. Text and pictures are made from this alone, so this alone hides the cards."""

from collections.abc import Sequence
from typing import NamedTuple

from omaha_env.analysis.ranking import MadeHand, evaluate
from omaha_env.engine.rules.showdown import halves
from omaha_env.engine.state import CALL, FOLD, NO_CARD
from omaha_env.game.hand import Award, Hand
from omaha_env.game.moves import Move
from omaha_env.plumbing import brief, short_name, whole

STREETS = ("Pre-flop", "Flop", "Turn", "River")


class Seat(NamedTuple):
    name: str
    stack: int
    bet: int
    cards: tuple[int, ...]  # NO_CARD is face down; none at all once hidden cards are given up
    status: str  # "", "to act", "all-in", "folded", "mucked" or "dealt out"
    last_move: str  # of this round
    payoff: int | None
    high: MadeHand | None  # shown down
    low: MadeHand | None

    @property
    def live(self) -> bool:
        return self.status in ("", "to act", "all-in")


class Share(NamedTuple):
    """A half of a pot, or all of it, and the seats that won it."""

    half: str  # "high" or "low"; "" if no cards had to be shown
    chips: int
    winners: list[int]
    made: MadeHand | None  # of the first winner


class Pot(NamedTuple):
    name: str
    chips: int
    shares: list[Share]


class Told(NamedTuple):
    """A move in words."""

    street: int
    seat: int
    words: str


class Scene(NamedTuple):
    """What there is to see at a table, in words and numbers, for a display of your own."""

    game: str
    stakes: str
    stage: str
    board: list[int]
    pot: int
    button: int
    viewer: int | None
    seats: list[Seat]
    moves: list[Told]
    pots: list[Pot]  # once the hand is over


def scene_of(hand: Hand, seat: int | None = None, names: Sequence[str] | None = None) -> Scene:
    """The table as `seat` sees it, or as a spectator does, who sees every hand."""
    if not isinstance(hand, Hand):
        raise ValueError(f"What is drawn is a Hand, not {brief(hand)}.")
    viewer = None if seat is None else whole(seat, "seat", 0, hand.rules.seats - 1)
    moves = tell(hand.history)
    last_moves = {move.seat: move.words for move in moves if move.street == hand.street}
    seats = [
        _seat(hand, number, name, viewer, last_moves.get(number, ""))
        for number, name in enumerate(_names(names, hand.rules.seats))
    ]
    awards = hand.awards or []
    pots = [
        Pot(_pot_name(number, len(awards)), award.chips, _shares(award, seats, bool(hand.show_order)))
        for number, award in enumerate(awards)
    ]
    game = f"{hand.betting.capitalize()} Omaha" + " Hi/Lo" * (hand.rules.split == "hi-lo")
    stage = "Showdown" if hand.show_order else "No showdown" if hand.over else STREETS[hand.street]
    return Scene(game, _stakes(hand), stage, hand.board, hand.pot, hand.button, viewer, seats, moves, pots)


def tell(history: Sequence[Move]) -> list[Told]:
    """Each move as the table would say it: a free call is a check, and a round's first raise is a bet."""
    told, opened = [], {0}  # the blinds open the first round
    for street, seat, move, amount in history:
        if move == FOLD:
            words = "folds"
        elif move == CALL:
            words = f"calls {amount:,}" if amount else "checks"
        else:
            words = f"raises to {move:,}" if street in opened else f"bets {move:,}"
            opened.add(street)
        told.append(Told(street, seat, words))
    return told


def winners(scene: Scene, share: Share) -> str:
    *others, last = (scene.seats[seat].name for seat in share.winners)
    return f"shared by {', '.join(others)} and {last}" if others else f"to {last}"


def _names(names: Sequence[str] | None, seats: int) -> list[str]:
    if names is None:
        names = [""] * seats
    if not isinstance(names, list | tuple) or len(names) != seats:
        raise ValueError(f"names must list one name for each of the {seats} seats, not {brief(names)}.")
    return [short_name(name) or f"Seat {seat}" for seat, name in enumerate(names)]


def _stakes(hand: Hand) -> str:
    small, big = hand.blinds
    stakes = f"blinds {small:,}/{big:,}" if hand.rules.first_street == "preflop" else "no blinds"
    if hand.betting == "limit":
        stakes += f", bets {big:,}/{2 * big:,}"
    return stakes + (f", ante {hand.ante:,}" if hand.ante else "")


def _status(hand: Hand, seat: int) -> str:
    if not hand.dealt_in[seat]:
        return "dealt out"
    if hand.folded[seat]:
        return "folded"
    if seat in hand.mucked:
        return "mucked"
    if seat == hand.actor:
        return "to act"
    return "all-in" if hand.stacks[seat] == 0 and not hand.over else ""


def _seat(hand: Hand, seat: int, name: str, viewer: int | None, last_move: str) -> Seat:
    status, payoffs = _status(hand, seat), hand.payoffs
    shown = seat in (hand.show_order or []) and status != "mucked"
    cards: tuple[int, ...] = ()
    if status != "dealt out" and (shown or viewer in (None, seat)):
        cards = tuple(sorted(hand.holes[seat], reverse=True))
    elif status not in ("dealt out", "folded", "mucked"):
        cards = (NO_CARD,) * 4
    high = low = None
    if shown:
        best = evaluate(cards, hand.board)
        high, low = best.high, best.low if hand.rules.split == "hi-lo" else None
    payoff = None if payoffs is None or status == "dealt out" else payoffs[seat]
    return Seat(name, hand.stacks[seat], hand.bets[seat], cards, status, last_move, payoff, high, low)


def _pot_name(number: int, pots: int) -> str:
    return "Pot" if pots == 1 else "Main pot" if number == 0 else "Side pot" if pots == 2 else f"Side pot {number}"


def _shares(award: Award, seats: list[Seat], showdown: bool) -> list[Share]:
    high_half, low_half = halves.py_func(award.chips, bool(award.low_winners))  # type: ignore[attr-defined]
    highs, lows = award.high_winners, award.low_winners
    shares = [Share("high" * showdown, high_half, highs, seats[highs[0]].high)]
    if lows:
        shares.append(Share("low", low_half, lows, seats[lows[0]].low))
    return shares
