import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy
from open_spiel.python.algorithms import cfr, exploitability

import omaha_agents
from omaha_env import Hand, Rules, Tables, distinct_moves
from omaha_env.open_spiel import from_policy, to_policy
from omaha_experiments import exploit

RIVER = {"betting": "limit", "first_street": "river", "ante": 20, "board": "2c4d7hKsQd", "cap": 2}
RIVER |= {"deck": "As Ah 3s 5h 8c Kh Kd Qs Jc"}
TURN = RIVER | {"first_street": "turn", "board": "2c4d7hKs", "betting": "pot-limit", "stack": 30, "split": "high"}
TINY = {"deck": "As Ah 3s 5h 8c Kh Kd Jc"}
GAMES = [
    {"betting": "limit"},
    {"betting": "pot-limit", "seats": 3, "ante": 1, "bet_sizes": "0.5", "encoding": "compact"},
    {"betting": "no-limit", "seats": 6, "min_stack": 3, "stack": 200, "free_fold": True},
    {"betting": "mixed", "blinds": "1, 2", "split": "high", "board": "As"},
    {"betting": "no-limit", "stack": 12, "bet_sizes": "exact"},
    TURN,
]


@pytest.mark.parametrize("params", GAMES)
def test_openspiels_own_checks_pass(params):
    game = pyspiel.load_game("omaha_hilo", params)
    pyspiel.random_sim_test(game, num_sims=8, serialize=True, verbose=False)
    for again in (pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game))):
        assert (again.rules, again.actions.bet_sizes) == (game.rules, game.actions.bet_sizes)


@pytest.mark.parametrize(
    ("params", "agent"),
    [
        (RIVER | TINY, "rules"),
        (RIVER | TINY | {"betting": "no-limit", "stack": 45}, "random"),
    ],
)
def test_its_exploitability_is_ours(params, agent):
    game = pyspiel.load_game("omaha_hilo", params)
    theirs = exploitability.exploitability(game, to_policy(game, omaha_agents.load(agent)))
    assert theirs > 0.01
    assert theirs == pytest.approx(exploit(agent, game.rules, methods="exact")["bound"]["bb_per_100"] / 100, abs=1e-6)


def test_a_policy_of_its_cfr_becomes_an_agent():
    game = pyspiel.load_game("omaha_hilo", RIVER | TINY | {"cap": 1})
    solver = cfr.CFRPlusSolver(game)
    solver.evaluate_and_update_policy()
    solver.evaluate_and_update_policy()
    ours = exploit(from_policy(game, solver.average_policy()), methods="exact")["bound"]["bb_per_100"] / 100
    assert ours == pytest.approx(exploitability.exploitability(game, solver.average_policy()), abs=1e-6) and ours > 0


@pytest.mark.parametrize("params", GAMES[:3])
def test_an_agent_comes_back_as_it_went(params):
    agent, rng = omaha_agents.load("champion-v0"), np.random.default_rng(0)
    game = pyspiel.load_game("omaha_hilo", params | {"bet_sizes": "0.5 1"})
    again, tables = from_policy(game, to_policy(game, agent)), Tables(game.rules, 6, 0, None)
    tables.reset()
    for _ in range(12):
        view = tables.view()
        for ours, theirs in zip(*(distinct_moves(*own.probabilities(view)) for own in (agent, again)), strict=True):
            assert theirs == pytest.approx(ours, abs=1e-4)
        tables.play(agent.act(view, rng))


def test_every_hand_is_as_likely_and_a_player_sees_only_its_own():
    game = pyspiel.load_game("omaha_hilo", RIVER)
    deals = [(game.new_initial_state(), 1.0)]
    while deals[0][0].is_chance_node():
        deals = [(state.child(card), odds * more) for state, odds in deals for card, more in state.chance_outcomes()]
    assert [odds for _, odds in deals] == pytest.approx([1 / 630] * 630)
    assert len({state.information_state_string(0) for state, _ in deals}) == 126
    assert len({tuple(state.information_state_tensor(0)) for state, _ in deals}) == 126


def test_a_hand_is_played_on_the_board_that_chance_dealt():
    game, rng = pyspiel.load_game("omaha_hilo", {"stack": 60}), np.random.default_rng(0)
    for _ in range(30):
        state, cards, actions = game.new_initial_state(), [], []
        while not state.is_terminal():
            (cards if state.is_chance_node() else actions).append(action := int(rng.choice(state.legal_actions())))
            state.apply_action(action)
        hand = Hand(game.rules, button=0, holes=[cards[:4], cards[4:8]], board=cards[8:])
        for action in actions:
            hand.play(game.actions.to_moves(hand.view(), [action])[0])
        assert (hand.board, hand.payoffs) == (cards[8:], pytest.approx([10 * won for won in state.returns()]))


def test_what_it_cannot_be_is_refused():
    for params, message in (
        ({"session": "cash"}, "no session"),
        ({"seats": 11}, "seats"),
        ({"bet_sizes": "big"}, "text"),
    ):
        with pytest.raises(ValueError, match=message):
            pyspiel.load_game("omaha_hilo", params)
    game = pyspiel.load_game("omaha_hilo")
    assert game.rules == Rules()
    with pytest.raises(ValueError, match="not an outcome"):
        game.new_initial_state().apply_action(51)
    with pytest.raises(ValueError, match="Expected the game"):
        from_policy(kuhn := pyspiel.load_game("kuhn_poker"), policy.UniformRandomPolicy(kuhn))
