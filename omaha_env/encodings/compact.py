"""The `compact` encoding: what the cards are worth and how the betting went, with no suits and no seat numbers."""

from typing import NamedTuple

from omaha_env.encodings.encoders import CompiledEncoder
from omaha_env.encodings.registry import register
from omaha_env.engine.bits import count, float_scratch, has, highest
from omaha_env.engine.card_sets import KnownCards, by_suit, canonical, known_cards_of
from omaha_env.engine.equity.hand_strength import FIELDS, HAND_STRENGTH, write_hand_strength
from omaha_env.engine.equity.simulation import StartingHands, write_starting_hand
from omaha_env.engine.equity.starting_hands import starting_hands
from omaha_env.engine.equity.strength_tables import StrengthTables, strength_tables
from omaha_env.engine.features.boards import write_ranks
from omaha_env.engine.features.layout import lay_out, size_of, squash, starts, widths
from omaha_env.engine.features.made_hands import MADE_HAND, write_made_hand_and_draws
from omaha_env.engine.features.positions import (
    behind,
    opponents_of,
    rival_of,
)
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.ranking.hands import ALL_RANKS, LANE, ranks_in, read_board
from omaha_env.engine.ranking.tables import ACE, Ranks, rank_tables
from omaha_env.engine.rules.betting import blind_seats, seats_dealt_in
from omaha_env.engine.state import AMOUNT, CALL, FOLD, MOVE, PREFLOP, RIVER, SEAT, STREET, Array, Table
from omaha_env.engine.tables.observing import writes

PARTIES = 3  # the seat, its rival, and the other live seats
TEXTURE = lay_out(paired=1, flush_draw=1, flush=1, straight=1, low_draw=1, low=1)
LINE = lay_out(checked=1, called=1, raised=1, size=1)

COMPACT = lay_out(
    street=4,
    betting=3,
    hi_lo=1,
    pot=2,
    facing_bet=1,
    price=1,
    commitment=2,
    rival_commitment=1,
    can_raise=1,
    min_raise=1,
    max_raise=1,
    position=4,
    rival_position=4,
    dealt_in=1,
    opponents=2,
    in_position=2,
    still_to_act=1,
    line=4 * PARTIES * size_of(LINE),
    hole_ranks=13,
    suited=2,
    suited_ace=1,
    long_suit=1,
    repeated_ranks=1,
    starting_hand=7,
    board_ranks=13,
    texture=size_of(TEXTURE),
    earlier_texture=size_of(TEXTURE),
    last_rank=1,
    flush_blocker=1,
    made_hand=2 * FIELDS,
    **widths(MADE_HAND),
    **widths(HAND_STRENGTH),
)

AT, SHAPE, DID = starts(COMPACT), starts(TEXTURE), starts(LINE)
_LINE_SIZE = size_of(LINE)


@compiled
def write_position(table: Table, seat: int, out: Array) -> None:
    """The button, the small blind, the big blind, and how early the seat is."""
    seats = seats_dealt_in(table) | 1 << table.button
    small, big = blind_seats(seats, table.button)
    out[0], out[1], out[2] = seat == table.button, seat == small, seat == big
    out[3] = squash(behind(table, seats, seat), 3)


@compiled
def write_chips(table: Table, rival: int, out: Array) -> None:
    big_blind, seat, opponents = table.blinds[1], table.seat, opponents_of(table)
    own, deepest, out_of_reach = table.stacks[seat] + table.bets[seat], 0, 0
    for other in range(table.seats):
        out_of_reach += max(table.bets[other] - own, 0)
        if has(opponents, other):
            deepest = max(deepest, table.stacks[other] + table.bets[other])
    level, pot = table.bets[seat] + table.to_call, max(table.pot - out_of_reach, 0) + table.to_call
    left = max(min(own, deepest) - level, 0)  # to bet after a call
    out[AT.pot], out[AT.pot + 1] = squash(pot, 6 * big_blind), squash(pot, 40 * big_blind)
    out[AT.facing_bet], out[AT.price] = table.to_call > 0, min(2 * table.to_call / max(pot, 1), 1)
    out[AT.commitment], out[AT.commitment + 1] = squash(pot, left), squash(8 * pot, left)
    out[AT.rival_commitment] = squash(pot, table.stacks[rival])
    out[AT.can_raise] = table.can_raise
    if table.can_raise:
        out[AT.min_raise] = squash(max(table.min_raise - level, 0), pot)
        out[AT.max_raise] = squash(max(min(table.max_raise - level, left), 0), pot)


@shared
def write_situation(table: Table, history: Array, out: Array) -> None:
    opponents, rival = opponents_of(table), rival_of(table, history)
    out[AT.street + table.street] = out[AT.betting + table.betting] = 1
    out[AT.hi_lo] = table.hi_lo
    write_chips(table, rival, out)
    write_position(table, table.seat, out[AT.position :])
    write_position(table, rival, out[AT.rival_position :])
    out[AT.dealt_in] = squash(max(count(seats_dealt_in(table)) - 2, 0), 3)
    out[AT.opponents], out[AT.opponents + 1] = count(opponents) > 1, squash(max(count(opponents) - 1, 0), 3)
    out[AT.in_position] = behind(table, opponents, table.seat) == 0
    out[AT.in_position + 1] = behind(table, 1 << rival, table.seat) == 0
    out[AT.still_to_act] = squash(count(opponents & table.waiting & table.with_chips), 2)


