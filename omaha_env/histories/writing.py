"""One hand as PHH text."""

import datetime
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from omaha_env.engine.state import CALL, FOLD, NO_CARD
from omaha_env.game.cards import format_cards
from omaha_env.game.hand import Hand
from omaha_env.game.rules import STREETS
from omaha_env.histories.phh_extensions import (
    FULL_GAME_VERSION,
    GAMES,
    SMALL_GAME,
    VERSION,
    VERSION_FIELD,
    swap_heads_up,
)
from omaha_env.histories.recorded_hand import forfeited
from omaha_env.plumbing import brief, whole

_CODES = {game: code for code, game in GAMES.items()}
_STREET_CARDS = (slice(0, 0), slice(0, 3), slice(3, 4), slice(4, 5))
_ACTIONS_A_LINE = 10
_OPTIONAL = {
    *("author", "event", "url", "venue", "address", "city", "region", "postal_code", "country"),
    *("time", "time_zone", "time_zone_abbreviation", "day", "month", "year", "hand", "level", "table"),
    *("currency", "currency_symbol", "time_limit", "time_banks"),
}
_FROM_THE_HAND = {
    *("variant", "ante_trimming_status", "antes", "blinds_or_straddles", "bring_in", "small_bet", "big_bet", "min_bet"),
    *("starting_stacks", "actions", "seats", "seat_count", "finishing_stacks", "winnings"),
    *(VERSION_FIELD, "_cap", "_blinds", "_blind_players", "_dead"),
}
_NEEDS_ESCAPE = re.compile(r'["\\\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff]')
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def to_phh(
    hand: Hand, /, players: Sequence[str] | None = None, *, seen_by: int | None = None, **extra_fields: Any
) -> str:
    """A hand, finished or not, as the text of a .phh file.

    `players` are names by seat. `seen_by` hides the cards that this seat never saw. `extra_fields` are PHH's optional
    ones, such as `hand=7` or `event="Final"`; any other name gets the leading underscore of a user's field.
    """
    if not isinstance(hand, Hand):
        raise ValueError(f"Only a Hand can be written as PHH, not {brief(hand)}.")
    count, dealt_in = hand.rules.seats, hand.dealt_in
    order = [seat % count for seat in range(hand.button + 1, hand.button + 1 + count) if dealt_in[seat % count]]
    starting, finishing = hand.starting_stacks, hand.stacks
    fields = {
        "variant": _CODES[hand.betting, hand.rules.split],
        VERSION_FIELD: VERSION if hand.rules.is_small else FULL_GAME_VERSION,
        **{f"_{name}": getattr(hand.rules, name) for name in SMALL_GAME if hand.rules.is_small},
        **_forced_bets(hand, order),
        **_bet_sizes(hand),
        "starting_stacks": [starting[seat] for seat in order],
        "seats": [seat + 1 for seat in order],
        "seat_count": count,
        "players": _names(players, count, order),
        **_extras(
            extra_fields, _FROM_THE_HAND | ({f"_{name}" for name in SMALL_GAME} if hand.rules.is_small else set())
        ),
    }
    lines = [f"{_key(name)} = {_toml(value)}" for name, value in fields.items() if value is not None]
    lines += ["actions = [", *_action_lines(hand, order, seen_by), "]"]
    if hand.over:  # last, so that its absence shows a hand that was cut off
        lines.append(f"finishing_stacks = {[finishing[seat] for seat in order]}")
    return "\n".join(lines) + "\n"


