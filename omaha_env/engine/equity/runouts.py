"""Counts how hands fare at showdown, over every run-out or over random ones.

`cards` holds the board and then four cards for each hand. `places` lists the slots in it that a run-out fills.
"""

from omaha_env.engine.bits import count, has, lowest, scratch, without
from omaha_env.engine.card_sets import list_cards
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.ranking.hands import add_cards, best_high, best_low, read_board, read_hole
from omaha_env.engine.ranking.tables import Ranks
from omaha_env.engine.rules.showdown import POT, Showdown, open_showdown, share_of_pot, show
from omaha_env.engine.shuffle import Key, draw, shuffle_front
from omaha_env.engine.state import Array


class Tally:
    """One hand's totals over the run-outs."""

    won: int
    won_squared: int
    scoops: int
    high_wins: int
    high_ties: int
    low_wins: int
    low_ties: int
    quartered: int


@compiled
def _record(tally: Tally, showdown: Showdown, hand: int) -> None:
    won, highs, lows = share_of_pot(showdown, hand), showdown.high_winners, showdown.low_winners
    tally.won += won
    tally.won_squared += won * won
    tally.scoops += won == POT
    tally.high_wins += highs == 1 << hand
    tally.high_ties += has(highs, hand) & (highs != 1 << hand)
    tally.low_wins += lows == 1 << hand
    tally.low_ties += has(lows, hand) & (lows != 1 << hand)
    tally.quartered += (lows != 0) & has(highs ^ lows, hand) & (won < POT // 2)


@compiled
def _show_down(ranks: Ranks, cards: Array, hi_lo: bool, tallies: Array) -> None:
    key, members = add_cards(0, 0, cards, 0, 5)
    board, showdown = read_board(ranks, key, members), open_showdown()
    for hand in range(len(tallies)):
        hole = read_hole(cards, 5 + 4 * hand)
        showdown = show(showdown, hand, best_high(ranks, board, hole), best_low(ranks, board, hole) * hi_lo)
    for hand in range(len(tallies)):
        _record(tallies[hand], showdown, hand)


@compiled
def _above(members: int, card: int) -> int:
    return members >> (card + 1) << (card + 1)


@compiled
def _next_runout(cards: Array, places: Array, wanted: Array, spare: int) -> int:
    """Step like an odometer on which each hand's new cards, and the board's, ascend. Returns the cards left over."""
    for turning in range(len(places) - 1, -1, -1):
        spare |= 1 << cards[places[turning]]
        choices = _above(spare, cards[places[turning]])
        if count(choices) >= wanted[turning]:
            for place in range(turning, len(places)):
                card = lowest(choices)
                cards[places[place]], spare = card, without(spare, card)
                choices = _above(spare, card) if wanted[place] > 1 else spare
            break
    return spare


@kernel
def count_runouts(
    ranks: Array, cards: Array, places: Array, wanted: Array, spare: int, runouts: int, hi_lo: bool, tallies: Array
) -> int:
    """Tally `runouts` in order, from the one in `cards` on. Returns the set of `spare` cards with which to go on.

    `wanted` says, for each place, how many cards its hand or the board lacks from there on.
    """
    for _ in range(runouts):
        _show_down(ranks[0], cards, hi_lo, tallies)
        spare = _next_runout(cards, places, wanted, spare)
    return spare


@kernel
def sample_runouts(
    ranks: Array, cards: Array, places: Array, deck: Array, key: Key, start: int, stop: int, hi_lo: bool, tallies: Array
) -> None:
    """Tally the random run-outs numbered from `start` to `stop`."""
    for sample in range(start, stop):
        shuffle_front(deck, len(deck), len(places), draw(key, sample))
        for place in range(len(places)):
            cards[places[place]] = deck[place]
        _show_down(ranks[0], cards, hi_lo, tallies)


@compiled
def _deal_drawn(cards: Array, starts: Array, drawn: Array, spare: int, deck: Array) -> int:
    """Give the hands that begin at `starts` the sets of cards `drawn`. Lists what is left in `deck`, and returns it."""
    for hand in range(len(starts)):
        list_cards(drawn[hand], cards, starts[hand])
        spare &= ~drawn[hand]
    list_cards(spare, deck, 0)
    return spare


@kernel
def count_with_ranges(
    ranks: Array,
    cards: Array,
    places: Array,
    wanted: Array,
    spare: int,
    starts: Array,
    drawn: Array,
    runouts: int,
    hi_lo: bool,
    tallies: Array,
) -> None:
    """For each row of `drawn`, tally all of its `runouts`."""
    deck = scratch()
    for row in range(len(drawn)):
        left = _deal_drawn(cards, starts, drawn[row], spare, deck)
        for place in range(len(places)):
            cards[places[place]], left = deck[place], without(left, deck[place])
        for _ in range(runouts):
            _show_down(ranks[0], cards, hi_lo, tallies)
            left = _next_runout(cards, places, wanted, left)


@kernel
def sample_with_ranges(
    ranks: Array,
    cards: Array,
    places: Array,
    spare: int,
    starts: Array,
    drawn: Array,
    key: Key,
    hi_lo: bool,
    tallies: Array,
) -> None:
    """For each row of `drawn`, tally one random run-out."""
    deck = scratch()
    for row in range(len(drawn)):
        shuffle_front(deck, count(_deal_drawn(cards, starts, drawn[row], spare, deck)), len(places), draw(key, row))
        for place in range(len(places)):
            cards[places[place]] = deck[place]
        _show_down(ranks[0], cards, hi_lo, tallies)
