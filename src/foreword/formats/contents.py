"""Everything that an n-gram model is made of, and that its file holds."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from foreword.counts.counts import PackedCounts
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array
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

    @property
    def ngrams(self) -> list[int]:
        """How many n-grams of each order the model lists."""
        starts = self.backoff.trie.order_start
        return list(map(int, np.diff(starts - np.searchsorted(self.implied, starts))))
