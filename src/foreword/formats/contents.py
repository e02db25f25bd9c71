"""Everything that an n-gram model is made of, and that its file holds."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from foreword.counts.counts import PackedCounts
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array
from foreword.smoothing.uniform import uniform_distribution
from foreword.text.events import UNKNOWN
from foreword.text.tokenizer import Tokenizer
from foreword.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Contents:
    tokenizer: Tokenizer
    vocabulary: Vocabulary
    backoff: BackoffTrie
    # Sorted nodes that an ARPA file left out but the trie needs: markers and contexts.
    implied: Array = field(default_factory=lambda: np.empty(0, np.int64))
    counts: PackedCounts | None = None
    # How the model was estimated, as JSON values. Empty where that is not known.
    training: dict[str, Any] = field(default_factory=dict)
    # How `backoff` is read. Only in the form "backoff" is it a distribution by itself.
    form: Literal["backoff", "score", "mixture"] = "backoff"
    constants: tuple[float, ...] = ()  # A score's factors, or a mixture's weights.
    uniform_size: int = 0  # How many words a mixture's uniform distribution covers.

    def uniform(self) -> Array:
        """A mixture's uniform distribution."""
        closed = UNKNOWN in self.implied[:1]
        return uniform_distribution(len(self.vocabulary), self.uniform_size, closed)

    @property
    def ngrams(self) -> list[int]:
        """How many n-grams of each order the model lists."""
        starts = self.backoff.trie.order_start
        return list(map(int, np.diff(starts - np.searchsorted(self.implied, starts))))
