"""Runs a config."""

import contextlib
import hashlib
import logging
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omaha_env.plumbing import whole
from omaha_experiments import resuming
from omaha_experiments.config.checking import check
from omaha_experiments.config.draft import Draft
from omaha_experiments.config.files import ConfigSource, Overrides, find_config, read_draft
from omaha_experiments.run_folder import CONFIG, VERSIONS, started_with
from omaha_experiments.stages import run_stages
from omaha_experiments.studies.study import run_on_cluster, run_study
from omaha_experiments.workers import MAX_WORKERS, torchrun_size

_log = logging.getLogger(__name__)


def default_folder(config: ConfigSource, overrides: Overrides) -> Path:
    """`runs/` and the config's name, with the overrides, so that the same command finds the same folder."""
    typed = (
        [f"{key}={value}" for key, value in overrides.items()] if isinstance(overrides, Mapping) else list(overrides)
    )
    if isinstance(config, Mapping):
        name, typed = "run", [*typed, repr(dict(config)) + " " * 40]
    else:
        path = find_config(config, Path())
        if path.name == CONFIG and (path.parent / VERSIONS).exists() and not typed and Path(config).is_dir():
            return path.parent
        name = f"{path.resolve().parent.name}-again" if path.name == CONFIG else path.stem
    suffix = "-".join(sorted(typed))
    if not re.fullmatch(r"[\w.=-]{0,40}", suffix):
        suffix = hashlib.sha256(suffix.encode()).hexdigest()[:8]
    return Path("runs", f"{name}-{suffix.replace('=', '-')}" if suffix else name)


def _say_if_afresh(config: ConfigSource, folder: Path, overridden: bool) -> None:
    if isinstance(config, Mapping) or (folder / VERSIONS).exists():
        return
    source = find_config(config, Path()).parent
    if (
        (overridden or Path(config).is_dir())
        and find_config(config, Path()).name == CONFIG
        and any(source.glob("checkpoints/*.safetensors"))
    ):
        _log.warning(
            "This is a new run in %s, which starts from nothing. To train on from %s, add --extend.", folder, source
        )


def _for_torchrun(draft: Draft, scheduler: str | None) -> Draft:
    if (size := torchrun_size()) == 1:
        return draft
    config = draft.validate()
    if config.train is None or config.study or scheduler:
        raise ValueError("torchrun is for a single run that trains, with no study and no scheduler.")
    if config.train.workers not in (1, size) and "train.workers" in resuming.origin_of(draft)["given"]:
        raise ValueError(f"train.workers is {config.train.workers}, but torchrun started {size} processes.")
    return draft.update({"train.workers": size}, "torchrun", Path())


def run(
    config: ConfigSource,
    out: str | os.PathLike[str] | None = None,
    overrides: Overrides = (),
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    extend: bool = False,
) -> dict[str, Any]:
    """Run a config, given as a path, a shipped name or a dictionary, or go on with it if `out` holds it unfinished.

    `overrides` are `"key=value"` texts or a dictionary. With `extend` they give the run that is there a larger budget,
    or the study more seeds, arms or budget.

    Returns what `results.json` holds, and the `folder`; under `torchrun`, workers but the first get only their `rank`.
    """
    overrides = (
        [overrides] if isinstance(overrides, str) else overrides if isinstance(overrides, Mapping) else list(overrides)
    )
    workers = None if workers is None else whole(workers, "workers", 1, MAX_WORKERS)
    with contextlib.ExitStack() as stack:
        others = None
        if torchrun_size() > 1:
            from omaha_experiments.training import launching, trainer  # torch is slow to import

            others = stack.enter_context(launching.from_torchrun())
            if others.rank:
                trainer.assist(others)
                return {"rank": others.rank}
        draft = _for_torchrun(resuming.with_origin(read_draft(config, overrides)), scheduler)
        folder = default_folder(config, () if extend else overrides) if out is None else Path(out).expanduser()
        if extend and started_with(folder) is None:
            raise ValueError(
                f"--extend goes on in the folder of a run or a study, and {folder} holds none. "
                "Name that folder, as in: omaha run FOLDER --extend train.decisions=2e7"
            )
        if not extend:
            _say_if_afresh(config, folder, bool(overrides))
        origin, draft = resuming.origin_of(draft), resuming.as_begun(draft, folder)
        if draft.validate().study:
            return run_study(draft, folder, workers, scheduler, progress, origin, extend) | {"folder": str(folder)}
        checked = check(draft, here=scheduler is None, resuming=any(folder.glob("checkpoints/*.safetensors")))
        if extend:
            resuming.extend(folder, checked)
        else:
            resuming.take_in_entrants(folder, checked)
        if scheduler is not None and (checked.train or checked.exploit):
            results = run_on_cluster(checked, folder, scheduler, origin)
        else:
            results = run_stages(checked, folder, workers, scheduler, progress, origin, others)
    return results | {"folder": str(folder)}
