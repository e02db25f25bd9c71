"""`update`: a trained model and more text to the model of all the text."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from foreword.counts.counting import count_ngrams, count_type
from foreword.counts.counts import Counts, PackedCounts
from foreword.counts.editing import ngrams_of, without_word
from foreword.counts.trie import MISSING
from foreword.counts.union import add_counts, merge_vocabularies, place_words
from foreword.counts.walk import walk
from foreword.errors import ForewordError
from foreword.models.counting import Counted
from foreword.models.ngram import Model
from foreword.models.training import smooth
from foreword.runtime.arrays import Array, frozen
from foreword.smoothing.registry import ESTIMATORS
from foreword.smoothing.rule import sum_slices
from foreword.smoothing.settings import SmoothingOptions
from foreword.text.corpus import Corpus, read_corpus, read_weighted_corpus
from foreword.text.events import START, UNKNOWN
from foreword.text.selection import Selection
from foreword.text.sources import Block, Source, read_blocks
from foreword.text.vocabulary import Vocabulary

_SETTINGS = {"smoothing", "discounts_given", *SmoothingOptions.__annotations__}
# What a model's training may have lost, by the fact that shows it.
_LOSSES = {
    "prune": "was pruned",
    "cut_off": "was made from counts that are cut off",
    "min_count": "lost its rare words to --min-count",
    "vocabulary_size": "lost its rare words to --vocabulary-size",
}


def update(model: Model, text: Source, encoding: str | Sequence[str], errors: str) -> Model:
    if model.is_compact:
        raise _refusal("is packed or a Bloom filter, and keeps no exact counts")
    contents = model.contents
    training, packed = contents.training, contents.counts
    if packed is None or training.get("smoothing") not in ESTIMATORS:
        raise _refusal("keeps no counts (imported, mixed and shrunken models do not)")
    for fact in filter(training.get, _LOSSES):
        raise _refusal(_LOSSES[fact])
    tail = _last_words(model) if model.tokenizer.lines == "stream" else np.empty(0, np.uint32)

    blocks = read_blocks(text, model.tokenizer, encoding, errors)
    more, vocabulary = _count_more(model, tail, blocks)
    sentences = int(more.count[START])
    if not (tokens := int(more.of_order(1).sum()) - sentences):
        raise ForewordError("There are no tokens to add; give some text that has words.")
    facts = {key: value for key, value in training.items() if key not in _SETTINGS}
    facts["tokens"] += tokens
    facts["sentences"] += sentences

    # A model keeps no tally of its spellings, so the text that has more of a word decides.
    place, is_new, _ = place_words(model.vocabulary, vocabulary)
    respelt = is_new | (more.of_order(1) > _word_counts(model, packed).take(place, mode="clip"))
    words = merge_vocabularies(model.vocabulary, vocabulary, respelt)
    dtype = count_type(facts["tokens"] + facts["sentences"])
    counts = add_counts(contents.backoff.trie, packed, more, words, dtype)
    counted = Counted(model.tokenizer, words.vocabulary, counts, facts)
    return smooth(counted, training["smoothing"], **_options(training))


def _refusal(reason: str) -> ForewordError:
    return ForewordError(
        f"This model {reason}, so text cannot be added to it exactly. Use `foreword train` on all "
        "of the text, or train on the new text alone and use `foreword mix`."
    )


def _word_counts(model: Model, packed: PackedCounts) -> Array:
    """The unigrams' counts, without unpacking the rest."""
    small = packed.small[: len(model.vocabulary)]
    large = packed.large[: np.count_nonzero(small == np.iinfo(np.uint8).max)]
    return PackedCounts(small, large).unpack()


def _options(training: dict[str, Any]) -> dict[str, Any]:
    """A model's settings, less any discounts that were estimated from its counts."""
    options = {key: training.get(key) for key in SmoothingOptions.__annotations__}
    options["prune"] = 0  # SRILM's rules would bring their own.
    if not training.get("discounts_given"):
        del options["discounts"]
    return options


def _last_words(model: Model) -> Array:
    """The end of a stream: the one longest context that occurs once more than it is continued."""
    counts = Counted.of(model).counts
    trie = counts.trie
    if trie.order == 1:  # Any word will do to open the stream, for the space before a new line.
        return np.array([counts.count.argmax()], np.uint32)
    order = min(trie.order - 1, int(np.count_nonzero(np.diff(trie.order_start))))
    first, last = trie.nodes(order)
    bounds = trie.first_child[first : last + 1]
    ends = np.flatnonzero(
        counts.of_order(order) != sum_slices(counts.count, bounds[:-1], bounds[1:])
    )
    if len(ends) != 1 or model.contents.training.get("closed_vocabulary"):
        raise _refusal("is of a stream, and its counts do not show how that ended")
    return ngrams_of(trie, order, first + ends[0], first + ends[0] + 1).ravel()


def _count_more(model: Model, tail: Array, blocks: Iterable[Block]) -> tuple[Counts, Vocabulary]:
    """Count new text as the old was counted, with the n-grams that span the seam after `tail`."""
    training, known = model.contents.training, model.vocabulary
    if len(tail):
        line = " ".join(map(known.spelling, known.take(tail.tolist()))) + "\n"
        blocks = itertools.chain([Block(line.encode(), True, None)], blocks)
    read = read_weighted_corpus if training.get("weighted") else read_corpus
    corpus = read(blocks, model.tokenizer)
    if training.get("word_list"):
        corpus = _within(corpus, known)
    counts = count_ngrams(corpus, model.order)
    if len(tail):
        nodes, count = walk(counts.trie, corpus.ids[: len(tail)])[0], counts.count.copy()
        np.subtract.at(count, nodes[nodes != MISSING], 1)
        counts = Counts(counts.trie, frozen(count))
    if training.get("closed_vocabulary"):
        counts = without_word(counts, UNKNOWN)
    return counts, corpus.vocabulary


def _within(corpus: Corpus, listed: Vocabulary) -> Corpus:
    """With <unk> for each word that is not listed."""
    words = merge_vocabularies(corpus.vocabulary, listed)
    anything = np.ones(len(words.vocabulary))  # A text with no listed word is no error here.
    vocabulary, ids = Selection(listed.words.text).apply(words.vocabulary, anything)
    padded_ids = frozen(ids[words.base_ids][corpus.padded_ids])
    return replace(corpus, padded_ids=padded_ids, vocabulary=vocabulary)
