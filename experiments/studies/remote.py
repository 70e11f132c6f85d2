"""Runs on a Dask worker. Files travel with the task and its result, so no disk is shared."""

import tempfile
import time
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from omaha_agents import load
from omaha_env.game import has_memory
from omaha_env.plumbing import PARTIAL, write_whole
from omaha_experiments.config.algorithms import ALGORITHMS, LATEST, PAST
from omaha_experiments.config.schema import Config
from omaha_experiments.run_folder import LOCK, RESULTS, VERSIONS
from omaha_experiments.studies.child import run_in_child

Files = dict[str, bytes]


class Returned(NamedTuple):
    error: str | None
    log: str
    files: Files
    paused: bool


def pack(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != LOCK and path.suffix != PARTIAL)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def unpack(files: Files, folder: Path) -> None:
    """What marks the run comes first and the results last, so a folder never looks more finished than it is."""
    for name in sorted(files, key=lambda name: (name == RESULTS, name != VERSIONS)):
        parts = PurePosixPath(name).parts
        if ".." in parts or PurePosixPath(name).is_absolute():
            raise ValueError(f"A worker sent back the file {name!r}, which lies outside the run's folder.")
        folder.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
        write_whole(folder.joinpath(*parts), files[name])
    for path in [*folder.glob("checkpoints/*.safetensors"), *folder.glob("tensorboard/*")]:
        if path.relative_to(folder).as_posix() not in files:
            path.unlink()


def _resumes_exactly(config: Config) -> bool:
    """A checkpoint holds neither DQN's replay buffer nor what opponents remember."""
    if config.train is None or config.train.algorithm not in set(ALGORITHMS) - {"dqn"}:
        return False
    return not any(has_memory(load(name)) for name in config.train.opponents if name not in (LATEST, PAST))


def run_remotely(task: tuple[dict[str, Any], str, Files, float]) -> Returned:
    """Go on with a run. After `stint` seconds of training it is paused and sent back, to be kept and sent again."""
    settings, name, files, stint = task
    config = Config(**settings)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        unpack(files, folder)
        start, paused, may_pause = time.monotonic(), False, _resumes_exactly(config)

        def keep_going() -> bool:
            nonlocal paused
            saved = any(f"checkpoints/{path.name}" not in files for path in folder.glob("checkpoints/*.safetensors"))
            paused = may_pause and saved and time.monotonic() - start > stint and not (folder / RESULTS).exists()
            return not paused

        error, log = run_in_child(config, folder, keep_going)
        return Returned(None if paused else error, log, pack(folder), paused)
