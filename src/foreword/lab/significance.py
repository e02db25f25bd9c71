"""Whether differences between models are more than luck. A sample has a figure for each subset."""

import numpy as np

from foreword.runtime.arrays import Array

SIGNIFICANCE = 0.05
_RESAMPLES = 2000
_ROUNDING = 1e-6  # Bits. Probabilities are stored in 32 bits, so less than this is no difference.


def normality(sample: Array) -> float | None:
    """Shapiro-Wilk's p-value, or None for a sample that does not vary."""
    from scipy import stats

    return float(stats.shapiro(sample).pvalue) if np.ptp(sample) > _ROUNDING else None


def paired_t(better: Array, worse: Array) -> tuple[float | None, float]:
    """t and its two-sided p-value. Where the difference does not vary there is no t."""
    from scipy import stats

    if np.ptp(worse - better) <= _ROUNDING:
        return None, float(abs(np.mean(worse - better)) <= _ROUNDING)
    result = stats.ttest_rel(worse, better)
    return float(result.statistic), float(result.pvalue)


def holm(p_values: list[float]) -> list[float]:
    """P-values corrected for their number, by Holm's step-down method.

    >>> holm([0.04, 0.01, 0.03])
    [0.06, 0.03, 0.06]
    """
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return list(map(float, corrected))


def bootstrap(sample: Array, sizes: Array) -> tuple[float, float]:
    """A 95% percentile interval for the mean, weighted by `sizes`. Every call draws alike."""
    draws = np.random.default_rng(0).integers(len(sample), size=(_RESAMPLES, len(sample)))
    means = np.average(sample[draws], axis=1, weights=sizes[draws])
    low, high = np.percentile(means, [2.5, 97.5]).tolist()
    return low, high
