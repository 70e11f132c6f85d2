import numpy as np
import pytest
import torch

from omaha_env import FOLD, CashSession, Hand, Rules, layout, parse_cards
from omaha_experiments import Collector, Trajectories
from tests.env.support import Caller, Folder


def even(actions):
    return lambda obs: torch.zeros(len(obs), actions)


def always(action, actions=6):
    return lambda obs: 1e3 * torch.eye(actions)[action].expand(len(obs), -1) + 500 * torch.eye(actions)[1]


@pytest.mark.parametrize("rules", [Rules("limit"), Rules("no-limit", seats=6, ante=1, min_stack=8)])
def test_each_decision_is_paid_what_its_own_seat_gains_from_then_on(rules):
    collector = Collector(rules, 60, seed=0, remove_luck=False)
    batch = collector.collect(even(len(collector.actions)))
    returns, tables = batch.returns, collector._game.tables
    for table in range(60):
        hand, rows = tables.hand(table), (batch.table == table).nonzero()[:, 0].tolist()
        assert batch.seat[rows].tolist() == [entry.seat for entry in hand.history]
        replay = Hand(rules, hand.starting_stacks, hand.button, hand.holes)
        for row, entry in zip(rows, hand.history, strict=True):
            assert returns[row] == pytest.approx((hand.stacks[entry.seat] - replay.stacks[entry.seat]) / 10, abs=1e-3)
            assert batch.mask[row].tolist() == collector.actions.mask(replay.view())[0].tolist()
            assert collector.actions.to_moves(replay.view(), [batch.action[row].item()]) == entry.move
            replay.play(entry.move)
    assert torch.allclose(batch.log_prob.exp(), 1 / batch.mask.sum(1))
    assert (batch.stakes[batch.mask[:, 0], 0] == 0).all()
    both = Trajectories.concatenate([batch, batch])
    assert torch.equal(both.returns, returns.repeat(2))


def test_stakes_count_only_chips_that_can_be_called():
    collector = Collector(Rules("no-limit", min_stack=50, stack=5000), 40, seed=0)
    batch = collector.collect(even(len(collector.actions)))
    shorter = [min(collector._game.tables.hand(table).starting_stacks) for table in range(40)]
    assert batch.stakes[:40].amax(1).tolist() == pytest.approx([2 * chips / 10 for chips in shorter])


def test_sums_ahead_follow_each_seat():
    batch = Trajectories(*[None] * 11, next=torch.tensor([2, -1, 3, 4, -1]))
    assert batch.sum_ahead(torch.tensor([1.0, 5, 2, 4, 8]), 0.5).tolist() == [4, 5, 6, 8, 8]


def test_exploration_is_in_the_log_probabilities():
    batch = Collector(Rules("limit"), 2000, seed=0).collect(always(1, 3), exploration=0.3)
    first = slice(2000)
    assert batch.probs[first, 1].min() == 1
    assert (batch.action[first] == 1).float().mean() == pytest.approx(0.8, abs=0.03)
    assert torch.allclose(batch.log_prob[first].exp(), torch.where(batch.action[first] == 1, 0.8, 0.1))


def test_the_critic_sees_the_other_hand_and_the_policy_does_not():
    def on_the_river(rival):
        game = Collector(Rules(), 1, 0)._game
        first = game.deal().seat[0]
        deck = game.tables._dealer.states["deck"]
        deck["board"][0] = parse_cards("QsTs4sJhKd")
        deck["holes"][0, [1 - first, first]] = parse_cards("9s8s2d2c"), parse_cards(rival)
        return [game.play(np.array([1])) for _ in range(6)][-1]

    beaten, ahead = on_the_river("AsKs3d3c"), on_the_river("7d7c3d3c")
    assert np.array_equal(beaten.obs, ahead.obs)
    assert beaten.obs[0, layout("compact")["street"]].tolist() == [0, 0, 0, 1]
    # After the observation: its own share, its rival's, and how often the rival's high beats a random one.
    assert beaten.privileged[0, 177:180] == pytest.approx([0, 1, 1], abs=0.01)
    assert ahead.privileged[0, 177:179] == pytest.approx([1, 0], abs=0.01)
    assert ahead.privileged[0, 179] < 0.2


@pytest.mark.parametrize(("privileged", "size"), [("strengths", 208), ("cards", 979), (None, 0)])
def test_kinds_of_privileged_state(privileged, size):
    collector = Collector(Rules(), 3, 0, "tokens", privileged=privileged)
    batch = collector.collect(even(6))
    assert (batch.privileged.shape, collector.privileged_size, batch.obs.dtype) == (
        (len(batch), size),
        size,
        torch.int32,
    )


def test_taking_luck_out_keeps_the_mean_and_lowers_the_spread():
    plain, corrected = (
        Collector(Rules("no-limit"), 4000, 0, remove_luck=out).collect(always(5)).returns for out in (False, True)
    )
    luck = (plain - corrected)[:4000]
    assert abs(luck.mean()) < 3 * luck.std() / len(luck) ** 0.5
    assert corrected.std() < plain.std() / 3


def test_fixed_opponents_keep_their_seats():
    collector = Collector(Rules(seats=4), 50, 0, opponents={0: Folder(), 2: Caller()})
    batch = collector.collect(always(5))
    assert set(batch.seat.tolist()) == {1, 3}
    moves = [entry for table in range(50) for entry in collector._game.tables.hand(table).history]
    assert {entry.move for entry in moves if entry.seat == 0} == {FOLD}
    assert {entry.move for entry in moves if entry.seat == 2} == {-1}


def test_a_pool_is_drawn_by_its_weights_and_stays_for_a_session():
    collector = Collector(Rules(seats=3, session=CashSession(2)), 2000, 0)
    collector.set_opponents([Caller(), None], [3, 1], seats=[1])
    seated = []
    for _ in range(3):
        batch = collector.collect(always(1))
        seated.append(sorted({*zip(batch.table.tolist(), batch.seat.tolist(), strict=True)}))
    assert np.bincount(np.array(seated[0])[:, 1]) / 2000 == pytest.approx([0.25, 1, 0.25], abs=0.03)
    assert seated[0] == seated[1] != seated[2]


def test_an_opponent_with_memory_hears_of_its_hands():
    told = []

    class Learner(Caller):
        def hand_over(self, result):
            told.append(result.seat)

    Collector(Rules(), 5, 0, opponents=[Learner()]).collect(even(6))
    assert told == [1] * 5


class Cheat:
    def act(self, view, rng):
        return np.full(len(view), 3)


@pytest.mark.parametrize(
    ("settings", "policy", "message"),
    [
        ({}, even(3), r"a logit for each action, the shape \(4, 6\)"),
        ({}, lambda obs: torch.full((len(obs), 6), torch.nan), "not finite"),
        ({"opponents": [Cheat()]}, even(6), "Cheat failed.*cannot raise to 3"),
        ({"opponents": ["rules"]}, even(6), r"load\('rules'\)"),
        ({"opponents": {0: Caller(), 1: Caller()}}, even(6), "no seat"),
        ({"opponents": {2: Caller()}}, even(6), "seat must be"),
        ({"opponents": [Caller()], "weights": [1, 2]}, even(6), "each of the 1 opponents"),
        ({"privileged": "all"}, even(6), "privileged cannot be"),
    ],
    ids=range(8),
)
def test_mistakes(settings, policy, message):
    with pytest.raises(ValueError, match=message):
        Collector(Rules(), 4, 0, **settings).collect(policy)
