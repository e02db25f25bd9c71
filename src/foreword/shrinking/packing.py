"""Between the plain layout and the packed one."""

import numpy as np

from foreword.counts.trie import make_trie
from foreword.errors import ForewordError
from foreword.query.backoff import BackoffTrie
from foreword.query.packed import Backoffs, FirstChildren, Probabilities, packed_backoff
from foreword.runtime.arrays import NARROW_LIMIT, Array, frozen
from foreword.runtime.bit_columns import BitColumn, bit_column, decode, fixed_width, rising_column
from foreword.runtime.subsets import indexed_subset, subset_of
from foreword.shrinking.quantising import quantise_logs
from foreword.shrinking.suffixes import with_suffixes
from foreword.text.events import END, START, UNKNOWN

_LEAST_USE = 1e-20
_WORTH_A_SUBSET = 0.8


def pack_backoff(model: BackoffTrie, bits: int, backoff_bits: int) -> BackoffTrie:
    model, suffix = with_suffixes(model)
    trie = model.trie
    if trie.size >= NARROW_LIMIT:
        raise ForewordError("A packed model holds fewer than 2³² n-grams; prune this one first.")
    ranks = np.zeros(trie.size, np.uint32)
    for order in range(2, trie.order + 1):
        firsts = _first_suffixes(trie.first_child, trie.order_start, order, suffix[order - 1])
        ranks[slice(*trie.nodes(order))] = suffix[order] - firsts
    is_stored = (np.diff(trie.first_child) > 0) | (model.log_backoff != 0)
    if np.count_nonzero(is_stored) < _WORTH_A_SUBSET * len(is_stored):
        contexts = subset_of(is_stored)
    else:
        contexts, is_stored[:] = indexed_subset(np.empty(0, np.uint8)), True
    uses = _uses(model)
    return packed_backoff(
        bit_column(ranks),
        FirstChildren(contexts, rising_column(trie.first_child[np.append(is_stored, True)])),
        _probabilities(model, uses, bits),
        Backoffs(contexts, *_backoffs(model, is_stored, uses, backoff_bits)),
    )


def unpack_backoff(packed: BackoffTrie) -> BackoffTrie:
    """The plain model with the same scores. Only a damaged one can fail its checks."""
    starts = packed.trie.order_start
    size, contexts = int(starts[-1]), int(starts[-2])
    first_child = decode(packed.trie.first_child, 0, contexts + 1, np.uint32)
    word = decode(packed.trie.word, 0, size, np.uint32)
    suffix: Array = np.arange(int(starts[1]), dtype=np.int64)
    word[: starts[1]] = suffix
    for order in range(2, len(starts)):
        nodes, lower = slice(*starts[order - 1 : order + 1]), slice(*starts[order - 2 : order])
        suffix = np.add(word[nodes], _first_suffixes(first_child, starts, order, suffix))
        if len(suffix) and suffix.max() >= lower.stop - lower.start:
            raise ForewordError("This packed model is damaged; copy it again, or shrink it anew.")
        word[nodes] = word[lower].take(suffix)
    return BackoffTrie(
        make_trie(word, first_child, starts),
        frozen(decode(packed.log_probability, 0, size, np.float32)),
        frozen(decode(packed.log_backoff, 0, contexts, np.float32)),
    )


def _first_suffixes(first_child: Array, starts: Array, order: int, links: Array) -> Array | int:
    """For each n-gram of an order, the suffix link that rank 0 stands for.

    `links` are the suffix links of the order below.
    """
    if order == 2:
        return 0
    widths = np.diff(first_child[starts[order - 2] : starts[order - 1] + 1])
    return np.repeat(first_child[starts[order - 3] :][links] - starts[order - 2], widths)


def _uses(model: BackoffTrie) -> list[Array]:
    """For each order, about how often each n-gram occurs in text: the chain rule's probability."""
    trie = model.trie
    uses: list[Array] = []
    for order in range(1, trie.order + 1):
        use = 10 ** model.log_probability[slice(*trie.nodes(order))]
        if order == 1:
            use[START] = use[END]
        else:
            first, last = trie.nodes(order - 1)
            use *= np.repeat(uses[-1], np.diff(trie.first_child[first : last + 1]))
        uses.append(np.maximum(use, _LEAST_USE))
    return uses


def _probabilities(model: BackoffTrie, uses: list[Array], bits: int) -> Probabilities:
    """<unk> stays exact: it is far commoner in new text than its probability says."""
    by_order = np.split(model.log_probability, model.trie.order_start[1:-1])
    quantised = [
        quantise_logs(values, use, bits, values[: UNKNOWN + 1] if order == 1 else values[:0])
        for order, (values, use) in enumerate(zip(by_order, uses, strict=True), 1)
    ]
    levels, codes = zip(*quantised, strict=True)
    bits = max(1, (max(map(len, levels)) - 1).bit_length())
    table = np.zeros((len(levels), 1 << bits), np.float32)
    for row, used in zip(table, levels, strict=True):
        row[: len(used)] = used
    data = fixed_width(np.concatenate(codes), bits)
    return Probabilities(data, bits, frozen(table.ravel()), model.trie.order_start)


def _backoffs(
    model: BackoffTrie, is_stored: Array, uses: list[Array], bits: int
) -> tuple[BitColumn, Array]:
    """One table for all orders: a block's base takes up the codes of the orders below."""
    table, codes = np.empty(0, np.float32), [np.empty(0, np.uint32)]
    for order, use in enumerate(uses[:-1], 1):
        nodes = slice(*model.trie.nodes(order))
        values, weights = model.log_backoff[nodes][is_stored[nodes]], use[is_stored[nodes]]
        levels, indices = quantise_logs(values, weights, bits, exact=np.zeros(1))
        commonest = np.argsort(-np.bincount(indices, minlength=len(levels)), kind="stable")
        codes.append((len(table) + np.argsort(commonest)).astype(np.uint32)[indices])
        table = np.append(table, levels[commonest])
    return bit_column(np.concatenate(codes)), frozen(table)
