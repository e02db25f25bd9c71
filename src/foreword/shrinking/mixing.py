"""Linear interpolation of back-off models, exact or merged into one.

    P(w | h) = the sum of λ P(w | h) over the components

A component reads a word that it lacks as <unk>, and shares the probability of <unk> equally among
<unk> and all such words. The merged model lists every n-gram that any component lists, with that
probability. For the rest it backs off, which only approximates the mixture.
"""

from collections.abc import Sequence

import numpy as np

from foreword.counts.trie import Trie
from foreword.counts.union import merge_vocabularies, place_words, unite
from foreword.query.backoff import BackoffTrie
from foreword.query.scoring import score_ids
from foreword.runtime.arrays import Array
from foreword.runtime.progress import stage
from foreword.runtime.threads import over_range
from foreword.shrinking.backoffs import from_log10, normalised
from foreword.shrinking.following import CONTEXTS_A_PIECE, follow, suffix_links
from foreword.text.events import UNKNOWN
from foreword.text.vocabulary import Vocabulary


class Component:
    """A model as a distribution over a larger vocabulary."""

    def __init__(self, model: BackoffTrie, own: Vocabulary, merged: Vocabulary) -> None:
        self.model = model
        self.merged_ids = place_words(merged, own).place.astype(np.uint32)
        self.own_ids = np.full(len(merged), UNKNOWN, np.uint32)
        self.own_ids[self.merged_ids] = np.arange(len(own))
        self._share = np.where(self.own_ids == UNKNOWN, 1 / (len(merged) - len(own) + 1), 1)

    def probabilities(self, ids: Array) -> Array:
        """Of each of a stream of the merged vocabulary's ids. Meaningless for <s> and gaps."""
        own = np.where(ids < len(self.own_ids), self.own_ids.take(ids, mode="clip"), ids)
        scores = np.empty(len(ids))
        score_ids(self.model, own, scores, np.empty(len(ids), np.uint8))
        return np.asarray(from_log10(scores) * self._share.take(ids, mode="clip"))

    def add_to(self, total: Array, trie: Trie, weight: float) -> None:
        """Add the weighted probability of each n-gram of a trie over the merged vocabulary."""
        model, ids, share = self.model, self.own_ids, weight * self._share
        total[: len(ids)] += share * from_log10(model.log_probability[ids])
        if trie.order == 1:
            return
        links = suffix_links(model, trie.order - 1)
        states = np.empty(trie.context_count, np.int64)
        states[: len(ids)] = ids

        def add(first: int, last: int) -> None:
            children = slice(*trie.first_child[[first, last]])
            scores, reached = follow(model, links, trie, states[first:last], first, last, ids)
            total[children] += share[trie.word[children]] * from_log10(scores)
            if children.start < len(states):
                states[children] = reached

        for order in range(1, trie.order):
            over_range(add, *trie.nodes(order), CONTEXTS_A_PIECE)


def union_of(parts: Sequence[tuple[Trie, Vocabulary]]) -> tuple[Trie, Vocabulary]:
    """Every n-gram of any part. A word is spelt as in the first part that has it."""
    trie, vocabulary = parts[0]
    for other, words in parts[1:]:
        if other.order <= trie.order:
            merged = merge_vocabularies(vocabulary, words)
            trie, _ = unite(trie, other, merged)
        else:
            merged = merge_vocabularies(words, vocabulary, np.ones(len(vocabulary), np.bool_))
            trie, _ = unite(other, trie, merged)
        vocabulary = merged.vocabulary
    return trie, vocabulary


def merge(trie: Trie, components: Sequence[Component], weights: Array) -> BackoffTrie:
    """The back-off model that gives the n-grams of a trie their probabilities in the mixture."""
    total = np.zeros(trie.size)
    with stage("Mixing", len(components) + 1) as advance:
        for component, weight in zip(components, weights, strict=True):
            component.add_to(total, trie, weight)
            advance(1)
        with np.errstate(divide="ignore"):
            return normalised(trie, np.log10(np.minimum(total, 1, out=total), out=total))
