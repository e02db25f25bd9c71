"""`count`: text or count files to counts, the first half of training."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, TypedDict, Unpack, get_args

import numpy as np

from foreword.counts.counting import count_ngrams
from foreword.counts.counts import Counts
from foreword.counts.cutoffs import restrict, survivors
from foreword.counts.editing import find, without_word
from foreword.counts.padding import pad_fully
from foreword.counts.trie import MAX_ORDER, MISSING
from foreword.errors import ForewordError
from foreword.runtime.arrays import Array
from foreword.text.corpus import read_corpus, read_weighted_corpus
from foreword.text.encoder import Encoder
from foreword.text.events import END, FIRST_WORD, START, UNKNOWN
from foreword.text.selection import Selection, read_word_list
from foreword.text.sources import PathLike, Source, as_path, read_blocks
from foreword.text.tokenizer import LineMode, Tokenizer, TokenizerName, check_choice
from foreword.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from foreword.models.ngram import Model

Padding = Literal["single", "full"]


class CountOptions(TypedDict, total=False):
    lines: LineMode
    encoding: str | Sequence[str]  # One name, or one for each path.
    errors: str
    min_count: int  # Rarer words become <unk>.
    vocabulary_size: int | None  # All but this many of the commonest words become <unk>.
    vocabulary: PathLike | Iterable[str] | None  # The words to know, or a file of one a line.
    closed_vocabulary: bool  # N-grams that hold <unk> are left out.
    padding: Padding
    weighted: bool  # Each line starts with how many times it counts.
    from_counts: bool  # The lines are n-grams with their counts.


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Counted:
    """The n-grams of a text and how often each occurs. Made by `foreword.count`."""

    tokenizer: Tokenizer
    vocabulary: Vocabulary
    counts: Counts  # With one start marker, whatever the padding: see `pad_fully`.
    facts: dict[str, Any]  # What was counted and how, as JSON values.
    ids: Array | None = None

    @staticmethod
    def of(model: "Model") -> "Counted":
        """The counts that a trained model keeps."""
        contents = model.contents
        if contents.counts is None:
            raise ForewordError(
                "This model holds no counts, as it is imported, mixed or shrunken; count its text."
            )
        counts = Counts(contents.backoff.trie, contents.counts.unpack())
        facts = {key: value for key, value in contents.training.items() if key in _FACTS}
        if least := facts.get("least_count"):  # Leave out the nodes that smoothing added.
            counts = restrict(counts, survivors(counts, [0] * len(least)))
            facts["least_count"] = list(map(max, least, contents.training.get("prune", least)))
        if "prune" in contents.training:
            facts["cut_off"] = True
        return Counted(contents.tokenizer, contents.vocabulary, counts, facts)

    @property
    def order(self) -> int:
        return self.counts.trie.order

    @property
    def ngrams(self) -> list[int]:
        """How many distinct n-grams of each order occur, with one start marker."""
        return [int(np.count_nonzero(self.counts.of_order(n + 1))) for n in range(self.order)]

    def frequency(self, ngram: str | Sequence[str]) -> int:
        """How often some tokens, in a list or with spaces between, occur in a row."""
        encoder = Encoder(self.tokenizer, self.vocabulary)
        tokens = list(map(encoder.token, ngram.split() if isinstance(ngram, str) else ngram))
        if not 1 <= len(tokens) <= self.order:
            raise ForewordError(f"Got {len(tokens)} tokens; give from 1 to {self.order}.")
        if not all(token in self.vocabulary for token in tokens):
            return 0
        ids = list(map(self.vocabulary.id, tokens))
        while self._is_padded and ids[:2] == [START, START] and ids[-1] != START:
            del ids[0]
        node = find(self.counts.trie, np.array([ids]))[0]
        return 0 if node == MISSING else int(self.counts.count[node])

    def save(self, path: PathLike) -> None:
        """Write a count file in SRILM's format, compressed if the name ends in .gz or the like."""
        from foreword.formats.files import replacing_text

        with replacing_text(as_path(path)) as file:
            self.write(file)

    def write(self, file: BinaryIO) -> None:
        """As `save`, to an open file."""
        from foreword.formats.count_writer import write_counts

        write_counts(file, self.vocabulary, self._padded_counts())

    def __repr__(self) -> str:
        return f"<Counts of order {self.order}: {sum(self.ngrams):,} n-grams>"

    @property
    def _is_padded(self) -> bool:
        return self.facts.get("padding") == "full"

    def _padded_counts(self) -> Counts:
        return pad_fully(self.counts) if self._is_padded else self.counts


# The options that are among the facts wherever they differ from these.
_DEFAULTS = {
    "min_count": 1,
    "vocabulary_size": None,
    "closed_vocabulary": False,
    "padding": "single",
    "weighted": False,
    "from_counts": False,
}
_FACTS = {"tokens", "sentences", "word_list", "cut_off", "least_count", *_DEFAULTS}


