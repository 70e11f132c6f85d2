"""The training stage of a run: the loop that drives any `Learner`, in each of its workers."""

import contextlib
import importlib
import logging
import tempfile
from pathlib import Path
from typing import Any

import torch

from omaha_agents import TabularAgent, save
from omaha_agents.networks import NetworkAgent
from omaha_env import Agent, Rules
from omaha_env.game import check_agent
from omaha_env.plumbing import import_named, seed_key
from omaha_experiments.config.algorithms import ALGORITHMS, CFR, DEEP_CFR, NFSP, POLICY_GRADIENT, PSRO, VECTOR
from omaha_experiments.config.train import TrainSection
from omaha_experiments.progress import progress_bar
from omaha_experiments.stopping import StopRequest
from omaha_experiments.training.checkpoints import latest_checkpoint, save_checkpoint
from omaha_experiments.training.generators import (
    flushing_denormals,
    generator_states,
    own_torch,
    restore_generators,
    seed_generators,
)
from omaha_experiments.training.job import TrainingJob, passed
from omaha_experiments.training.launching import LocalWorkers, compile_share
from omaha_experiments.training.learner import Learner
from omaha_experiments.training.metrics import PLAYED, stored_rows
from omaha_experiments.training.networks import check_device
from omaha_experiments.training.states import flatten
from omaha_experiments.training.workers import WorkerLost, Workers

_log = logging.getLogger(__name__)
_LEARNERS = {
    POLICY_GRADIENT: "training.policy_gradient.learner:PolicyGradientLearner",
    VECTOR: "training.vector.learner:VectorPolicyGradient",
    NFSP: "algorithms.nfsp:NFSP",
    DEEP_CFR: "algorithms.deep_cfr:DeepCFR",
    PSRO: "algorithms.psro:PSRO",
    CFR: "algorithms.cfr:CFR",
}
_MOST_DECISIONS = 10**10  # what the names of snapshots allow for, where the budget is in minutes


def algorithm_of(settings: TrainSection) -> Any:
    """A kind of `Learner`, or a user's training function."""
    if settings.algorithm not in ALGORITHMS:
        return import_named(settings.algorithm)[1]
    module, name = _LEARNERS.get(settings.algorithm, "training.sb3.learner:SB3Learner").split(":")
    return getattr(importlib.import_module(f"omaha_experiments.{module}"), name)  # SB3 takes seconds to import


def is_learner(algorithm: Any) -> bool:
    return isinstance(algorithm, type) and issubclass(algorithm, Learner)


def make_learner(job: TrainingJob) -> Learner:
    """Every worker starts with the same weights, and then draws its own random numbers."""
    check_device(job.settings.device)
    seed_generators(seed_key(job.seed, "networks"))
    learner = algorithm_of(job.settings)(job)
    seed_generators(job.own_seed("training"))
    return learner


def _check_storable(learner: Learner) -> None:
    """Now, and not after hours."""
    flatten(state := learner.state_dict(), {})
    if type(learner).state_dict is Learner.state_dict and learner.job.workers.rank == 0:
        left_out = [
            name for name, value in vars(learner).items() if name not in (*state, "job") and not callable(value)
        ]
        if left_out:
            _log.warning("Checkpoints leave out the learner's %s: write state_dict to keep that.", ", ".join(left_out))
    if isinstance(agent := check_agent(learner.agent()), NetworkAgent | TabularAgent):
        with tempfile.TemporaryDirectory() as folder:
            save(agent, folder)


def _restore(learner: Learner, state: dict[str, Any]) -> None:
    try:
        learner.load_state_dict(state)
    except (RuntimeError, KeyError) as error:
        raise ValueError(
            f"The checkpoint does not fit the learner. If its code has been edited, put that back as it was: {error}"
        ) from error


def _ready_learner(job: TrainingJob, checkpoint: dict[str, Any] | None) -> Learner:
    """All the workers go on only if each could make its learner."""
    job.resuming, failure = checkpoint is not None, None
    try:
        learner = make_learner(job)
        if checkpoint is None:
            _check_storable(learner)
        else:
            _restore(learner, checkpoint["workers"][job.workers.rank]["learner"])
            restore_generators(checkpoint["workers"][job.workers.rank]["random"], job.device)
    except Exception as error:
        failure = error
    for rank, text in enumerate(job.workers.exchange(None if failure is None else str(failure) or repr(failure))):
        if text is not None and job.workers.rank == 0:
            raise failure or ValueError(f"Worker {rank} cannot train: {text}")
        if text is not None:
            raise WorkerLost(f"Worker {rank} cannot train: {text}")
    return learner


def learn_once(learner: Learner, done: float) -> dict[str, float]:
    before = learner.decisions
    try:
        with flushing_denormals():
            row = dict(learner.learn(done) or {})
    finally:  # whatever else went wrong, this is the cause
        networks = (part for part in vars(learner).values() if isinstance(part, torch.nn.Module))
        if not all(weights.detach().sum().isfinite() for network in networks for weights in network.parameters()):
            raise ValueError(
                "The weights turned NaN or infinite, so training stopped. Its checkpoints are from before that, and "
                "would meet it again: start a new run with a lower train.learning_rate."
            )
    if learner.decisions <= before:
        raise ValueError("learn() must add the decisions that it played to self.decisions.")
    return row


