"""The `compact` encoding: what the cards are worth and how the betting went, with no suits and no seat numbers."""

from omaha_env.engine.bits import count, float_scratch, highest, scratch
from omaha_env.engine.compact_betting import write_line, write_situation
from omaha_env.engine.holding import write_holding
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.layouts import COMPACT, FIELDS, TEXTURE, starts
from omaha_env.engine.odds import Odds
from omaha_env.engine.outlook import write_outlook
from omaha_env.engine.rank_tables import ACE, Ranks
from omaha_env.engine.ranking import ALL_RANKS, LANE, add_cards, ranks_in, read_board
from omaha_env.engine.seen import Seen, canonical, list_cards, seen_cards
from omaha_env.engine.simulation import SHARE_SCALE, StartingHands, start_index
from omaha_env.engine.state import Array, Table

AT, SHAPE = starts(COMPACT), starts(TEXTURE)


@compiled
def by_suit(members: int) -> tuple[int, int]:
    """A set of cards as `ranking` keeps it: a key, and the ranks of each suit in a lane."""
    cards = scratch()
    return add_cards(0, 0, cards, 0, list_cards(members, cards, 0))


@compiled
def write_ranks(cards: int, start: int, out: Array) -> None:
    for rank in range(13):
        out[start + rank] = min(count(cards >> 4 * rank & 15), 2) / 2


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
def write_start(starting: StartingHands, hole: int, hi_lo: bool, out: Array) -> None:
    """Seven readings of canonical hole cards, stretched: before the flop all hands run close."""
    index, split = start_index(starting, hole), 1 if hi_lo else 0
    for column in range(4):
        opponents = 1 << column
        even_shares = starting.equity[split, index, opponents - 1] / SHARE_SCALE * (opponents + 1)
        out[column] = min(max(0.5 + (even_shares - 1) * 1.2 / opponents**0.5, 0), 1)
    for column in range(3):
        out[4 + column] = starting.heads_up[split, index, 1 + column] / SHARE_SCALE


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
def write_board(ranks: Ranks, seen: Seen, out: Array) -> None:
    board, last_card = seen.flop | seen.turn | seen.river, seen.river or seen.turn
    write_ranks(board, AT.board_ranks, out)
    write_texture(ranks, board, out[AT.texture :])
    if last_card:
        write_texture(ranks, board & ~last_card, out[AT.earlier_texture :])
        out[AT.last_rank] = (highest(last_card) // 4 + 1) / 13


@compiled
def blocks_nut_flush(ranks: Ranks, seen: Seen) -> bool:
    key, cards = by_suit(seen.flop | seen.turn | seen.river)
    board = read_board(ranks, key, cards)
    held = by_suit(seen.hole)[1] >> board.flush_lane & ALL_RANKS
    return board.flush_ranks != 0 and held > ALL_RANKS & ~(held | board.flush_ranks)


@compiled
def write_made_hand(ranks: Ranks, odds: Odds, seen: Seen, hi_lo: bool, out: Array) -> None:
    now = float_scratch()
    write_outlook(ranks, odds, seen, hi_lo, False, now)
    for index in range(2 * FIELDS):  # the high's shares and the low's
        out[AT.made_hand + index] = now[index]


@shared
def write_compact(table: Table, history: Array, ranks: Ranks, starting: StartingHands, odds: Odds, out: Array) -> None:
    for index in range(len(out)):
        out[index] = 0
    write_situation(table, history, out)
    write_line(table, history, out)
    seen = canonical(seen_cards(table))
    if seen.flop:
        write_board(ranks, seen, out)
    if not seen.hole:  # unknown, in a recorded hand
        return
    write_ranks(seen.hole, AT.hole_ranks, out)
    if seen.flop:
        write_holding(ranks, seen, table.hi_lo, out[AT.high_kind :])
        write_outlook(ranks, odds, seen, table.hi_lo, True, out[AT.high_share :])
        write_made_hand(ranks, odds, seen, table.hi_lo, out)
        out[AT.flush_blocker] = blocks_nut_flush(ranks, seen)
    else:
        write_hole_shape(seen.hole, out)
        write_start(starting, seen.hole, table.hi_lo, out[AT.starting_hand :])
