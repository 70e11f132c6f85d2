"""A decision from a hand, a board and the moves so far, as people type them."""

import re
from collections.abc import Sequence
from typing import Any

from omaha_agents.human import read_move
from omaha_env import CALL, FOLD, Hand, IllegalMove, Rules, View, format_cards, parse_cards
from omaha_env.game import BOARD_SIZES, STREETS
from omaha_env.plumbing import brief
from omaha_experiments.tournaments.standings import position_names

_MOST_MOVES = 1000
_SEPARATOR = re.compile(r"[;\n]|(?<![0-9]),|,(?![0-9]{3}(?![0-9]))")  # but not the comma of 1,500


def spot_of(hole: Any, board: Any, moves: str | Sequence[int | str], rules: Rules, seed: int) -> View:
    """`hole` is for the seat that is to act after the `moves`, which are those of all the seats in turn."""
    cards, dealt = parse_cards(hole), parse_cards(board or "")
    if len(cards) != 4:
        raise ValueError(f"An Omaha hand has four hole cards, not {len(cards)}.")
    listed = [words for words in _SEPARATOR.split(moves) if words.strip()] if isinstance(moves, str) else list(moves)
    if len(listed) > _MOST_MOVES:
        raise ValueError(f"A spot has at most {_MOST_MOVES:,} moves, not {len(listed):,}.")
    hand = Hand(rules, button=0, board=dealt, seed=seed)
    for number, typed in enumerate(listed, 1):
        _play(hand, number, typed)
    if hand.actor is None:
        raise ValueError(f"The hand is over {'after these moves' if listed else 'at once'}, so there is no decision.")
    if len(dealt) != (size := BOARD_SIZES[hand.street]) and (dealt or len(rules.board_cards) < size):
        where = (
            f"on the {STREETS[hand.street]}, with a board of {size} cards" if size else "before the flop, with no board"
        )
        given = f"the board {format_cards(dealt)} has {len(dealt)}" if dealt else "no board is given"
        raise ValueError(f"The moves leave the hand {where}, but {given}. List every seat's moves, checks too.")
    holes = [cards if seat == hand.actor else None for seat in range(rules.seats)]
    spot = Hand(rules, hand.starting_stacks, 0, holes, dealt, seed)
    for entry in hand.history:
        spot.play(entry.move)
    return spot.view()


def _play(hand: Hand, number: int, typed: int | str) -> None:
    named = f"Move {number}, {brief(typed.strip() if isinstance(typed, str) else typed)},"
    if hand.over:
        raise ValueError(f"{named} comes after the betting is over.")
    view = hand.view()
    try:
        hand.play(read_move(typed, view) if isinstance(typed, str) else typed)
    except ValueError as error:
        why = "" if isinstance(error, IllegalMove) else " " + str(error).replace(" Type help to see them all.", "")
        raise ValueError(
            f"{named} is not legal.{why} The {position_of(view, view.seat[0])} may: {hand.legal}."
        ) from None


def position_of(view: View, seat: int) -> str:
    """Counted among the seats that are dealt in."""
    seats, button = view.rules.seats, int(view.button[0])
    order = [own % seats for own in range(button, button + seats) if view.dealt_in[0, own % seats]]
    return position_names(len(order))[order.index(seat)]


def move_name(move: int, to_call: int, opens: bool, money: Any = "{:,}".format) -> str:
    """`opens` is whether nobody has bet in this round."""
    if move in (FOLD, CALL):
        return "fold" if move == FOLD else f"call {money(to_call)}" if to_call else "check"
    return f"{'bet' if opens else 'raise to'} {money(move)}"
