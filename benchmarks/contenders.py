"""Random legal play, with an observation and a mask for every decision, in each library."""

import random
import warnings
from typing import Any

import numba
import numpy as np

import omaha_env
from benchmarks.timing import Work
from omaha_env import Rules, Tables

_ACTIONS = 6
# For each set of legal actions, as bits, its members over and over: 60 is a multiple of every size.
_MEMBERS = np.array([np.resize(np.flatnonzero(bits >> np.arange(_ACTIONS) & 1), 60) for bits in range(64)], np.int8)


@numba.njit(nogil=True)
def _pick(masks: np.ndarray, draws: np.ndarray, actions: np.ndarray) -> None:
    for row in range(len(masks)):
        legal = 0
        for action in range(_ACTIONS):
            legal |= masks[row, action] << action
        actions[row] = _MEMBERS[legal, int(draws[row] * 60)]


def tables(seats: int, count: int, **settings: Any) -> Work:
    """The time to choose the actions is counted."""
    batch = Tables(Rules(seats=seats), count, seed=0, **settings)
    step, rng, actions, draws = batch.reset(), np.random.default_rng(0), np.zeros(count, np.int64), np.zeros(count)

    def work() -> int:
        nonlocal step
        _pick(step.mask, rng.random(out=draws), actions)
        step = batch.step(actions)
        return count

    return work


def filling(count: int) -> Work:
    """The limit: only writing arrays the size of a step's observations and masks."""
    step = Tables(Rules(), count, seed=0).reset()

    def work() -> int:
        step.obs.fill(0)
        step.mask.fill(0)
        return count

    return work


def open_spiel(seats: int) -> Work:
    """No-limit hold'em with 100 big blinds, and fold, call, half pot, pot and all-in."""
    import pyspiel

    blinds = ["10", "5"] if seats == 2 else ["5", "10"] + ["0"] * (seats - 2)
    game = pyspiel.load_game(
        "universal_poker",
        {
            "betting": "nolimit",
            "bettingAbstraction": "fchpa",
            "numPlayers": seats,
            "blind": " ".join(blinds),
            "stack": " ".join(["1000"] * seats),
            "firstPlayer": "2 1 1 1" if seats == 2 else "3 1 1 1",
            "numRounds": 4,
            "numSuits": 4,
            "numRanks": 13,
            "numHoleCards": 2,
            "numBoardCards": "0 3 1 1",
        },
    )
    choose = random.Random(0).choice

    def work() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()  # the smaller and faster of its two tensors
                decisions += 1
            state.apply_action(choose(state.legal_actions()))  # this list is its mask
        state.returns()
        return decisions

    return work


def _aec(env: Any) -> Work:
    choose = random.Random(0).choice
    env.reset(seed=0)

    def work() -> int:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(choose(observation["action_mask"].nonzero()[0].tolist()))
                decisions += 1
        return decisions

    return work


def our_aec(seats: int) -> Work:
    return _aec(omaha_env.env(seats=seats))


def pettingzoo_holdem(seats: int) -> Work:
    import pettingzoo

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _aec(pettingzoo.make("aec", "classic/texas_holdem_no_limit-v6", num_players=seats))


def _deals(count: int) -> np.ndarray:
    return np.random.default_rng(0).random((count, 52)).argsort(1)[:, :9]


def our_ranking() -> Work:
    deals = _deals(100_000)
    holes, boards = deals[:, 5:].copy(), deals[:, :5].copy()
    return lambda: len(omaha_env.rank_hands(holes, boards)[0])


def phevaluator() -> Work:
    from phevaluator import evaluate_omaha_cards

    deals = _deals(10_000).tolist()
    return lambda: len([evaluate_omaha_cards(*deal) for deal in deals])


def exact_equity() -> Work:
    return lambda: omaha_env.equity(["AsKs2d3d", "QhQcJhTc"]).runouts // 1_086_008
