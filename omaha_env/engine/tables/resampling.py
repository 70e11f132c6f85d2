"""Makes whole tables from what one seat knows, by dealing anew all that it cannot see."""

from omaha_env.engine.bits import count, has, scratch
from omaha_env.engine.card_sets import card_set, list_cards
from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.rules.betting import blind_seats, cost_of_call, offer_moves, seats_dealt_in
from omaha_env.engine.rules.flow import show_hole
from omaha_env.engine.rules.sessions import open_table
from omaha_env.engine.shuffle import Key, draw, shuffle_front
from omaha_env.engine.state import CALL, NO_CARD, NOBODY, ONE_HAND, Array, Deck, Game, State, Table
from omaha_env.engine.tables.revising import find_live_seats, highest_bet, seat_to_act

SOUND, FINISHED, UNBALANCED, COLLISION, OWN_HOLE, NOT_IN_PLAY = range(6)


@compiled
def chips_add_up(table: Table, dead: Array) -> bool:
    total, sound = 0, table.bet_to_match == highest_bet(table)
    for seat in range(table.seats):
        total += table.put_in[seat] + dead[seat]
        sound &= table.put_in[seat] >= table.bets[seat]
    return sound and total == table.pot


@compiled
def moves_fit_chips(table: Table) -> bool:
    all_in = table.bets[table.seat] + table.stacks[table.seat]
    if table.to_call != cost_of_call(table, table.seat) or not has(table.with_chips, table.seat):
        return False
    if table.can_raise:
        return table.bet_to_match < table.min_raise <= table.max_raise <= all_in
    return table.min_raise == table.max_raise == CALL


@compiled
def place_known_cards(table: Table, game: Game, fixed: Array, deck: Deck) -> tuple[int, int]:
    """Lay out the board, the seat's cards and the `fixed` ones. Returns SOUND and their set, or a fault and card."""
    own = card_set(table.hole, 0, 4)
    known = own | card_set(table.board, 0, 5) | card_set(game.board, 0, 5)
    for slot in range(5):
        deck.board[slot] = game.board[slot] if slot < game.fixed else table.board[slot]
    for seat in range(table.seats):
        for slot in range(4):
            card = fixed[seat, slot]
            if own and seat == table.seat:
                if card != NO_CARD and not has(own, card):
                    return OWN_HOLE, card
                card = table.hole[slot]
            elif card != NO_CARD:
                if has(known, card):
                    return COLLISION, card
                if not has(game.deck, card):
                    return NOT_IN_PLAY, card
                known |= 1 << card
            deck.holes[seat, slot] = card
    return SOUND, known


@compiled
def fill_gaps(places: Array, cards: Array, dealt: int) -> int:
    for slot in range(len(places)):
        if places[slot] == NO_CARD:
            places[slot] = cards[dealt]
            dealt += 1
    return dealt


@compiled
def deal_unknown_cards(deck: Deck, game: Game, known: int, key: Key) -> None:
    cards = scratch()
    shuffle_front(cards, list_cards(game.deck & ~known, cards, 0), 5 + 4 * game.seats - count(known), key)
    dealt = fill_gaps(deck.board, cards, 0)
    for seat in range(game.seats):
        dealt = fill_gaps(deck.holes[seat], cards, dealt)


@compiled
def take_up_hand(state: State, game: Game, dead: Array, big_blind_seat: int) -> None:
    """Set what a table keeps beside its `Table`. A view says nothing of earlier hands, so none are counted."""
    table, session = state.table, state.session
    for seat in range(table.seats):
        state.result.starting_stacks[seat] = table.stacks[seat] + table.put_in[seat] + dead[seat]
    usual = blind_seats(seats_dealt_in(table), table.button)[1]
    session.big_blind_seat = usual if big_blind_seat == NOBODY else big_blind_seat
    session.number, session.hands, session.over = 0, 1 if game.kind == ONE_HAND else 0, False


@kernel
def resample(
    tables: Array,
    histories: Array,
    dead: Array,
    big_blind_seats: Array,
    copies: int,
    holes: Array,
    games: Array,
    seed: Key,
    states: Array,
) -> tuple[int, int, int]:
    """Fill `copies` of `states` from each of a view's `tables`. Returns the first faulty row, its fault and a card.

    `holes` has a row for each copy, or one for all.
    """
    for row in range(len(states)):
        state, decision = states[row], row // copies
        open_table(state, games[0], seed, row)
        state.table = tables[decision]
        table = state.table
        table.number = row
        find_live_seats(table)
        if table.seat == NOBODY or count(table.live) < 2:
            return row, FINISHED, NO_CARD
        take_up_hand(state, games[0], dead[decision], big_blind_seats[decision])
        actor = seat_to_act(table, histories[decision], state.session.big_blind_seat)
        if actor == NOBODY:
            return row, FINISHED, NO_CARD
        if not chips_add_up(table, dead[decision]) or (actor == table.seat and not moves_fit_chips(table)):
            return row, UNBALANCED, NO_CARD
        fault, cards = place_known_cards(table, games[0], holes[min(row, len(holes) - 1)], state.deck)
        if fault != SOUND:
            return row, fault, cards
        deal_unknown_cards(state.deck, games[0], cards, draw(state.session.key, -1))
        if actor != table.seat:
            offer_moves(table, actor)
        show_hole(table, state.deck, actor)
    return -1, SOUND, NO_CARD
