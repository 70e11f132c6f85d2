import numpy as np
import pytest

import omaha_env
from omaha_env import CALL, FOLD, Hand, Luck, Rules, Tables, distinct_moves, equity, parse_cards
from omaha_env.analysis import showdown_shares
from omaha_env.game import RandomAgent


def test_a_branch_that_goes_all_in_on_the_turn_is_paid_its_equity():
    holes, board = ["As2s9c9d", "KcKdJhTh"], "3c4dQhKs"
    hand = Hand(Rules("no-limit"), button=1, holes=holes, board=board, seed=0)
    for _ in range(4):
        hand.call()
    branches = Tables.from_view(hand.view(), 50, 0, np.tile(hand.holes, (50, 1, 1)), None)
    luck = Luck(branches)
    rewards = [branches.play(np.full(50, move)) for move in (990, CALL)][-1].rewards
    assert rewards[:, 0].std() > 10
    assert (rewards - luck.total())[:, 0] == pytest.approx(200 * equity(holes, board).hands[0].equity - 100)


def test_luck_starts_again_where_tables_are_restored():
    tables = Tables(Rules("no-limit"), 4, seed=0, deal_on=False)
    luck, _, stored, totals = Luck(tables, seed=0), tables.reset(), tables.state_dict(), []
    for _ in range(2):
        tables.load_state_dict(stored)
        assert not luck.total().any()
        tables.play([1000] * 4), tables.play([CALL] * 4)
        totals.append(luck.total())
    assert totals[0].any() and np.array_equal(*totals)


def test_a_lineup_passes_over_finished_tables_and_empty_seats():
    lineup = omaha_env.Lineup([RandomAgent()], 3, 2)
    lineup.seated[:, 1] = 0
    assert [rows.tolist() for _, _, rows in lineup.to_act(np.arange(3), np.array([0, -1, 1]))] == [[2]]


def test_luck_needs_tables_that_wait():
    with pytest.raises(ValueError, match="deal_on=False"):
        Luck(Tables(Rules(), 2))


def test_showdown_shares_are_the_equities():
    hands, board = ["As2s9c9d", "KcKdJhTh", "Ah2h5c5d"], "3c4dQhKs"
    holes, boards = [[parse_cards(hand) for hand in hands]], [[*parse_cards(board), -1]]
    assert showdown_shares(holes, boards)[0] == pytest.approx([hand.equity for hand in equity(hands, board).hands])
    for bad in ([51, 5, 9, -1, -1], [4, -1, 9, -1, -1], [4, 5, 99, -1, -1]):
        with pytest.raises(ValueError, match="Row 0 must have different cards"):
            showdown_shares(holes, [bad])


def test_stats_of_a_finished_hand():
    tables = Tables(Rules(seats=3), 1, seed=0, deal_on=False)
    tables.reset()
    order = (tables.view().button[0] + np.arange(3)) % 3
    for move in (30, FOLD, CALL, 20, CALL, CALL, CALL, CALL, CALL):
        step = tables.play([move])
    stats = tables.stats()
    names = ("position", "vpip", "pfr", "postflop_raises", "postflop_calls", "showdown")
    assert [getattr(stats, name)[0, order].tolist() for name in names] == [
        [0, 1, 2],
        [1, 0, 1],
        [1, 0, 0],
        [0, 0, 1],
        [1, 0, 0],
        [1, 0, 1],
    ]
    assert (
        stats.pot == 105
        and np.array_equal(stats.rewards, step.rewards)
        and np.array_equal(tables.payoffs(), step.rewards)
    )


def test_distinct_moves_keep_the_mass_that_a_dictionary_loses():
    hand = Hand(Rules(), seed=0)
    hand.call()
    moves, probs = RandomAgent().probabilities(hand.view())
    assert len(set(moves[0])) < moves.shape[1]
    assert distinct_moves(moves, probs) == [{CALL: 1 / 3, 20: 1 / 3, 30: 1 / 3}]


def test_every_interface_gives_the_same_privileged_state():
    import gymnasium

    from omaha_env.sb3 import make_vec_env

    rules, id_ = Rules(seats=3), "omaha_env:OmahaHiLo-v0"
    aec, tables = omaha_env.env(rules), Tables(rules, 4, seed=1)
    aec.reset(seed=1), tables.reset()
    state, seat = aec.state(), int(tables.view().seat[0])
    actor, holes, board = np.split(state[397:], [10, 530])
    assert np.array_equal(state[:397], aec.observe(aec.agent_selection)["observation"])
    assert (np.flatnonzero(actor).tolist(), board.sum()) == ([seat], 5)
    assert [np.flatnonzero(cards).tolist() for cards in holes.reshape(10, 52)[:3]] == list(map(sorted, aec.hand.holes))

    single = gymnasium.make(id_, rules=rules, seat=seat)
    vector, sb3 = gymnasium.make_vec(id_, 4, rules=rules, seat=seat), make_vec_env(4, rules, seat=seat, seed=1)
    single.reset(seed=1), vector.reset(seed=1), sb3.reset()
    for other in (tables.state()[0], single.state(), vector.state()[0], sb3.state()[0], sb3.env_method("state")[0]):
        assert np.array_equal(other, state)
    assert vector.state() in vector.state_space and state in sb3.state_space
