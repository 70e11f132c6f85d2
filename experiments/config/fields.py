"""The kinds of value that sections of a config share."""

import functools
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from omaha_env.game import check_bet_sizes
from omaha_env.plumbing import one_of, whole


def count(least: int, most: int) -> tuple[Any, ...]:
    return Field(ge=least, le=most), BeforeValidator(functools.partial(whole, name="It", least=least, most=most))


def not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"It must be a number, not {value}.")
    return value


def as_list(value: Any) -> Any:
    """`rules` and `rules, equity` mean what `[rules]` and `[rules, equity]` do."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return [value] if isinstance(value, int | float) else value


def read_bet_sizes(value: Any) -> list[float] | str:
    sizes = check_bet_sizes(value if isinstance(value, str) else as_list(value))
    return sizes if isinstance(sizes, str) else list(sizes)


def choice(*choices: str) -> BeforeValidator:
    return BeforeValidator(functools.partial(one_of, choices=choices, name="It"))


Number = Annotated[float, BeforeValidator(not_a_flag)]
Decisions = Annotated[int, *count(1, 10**12)]
Hands = Annotated[int, *count(1, 10**12)]
Seed = Annotated[int, *count(0, 2**128 - 1)]
Agents = Annotated[list[str], BeforeValidator(as_list)]
Widths = Annotated[list[Annotated[int, *count(1, 8192)]], BeforeValidator(as_list), Field(max_length=16)]
Threads = Annotated[int, *count(1, 256)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)
