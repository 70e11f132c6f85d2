"""The board in the order that it came, which is what shapes the ranges of the seats that are still in."""

from omaha_env.engine.bits import count, highest
from omaha_env.engine.card_sets import KnownCards, by_suit
from omaha_env.engine.features.layout import lay_out, size_of, starts
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.ranking.hands import ALL_RANKS, LANE, ranks_in, read_board
from omaha_env.engine.ranking.tables import FLUSH, KIND_STARTS, STRAIGHT, Ranks
from omaha_env.engine.state import Array

TEXTURE = lay_out(repeats=2, longest_suit=3, two_flush_draws=1, straights=1, low_ranks=3)
BOARD = lay_out(
    cards_dealt=4,
    low_counts=1,
    ranks_dealt=13,
    latest_ranks=2 * 13,
    textures=3 * size_of(TEXTURE),
    top_ranks=2,
    latest_places=2,
    latest_suited=1,
    flush_ace=1,
)
AT, SHAPE = starts(BOARD), starts(TEXTURE)
_TEXTURE_SIZE = size_of(TEXTURE)
_MANY_STRAIGHTS = 8  # pairs of ranks


@compiled
def write_ranks(cards: int, start: int, out: Array) -> None:
    for rank in range(13):
        out[start + rank] = min(count(cards >> 4 * rank & 15), 2) / 2


@shared
def write_texture(ranks: Ranks, members: int, out: Array) -> None:
    key, cards = by_suit(members)
    board, longest, draws, straights = read_board(ranks, key, cards), 0, 0, 0
    for lane in range(0, 4 * LANE, LANE):
        suited = count(cards >> lane & ALL_RANKS)
        longest, draws = max(longest, suited), draws + (suited == 2)
    for high in ranks.plain[board.row]:
        straights += (high >= KIND_STARTS[STRAIGHT]) & (high < KIND_STARTS[FLUSH])
    repeats = count(cards) - count(ranks_in(cards))
    out[SHAPE.repeats], out[SHAPE.repeats + 1] = repeats > 0, repeats > 1
    out[SHAPE.two_flush_draws], out[SHAPE.straights] = draws > 1, min(straights / _MANY_STRAIGHTS, 1)
    for step in range(3):
        out[SHAPE.longest_suit + step] = longest >= 2 + step
        out[SHAPE.low_ranks + step] = count(board.low_ranks) >= 2 + step


@shared
def write_board(ranks: Ranks, known: KnownCards, hi_lo: bool, out: Array) -> None:
    """Fill zeros with the `BOARD` layout. Streets count back from the present one."""
    members = known.flop | known.turn | known.river
    out[AT.cards_dealt + max(count(members) - 2, 0)], out[AT.low_counts] = 1, hi_lo
    if not members:
        return
    write_ranks(members, AT.ranks_dealt, out)
    key, cards = by_suit(members)
    board, held = read_board(ranks, key, cards), ranks_in(cards)
    out[AT.top_ranks] = (highest(held) + 1) / 13
    out[AT.top_ranks + 1] = (highest(held & ~(1 << highest(held))) + 1) / 13
    out[AT.latest_suited] = known.river != 0 and (highest(known.river) - highest(known.turn)) % 4 == 0
    out[AT.flush_ace] = board.flush_ranks >> 12
    write_texture(ranks, members, out[AT.textures :])
    for back, card in enumerate((known.river or known.turn, known.turn if known.river else 0)):
        if card:
            rank, members = highest(card) // 4, members & ~card
            out[AT.latest_ranks + 13 * back + rank] = 1
            out[AT.latest_places + back] = 1 / (1 + count(ranks_in(by_suit(members)[1]) >> rank + 1))
            write_texture(ranks, members, out[AT.textures + (back + 1) * _TEXTURE_SIZE :])
