"""Plays a transcript through the engine, and checks each move against it."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from omaha_env.engine.state import CALL, FOLD
from omaha_env.game.cards import format_cards
from omaha_env.game.hand import Hand
from omaha_env.game.moves import IllegalMove, Legal
from omaha_env.histories.payouts import check_payout
from omaha_env.histories.record import Record
from omaha_env.histories.recorded_hand import recorded_hand
from omaha_env.histories.transcript import Action, Chips, Mismatch, Money, Skip, Transcript, excusing

_WHEN = ("before the flop", "on the flop", "on the turn", "on the river")


def replay(transcript: Transcript, record: Record) -> None:
    """Fill in `record` as far as the hand agrees with the rules, then raise `Mismatch` or `Skip` if it does not."""
    with excusing(transcript.unread):
        hand = _deal(transcript)
        record.players, record.seat_numbers = transcript.players, transcript.seat_numbers
        record.money, record.board, record.start = transcript.money, transcript.board, hand.copy()
        record.hero = min(transcript.dealt_face_up) if len(transcript.dealt_face_up) == 1 else None
        _play_all(hand, transcript, record)
        record.hand, outcome = hand, transcript.outcome
        if outcome.collected is None and outcome.final_stacks is None:
            transcript.note("the history gives no payout, so only the moves are checked")
        else:
            record.rake = _check_payout(hand, transcript)
        record.reason = "; ".join(transcript.notes)


def _play_all(hand: Hand, transcript: Transcript, record: Record) -> None:
    """One call plays all that is sound. The rest is gone through here, to say what is wrong."""
    claims = [[-1 if part is None else part for part in action] for action in transcript.actions]
    if (transcript.smallest_bet or 0) > hand.blinds[1]:  # the engine knows nothing of it
        claims = []
    sound = hand._dealer.play_recorded(np.array(claims, np.int64).reshape(-1, len(Action._fields)))
    record.moves = [action.move for action in transcript.actions[:sound]]
    for action in transcript.actions[sound:]:
        if action is transcript.actions[-1] and _is_idle_check(hand, action):
            break
        _play(hand, action, transcript)
        record.moves.append(action.move)
    _check_ending(hand, transcript)


def _check_payout(hand: Hand, transcript: Transcript) -> Chips:
    try:
        return check_payout(hand, transcript)
    except Mismatch:
        for chip in transcript.odd_chips:
            if _agrees_in_chips_of(chip, hand, transcript):
                transcript.note(f"the odd chip is {transcript.money(chip)}, the smallest in play")
                return 0
        raise


def _agrees_in_chips_of(chip: int, hand: Hand, transcript: Transcript) -> bool:
    """Plays the hand again with that chip as the unit."""

    def fewer(amounts: Iterable[int]) -> Any:
        return tuple(amount // chip for amount in amounts)

    rules, posts, outcome = transcript.rules, transcript.posts, transcript.outcome
    rules = rules.replace(blinds=fewer(rules.blinds), ante=rules.ante // chip)
    posts = posts._replace(antes=fewer(posts.antes), blinds=fewer(posts.blinds), dead=fewer(posts.dead))
    again = _deal(dataclasses.replace(transcript, rules=rules, posts=posts, stacks=fewer(transcript.stacks)))
    for entry in hand.history:
        again.play(entry.move // chip if entry.move > 0 else entry.move)
    pairs = (outcome.final_stacks, again.stacks), (outcome.collected, again.winnings or [])
    return all(given is None or given == [chip * chips for chips in due] for given, due in pairs)


def _deal(transcript: Transcript) -> Hand:
    seen = [*transcript.board, *(card for cards in transcript.cards for card in cards)]
    if len(set(seen)) < len(seen):
        raise Mismatch(f"{format_cards([max(seen, key=seen.count)])} is dealt twice")
    holes = [cards if len(cards) == 4 else None for cards in transcript.cards]
    stacks, button, board = transcript.stacks, transcript.button, transcript.board
    return recorded_hand(
        transcript.rules, stacks, button, holes, board, transcript.posts, transcript.mucked, transcript.forfeited
    )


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
    least = transcript.smallest_bet or 0
    if least > hand.blinds[1] and 0 < action.move < min(max(hand.bets) + least, hand.legal.max_raise or 0):
        raise Mismatch(f"{name} raises to {money(action.move)} {when}, which is by less than min_bet")
    try:
        hand.play(action.move)
    except IllegalMove:
        if least and max(hand.bets) + least <= action.move < (hand.legal.min_raise or 0):
            raise Skip(f"min_bet allows {money(action.move)} {when}, where our smallest bet is the big blind") from None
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
