import numpy as np
import pytest
from torch import nn

import omaha_agents
from omaha_agents.networks import NetworkAgent, overbets
from omaha_env import CALL, FOLD, Hand, Rules, encode


def test_a_raise_is_measured_in_pots_after_the_call():
    view = Hand(Rules("no-limit"), button=0, seed=0).view()  # 5 to call, and then a pot of 20
    assert overbets(view, np.array([[FOLD, CALL, 20, 50, 51, 1000]]), 2).tolist() == [[False] * 4 + [True] * 2]


def test_chips_that_no_live_rival_can_match_do_not_count():
    hand = Hand(Rules("no-limit", seats=3), [5000, 5000, 50], button=0, seed=0)
    assert overbets(hand.view(), np.array([[5000]]), 2).all()
    hand.fold()
    assert not overbets(hand.view(), np.array([[5000]]), 2).any()


def test_an_agent_keeps_its_largest_bet_in_its_folder(tmp_path):
    view = Hand(Rules("no-limit"), seed=0).view()
    network = nn.Linear(encode(view, "compact").shape[1], 6)
    free = NetworkAgent(network, "compact", (0.5, 1.0)).probabilities(view)[1][0]
    omaha_agents.save(NetworkAgent(network, "compact", (0.5, 1.0), largest_bet=10), tmp_path)
    assert omaha_agents.load(tmp_path).probabilities(view)[1][0] == pytest.approx([*free[:-1] / (1 - free[-1]), 0])
    assert free[-1] > 0.01


@pytest.mark.parametrize("largest", [0.5, "10", float("nan")])
def test_a_largest_bet_that_makes_no_sense_is_refused(largest):
    with pytest.raises(ValueError, match="number of pots"):
        NetworkAgent(nn.Linear(1, 6), "compact", (0.5, 1.0), largest_bet=largest)
