"""The course of one hand, from the forced bets to the payout."""

from omaha_env.engine.bits import count
from omaha_env.engine.jit import compiled, shared
from omaha_env.engine.ranking.tables import Ranks
from omaha_env.engine.rules.betting import (
    make_move,
    next_to_act,
    offer_moves,
    offer_nothing,
    open_round,
    post_forced_bets,
)
from omaha_env.engine.rules.pots import claimants, settle
from omaha_env.engine.rules.sessions import close_hand, prepare_hand, seats_with_chips
from omaha_env.engine.state import (
    AMOUNT,
    MOVE,
    NO_CARD,
    NOBODY,
    PREFLOP,
    RIVER,
    SEAT,
    STREET,
    Array,
    Deck,
    Game,
    State,
    Table,
)


@compiled
def seat_players(state: State) -> None:
    """Clear the table and deal in every seat that has chips."""
    table = state.table
    table.live = table.with_chips = seats_with_chips(table)
    table.pot = table.moves = 0
    for seat in range(len(table.stacks)):
        state.result.starting_stacks[seat] = table.stacks[seat]
        table.dealt_in[seat] = table.stacks[seat] > 0
        table.folded[seat] = False
        table.put_in[seat] = 0
    for slot in range(5):
        table.board[slot] = NO_CARD
    open_round(table, PREFLOP)


@compiled
def next_street(table: Table, deck: Deck) -> None:
    open_round(table, table.street + 1)
    for slot in range(table.street + 2):
        table.board[slot] = deck.board[slot]


@compiled
def show_hole(table: Table, deck: Deck, seat: int) -> None:
    for slot in range(4):
        table.hole[slot] = deck.holes[seat, slot]


@shared
def end_hand(state: State, game: Game, ranks: Ranks) -> None:
    table = state.table
    table.seat = NOBODY
    offer_nothing(table)
    settle(table, state.deck, state.result, ranks)
    close_hand(state, game)


@compiled
def pass_turn(state: State, game: Game, ranks: Ranks, after: int) -> None:
    """Find the next seat to act, dealing streets as rounds end, or finish the hand."""
    table = state.table
    seat = next_to_act(table, after)
    while seat == NOBODY and count(claimants(table, state.deck)) > 1 and table.street < RIVER:
        next_street(table, state.deck)
        seat = next_to_act(table, table.button)
    if seat == NOBODY:
        end_hand(state, game, ranks)
    else:
        offer_moves(table, seat)
        show_hole(table, state.deck, seat)


@compiled
def begin_betting(state: State, game: Game, ranks: Ranks) -> None:
    """Once the forced bets are in. A game that begins after the flop deals its board first."""
    table = state.table
    while table.street < game.first_street:
        next_street(table, state.deck)
    pass_turn(state, game, ranks, state.session.big_blind_seat if table.street == PREFLOP else table.button)


@shared
def start_hand(state: State, game: Game, ranks: Ranks) -> None:
    """Begin a prepared hand. It may be over at once, if the blinds put seats all-in."""
    seat_players(state)
    state.session.big_blind_seat = post_forced_bets(state.table, game.first_street == PREFLOP)
    begin_betting(state, game, ranks)


@shared
def deal_hand(state: State, game: Game, ranks: Ranks) -> None:
    prepare_hand(state, game)
    start_hand(state, game, ranks)


@compiled
def play_move(state: State, history: Array, game: Game, ranks: Ranks, move: int) -> None:
    """Play a legal move. The history has room for it."""
    table = state.table
    seat, row = table.seat, table.moves
    history[row, STREET], history[row, SEAT], history[row, MOVE] = table.street, seat, move
    history[row, AMOUNT] = make_move(table, move)
    table.moves += 1
    pass_turn(state, game, ranks, seat)
