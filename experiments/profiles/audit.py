"""Looks for play that is plainly wrong, or odd. docs/understanding.md defines each check."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from omaha_env import CALL, FOLD, Agent, Rules, View, distinct_moves, rank_hands
from omaha_env.analysis import LOW_CLASSES, hand_classes, showdown_shares
from omaha_env.game import RIVER, STREETS, has_memory
from omaha_experiments.attacks.sampling import random_holes
from omaha_experiments.coaching.policy import Policy
from omaha_experiments.profiles.playing import Decisions
from omaha_experiments.profiles.statistics import mean, share

EXAMPLES = 5
_STRAIGHTS, _FULL_HOUSES = range(5854, 5864), range(7141, 7297)  # values of the only nut highs that can tie
_HOPELESS, _CHEAP = 0.02, 0.1  # shares of the pot: against any cards, and that a call needs
_RIVALS = (12, 400)  # random hands to screen with, and to measure with
_TOO_MANY_FOLDS = 0.05  # above what the price allows
_HUGE = 10  # pots
_MANY_SMALLEST = 0.25  # of the bets of a street
_MANY_TINY = 0.02  # of all bets
_OFTEN_PASSIVE = 0.05
_CHANGED, _DRAWS = 0.05, 8  # the probability that moves with the suits' names


class Check(NamedTuple):
    name: str
    title: str
    found: bool
    rate: dict[str, Any]
    words: str
    examples: list[tuple[int, int]]  # a hand, and a step of it
    spots: tuple[dict[str, Any], ...] = ()

    def to_dict(self) -> dict[str, Any]:
        examples = [{"hand": hand + 1, "step": step} for hand, step in self.examples * self.found]
        return self._asdict() | {"found": self.found, "examples": examples, "spots": list(self.spots)}


def _examples(made: Decisions) -> list[tuple[int, int]]:
    """The largest pots."""
    rows = np.argsort(-made.pot, kind="stable")[:EXAMPLES]
    return list(zip(made.hand[rows].tolist(), made.step[rows].tolist(), strict=True))


def _in_words(rate: dict[str, Any], what: str) -> str:
    if not rate["samples"]:
        return f"It had no {what}."
    return f"{rate['cases']:,} of {rate['samples']:,} {what} ({rate['value']:.2%})."


def _counted(name: str, title: str, made: Decisions, cases: np.ndarray, what: str, allowed: float = 0.0) -> Check:
    rate = share(made.hand, cases)
    found = bool(cases.any() and rate["ci95"][0] >= allowed)
    return Check(name, title, found, rate, _in_words(rate, what), _examples(made[cases]))


def cannot_lose(river: Decisions, split: str) -> np.ndarray:
    """It takes at least half the pot from any one hand: the nut high, unless a tie could leave it quartered."""
    (high, low), values = hand_classes(river.hole, river.board, split), rank_hands(river.hole, river.board)[0]
    low_ranks = [(river.board // 4 == rank).any(1) for rank in (12, *range(7))]
    no_lows = (np.sum(low_ranks, 0) < 3) | (split == "high")
    return (high == 0) & ((low == 0) | no_lows | ~np.isin(values, [*_STRAIGHTS, *_FULL_HOUSES]))


def cannot_win(river: Decisions, rules: Rules, rng: np.random.Generator) -> np.ndarray:
    rows = np.flatnonzero(hand_classes(river.hole, river.board, rules.split)[1] == len(LOW_CLASSES) - 1)
    for count, most in zip(_RIVALS, (0.15, _HOPELESS), strict=True):
        holes, boards = river.hole[rows].astype(int), river.board[rows].astype(int)
        rivals = random_holes(rules, np.hstack([holes, boards]), count, rng).reshape(-1, 4)
        shares = showdown_shares(
            np.stack([holes.repeat(count, 0), rivals], 1), boards.repeat(count, 0), rules.split, seed=0
        )
        rows = rows[shares[:, 0].reshape(-1, count).mean(1) < most]
    return np.isin(np.arange(len(river)), rows)


def river_checks(made: Decisions, rules: Rules, rng: np.random.Generator) -> Iterator[Check]:
    facing = made[(made.street == RIVER) & (made.to_call > 0)]
    locks, what = facing[cannot_lose(facing, rules.split)], "river bets that it faced with such a hand"
    yield _counted("folds_cannot_lose", "Folds a hand that cannot lose", locks, locks.move == FOLD, what)
    last = locks[locks.can_raise & locks.closes]
    title, could = "Only calls with a hand that cannot lose", f"{what}, last to act and able to raise"
    yield _counted("only_calls_cannot_lose", title, last, last.move == CALL, could, _OFTEN_PASSIVE)
    dear = facing[facing.to_call > _CHEAP * (facing.pot + facing.to_call)]
    air = dear[cannot_win(dear, rules, rng)]
    yield _counted("calls_cannot_win", "Calls with a hand that cannot win", air, air.move == CALL, what)


def overfolding(made: Decisions) -> Check:
    """A bluff of b into p wins at once if more than b / (p + b) of hands fold."""
    facing = made[(made.street > 0) & (made.bets == 1) & (made.live == 2) & (made.callers == 0)]
    spots, worst, allowed = [], 0.0, facing.to_call / facing.pot
    for street in np.unique(facing.street).tolist():
        rows = facing.street == street
        excess = mean(facing.hand[rows], (facing.chances[:, 0] - allowed)[rows])
        folds, price = facing.chances[rows, 0].mean(), allowed[rows].mean()
        words = f"{STREETS[street]}: {folds:.0%}, where the price allows {price:.0%} ({rows.sum():,} bets)"
        spots.append({"spot": STREETS[street], "words": words, **excess})
        worst = max(worst, excess["ci95"][0] * (rows.sum() >= 30))
    rate = share(facing.hand, facing.move == FOLD)
    words, examples = (
        _in_words(rate, "first bets that it faced between two seats"),
        _examples(facing[facing.move == FOLD]),
    )
    return Check(
        "overfolds", "Folds more than the price allows", bool(worst > _TOO_MANY_FOLDS), rate, words, examples, (*spots,)
    )


def _spot_names(made: Decisions) -> np.ndarray:
    preflop = np.select([made.bets > 0, made.callers > 0], ["over a raise", "over a limp"], "first in")
    return np.char.add(
        np.array([f"{street}, " for street in STREETS])[made.street],
        np.where(made.street == 0, preflop, np.where(made.bets > 0, "over a bet", "as the first bet")),
    )


def _by_spot(made: Decisions, cases: np.ndarray, spots: np.ndarray, what: str) -> tuple[dict[str, Any], ...]:
    rates = {spot: share(made.hand[spots == spot], cases[spots == spot]) for spot in np.unique(spots[cases]).tolist()}
    listed = [
        {"spot": spot, "words": f"{spot}: {rate['value']:.1%} of {rate['samples']:,} {what}", **rate}
        for spot, rate in rates.items()
    ]
    return tuple(sorted(listed, key=lambda spot: -spot["ci95"][0]))


def size_checks(made: Decisions, is_own: np.ndarray) -> Iterator[Check]:
    able = made[made.can_raise & ~made.fixed_size]
    huge, hands = able.lift > _HUGE * (able.pot + able.to_call), np.zeros(is_own.shape, bool)
    hands[able.hand[huge], able.seat[huge]] = True
    rate, spots = share(np.nonzero(is_own)[0], hands[is_own]), _by_spot(able, huge, _spot_names(able), "chances")
    yield Check(
        "overbets", "Bets over ten pots", bool(huge.any()), rate, _in_words(rate, "hands"), _examples(able[huge]), spots
    )
    bets = able[(able.move > 0) & (able.bets == 0) & (able.street > 0)]
    check = _counted("smallest_bets", "Bets just one big blind", bets, bets.smallest, "bets")
    spots = _by_spot(bets, bets.smallest, np.array(STREETS)[bets.street], "bets")
    tiny = bets.smallest & (2 * bets.lift < bets.pot)  # in a limped pot, one big blind is a usual half-pot bet
    often = any(spot["ci95"][0] > _MANY_SMALLEST for spot in spots) and bool(tiny.sum() > _MANY_TINY * len(bets))
    words = f"{check.words} {tiny.sum():,} are under half the pot." if len(bets) else check.words
    yield check._replace(found=often, spots=spots, words=words, examples=_examples(bets[tiny]))


def suit_check(agent: Agent, view: View, hands: np.ndarray, rng: np.random.Generator) -> Check:
    """Asks again about the same decisions with the suits renamed, and with the same random numbers."""
    name, title, none = "minds_suits", "Plays otherwise when the suits are renamed", share(hands[:0], hands[:0])
    if view.rules.deck or view.rules.board or has_memory(agent) or not len(view):
        return Check(name, title, False, none, "Not checked: this needs a full deck, and an agent without memory.", [])
    names = np.array([rng.permutation(4) for _ in range(len(view))])

    def renamed(cards: np.ndarray) -> np.ndarray:
        return np.where(cards < 0, cards, cards // 4 * 4 + np.take_along_axis(names, cards % 4, 1))

    views = view, view, view.replace(hole=renamed(view.hole), board=renamed(view.board))
    usual, *others = (
        distinct_moves(*Policy(agent, np.random.default_rng(0), _DRAWS).probabilities(own)) for own in views
    )
    again, changed = (
        np.array(
            [
                sum(max(chance - two.get(move, 0), 0) for move, chance in one.items())
                for one, two in zip(usual, other, strict=True)
            ]
        )
        > _CHANGED
        for other in others
    )
    if again.any():
        return Check(name, title, False, none, "Not checked: it does not repeat its answers with the same rng.", [])
    rate, steps = share(hands, changed), (view.history[..., 1] >= 0).sum(1)
    examples = list(zip(hands[changed].tolist(), steps[changed].tolist(), strict=True))[:EXAMPLES]
    return Check(name, title, bool(changed.any()), rate, _in_words(rate, "decisions"), examples)
