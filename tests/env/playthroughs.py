"""Plays fixed games from a fixed seed. `python -m tests.env.playthroughs NAME ...` records them."""

import argparse
import hashlib
from collections import defaultdict
from pathlib import Path

import numpy as np

from omaha_env import CashSession, Freezeout, Rules, Step, Tables, encode

RECORDINGS = Path(__file__).parent / "recordings"
ENCODINGS = ("cards-v0", "strength-v0", "tokens-v0", "cards-canonical-v0", "compact-v0", "compact-v1")
TABLES, STEPS, SEED = 2, 80, 7

GAMES = {
    "limit": Rules(betting="limit", seats=3, blinds=(10, 15), stack=200, min_stack=10),
    "pot-limit": Rules(),
    "no-limit": Rules(betting="no-limit", split="high", seats=10, ante=2, stack=400, min_stack=5, free_fold=True),
    "mixed": Rules(betting="mixed", seats=3, period=2),
    "cash": Rules(betting="mixed", seats=3, stack=60, session=CashSession(5)),
    "freezeout": Rules(seats=4, stack=50, session=Freezeout([(2, 5, 10, 0), (2, 15, 30, 5)], prizes=(65, 35))),
}


def _choose(mask, step, table):
    """A legal action, most often the call. It comes from a hash, since NumPy may change its generators."""
    choices = [*np.flatnonzero(mask), 1, 1]
    return choices[hashlib.sha256(f"{step} {table}".encode()).digest()[0] % len(choices)]


def _deal(hand):
    """Every card of a hand, also those that the playthrough never reaches."""
    while not hand.over:
        hand.call()
    return [*(card for hole in hand.holes for card in hole), *hand.board]


def play(rules, seed=SEED):
    """Arrays by name, each (steps, tables, ...)."""
    tables, record = Tables(rules, TABLES, seed), defaultdict(list)
    step = tables.reset()
    for number in range(STEPS):
        view = tables.view()
        actions = [_choose(mask, number, table) for table, mask in enumerate(step.mask)]
        found = {
            "deal": [_deal(tables.hand(table)) for table in range(TABLES)],
            **{name: getattr(view, name) for name in ("button", "stacks", "blinds", "street")},
            **{name: getattr(step, name) for name in Step.__slots__},
            **{name: encode(view, name) for name in ENCODINGS},
            "move": tables.actions.to_moves(view, actions),
        }
        for name, values in found.items():
            record[name].append(values)
        step = tables.step(actions)
    return {name: np.array(values) for name, values in record.items()}


def recorded(name):
    with np.load(RECORDINGS / f"{name}.npz") as arrays:
        return dict(arrays)


def first_difference(then, now):
    """Where a playthrough first leaves its recording, or None. Floats may differ in their last bits."""
    for step in range(STEPS):
        for name, values in then.items():
            if values.shape != now[name].shape:
                return f"{name} had the shape {values.shape} and now has {now[name].shape}"
            for place in np.argwhere(np.abs(values[step].astype(float) - now[name][step]) > 1e-6):
                at = (step, *place.tolist())
                return f"{name} at (step, table, ...) {at} was {values[at]} and is now {now[name][at]}"
    return None


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.env.playthroughs", description=__doc__)
    parser.add_argument("names", nargs="+", choices=list(GAMES))
    parser.add_argument("--replace", action="store_true", help="overwrite a recording that exists")
    options = parser.parse_args()
    for name in options.names:
        path = RECORDINGS / f"{name}.npz"
        if path.exists() and not options.replace:
            parser.error(f"{name} is recorded already. Changed behaviour needs a new version; or pass --replace.")
        np.savez_compressed(path, **play(GAMES[name]))


if __name__ == "__main__":
    main()
