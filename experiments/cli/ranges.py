"""Ranges on the command line."""

from pathlib import Path

from omaha_env.plumbing import read_small

_LARGEST_FILE = 1_000_000  # bytes


def range_text(argument: str) -> str:
    """A name that ends in .txt is a file that holds the range."""
    is_file = argument.strip().lower().endswith(".txt")
    return read_small(Path(argument.strip()).expanduser(), _LARGEST_FILE) if is_file else argument
