"""Checks all that a config names, so that no mistake comes to light after hours of training."""

import contextlib
from collections.abc import Iterator

from omaha_agents import load
from omaha_env import Rules
from omaha_env.encodings import encoder_for
from omaha_env.plumbing import import_named, names_code
from omaha_experiments.attacks.exploit import usable_methods
from omaha_experiments.config.draft import Draft
from omaha_experiments.config.schema import ALGORITHMS, LATEST, PAST, Config, TournamentSection, TrainSection
from omaha_experiments.entrants import check_can_play, load_entrants
from omaha_experiments.tournaments.director import check_length


@contextlib.contextmanager
def _about(draft: Draft, *key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{draft.where(*key)}: {error}") from error


def _check_device(device: str) -> None:
    import torch

    kind, _, number = device.partition(":")
    if not (torch.backends.mps.is_available() if kind == "mps" else int(number or 0) < torch.cuda.device_count()):
        raise ValueError(f"Torch finds no {device} device on this machine. Set train.device to cpu.")


def _check_train(
    draft: Draft, train: TrainSection, rules: Rules, here: bool, resuming: bool, in_this_process: bool
) -> None:
    with _about(draft, "train", "opponents"):
        check_can_play({name: load(name) for name in train.opponents if name not in (LATEST, PAST)}, rules)
    with _about(draft, "train", "evaluation", "opponents"):
        check_can_play(load_entrants(train.evaluation.opponents), rules)
    with _about(draft, "train", "algorithm"):
        if train.algorithm not in ALGORITHMS and not callable(import_named(train.algorithm)[1]):
            raise ValueError(f"{train.algorithm} must name a function, as in my_package:train or file.py:train.")
    with _about(draft, "train", "encoding"):
        own = callable(encoder_for(train.find_encoding(), rules).encoding)
        if own and not names_code(train.encoding) and not in_this_process:
            raise ValueError(f"{train.encoding} is registered only in this process. Name it as file.py:function.")
    with _about(draft, "train", "start"):
        if train.start is not None and train.algorithm in ALGORITHMS and not resuming:
            from omaha_experiments.training.head_start import starting_layers  # torch is slow to import

            starting_layers(rules, train)
    with _about(draft, "train", "device"):
        if here and train.device != "cpu":
            _check_device(train.device)


def _check_tournament(draft: Draft, tournament: TournamentSection, rules: Rules, trained: bool) -> None:
    entered = {}
    for name in ("agents", "field"):
        with _about(draft, "tournament", name):
            entered[name] = load_entrants(getattr(tournament, name), broken={})
            check_can_play(entered[name], rules)
    with _about(draft, "tournament"):
        check_length(rules, tournament.hands, tournament.freezeouts, tournament.precision)
        if len(entered["agents"]) + trained + tournament.snapshots < (1 if entered["field"] else 2):
            raise ValueError("It needs at least two agents, or one and a field.")


def check(draft: Draft, here: bool = True, resuming: bool = False, in_study: bool = False) -> Config:
    """The config, if it can be run; `here`, on this machine. A run that is `resuming` no longer needs its start."""
    config = draft.validate()
    rules = config.rules.build()
    if config.train:
        _check_train(draft, config.train, rules, here, resuming, in_this_process=here and not in_study)
    if config.tournament:
        _check_tournament(draft, config.tournament, rules, trained=config.train is not None)
    if config.exploit:
        with _about(draft, "exploit"):
            target = load(config.exploit.agent or "call")  # which stands in for the agent still to be trained
            check_can_play({str(config.exploit.agent): target}, rules)
            usable_methods(config.exploit.methods, target, rules)
    return config
