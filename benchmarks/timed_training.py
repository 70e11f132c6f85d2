"""Training for a length of time rather than a number of decisions, to compare learners at equal cost."""

import time

from omaha_env import Agent, Rules
from omaha_experiments import tournament
from omaha_experiments.config.train import TrainSection
from omaha_experiments.training.generators import flushing_denormals, own_torch
from omaha_experiments.training.job import TrainingJob, passed
from omaha_experiments.training.trainer import make_learner


def train_for(seconds: float, rules: Rules, settings: TrainSection, seed: int) -> tuple[Agent, int]:
    """The agent and its decisions. The clock is the process's own, so a busy machine costs it nothing."""
    with own_torch(1), flushing_denormals():
        learner = make_learner(TrainingJob(rules, settings, seed))
        learner.learn(0)  # loads or compiles the engine
        start = time.process_time()
        while (done := (time.process_time() - start) / seconds) < 1:
            before = learner.decisions
            learner.learn(done)
            if passed(settings.snapshot_every, before, learner.decisions):
                learner.take_snapshot()
        return learner.agent(), learner.decisions


def won(agent: object, opponent: object, rules: Rules, hands: int, seed: int) -> str:
    """In bb/100 by the agent alone at a table of the opponent, with half the 95% interval."""
    standing = tournament([agent], rules, hands, seed, field=[opponent])["standings"][0]
    margin = standing["ci95"][1] - (mean := standing["bb_per_100"])
    return f"{mean:+.1f} ± {margin:.1f}" if margin < 3 else f"{mean:+.0f} ± {margin:.0f}"
