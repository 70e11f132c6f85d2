"""Trains a best response by regularised policy gradient. Importing this module loads torch."""

import contextlib
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import distributed

from omaha_agents import from_torch
from omaha_env import Agent, Rules
from omaha_env.game import BetSizes
from omaha_env.plumbing import seed_key
from omaha_experiments.attacks.attack import sizes_of
from omaha_experiments.attacks.best_response import BestResponse
from omaha_experiments.attacks.imitation import imitate, network_agent_of, trainable_copy
from omaha_experiments.attacks.processes import Processes
from omaha_experiments.config.attacker import attacker_settings
from omaha_experiments.config.train import TrainSection
from omaha_experiments.progress import Update, ticking
from omaha_experiments.tournaments.standings import interval, rounded
from omaha_experiments.training.generators import own_torch
from omaha_experiments.training.job import TrainingJob
from omaha_experiments.training.launching import joined
from omaha_experiments.training.networks import make_network
from omaha_experiments.training.policy_gradient.learner import PolicyGradientLearner
from omaha_experiments.training.trainer import learn_once, make_learner

_CURVE_POINTS = 6
_DECISIONS_A_CURVE_HAND = 250  # so that the curve takes a small share of the time
_MOST_IMITATED = 150_000
_ROUGH_SPEED = 30_000  # decisions a second, only to size those two by a budget in time
_NETWORK_KEYS = {"network", "network_options", "encoding"}


Trained = tuple[Agent, dict[str, Any]]  # the attacker, and what the results say of its training


class _AttackerJob(TrainingJob):
    """Its one opponent is an object, and its start comes from that too."""

    def __init__(self, target: Agent, rules: Rules, settings: TrainSection, seed: int, copies: bool, size: int) -> None:
        super().__init__(rules, settings, seed)
        self._target, self._copied, self._size = target, network_agent_of(target, rules) if copies else None, size
        if self._copied is not None:
            self.encoding = self._copied.encoding

    def opponent(self, name: str) -> Agent:
        return self._target

    def make_network(self) -> torch.nn.Module:
        if self._copied is not None:
            return trainable_copy(self._copied).to(self.device)
        network = make_network(self.rules, self.settings, self.encoding).to(self.device)
        decisions, actions = min(self._size // 10, _MOST_IMITATED), self.settings.actions_for(self.rules)
        imitate(network, self._target, actions, self.encoding, decisions, seed_key(self.seed, "imitation"))
        return network


class _Training:
    """The work of each process. It stops after `decisions`, or without them at the `time.time()` deadline."""

    def __init__(
        self,
        target: Agent,
        rules: Rules,
        bet_sizes: BetSizes | None,
        changes: Mapping[str, Any],
        seed: int,
        decisions: int | None,
        seconds: float,
    ) -> None:
        self.target, self.rules, self.seed, self.decisions = target, rules, seed_key(seed, "attacker"), decisions
        self.deadline, self.size = time.time() + seconds, decisions or int(_ROUGH_SPEED * seconds)
        own, asked = network_agent_of(target, rules), changes.get("bet_sizes", bet_sizes)
        sizes = asked if asked is not None else BestResponse.SIZES if own is None else own.bet_sizes
        self.settings = attacker_settings({**changes, "bet_sizes": sizes})
        same_sizes = own is not None and (rules.betting == "limit" or list(own.bet_sizes) == self.settings.bet_sizes)
        self.copies = same_sizes and not _NETWORK_KEYS & set(changes)

    def __call__(self, place: tuple[int, int, str], update: Update = lambda done, note: None) -> Trained:
        rank, count, folder = place
        with contextlib.ExitStack() as stack:
            stack.enter_context(own_torch(self.settings.threads))
            job = _AttackerJob(self.target, self.rules, self.settings, self.seed, self.copies, self.size)
            if count > 1:
                store = distributed.FileStore(str(Path(folder, "store")), count)
                job.workers = stack.enter_context(joined(store, rank, count))
            return self._learn(job, update)

    def _learn(self, job: TrainingJob, update: Update) -> Trained:
        learner, workers = make_learner(job), job.workers
        assert isinstance(learner, PolicyGradientLearner)
        start, done, decisions = time.time(), 0.0, 0
        curve = [self._curve_point(learner, 0)]
        while done < 1:
            learn_once(learner, done)
            spent = (time.time() - start) / max(self.deadline - start, 1e-9)
            total, spent = workers.sum(learner.decisions, spent * (workers.rank == 0))
            before, decisions, done = done, int(total), total / self.decisions if self.decisions else spent
            if int(_CURVE_POINTS * min(done, 1)) > int(_CURVE_POINTS * before):
                curve.append(self._curve_point(learner, decisions))
            update(done, f"{decisions:,} decisions, {curve[-1]['bb_per_100']:+.0f} bb/100")
        summary = {"decisions": decisions, "start": "copy" if self.copies else "imitation", "curve": curve}
        return self._attacker(learner), summary | {"bet_sizes": sizes_of(self.settings.actions_for(self.rules))}

    def _attacker(self, learner: PolicyGradientLearner) -> Agent:
        """Against a fixed opponent there is no need to mix."""
        network, encoding = learner.algorithm.average, learner.job.encoding
        return from_torch(network, encoding, self.settings.bet_sizes, rules=self.rules, greedy=True)

    def _curve_point(self, learner: PolicyGradientLearner, decisions: int) -> dict[str, Any]:
        """Always on the same deals, which score nothing else."""
        job, attack = learner.job, BestResponse(self.target, self.rules)
        attack.attacker, count = self._attacker(learner), job.workers.count
        own = attack.measure(Processes(), job.own_seed("curve"), max(self.size // _DECISIONS_A_CURVE_HAND, 1))
        mean, variance = job.workers.sum(own.mean / count, (own.margin / count) ** 2)
        return {"decisions": decisions, "bb_per_100": rounded(mean), "ci95": interval(mean, variance**0.5)}


def train_attacker(
    target: Agent,
    rules: Rules,
    bet_sizes: BetSizes | None,
    changes: Mapping[str, Any],
    seed: int,
    decisions: int | None,
    seconds: float,
    processes: Processes,
    update: Update,
) -> Trained:
    """With a budget in time it takes every process. One in `decisions` takes one, so that its result repeats."""
    training = _Training(target, rules, bet_sizes, changes, seed, decisions, seconds)
    count = 1 if decisions or not processes.is_long_job else processes.local_workers
    if count == 1:
        return training((0, 1, ""), update)
    with tempfile.TemporaryDirectory() as folder, ticking(update, seconds):
        trained, *_ = processes.map(training, ((rank, count, folder) for rank in range(count)))
    return trained
