"""What a best response gains on rivers between two seats, from samples of their ranges."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from omaha_agents import blueprint_of
from omaha_env import Actions, Agent, Hand, Tables
from omaha_env.analysis import RangeShowdown, all_holes, card_sets, reach_probabilities
from omaha_experiments.attacks.estimate import Gain
from omaha_experiments.attacks.leaks import no_leaks
from omaha_experiments.attacks.playing import attacker_seats
from omaha_experiments.attacks.public_tree import Board, Node, menu_of
from omaha_experiments.attacks.sampling import has_small_deck, roulette
from omaha_experiments.attacks.tree_walk import CHOOSING, SCORING, BySeat, TreeWalk

_SAMPLES = (2000, 300)  # rival hands to choose moves by, and to score them
_KEPT = (600, 120)  # of those, about how many are followed from the start of the river
_LIGHTEST = np.array([0.0003, 0.002])  # of a range: less than this is not worth following on its own
_NEGLIGIBLE = 0.0001
_RARE = 0.02  # of the rival's range: after a line so rare, the attacker does not raise
_MOST_BETS = 4
_FINER = 20  # times the hands, in a small deck


@dataclass
class Rivers:
    """The tables at `rows` have just dealt the river. Each method counts big blinds, for all of them.

    It solves about `spots` of them, drawn in proportion to their pots.
    """

    tables: Tables
    rows: np.ndarray
    spots: float
    target: Agent
    actions: Actions
    rng: np.random.Generator

    def in_self_play(self) -> np.ndarray:
        """The leaks. Any seat might be the attacker's, so both live ones are solved at once."""
        leaks = no_leaks()
        for _, hand, weight in self._drawn():
            live = _live(hand)
            [(_, found)] = self._solve(hand, dict.fromkeys(live, self.target), live, [self.target])
            leaks += weight * found
        return leaks / self.tables.rules.seats

    def after(self, attacker: Agent | None, earlier: Gain) -> Gain:
        """For the seats that an attacker has played so far. If its range is not known, only its true hand is solved.

        The `earlier` gain is against the blueprint. What a best response then wins less from search is taken off.
        """
        targets = [blueprint] if (blueprint := blueprint_of(self.target)) is self.target else [blueprint, self.target]
        leaks, saved, seats = no_leaks(), 0.0, attacker_seats(self.tables).tolist()
        for row, hand, weight in self._drawn():
            players = {seat: attacker if seat == seats[row] else blueprint for seat in _live(hand)}
            found = self._solve(hand, players, [seats[row]], targets)
            leaks, saved = leaks + weight * found[0][1], saved + weight * (found[0][0] - found[-1][0])
        split = None if len(targets) > 1 or earlier.leaks is None else earlier.leaks + leaks
        return Gain(earlier.hands, earlier.won + leaks.sum() - saved, split, saved)

    def _drawn(self) -> list[tuple[int, Hand, float]]:
        if not len(self.rows):
            return []
        # With a fraction of a spot, batches would rarely have one fewer, and intervals would miss that rare case.
        pots, spots = self.tables.view(self.rows).pot.astype(float), max(round(self.spots), 1)
        weights = roulette(pots, pots.sum() / spots, self.rng) / pots / self.tables.rules.blinds[1]
        return [(row, self.tables.hand(row), weight) for row, weight in zip(self.rows, weights, strict=True) if weight]

    def _solve(
        self, hand: Hand, players: dict[int, Agent | None], attackers: list[int], targets: list[Agent]
    ) -> list[tuple[float, np.ndarray]]:
        """What the attackers win on one river from each target, and its leaks, in chips, from the same samples.

        `players` are who played each live seat before it.
        """
        finer = _FINER if has_small_deck(hand.rules) else 1
        (holes, members), view, reach = _samples(hand, finer, self.rng), hand.view(), {}
        for seat, player in players.items():
            reach[seat] = members * [[attackers != [seat]], [True]]  # only a rival's range is needed for choosing
            if player is None:
                reach[seat] *= card_sets(holes) == card_sets(hand.holes[seat])
            else:
                asked = reach[seat].any(0)
                reach[seat][:, asked] *= reach_probabilities(player, view, [seat], holes[None, asked])
        first, second = (own[SCORING] for own in reach.values())
        if (pairs := first @ RangeShowdown(holes, []).unblocked(second)) <= 1e-12 * first.sum() * second.sum():
            return [(0.0, no_leaks())]  # a close call of a network's came out otherwise in another batch
        walks = [_SampledWalk(target, reach, finer, self.rng) for target in targets]
        reach = {seat: walks[0].thin(own, seat) for seat, own in reach.items()}
        for walk in walks if len(walks) > 1 else ():  # or else the difference would be mostly that of two samples
            walk.thins_scoring = False
        kept = np.vstack([*reach.values()]).any(0)
        root = Node(hand, functools.partial(menu_of, self.actions))
        board, reach = Board(hand.board, holes[kept], [], hand.rules.split), {s: r[:, kept] for s, r in reach.items()}
        return [
            (sum(reach[seat][SCORING] @ values[seat][SCORING] for seat in attackers) / pairs, leaks / pairs)
            for values, leaks in (walk.walk(root, board, reach, attackers) for walk in walks)
        ]