def _forced_bets(hand: Hand, order: list[int]) -> dict[str, Any]:
    posts = hand.posts
    if posts is None:
        posted = hand.rules.first_street == "preflop"
        return {
            "ante_trimming_status": True,
            "antes": [hand.ante] * len(order),
            "blinds_or_straddles": [*(hand.blinds if posted else (0, 0)), *[0] * (len(order) - 2)],
            "_blinds": None if posted else hand.blinds,
        }
    in_position = (posts.small_blind_seat, posts.big_blind_seat)
    # A negative blind is PokerKit's mark for one posted out of position.
    blinds = [posts.blinds[seat] * (1 if seat in in_position else -1) for seat in order]
    return {
        "ante_trimming_status": not any(posts.dead),
        "antes": swap_heads_up([posts.antes[seat] + posts.dead[seat] for seat in order]),
        "blinds_or_straddles": swap_heads_up(blinds),
        "_blinds": hand.blinds,
        "_blind_players": [0 if seat is None else order.index(seat) + 1 for seat in in_position],
        "_dead": [posts.dead[seat] for seat in order],
        "_forfeited": [f"p{order.index(seat) + 1}" for seat in forfeited(hand)] or None,
    }


def _bet_sizes(hand: Hand) -> dict[str, int]:
    big_blind = hand.blinds[1]
    if hand.betting == "limit":
        return {"small_bet": big_blind, "big_bet": 2 * big_blind, "_cap": hand.rules.cap or 0}
    return {"min_bet": big_blind}


def _names(players: Sequence[str] | None, count: int, order: list[int]) -> list[str] | None:
    if players is None:
        return None
    if not isinstance(players, list | tuple | np.ndarray) or len(players) != count:
        raise ValueError(f"players must list a name for each of the {count} seats, not {brief(players)}.")
    return [str(players[seat]) for seat in order]


def _extras(fields: Mapping[str, Any], taken: set[str]) -> dict[str, Any]:
    extras = {}
    for name, value in fields.items():
        key = name if name in _OPTIONAL or name.startswith("_") else f"_{name}"
        if {name, key} & taken:
            raise ValueError(f"The field {name!r} is written from the hand itself, so it cannot be given.")
        extras[key] = value
    return extras


def _action_lines(hand: Hand, order: list[int], seen_by: int | None) -> list[str]:
    label = {seat: f"p{index + 1}" for index, seat in enumerate(order)}
    holes, board, history, mucked, showing = hand.holes, hand.board, hand.history, hand.mucked, hand.show_order or []
    if seen_by is not None:
        seen = {whole(seen_by, "seen_by", 0, hand.rules.seats - 1), *(set(showing) - set(mucked))}
        holes = [cards if seat in seen else [NO_CARD] * 4 for seat, cards in enumerate(holes)]
    cards = [format_cards(hole, "") for hole in holes]
    groups = [[f"d dh {label[seat]} {cards[seat]}" for seat in order]]
    last_betting = history[-1].street if history else STREETS.index(hand.rules.first_street)
    for street in range(hand.street + 1):
        actions = [f"d db {format_cards(board[_STREET_CARDS[street]], '')}"] if street else []
        actions += [f"{label[entry.seat]} {_move(entry.move)}" for entry in history if entry.street == street]
        groups.append(actions)
        if street == last_betting:  # all-in hands are shown before the rest of the board is dealt
            groups.append([f"{label[seat]} sm" + ("" if seat in mucked else f" {cards[seat]}") for seat in showing])
    return [
        "  " + " ".join(f'"{action}",' for action in group[start : start + _ACTIONS_A_LINE])
        for group in groups
        for start in range(0, len(group), _ACTIONS_A_LINE)
    ]


def _move(move: int) -> str:
    return {FOLD: "f", CALL: "cc"}.get(move, f"cbr {move}")


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _toml(name)


def _toml(value: Any) -> str:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, bool | int | float):
        return repr(value).lower()
    if isinstance(value, str):
        return '"' + _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", _SURROGATE.sub("\ufffd", value)) + '"'
    if isinstance(value, datetime.date) or (isinstance(value, datetime.time) and value.tzinfo is None):
        return value.isoformat()
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_toml, value)) + "]"
    if isinstance(value, Mapping):
        pairs = (f"{_key(str(name))} = {_toml(item)}" for name, item in value.items() if item is not None)
        return "{" + ", ".join(pairs) + "}"
    raise ValueError(f"A PHH field holds text, numbers, local times, or lists and dicts of them, not {brief(value)}.")
