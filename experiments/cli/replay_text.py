"""A recorded hand, street by street, as lines of text."""

from collections.abc import Iterator

from omaha_env import CALL, FOLD, Hand, evaluate, format_cards
from omaha_env.game import STREETS
from omaha_env.histories import Record, forced_bets, uncalled

_STREETS = ("Pre-flop", "Flop", "Turn", "River")
_WIDEST_COLUMN = 24


def verdict(record: Record) -> str:
    if record.status != "ok":
        return f"{record.status.upper() if record.status == 'mismatch' else record.status}: {record.reason}"
    if record.reason:
        return f"ok: {record.reason}"
    return "ok: the payout agrees " + (f"up to a rake of {record.money(record.rake)}" if record.rake else "to the chip")


def streets(record: Record) -> Iterator[str]:
    """As much of the hand as the engine could play."""
    if record.start is None:
        return
    yield from _table(record, record.start)
    yield "Antes" if _first_street(record.start) else _STREETS[0]
    yield from _posts(record, record.start)
    yield from _betting(record, record.start.copy())
    if record.hand is not None:
        yield from _showdown(record, record.hand)
        yield from _payout(record, record.hand)


def _first_street(hand: Hand) -> int:
    return STREETS.index(hand.rules.first_street)


def _table(record: Record, hand: Hand) -> Iterator[str]:
    money, game = record.money, "Omaha Hi/Lo" if hand.rules.split == "hi-lo" else "Omaha"
    ante = f", ante {money(hand.ante)}" if hand.ante else ""
    blinds = "no blinds" if _first_street(hand) else f"blinds {money(hand.blinds[0])}/{money(hand.blinds[1])}"
    yield f"{hand.betting.capitalize()} {game}, {blinds}{ante}"
    stacks = [money(stack) for stack in hand.starting_stacks]
    digits, width = len(str(max(record.seat_numbers))), max(map(len, stacks))
    for seat, (number, hole) in enumerate(zip(record.seat_numbers, hand.holes, strict=True)):
        button = "  button" if seat == hand.button else ""
        yield f"  Seat {number:<{digits}}  {_name(record, seat)}  {stacks[seat]:>{width}}  {format_cards(hole)}{button}"


def _name(record: Record, seat: int) -> str:
    return record.players[seat].ljust(min(max(map(len, record.players)), _WIDEST_COLUMN))


def _posts(record: Record, hand: Hand) -> Iterator[str]:
    assert hand.posts is not None
    small, big = hand.posts.small_blind_seat, hand.posts.big_blind_seat
    paid, first = forced_bets(hand), big if small is None else small
    for seat in (*range(first, len(paid)), *range(first)):
        blind = "the small blind of" if seat == small else "the big blind of" if seat == big else "a blind of"
        kinds = zip(("an ante of {}", blind + " {}", "{} dead"), paid[seat], strict=True)
        if posts := [kind.format(record.money(chips)) for kind, chips in kinds if chips]:
            all_in = ", all-in" if sum(paid[seat]) == hand.starting_stacks[seat] else ""
            yield f"  {_name(record, seat)}  posts {' and '.join(posts)}{all_in}"


def _betting(record: Record, hand: Hand) -> Iterator[str]:
    street = max(_first_street(hand) - 1, 0)
    for move in record.moves:
        assert hand.actor is not None
        if hand.street > street:
            street = hand.street
            yield f"{_street(record, street)}  (pot {record.money(hand.pot)})"
        yield f"  {_name(record, hand.actor)}  {_move(record, hand, hand.actor, move)}"
        hand.play(move)
    if record.hand is not None:
        for seat, chips in enumerate(uncalled(hand)):
            if chips:
                yield f"  {_name(record, seat)}  takes back {record.money(chips)}"
        yield from (_street(record, later) for later in range(street + 1, hand.street + 1))


def _street(record: Record, street: int) -> str:
    return f"{_STREETS[street]:<5}  {format_cards(record.board[: street + 2])}"


def _move(record: Record, hand: Hand, seat: int, move: int) -> str:
    if move == FOLD:
        return "folds"
    if move == CALL:
        cost = hand.legal.call
        words = f"calls {record.money(cost)}" if cost else "checks"
    else:
        cost = move - hand.bets[seat]
        words = f"{'raises to' if any(hand.bets) or hand.street == 0 else 'bets'} {record.money(move)}"
    return words + (", all-in" if cost == hand.stacks[seat] else "")


def _showdown(record: Record, hand: Hand) -> Iterator[str]:
    if hand.show_order:
        yield "Showdown"
    for seat in hand.show_order or []:
        if seat in hand.mucked:
            yield f"  {_name(record, seat)}  mucks"
            continue
        made = evaluate(hand.holes[seat], hand.board)
        low = "" if hand.rules.split == "high" else f"; {made.low.name} low" if made.low else "; no low"
        yield f"  {_name(record, seat)}  shows {format_cards(hand.holes[seat])}: {made.high.name}{low}"


def _payout(record: Record, hand: Hand) -> Iterator[str]:
    yield "Payout by the rules" + (", before rake" if record.rake else "")
    awards = hand.awards or []
    for index, award in enumerate(awards):
        pot = f"Side pot {index}" if index else "Main pot" if len(awards) > 1 else "Pot"
        high, low = (" and ".join(record.players[seat] for seat in seats) for seats in award[1:])
        yield f"  {pot} of {record.money(award.chips)}: " + (f"high to {high}, low to {low}" if low else f"to {high}")
    for seat, chips in enumerate(hand.payoffs or []):
        if chips:
            yield f"  {_name(record, seat)}  {'+' * (chips > 0)}{record.money(chips)}"
