"""A finished hand written out, as plain data."""

from typing import Any

from omaha_env import CALL, FOLD, Hand, evaluate, format_cards
from omaha_env.game import STREETS

_STREETS = ("pre-flop", "flop", "turn", "river")


def _street(hand: Hand, players: list[str], street: int) -> dict[str, Any]:
    moves, opened = [], street == 0
    for entry in hand.history:
        if entry.street != street:
            continue
        if entry.move in (FOLD, CALL):
            verb = "folds" if entry.move == FOLD else f"calls {entry.amount:,}" if entry.amount else "checks"
        else:
            verb, opened = f"{'raises to' if opened else 'bets'} {entry.move:,}", True
        moves.append(f"{players[entry.seat]} {verb}")
    return {
        "street": _STREETS[street],
        "board": format_cards(hand.board[: street + 2 if street else 0]),
        "moves": moves,
    }


def _showing(hand: Hand, seat: int) -> str | None:
    if seat not in (hand.show_order or []):
        return None
    made = evaluate(hand.holes[seat], hand.board)
    return made.high.name + (f"; {made.low.name}" if made.low and hand.rules.split == "hi-lo" else "")


def hand_story(hand: Hand, players: list[str]) -> dict[str, Any]:
    names = [name if players.count(name) == 1 else f"{name} (seat {seat})" for seat, name in enumerate(players)]
    seats = [
        {
            "player": names[seat],
            "button": seat == hand.button,
            "stack": hand.starting_stacks[seat],
            "cards": format_cards(hand.holes[seat]),
            "shows": _showing(hand, seat),
            "payoff": payoff,
        }
        for seat, payoff in enumerate(hand.payoffs or [])
        if hand.dealt_in[seat]
    ]
    streets = [
        _street(hand, names, street) for street in range(STREETS.index(hand.rules.first_street), hand.street + 1)
    ]
    return {"pot": hand.pot, "betting": hand.betting, "blinds": list(hand.blinds), "seats": seats, "streets": streets}
