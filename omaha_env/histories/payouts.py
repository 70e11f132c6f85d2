"""Compares the engine's payout, which has no rake, with a recorded one."""

import dataclasses
from collections.abc import Sequence
from fractions import Fraction

from omaha_env.game.hand import Award, Hand
from omaha_env.histories.recorded_hand import forced_bets
from omaha_env.histories.transcript import Chips, Mismatch, Outcome, Skip, Transcript

_MOST_UNSTATED_RAKE = Fraction(1, 5)  # of the pot; rooms take 10% at most, and some a jackpot drop as well
_NOISE = Fraction(1, 1000)  # of a chip: what is lost when thirds are written as decimals


def check_payout(hand: Hand, transcript: Transcript) -> Chips:
    """The rake of a finished hand whose payout agrees."""
    outcome, money, players = transcript.outcome, transcript.money, transcript.players
    pot = sum(hand.pots or [])
    kept = [stack - won for stack, won in zip(hand.stacks, hand.winnings or [], strict=True)]
    _check_returned(hand, transcript)
    if (stated := outcome.pots_after_rake) and sum(stated) + (outcome.rake or 0) != outcome.total_pot:
        raise Mismatch("the main and side pots and the rake do not add up to the total pot")
    outcome = _without_uncalled(hand, outcome, pot)
    if outcome.total_pot not in (None, pot):
        raise Mismatch(f"the total pot is given as {money(outcome.total_pot or 0)}, but it is {money(pot)}")
    collected = outcome.collected or []
    if outcome.final_stacks is not None:
        from_stacks = [stack - chips for stack, chips in zip(outcome.final_stacks, kept, strict=True)]
        if collected and any(not _is_nothing(a - b) for a, b in zip(collected, from_stacks, strict=True)):
            raise Mismatch("winnings and finishing_stacks disagree")
        collected = from_stacks
    rake = _rake(pot, collected, transcript)
    wrong = _wrongly_paid(hand, collected, rake, outcome.pots_after_rake)
    if wrong:
        _excuse_unknown_winners(hand, transcript, collected)
        raise Mismatch(_differences(hand, transcript, collected, wrong, rake))
    if not _is_nothing(sum(collected) + rake - pot):
        raise Mismatch(f"{money(sum(collected))} is paid out of a pot of {money(pot)}, with a rake of {money(rake)}")
    for seat, chips in outcome.summarised.items():
        if chips != collected[seat]:
            raise Mismatch(f"{players[seat]} collects {money(collected[seat])}, but {money(chips)} in the summary")
    return rake


def _without_uncalled(hand: Hand, outcome: Outcome, pot: int) -> Outcome:
    """Some converters return no uncalled bet, and count it in the pot and in what its owner collects."""
    if outcome.total_pot in (None, pot) or outcome.returned or outcome.total_pot != pot + sum(back := uncalled(hand)):
        return outcome
    return dataclasses.replace(
        outcome,
        total_pot=pot,
        collected=[chips - own for chips, own in zip(outcome.collected or [], back, strict=True)],
        summarised={seat: chips - back[seat] for seat, chips in outcome.summarised.items()},
    )


def uncalled(hand: Hand) -> list[int]:
    """By seat, the chips that a finished recorded hand gave back because nobody matched them."""
    left = [stack - sum(posts) for stack, posts in zip(hand.starting_stacks, forced_bets(hand), strict=True)]
    for entry in hand.history:
        left[entry.seat] -= entry.amount
    return [stack - won - chips for stack, won, chips in zip(hand.stacks, hand.winnings or [], left, strict=True)]


def _is_nothing(chips: Chips) -> bool:
    return not chips or -_NOISE <= chips <= _NOISE


def _check_returned(hand: Hand, transcript: Transcript) -> None:
    money = transcript.money
    for seat, chips in transcript.outcome.returned.items():
        if chips != (due := uncalled(hand)[seat]):
            name = transcript.players[seat]
            raise Mismatch(f"{name} takes back {money(chips)} as uncalled, but {money(due)} was not called")


def _rake(pot: int, collected: Sequence[Chips], transcript: Transcript) -> Chips:
    """The rake as stated, or else the chips that are missing, if so many could be rake."""
    stated, missing = transcript.outcome.rake, pot - sum(collected)
    if stated is not None:
        return stated
    return missing if missing and _NOISE < missing <= max(pot * _MOST_UNSTATED_RAKE, Fraction(1)) else 0


def _wrongly_paid(hand: Hand, collected: Sequence[Chips], rake: Chips, pots_after_rake: list[int]) -> list[int]:
    """Without rake the payout must agree to the chip. With it, each seat must get its share of what is left."""
    winnings = hand.winnings or []
    seats = range(len(winnings))
    differing = [seat for seat in seats if collected[seat] != winnings[seat]]
    if not rake and all(chips.denominator == 1 for chips in collected):
        return differing
    awards = hand.awards or []
    by_pot = [award.chips - net for award, net in zip(awards, pots_after_rake, strict=False)]
    stated = len(pots_after_rake) == len(awards) and min(by_pot) >= 0 and sum(by_pot) == rake
    wrong = [seat for seat in seats if not _is_its_share(seat, collected[seat], awards, rake, by_pot * stated)]
    if not _is_nothing(sum(collected) + rake - sum(winnings)):
        return wrong or differing
    return wrong


def _is_its_share(seat: int, collected: Chips, awards: list[Award], rake: Chips, rake_by_pot: list[int]) -> bool:
    halves = [(award.high_winners, award.low_winners or award.high_winners) for award in awards]
    shares = [sum(Fraction(seat in winners, 2 * len(winners)) for winners in pair) for pair in halves]
    if not any(shares):
        return _is_nothing(collected)
    gross = sum(share * award.chips for share, award in zip(shares, awards, strict=True))
    if rake_by_pot:
        least = most = gross - sum(share * chips for share, chips in zip(shares, rake_by_pot, strict=True))
    else:  # it may have come from any of the pots, but not so as to leave a winner with nothing
        least, most = max(gross - max(shares) * rake, Fraction(gross, 2)), gross - min(shares) * rake
    # Each division may move less than one odd chip.
    odd_chips = sum((seat in award.high_winners) + (seat in award.low_winners) for award in awards)
    return least - odd_chips < collected < most + odd_chips


def _excuse_unknown_winners(hand: Hand, transcript: Transcript, collected: Sequence[Chips]) -> None:
    for seat in hand.mucked:
        if collected[seat] > 0 and seat not in transcript.mucked:
            raise Skip(f"{transcript.players[seat]} wins at showdown with cards that the history does not give")


def _differences(hand: Hand, transcript: Transcript, collected: Sequence[Chips], wrong: list[int], rake: Chips) -> str:
    money, final_stacks = transcript.money, transcript.outcome.final_stacks
    if final_stacks is None:
        verb, recorded, due = "collects", collected, hand.winnings or []
    else:
        verb, recorded, due = "ends with", final_stacks, hand.stacks
    parts = [
        f"{transcript.players[seat]} {verb} {money(recorded[seat])} where the rules give {money(due[seat])}"
        for seat in wrong
    ]
    return "; ".join(parts) + (f" (before a rake of {money(rake)})" if rake else "")
