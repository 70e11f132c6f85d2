"""The person at the keyboard."""

import re
import sys
import unicodedata
from collections.abc import Callable, Mapping

import numpy as np

from omaha_env import CALL, FOLD, Actions, View, evaluate, format_cards
from omaha_env.plumbing import brief

__all__ = ["Human", "Quit", "read_move"]

Commands = Mapping[str, tuple[str, Callable[[View], str]]]
HELP = """\
  f, fold                  give the hand up
  c, check, call           check if that is free, or call
  60, r 60, raise to 60    bet or raise to 60 chips in all for this round
  raise by 40              the bet to match, and 40 more
  r, raise, bet            raise, where there is only one size
  min, half, pot, max      the smallest raise, half the pot, the pot, the most
  a, all-in                all your chips
  q, quit                  leave the table"""

_QUITS = ("q", "quit", "exit")
_HELPS = ("h", "help", "?")
_SIZES = {"min": 2, "half": 3, "half pot": 3, "1/2": 3, "1/2 pot": 3, "p": 4, "pot": 4, "max": 5}  # default actions
_RAISE = re.compile(r"(?:(?:re ?)?raise|bet|[rb])? ?(?P<how>to|by)? ?(?P<size>.*)")
_CALL = re.compile(r"(?:c|call) ?(?P<size>\$?\d.*)?")
_CHIPS = re.compile(r"\$?(\d{1,3}(?:,\d{3}){1,6}|\d{1,20})(?:\.0+)?(?: ?chips?)?", re.ASCII)


class Quit(Exception):
    """The person has left the table, or the input has ended."""


class Human:
    """Asks for each move, and again until it is legal. `say` shows a message.

    `commands` are more words that may be typed: each has a line of help, and a function from the view to its answer.
    """

    def __init__(self, say: Callable[[str], None] = print, commands: Commands | None = None) -> None:
        self.say, self._commands = say, commands or {}

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        return np.array([self._decide(view[row]) for row in range(len(view))], np.int64)

    def _decide(self, view: View) -> int:
        board = format_cards(card for card in view.board[0] if card >= 0)
        hole = format_cards(sorted(view.hole[0], reverse=True))
        self.say(f"You hold {hole}" + f" on [{board}]" * bool(board) + f". The pot is {view.pot[0]:,}.")
        if board:
            self.say(_made_hand(view))
        while True:
            self.say(_choices(view))
            typed = self.ask("> ")
            if _tidy(typed) in _HELPS:
                self.say("\n".join([HELP, *(f"  {word:<25}{words}" for word, (words, _) in self._commands.items())]))
            elif _tidy(typed) in self._commands:
                self.say(self._commands[_tidy(typed)][1](view))
            elif typed.strip():
                try:
                    return read_move(typed, view)
                except ValueError as error:
                    self.say(str(error))

    def ask(self, prompt: str) -> str:
        """A line from the keyboard. Raises `Quit` if it says so, or if there are no more."""
        try:
            if sys.stdin is None:
                raise EOFError
            typed = input(prompt)
        except EOFError:
            self.say("")
            raise Quit from None
        if not sys.stdin.isatty():  # nothing echoed the answer, or ended the line
            self.say(_ascii(typed.strip()[:80]))
        if _tidy(typed) in _QUITS:
            raise Quit
        return typed


def read_move(typed: str, view: View) -> int:
    """The legal move that a person means in a view of one row, or a ValueError that says why there is none.

    >>> from omaha_env import Hand, Rules
    >>> [read_move(typed, Hand(Rules(), seed=0).view()) for typed in ("Raise to 25", "pot", "c")]
    [25, 30, -1]
    """
    words, price = _tidy(typed), int(view.to_call[0])
    if words in ("f", "fold"):
        if not view.can_fold[0]:
            raise ValueError("You cannot fold when a check is free.")
        return FOLD
    if words in ("k", "x", "check"):
        if price:
            raise ValueError(f"You cannot check: a call costs {price:,}.")
        return CALL
    if call := _CALL.fullmatch(words):
        if call["size"] and _chips(call["size"], typed) not in (price, price + _own_bet(view)):
            raise ValueError(f"A call costs {price:,}." if price else "There is nothing to call.")
        return CALL
    raising = _RAISE.fullmatch(words)
    assert raising is not None  # every part of the pattern is optional
    return _read_raise(raising["size"], raising["how"] == "by", view, typed)


