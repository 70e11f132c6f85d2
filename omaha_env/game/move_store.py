"""Allots the spans in which tables keep their moves. A long hand enlarges only its own."""

import numpy as np

from omaha_env.engine.tables.histories import ROOM, START, Histories, copy_spans


def _spans(lengths: np.ndarray, seats: int, start: int = 0) -> np.ndarray:
    usual = 4 * seats + 15  # an odd stride spreads the tables over the processor's cache
    if len(lengths) == 1:  # a single hand would spend most of a copy's time in NumPy's calls
        return np.array([[start, usual if lengths[0] < usual else 2 * lengths[0] + 1]], np.int64)
    rooms = np.where(lengths < usual, usual, 2 * lengths + 1)
    return np.column_stack([start + rooms.cumsum() - rooms, rooms])


def blank_histories(lengths: np.ndarray, seats: int, spare: float = 0) -> Histories:
    """With room for so many moves at each table and more, and a `spare` share for spans that are outgrown."""
    spans = _spans(lengths, seats)
    return Histories(
        np.zeros((int((spans[-1, START] + spans[-1, ROOM] if len(spans) else 0) * (1 + spare)), 4), np.int64),
        spans,
        np.zeros(1, np.bool_),
    )


def with_room(histories: Histories, states: np.ndarray, seats: int) -> Histories:
    """Histories in which every table has room for another move. The given ones are sound wherever this is stopped."""
    lengths = states["table"]["moves"]
    full = np.flatnonzero(lengths >= histories.spans[:, ROOM])
    spans = _spans(lengths[full], seats, start=histories.spans.sum(1).max())
    if spans.sum(1).max(initial=0) > len(histories.moves):  # packing anew also frees the spans of hands that ended
        packed = blank_histories(lengths, seats, spare=0.25)
        copy_spans(states, histories, np.arange(len(states), dtype=np.int64), packed)
        return packed
    copy_spans(states, histories, full, histories._replace(spans=spans))
    histories.spans[full] = spans
    histories.full[0] = False
    return histories
