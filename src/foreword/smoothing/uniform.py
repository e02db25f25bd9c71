"""The distribution in which every estimator ends."""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.text.events import START, UNKNOWN


def uniform_distribution(words: int, size: int, closed: bool) -> Array:
    """1 / size for each of a vocabulary's words but <s>, and but <unk> if it is closed."""
    probability = np.full(words, 1 / size)
    probability[[START, UNKNOWN] if closed else START] = 0
    return probability