def count(
    text: Source,
    order: int = 5,
    tokenizer: TokenizerName = "words",
    *,
    keep_ids: bool = False,
    **options: Unpack[CountOptions],
) -> Counted:
    """Count the n-grams of a path, a list of `Path`s, or any iterable of lines or token lists.

    A path may name a file, compressed or not, a folder, or `-` for standard input. `keep_ids` also
    keeps the text as ids, unless it is weighted or comes from counts.
    """
    settings = Tokenizer(tokenizer, options.get("lines", "sentence"))
    _check(order, settings, options)
    encoding, errors = options.get("encoding", "utf-8"), options.get("errors", "strict")
    listed = None
    if (words := options.get("vocabulary")) is not None:
        listed = read_word_list(words, settings, _shared(encoding), errors)
    selection = Selection(listed, options.get("min_count", 1), options.get("vocabulary_size"))

    if options.get("from_counts"):
        counted = _read_count_files(text, int(order), settings, selection, options)
    else:
        read = read_weighted_corpus if options.get("weighted") else read_corpus
        corpus = read(read_blocks(text, settings, encoding, errors), settings, selection)
        ids = corpus.ids if keep_ids and corpus.weights is None else None
        counted = Counted(settings, corpus.vocabulary, count_ngrams(corpus, int(order)), {}, ids)
        del corpus

    counts = counted.counts
    if options.get("closed_vocabulary"):
        counts = without_word(counts, UNKNOWN)
    unigrams = counts.of_order(1)
    if not unigrams[FIRST_WORD:].any() and not unigrams[UNKNOWN]:
        raise ForewordError("There are no words to train on; check the input and the tokenizer.")
    sentences = int(unigrams[START])
    facts = {"tokens": int(unigrams.sum()) - sentences, "sentences": sentences, **counted.facts}
    for name, value in options.items():
        if name in _DEFAULTS and value != _DEFAULTS[name]:
            facts[name] = value.item() if isinstance(value, np.generic) else value
    if listed:
        facts["word_list"] = True
    return dataclasses.replace(counted, counts=counts, facts=facts)


def checked_order(order: object, highest: int = MAX_ORDER) -> int:
    if not isinstance(order, int | np.integer) or not 1 <= order <= highest:
        raise ForewordError(f"The order is {order!r}; choose one from 1 to {highest}.")
    return int(order)


def _check(order: int, tokenizer: Tokenizer, options: CountOptions) -> None:
    for name in options:
        check_choice("option", name, CountOptions.__annotations__)
    checked_order(order)
    check_choice("padding", options.get("padding", "single"), get_args(Padding))
    if options.get("padding") == "full" and tokenizer.lines == "stream":
        raise ForewordError("A stream has no sentences to pad; leave out --padding full.")
    if options.get("weighted") and options.get("from_counts"):
        raise ForewordError("Counts carry their own weights; give --weighted or --from-counts.")
    if options.get("weighted") and tokenizer.lines != "sentence":
        raise ForewordError("A weight is for one line, so --weighted needs --lines sentence.")


def _shared(encoding: str | Sequence[str]) -> str:
    """The encoding of every file, where there is just one."""
    if isinstance(encoding, list | tuple):
        return str(encoding[0]) if len(encoding) == 1 else "utf-8"
    return str(encoding)


def _read_count_files(
    source: Source, order: int, tokenizer: Tokenizer, selection: Selection, options: CountOptions
) -> Counted:
    from foreword.formats.count_assembly import renumbered
    from foreword.formats.count_layouts import without_indexes
    from foreword.formats.count_reader import read_counts

    encoding, errors = options.get("encoding", "utf-8"), options.get("errors", "strict")
    blocks = read_blocks(source, tokenizer, encoding, errors, without_indexes)
    vocabulary, counts, thresholds = read_counts(blocks, tokenizer, order)
    if not counts.count[[START, END]].any():
        if options.get("padding") == "full":
            raise ForewordError("These counts have no sentences to pad; leave out --padding full.")
        tokenizer = Tokenizer(tokenizer.name, "stream")
    elif tokenizer.lines == "stream":
        raise ForewordError("These counts have sentence markers; leave out --lines stream.")
    facts: dict[str, Any] = {"cut_off": True} if _is_cut_off(counts, tokenizer) else {}
    if facts and max(thresholds) > 1:
        facts["least_count"] = thresholds
    if not selection.keeps_all:
        vocabulary, new_ids = selection.apply(vocabulary, counts.of_order(1))
        counts = renumbered(counts, new_ids, len(vocabulary))
    return Counted(tokenizer, vocabulary, counts, facts)


def _is_cut_off(counts: Counts, tokenizer: Tokenizer) -> bool:
    """In a whole list, each occurrence goes on into the next order, but for a sentence's end."""
    trie, last_word = counts.trie, tokenizer.lines == "stream"
    for order in range(1, trie.order):
        goes_on = trie.word[slice(*trie.nodes(order))] != END
        expected = int(counts.of_order(order).sum(where=goes_on))
        if abs(expected - int(counts.of_order(order + 1).sum())) > last_word:
            return True
    return False
