"""Measures luck as terms whose mean is exactly zero, in the manner of AIVAT (Burch et al., 2018).

Each term is what a chance event did to a seat's share of the pot, less what it does on average, times a weight that
was fixed before the event. Any multiple of a term can therefore be taken off a result without bias.
"""

import numpy as np

from omaha_env.engine.bits import count, has, lowest, scratch
from omaha_env.engine.card_sets import card_set, list_cards
from omaha_env.engine.jit import compiled, kernel, shared
from omaha_env.engine.ranking.hands import add_cards, best_high, best_low, read_board, read_hole
from omaha_env.engine.ranking.tables import Ranks
from omaha_env.engine.rules.showdown import POT, open_showdown, share_of_pot, show
from omaha_env.engine.shuffle import Key, draw, shuffle_front
from omaha_env.engine.state import FOLD, LIMIT, NO_CARD, NOBODY, PREFLOP, Array, Game, SeatSet, State

# The terms. Those of the board come in threes, for the flop, turn and river.
DEAL, ALL_IN, OWN_FOLD, OWN_RAISE = range(4)
BY_POT, BY_BETS_TO_COME, TERMS = 4, 7, 10
# What each is worth if every hand is checked down, which serves until a match has shown better.
PLAIN_WEIGHTS = np.array([2.0, 1.0, 1.0, 0.7, 1.0, 1.0, 1.0, 0.5, 0.5, 0.3])


@shared
def expected_shares(
    ranks: Ranks,
    in_play: int,
    holes: Array,
    live: SeatSet,
    board: Array,
    hi_lo: bool,
    runouts: int,
    key: Key,
    shares: Array,
) -> None:
    """Each seat's share of one pot over the rest of the board, given all the `holes` and the `board` so far."""
    deck, won = scratch(), scratch()
    dealt = card_set(board, 0, len(board))
    for seat in range(len(holes)):
        dealt |= card_set(holes[seat], 0, 4)
        won[seat] = 0
    size, to_come = list_cards(in_play & ~dealt, deck, 0), 5 - len(board)
    known_key, known_cards = add_cards(0, 0, board, 0, len(board))
    runs = runouts if to_come > 1 else size if to_come else 1
    for run in range(runs):
        first = run if to_come == 1 else 0
        if to_come > 1:
            shuffle_front(deck, size, to_come, draw(key, run))
        board_key, board_cards = add_cards(known_key, known_cards, deck, first, first + to_come)
        full, showdown = read_board(ranks, board_key, board_cards), open_showdown()
        for seat in range(len(holes)):
            if has(live, seat):
                hole = read_hole(holes[seat], 0)
                showdown = show(showdown, seat, best_high(ranks, full, hole), best_low(ranks, full, hole) * hi_lo)
        winners = showdown.high_winners | showdown.low_winners
        while winners:
            won[lowest(winners)] += share_of_pot(showdown, lowest(winners))
            winners &= winners - 1
    for seat in range(len(holes)):
        shares[seat] = won[seat] / (POT * runs)


@compiled
def shares_on(
    state: State, game: Game, ranks: Ranks, street: int, live: SeatSet, key: Key, runouts: int, shares: Array
) -> None:
    table, deck = state.table, state.deck
    board = deck.board[: max(street + 2 if street else 0, game.fixed)]
    noise = draw(draw(draw(key, table.number), table.hand_number), len(board))  # alike in replays, where it cancels
    expected_shares(ranks, game.deck, deck.holes[: table.seats], live, board, table.hi_lo, runouts, noise, shares)


@compiled
def chips_to_come(state: State) -> int:
    """About one bet on the street that has just been dealt, or 0 if nobody can bet."""
    table, most, second = state.table, 0, 0
    for seat in range(table.seats):
        if has(table.with_chips, seat):
            behind = state.result.starting_stacks[seat] - table.put_in[seat]
            most, second = max(most, behind), max(second, min(most, behind))
    bet = table.full_raise * count(table.live) if table.betting == LIMIT else table.pot
    return min(bet, 2 * second) if count(table.with_chips) > 1 else 0


