"""The training stage of a run."""

import contextlib
import logging
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch

from omaha_agents import load, save
from omaha_env import Agent, Rules
from omaha_env.game import check_agent
from omaha_env.plumbing import import_named
from omaha_experiments.config.schema import ALGORITHMS, LATEST, PAST, POLICY_GRADIENT, TrainSection
from omaha_experiments.progress import progress_bar
from omaha_experiments.stopping import StopRequest
from omaha_experiments.training.checkpoints import latest_checkpoint, save_checkpoint
from omaha_experiments.training.job import TrainingJob, passed
from omaha_experiments.training.policy_gradient.learner import PolicyGradientLearner
from omaha_experiments.training.sb3.learner import SB3Learner
from omaha_experiments.workers import torch_threads

_log = logging.getLogger(__name__)


@contextlib.contextmanager
def own_torch(threads: int) -> Iterator[None]:
    """SB3 seeds and draws from the global generators, so the caller gets them back as they were."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with torch.random.fork_rng(devices=[]), torch_threads(threads):
            yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002


def make_learner(
    rules: Rules, settings: TrainSection, seed: int, resuming: bool = False
) -> PolicyGradientLearner | SB3Learner:
    """One that is `resuming` gets its weights from a checkpoint, so the agent that it started from may be gone."""
    if settings.algorithm == POLICY_GRADIENT:
        return PolicyGradientLearner(rules, settings, seed, resuming)
    others = {name: load(name) for name in settings.opponents if name not in (LATEST, PAST)}
    return SB3Learner(rules, settings, others, seed, resuming)


def _self_play(job: TrainingJob) -> Agent:
    settings, checkpoints = job.settings, job.folder / "checkpoints"
    checkpoint = latest_checkpoint(checkpoints)
    learner, rows = make_learner(job.rules, settings, job.seed, resuming=checkpoint is not None), []
    if checkpoint is not None:
        learner.restore(*checkpoint)
        rows = checkpoint[1]["metrics"]
        _log.info("Training goes on from the checkpoint at %s decisions.", f"{learner.decisions:,}")
    metrics = job._resume(rows)
    with StopRequest() as stop:
        while (before := learner.decisions) < settings.decisions:
            row = learner.learn(before / settings.decisions)
            now, agent = learner.decisions, learner.agent()
            if passed(settings.snapshot_every, before, now):
                learner.take_snapshot()
                save(agent, job.folder / "snapshots" / f"{now:0{len(str(settings.decisions)) + 1}}")
            job.report(now, agent, **row)
            stopping = stop.asked
            if stopping or passed(settings.checkpoint_every, before, now) or now >= settings.decisions:
                tensors, data = learner.state()
                save_checkpoint(checkpoints, now, tensors, data | {"metrics": metrics.rows})
            if stopping:
                break
    return learner.agent()


def _own_function(job: TrainingJob) -> Agent:
    job._resume()
    try:
        agent = check_agent(import_named(job.settings.algorithm)[1](job))
    except Exception as error:
        raise ValueError(f"{job.settings.algorithm} failed with {type(error).__name__}: {error}") from error
    if job._reported < job.decisions:
        job.report(job.decisions, agent)
    return agent


def train(
    rules: Rules, settings: TrainSection, seed: int, folder: Path, progress: bool
) -> tuple[Agent, dict[str, Any]]:
    """Train, or go on training, and save the agent in the run's folder."""
    with progress_bar("Training", progress) as update, own_torch(settings.threads):
        job = TrainingJob(rules, settings, seed, folder, update)
        agent = _self_play(job) if settings.algorithm in ALGORITHMS else _own_function(job)
    try:
        save(agent, folder / "agent")
    except ValueError as error:
        _log.warning("The agent plays on, but is not saved. %s", error)
    return agent, {"algorithm": settings.algorithm, "decisions": job._reported}
