"""The flat Monte Carlo recipe of the docs, and the same search as a Python loop over `Hand`."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.timing import Work
from omaha_env import Actions, Agent, Hand, Rules, Tables, View

COPIES = 64


def _recipe() -> Any:
    page = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text("utf-8")
    [block] = [
        block for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if "class FlatMonteCarlo" in block
    ]
    names = {"np": np}
    exec(block, names)
    return names["FlatMonteCarlo"]


def _spots(count: int) -> View:
    tables = Tables(Rules(), count, seed=0, encoding=None)
    tables.reset()
    return tables.view()


def batched(agent: Agent, decisions: int) -> Work:
    """Its unit is one decision searched."""
    searcher, view, rng = _recipe()(agent, COPIES), _spots(decisions), np.random.default_rng(0)
    return lambda: len(searcher.act(view, rng))


def hand_by_hand(agent: Agent) -> Work:
    view, rng, actions = _spots(1), np.random.default_rng(0), Actions(Rules())

    def work() -> int:
        values = dict.fromkeys(actions.moves(view)[actions.mask(view)].tolist(), 0)
        for _ in range(COPIES):
            deal = Hand.from_view(view, int(rng.integers(2**63)))
            for move in values:
                hand = deal.copy()
                hand.play(move)
                while not hand.over:
                    hand.play(agent.act(hand.view(), rng))
                values[move] += hand.payoffs[view.seat[0]]
        return 1

    return work
