"""Confidence intervals for paired differences, by a bootstrap over items."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]

RESAMPLES = 10_000


class Interval(NamedTuple):
    mean: float
    low: float
    high: float


def paired_interval(tasks: Sequence[Scores]) -> Interval:
    """The mean over all columns, with its 95% interval.

    Each task is an array of differences, by column and item. Its columns ask about the same items,
    so they are resampled together.
    """
    rng = np.random.default_rng(0)
    columns = sum(len(task) for task in tasks)
    mean, means = 0.0, np.zeros(RESAMPLES)
    for task in tasks:
        by_item = task.sum(axis=0) / columns
        mean += by_item.mean()
        means += rng.choice(by_item, (RESAMPLES, len(by_item))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return Interval(float(mean), float(low), float(high))