def _live(hand: Hand) -> list[int]:
    return [seat for seat, folded in enumerate(hand.folded) if not folded]


def _some_holes(cards: list[int], count: int, rng: np.random.Generator) -> np.ndarray:
    every = math.comb(len(cards), 4)
    return all_holes(cards, rng.choice(every, min(count, every), replace=False))


def _samples(hand: Hand, finer: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Different hands, and (2, hands): which of them are for choosing and which for scoring.

    Those for choosing know nothing of the deal. Those for scoring include the two true hands, and avoid the folded
    ones. Given the sample, any pair of it is then the true one in proportion to its reach, so their mean has no bias.
    """
    holes, live, unseen = hand.holes, _live(hand), [card for card in hand.rules.deck_cards if card not in hand.board]
    folded = {card for seat, hole in enumerate(holes) if seat not in live for card in hole}
    true, others = np.sort([holes[seat] for seat in live]), [card for card in unseen if card not in folded]
    drawn = _some_holes(others, finer * _SAMPLES[SCORING], rng)
    scoring = np.vstack([true, drawn[~np.isin(card_sets(drawn), card_sets(true))][: len(drawn) - 2]])
    both = np.vstack([scoring, _some_holes(unseen, finer * _SAMPLES[CHOOSING], rng)])
    _, first, which = np.unique(card_sets(both), return_index=True, return_inverse=True)
    members = np.zeros((2, len(first)))
    members[SCORING, which[: len(scoring)]] = members[CHOOSING, which[len(scoring) :]] = 1
    return both[first], members


class _SampledWalk(TreeWalk):
    """Spends little on the lines that the target seldom takes: raising wars would be most of the tree."""

    thins_scoring = True

    def __init__(self, target: Agent, reach: BySeat, finer: int, rng: np.random.Generator) -> None:
        super().__init__(target)
        self._finer = finer
        self._totals, self._rng = {seat: own.sum(1) for seat, own in reach.items()}, rng

    def thin(self, reach: np.ndarray, seat: int) -> np.ndarray:
        total = self._totals[seat]
        thresholds = np.maximum(np.sqrt(reach.sum(1) * total) / _KEPT, _LIGHTEST * total) / self._finer
        if not self.thins_scoring:
            thresholds[SCORING] = _NEGLIGIBLE * total[SCORING] / self._finer
        return np.array([roulette(own, t, self._rng) if t else own for own, t in zip(reach, thresholds, strict=True)])

    def moves_at(self, node: Node, reach: BySeat, rival: int) -> list[int]:
        raises, bets = [move for move in node.moves if move > 0], sum(move > 0 for move in node.path)
        if reach[rival][CHOOSING].sum() <= _RARE * self._totals[rival][CHOOSING] or bets >= _MOST_BETS:
            raises = []
        elif bets and raises:
            raises = sorted({raises[0], raises[len(raises) // 2], raises[-1]} if bets == 1 else {raises[-1]})
        return [*(move for move in node.moves if move < 0), *raises]
