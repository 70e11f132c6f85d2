"""Hands as the data that viewer.js steps through."""

import base64
import functools
import hashlib
import itertools
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from markupsafe import Markup

from omaha_env import Hand, format_cards
from omaha_env.histories import read_hands
from omaha_env.plumbing import printable
from omaha_env.rendering import scene_of
from omaha_experiments.coaching.spots import move_name

MOST_LOGGED = 300
_LEAST_SHOWN = 0.0005  # a probability


@functools.cache
def script() -> Markup:
    return Markup(Path(__file__).with_name("viewer.js").read_text("utf-8"))


def script_hash() -> str:
    """By which the page's policy lets this script run, and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script().encode()).digest()).decode()


def _start_of(hand: Hand) -> Hand:
    holes, board = list(hand.holes), hand.board
    return Hand(hand.rules, hand.starting_stacks, hand.button, holes, board, 0, betting=hand.betting)


def viewer_hand(
    name: str,
    hand: Hand,
    players: Sequence[str],
    chances: Mapping[int, Mapping[int, float]] | None = None,
    marks: Sequence[tuple[str, int]] = (),
    start: Hand | None = None,
) -> dict[str, Any]:
    """A finished hand, with the table before each move. `chances` are the actor's, by the move's number."""
    now, steps, scene = (start or _start_of(hand)).copy(), [], scene_of(hand)
    for number, (entry, told) in enumerate(zip(hand.history, scene.moves, strict=True)):
        options = sorted((chances or {}).get(number, {}).items())
        step = {"seat": entry.seat, "street": entry.street, "does": told.words, "pot": now.pot}
        step |= {"stacks": now.stacks, "bets": now.bets, "folded": now.folded}
        step["options"] = [
            [move_name(move, now.legal.call, not any(now.bets)), round(chance, 4), move == entry.move]
            for move, chance in options
            if chance >= _LEAST_SHOWN or move == entry.move
        ]
        steps.append(step)
        now.play(entry.move)
    seats = [
        {"name": printable(player), "cards": format_cards(seat.cards), "payoff": seat.payoff}
        | {"shows": "; ".join(made.name for made in (seat.high, seat.low) if made)}
        for player, seat in zip(players, scene.seats, strict=True)
    ]
    end = {
        "street": hand.street,
        "pot": hand.pot,
        "stacks": hand.stacks,
        "folded": hand.folded,
        "showdown": bool(hand.show_order),
    }
    table = {"id": printable(name), "stakes": f"{scene.game}, {scene.stakes}", "button": hand.button}
    return table | {"board": format_cards(hand.board), "seats": seats, "steps": steps, "end": end, "marks": list(marks)}


def logged_hands(log: str | os.PathLike[str] | None) -> list[dict[str, Any]]:
    if log is None or not Path(log).is_file() or not Path(log).stat().st_size:
        return []
    records = itertools.islice(read_hands(log), MOST_LOGGED)
    return [viewer_hand(own.id, own.hand, own.players, start=own.start) for own in records if own.hand is not None]
