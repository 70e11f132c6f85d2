"""Baseline agents play through the PettingZoo environment: python play_aec.py [HANDS]"""

import sys

import numpy as np

import omaha_agents
import omaha_env


def main(hands: int = 500) -> None:
    names = ["equity", "rules", "call", "random"]
    env = omaha_env.env(betting="pot-limit", seats=len(names), render_mode="ansi")
    players = {seat: omaha_agents.load(name) for seat, name in zip(env.possible_agents, names, strict=True)}
    winnings = dict.fromkeys(players, 0.0)
    rng = np.random.default_rng(0)

    for hand in range(hands):
        env.reset(seed=None if hand else 0)
        for seat in env.agent_iter():
            _, reward, terminated, truncated, info = env.last()
            winnings[seat] += reward + info["skipped_rewards"]
            if terminated or truncated:
                env.step(None)
            else:
                # Agents answer in chips. A network would pass one of the unmasked actions to env.step.
                env.play(players[seat].act(env.view(), rng)[0])

    print(env.render())
    for name, total in zip(names, winnings.values(), strict=True):
        print(f"{name:8} {100 * total / hands:+8.1f} bb/100")
    print("So few hands are mostly luck: `omaha tournament` gives intervals.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
