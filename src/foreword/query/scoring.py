"""Scoring a stream of ids: a block of tokens at a time, one order at a time."""

import numpy as np

from foreword.counts.trie import IN_FLIGHT, MISSING
from foreword.query.backoff import BackoffTrie
from foreword.query.layout import descend_tokens
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import choose, prefetch_item, scratch, signed, unsigned
from foreword.runtime.jit import inline, kernel
from foreword.runtime.pinning import Pinned, unpin
from foreword.text.encoder import find_events
from foreword.text.events import START
from foreword.text.framing import GAP, STATE_SIZE, Rules, frame
from foreword.text.word_table import WordTable

# The longest text, in bytes, that `score_short_text` has room for.
SHORT_TEXT = 2048
_SHORT_IDS = 2 * SHORT_TEXT + 1


@inline
def _is_predicted(word: int, vocabulary_size: int) -> bool:
    return (word < vocabulary_size) & (word != START)


@inline
def _back_off(model: BackoffTrie, tokens: Array, contexts: Array, count: int, total: Array) -> None:
    for place in range(count):
        total[unsigned(tokens[place])] += model.log_backoff[unsigned(contexts[place])]


@kernel
def score_ids(model: BackoffTrie, ids: Array, scores: Array, lengths: Array) -> None:
    """Each token's log10 probability, and the length of the n-gram that gave it.

    <s> and ids beyond the vocabulary get 0 for both, and no context reaches back past them.
    """
    trie = model.trie
    order, words = len(trie.order_start) - 1, trie.order_start[1]
    # For each token of the block: its longest n-gram so far, and the back-offs beyond it.
    best, matched = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.uint8)
    backoff, word_after = scratch(IN_FLIGHT, np.float64), scratch(IN_FLIGHT, np.int64)
    # For each token whose context is listed at the order in hand.
    token, context = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    node, word = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    # For each token that was not found there. Its back-off is added once it has been fetched.
    missed, missed_context = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)

    done = 0
    while done < len(ids):
        first = max(0, done - (order - 1))  # Blocks overlap by one context.
        size = min(IN_FLIGHT, len(ids) - first)
        live = misses = 0
        for index in range(size):
            this = signed(ids[unsigned(first + index)])
            after = signed(ids[unsigned(first + min(index + 1, size - 1))])
            goes_on = (this < words) & (index + 1 < size) & _is_predicted(after, words)
            best[index], backoff[index] = choose(this < words, this, 0), 0.0
            matched[index], word_after[index] = (
                _is_predicted(this, words),
                choose(goes_on, after, -1),
            )
            at = unsigned(live)
            token[at], context[at], node[at], word[at] = index + 1, this, this, after
            live += goes_on
        for length in range(2, order + 1):
            descend_tokens(trie, node, word, live, token, word_after)
            _back_off(model, missed, missed_context, misses, backoff)
            kept = misses = 0
            for place in range(live):
                at, child, parent = unsigned(token[place]), node[place], context[place]
                found = child != MISSING
                backoff[at] = choose(found, 0.0, backoff[at])
                best[at] = choose(found, child, best[at])
                matched[at] = choose(found, length, matched[at])
                missed[unsigned(misses)], missed_context[unsigned(misses)] = at, parent
                misses += not found
                to, after = unsigned(kept), word_after[at]
                token[to], context[to], node[to], word[to] = signed(at) + 1, child, child, after
                kept += found & (after >= 0)
            for place in range(misses):
                prefetch_item(model.log_backoff, missed_context[place])
                prefetch_item(model.log_probability, best[unsigned(missed[place])])
            live = kept
            if not live:
                break
        for index in range(size):
            prefetch_item(model.log_probability, best[index])
        _back_off(model, missed, missed_context, misses, backoff)
        for index in range(done - first, size):
            at, to = unsigned(index), unsigned(first + index)
            score = model.log_probability[unsigned(best[at])] + backoff[at]
            scores[to], lengths[to] = choose(matched[at], score, 0.0), matched[at]
        done = first + size


def score_last_words(model: BackoffTrie, ngrams: Array) -> tuple[Array, Array]:
    """`score_ids` for the last word of each row of ids, after that row alone."""
    ids = np.pad(ngrams, ((0, 0), (1, 0)), constant_values=GAP)
    scores, lengths = np.empty(ids.shape), np.empty(ids.shape, np.uint8)
    score_ids(model, ids.ravel(), scores.ravel(), lengths.ravel())
    return scores[:, -1], lengths[:, -1]


@kernel
def sum_runs(scores: Array, ends: Array, totals: Array) -> None:
    """totals[i] is the sum of the scores from ends[i - 1] to ends[i]."""
    start = 0
    for run in range(len(ends)):
        total = 0.0
        for index in range(start, ends[run]):
            total += scores[index]
        totals[run], start = total, ends[run]


@kernel
def score_short_text(
    parts: Pinned[tuple[BackoffTrie, WordTable, Rules, int]], text: bytes
) -> float:
    """Every step from bytes to a total in one call, for a text that ends in TEXT_END."""
    model, table, rules, splitter = unpin(parts)
    events, lengths = scratch(SHORT_TEXT, np.uint32), scratch(SHORT_TEXT, np.uint32)
    ids, state = scratch(_SHORT_IDS, np.uint32), scratch(STATE_SIZE, np.int64)
    scores, matched = scratch(_SHORT_IDS, np.float64), scratch(_SHORT_IDS, np.uint8)
    end, total = scratch(1, np.int64), scratch(1, np.float64)
    for index in range(STATE_SIZE):
        state[index] = 0
    count = find_events(table, splitter, text, events, lengths)
    size = frame(rules, state, events[:count], ids, end)
    score_ids(model, ids[:size], scores, matched)
    sum_runs(scores, end, total)
    return float(total[0])
