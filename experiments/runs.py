"""Runs a config."""

import hashlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from omaha_env.plumbing import whole
from omaha_experiments.config.checking import check
from omaha_experiments.config.files import ConfigSource, Overrides, find_config, read_draft
from omaha_experiments.run_folder import CONFIG, VERSIONS
from omaha_experiments.stages import run_stages
from omaha_experiments.studies.study import run_on_cluster, run_study
from omaha_experiments.workers import MAX_WORKERS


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


def run(
    config: ConfigSource,
    out: str | os.PathLike[str] | None = None,
    overrides: Overrides = (),
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> dict[str, Any]:
    """Run a config, given as a path, a shipped name or a dictionary, or go on with it if `out` holds it unfinished.

    `overrides` are `"key=value"` texts or a dictionary. Returns what `results.json` holds, and the `folder`.
    """
    overrides = (
        [overrides] if isinstance(overrides, str) else overrides if isinstance(overrides, Mapping) else list(overrides)
    )
    draft = read_draft(config, overrides)
    workers = None if workers is None else whole(workers, "workers", 1, MAX_WORKERS)
    folder = default_folder(config, overrides) if out is None else Path(out).expanduser()
    if draft.validate().study:
        results = run_study(draft, folder, workers, scheduler, progress)
    else:
        checked = check(draft, here=scheduler is None, resuming=any(folder.glob("checkpoints/*.safetensors")))
        if scheduler is not None and (checked.train or checked.exploit):
            results = run_on_cluster(checked, folder, scheduler)
        else:
            results = run_stages(checked, folder, workers, scheduler, progress)
    return results | {"folder": str(folder)}
