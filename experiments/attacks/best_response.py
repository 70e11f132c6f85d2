"""A best response, trained by reinforcement learning against a frozen agent. Importing this module loads torch."""

import time

from omaha_env import Agent, Rules
from omaha_env.plumbing import seed_key
from omaha_experiments.config.train import TrainSection
from omaha_experiments.progress import progress_bar
from omaha_experiments.training.generators import own_torch
from omaha_experiments.training.job import TrainingJob
from omaha_experiments.training.sb3.learner import SB3Learner


def train_attacker(
    target: Agent, rules: Rules, seed: int, decisions: int | None, deadline: float, threads: int, progress: bool
) -> tuple[Agent, int]:
    """Train on `decisions`, or without them until the `time.monotonic()` deadline. Returns how many it took, too."""
    # Against a fixed opponent there is no need to stay mixed, only to explore.
    settings = TrainSection(opponents={"target": 1}, entropy=0.01, bet_sizes=[0.33, 0.66, 1.0])
    with progress_bar("Training an attacker", progress) as update, own_torch(threads):
        learner = SB3Learner(TrainingJob(rules, settings, seed_key(seed, "attacker")), {"target": target})
        start, done = time.monotonic(), 0.0
        while done < 1:
            row = learner.learn(done)
            spent = (time.monotonic() - start) / max(deadline - start, 1e-9)
            done = learner.decisions / decisions if decisions else spent
            update(done, f"{learner.decisions:,} decisions, {row['bb_per_100']:+.0f} bb/100")
        return learner.agent(greedy=True), learner.decisions
