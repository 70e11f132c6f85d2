"""Forced bets, whose turn it is, and the legal moves."""

from omaha_env.engine.bits import count, has, next_seat, without
from omaha_env.engine.jit import compiled
from omaha_env.engine.state import CALL, FOLD, LIMIT, NOBODY, POT_LIMIT, PREFLOP, TURN, SeatSet, Table

NOT_ACTED = -1


@compiled
def pay(table: Table, seat: int, chips: int) -> int:
    """Move chips into the pot, or all that the seat has if it has fewer. Returns how many moved."""
    paid = min(chips, table.stacks[seat])
    table.stacks[seat] -= paid
    table.pot += paid
    if table.stacks[seat] == 0:
        table.with_chips = without(table.with_chips, seat)
    return paid


@compiled
def post_ante(table: Table, seat: int, chips: int) -> None:
    table.put_in[seat] += pay(table, seat, chips)


@compiled
def bet(table: Table, seat: int, chips: int) -> int:
    paid = pay(table, seat, chips)
    table.bets[seat] += paid
    table.put_in[seat] += paid
    return paid


@compiled
def smallest_bet(table: Table) -> int:
    return table.blinds[1] * (2 if table.betting == LIMIT and table.street >= TURN else 1)


@compiled
def open_round(table: Table, street: int) -> None:
    big_blind = table.blinds[1]
    table.street = street
    table.waiting = table.live
    table.last_raiser = NOBODY
    table.missing_blinds = 0
    table.full_raise = smallest_bet(table)
    table.bet_to_match = table.level = big_blind if street == PREFLOP else 0
    table.bet_count = 1 if street == PREFLOP else 0
    for seat in range(len(table.bets)):
        table.bets[seat] = 0
        table.matched[seat] = NOT_ACTED


@compiled
def seats_dealt_in(table: Table) -> SeatSet:
    seats = 0
    for seat in range(table.seats):
        seats |= (table.dealt_in[seat] != 0) << seat
    return seats


@compiled
def blind_seats(seats: SeatSet, button: int) -> tuple[int, int]:
    """With two seats the button posts the small blind."""
    small = button if count(seats) == 2 else next_seat(seats, button)
    return small, next_seat(seats, small)


@compiled
def post_forced_bets(table: Table, with_blinds: bool) -> int:
    """Post the antes and blinds. Returns the big blind's seat, whether it posts or not."""
    if table.ante:
        for seat in range(table.seats):
            post_ante(table, seat, table.ante)
    small, big = blind_seats(table.live, table.button)
    if with_blinds:
        posted = bet(table, small, table.blinds[0]) + bet(table, big, table.blinds[1])
        table.missing_blinds = table.blinds[0] + table.blinds[1] - posted
    return big


@compiled
def is_last_with_chips(table: Table, seat: int) -> bool:
    return table.with_chips == 1 << seat


@compiled
def cost_of_call(table: Table, seat: int) -> int:
    target = table.bet_to_match
    if is_last_with_chips(table, seat):
        target = 0
        for other in range(table.seats):
            if has(table.live, other):
                target = max(target, table.bets[other])
    return min(target - table.bets[seat], table.stacks[seat])


@compiled
def next_to_act(table: Table, after: int) -> int:
    """The next seat that must act in this round, or NOBODY."""
    must_act = table.waiting & table.with_chips
    if must_act == 0 or count(table.live) == 1:
        return NOBODY
    seat = next_seat(must_act, after)
    if is_last_with_chips(table, seat) and cost_of_call(table, seat) == 0:
        return NOBODY
    return seat


@compiled
def counts_as_raise(table: Table, lift: int) -> bool:
    """A full raise; in limit, half a bet size, never rounded down."""
    return (2 * lift if table.betting == LIMIT else lift) >= table.full_raise


@compiled
def betting_is_open(table: Table, seat: int) -> bool:
    return table.matched[seat] == NOT_ACTED or counts_as_raise(table, table.bet_to_match - table.matched[seat])


@compiled
def is_capped(table: Table) -> bool:
    return table.betting == LIMIT and 0 < table.cap <= table.bet_count


@compiled
def may_raise(table: Table, seat: int) -> bool:
    return (
        table.stacks[seat] > table.to_call
        and not is_last_with_chips(table, seat)
        and betting_is_open(table, seat)
        and not is_capped(table)
    )


@compiled
def raise_range(table: Table, seat: int) -> tuple[int, int]:
    all_in = table.bets[seat] + table.stacks[seat]
    smallest, largest = table.bet_to_match + table.full_raise, all_in
    if table.betting == LIMIT:
        smallest = largest = table.level + table.full_raise
    elif table.betting == POT_LIMIT:
        # Antes alone can make a pot under the smallest bet, which stays legal.
        largest = max(table.bet_to_match + table.pot + table.missing_blinds + table.to_call, smallest)
    return min(smallest, all_in), min(largest, all_in)


@compiled
def offer_moves(table: Table, seat: int) -> None:
    """Give `seat` the turn, and work out what it may do."""
    table.seat = seat
    table.to_call = cost_of_call(table, seat)
    table.can_fold = table.to_call > 0 or table.free_fold
    table.can_raise = may_raise(table, seat)
    table.min_raise, table.max_raise = raise_range(table, seat) if table.can_raise else (CALL, CALL)


@compiled
def offer_nothing(table: Table) -> None:
    table.to_call = 0
    table.can_fold = table.can_raise = False
    table.min_raise = table.max_raise = CALL


@compiled
def is_legal(table: Table, move: int) -> bool:
    if table.seat == NOBODY:
        return False
    return move == CALL or (move == FOLD and table.can_fold) or table.min_raise <= move <= table.max_raise


@compiled
def fold(table: Table, seat: int) -> None:
    table.folded[seat] = True
    table.live = without(table.live, seat)
    table.with_chips = without(table.with_chips, seat)


@compiled
def lift_bet(table: Table, seat: int, total: int) -> None:
    if table.betting != LIMIT:
        table.full_raise = max(table.full_raise, total - table.bet_to_match)
    elif counts_as_raise(table, total - table.level):
        table.level = total
        table.bet_count += 1
    table.bet_to_match = total
    table.last_raiser = seat
    table.waiting = table.live


@compiled
def make_move(table: Table, move: int) -> int:
    """Make a legal move for the seat to act. Returns the chips that it paid."""
    seat, cost = table.seat, table.to_call
    if move == FOLD:
        fold(table, seat)
        return 0
    if move != CALL:
        lift_bet(table, seat, move)
        cost = move - table.bets[seat]
    table.waiting = without(table.waiting, seat)
    table.matched[seat] = table.bet_to_match
    return bet(table, seat, cost)