def _read_raise(size: str, by: bool, view: View, typed: str) -> int:
    stack = int(view.stacks[0, view.seat[0]])
    least, most, everything = int(view.min_raise[0]), int(view.max_raise[0]), _own_bet(view) + stack
    if size in ("a", "all", "all in", "allin", "shove", "jam"):
        if view.to_call[0] == stack:
            return CALL
        total = everything
    elif size in _SIZES:
        total = _sized(view, _SIZES[size])
    elif size or not _tidy(typed).startswith(("r", "b")):
        total = _chips(size, typed) + by * (_own_bet(view) + int(view.to_call[0]))
    elif least == most:
        total = least
    else:
        raise ValueError(f"Say how much, as in 'r {least}' or 'pot'.")
    if not view.can_raise[0]:
        raise ValueError(f"You cannot raise: {_why_no_raise(view)}.")
    verb = _verb(view)
    if total > everything:
        raise ValueError(f"You have too few chips: the most you can {verb} is {most:,}.")
    if view.betting[0] == "limit" and total != least:
        raise ValueError(f"In limit the size is fixed: you can only {verb} {least:,}.")
    if total > most:
        raise ValueError(f"That is over the pot limit: the most you can {verb} is {most:,}.")
    if total < least:
        raise ValueError(f"That is too small: the least you can {verb} is {least:,}.")
    return total


def _made_hand(view: View) -> str:
    made = evaluate(view.hole[0], view.board[0, view.board[0] >= 0])
    low = "" if view.rules.split == "high" else f" Your low: {made.low.name}." if made.low else " You have no low."
    return f"Your high: {made.high.name}.{low}"


def _tidy(typed: str) -> str:
    """Lower case and single spaces. A dash between letters is a space; before a number it stays, to be refused."""
    words = unicodedata.normalize("NFKC", typed).lower().replace("\ufeff", "")
    return " ".join(re.sub(r"(?<=[a-z])[-_](?=[a-z])", " ", words).split()).rstrip(".!")


def _ascii(text: str) -> str:
    """Safe on any terminal."""
    return "".join(c if " " <= c <= "~" else c.encode("unicode_escape").decode() for c in text)


def _chips(size: str, typed: str) -> int:
    if number := _CHIPS.fullmatch(size):
        return int(number[1].replace(",", ""))
    if re.fullmatch(r"\$?[-+.,\d]*\d", size):
        raise ValueError(f"{_ascii(brief(size))} is not a number of chips: they are whole, such as 60 or 1,500.")
    raise ValueError(f"{_ascii(brief(typed.strip()))} is not a move. Type help to see them all.")


def _own_bet(view: View) -> int:
    return int(view.bets[0, view.seat[0]])


def _sized(view: View, action: int) -> int:
    """The raise that an action stands for, or the nearest legal one. Limit has only its first raise."""
    moves = Actions(view.rules, (0.5, 1.0)).moves(view)[0]
    return int(moves[min(action, len(moves) - 1)])


def _verb(view: View) -> str:
    return "raise to" if view.street[0] == 0 or view.bets.any() else "bet"


def _why_no_raise(view: View) -> str:
    with_chips = view.dealt_in[0] & ~view.folded[0] & (view.stacks[0] > 0)
    if view.to_call[0] == view.stacks[0, view.seat[0]]:
        return "a call takes all your chips"
    if with_chips.sum() == 1:
        return "everyone else is all-in"
    short = "a short all-in did not reopen it"
    return f"the betting is capped, or {short}" if view.betting[0] == "limit" else f"the betting is closed, as {short}"


def _choices(view: View) -> str:
    price, stack = int(view.to_call[0]), int(view.stacks[0, view.seat[0]])
    least, most = int(view.min_raise[0]), int(view.max_raise[0])
    choices = ["[f]old"] * bool(view.can_fold[0])
    choices.append(f"[c]all {price:,}" + " (all-in)" * (price == stack) if price else "[c]heck")
    if view.can_raise[0]:
        verb = _verb(view)
        sizes = f"{least:,}" if least == most else f"{least:,}-{most:,}"
        names = {_sized(view, _SIZES[name]): name for name in ("half", "pot")} | {_own_bet(view) + stack: "all-in"}
        hints = [f"{name} {total:,}" for total, name in names.items() if least < total <= most]
        choices.append(f"[{verb[0]}]{verb[1:]} {sizes}" + f" ({', '.join(hints)})" * bool(hints))
    return ", ".join([*choices, "[h]elp"])
