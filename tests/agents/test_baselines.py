import numpy as np
import pytest

import omaha_agents
from omaha_agents.baselines.starting_points import starting_rank
from omaha_env import CALL, FOLD, Hand, Rules, Tables, parse_cards
from omaha_env.game import gives_probabilities
from omaha_experiments import tournament
from tests.env.support import SESSIONS, STRUCTURES

NAMES = ("random", "call", "raise", "rules", "equity", "champion")
GAMES = [
    Rules(betting, split, seats, ante=1, min_stack=4, free_fold=seats == 6)
    for betting in STRUCTURES
    for split, seats in (("hi-lo", 2), ("high", 6), ("hi-lo", 10))
]


@pytest.mark.filterwarnings("ignore:champion was not trained")
@pytest.mark.parametrize("rules", [*GAMES, *SESSIONS])
def test_every_built_in_agent_plays_legally_and_says_how(rules):
    agents, rng = [omaha_agents.load(name) for name in NAMES], np.random.default_rng(0)
    tables = Tables(rules, 100, seed=0, encoding=None)
    tables.reset()
    for _ in range(15):
        view = tables.view()
        moves = np.stack([agent.act(view, rng) for agent in agents])
        assert (
            (moves == CALL) | (moves == FOLD) & view.can_fold | (view.min_raise <= moves) & (moves <= view.max_raise)
        ).all()
        assert not ((moves[1:] == FOLD) & (view.to_call == 0)).any()
        for agent, chosen in zip(agents, moves, strict=True):
            assert gives_probabilities(agent)
            options, probs = agent.probabilities(view)
            assert ((options == chosen[:, None]) * probs).sum(1).min() > 0
            assert probs.sum(1) == pytest.approx(1)
        tables.play(moves[rng.integers(len(NAMES), size=100), np.arange(100)])


@pytest.mark.parametrize("name", ["rules", "equity"])
@pytest.mark.parametrize(
    "rules", [Rules("limit"), Rules("pot-limit"), Rules("no-limit", "high"), Rules("limit", seats=6)]
)
def test_the_yardsticks_beat_the_agents_that_ignore_their_cards(name, rules):
    results = tournament([name], rules, 9000, field=NAMES[:3])
    assert min(cell["ci95"][0] for cell in results["cross_table"]) > 0


@pytest.mark.parametrize("name", ["rules", "equity"])
@pytest.mark.parametrize(("hole", "folds"), [("As2sAh5h", False), ("Tc9c7dJd", True)])
def test_the_yardsticks_raise_the_nuts_and_fold_nothing(name, hole, folds):
    hand = Hand(Rules(), button=0, holes=[hole, None], board="3s4sKsQd5d", seed=0)
    for move in [CALL] * 6 + [20]:
        hand.play(move)
    move = omaha_agents.load(name).act(hand.view(), None)[0]
    assert move == FOLD if folds else move > 20


def test_starting_points_know_both_games():
    holes = np.array([parse_cards(hole) for hole in ("AsAh2s3h", "Ac2d3h4s", "KsQsJhTh", "9c9d9h9s")])
    assert starting_rank(holes, True).argsort().tolist() == [0, 1, 2, 3]
    assert starting_rank(holes, False).argsort().tolist() == [0, 2, 1, 3]
