"""From hand to hand: the button, the stakes, stacks that carry over, and finishing places."""

from omaha_env.engine.bits import count, has, next_seat
from omaha_env.engine.jit import compiled
from omaha_env.engine.shuffle import Key, deal_cards, draw, draw_below
from omaha_env.engine.state import (
    CASH,
    FREEZEOUT,
    LIMIT,
    MIXED,
    ONE_HAND,
    POT_LIMIT,
    Game,
    Result,
    SeatSet,
    Session,
    State,
    Table,
)

# A table's stream has one branch for each use, so that no draw shifts another.
_BUTTON, _PERIOD, _STACKS, _CARDS = range(4)


@compiled
def open_table(state: State, game: Game, seed: Key, number: int) -> None:
    """Set a table up for a seed, before its first hand."""
    table, session = state.table, state.session
    table.number, table.hand_number = number, -1
    table.seats, table.hi_lo, table.free_fold = game.seats, game.hi_lo, game.free_fold
    table.cap, table.unit = game.cap, game.unit
    session.key, session.number, session.over = draw(seed, number), -1, True
    session.first_button = draw_below(session.key, _BUTTON, game.seats)
    # Single hands join the mixed game's cycle anywhere, so that a seeded reset meets both structures.
    period = game.period or game.seats
    start = draw_below(session.key, _PERIOD, 2 * period)
    session.limit_period, session.period_left = start < period, period - start % period


@compiled
def seats_with_chips(table: Table) -> SeatSet:
    seats = 0
    for seat in range(table.seats):
        seats |= (table.stacks[seat] > 0) << seat
    return seats


@compiled
def begin_session(table: Table, session: Session, game: Game) -> None:
    session.number += 1
    session.hands, session.over = 0, False
    table.button = session.first_button
    session.first_button = session.first_button + 1 if session.first_button + 1 < game.seats else 0
    for seat in range(game.seats):
        table.stacks[seat] = game.stack
    if game.min_stack < game.stack:
        key = draw(draw(session.key, _STACKS), session.number)
        for seat in range(game.seats):
            table.stacks[seat] -= draw_below(key, seat, game.stack - game.min_stack + 1)
    if game.kind != ONE_HAND:
        session.limit_period, session.period_left = False, 0  # so a limit period begins
        for seat in range(game.seats):
            session.totals[seat] = session.places[seat] = 0


@compiled
def carry_over(table: Table, session: Session, game: Game) -> None:
    if game.kind == CASH:
        for seat in range(game.seats):
            if table.stacks[seat] == 0:
                table.stacks[seat] = game.stack
    seats = seats_with_chips(table)
    if count(seats) == 2 and has(seats, session.big_blind_seat):
        table.button = session.big_blind_seat
    else:
        table.button = next_seat(seats, table.button)


@compiled
def turn_period(table: Table, session: Session, game: Game) -> None:
    if session.period_left == 0:
        session.limit_period = not session.limit_period
        session.period_left = game.period or count(seats_with_chips(table))
    session.period_left -= 1


@compiled
def set_stakes(table: Table, session: Session, game: Game) -> None:
    level = 0
    while level < game.levels - 1 and session.hands >= game.level_ends[level]:
        level += 1
    table.betting, factor = game.betting, 1
    if game.betting == MIXED:
        turn_period(table, session, game)
        table.betting, factor = (LIMIT, game.limit_factor) if session.limit_period else (POT_LIMIT, 1)
    table.blinds[0], table.blinds[1] = factor * game.small_blinds[level], factor * game.big_blinds[level]
    table.ante = game.antes[level]


@compiled
def prepare_hand(state: State, game: Game) -> None:
    """Set the stacks, button, stakes and cards of the next hand."""
    table, session = state.table, state.session
    if session.over:
        begin_session(table, session, game)
    else:
        carry_over(table, session, game)
    set_stakes(table, session, game)
    deal_cards(state.deck, game, draw(draw(draw(session.key, _CARDS), session.number), session.hands))
    session.hands += 1
    table.hand_number += 1


@compiled
def award_places(table: Table, session: Session, game: Game, seat: int, first: int, tied: int) -> None:
    """Give a seat the mean of `tied` places from `first` (0 is the winner's), in exchange for its chips."""
    prize = 0.0
    for place in range(first, first + tied):
        prize += game.prizes[place] * game.stack * game.seats / tied
    session.places[seat] = first + (tied + 1) / 2
    session.rewards[seat] += (prize - table.stacks[seat]) / table.unit


@compiled
def knock_out(table: Table, result: Result, session: Session, game: Game) -> None:
    """Seats that go out together finish in the order of the stacks they began the hand with."""
    left = seats_with_chips(table)
    session.over = count(left) == 1
    for seat in range(game.seats):
        if has(left, seat):
            if session.over:
                award_places(table, session, game, seat, 0, 1)
        elif table.dealt_in[seat]:
            ahead, tied = count(left), 0
            for other in range(game.seats):
                if table.dealt_in[other] and not has(left, other):
                    ahead += result.starting_stacks[other] > result.starting_stacks[seat]
                    tied += result.starting_stacks[other] == result.starting_stacks[seat]
            award_places(table, session, game, seat, ahead, tied)


@compiled
def close_hand(state: State, game: Game) -> None:
    """Turn a settled hand into rewards, and end the session if it is over."""
    table, session, result = state.table, state.session, state.result
    for seat in range(game.seats):
        session.rewards[seat] = (table.stacks[seat] - result.starting_stacks[seat]) / table.unit
    session.over = session.hands == game.hands
    if game.kind == FREEZEOUT:
        knock_out(table, result, session, game)
    if game.kind != ONE_HAND:
        for seat in range(game.seats):
            session.totals[seat] += session.rewards[seat]
