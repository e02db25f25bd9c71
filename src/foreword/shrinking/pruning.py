"""`Ranking`: a model whose n-grams have been valued, and the smaller models that it can give."""

from dataclasses import dataclass

import numpy as np

from foreword.counts.counts import PackedCounts
from foreword.counts.editing import lower_orders
from foreword.counts.trie import make_trie
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array, frozen
from foreword.shrinking.backoffs import from_log10, normalised
from foreword.shrinking.criteria import relative_entropy, weighted_difference, worth_of
from foreword.shrinking.linked import Linked, by_order, to_log10
from foreword.shrinking.marginals import (
    Marginals,
    chained_histories,
    counted_histories,
    marginals_of,
    steady_histories,
)
from foreword.shrinking.reestimation import constrained
from foreword.shrinking.request import Method
from foreword.shrinking.subsets import reachable, restricted
from foreword.shrinking.suffixes import with_suffixes
from foreword.text.events import START, UNKNOWN


@dataclass(frozen=True)
class Ranking:
    model: Linked
    worth: Array  # For each node, in nats.
    marginals: Marginals | None
    words: Array  # Each word's id in the unpruned model.

    def only(self, kept: Array) -> "Ranking":
        """A mask's nodes, which must include their contexts and suffixes. Not yet normalised.

        The words that go leave their mass to <unk>.
        """
        masks = [np.ones(1, np.bool_), *by_order(self.model.trie, kept)[1:]]
        trie, log_probability, log_backoff = restricted(self.model.model, kept)
        marginals = self.marginals and self.marginals.only(masks)
        if not masks[1].all():
            unknown = np.append(UNKNOWN, np.flatnonzero(~masks[1]))
            log_probability = log_probability.copy()
            log_probability[UNKNOWN] = to_log10(
                from_log10(self.model.log_probability[1][unknown]).sum()
            )
            if marginals and self.marginals:
                marginals.joint[1][UNKNOWN] = self.marginals.joint[1][unknown].sum()
            new_id = (np.cumsum(masks[1]) - 1).astype(np.uint32)
            trie = make_trie(new_id[trie.word[: trie.size]], trie.first_child, trie.order_start)
        model = Linked(BackoffTrie(trie, frozen(log_probability), log_backoff))
        return Ranking(model, self.worth[kept], marginals, self.words[masks[1]])

    def finished(
        self, *, reestimate: bool, whole: bool, listed: Array | None = None
    ) -> BackoffTrie:
        """The model, summing to one. `listed` masks out suffixes; see `normalised` for `whole`."""
        backoff = self.model.model
        if reestimate and self.marginals:
            fitted = np.concatenate(list(map(to_log10, constrained(self.model, self.marginals))))
            fitted[START] = backoff.log_probability[START]
            backoff = backoff._replace(log_probability=fitted)
        if listed is not None and not listed.all():
            backoff = restricted(backoff, listed)
        return _without_empty_orders(normalised(backoff.trie, backoff.log_probability, whole=whole))


def rank(
    backoff: BackoffTrie, counts: PackedCounts | None, method: Method, *, marginal: bool
) -> Ranking:
    """`counts` are those of the training text, if the model has them."""
    model = Linked(backoff) if counts else Linked(*with_suffixes(reachable(backoff)))
    history, token = None, 0.0
    if method == "robust" or marginal:
        history, token = (
            counted_histories(model, counts) if counts else (steady_histories(model), 0)
        )
    criterion = weighted_difference if method == "weighted-difference" else relative_entropy
    weights = history if history and method == "robust" else chained_histories(model)
    worth = worth_of(model, weights, criterion)
    marginals = marginals_of(model, history, token) if history and marginal else None
    return Ranking(model, worth, marginals, np.arange(model.size(1)))


def _without_empty_orders(model: BackoffTrie) -> BackoffTrie:
    """The second stays even if empty, because KenLM loads no model of unigrams alone."""
    trie = model.trie
    order = max(int(np.count_nonzero(np.diff(trie.order_start))), 2)
    if order >= trie.order:
        return model
    shorter = lower_orders(trie, order)
    return BackoffTrie(shorter, model.log_probability, model.log_backoff[: shorter.context_count])
