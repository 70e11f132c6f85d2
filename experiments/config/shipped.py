"""The configs that come with the package."""

from importlib import resources
from pathlib import Path


def shipped() -> dict[str, Path]:
    folder = Path(str(resources.files("omaha_experiments.configs")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}
