"""Where a context's weight comes from: what the words seen there leave over."""

import math
from collections import Counter

import numpy as np

from foreword.counts.editing import find
from foreword.counts.trie import MISSING
from foreword.models.ngram import Model
from foreword.smoothing.terms import Term
from foreword.tasks.explanation.layout import figure
from foreword.text.events import START

# Successors are gone through one by one up to this many, and fewer in a large vocabulary.
_MOST_SUCCESSORS, _MOST_WORK = 100, 2_000_000
_MOST_DISCOUNTS = 8


def weight_sum(model: Model, term: Term) -> str:
    """Arithmetic that gives `term.weight`, or nothing where it would not be short and exact."""
    total, denominator = term.total, term.denominator
    if not (total and denominator):
        return ""
    spare, under = denominator - total, figure(denominator)
    if term.form == "interpolated" and math.isclose(spare / denominator, term.weight, rel_tol=1e-5):
        return f"{figure(spare)} / {under}"
    seen = _successors(model, term)
    if not seen:
        # Too many to list, so only what their discounts come to.
        return f"{figure(term.weight * denominator)} / {under}" * (term.form == "interpolated")

    discounts = Counter(other.discount for other in seen if other.discount)
    spare += total - sum(other.count_used or 0 for other in seen)  # A cut-off list omits some.
    parts = [f"{figure(discount)} × {n}" for discount, n in sorted(discounts.items())]
    freed = " + ".join(parts + [figure(spare)] * bool(spare))
    freed = f"({freed})" if parts else freed
    if len(parts) > _MOST_DISCOUNTS or spare < 0:  # Too long, or the parts would nearly cancel.
        freed = figure(spare + math.fsum(discount * n for discount, n in discounts.items()))
    if term.form == "interpolated":
        return f"{freed} / {under}"
    below = math.fsum(other.lower for other in seen if other.own > 0)
    # Seven decimals, because the subtraction loses digits.
    return f"({freed} / {under}) / (1 - {round(below, 7):.7g})" if below < 0.999 else ""


def node_of(model: Model, ngram: list[int]) -> int:
    return int(find(model.contents.backoff.trie, np.array([ngram]))[0])


def _successors(model: Model, term: Term) -> list[Term]:
    trie, history = model.contents.backoff.trie, list(term.context)
    low, high = trie.nodes(1)
    if history:
        while history[1:2] == [START]:  # Full padding repeats it; the trie does not.
            del history[0]
        node = node_of(model, history)
        low, high = trie.first_child[node : node + 2] if node != MISSING else (0, 0)
    if high - low > min(_MOST_SUCCESSORS, _MOST_WORK // len(model.vocabulary)):
        return []
    context = np.array(history, np.uint32)
    terms = (model.terms(word, context)[term.order - 1] for word in trie.word[low:high].tolist())
    return [other for other in terms if other.count_used]
