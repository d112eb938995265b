"""Significance tests and confidence intervals for corpus-level metrics.

Both work on sufficient statistics: one row of counts per sentence, whose sum gives the score.
sacrebleu's tests exceed their nominal false positive rate. Its paired bootstrap is in effect
one-sided, and its approximate randomization does not count ties, so one differing sentence gives
p = 0.0001.
"""

from collections.abc import Callable, Sequence
from itertools import batched

import numpy as np

TRIAL_COUNT = 10_000
SEED = 12345
_RESAMPLE_COUNT = 1000
# Trials per matrix product, which bounds the memory for a large test set.
_BATCH_SIZE = 100
# Score differences that are closer than this are ties, apart from rounding.
_TIE_TOLERANCE = 1e-9

type Statistics = Sequence[Sequence[float]]
"""Shape `[sentences, statistics]`."""
type ScoreFunction = Callable[[list[float]], float]
"""Maps summed statistics to a corpus score."""


def compute_p_value(
    compute_score: ScoreFunction,
    control: Statistics,
    system: Statistics,
    trial_count: int = TRIAL_COUNT,
) -> float:
    """Test the null hypothesis that the two outputs for each sentence are exchangeable.

    Each trial swaps the outputs of a random half of the sentences (Riezler and Maxwell 2005).

    Returns:
        The fraction of the trials, counting the observed assignment as one, whose absolute score
        difference is at least the observed one.
    """
    control_total, system_total = np.sum(control, axis=0), np.sum(system, axis=0)
    deltas = np.subtract(system, control, dtype=float)

    def compute_differences(shifts: np.ndarray) -> list[float]:
        totals = (control_total + shifts).tolist(), (system_total - shifts).tolist()
        return [abs(compute_score(a) - compute_score(b)) for a, b in zip(*totals, strict=True)]

    (observed,) = compute_differences(np.zeros_like(deltas[:1]))
    rng, extreme_count = np.random.default_rng(SEED), 0
    for trials in batched(range(trial_count), _BATCH_SIZE, strict=False):
        swap_mask = rng.integers(2, size=(len(trials), len(deltas)), dtype=bool)
        differences = compute_differences(swap_mask @ deltas)
        extreme_count += sum(value >= observed - _TIE_TOLERANCE for value in differences)
    return (extreme_count + 1) / (trial_count + 1)


def compute_confidence_interval(compute_score: ScoreFunction, statistics: Statistics) -> float:
    """Return half the width of the score's 95% percentile bootstrap interval."""
    rng, rows = np.random.default_rng(SEED), np.asarray(statistics, dtype=float)
    scores = [
        compute_score(rng.choice(rows, len(rows)).sum(axis=0).tolist())
        for _ in range(_RESAMPLE_COUNT)
    ]
    lower, upper = np.percentile(scores, [2.5, 97.5])
    return float(upper - lower) / 2
