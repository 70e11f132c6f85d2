"""The kernels behind `Tables` and the AEC environment."""

from typing import NamedTuple

from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.rules.actions import CALL_ACTION, is_allowed, nearest_move, write_mask
from omaha_env.engine.rules.flow import deal_hand
from omaha_env.engine.state import NOBODY, ONE_HAND, Array, Game, State
from omaha_env.engine.tables.dealing import fetch_history, fetch_table, row_ahead, turn_to
from omaha_env.engine.tables.histories import START, Histories, history_of, play_and_record
from omaha_env.engine.tables.observing import Lookups, observe

# What a step does before it observes. SKIP reports a hand that had no decision, and deals the next.
ACTIONS, MOVES, DEAL, SKIP, LOOK = range(5)
REFUSED = -2


class Report(NamedTuple):
    """The arrays of a `Step`, but for its observations and masks."""

    seat: Array
    done: Array
    rewards: Array
    skipped_hands: Array
    skipped_rewards: Array
    session_over: Array
    session_rewards: Array
    places: Array


@compiled
def report_session(state: State, game: Game, report: Report, row: int) -> None:
    if game.kind != ONE_HAND and state.session.over:
        report.session_over[row] = True
        for seat in range(game.seats):
            report.session_rewards[row, seat] = state.session.totals[seat]
            report.places[row, seat] = state.session.places[seat]


@compiled
def report_hand(state: State, game: Game, report: Report, row: int) -> None:
    report.done[row] = True
    for seat in range(game.seats):
        report.rewards[row, seat] = state.session.rewards[seat]
    report_session(state, game, report, row)


@compiled
def report_skipped(state: State, game: Game, report: Report, row: int) -> None:
    report.skipped_hands[row] += 1
    for seat in range(game.seats):
        report.skipped_rewards[row, seat] += state.session.rewards[seat]
    report_session(state, game, report, row)


@kernel
def step_rows(
    states: Array,
    histories: Histories,
    games: Array,
    ranks: Array,
    menus: Array,
    task: int,
    deal_on: bool,
    rows: Array,
    choices: Array,
    allowed: Array,
    report: Report,
    lookups: Lookups | None,
    obs: Array,
) -> int:
    """Play legal choices, deal, and observe. Returns how many of the tables are left with no seat to act.

    The report's results are zero beforehand. The masks go into `allowed`, which users never hold.
    """
    game, menu, finished = games[0], menus[0], 0
    for index in range(len(rows)):
        row = rows[index]
        fetch_table(states, row_ahead(rows, index))
        fetch_history(histories, row_ahead(rows, index))
        state = states[row]
        table = state.table
        if task <= MOVES and table.seat != NOBODY:
            move = nearest_move(table, menu, choices[index]) if task == ACTIONS else choices[index]
            play_and_record(state, histories, row, game, ranks[0], move)
            if table.seat == NOBODY:
                report_hand(state, game, report, row)
        elif task == SKIP:
            report_skipped(state, game, report, row)
        if task == DEAL or (deal_on and task != LOOK and table.seat == NOBODY):
            deal_hand(state, game, ranks[0])
            if not deal_on and table.seat == NOBODY:
                report_hand(state, game, report, row)
        finished += table.seat == NOBODY
        report.seat[row] = table.seat
        write_mask(table, menu, allowed[row])
        if lookups is not None:
            observe(lookups, table, history_of(histories, row), obs[row])
    return finished


@kernel
def first_masked(allowed: Array, rows: Array, actions: Array) -> int:
    """A table at which not even a call is legal is finished, and takes any action."""
    for index in range(len(rows)):
        mask, action = allowed[rows[index]], actions[index]
        if not (0 <= action < len(mask) and mask[action]) and mask[CALL_ACTION]:
            return index
    return -1


@kernel
def act_once(
    states: Array,
    moves: Array,
    spans: Array,
    full: Array,
    games: Array,
    ranks: Array,
    menus: Array,
    action: int,
    nearest: bool,
) -> tuple[int, bool]:
    """Take an action at the first table. Returns the next seat or REFUSED, and whether it was legal.

    The `Histories` come in parts, since passing a named tuple takes longer than the move.
    """
    table, histories = states[0].table, Histories(moves, spans, full)
    allowed = is_allowed(table, menus[0], action)
    if table.seat == NOBODY or not (allowed or nearest):
        return REFUSED, False
    play_and_record(states[0], histories, 0, games[0], ranks[0], nearest_move(table, menus[0], action))
    return table.seat, allowed


@kernel
def observe_once(
    states: Array,
    moves: Array,
    spans: Array,
    menus: Array,
    seat: int,
    copy: Array,
    mask: Array,
    lookups: Lookups | None,
    obs: Array,
) -> None:
    """What one seat of the first table observes. Its mask stays zero unless it is to act."""
    copy[0] = states[0].table
    if seat == copy[0].seat:
        write_mask(copy[0], menus[0], mask)
    turn_to(copy[0], states[0], seat)
    if lookups is not None:
        observe(lookups, copy[0], moves[spans[0, START] :], obs[0])
