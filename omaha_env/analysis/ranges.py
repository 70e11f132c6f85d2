"""The hands that a seat may hold, and how likely each is."""

import re
from typing import Any

import numpy as np

from omaha_env.analysis.holes import all_holes, card_sets, known_cards
from omaha_env.analysis.notation.matching import weights_of
from omaha_env.analysis.range_showdown import RangeShowdown
from omaha_env.analysis.reach import reach_probabilities
from omaha_env.game.agent import Agent
from omaha_env.game.cards import Cards, card_set, format_cards, parse_cards
from omaha_env.game.rules import SPLITS
from omaha_env.game.view import View, checked
from omaha_env.plumbing import brief, one_of, own_integers, whole

_READS_TWO_WAYS = re.compile(r"\w{4}\s*[,-]\s*\w{4}|[\])]\W*[\[(]")
_POT = 4  # leaves no odd chips


class Range:
    """Weighted four-card hands: text in the notation of docs/ranges.md, or `holes` and their `weights`.

    `holes` are rows of card numbers, or texts; without `weights` each weighs 1, and one that is listed twice has the
    sum of its weights. `split` picks the order of hands that a percentage means.

    >>> len(Range("AA")), len(Range("A2, AA")), len(Range("AxAyxy"))
    (6961, 23169, 864)
    >>> aces, kings = Range(["As Ah 9c 9d", "As Ah 2c 3d"], [3, 1]), Range(["Ks Kh Qc Qd"])
    >>> aces.showdown(kings, "4c 5d 8h Kd Js").tolist()
    [0.0, 0.5]
    """

    holes: np.ndarray
    """(hands, 4), each ascending."""
    weights: np.ndarray
    """(hands,). Only their shares count."""

    def __init__(self, holes: Any, weights: Any = None, *, split: str = "hi-lo") -> None:
        if isinstance(holes, str):
            if weights is not None:
                raise ValueError("A range in text has its weights in it, as in 'AA@100, KK@50'.")
            self.holes, self.weights = _read_text(holes, one_of(split, SPLITS, "split"))
            return
        holes = _read_holes(holes)
        weights = np.ones(len(holes)) if weights is None else _read_weights(weights, len(holes))
        _, first, which = np.unique(card_sets(holes), return_index=True, return_inverse=True)
        order = first.argsort()
        self.holes, self.weights = holes[first[order]], np.bincount(which, weights, len(first))[order].astype(float)

    @staticmethod
    def of(agent: Agent, view: View, seat: int, *, public: bool = False) -> "Range":
        """What `seat` holds in one decision, if the agent played its moves so far. The weights add up to 1.

        Another seat cannot hold the viewer's cards. With `public` it can, as for an onlooker. For the viewer's own
        seat, this is what an onlooker would make of its moves. The agent is shown each hand in ascending order.
        """
        if len(checked(view)[0]) != 1:
            raise ValueError(f"A Range comes from one decision, such as view[0], and this View has {len(view)}.")
        seat = whole(seat, "seat", 0, view.rules.seats - 1)
        if not view.dealt_in[0, seat]:
            raise ValueError(f"Seat {seat} is not dealt in.")
        seen = {*view.board[0].tolist(), *([] if public or seat == view.seat[0] else view.hole[0].tolist())}
        holes = all_holes([card for card in view.rules.deck_cards if card not in seen])
        [reach] = reach_probabilities(agent, view, [seat], holes[None])
        if not reach.any():
            raise ValueError(f"The agent would not make the moves of seat {seat} with any cards.")
        return Range(holes[reach > 0], reach[reach > 0] / reach.sum())

    def __len__(self) -> int:
        return len(self.holes)

    def showdown(self, rival: "Range", board: Cards, split: str = "hi-lo") -> np.ndarray:
        """Each hand's mean share of the pot against the `rival` hands that it can meet on a board of five.

        It is NaN for a hand that can meet none, or that has a card of the board.
        """
        if not isinstance(rival, Range):
            raise ValueError(f"The rival must be a Range, not {brief(rival)}.")
        board = parse_cards(board)
        if np.array_equal(self.holes, rival.holes):
            holes, weights = self.holes, rival.weights
        else:
            both = Range(np.vstack([self.holes, rival.holes]), np.append(np.zeros(len(self)), rival.weights))
            holes, weights = both.holes, both.weights
        clear = card_sets(holes) & card_set(board) == 0
        rows = slice(None) if clear.all() else clear
        showdown, weights = RangeShowdown(holes[rows], board, split), weights[rows]
        met, shares = showdown.unblocked(weights), np.full(len(holes), np.nan)
        met[met <= 1e-12 * weights.sum()] = np.nan  # what rounding leaves of nothing
        shares[rows] = (showdown.winnings(weights, _POT) / (_POT * met)).clip(0, 1)
        return shares[: len(self)]

    def __repr__(self) -> str:
        return f"<Range of {len(self):,} hands>"


