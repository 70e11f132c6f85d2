"""What one batch of one match came to."""

import json
import zlib
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import safetensors.numpy

from omaha_env import Hand

STYLE = ("vpip", "pfr", "postflop_raises", "postflop_calls", "showdown", "scoop", "quartered")
COUNTED = ("hands", *STYLE, "capped")  # the last counts hands in which a raise of its was played as a call
BIGGEST = 5
_BY_ROUND = ("positions", "sittings", "terms", "counts", "places")


def keep_biggest(hands: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The largest pots, one for each deal: its replays would tell the same story."""
    by_deal: dict[str, dict[str, Any]] = {}
    for hand in sorted(hands, key=lambda hand: (-hand["pot"], hand["round"])):
        by_deal.setdefault(str(hand["holes"]), hand)
        if len(by_deal) == BIGGEST:
            break
    return list(by_deal.values())


@dataclass
class Score:
    """What each of a match's agents did, by round unless said otherwise. Rewards are in big blinds."""

    positions: np.ndarray  # (rounds, agents, positions, 2): rewards and hands
    sittings: np.ndarray  # (rounds, agents)
    terms: np.ndarray  # (rounds, agents, terms) of luck
    counts: np.ndarray  # (rounds, agents, COUNTED)
    places: np.ndarray  # (rounds, agents, places); a tie is shared
    effort: np.ndarray  # (agents, 2): seconds and decisions
    drew: bool = False  # an agent drew random numbers for many tables at once, so more tables would change its play
    biggest: list[dict[str, Any]] = field(default_factory=list)  # from `hand_data`, with its `round` and `players`
    hands: list[tuple[Hand, list[int]]] = field(default_factory=list)  # for the log, and never stored

    def first(self, rounds: int) -> "Score":
        arrays = {name: getattr(self, name)[:rounds] for name in _BY_ROUND}
        return replace(self, biggest=[hand for hand in self.biggest if hand["round"] < rounds], **arrays)

    def followed_by(self, later: "Score") -> "Score":
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(later, name)]) for name in _BY_ROUND
        }
        biggest = keep_biggest(self.biggest + later.biggest)
        return replace(later, effort=self.effort + later.effort, biggest=biggest, **joined)

    def to_row(self) -> tuple[int, bool, bytes, str]:
        arrays = {name: np.ascontiguousarray(getattr(self, name)) for name in (*_BY_ROUND, "effort")}
        return len(self.sittings), self.drew, zlib.compress(safetensors.numpy.save(arrays), 1), json.dumps(self.biggest)

    @staticmethod
    def from_row(drew: int, arrays: bytes, biggest: str) -> "Score":
        fields: dict[str, Any] = safetensors.numpy.load(zlib.decompress(arrays))
        return Score(**fields, drew=bool(drew), biggest=json.loads(biggest))
