"""What a training function is given, ours or a user's."""

import time
from collections.abc import Iterable
from pathlib import Path

from omaha_env import Agent, Rules
from omaha_env.plumbing import seed_key, whole
from omaha_experiments.config.schema import TrainSection
from omaha_experiments.entrants import load_entrants
from omaha_experiments.progress import Update
from omaha_experiments.tournaments.director import tournament
from omaha_experiments.training.metrics import STEP, Metrics, Row


def passed(every: int, before: int, now: int) -> bool:
    """Whether a multiple of `every` lies after `before` and no later than `now`."""
    return now // every > before // every


class TrainingJob:
    """Train an agent for `rules` on `decisions` decisions, from `seed`. `folder` is the run's."""

    def __init__(self, rules: Rules, settings: TrainSection, seed: int, folder: Path, update: Update) -> None:
        self.rules, self.settings, self.seed, self.folder = rules, settings, seed, folder
        self.decisions, self.options = settings.decisions, settings.options
        self._update, self._note = update, ""
        self._opponents = load_entrants(settings.evaluation.opponents)
        self._metrics: Metrics | None = None

    def _resume(self, rows: Iterable[Row] = ()) -> Metrics:
        self._metrics = Metrics(self.folder, rows)
        self._start = time.monotonic() - (self._metrics.rows[-1]["seconds"] if self._metrics.rows else 0)
        return self._metrics

    @property
    def _reported(self) -> int:
        return int(self._metrics.rows[-1][STEP]) if self._metrics and self._metrics.rows else 0

    def report(self, decisions: int, agent: Agent | None = None, **metrics: float) -> None:
        """Add a row of metrics. If an evaluation is due, `agent` plays it."""
        log = self._metrics or self._resume()
        decisions = whole(decisions, "The decisions reported, which must grow,", self._reported + 1, 10**15)
        due = passed(self.settings.evaluation.every, self._reported, decisions) or decisions >= self.decisions
        row = {"seconds": round(time.monotonic() - self._start, 2)} | metrics
        log.add(decisions, row | (self._evaluate(agent) if due and agent is not None else {}))
        self._update(decisions / self.decisions, f"{decisions:,} decisions{self._note}")

    def _evaluate(self, agent: Agent) -> Row:
        if not self._opponents:
            return {}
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
        return row
