"""Applying a rule to every context, order by order. rule.py has the equations.

Below the unigrams lies the uniform distribution. The results are in back-off form, where the
back-off weight of an interpolated context is its weight(h).
"""

import itertools
from functools import partial

import numpy as np

from foreword.counts.trie import Trie
from foreword.runtime.arrays import Array, frozen
from foreword.runtime.intrinsics import prefetch, smaller, unsigned
from foreword.runtime.jit import inline, kernel
from foreword.runtime.progress import stage
from foreword.runtime.threads import PIECE, in_parallel, over_range
from foreword.smoothing.evidence import Evidence
from foreword.smoothing.rule import Rule
from foreword.text.events import START

_AHEAD = 48
_NO_MASS = 1e-10  # What rounding can leave of 1 when all is taken away.

# Bounds and visible counts as in `Contexts`, the order's discounts, and the denominators.
Shares = tuple[Array, Array, Array, Array]


def sweep(evidence: Evidence, rule: Rule, keep: Array | None = None) -> tuple[Array, Array]:
    """Each node's log10 probability and back-off. Nodes outside `keep` are treated as unseen."""
    trie = evidence.counts.trie
    probability = np.empty(trie.size, np.float32)
    weight = np.empty(trie.context_count, np.float32)
    by_order = np.split(probability, trie.order_start[1:-1])
    if backs_off := rule.form == "backoff":
        # A back-off weight divides by 1 less a sum of these, for which 32 bits are too few.
        precise = np.empty((2, max(map(len, by_order[:-1]), default=0)))
    combine = _back_off if backs_off else _interpolate

    def apply(order: int, suffix: Array | None, lower: Array, piece: tuple[int, int]) -> None:
        contexts, place = evidence.contexts(rule.counts, order, *piece, keep)
        with np.errstate(divide="ignore", invalid="ignore"):
            denominator = rule.denominator(contexts)
        shares = contexts.bounds, contexts.visible, rule.discount(order), denominator
        links = np.zeros(len(contexts.count), contexts.bounds.dtype) if suffix is None else suffix
        result: Array = by_order[order - 1][place]
        out = result
        if backs_off:
            out = precise[order % 2, place] if order < trie.order else np.empty(len(result))
        weights = weight[slice(*piece)] if order > 1 else np.empty(1, np.float32)
        combine(shares, frozen(links if suffix is None else links[place]), lower, out, weights)
        if backs_off:
            result[:] = out
        elif rule.form == "score":
            weights[:] = rule.constants[order - 1]
            result[result == 0] = rule.constants[0] / denominator[0] if order == 1 else 0

    with stage("Smoothing", trie.order) as advance:
        for order in range(1, trie.order + 1):
            suffix: Array | None = None  # Every n-gram then gets lower[0].
            if rule.form == "score":
                lower = np.zeros(1, np.float32)
            elif order == 1:
                lower = evidence.uniform.astype(np.float64 if backs_off else np.float32)
                suffix = np.arange(len(lower), dtype=trie.first_child.dtype)
            elif rule.form == "mixture":
                lower = np.full(1, 1 / evidence.size, np.float32)
            else:
                lower = precise[1 - order % 2] if backs_off else by_order[order - 2]
                suffix = evidence.counts.suffix[order]
            list(in_parallel(partial(apply, order, suffix, lower), _pieces(trie, order)))
            advance(1)
        by_order[0][evidence.uniform == 0] = 0
        probability[START] = 1  # Never predicted. ARPA files list it all the same.
        return _to_log10(probability), _to_log10(weight)


def _pieces(trie: Trie, order: int) -> list[tuple[int, int]]:
    """Ranges of contexts with about as many successors each, so that work arrays stay small."""
    if order == 1:
        return [(0, 0)]
    starts = np.arange(*trie.nodes(order), PIECE // 8, dtype=trie.first_child.dtype)[1:]
    cuts = {*trie.nodes(order - 1), *np.searchsorted(trie.first_child, starts).tolist()}
    return list(itertools.pairwise(sorted(cuts)))


@inline
def _kept(shares: Shares, ngram: int) -> float:
    _, count, discount, _ = shares
    seen = count[unsigned(ngram)]
    return float(seen - discount[unsigned(smaller(seen, len(discount) - 1))])


@kernel
def _interpolate(shares: Shares, suffix: Array, lower: Array, out: Array, weights: Array) -> None:
    bounds, _, _, denominators = shares
    for context in range(len(weights)):
        successors = range(bounds[context], bounds[context + 1])
        denominator = denominators[context] if denominators[context] > 0 else np.inf
        kept = 0.0
        for ngram in successors:
            prefetch(lower, suffix[unsigned(smaller(ngram + _AHEAD, len(suffix) - 1))])
            kept += _kept(shares, ngram)
        weights[context] = weight = 1 - kept / denominator
        for ngram in successors:
            at = unsigned(ngram)
            out[at] = min(_kept(shares, ngram) / denominator + weight * lower[suffix[at]], 1)


@kernel
def _back_off(shares: Shares, suffix: Array, lower: Array, out: Array, weights: Array) -> None:
    """Where no unseen word can take a context's spare mass, it is interpolated instead."""
    bounds, _, _, denominators = shares
    for context in range(len(weights)):
        successors = range(bounds[context], bounds[context + 1])
        denominator = denominators[context] if denominators[context] > 0 else np.inf
        kept, unseen_below = 0.0, 1.0
        for ngram in successors:
            prefetch(lower, suffix[unsigned(smaller(ngram + _AHEAD, len(suffix) - 1))])
            kept += _kept(shares, ngram)
            unseen_below -= lower[suffix[unsigned(ngram)]] * (_kept(shares, ngram) > 0)
        is_full = unseen_below < _NO_MASS
        weights[context] = weight = (1 - kept / denominator) / (1 if is_full else unseen_below)
        for ngram in successors:
            at, own = unsigned(ngram), _kept(shares, ngram) / denominator
            out[at] = min(own + weight * lower[suffix[at]] * (is_full | (own == 0)), 1)


def _to_log10(values: Array) -> Array:
    def convert(first: int, last: int) -> None:
        piece = values[first:last]
        with np.errstate(divide="ignore"):
            np.log(piece, out=piece)  # NumPy vectorises this on more processors than log10.
        piece *= np.float32(1 / np.log(10))

    over_range(convert, 0, len(values))
    return frozen(values)
