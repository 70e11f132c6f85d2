"""Plays hands among copies of the target, one of whose seats may be an attacker's."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from omaha_env import FOLD, Agent, Rules, Tables, View, distinct_moves, sample_moves
from omaha_env.game import RIVER, RandomAgent, checked_probabilities

_ROWS_AT_ONCE = 2048  # so that a network's activations fit a processor's cache


class Decisions(NamedTuple):
    """Those that wait for the attacker, with what the target would do there."""

    rows: np.ndarray
    view: View
    moves: np.ndarray
    probs: np.ndarray
    drawn: np.ndarray

    def only(self, which: np.ndarray) -> "Decisions":
        return Decisions(self.rows[which], self.view[which], self.moves[which], self.probs[which], self.drawn[which])


def deal(rules: Rules, hands: int, seed: int) -> Tables:
    tables = Tables(rules, hands, seed, None, copy=False, deal_on=False)
    tables.reset()
    return tables


def attacker_seats(tables: Tables) -> np.ndarray:
    """The button is random, so every position is as likely."""
    return np.arange(len(tables)) % tables.rules.seats


def _starts_river_heads_up(view: View) -> np.ndarray:
    return (view.street == RIVER) & ((~view.folded).sum(1) == 2) & ~(view.history[..., 0] == RIVER).any(1)


def play_hands(
    tables: Tables,
    target: Agent,
    rng: np.random.Generator,
    respond: Callable[[Decisions], np.ndarray] | None = None,
    until_river: bool = False,
) -> np.ndarray:
    """`respond` gives the attacker's moves. Hands that it has folded are left as they stand.

    With `until_river`, so are those that two seats take to the river. Returns their rows.
    """
    step, attackers, stopped = tables.observe(), attacker_seats(tables), [np.zeros(0, int)]
    rows = np.flatnonzero(step.seat >= 0)
    while len(rows):
        view = tables.view(rows)
        is_out = view.folded[np.arange(len(rows)), attackers[rows]] & (respond is not None)
        stops = ~is_out & _starts_river_heads_up(view) if until_river else np.zeros(len(rows), bool)
        if (is_out | stops).any():
            stopped.append(rows[stops])
            rows = rows[~(is_out | stops)]
            continue
        moves, probs = checked_probabilities(target, view)
        drawn = sample_moves(moves, probs, rng)
        if respond is not None and (own := view.seat == attackers[rows]).any():
            drawn[own] = respond(Decisions(rows, view, moves, probs, drawn).only(own))
        rows = rows[tables.play(drawn, rows).seat[rows] >= 0]
    return np.concatenate(stopped)


def minds_card_order(target: Agent, rules: Rules) -> bool:
    """Whether, in a few random hands, its probabilities change with the order of its hole cards or of the flop."""
    changes, fixed = [False], len(rules.board_cards)

    def compare(at: Decisions) -> np.ndarray:
        board = at.view.board.copy()
        board[:, fixed:3] = np.roll(board[:, fixed:3], 1, axis=1)
        views = at.view, at.view.replace(hole=np.roll(at.view.hole, 1, axis=1), board=board)
        for one, other in zip(*(distinct_moves(*checked_probabilities(target, view)) for view in views), strict=True):
            changes.extend(abs(chance - other.get(move, 0)) > 1e-3 for move, chance in one.items())
        return at.drawn

    play_hands(deal(rules, 128, 0), RandomAgent(), np.random.default_rng(0), compare)
    return any(changes)


def river_stakes(view: View) -> np.ndarray:
    """The size of a full bet, in big blinds, where a river has just been dealt to two seats."""
    behind = np.where(view.folded, view.stacks.max(initial=0), view.stacks).min(1)
    return np.minimum(np.minimum(view.pot, view.max_raise), behind).clip(0) / view.rules.blinds[1]


def roll_out(
    deals: Tables, rows: np.ndarray, moves: np.ndarray, target: Agent, rng: np.random.Generator, river_edge: float = 0.0
) -> np.ndarray:
    """What the seat to act at each of `rows` ends with, if it makes a move and the target then plays every seat.

    `rows` may repeat. Copies of one row draw the same random numbers, so that more of their luck cancels. A seat that
    takes the river on against one other is credited with `river_edge` times the `river_stakes`.
    """
    tables = deals.take(rows)
    every, seats = np.arange(len(tables)), tables.observe().seat.copy()
    waiting = every[(tables.play(moves).seat >= 0) & (moves != FOLD)]  # a fold has lost what it put in
    credit, before_river = np.zeros(len(tables)), deals.view().street[rows] < RIVER
    while len(waiting):
        dice, drawn = rng.random(len(deals)), []
        for part in np.array_split(waiting, -(-len(waiting) // _ROWS_AT_ONCE)):
            view = tables.view(part)
            if river_edge and (arrives := before_river[part] & (view.street == RIVER)).any():
                heads_up = ((~view.folded).sum(1) == 2) & ~view.folded[np.arange(len(part)), seats[part]]
                credit[part] += river_edge * river_stakes(view) * (arrives & heads_up)
                before_river[part[arrives]] = False
            options, probs = checked_probabilities(target, view)
            bounds = probs.cumsum(1)
            drawn.append(options[np.arange(len(part)), (bounds <= dice[rows[part], None] * bounds[:, -1:]).sum(1)])
        waiting = waiting[tables.play(np.concatenate(drawn), waiting).seat[waiting] >= 0]
    return tables.payoffs()[every, seats] + credit
