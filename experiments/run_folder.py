"""The folder that a run or study writes to. It is never shared, and never taken from another run."""

import contextlib
import errno
import json
import logging
import platform
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import filelock

from omaha_env.plumbing import PARTIAL, read_small, write_whole
from omaha_experiments.config.schema import Config
from omaha_experiments.config.train import TrainSection
from omaha_experiments.config.yaml_data import write_yaml
from omaha_experiments.tournaments.director import FORMAT

CONFIG, RESULTS, VERSIONS, LOCK = "config.yaml", "results.json", "versions.json", ".lock"
BUDGETS = ("train.decisions", "train.minutes")
ATTACKER = "attacker"  # the best response that the exploit stage trains
_PACKAGES = ("omaha-hilo", "numpy", "numba", "torch", "stable-baselines3", "sb3-contrib", "gymnasium", "scipy")
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)
_log = logging.getLogger(__name__)
_MAX_RESULTS = 1 << 28


def differences(stored: Any, wanted: Any, key: str = "") -> list[str]:
    if isinstance(stored, dict) and isinstance(wanted, dict):
        names = dict.fromkeys([*stored, *wanted])
        return [found for name in names for found in differences(stored.get(name), wanted.get(name), f"{key}.{name}")]
    return [] if stored == wanted else [key.lstrip(".")]


def started_with(folder: Path) -> Config | None:
    """The run's settings. config.yaml proves nothing: a user may have written it, or edited it since."""
    started = read_json(folder / VERSIONS).get("started_with") if (folder / VERSIONS).is_file() else None
    if started is None:
        return None
    if started.get("train"):  # a key that came later has the plain default, which does what was done before it
        plain = TrainSection().to_data()
        started = started | {"train": plain | started["train"]}
    return Config(**started)


def is_unused(folder: Path) -> bool:
    return not folder.exists() or all(path.name == LOCK or path.suffix == PARTIAL for path in folder.iterdir())


def _refuse_strangers(folder: Path, config: Config) -> None:
    advice = "Choose another folder with --out, or remove this one."
    if (started := started_with(folder)) is not None:
        if changed := differences(started.to_data(), config.to_data()):
            if started.study and all(key.startswith(("study.", *BUDGETS)) for key in changed):
                advice += " To add seeds, arms or budget to this study, add --extend."
            elif {*BUDGETS} & set(changed):
                advice += " To train it for longer, add --extend."
            raise ValueError(f"{folder} holds a different run: it differs in {', '.join(changed)}. {advice}")
    elif not is_unused(folder):
        raise ValueError(f"{folder} is not empty, and is not a run's folder. Choose another folder with --out.")


def _note_versions(folder: Path, config: Config, origin: dict[str, Any] | None) -> None:
    """One entry for each set of versions that has worked on the run."""
    path = folder / VERSIONS
    noted = read_json(path) or {"format": FORMAT, "used": [], "started_with": config.to_data(), "origin": origin}
    used = noted.get("used", [])
    versions = {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    versions |= {package: metadata.version(package) for package in _PACKAGES}
    if versions not in used:
        write_json(path, {"started_with": config.to_data()} | noted | {"used": [*used, versions]})


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    # The system releases it however the process ends. A soft lock would outlive a job that is killed.
    lock = filelock.FileLock(folder / LOCK, fallback_to_soft=False)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        raise ValueError(f"Another process is using {folder}. Wait for it, or choose another folder.") from None
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        _log.warning("The file system of %s has no locks, so take care that no other run uses that folder.", folder)
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def claim(
    folder: Path, config: Config, origin: dict[str, Any] | None = None, data: dict[str, Any] | None = None
) -> Iterator[None]:
    """Hold a folder that is new, or that holds this same run.

    `origin` says where its settings came from, and `data` is what its config.yaml holds, if not all of them.
    """
    _refuse_strangers(folder, config)
    with locked(folder):
        _refuse_strangers(folder, config)
        _note_versions(folder, config, origin)
        if not (folder / CONFIG).exists():
            write_whole(folder / CONFIG, write_yaml(data or config.to_data()))
        yield


def change_config(folder: Path, config: Config, data: dict[str, Any] | None = None) -> None:
    """From now on the folder, which must be claimed, holds this run."""
    write_whole(folder / CONFIG, write_yaml(data or config.to_data()))
    write_json(folder / VERSIONS, read_json(folder / VERSIONS) | {"started_with": config.to_data()})


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_whole(path, json.dumps(data, indent=1, allow_nan=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    """One of our own files; empty if there is none yet."""
    if not path.exists():
        return {}
    try:
        data = json.loads(read_small(path, _MAX_RESULTS))
        newer = data["format"] > FORMAT
    except (json.JSONDecodeError, KeyError, TypeError):
        raise ValueError(f"{path} is damaged, or is not one of ours. Move it away, or choose another folder.") from None
    if newer:
        raise ValueError(f"{path} has the format {data['format']}, and this release reads {FORMAT}: upgrade.")
    return data
