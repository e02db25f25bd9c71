"""Scoring a stream of ids: a block of tokens at a time, one order at a time."""

import numpy as np

from foreword.counts.trie import IN_FLIGHT, MISSING, descend
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import choose, prefetch, scratch, unsigned
from foreword.runtime.jit import inline, kernel
from foreword.text.encoder import find_events
from foreword.text.events import START
from foreword.text.framing import STATE_SIZE, Rules, frame
from foreword.text.word_table import WordTable

# The longest text, in bytes, that `score_short_text` has room for.
SHORT_TEXT = 2048
_SHORT_IDS = 2 * SHORT_TEXT + 1


@inline
def _is_predicted(word: int, vocabulary_size: int) -> bool:
    return (word < vocabulary_size) & (word != START)


@kernel
def score_ids(model: BackoffTrie, ids: Array, scores: Array, lengths: Array) -> None:
    """Each token's log10 probability, and the length of the n-gram that gave it.

    <s> and ids beyond the vocabulary get 0 for both, and no context reaches back past them.
    """
    trie = model.trie
    order, words = len(trie.order_start) - 1, trie.order_start[1]
    # For each token of the block: its longest n-gram so far, and the back-offs beyond it.
    best, matched = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    backoff = scratch(IN_FLIGHT, np.float64)
    # For each token whose context is listed at the order in hand.
    token, context = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)
    node, word = scratch(IN_FLIGHT, np.int64), scratch(IN_FLIGHT, np.int64)

    done = 0
    while done < len(ids):
        first = max(0, done - (order - 1))  # Blocks overlap by one context.
        size = min(IN_FLIGHT, len(ids) - first)
        block = ids[first : first + size]
        live = 0
        for index in range(size):
            is_word = block[index] < words
            best[index], matched[index], backoff[index] = block[index] * is_word, 1, 0.0
            token[live], context[live] = index + 1, block[index]
            following = block[min(index + 1, size - 1)]
            live += is_word & (index + 1 < size) & _is_predicted(following, words)
        for length in range(2, order + 1):
            for place in range(live):
                node[place], word[place] = context[place], block[unsigned(token[place])]
            descend(trie, node, word, live)
            for place in range(live):
                found = node[place] != MISSING
                prefetch(model.log_backoff, choose(found, 0, context[place]))
            kept = 0
            for place in range(live):
                at, found = unsigned(token[place]), node[place] != MISSING
                step = model.log_backoff[unsigned(choose(found, 0, context[place]))]
                backoff[at] = choose(found, 0.0, backoff[at] + step)
                best[at] = choose(found, node[place], best[at])
                matched[at] = choose(found, length, matched[at])
                after = token[place] + 1
                token[kept], context[kept] = after, node[place]
                following = block[unsigned(min(after, size - 1))]
                kept += found & (after < size) & _is_predicted(following, words)
            live = kept
            if not live:
                break
        for index in range(done - first, size):
            at = unsigned(index)
            predicted = _is_predicted(block[at], words)
            score = model.log_probability[unsigned(best[at])] + backoff[at]
            scores[first + index] = choose(predicted, score, 0.0)
            lengths[first + index] = matched[at] * predicted
        done = first + size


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
    model: BackoffTrie, table: WordTable, rules: Rules, splitter: int, text: bytes
) -> float:
    """Every step from bytes to a total in one call, for a text that ends in TEXT_END."""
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
