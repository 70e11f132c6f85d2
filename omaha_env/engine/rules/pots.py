"""The showdown, and how the pots are built and paid."""

from omaha_env.engine.bits import count, has, lowest, next_seat, scratch, without
from omaha_env.engine.jit import compiled
from omaha_env.engine.ranking.hands import add_cards, best_high, best_low, read_board, read_hole
from omaha_env.engine.ranking.tables import NO_LOW, Ranks
from omaha_env.engine.rules.showdown import halves, open_showdown, show
from omaha_env.engine.state import FORFEITED, MAX_SEATS, NOBODY, Array, Deck, Result, SeatSet, Table


@compiled
def claimants(table: Table, deck: Deck) -> SeatSet:
    """In a history, a live seat may have no claim: it was folded for sitting out, although all-in."""
    return table.live & ~(deck.mucked >> FORFEITED)


@compiled
def return_uncalled(table: Table) -> None:
    top, most, second = 0, 0, 0
    for seat in range(table.seats):
        chips = table.put_in[seat]
        second = max(second, min(most, chips))
        if chips > most:
            top, most = seat, chips
    table.put_in[top] = second
    table.stacks[top] += most - second
    table.pot -= most - second


@compiled
def rank_hands(table: Table, deck: Deck, ranks: Ranks, highs: Array, lows: Array) -> None:
    """Value each live seat's cards. A mucked hand is worth less than any that is shown, and more the later it comes."""
    key, cards = add_cards(0, 0, deck.board, 0, 5)
    board = read_board(ranks, key, cards)
    seat, to_show = first_to_show(table), table.live
    while to_show:
        to_show = without(to_show, seat)
        if not has(claimants(table, deck), seat):
            highs[seat], lows[seat] = -MAX_SEATS, NO_LOW
        elif has(deck.mucked, seat):
            highs[seat], lows[seat] = -count(to_show), NO_LOW
        else:
            hole = read_hole(deck.holes[seat], 0)
            highs[seat] = best_high(ranks, board, hole)
            lows[seat] = best_low(ranks, board, hole) if table.hi_lo else NO_LOW
        seat = next_seat(table.live, seat)


@compiled
def first_to_show(table: Table) -> int:
    # Every showdown comes after a river round, though an all-in hand's has no moves.
    if table.last_raiser != NOBODY and has(table.live, table.last_raiser):
        return table.last_raiser
    return next_seat(table.live, table.button)


@compiled
def share(table: Table, result: Result, winners: SeatSet, chips: int) -> None:
    """Share equally; chips left over go one each, clockwise from the left of the button."""
    each, left_over = divmod(chips, count(winners))
    while winners:
        seat = next_seat(winners, table.button)
        winners = without(winners, seat)
        result.won[seat] += each + (left_over > 0)
        left_over -= 1


@compiled
def split_pot(table: Table, result: Result, chips: int, contestants: SeatSet, highs: Array, lows: Array) -> None:
    showdown = open_showdown()
    while contestants:
        seat = lowest(contestants)
        contestants = without(contestants, seat)
        showdown = show(showdown, seat, highs[seat], lows[seat])
    high_winners, low_winners = showdown.high_winners, showdown.low_winners
    high_half, low_half = halves(chips, low_winners != 0)
    share(table, result, high_winners, high_half)
    if low_winners:
        share(table, result, low_winners, low_half)
    pot = result.pot_count
    result.pots[pot], result.high_winners[pot], result.low_winners[pot] = chips, high_winners, low_winners
    result.pot_count += 1


@compiled
def smallest_total(table: Table, contestants: SeatSet) -> int:
    total = table.put_in[lowest(contestants)]
    for seat in range(table.seats):
        if has(contestants, seat):
            total = min(total, table.put_in[seat])
    return total


@compiled
def pay_pots(table: Table, result: Result, highs: Array, lows: Array) -> None:
    """Each different total of a live seat closes one pot. Dead chips go to the first, and any above to the last."""
    contestants, paid = table.live, 0
    while contestants:
        total = smallest_total(table, contestants)
        above, deeper = 0, 0
        for seat in range(table.seats):
            if table.put_in[seat] > total:
                above += table.put_in[seat] - total
                deeper |= contestants & 1 << seat
        chips = table.pot - paid - (above if deeper else 0)
        split_pot(table, result, chips, contestants, highs, lows)
        paid += chips
        contestants = deeper


@compiled
def settle(table: Table, deck: Deck, result: Result, ranks: Ranks) -> None:
    return_uncalled(table)
    result.pot_count = 0
    for seat in range(table.seats):
        result.won[seat] = 0
    if count(table.live) == 1:
        result.first_to_show = NOBODY
        result.won[lowest(table.live)] = result.pots[0] = table.pot
        result.pot_count, result.high_winners[0], result.low_winners[0] = 1, table.live, 0
    else:
        result.first_to_show = first_to_show(table) if count(claimants(table, deck)) > 1 else NOBODY
        highs, lows = scratch(), scratch()
        rank_hands(table, deck, ranks, highs, lows)
        pay_pots(table, result, highs, lows)
    for seat in range(table.seats):
        table.stacks[seat] += result.won[seat]
        table.bets[seat] = 0
