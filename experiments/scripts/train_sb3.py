"""Trains MaskablePPO against baselines, and saves it in my-agent/: python train_sb3.py [DECISIONS]"""

import sys

from sb3_contrib import MaskablePPO

import omaha_agents
import omaha_experiments
from omaha_env import Rules
from omaha_env.sb3 import make_vec_env


def main(decisions: int = 300_000) -> None:
    rules = Rules(betting="limit")
    env = make_vec_env(256, rules, encoding="strength", opponents=[omaha_agents.load(n) for n in ("call", "rules")])
    # No discount, since a hand's return is its payoff, and some entropy, since good play is mixed.
    model = MaskablePPO(
        "MlpPolicy", env, n_steps=16, batch_size=512, n_epochs=2, learning_rate=1e-3, gamma=1, ent_coef=0.02, seed=0
    )
    model.learn(decisions)
    omaha_agents.save(omaha_agents.from_sb3(model, "strength", rules=rules), "my-agent")

    results = omaha_experiments.tournament(["my-agent"], hands=10_000, field=["random", "call", "rules"])
    for cell in results["cross_table"]:
        print("against {opponent}: {bb_per_100:+.1f} bb/100, from {ci95[0]:+.1f} to {ci95[1]:+.1f}".format(**cell))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
