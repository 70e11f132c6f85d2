"""What a critic is told and a player never is: how the seat to act stands against the cards that the others hold."""

from omaha_env.engine.bits import has
from omaha_env.engine.card_sets import KnownCards, canonical, card_set, known_cards_of
from omaha_env.engine.equity.hand_strength import HAND_STRENGTH, write_hand_strength
from omaha_env.engine.equity.simulation import StartingHands, write_starting_hand
from omaha_env.engine.equity.strength_tables import StrengthTables
from omaha_env.engine.features.layout import size_of
from omaha_env.engine.features.positions import opponents_of, rival_of
from omaha_env.engine.jit import kernel, shared
from omaha_env.engine.ranking.tables import Ranks
from omaha_env.engine.state import NOBODY, Array, State
from omaha_env.engine.tables.histories import Histories, history_of

_A_SEAT = 1 + size_of(HAND_STRENGTH)  # its true share of the pot, and its hand strength
PRIVILEGED_SIZE = 1 + 2 * _A_SEAT  # the seat's true share, its rival, and the best of the others


@shared
def write_opponent(
    state: State, seat: int, ranks: Ranks, starting: StartingHands, odds: StrengthTables, out: Array
) -> None:
    table, board = state.table, known_cards_of(state.table)
    known = KnownCards(card_set(state.deck.holes[seat], 0, 4), board.flop, board.turn, board.river)
    if known.flop:
        write_hand_strength(ranks, odds, known, table.hi_lo, True, out)
    else:
        write_starting_hand(starting, canonical(known).hole, table.hi_lo, out)


@kernel
def write_privileged(
    states: Array,
    histories: Histories,
    ranks: Array,
    starting: Array,
    odds: Array,
    rows: Array,
    shares: Array,
    out: Array,
) -> None:
    """Fill zeros. `shares` are those that `luck` keeps, and may date from before a fold."""
    for index in range(len(rows)):
        state, share = states[rows[index]], shares[rows[index]]
        table = state.table
        if table.seat == NOBODY:
            continue
        rival, best, total = rival_of(table, history_of(histories, rows[index])), NOBODY, share[table.seat] + 1e-6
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
