"""What a training algorithm is given, ours or a user's."""

import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch

from omaha_agents import from_torch, load
from omaha_env import Agent, Rules
from omaha_env.plumbing import seed_key, whole
from omaha_experiments.attacks.in_training import EXPLOITABILITY, measure_exploitability
from omaha_experiments.config.algorithms import LATEST, PAST
from omaha_experiments.config.train import TrainSection
from omaha_experiments.entrants import load_entrants
from omaha_experiments.progress import Update
from omaha_experiments.tournaments.director import tournament
from omaha_experiments.training.clock import Clock
from omaha_experiments.training.collector import Collector
from omaha_experiments.training.head_start import give_head_start
from omaha_experiments.training.metrics import STEP, Metrics, Row
from omaha_experiments.training.networks import fingerprint, make_network
from omaha_experiments.training.workers import Workers


def passed(every: int, before: int, now: int) -> bool:
    """Whether a multiple of `every` lies after `before` and no later than `now`."""
    return now // every > before // every


class TrainingJob:
    """What a `Learner` or a training function is given: train an agent for `rules` from `seed`, as `settings` say."""

    rules: Rules
    settings: TrainSection
    """The config's `train` section."""
    options: dict[str, Any]
    """Its `options`, which are yours."""
    decisions: int
    """The budget, unless `settings.minutes` is set."""
    seed: int
    """The same in every worker."""
    folder: Path
    """The run's."""
    workers: Workers
    resuming: bool = False
    """Whether a checkpoint is about to be loaded, so that `settings.start` is not needed."""

    def __init__(
        self, rules: Rules, settings: TrainSection, seed: int, folder: Path = Path(), update: Update | None = None
    ) -> None:
        self.rules, self.settings, self.seed, self.folder, self.workers = rules, settings, seed, folder, Workers()
        self.decisions, self.options = settings.decisions, settings.options
        self._update, self._note, self._clock = update or (lambda done, note: None), "", Clock()
        self._metrics: Metrics | None = None
        self._earlier: list[Row] = []
        self._code = fingerprint(settings)

    @functools.cached_property
    def encoding(self) -> Any:
        """`settings.encoding`, as the environments take it."""
        return self.settings.find_encoding()

    @property
    def device(self) -> torch.device:
        """`settings.device`. With plain `cuda`, the workers of a machine take its GPUs in turn."""
        if self.settings.device != "cuda":
            return torch.device(self.settings.device)
        return torch.device("cuda", int(os.environ.get("LOCAL_RANK", self.workers.rank)) % torch.cuda.device_count())

    def own_seed(self, purpose: str) -> int:
        """A seed for one purpose, different in every worker."""
        return seed_key(self.seed, f"{purpose} of worker {self.workers.rank}" if self.workers.rank else purpose)

    def make_network(self) -> torch.nn.Module:
        """A new `settings.network` on `device`, with a number for each action, and the weights of any `start`."""
        network = make_network(self.rules, self.settings, self.encoding)
        if self.settings.start is not None and not self.resuming:
            give_head_start(network, self.rules, self.settings)
        return network.to(self.device)

    def opponent(self, name: str) -> Agent:
        """The agent that a name in `settings.opponents` stands for."""
        return load(name)

    def make_collector(self, **changes: Any) -> Collector:
        """One with the job's game, tables, encoding, bet sizes, device and opponents, but for `changes` to those.

        `past` plays as `latest` here, since only a learner knows its earlier selves.
        """
        settings = self.settings
        arguments = {
            "rules": self.rules,
            "tables": settings.tables,
            "seed": self.own_seed("tables"),
            "encoding": self.encoding,
        }
        arguments |= {
            "bet_sizes": settings.actions_for(self.rules),
            "remove_luck": settings.remove_luck,
            "device": self.device,
        }
        if "opponents" not in changes:
            arguments["opponents"] = [
                None if name in (LATEST, PAST) else self.opponent(name) for name in settings.opponents
            ]
            arguments["weights"] = list(settings.opponents.values())
        return Collector(**arguments | changes)

    def make_agent(self, network: torch.nn.Module) -> Agent:
        """A frozen copy of a network, with the job's encoding, bet sizes and game."""
        return from_torch(network, self.encoding, self.settings.bet_sizes, rules=self.rules)

    def report(self, decisions: int, agent: Agent | None = None, **metrics: float) -> None:
        """For a training function: add a row of metrics. If an evaluation is due, `agent` plays it.

        When a stopped run is started again, the rows from before its first report are kept.
        """
        decisions = whole(decisions, "The decisions reported, which must grow,", self._reported + 1, 10**15)
        if self._metrics is None:
            self._open_metrics(row for row in self._earlier if row[STEP] < decisions)
            self._clock.add(self._rows[-1].get("seconds", 0) if self._rows else 0)
        seconds, done = self._clock.seconds, decisions / self.decisions
        with self._clock.paused():
            is_due = self._is_due(decisions, self._reported / self.decisions, done)
            self._record(decisions, seconds, done, agent if is_due else None, metrics)

    def _open_metrics(self, rows: Iterable[Row]) -> None:
        self._metrics = Metrics(self.folder, rows)

    @property
    def _rows(self) -> list[Row]:
        return self._metrics.rows if self._metrics else []

    @property
    def _reported(self) -> int:
        return int(self._rows[-1][STEP]) if self._rows else 0

    def _is_due(self, decisions: int, done_before: float, done: float) -> bool:
        if (points := self.settings.evaluation.points) is not None:
            return done >= 1 or int(points * done) > int(points * done_before)
        return done >= 1 or passed(self.settings.evaluation.every, self._reported, decisions)

    def _record(self, decisions: int, seconds: float, done: float, agent: Agent | None, metrics: Row) -> None:
        assert self._metrics is not None
        if STEP in metrics:
            raise ValueError(f"The metric {STEP!r} is the run's own: give yours another name.")
        self._metrics.add(
            decisions, {"seconds": round(seconds, 2)} | metrics | ({} if agent is None else self._evaluate(agent))
        )
        self._update(done, f"{decisions:,} decisions{self._note}")

    @functools.cached_property
    def _opponents(self) -> dict[str, Agent]:
        return load_entrants(self.settings.evaluation.opponents)

    def _evaluate(self, agent: Agent) -> Row:
        hands, seed = self.settings.evaluation.hands, seed_key(self.seed, "evaluation")
        row = {}
        for label, opponent in self._opponents.items():
            results = tournament({"learner": agent}, self.rules, hands, seed, field={label: opponent})
            if failures := results["failures"]:
                raise ValueError(f"In an evaluation, {failures[0]['agent']} failed: {failures[0]['error']}")
            standing = results["standings"][0]
            row[f"vs/{label}"] = standing["bb_per_100"]
            row[f"margin/{label}"] = standing["ci95"][1] - standing["bb_per_100"]
            self._note = f", {standing['bb_per_100']:+.0f} bb/100 against {label}"
        if (method := self.settings.evaluation.attack) is not None:
            row |= measure_exploitability(method, agent, self.rules, self.settings.evaluation.attack_hands, seed)
            self._note = f", loses {row[EXPLOITABILITY]:.1f} bb/100 to {method}"
        return row
