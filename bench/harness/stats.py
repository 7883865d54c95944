"""Medians of paired ratios, their geometric means, and bootstrap intervals for both."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from statistics import median

RESAMPLES = 10_000
# With fewer values, even their whole range misses the true median more than 5% of the time.
LEAST_FOR_INTERVAL = 6


@dataclass(frozen=True)
class Estimate:
    """A value and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f}-{self.high:.2f})"


@cache
def _middle_ranks(count: int, seed: str) -> list[tuple[int, int]]:
    """A resample's median depends only on which ranks it draws, so the draws serve any data."""
    source = random.Random(seed)
    draws = (sorted(source.choices(range(count), k=count)) for _ in range(RESAMPLES))
    return [(ranks[(count - 1) // 2], ranks[count // 2]) for ranks in draws]


def mean_of_medians(series: Sequence[Sequence[float]], weights: Sequence[float],
                    seed: int) -> Estimate:
    """The weighted geometric mean of the series' medians. Each is resampled independently."""
    total = sum(weights)
    point = 0.0
    resampled = [0.0] * RESAMPLES
    for index, (values, weight) in enumerate(zip(series, weights)):
        # In logarithms, so that A against B is exactly the inverse of B against A.
        logs = sorted(math.log(value) * weight / total for value in values)
        point += median(logs)
        ranks = _middle_ranks(len(logs), f"{seed}/{index}")
        resampled = [sofar + (logs[a] + logs[b]) / 2 for sofar, (a, b) in zip(resampled, ranks)]
    resampled.sort()
    tail = RESAMPLES // 40
    return Estimate(math.exp(point), math.exp(resampled[tail]), math.exp(resampled[-1 - tail]))


def percentile(histogram: Iterable[Sequence[int]], share: float) -> int:
    """The least value with that share of the counts at or below it, from (value, count) pairs."""
    counts: Counter[int] = Counter()
    for value, count in histogram:
        counts[value] += count
    wanted = share * counts.total()
    seen = 0
    for value in sorted(counts):
        seen += counts[value]
        if seen >= wanted:
            return value
    raise ValueError("the histogram is empty")
