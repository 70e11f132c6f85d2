"""A seat's cards in words, and a range by class."""

from typing import Any

import numpy as np

from omaha_env import View, evaluate, format_cards
from omaha_env.analysis import (
    HIGH_CLASSES,
    LOW_CLASSES,
    OUTS_SCALE,
    STARTING_CLASSES,
    SUITEDNESS,
    hand_classes,
    made_hand_features,
    starting_classes,
)

_DRAWS = {"flush": "a flush", "straight": "a straight", "full_house": "a full house or quads", "low": "a low"}
_MOST_CLASSED = 20_000  # hands of a range


def board_of(view: View) -> list[int]:
    return [card for card in view.board[0].tolist() if card >= 0]


def describe_hand(view: View) -> dict[str, Any]:
    """Before the flop its `class`, and after it the made `high` and `low` and the `draws`."""
    hole, board, split = view.hole[0], board_of(view), view.rules.split
    cards = {"hole": format_cards(sorted(hole, reverse=True)), "board": format_cards(board)}
    if not board:
        kind, suits = starting_classes(hole, split)
        name = f"{list(STARTING_CLASSES[split])[kind]}, {list(SUITEDNESS)[suits]}"
        return cards | {"class": name, "high": None, "low": None, "draws": []}
    made, (high, low) = evaluate(hole, board), hand_classes(hole, board, split)
    outs = {name: round(float(own[0]) * OUTS_SCALE) for name, own in made_hand_features(view).items() if "outs" in name}
    draws = [
        {"to": words, "outs": outs[f"{name}_outs"], "nut_outs": outs.get(f"nut_{name}_outs")}
        for name, words in _DRAWS.items()
        if outs[f"{name}_outs"]
    ]
    names = {"high": made.high.name, "low": made.low.name if made.low and split == "hi-lo" else None}
    return cards | {
        "class": ", ".join([HIGH_CLASSES[high], LOW_CLASSES[low]][: 1 + (split == "hi-lo")]),
        **names,
        "draws": draws,
    }


def hand_in_words(hand: dict[str, Any]) -> str:
    if hand["high"] is None:
        return f"Class: {hand['class']}."
    high, _, low = hand["class"].partition(", ")
    words = f"High: {hand['high']}{' (the nuts)' * (high == 'nuts')}."
    words += f" Low: {hand['low']} ({low})." if hand["low"] else " No low." * bool(low)
    draws = (
        f"{draw['outs']} to {draw['to']}" + f" ({draw['nut_outs']} to the best)" * bool(draw["nut_outs"])
        for draw in hand["draws"]
    )
    return words + f" Outs: {', '.join(draws)}." * bool(hand["draws"])


def range_by_class(
    view: View, holes: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> list[dict[str, Any]]:
    """The `share` of each `high` and `low` class, or before the flop of each `start` and its `suits`."""
    board, split, rows = board_of(view), view.rules.split, np.flatnonzero(weights)
    if len(rows) > _MOST_CLASSED:
        rows, weights = rng.choice(len(holes), _MOST_CLASSED, p=weights / weights.sum()), np.ones(len(holes))
    first, second = hand_classes(holes[rows], board, split) if board else starting_classes(holes[rows], split)
    names = (
        {"high": HIGH_CLASSES, "low": LOW_CLASSES}
        if board
        else {"start": (*STARTING_CLASSES[split],), "suits": (*SUITEDNESS,)}
    )
    shares = np.zeros([len(own) for own in names.values()])
    np.add.at(shares, (first, second), weights[rows] / weights[rows].sum())
    return [
        {key: own[place] for (key, own), place in zip(names.items(), cell, strict=True)}
        | {"share": round(float(shares[*cell]), 5)}
        for cell in np.argwhere(shares)
    ]
