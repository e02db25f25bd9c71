"""Probabilities for a pruned model under marginal constraints (Roark, Allauzen and Riley, 2013).

Each n-gram that stays must be as frequent, over all histories, as it was before pruning:

    P(w | h) = used(h w) / (direct(h) + the sum of passed(v h) over the v h that do not list w)

    used(h w)    P(h w), less P(v h w) for the longer n-grams that stay
    direct(h)    P(h), less P(v h) for the longer contexts that stay
    passed(v h)  the mass of the words that v h does not list, over the mass that h gives them

`passed` depends on the result, so the equation is iterated. Of all models with these n-grams, the
solution is the closest to the unpruned one in relative entropy.

Where longer contexts take every history, the constraints say nothing of P(w | h), though new text
will need it. So a few more histories are supposed to reach h and to follow its old probabilities.
"""

import numpy as np

from foreword.runtime.arrays import Array
from foreword.shrinking.backoffs import from_log10
from foreword.shrinking.linked import ByOrder, Linked, add_at
from foreword.shrinking.marginals import Marginals

_PRIOR = 0.002  # Those histories, as a share of all that reach a context.
_PRIOR_TOKENS = 30  # And so many more, because a rare context's counts would be overfitted.
_TOLERANCE = 1e-4  # On the mean change of a log probability, weighted by use.
_MOST_STEPS = 50
_LEAST_SPARE = 1e-9
_TINY = 1e-30


def constrained(model: Linked, marginals: Marginals) -> ByOrder:
    """P(w | h) for each n-gram."""
    history, joint = ([part.astype(np.float64) for part in parts] for parts in marginals[:2])
    precise = Marginals(history, joint, marginals.token)
    return [np.empty(0), *(_solve(model, precise, n + 1) for n in range(model.order))]


def used(model: Linked, marginals: Marginals, order: int) -> Array:
    """How often each n-gram is the longest that the model lists."""
    joint = marginals.joint
    if order == model.order:
        return joint[order]
    return _less(joint[order], _to_suffixes(model, order + 1, joint[order + 1]))


def unlisted(model: Linked, marginals: Marginals, order: int) -> Array:
    """How often each context of this order's n-grams is followed by some other word."""
    return _less(marginals.history[order - 1], model.batch(order).sum(marginals.joint[order]))


def _solve(model: Linked, marginals: Marginals, order: int) -> Array:
    here, history = model.batch(order), marginals.history
    old = from_log10(model.log_probability[order])
    old_spare = (1 - here.sum(old)).clip(0)
    wanted, others = used(model, marginals, order), unlisted(model, marginals, order)

    def step(arriving: Array, barred: Array | float) -> Array:
        prior = _PRIOR * arriving + _PRIOR_TOKENS * marginals.token + _TINY
        open_to = here.spread(arriving + prior) - barred
        listed = (wanted + here.spread(prior) * old) / open_to
        total = here.sum(listed) + (others + prior * old_spare) / (arriving + prior)
        return np.asarray(listed / here.spread(total.clip(_TINY)))

    if order == model.order:
        return step(history[order - 1], 0.0)
    longer, backing_off = model.batch(order + 1), unlisted(model, marginals, order + 1)
    direct = (history[order - 1] - _to_suffixes(model, order, history[order])).clip(0)
    probability = old
    for _ in range(_MOST_STEPS):
        passed = backing_off / (1 - longer.sum(probability.take(longer.suffix))).clip(_LEAST_SPARE)
        barred = _to_suffixes(model, order + 1, longer.spread(passed))
        earlier, probability = (
            probability,
            step(direct + _to_suffixes(model, order, passed), barred),
        )
        change = np.abs(np.log((probability + _TINY) / (earlier + _TINY)))
        if (wanted * change).sum() <= _TOLERANCE * wanted.sum():
            break
    return probability


def _to_suffixes(model: Linked, order: int, values: Array) -> Array:
    totals = np.zeros(model.size(order - 1))
    add_at(totals, model.suffix[order], values.astype(np.float64, copy=False))
    return totals


def _less(whole: Array, parts: Array) -> Array:
    return np.asarray(np.maximum(whole - parts, 0))
