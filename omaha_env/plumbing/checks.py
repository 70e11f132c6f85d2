"""Turns what users pass into what the engine may trust, or says what is wrong with it."""

import difflib
import hashlib
import operator
import re
import reprlib
import secrets
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

_LARGEST = np.iinfo(np.int64).max


def brief(value: object) -> str:
    """A value for a message: short, and with control characters escaped."""
    shorten = reprlib.Repr()
    shorten.maxstring = shorten.maxother = 80
    return shorten.repr(value.item() if isinstance(value, np.generic) else value)


def suggest(word: object, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, and all of them."""
    choices = list(choices)
    near = difflib.get_close_matches(str(word)[:100].lower(), choices, n=1)
    return (f"Did you mean {near[0]!r}? " if near else "") + f"The choices are: {', '.join(choices)}."


def one_of(word: object, choices: Iterable[str], name: str) -> str:
    """The choice that a word means, whatever its case and separators: `Pot Limit` is `pot-limit`."""
    if isinstance(word, str) and isinstance(choices, tuple) and word in choices:
        return choices[choices.index(word)]
    by_letters = {re.sub(r"[\s_/-]", "", choice): choice for choice in choices}
    letters = re.sub(r"[\s_/-]", "", word.lower()) if isinstance(word, str) else ""
    if letters not in by_letters:
        raise ValueError(f"{name} cannot be {brief(word)}. {suggest(word, by_letters.values())}")
    return by_letters[letters]


class _Dotted(float):
    """A number such as 20.000, which in much of the world is twenty thousand."""


def typed_number(text: str) -> float:
    """As `float`, but `whole` will refuse one whose full stop may be meant to group its digits."""
    return (_Dotted if re.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}", text.strip()) else float)(text)


def _why_not_whole(value: Any, least: int, most: int) -> str:
    if isinstance(value, _Dotted):
        return f"cannot be {value:.3f}, which could mean {value:g} or {1000 * value:.0f}: write one of those"
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?\d{1,40}\s*", value):
        return f"must be a number, not the text {brief(value)}: drop the quotes"
    if isinstance(value, str) and re.fullmatch(r"\d{1,3}(?:[., ']\d{3}){1,12}", value):
        return f"cannot be {brief(value)}: write its digits alone, as in {re.sub(r'[^0-9]', '', value)}"
    boundless = most > _LARGEST and not (isinstance(value, int | float) and value > most)
    return f"must be a whole number from {least:,} {'up' if boundless else f'to {most:,}'}, not {brief(value)}"


def whole(value: Any, name: str, least: int, most: int) -> int:
    """A whole number within bounds. `1e6` is one; `True` and `2.5` are not."""
    if type(value) is int and least <= value <= most:
        return value
    if isinstance(value, float | np.floating) and float(value).is_integer() and not isinstance(value, _Dotted):
        value = int(value)
    try:
        number = None if isinstance(value, bool | np.bool_) else operator.index(value)
    except TypeError:
        number = None
    if number is None or not least <= number <= most:
        raise ValueError(f"{name} {_why_not_whole(value, least, most)}.")
    return number


def flag(value: object, name: str) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be true or false, not {brief(value)}.")
    return bool(value)


def integers(values: Any, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """An integer array, which may share memory with `values`."""
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{name} must be an array of integers, not {brief(values)}.") from error
    if array.size and array.dtype.kind not in "iu":
        raise ValueError(f"{name} must be integers, not {array.dtype} values such as {brief(array.flat[0])}.")
    if shape is not None and array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}.")
    if array.dtype == np.uint64 and array.size and array.max() > _LARGEST:  # would wrap round to FOLD or CALL
        raise ValueError(f"{name} cannot be as large as {array.max()}.")
    return array


def own_integers(values: Any, name: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    """A private copy, in the one form that kernels are compiled for."""
    return integers(values, name, shape).astype(np.int64, order="C")


def row_numbers(rows: Any, count: int) -> np.ndarray:
    """Row numbers from a list of them or from a flag for each row."""
    if getattr(rows, "dtype", None) == np.bool_ and rows.shape == (count,):
        return np.flatnonzero(rows)
    numbers = own_integers(rows, "rows")
    if numbers.ndim != 1:
        raise ValueError(f"rows must be a list of table numbers, not an array of the shape {numbers.shape}.")
    outside = numbers[(numbers < 0) | (numbers >= count)]
    if outside.size:
        raise ValueError(f"There is no table {outside[0]}: rows must be from 0 to {count - 1}.")
    return numbers


def shares_of(weights: Sequence[float] | None, count: int, what: str) -> np.ndarray:
    """Weights that add up to one; equal ones for None."""
    chances = np.ones(count) if weights is None else np.asarray(weights, float)
    if chances.shape != (count,) or not np.isfinite(chances).all() or chances.min() < 0 or not chances.any():
        raise ValueError(f"weights must give each of the {count} {what} a number from 0 up, not {brief(weights)}.")
    return chances / chances.sum()


def seed_key(seed: int | None, purpose: str = "deals") -> int:
    """64 bits for one use of a seed, from which neither the seed nor its other uses follow. None gives fresh ones."""
    number = secrets.randbits(128) if seed is None else whole(seed, "seed", 0, 2**128 - 1)
    return int.from_bytes(hashlib.sha256(f"{purpose} {number}".encode()).digest()[:8], "little")
