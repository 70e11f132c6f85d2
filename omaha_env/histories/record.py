"""A recorded hand, once the engine has played it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from omaha_env.game.hand import Hand
from omaha_env.game.view import View
from omaha_env.histories.transcript import Chips, Money


@dataclass
class Record:
    """One hand of a history. Seats are those dealt in, numbered clockwise from 0; amounts are in chips.

    A skipped hand has only its `id`, `file`, `line`, `status` and `reason`.
    """

    id: str
    file: str
    line: int
    status: Literal["ok", "mismatch", "skipped"] = "ok"
    reason: str = ""
    players: list[str] = field(default_factory=list)
    seat_numbers: list[int] = field(default_factory=list)  # as the history numbers them
    money: Money = field(default_factory=Money)  # money(chips) is text such as "$1.50"
    board: list[int] = field(default_factory=list)
    start: Hand | None = None  # after the forced bets
    moves: list[int] = field(default_factory=list)  # up to the first that breaks the rules
    hand: Hand | None = None  # at its end, if every move was legal; it pays no rake
    rake: Chips = 0
    hero: int | None = None  # the seat whose history it is, if the deal shows the cards of just one

    def decisions(self) -> Iterator[tuple[View, int]]:
        """What each actor knew, as a `View` of one row, and the move that it made."""
        if self.start is not None:
            hand = self.start.copy()
            for move in self.moves:
                yield hand.view(), move
                hand.play(move)
