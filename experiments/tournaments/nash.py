"""Nash averaging (Balduzzi et al., 2018): rate each agent against the mix of entrants that none of them beats."""

import numpy as np
from scipy.optimize import linprog, minimize
from scipy.special import xlogy

_TOLERANCE = 1e-9


def nash_mix(payoffs: np.ndarray) -> np.ndarray:
    """The equilibrium of a symmetric zero-sum game, in which `payoffs[i, j]` is what `i` wins from `j`.

    Of several it gives the one with most entropy, so that copies share their weight.
    """
    size = len(payoffs)
    game = payoffs / max(np.abs(payoffs).max(), _TOLERANCE)
    corners: list[np.ndarray] = []
    unused = np.ones(size, bool)
    while unused.any():
        corner = linprog(-1.0 * unused, A_ub=game, b_ub=np.zeros(size), A_eq=np.ones((1, size)), b_eq=[1]).x
        if corner[unused].max() < _TOLERANCE:
            break
        corners.append(np.maximum(corner, 0))
        unused &= corner < _TOLERANCE
    mix = np.mean(corners, axis=0)
    if len(corners) > 1:
        mix[~unused] = _most_even(game[:, ~unused], mix[~unused])
    return mix / mix.sum()


def _most_even(game: np.ndarray, start: np.ndarray) -> np.ndarray:
    found = minimize(
        lambda mix: xlogy(mix, mix).sum(),
        start,
        method="SLSQP",
        bounds=[(_TOLERANCE, 1)] * len(start),
        constraints=[
            {"type": "eq", "fun": lambda mix: mix.sum() - 1},
            {"type": "ineq", "fun": lambda mix: _TOLERANCE - game @ mix},
        ],
        tol=1e-12,
    )
    return found.x if found.success else start
