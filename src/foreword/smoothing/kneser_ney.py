"""Interpolated modified Kneser-Ney, after Chen and Goodman (1998).

    own(h w)  = (c(h w) - D(c(h w))) / c(h •)
    weight(h) = (D1 N1(h •) + D2 N2(h •) + D3+ N3+(h •)) / c(h •)

Below the top order, c is the number of distinct words that precede an n-gram.
"""

import numpy as np

from foreword.counts.counts import Counts
from foreword.errors import log
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.jit import kernel
from foreword.runtime.threads import in_parallel
from foreword.smoothing.estimate import Estimate
from foreword.smoothing.interpolation import Contexts, interpolate
from foreword.text.events import START

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


def modified_kneser_ney(counts: Counts) -> Estimate:
    adjusted = [*counts.continuations(), counts.of_order(counts.trie.order)]
    adjusted[0] = frozen(np.where(np.arange(len(adjusted[0])) == START, 0, adjusted[0]))

    estimated = list(in_parallel(_estimate_discounts, adjusted))
    fell_back = [n + 1 for n, found in enumerate(estimated) if not found and len(adjusted[n])]
    if fell_back:
        log.warning(
            "The text is too small or too regular to estimate discounts at order%s %s; "
            "using 0.5, 1 and 1.5 there.",
            "s" * (len(fell_back) > 1),
            ", ".join(map(str, fell_back)),
        )
    discounts = np.array([(0, *(found or FALLBACK_DISCOUNTS)) for found in estimated])

    def share(order: int, contexts: Contexts) -> None:
        _discount(contexts, contexts.part_of(adjusted[order - 1]), discounts[order - 1])

    return Estimate(*interpolate(counts, share), {"discounts": discounts[:, 1:].tolist()})


def _estimate_discounts(count: Array) -> tuple[float, float, float] | None:
    """D1, D2 and D3+ from n_k, the number of n-grams seen k times, if those allow it."""
    n1, n2, n3, n4 = _counts_of_counts(count)
    if not (n1 and n2 and n3):
        return None
    y = n1 / (n1 + 2 * n2)
    discounts = (1 - 2 * y * n2 / n1, 2 - 3 * y * n3 / n2, 3 - 4 * y * n4 / n3)
    return discounts if min(discounts) > 0 else None


@kernel
def _counts_of_counts(count: Array) -> tuple[int, int, int, int]:
    n1 = n2 = n3 = n4 = 0
    for index in range(len(count)):
        c = count[index]
        n1, n2, n3, n4 = n1 + (c == 1), n2 + (c == 2), n3 + (c == 3), n4 + (c == 4)
    return n1, n2, n3, n4


@kernel
def _discount(contexts: Contexts, count: Array, discount: Array) -> None:
    for context in range(len(contexts.weight)):
        successors = range(contexts.bounds[context], contexts.bounds[context + 1])
        total = freed = 0.0
        for ngram in successors:
            total += count[ngram]
            freed += discount[min(count[ngram], 3)]
        for ngram in successors:
            contexts.own[ngram] = (count[ngram] - discount[min(count[ngram], 3)]) / max(total, 1.0)
        contexts.weight[context] = freed / total if total else 1.0
