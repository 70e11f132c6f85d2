import numpy as np
import pytest

import omaha_agents
from omaha_env import CALL, Hand, Range, Rules, distinct_moves, parse_cards
from omaha_env.analysis import RangeShowdown, all_holes, card_sets, probabilities_with
from tests.env.plain_model import PlainHand, Stakes

BOARD = "2c 4d 7h Ks Qd"


def taken_from(pot, own, other, board, split, odd_chip):
    """By the plain model. The third seat folds, and leaves any odd chip of the pot."""
    stacks, stakes = [10**6, 10**6, 1], Stakes("limit", split, 1, 2, pot // 2, 4, True, 3)
    hand = PlainHand(stakes, stacks[: 2 + pot % 2], (1 + pot % 2) * odd_chip, [own, other, None], board)
    if pot % 2:
        hand.seats[2].live = False
    while hand.actor is not None:
        hand.play("call")
    return hand.payoffs[0] + pot // 2


@pytest.mark.parametrize("seed", range(12))
def test_the_showdown_is_the_pairwise_sum(seed):
    rng, split = np.random.default_rng(seed), "high" if seed % 4 == 3 else "hi-lo"
    cards = rng.permutation([*range(48, 52), *range(20 + 8 * (seed % 3))])[: 15 + seed].tolist()  # ties and lows
    board, holes = cards[:5], rng.permutation(all_holes(cards[5:]))[:40]
    weights, pot, odd_chip = rng.random(40) * (rng.random(40) < 0.8), 8 + seed % 4, bool(seed // 4 % 2)
    meet = card_sets(holes)[:, None] & card_sets(holes) == 0
    won = np.zeros(meet.shape)
    for own, other in np.argwhere(meet):
        won[own, other] = taken_from(pot, holes[own].tolist(), holes[other].tolist(), board, split, odd_chip)
    showdown = RangeShowdown(rng.permuted(holes, axis=1), board, split)
    assert showdown.unblocked(weights) == pytest.approx(meet @ weights, abs=1e-9)
    assert showdown.winnings(weights, pot, odd_chip) == pytest.approx(won @ weights, abs=1e-9)


def test_all_hands_against_all_share_the_pot_evenly():
    every = Range(all_holes())
    shares = every.showdown(every, BOARD)
    assert np.isfinite(shares).sum() == 178_365
    assert np.nanmean(shares) == pytest.approx(0.5)


def test_a_hand_meets_only_those_that_it_does_not_block():
    own, rival = Range(["As 3s Kh Kd", "Ah 3h 9c 9d", "2c 9s 9h Jc"]), Range(["Ah 3c Qs Qh", "Ah Ad Jh Jd"], [3, 1])
    assert own.showdown(rival, BOARD) == pytest.approx([(3 * 0.75 + 1) / 4, np.nan, np.nan], nan_ok=True)


def test_a_hand_that_is_listed_twice_adds_up():
    hands = Range([[3, 2, 1, 0], [4, 5, 6, 7], [0, 1, 2, 3]], [1, 2, 4])
    assert (len(hands), hands.holes.tolist(), hands.weights.tolist()) == (2, [[0, 1, 2, 3], [4, 5, 6, 7]], [5, 2])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Range([[0, 1, 2, 2]]), "Row 0 of holes"),
        (lambda: Range([[0, 1, 2, 52]]), "Row 0 of holes"),
        (lambda: Range(["As Ah 2c"]), "four cards"),
        (lambda: Range([[0, 1, 2, 3]], [-1]), "from 0 up"),
        (lambda: Range([[0, 1, 2, 3]], [np.nan]), "from 0 up"),
        (lambda: Range([[0, 1, 2, 3]]).showdown(Range([[4, 5, 6, 7]]), "AsAhAd"), "five cards"),
        (lambda: RangeShowdown([[0, 1, 2, 3], [3, 2, 1, 0]], []), "Row 1 of holes"),
        (lambda: RangeShowdown([[0, 1, 2, 3]], BOARD), "none on the board"),
        (lambda: RangeShowdown([[0, 1, 2, 3]], []).unblocked([1, 1]), "each of the 1 hands"),
        (lambda: Range.of("rules", Hand(Rules()).view(), 0), "omaha_agents.load"),
        (lambda: Range.of(omaha_agents.from_function(lambda _: CALL), Hand(Rules()).view(), 0), "no probabilities"),
    ],
)
def test_mistakes(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


@pytest.mark.filterwarnings("ignore::omaha_agents.OutsideTraining")
def test_the_range_of_a_seat_is_by_bayes_rule():
    rules = Rules(seats=3, board="2c4d7h", deck="As Ah Ad 3s 3c 5h 5d 8c Kh Kd Qs Jc 9c 9d Th")
    agent, moves = omaha_agents.load("champion-v0"), [35, CALL, CALL, CALL, CALL, 52]

    def replay(holes):
        hand, chance = Hand(rules, button=0, holes=holes, seed=0), 1.0
        for move in moves:
            chance *= distinct_moves(*agent.probabilities(hand.view()))[0][move] if hand.actor == 0 else 1
            hand.play(move)
        return hand, chance

    view = replay([None, "As 3s Kh 9c", None])[0].view()
    found = Range.of(agent, view, 0)
    chances = np.array([replay([hole, None, None])[1] for hole in found.holes.tolist()])
    assert len(found) == 330
    assert not np.isin(found.holes, parse_cards("As 3s Kh 9c")).any()
    assert found.weights == pytest.approx(chances / chances.sum(), rel=1e-3)
    assert len(Range.of(agent, view, 0, public=True)) == len(Range.of(agent, view, 1)) == 1365


def test_moves_that_the_agent_never_makes_give_no_range():
    hand = Hand(Rules(deck=range(16)), button=0)
    hand.raise_to(30)
    with pytest.raises(ValueError, match="with any cards"):
        Range.of(omaha_agents.load("call"), hand.view(), 0)


def test_an_agent_may_answer_large_batches_with_different_numbers_of_moves():
    class Uneven:
        def probabilities(self, view):
            width = 1 + (len(view) < 1000)
            return np.tile([CALL, 20][:width], (len(view), 1)), np.full((len(view), width), 1 / width)

    rows = distinct_moves(*probabilities_with(Uneven(), Hand(Rules()).view(), [0] * 2100, all_holes()[:2100]))
    assert (rows[0], rows[-1]) == ({CALL: 1}, {CALL: 0.5, 20: 0.5})
