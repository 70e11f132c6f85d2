"""Whether agent folders may run their authors' code."""

import contextlib
import os
from collections.abc import Iterator

from omaha_env.plumbing import flag

_TRUST = "OMAHA_TRUST_CODE"  # in the environment, so that it reaches workers and the processes of a study


class NotTrusted(ValueError):
    """An agent folder needs its author's code, and nobody has said to trust it."""


def is_trusted(trust_code: bool) -> bool:
    return flag(trust_code, "trust_code") or os.environ.get(_TRUST) == "1"


@contextlib.contextmanager
def trusted_code(trust: bool = True) -> Iterator[None]:
    """Inside it every `load` trusts code, as when `tournament` or `run` opens the folders that it is given."""
    before = os.environ.get(_TRUST, "")
    os.environ[_TRUST] = "1" if flag(trust, "trust_code") else before
    try:
        yield
    finally:
        os.environ[_TRUST] = before
