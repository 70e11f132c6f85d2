"""Plays a transcript through the engine, and checks each move against it."""

from omaha_env.engine.state import CALL, FOLD
from omaha_env.game.cards import format_cards
from omaha_env.game.hand import Hand
from omaha_env.game.moves import IllegalMove, Legal
from omaha_env.histories.payouts import check_payout
from omaha_env.histories.record import Record
from omaha_env.histories.recorded_hand import recorded_hand
from omaha_env.histories.transcript import Action, Mismatch, Money, Skip, Transcript

_WHEN = ("before the flop", "on the flop", "on the turn", "on the river")


def replay(transcript: Transcript, record: Record) -> None:
    """Fill in `record` as far as the hand agrees with the rules, then raise `Mismatch` or `Skip` if it does not."""
    hand = _deal(transcript)
    record.players, record.seat_numbers = transcript.players, transcript.seat_numbers
    record.money, record.board, record.start = transcript.money, transcript.board, hand.copy()
    record.hero = min(transcript.dealt_face_up) if len(transcript.dealt_face_up) == 1 else None
    for action in transcript.actions:
        if action is transcript.actions[-1] and _is_idle_check(hand, action):
            break
        _play(hand, action, transcript)
        record.moves.append(action.move)
    _check_ending(hand, transcript)
    record.hand = hand
    outcome = transcript.outcome
    if outcome.collected is None and outcome.final_stacks is None:
        record.reason = "the history gives no payout, so only the moves are checked"
    else:
        record.rake, record.reason = check_payout(hand, transcript), transcript.note


def _deal(transcript: Transcript) -> Hand:
    seen = [*transcript.board, *(card for cards in transcript.cards for card in cards)]
    if len(set(seen)) < len(seen):
        raise Mismatch(f"{format_cards([max(seen, key=seen.count)])} is dealt twice")
    holes = [cards if len(cards) == 4 else None for cards in transcript.cards]
    stacks, button, board = transcript.stacks, transcript.button, transcript.board
    return recorded_hand(transcript.rules, stacks, button, holes, board, transcript.posts, transcript.mucked)


def _is_idle_check(hand: Hand, action: Action) -> bool:
    """PokerKit has the only seat with chips check, where our rules do not ask it."""
    winnings, seat = hand.winnings, action.seat
    if winnings is None or action.move != CALL or action.pays or seat not in (hand.show_order or []):
        return False
    with_chips = [other for other in hand.show_order or [] if hand.stacks[other] > winnings[other]]
    return with_chips == [seat]


def _play(hand: Hand, action: Action, transcript: Transcript) -> None:
    players, money, actor = transcript.players, transcript.money, hand.actor
    name, when = players[action.seat], _WHEN[action.street]
    if actor is None:
        raise Mismatch(f"{name} acts {when}, but the betting is over")
    if (action.street, action.seat) != (hand.street, actor):
        raise Mismatch(f"{name} acts {when}, but {players[actor]} is to act {_WHEN[hand.street]}")
    if action.pays is not None and action.pays != hand.legal.call:
        did = f"calls {money(action.pays)}" if action.pays else "checks"
        raise Mismatch(f"{name} {did} {when}, but may only {_choices(hand.legal, money)}")
    if action.raises_by is not None:
        highest = max(hand.bets)
        # After a short big blind, a raise may be counted from the full one.
        if action.move - action.raises_by not in (highest, max(highest, hand.blinds[1] * (hand.street == 0))):
            lift = f"by {money(action.raises_by)} to {money(action.move)}"
            raise Mismatch(f"{name} raises {lift} {when}, but the bet to match is {money(highest)}")
    if action.all_in and action.move != FOLD:
        cost = hand.legal.call if action.move == CALL else action.move - hand.bets[actor]
        if cost != hand.stacks[actor]:
            raise Mismatch(f"{name} is all-in for {money(cost)} {when}, but has {money(hand.stacks[actor])}")
    try:
        hand.play(action.move)
    except IllegalMove:
        choices = _choices(hand.legal, money)
        raise Mismatch(f"{name} raises to {money(action.move)} {when}, but may only {choices}") from None


def _choices(legal: Legal, money: Money) -> str:
    call = f"call {money(legal.call)}" if legal.call else "check"
    if legal.min_raise is None or legal.max_raise is None:
        return f"fold or {call}"
    if legal.min_raise == legal.max_raise:
        return f"fold, {call} or raise to {money(legal.min_raise)}"
    return f"fold, {call} or raise to between {money(legal.min_raise)} and {money(legal.max_raise)}"


def _check_ending(hand: Hand, transcript: Transcript) -> None:
    recorded, needed = len(transcript.board), len(hand.board)
    if hand.actor is not None:
        waiting = f"{transcript.players[hand.actor]} is still to act {_WHEN[hand.street]}"
        if transcript.ended or recorded > needed:
            raise Mismatch(f"the hand goes on while {waiting}")
        raise Skip(f"cut off: {waiting}")
    if recorded > needed:
        raise Mismatch(f"the board has {recorded} cards, but the hand ends {_WHEN[hand.street]}")
    if recorded < needed:
        raise Skip(f"cut off: the board has {recorded} of its {needed} cards")
