"""A back-off model with some of its nodes. The numbers stay as they were."""

from foreword.counts.editing import drop_descendants, with_only
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array, frozen
from foreword.text.events import START


def restricted(model: BackoffTrie, kept: Array) -> BackoffTrie:
    trie, log_probability, log_backoff = model
    values = log_probability[kept], log_backoff[kept[: trie.context_count]]
    return BackoffTrie(with_only(trie, kept), *map(frozen, values))


def reachable(model: BackoffTrie) -> BackoffTrie:
    """Without the n-grams that have <s> inside. Some toolkits list them, but no query asks."""
    trie = model.trie
    kept = trie.word[: trie.size] != START
    kept[START] = True
    if kept.all():
        return model
    drop_descendants(trie, kept)
    return restricted(model, kept)
