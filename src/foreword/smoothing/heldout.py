"""Held-out text, as the counts that predict each of its tokens."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foreword.counts.counts import Counts
from foreword.counts.trie import MISSING
from foreword.counts.walk import walk
from foreword.runtime.arrays import Array
from foreword.smoothing.rule import sum_slices
from foreword.text.events import START

_BREAK = np.uint32(2**32 - 1)  # Beyond any vocabulary, so no n-gram spans it.
_SPLIT_RUNS = 10
_LONGEST_RUN = 10_000


@dataclass(frozen=True)
class HeldOut:
    """A row for each order and a column for each token."""

    count: Array  # c(h w)
    total: Array  # c(h •), which is 0 for an unseen history.
    reach: Array  # For each token, the highest order whose history does not pass <s>.

    def padded(self) -> "HeldOut":
        """With the longest history that there is, at the orders beyond a token's reach."""
        rows = np.minimum(np.arange(len(self.count))[:, None], self.reach - 1)
        count, total = (np.take_along_axis(table, rows, 0) for table in (self.count, self.total))
        return HeldOut(count, total, self.reach)

    def estimates(self, unseen: float) -> Array:
        """Relative frequencies, and `unseen` after an unseen history."""
        return np.where(self.total > 0, self.count / np.maximum(self.total, 1), unseen)


def split_off(ids: Array) -> Array:
    """A tenth of a text, at most 100,000 tokens, in ten evenly spread runs.

    Neighbouring sentences share rare words, so runs are a fairer test than scattered sentences.
    """
    length = min(max(len(ids) // (10 * _SPLIT_RUNS), 20), _LONGEST_RUN, len(ids) // 3 + 1)
    runs = min(max(len(ids) // (10 * length), 1), _SPLIT_RUNS)
    ends = (len(ids) * run // runs for run in range(1, runs + 1))
    return np.concatenate([np.append(ids[end - length : end], _BREAK) for end in ends])


def observe(
    counts: Counts,
    ids: Array,
    uniform: Array,
    *,
    cut_off: bool = False,
    was_counted: bool = False,
    removed: Sequence[int] = (),
) -> HeldOut:
    """Look up each token that `uniform` does not rule out.

    If `ids` are a part of the text that `was_counted`, their own occurrences are subtracted, which
    saves counting the rest again. `removed` has the thresholds that were applied to the counts.
    """
    trie = counts.trie
    nodes, reach = walk(trie, ids)
    tokens = np.flatnonzero((reach > 0) & (uniform.take(ids, mode="clip") > 0))
    nodes, contexts, reach = nodes[:, tokens], nodes[:-1, tokens - 1], reach[tokens]
    contexts[np.arange(1, trie.order)[:, None] >= reach] = MISSING

    listed = nodes != MISSING
    count = np.where(listed, counts.count[nodes], 0).astype(np.float64)
    total = np.empty_like(count)
    total[0] = counts.of_order(1).sum() - counts.count[START] - was_counted * len(tokens)
    for row, context in enumerate(contexts, 1):
        distinct, place = np.unique(context, return_inverse=True)
        starts, ends = trie.first_child[distinct], trie.first_child[distinct + 1]
        sums = sum_slices(counts.count, starts, ends)
        if cut_off:
            sums = np.maximum(sums, counts.count[distinct])
        if was_counted:
            sums -= np.bincount(place, listed[row], len(sums))
        total[row] = np.where(context == MISSING, 0, sums[place])
    if was_counted:
        _, place, repeats = np.unique(nodes[listed], return_inverse=True, return_counts=True)
        count[listed] -= repeats[place]
        for row, threshold in enumerate(removed):
            lost = count[row] * (count[row] <= threshold)
            count[row] -= lost
            total[row] -= lost
    return HeldOut(count, total, reach.astype(np.int64))
