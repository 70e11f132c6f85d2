"""The kernels behind `Tables` and the AEC environment."""

from typing import NamedTuple

from omaha_env.engine.dealing import fetch_history, fetch_table, row_ahead, turn_to
from omaha_env.engine.flow import deal_hand, play_move
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.observing import observe
from omaha_env.engine.rank_tables import Ranks
from omaha_env.engine.sizes import is_allowed, nearest_move, write_mask
from omaha_env.engine.state import NOBODY, ONE_HAND, Array, Game, State

ACTIONS, MOVES, DEAL, LOOK = range(4)  # what a step does before it observes
MAX_SKIPPED = 10_000  # hands in a row with no decision
STUCK = REFUSED = -2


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
def deal_to_decision(state: State, game: Game, ranks: Ranks, report: Report, row: int) -> bool:
    """Deal until a seat has a decision. Returns whether one has."""
    for _ in range(MAX_SKIPPED):
        deal_hand(state, game, ranks)
        if state.table.seat != NOBODY:
            return True
        report.skipped_hands[row] += 1
        for seat in range(game.seats):
            report.skipped_rewards[row, seat] += state.session.rewards[seat]
        report_session(state, game, report, row)
    return False


@kernel
def step_rows(
    states: Array,
    histories: Array,
    games: Array,
    ranks: Array,
    menus: Array,
    task: int,
    rows: Array,
    choices: Array,
    allowed: Array,
    report: Report,
    rename_suits: bool,
    starting: Array | None,
    odds: Array | None,
    floats: Array | None,
    tokens: Array | None,
) -> int:
    """Play legal choices, deal on, and observe. Returns the length of the longest history, or STUCK.

    The report's results are zero beforehand. The masks go into `allowed`, which users never hold.
    """
    game, menu, longest = games[0], menus[0], 0
    for index in range(len(rows)):
        row = rows[index]
        fetch_table(states, row_ahead(rows, index))
        fetch_history(histories, row_ahead(rows, index))
        state, history = states[row], histories[row]
        table = state.table
        if task in (ACTIONS, MOVES):
            move = nearest_move(table, menu, choices[index]) if task == ACTIONS else choices[index]
            play_move(state, history, game, ranks[0], move)
            if table.seat == NOBODY:
                report.done[row] = True
                for seat in range(game.seats):
                    report.rewards[row, seat] = state.session.rewards[seat]
                report_session(state, game, report, row)
        if (task == DEAL or table.seat == NOBODY) and not deal_to_decision(state, game, ranks[0], report, row):
            return STUCK
        longest = max(longest, table.moves)
        report.seat[row] = table.seat
        write_mask(table, menu, allowed[row])
        observe(table, history, ranks[0], rename_suits, starting, odds, floats, tokens, row)
    return longest


@kernel
def first_masked(allowed: Array, rows: Array, actions: Array) -> int:
    for index in range(len(rows)):
        if not (0 <= actions[index] < allowed.shape[1] and allowed[rows[index], actions[index]]):
            return index
    return -1


@kernel
def act_once(
    states: Array, histories: Array, games: Array, ranks: Array, menus: Array, action: int, nearest: bool
) -> tuple[int, int, bool]:
    """Take an action at the first table. Returns the next seat or REFUSED, the moves so far, and if it was legal."""
    table = states[0].table
    allowed = is_allowed(table, menus[0], action)
    if not (allowed or nearest):
        return REFUSED, table.moves, False
    play_move(states[0], histories[0], games[0], ranks[0], nearest_move(table, menus[0], action))
    return table.seat, table.moves, allowed


@kernel
def observe_once(
    states: Array,
    histories: Array,
    ranks: Array,
    menus: Array,
    seat: int,
    copy: Array,
    mask: Array,
    rename_suits: bool,
    starting: Array | None,
    odds: Array | None,
    floats: Array | None,
    tokens: Array | None,
) -> None:
    """What one seat of the first table observes. Its mask stays zero unless it is to act."""
    copy[0] = states[0].table
    if seat == copy[0].seat:
        write_mask(copy[0], menus[0], mask)
    turn_to(copy[0], states[0], seat)
    observe(copy[0], histories[0], ranks[0], rename_suits, starting, odds, floats, tokens, 0)
