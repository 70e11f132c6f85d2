"""Checks all that a config names, so that no mistake comes to light after hours of training."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path

from omaha_agents import load
from omaha_env import Rules
from omaha_env.encodings import encoder_for
from omaha_env.game import check_copyable
from omaha_env.plumbing import names_code
from omaha_experiments.attacks.choosing import choose_attacks
from omaha_experiments.config.algorithms import ALGORITHMS, LATEST, PAST, SB3
from omaha_experiments.config.draft import Draft
from omaha_experiments.config.schema import Config, TournamentSection
from omaha_experiments.config.train import TrainSection
from omaha_experiments.entrants import MAX_ENTRANTS, check_can_play, load_entrants
from omaha_experiments.tournaments.roster import Roster
from omaha_experiments.tournaments.settings import Settings

_log = logging.getLogger(__name__)
_STAND_IN = "call"  # for the agent that is still to be trained


@contextlib.contextmanager
def _about(draft: Draft, *key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{draft.where(*key)}: {error}") from error


def _check_algorithm(train: TrainSection) -> bool:
    """Returns whether it is a `Learner`, and not a training function."""
    from omaha_experiments.training.trainer import algorithm_of, is_learner

    if train.algorithm in SB3:  # which takes seconds to import
        return True
    if not callable(algorithm := algorithm_of(train)):
        raise ValueError(f"{train.algorithm} must name a Learner or a function, as in file.py:Mine or file.py:train.")
    if not is_learner(algorithm):
        if train.minutes is not None or train.workers > 1:
            raise ValueError(
                "A training function keeps to `decisions` in one process. Leave out train.minutes and train.workers, "
                "or write a Learner."
            )
        return False
    if missing := sorted(algorithm.__abstractmethods__):
        raise ValueError(f"{train.algorithm} must define {' and '.join(missing)}.")
    if train.workers > 1 and not algorithm.parallel:
        raise ValueError(f"{train.algorithm} does not say `parallel = True`, so it takes only train.workers: 1.")
    return True


def _check_train(draft: Draft, train: TrainSection, rules: Rules, here: bool, resuming: bool, in_study: bool) -> None:
    from omaha_experiments.training.head_start import check_start  # torch is slow to import
    from omaha_experiments.training.networks import check_device, check_network
    from omaha_experiments.training.trainer import algorithm_of

    with _about(draft, "train", "opponents"):
        check_can_play(
            {name: check_copyable(load(name)) for name in train.opponents if name not in (LATEST, PAST)}, rules
        )
    with _about(draft, "train", "evaluation", "opponents"):
        check_can_play(load_entrants(train.evaluation.opponents), rules)
    with _about(draft, "train", "evaluation", "attack"):
        if train.evaluation.attack is not None:
            choose_attacks([train.evaluation.attack], load(_STAND_IN), rules)
    with _about(draft, "train", "algorithm"):
        if (is_learner := _check_algorithm(train)) and train.algorithm not in SB3:
            algorithm_of(train).check(rules, train)
    with _about(draft, "train", "encoding"):
        own = callable(encoder_for(train.find_encoding(), rules).encoding)
        if own and not names_code(train.encoding) and (in_study or not here or train.workers > 1):
            raise ValueError(f"{train.encoding} is registered only in this process. Name it as file.py:function.")
    with _about(draft, "train", "network"):
        if is_learner and (isinstance(train.network, str) or own):
            check_network(rules, train)
        elif train.encoding in ("tokens", "tokens-canonical") and train.algorithm in ALGORITHMS:
            _log.warning(
                "Plain layers learn next to nothing from tokens: set train.network to transformer, with regularised-pg."
            )
    with _about(draft, "train", "start"):
        if train.start is not None and is_learner and not resuming:
            check_start(rules, train)
    with _about(draft, "train", "device"):
        if here:
            check_device(train.device)


def _with_start(draft: Draft) -> Draft:
    """The start supplies the network, encoding and bet sizes that are left unset."""
    config = draft.validate()
    if not config.train or config.train.start is None:
        return draft
    with _about(draft, "train", "algorithm"):
        if not _check_algorithm(config.train):
            return draft
    from omaha_experiments.training.head_start import settings_of_start

    given = [key.split(".")[1] for key in draft.sources() if key.startswith("train.")]
    with _about(draft, "train", "start"):
        supplied = settings_of_start(config.rules.build(), config.train, given)
    return draft.update({"train": supplied}, draft.where("train", "start"), Path())


def _check_snapshots(train: TrainSection, others: int) -> None:
    snapshots = -(-train.decisions // max(train.snapshot_every, train.workers * train.tables * train.rollout))
    if train.minutes is None and snapshots + others > MAX_ENTRANTS:
        least = -(-train.decisions // max(MAX_ENTRANTS - others, 1))
        raise ValueError(
            f"Training would leave {snapshots:,} snapshots, and a tournament takes {MAX_ENTRANTS} agents in all. "
            f"Set train.snapshot_every to {least:,} or more."
        )


def _check_tournament(
    draft: Draft, tournament: TournamentSection, rules: Rules, train: TrainSection | None, resuming: bool
) -> None:
    entered, trained = {}, train is not None
    for name in ("agents", "field"):
        with (
            _about(draft, "tournament", name),
            Roster(getattr(tournament, name), None, tournament.time_limit) as roster,
        ):
            roster.admit(rules)
            entered[name] = len(roster.ranked) + len(roster.failures)
    with _about(draft, "tournament"):
        Settings(rules, 0, tournament.hands, tournament.freezeouts, tournament.precision)
        if entered["agents"] + trained + tournament.snapshots < (1 if entered["field"] else 2):
            raise ValueError("It needs at least two agents, or one and a field.")
    with _about(draft, "tournament", "snapshots"):
        if train and tournament.snapshots and not resuming:
            _check_snapshots(train, entered["agents"] + 1)


def check(draft: Draft, here: bool = True, resuming: bool = False, in_study: bool = False) -> Config:
    """The config, if it can be run; `here`, on this machine. A run that is `resuming` no longer needs its start."""
    draft = draft if resuming else _with_start(draft)
    config = draft.validate()
    rules = config.rules.build()
    if config.train:
        _check_train(draft, config.train, rules, here, resuming, in_study)
    if config.tournament:
        _check_tournament(draft, config.tournament, rules, config.train, resuming)
    if config.exploit:
        with _about(draft, "exploit"):
            targets = load_entrants([config.exploit.agent or _STAND_IN])
            check_can_play(targets, rules)
            for target in targets.values():
                choose_attacks(config.exploit.methods, target, rules, config.exploit.bet_sizes)
    return config