def as_hand(text: str) -> list[int] | None:
    """The known cards, if the text is one hand on one line, or None if it can only be a range."""
    bare = re.sub(r"#.*", "", text).strip()
    try:
        return None if re.search(r"[\r\n]", bare) else known_cards(bare)
    except ValueError:
        if "?" in bare:
            raise
        return None


def named_range(text: Any, split: str, name: str) -> Range:
    """Among several, a message must say which."""
    try:
        return Range(text, split=split)
    except ValueError as error:
        raise ValueError(re.sub(r"^The range", name, str(error))) from None


def _read_text(text: str, split: str) -> tuple[np.ndarray, np.ndarray]:
    if (known := as_hand(text)) is not None:
        if len(known) == 4 and _READS_TWO_WAYS.search(re.sub(r"#.*", "", text)):
            hand = format_cards(known, "")
            raise ValueError(f"The range {brief(text)} could be the one hand {hand}. Write that, or else *:(...).")
        text = format_cards(known, "") or "*"
    if not len(rows := np.flatnonzero(weights := weights_of(text, split))):
        raise ValueError(f"The range {brief(text)} is empty: no hand fits it.")
    return all_holes(rows=rows), weights[rows]


def without_cards(hands: Range, cards: list[int], name: str, where: str) -> Range:
    """The hands that have some weight, and none of these cards."""
    rows = (card_sets(hands.holes) & card_set(cards) == 0) & (hands.weights > 0)
    if not rows.any():
        why = f"each of its hands has a card {where}" if hands.weights.any() else "no hand of it has any weight"
        raise ValueError(f"{name} is empty: {why}.")
    left = Range.__new__(Range)
    left.holes, left.weights = hands.holes[rows], hands.weights[rows] / hands.weights[rows].max()
    return left


def united(first: Range, second: Range) -> tuple[np.ndarray, np.ndarray]:
    """The hands of either, and (2, hands): their weights in each."""
    both = np.vstack([first.holes, second.holes])
    _, rows, which = np.unique(card_sets(both), return_index=True, return_inverse=True)
    weights = np.zeros((2, len(rows)))
    weights[0, which[: len(first)]], weights[1, which[len(first) :]] = first.weights, second.weights
    return both[rows], weights


def can_meet(first: Range, second: Range) -> bool:
    """Whether some hand of one shares no card with some hand of the other."""
    holes, weights = united(first, second)
    return bool((weights[0] > 0) @ RangeShowdown(holes, []).unblocked(weights[1] > 0))


def _read_holes(holes: Any) -> np.ndarray:
    if isinstance(holes, list | tuple) and any(isinstance(hole, str) for hole in holes):
        holes = [parse_cards(hole) for hole in holes]
    cards = own_integers(holes, "holes")
    cards = cards.reshape(0, 4) if cards.shape == (0,) else cards
    if cards.ndim != 2 or cards.shape[1] != 4:
        raise ValueError(f"holes must list hands of four cards, as in ['As Ah 2c 3d'], not {brief(holes)}.")
    cards.sort(1)
    for row in np.flatnonzero((cards[:, 0] < 0) | (cards[:, 3] > 51) | (np.diff(cards) == 0).any(1))[:1]:
        raise ValueError(f"Row {row} of holes must be four different cards from 0 to 51, not {cards[row].tolist()}.")
    return cards


def _read_weights(weights: Any, count: int) -> np.ndarray:
    array = np.asarray(weights)
    if array.shape != (count,) or array.dtype.kind not in "biuf" or not (np.isfinite(array) & (array >= 0)).all():
        raise ValueError(f"weights must give each of the {count:,} hands a number from 0 up, not {brief(weights)}.")
    return array.astype(float)
