"""A finished hand written out, as plain data."""

from typing import Any

from omaha_env import CALL, FOLD, Hand, Rules, evaluate, format_cards
from omaha_env.game import STREETS, Move

_STREETS = ("pre-flop", "flop", "turn", "river")
_KEPT = ("pot", "betting", "blinds", "button", "street", "board", "holes", "history")
_BY_SEAT = ("starting_stacks", "dealt_in", "payoffs", "show_order")


def hand_data(hand: Hand) -> dict[str, Any]:
    """What a story needs, in a form that JSON can hold."""
    return {name: getattr(hand, name) for name in (*_KEPT, *_BY_SEAT)}


def _street(hand: dict[str, Any], players: list[str], street: int) -> dict[str, Any]:
    moves, opened = [], street == 0
    for entry in (Move(*entry) for entry in hand["history"]):
        if entry.street != street:
            continue
        if entry.move in (FOLD, CALL):
            verb = "folds" if entry.move == FOLD else f"calls {entry.amount:,}" if entry.amount else "checks"
        else:
            verb, opened = f"{'raises to' if opened else 'bets'} {entry.move:,}", True
        moves.append(f"{players[entry.seat]} {verb}")
    return {
        "street": _STREETS[street],
        "board": format_cards(hand["board"][: street + 2 if street else 0]),
        "moves": moves,
    }


def _showing(hand: dict[str, Any], rules: Rules, seat: int) -> str | None:
    if seat not in (hand["show_order"] or []):
        return None
    made = evaluate(hand["holes"][seat], hand["board"])
    return made.high.name + (f"; {made.low.name}" if made.low and rules.split == "hi-lo" else "")


def hand_story(hand: dict[str, Any], rules: Rules, players: list[str]) -> dict[str, Any]:
    names = [name if players.count(name) == 1 else f"{name} (seat {seat})" for seat, name in enumerate(players)]
    seats = [
        {
            "player": names[seat],
            "button": seat == hand["button"],
            "stack": hand["starting_stacks"][seat],
            "cards": format_cards(hand["holes"][seat]),
            "shows": _showing(hand, rules, seat),
            "payoff": payoff,
        }
        for seat, payoff in enumerate(hand["payoffs"])
        if hand["dealt_in"][seat]
    ]
    streets = [_street(hand, names, street) for street in range(STREETS.index(rules.first_street), hand["street"] + 1)]
    stakes = {"pot": hand["pot"], "betting": hand["betting"], "blinds": list(hand["blinds"])}
    return stakes | {"seats": seats, "streets": streets}
