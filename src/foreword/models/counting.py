"""`count`: text or count files to counts, the first half of training."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from foreword.counts.counting import count_ngrams
from foreword.counts.counts import Counts
from foreword.counts.trie import MAX_ORDER
from foreword.errors import ForewordError
from foreword.runtime.arrays import Array
from foreword.text.corpus import read_corpus
from foreword.text.events import START
from foreword.text.sources import PathLike, Source, read_blocks
from foreword.text.tokenizer import LineMode, Tokenizer, TokenizerName
from foreword.text.vocabulary import Vocabulary


class CountOptions(TypedDict, total=False):
    lines: LineMode
    encoding: str | Sequence[str]  # One name, or one for each path.
    errors: str
    min_count: int
    vocabulary_size: int | None
    vocabulary: PathLike | Iterable[str] | None
    closed_vocabulary: bool
    padding: Literal["single", "full"]
    weighted: bool
    from_counts: bool


@dataclass(frozen=True, eq=False)
class Counted:
    tokenizer: Tokenizer
    vocabulary: Vocabulary
    counts: Counts  # With one start marker, whatever the padding: see `pad_fully`.
    facts: dict[str, Any]  # What was counted and how, as JSON values.
    ids: Array | None = None


def count(
    text: Source,
    order: int = 5,
    tokenizer: TokenizerName = "words",
    *,
    keep_ids: bool = False,
    **options: Unpack[CountOptions],
) -> Counted:
    """Count the n-grams of a path, a list of `Path`s, or any iterable of lines or token lists."""
    if not isinstance(order, int | np.integer) or not 1 <= order <= MAX_ORDER:
        raise ForewordError(f"The order is {order!r}; choose one from 1 to {MAX_ORDER}.")
    settings = Tokenizer(tokenizer, options.get("lines", "sentence"))
    encoding, errors = options.get("encoding", "utf-8"), options.get("errors", "strict")
    corpus = read_corpus(read_blocks(text, settings, encoding, errors), settings)
    counts = count_ngrams(corpus, int(order))
    sentences = int(counts.count[START])
    facts = {"tokens": corpus.size - sentences, "sentences": sentences}
    return Counted(settings, corpus.vocabulary, counts, facts, corpus.ids if keep_ids else None)