def _share_done(job: TrainingJob, decisions: int, seconds: float) -> float:
    return decisions / job.decisions if job.settings.minutes is None else seconds / (60 * job.settings.minutes)


def _save_snapshot(job: TrainingJob, agent: Agent, decisions: int) -> None:
    digits = len(str(job.decisions if job.settings.minutes is None else _MOST_DECISIONS)) + 1
    with contextlib.suppress(ValueError):  # an agent that is no network; `train` says so at the end
        save(agent, job.folder / "snapshots" / f"{decisions:0{digits}}")


def _drive(job: TrainingJob, checkpoint: dict[str, Any] | None) -> Learner:
    """Every worker runs this, and the first also keeps the folder. Its clock is the one that counts."""
    settings, workers, first = job.settings, job.workers, job.workers.rank == 0
    learner = _ready_learner(job, checkpoint)
    now, seconds = (checkpoint["decisions"], checkpoint["seconds"]) if checkpoint else (0, 0.0)
    job._clock.add(seconds)
    if first:
        job._open_metrics(checkpoint["metrics"] if checkpoint else [])
    played = (checkpoint["metrics"] or [{}])[-1].get(PLAYED) if checkpoint else 0  # a run of the first release has none
    with StopRequest() as stop:
        stopping, done = 0.0, _share_done(job, now, seconds)
        while done < 1 and not stopping:
            with job._clock.running():
                earlier, row = learner.played() or 0, learn_once(learner, done)
                own = learner.decisions, (learner.played() or 0) - earlier, job._clock.seconds * first, stop.asked
                total, more, seconds, stopping = workers.sum(*own)
            if played is not None and learner.played() is not None:
                row = {PLAYED: (played := played + int(more))} | row
            before, now = now, int(total)
            done_before, done = done, _share_done(job, now, seconds)
            if passed(settings.snapshot_every, before, now):
                learner.take_snapshot()
                if first:
                    _save_snapshot(job, learner.agent(), now)
            if first:
                agent = learner.agent() if job._is_due(now, done_before, done) else None
                job._record(now, seconds, done, agent, row)
            if stopping or done >= 1 or passed(settings.checkpoint_every, before, now):
                states = workers.exchange({"learner": learner.state_dict(), "random": generator_states(job.device)})
                if first:
                    save_checkpoint(
                        job.folder / "checkpoints",
                        {
                            "decisions": now,
                            "seconds": seconds,
                            "code": job._code,
                            "metrics": job._rows,
                            "workers": states,
                        },
                    )
    if done < 1:
        raise WorkerLost("Another worker was told to stop. The same command goes on from here.")
    return learner


def _lead(job: TrainingJob, others: Workers | None) -> Agent:
    settings, checkpoint = job.settings, latest_checkpoint(job.folder / "checkpoints")
    if checkpoint is not None:
        _log.info("Training goes on from the checkpoint at %s decisions.", f"{checkpoint['decisions']:,}")
        for name in (name for name, digest in checkpoint.get("code", {}).items() if job._code.get(name) != digest):
            _log.warning("%s has changed since the checkpoint, whose weights now run under the new code.", name)
    with LocalWorkers(1 if others else settings.workers, settings.threads) as local:
        if settings.workers > 1:
            compile_share(0)
        job.workers = others or local.join()
        order = {"rules": job.rules.to_dict(), "settings": settings.to_data(), "seed": job.seed}
        job.workers.exchange(
            order | {"folder": str(job.folder), "checkpoint": checkpoint and checkpoint | {"metrics": []}}
        )
        return _drive(job, checkpoint).agent()


def assist(workers: Workers) -> None:
    """Be one of the workers after the first, which sends them their job, or None if it has nothing to train."""
    if (order := workers.exchange(None)[0]) is not None:
        job = TrainingJob(
            Rules(**order["rules"]), TrainSection(**order["settings"]), order["seed"], Path(order["folder"])
        )
        job.workers = workers
        with own_torch(job.settings.threads):
            _drive(job, order["checkpoint"])


def _own_function(job: TrainingJob, function: Any) -> Agent:
    job._earlier = stored_rows(job.folder)
    try:
        with job._clock.running():
            agent = check_agent(function(job))
    except Exception as error:
        raise ValueError(f"{job.settings.algorithm} failed with {type(error).__name__}: {error}") from error
    if job._reported < job.decisions:
        job.report(job.decisions, agent)
    return agent


def train(
    rules: Rules, settings: TrainSection, seed: int, folder: Path, progress: bool, others: Workers | None = None
) -> tuple[Agent, dict[str, Any]]:
    """Train, or go on training, and save the agent in the run's folder. `torchrun` started any `others`."""
    with progress_bar("Training", progress) as update, own_torch(settings.threads):
        job, algorithm = TrainingJob(rules, settings, seed, folder, update), algorithm_of(settings)
        agent = _lead(job, others) if is_learner(algorithm) else _own_function(job, algorithm)
    try:
        save(agent, folder / "agent")
    except ValueError as error:
        if is_learner(algorithm) and isinstance(agent, NetworkAgent | TabularAgent):
            raise
        _log.warning("The agent plays on, but is not saved. %s", error)
    attack = {"attack": settings.evaluation.attack} if settings.evaluation.attack else {}
    return agent, {"algorithm": settings.algorithm, "decisions": job._reported} | attack
