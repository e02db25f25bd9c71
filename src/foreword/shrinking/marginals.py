"""How often a model uses each context and each n-gram, over all longer histories.

    P(h)   = the probability that the history ends in h
    P(h w) = the sum of P(g) P(w | g) over the whole histories g that end in h

For Kneser-Ney, P(h w) / P(h) is far from the listed P(w | h), which is meant only for histories
that have backed off to h.
"""

import operator
from functools import partial
from typing import NamedTuple

import numpy as np

from foreword.counts.counts import PackedCounts
from foreword.runtime.arrays import Array
from foreword.runtime.threads import over_range
from foreword.shrinking.backoffs import from_log10
from foreword.shrinking.linked import BATCH, Batch, ByOrder, Linked, add_at
from foreword.text.events import END, START

_MIXING_STEPS = 3


class Marginals(NamedTuple):
    history: ByOrder  # P(h), for the orders from 0 to the one below the top.
    joint: ByOrder  # P(h w), for the orders from 1.
    token: float = 0.0  # What one token adds to these, if the histories were counted in a text.

    def only(self, masks: ByOrder) -> "Marginals":
        history, joint = (list(map(operator.getitem, parts, masks)) for parts in self[:2])
        return Marginals(history, joint, self.token)


def marginals_of(model: Linked, history: ByOrder, token: float = 0.0) -> Marginals:
    """From the top order down. `arriving` is the weight with which P(w | h) as listed is used."""
    joint = [_zeros(model, order) for order in range(model.order + 1)]
    arriving = history[-1]

    def weigh(arriving: Array, batch: Batch) -> tuple[Batch, Array, Array]:
        order, here = batch.order, arriving[batch.contexts].clip(0)
        own, lower = model.probabilities(batch)
        total = batch.spread(here) * own
        total += joint[order][batch.ngrams]
        joint[order][batch.ngrams] = total.clip(0)
        # The order below will count every word for what backs off. The listed ones differ from it.
        passed = here * from_log10(model.log_backoff[order - 1][batch.contexts])
        withheld = history[order - 1][batch.contexts] - passed
        return batch, total - batch.spread(passed) * lower, -withheld

    for order in range(model.order, 1, -1):
        below = history[order - 2].astype(joint[order - 2].dtype)
        for batch, excess, change in model.each(order, partial(weigh, arriving)):
            add_at(joint[order - 1], batch.suffix, excess)
            add_at(below, model.suffix[order - 1][batch.contexts], change)
        arriving = below
    joint[1] = (joint[1] + arriving.clip(0) * from_log10(model.log_probability[1])).clip(0)
    return Marginals(history, joint, token)


def counted_histories(model: Linked, counts: PackedCounts) -> tuple[ByOrder, float]:
    """P(h) in the training text, and the share of one token."""
    history, count = [np.ones(1)], counts.unpack()
    scale = 1 / max(int(count[: model.size(1)].sum() - count[END]), 1)

    def weigh(start: int, first: int, last: int) -> None:
        goes_on = model.trie.word[first:last] != END
        history[-1][first - start : last - start] = count[first:last] * goes_on * scale

    for order in range(1, model.order):
        history.append(_zeros(model, order))
        first, last = model.trie.nodes(order)
        over_range(partial(weigh, first), first, last, BATCH)
    return history, scale


def steady_histories(model: Linked) -> ByOrder:
    """P(h) in the text that the model would generate, by power iteration from the empty history."""
    history = [np.ones(1), *(_zeros(model, order) for order in range(1, model.order))]
    for _ in range(model.order + _MIXING_STEPS if model.order > 1 else 0):
        joint = marginals_of(model, history).joint
        total, ending = joint[1].sum(), joint[1][END]
        for order in range(1, model.order):
            is_over = model.trie.word[slice(*model.trie.nodes(order))] == END
            history[order] = np.where(is_over, 0, joint[order] / float(total))
        history[1][START] = ending / total
    return history


def chained_histories(model: Linked) -> ByOrder:
    """Stolcke's P(h): the product of its words' listed probabilities, with </s>'s for <s>."""
    history = [np.ones(1), from_log10(model.log_probability[1])]
    history[1][START] = history[1][END]

    def extend(batch: Batch) -> None:
        before = batch.spread(history[batch.order - 1][batch.contexts])
        probability = from_log10(model.log_probability[batch.order][batch.ngrams])
        history[batch.order][batch.ngrams] = before * probability

    for order in range(2, model.order):
        history.append(_zeros(model, order))
        model.run(order, extend)
    return history


def _zeros(model: Linked, order: int) -> Array:
    """The lowest orders sum many terms. The higher ones take the memory."""
    return np.zeros(model.size(order), np.float64 if order <= 2 else np.float32)