@shared
def write_line(table: Table, history: Array, out: Array) -> None:
    """Streets count back from the present one, so that a spot looks alike on each; the preflop comes last."""
    opponents, rival, pot = opponents_of(table), rival_of(table, history), table.pot
    for row in range(table.moves):
        pot -= history[row, AMOUNT]
    last_street, bet = PREFLOP, table.blinds[1]
    for row in range(table.moves):
        street, seat, move, paid = history[row, STREET], history[row, SEAT], history[row, MOVE], history[row, AMOUNT]
        bet = bet if street == last_street else 0
        last_street, pot, lift = street, pot + paid, max(move - bet, 0)
        bet = max(bet, move)
        if move == FOLD or (seat != table.seat and not has(opponents, seat)):
            continue
        party = 0 if seat == table.seat else 1 if seat == rival else 2
        back = RIVER if street == PREFLOP else max(table.street - street, 0)
        did = out[AT.line + (back * PARTIES + party) * _LINE_SIZE :]
        what = DID.raised if move != CALL else DID.called if paid else DID.checked
        did[what] = min(did[what] + 0.5, 1)
        if move > 0:
            did[DID.size] = squash(lift, max(pot - lift, 0))


@compiled
def write_hole_shape(hole: int, out: Array) -> None:
    cards, best, second, longest = by_suit(hole)[1], 0, 0, 0
    for lane in range(0, 4 * LANE, LANE):
        held = cards >> lane & ALL_RANKS
        top = highest(held) + 1 if count(held) >= 2 else 0
        best, second, longest = max(best, top), max(second, min(best, top)), max(longest, count(held))
    out[AT.suited], out[AT.suited + 1] = best / 13, second / 13
    out[AT.suited_ace], out[AT.long_suit] = best == ACE + 1, longest > 2
    out[AT.repeated_ranks] = (4 - count(ranks_in(cards))) / 3


@compiled
def write_texture(ranks: Ranks, members: int, out: Array) -> None:
    key, cards = by_suit(members)
    board, draws = read_board(ranks, key, cards), 0
    for lane in range(0, 4 * LANE, LANE):
        draws += count(cards >> lane & ALL_RANKS) == 2
    out[SHAPE.paired] = count(ranks_in(cards)) < count(cards)
    out[SHAPE.flush_draw], out[SHAPE.flush] = draws > 0, board.flush_ranks != 0
    out[SHAPE.straight] = ranks.top_straight[board.row] > 0
    out[SHAPE.low_draw], out[SHAPE.low] = count(board.low_ranks) == 2, count(board.low_ranks) > 2


@compiled
def write_board(ranks: Ranks, known: KnownCards, out: Array) -> None:
    board, last_card = known.flop | known.turn | known.river, known.river or known.turn
    write_ranks(board, AT.board_ranks, out)
    write_texture(ranks, board, out[AT.texture :])
    if last_card:
        write_texture(ranks, board & ~last_card, out[AT.earlier_texture :])
        out[AT.last_rank] = (highest(last_card) // 4 + 1) / 13


@compiled
def blocks_nut_flush(ranks: Ranks, known: KnownCards) -> bool:
    key, cards = by_suit(known.flop | known.turn | known.river)
    board = read_board(ranks, key, cards)
    held = by_suit(known.hole)[1] >> board.flush_lane & ALL_RANKS
    return board.flush_ranks != 0 and held > ALL_RANKS & ~(held | board.flush_ranks)


@compiled
def write_made_hand(ranks: Ranks, strengths: StrengthTables, known: KnownCards, hi_lo: bool, out: Array) -> None:
    now = float_scratch()
    write_hand_strength(ranks, strengths, known, hi_lo, False, now)
    for index in range(2 * FIELDS):  # the high's shares and the low's
        out[AT.made_hand + index] = now[index]


@shared
def write_cards(
    known: KnownCards, hi_lo: bool, ranks: Ranks, starting: StartingHands, strengths: StrengthTables, out: Array
) -> None:
    """All that follows the `line`, for canonical cards."""
    if known.flop:
        write_board(ranks, known, out)
    if not known.hole:  # unknown, in a recorded hand
        return
    write_ranks(known.hole, AT.hole_ranks, out)
    if known.flop:
        write_made_hand_and_draws(ranks, known, hi_lo, out[AT.high_kind :])
        write_hand_strength(ranks, strengths, known, hi_lo, True, out[AT.high_share :])
        write_made_hand(ranks, strengths, known, hi_lo, out)
        out[AT.flush_blocker] = blocks_nut_flush(ranks, known)
    else:
        write_hole_shape(known.hole, out)
        write_starting_hand(starting, known.hole, hi_lo, out[AT.starting_hand :])


class Compact(NamedTuple):
    ranks: Array
    starting: Array
    strengths: Array


@writes(Compact)
def write(lookups: Compact, table: Table, history: Array, out: Array) -> None:
    write_situation(table, history, out)
    write_line(table, history, out)
    known = canonical(known_cards_of(table))
    write_cards(known, table.hi_lo, lookups.ranks[0], lookups.starting[0], lookups.strengths[0], out)


register(CompiledEncoder("compact", COMPACT, lambda: Compact(rank_tables(), starting_hands(), strength_tables())))
