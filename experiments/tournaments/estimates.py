"""Running estimates in constant memory. Each row that is added is one independent sample."""

import numpy as np
from scipy.special import stdtrit

_WEIGHT_DOUBT = 0.3  # how far a luck weight is expected to lie from the usual one


def t95(samples: int) -> float:
    """Standard errors in half a 95% interval."""
    return float(stdtrit(samples - 1, 0.975))


class Rates:
    """An array of ratios of sums, such as winnings over hands, with intervals by the delta method."""

    def __init__(self, *shape: int) -> None:
        self.samples = 0
        self.top, self.bottom, self._top_top, self._top_bottom, self._bottom_bottom = np.zeros((5, *shape, 1))[..., 0]

    def add(self, top: np.ndarray, bottom: np.ndarray) -> None:
        self.samples += len(top)
        self.top += top.sum(0)
        self.bottom += bottom.sum(0)
        self._top_top += (top * top).sum(0)
        self._top_bottom += (top * bottom).sum(0)
        self._bottom_bottom += (bottom * bottom).sum(0)

    @property
    def mean(self) -> np.ndarray:
        return self.top / np.maximum(self.bottom, 1e-300)

    @property
    def margin(self) -> np.ndarray:
        """Half the width of the 95% interval."""
        mean, samples = self.mean, max(self.samples, 2)
        squares = np.maximum(self._top_top - 2 * mean * self._top_bottom + mean**2 * self._bottom_bottom, 0)
        return t95(samples) * np.sqrt(squares * samples / (samples - 1)) / np.maximum(self.bottom, 1e-300)


class Spread:
    """The joint spread of several scores: for intervals of their differences, and to judge their tails."""

    def __init__(self, size: int) -> None:
        self.samples, self._products, self._powers = 0, np.zeros((size, size)), np.zeros((4, size))

    def add(self, scores: np.ndarray) -> None:
        self.samples += len(scores)
        self._products += np.einsum("ri,rj->ij", scores, scores)
        squares = scores * scores
        self._powers += [power.sum(0) for power in (scores, squares, squares * scores, squares * squares)]

    @property
    def mean(self) -> np.ndarray:
        return self._powers[0] / self.samples

    def difference_margins(self) -> np.ndarray:
        covariance = self._products / self.samples - np.outer(self.mean, self.mean)
        variance = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
        return t95(self.samples) * np.sqrt(np.maximum(variance, 0) / (self.samples - 1))

    def telling_samples(self) -> np.ndarray:
        """How many samples the variance really rests on, which is few when rare large pots decide it."""
        mean, second, third, fourth = self._powers / self.samples
        variance = second - mean**2
        central = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
        varies = variance > 1e-9 * (1 + second)
        return self.samples * np.where(varies, variance**2 / np.maximum(central, 1e-300), 1)


class LuckWeights:
    """How much of each luck term to take off, by regression on earlier batches only, so the fit adds no bias."""

    def __init__(self, usual: np.ndarray) -> None:
        self._usual, self._samples, self._products = usual, 0, np.zeros((len(usual) + 1, len(usual) + 1))

    def correct(self, rewards: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """(rounds, agents) rewards less their luck. Then learns from them."""
        left = rewards - (terms * self._usual).sum(2)
        corrected = left - (terms * self._changes()).sum(2) if self._samples else left
        columns = np.concatenate([terms, (left - left.mean(0))[..., None]], axis=2).reshape(-1, len(self._products))
        self._products += np.einsum("ri,rj->ij", columns, columns) / rewards.shape[1]
        self._samples += len(rewards)
        return corrected

    def _changes(self) -> np.ndarray:
        noise = self._products[-1, -1] / self._samples
        doubt = (noise / _WEIGHT_DOUBT**2 + 1e-6) * np.eye(len(self._usual))
        return np.linalg.solve(self._products[:-1, :-1] + doubt, self._products[:-1, -1])


class Curve:
    """Running totals at no more than 256 evenly spaced rounds."""

    def __init__(self, size: int) -> None:
        self.points: list[np.ndarray] = []
        self.total, self._rounds, self._stride = np.zeros(size), 0, 1

    def add(self, values: np.ndarray) -> None:
        totals, first = self.total + values.cumsum(0), self._rounds + 1
        self.total, self._rounds = totals[-1].copy(), self._rounds + len(values)
        while self._rounds > 256 * self._stride:
            self._stride, self.points = 2 * self._stride, self.points[1::2]
        self.points += list(totals[-first % self._stride :: self._stride].copy())
