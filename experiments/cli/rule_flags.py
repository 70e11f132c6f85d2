"""The fields of `Rules` as command-line flags."""

import dataclasses
import functools
import inspect
import re
from collections.abc import Callable
from typing import Annotated, Any

import typer

from omaha_env import Rules
from omaha_env.plumbing import brief, typed_number, whole


def _flag(rule: dataclasses.Field[Any]) -> tuple[type, str]:
    """Whatever may be more than a number, or may be set to none, is typed as text."""
    kind = (
        bool
        if rule.type is bool
        else int
        if rule.type is int or (rule.type, rule.default) == (int | None, None)
        else str
    )
    usual = "/".join(map(str, rule.default)) if isinstance(rule.default, tuple) else rule.default
    return kind, rule.metadata["description"] + (f" The default is {usual}." if usual else "")


_FLAGS: dict[str, tuple[type, str]] = {
    **{rule.name: _flag(rule) for rule in dataclasses.fields(Rules)},
    "session_hands": (int, "Hands in a cash session."),
    "schedule": (str, "A freezeout's levels as hands/small/big/ante, such as 20/5/10/0,20/10/20/0."),
    "prizes": (str, "A freezeout's prizes by place, such as 50,30,20."),
}


def _count(text: str) -> int:
    try:
        return whole(typed_number(text), "It", 1, 10**12)
    except ValueError as error:
        usual = f"{brief(text)} is not a whole number above 0, such as 50000 or 1e6."
        raise typer.BadParameter(str(error) if "could mean" in str(error) else usual) from None


def count_flag(text: str) -> Any:
    """A flag that takes 1e6 and 1_000_000 as well."""
    return typer.Option(help=text, parser=_count, metavar="N", show_default=False)


def _numbers(text: str, separator: str, flag: str) -> list[float]:
    try:
        return [typed_number(part) for part in re.split(separator, text.strip())]
    except ValueError:
        raise ValueError(f"--{flag} cannot be {brief(text)}. {_FLAGS[flag][1]}") from None


def _fields(flags: dict[str, Any]) -> dict[str, Any]:
    """Arguments for `Rules` from the flags that were given."""
    session: dict[str, Any] = {}
    if "session_hands" in flags:
        session |= {"kind": "cash", "hands": flags.pop("session_hands")}
    if "schedule" in flags:
        levels = [_numbers(level, "/", "schedule") for level in flags.pop("schedule").split(",")]
        session |= {"kind": "freezeout", "schedule": levels}
    if "prizes" in flags:
        session |= {"kind": "freezeout", "prizes": _numbers(flags.pop("prizes"), r"\s*[,/ ]\s*", "prizes")}
    if "session" in flags:
        session["kind"] = flags["session"]
    if session:
        flags["session"] = None if list(session) == ["kind"] and session["kind"].lower() == "none" else session
    if "cap" in flags:
        flags["cap"] = None if flags["cap"].lower() == "none" else _numbers(flags["cap"], "\0", "cap")[0]
    return flags | {name: None for name in ("board", "deck") if flags.get(name, "").lower() == "none"}


def with_rule_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `rule_fields` parameter by the flags. It receives those given, as arguments for `Rules`.

    A flag that the command has itself keeps its own meaning.
    """
    parameters = [p for p in inspect.signature(command).parameters.values() if p.name != "rule_fields"]
    flags = {name: flag for name, flag in _FLAGS.items() if name not in inspect.signature(command).parameters}
    for name, (kind, text) in flags.items():
        hint: Any = Annotated[kind | None, typer.Option(help=text, rich_help_panel="Rules", show_default=False)]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=hint))

    @functools.wraps(command)
    def with_flags(**arguments: Any) -> None:
        given = {name: value for name in flags if (value := arguments.pop(name)) is not None}
        command(rule_fields=_fields(given), **arguments)

    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags
