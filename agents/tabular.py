"""An agent that looks its strategy up."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from omaha_env import CALL, FOLD, Rules, View, sample_moves
from omaha_env.game import STREETS, check_rules
from omaha_env.plumbing import brief, integers

Path = tuple[int, ...]  # the moves so far


def _keys(cards: np.ndarray) -> np.ndarray:
    """One number for each row of hole cards and board. The order of the hole, and of the flop, plays no part."""
    ordered = np.hstack([np.sort(cards[:, :4]), np.sort(cards[:, 4:7]), cards[:, 7:]])
    return (ordered.astype(np.int64) + 1) @ 53 ** np.arange(9, dtype=np.int64)


class TabularAgent:
    """A strategy for every hand of one small game between two seats, as `cfr` finds it.

    `cards` has an array for each street, with a row of four hole cards and five of the board, -1 if undealt, for each
    deal. `policy` maps the moves so far to the moves that may follow, and their probabilities with a row for each deal.
    A raise that is not in the table is taken for the nearest that is. Where that leaves the table, it checks or calls.
    """

    def __init__(self, rules: Rules, cards: Sequence[Any], policy: Mapping[Path, tuple[Sequence[int], Any]]) -> None:
        self.rules, self.cards = check_rules(rules), [integers(own, "cards").astype(np.int8) for own in cards]
        if len(self.cards) != len(STREETS) or any(own.shape[1:] != (9,) for own in self.cards):
            raise ValueError("cards must have an array of the shape (deals, 9) for each of the four streets.")
        self.policy = {
            tuple(path): (integers(moves, "moves").tolist(), np.ascontiguousarray(probs, np.float32))
            for path, (moves, probs) in policy.items()
        }
        for path, (moves, probs) in self.policy.items():
            if probs.shape not in {(len(own), len(moves)) for own in self.cards}:
                raise ValueError(
                    f"After the moves {brief(path)}, the policy needs a row for each deal and a column for each move."
                )
        keys = [_keys(own) for own in self.cards]
        self._orders = [own.argsort() for own in keys]
        self._keys = [own[order] for own, order in zip(keys, self._orders, strict=True)]
        self._width = max((len(moves) for moves, _ in self.policy.values()), default=1)

    def check_rules(self, rules: Rules) -> None:
        """It refuses any game but its own."""
        own, other = self.rules.to_dict(), rules.replace(session=None).to_dict()
        if changed := [name for name in own | other if own.get(name) != other.get(name)]:
            raise ValueError(f"its table is for one game, from which this differs in {', '.join(changed)}.")

    def _nearest(self, played: list[int]) -> Path | None:
        path: Path = ()
        for move in played:
            alike = [known for known in self.policy[path][0] if known == move or min(known, move) > 0]
            if not alike or (path := (*path, min(alike, key=lambda known: abs(known - move)))) not in self.policy:
                return None
        return path

    def _deals(self, street: int, cards: np.ndarray) -> np.ndarray:
        known, keys = self._keys[street], _keys(cards)
        places = known.searchsorted(keys).clip(max=len(known) - 1)
        if (known[places] != keys).any():
            raise ValueError("These cards are not in its table, which is for another deck or board.")
        return self._orders[street][places]

    def probabilities(self, view: View) -> tuple[np.ndarray, np.ndarray]:
        """The moves of each row, and their probabilities."""
        moves, probs = np.full((len(view), self._width), CALL), np.zeros((len(view), self._width))
        probs[:, 0], cards = 1, np.hstack([view.hole, view.board])
        lines, groups = np.unique(np.hstack([view.street[:, None], view.history[..., 2]]), axis=0, return_inverse=True)
        for group, (street, *played) in enumerate(lines.tolist()):
            if self.policy and (path := self._nearest([move for move in played if move])) is not None:
                rows, (listed, table) = np.flatnonzero(groups == group), self.policy[path]
                if len(table) == len(self.cards[street]):  # other stacks may end a round sooner
                    moves[rows, : len(listed)] = listed
                    probs[rows, : len(listed)] = table[self._deals(street, cards[rows])]
        moves = np.where(moves > 0, moves.clip(view.min_raise[:, None], view.max_raise[:, None]), moves)
        return np.where((moves == FOLD) & ~view.can_fold[:, None], CALL, moves), probs

    def act(self, view: View, rng: np.random.Generator) -> np.ndarray:
        """A move drawn from `probabilities` for each row."""
        return sample_moves(*self.probabilities(view), rng)