@kernel
def follow_deal(
    new: bool,
    states: Array,
    games: Array,
    ranks: Array,
    rows: Array,
    key: Key,
    runouts: int,
    shares: Array,
    marks: Array,
    terms: Array,
) -> None:
    """Begin to follow hands: from their deal if they are `new`, and else from where they stand.

    `marks` remember the street and the live seats that each table's `shares` are for.
    """
    for row in rows:
        state = states[row]
        table = state.table
        street = PREFLOP if new else table.street
        shares_on(state, games[0], ranks[0], street, table.live, key, runouts, shares[row])
        marks[row, 0], marks[row, 1] = street, table.live
        stake = table.blinds[1] if games[0].first_street == PREFLOP else table.ante
        for seat in range(table.seats):
            for term in range(TERMS):
                terms[row, seat, term] = 0
            if new and has(table.live, seat):
                terms[row, seat, DEAL] = (shares[row, seat] - 1 / count(table.live)) * stake / table.unit


@kernel
def follow_board(
    states: Array,
    games: Array,
    ranks: Array,
    rows: Array,
    key: Key,
    runouts: int,
    shares: Array,
    marks: Array,
    terms: Array,
) -> None:
    """After a deal or a move, for any board cards that it brought."""
    for row in rows:
        state = states[row]
        table = state.table
        if table.street == marks[row, 0]:
            continue
        if table.live != marks[row, 1]:
            shares_on(state, games[0], ranks[0], marks[row, 0], table.live, key, runouts, shares[row])
        to_come = chips_to_come(state)
        term = BY_POT + table.street - 1 if to_come else ALL_IN
        for sign in (-1, 1):
            if sign > 0:
                shares_on(state, games[0], ranks[0], table.street, table.live, key, runouts, shares[row])
            for seat in range(table.seats):
                change = sign * shares[row, seat] / table.unit
                terms[row, seat, term] += change * table.pot
                terms[row, seat, BY_BETS_TO_COME + table.street - 1] += change * to_come
        marks[row, 0], marks[row, 1] = table.street, table.live


@kernel
def follow_choices(
    states: Array, rows: Array, moves: Array, probs: Array, chosen: Array, shares: Array, terms: Array
) -> None:
    """Before moves that were drawn from `probs`: what the draw is worth if all call and the hand is checked down."""
    for index in range(len(rows)):
        row = rows[index]
        table = states[row].table
        actor, live = table.seat, count(table.live)
        if actor == NOBODY:
            continue
        folded, lifted = 1.0 * (chosen[index] == FOLD), 1.0 * max(chosen[index] - table.bet_to_match, 0)
        for option in range(moves.shape[1]):
            folded -= probs[index, option] * (moves[index, option] == FOLD)
            lifted -= probs[index, option] * max(moves[index, option] - table.bet_to_match, 0)
        total = 0.0
        for seat in range(table.seats):
            total += (shares[row, seat] + 1e-6) * has(table.live, seat)
        own = (shares[row, actor] + 1e-6) / total
        given_up = own * (table.pot + table.to_call) - table.to_call
        for seat in range(table.seats):
            if has(table.live, seat):
                share = (shares[row, seat] + 1e-6) / total
                gain = -given_up if seat == actor else given_up * share / (1 - own)
                terms[row, seat, OWN_FOLD] += folded * gain / table.unit
                terms[row, seat, OWN_RAISE] += lifted * (share * live - 1) / table.unit


@compiled
def is_a_deal(in_play: int, holes: Array, board: Array) -> bool:
    """Whether all are different cards, and enough are left for the rest of the board."""
    dealt, sound = card_set(board, 0, len(board)), True
    for card in board:
        sound &= 0 <= card < 52
    for hand in range(len(holes)):
        dealt |= card_set(holes[hand], 0, 4)
        for card in holes[hand]:
            sound &= 0 <= card < 52
    return sound and count(dealt) == len(board) + 4 * len(holes) and count(in_play & ~dealt) >= 5 - len(board)


@kernel
def showdown_shares(
    ranks: Array, in_play: int, holes: Array, boards: Array, hi_lo: bool, runouts: int, key: Key, shares: Array
) -> int:
    """For rows of known hands and a board padded with -1, each one's share of the pot. Returns a bad row, or -1."""
    for row in range(len(holes)):
        size = 5
        while size and boards[row, size - 1] == NO_CARD:
            size -= 1
        board, live = boards[row, :size], (1 << holes.shape[1]) - 1
        if not is_a_deal(in_play, holes[row], board):
            return row
        expected_shares(ranks[0], in_play, holes[row], live, board, hi_lo, runouts, draw(key, row), shares[row])
    return -1
