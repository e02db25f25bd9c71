"""`train`: text to a model."""

from collections.abc import Sequence

import numpy as np

from foreword.counts.counting import count_ngrams
from foreword.counts.trie import MAX_ORDER
from foreword.errors import ForewordError
from foreword.formats.contents import Contents
from foreword.models.ngram import Model
from foreword.query.backoff import BackoffTrie
from foreword.smoothing.registry import ESTIMATORS
from foreword.text.corpus import read_corpus
from foreword.text.events import START
from foreword.text.sources import Source, read_blocks
from foreword.text.tokenizer import LineMode, Tokenizer, TokenizerName, check_choice


def train(
    text: Source,
    order: int = 5,
    smoothing: str = "modified-kneser-ney",
    tokenizer: TokenizerName = "words",
    *,
    lines: LineMode = "sentence",
    encoding: str | Sequence[str] = "utf-8",
    errors: str = "strict",
) -> Model:
    """Train on a path, a list of `Path`s, or any iterable of lines or of token lists.

    A path may name a file, compressed or not, a folder, or `-` for standard input. `encoding`
    is one name, or one for each path.
    """
    if not isinstance(order, int | np.integer) or not 1 <= order <= MAX_ORDER:
        raise ForewordError(f"The order is {order!r}; choose one from 1 to {MAX_ORDER}.")
    check_choice("smoothing", smoothing, ESTIMATORS)
    settings = Tokenizer(tokenizer, lines)

    corpus = read_corpus(read_blocks(text, settings, encoding, errors), settings)
    vocabulary, size = corpus.vocabulary, corpus.size
    counts = count_ngrams(corpus, int(order))
    del corpus  # Smoothing can use its memory.
    estimate = ESTIMATORS[smoothing](counts)

    sentences = int(counts.count[START])
    training = {
        "smoothing": smoothing,
        "tokens": size - sentences,
        "sentences": sentences,
        **estimate.parameters,
    }
    backoff = BackoffTrie(counts.trie, estimate.log_probability, estimate.log_backoff)
    return Model(Contents(settings, vocabulary, backoff, counts=counts.pack(), training=training))
