"""What a critic is told and a player never is: how the seat to act stands against the cards that the others hold."""

from omaha_env.engine.bits import has
from omaha_env.engine.compact_betting import opponents_of, rival_of
from omaha_env.engine.compact_encoding import write_start
from omaha_env.engine.jit import compiled, kernel, shared
from omaha_env.engine.layouts import OUTLOOK, size_of
from omaha_env.engine.luck import PLAIN_WEIGHTS, TERMS
from omaha_env.engine.odds import Odds
from omaha_env.engine.outlook import write_outlook
from omaha_env.engine.rank_tables import Ranks
from omaha_env.engine.seen import Seen, canonical, card_set, seen_cards
from omaha_env.engine.simulation import StartingHands
from omaha_env.engine.sizes import nearest_move
from omaha_env.engine.state import FOLD, NOBODY, Array, State, Table

_A_SEAT = 1 + size_of(OUTLOOK)  # its true share of the pot, and its own outlook
HIDDEN_SIZE = 1 + 2 * _A_SEAT  # the seat's true share, its rival, and the best of the others


@shared
def write_opponent(state: State, seat: int, ranks: Ranks, starting: StartingHands, odds: Odds, out: Array) -> None:
    table, board = state.table, seen_cards(state.table)
    seen = Seen(card_set(state.deck.holes[seat], 0, 4), board.flop, board.turn, board.river)
    if seen.flop:
        write_outlook(ranks, odds, seen, table.hi_lo, True, out)
    else:
        write_start(starting, canonical(seen).hole, table.hi_lo, out)


@kernel
def write_hidden(
    states: Array, histories: Array, ranks: Array, starting: Array, odds: Array, rows: Array, shares: Array, out: Array
) -> None:
    """Fill zeros. `shares` are those that `luck` keeps, and may date from before a fold."""
    for index in range(len(rows)):
        state, share = states[rows[index]], shares[rows[index]]
        table = state.table
        rival, best, total = rival_of(table, histories[rows[index]]), NOBODY, share[table.seat] + 1e-6
        opponents = opponents_of(table)
        for seat in range(table.seats):
            if has(opponents, seat):
                total += share[seat]
                best = seat if seat != rival and (best == NOBODY or share[seat] > share[best]) else best
        out[index, 0] = share[table.seat] / total
        for seat, start in ((rival, 1), (best, 1 + _A_SEAT)):
            if seat != NOBODY:
                out[index, start] = share[seat] / total
                write_opponent(state, seat, ranks[0], starting[0], odds[0], out[index, start + 1 :])


@compiled
def pot_once_called(table: Table, move: int) -> int:
    return table.pot + table.to_call + 2 * max(move - table.bet_to_match, 0)


@kernel
def write_stakes(states: Array, menus: Array, rows: Array, pots: Array, stakes: Array) -> None:
    """What is played for after a call, and after each action."""
    for index in range(len(rows)):
        table = states[rows[index]].table
        pots[index] = (table.pot + table.to_call) / table.unit
        for action in range(menus[0].actions):
            move = nearest_move(table, menus[0], action)
            stakes[index, action] = (move != FOLD) * pot_once_called(table, move) / table.unit


@kernel
def write_scores(states: Array, rows: Array, seats: Array, terms: Array, scores: Array) -> None:
    """Each seat's gain in this hand so far, less its luck."""
    for index in range(len(rows)):
        state, seat = states[rows[index]], seats[index]
        scores[index] = (state.table.stacks[seat] - state.result.starting_stacks[seat]) / state.table.unit
        for term in range(TERMS):
            scores[index] -= PLAIN_WEIGHTS[term] * terms[rows[index], seat, term]
