"""`Model`: an n-gram model in back-off form."""

import copy
import dataclasses
import io
import math
import os
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple, NewType, cast, overload

import numpy as np

from foreword.errors import ForewordError
from foreword.formats import files
from foreword.formats.container import map_file
from foreword.formats.contents import Contents
from foreword.formats.model_file import read_model, write_model
from foreword.models.base import LanguageModel
from foreword.query import scoring, state, top_k
from foreword.runtime.arrays import Array
from foreword.runtime.jit import bind
from foreword.runtime.pinning import pin
from foreword.text.sources import Line, PathLike, Source
from foreword.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from foreword.formats.compact import Compact
    from foreword.models.arithmetic import Arithmetic
    from foreword.smoothing.terms import Term

# What a model remembers of the words so far. Equal states score every continuation alike.
State = NewType("State", bytes)


class MappedFile(NamedTuple):
    path: Path
    identity: tuple[int, int, int]  # Changes when another file takes the name.

    @staticmethod
    def at(path: Path) -> "MappedFile":
        status = path.stat()
        return MappedFile(path.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns))

    def is_unchanged(self) -> bool:
        return os.path.exists(self.path) and self == MappedFile.at(self.path)  # noqa: PTH110


class _ByteCounter(io.RawIOBase):
    size = 0

    def write(self, data: Any) -> int:
        self.size += len(data)
        return len(data)


class Model(LanguageModel):
    """Made by `foreword.train` and `foreword.load`. Immutable, and safe to share among threads."""

    is_compact = False  # If so, `contents` is costly or refused.

    def __init__(self, contents: Contents, file: MappedFile | None = None) -> None:
        self._start(contents, contents.backoff.trie.order, file)
        self.contents, self._backoff = contents, contents.backoff

    def _start(self, contents: "Contents | Compact", order: int, file: MappedFile | None) -> None:
        LanguageModel.__init__(self, contents.tokenizer, contents.vocabulary, order)
        self._training, self._file = contents.training, file
        self._folds = contents.tokenizer.name == "words"

    @property
    def ngrams(self) -> list[int]:
        """How many n-grams of each order the model lists."""
        return self.contents.ngrams

    def info(self) -> dict[str, Any]:
        """What the model is and how it was trained, as JSON values."""
        return {
            "order": self.order,
            "ngrams": self.ngrams,
            "vocabulary": len(self.vocabulary),
            "tokenizer": self.tokenizer.name,
            "lines": self.tokenizer.lines,
            **copy.deepcopy(self._training),
        }

    def __repr__(self) -> str:
        return (
            f"<Model of order {self.order}: {len(self.vocabulary):,} words, "
            f"{sum(self.ngrams):,} n-grams, tokenizer {self.tokenizer.name!r}>"
        )

    @cached_property
    def file_size(self) -> int:
        """How many bytes its model file takes."""
        sink = _ByteCounter()
        self._write(cast(BinaryIO, sink))
        return sink.size

    def save(self, path: PathLike) -> None:
        """Write a model file, or ARPA if the name ends in .arpa, .arpa.gz or the like."""
        files.save(self.contents, path)

    def update(
        self, text: Source, *, encoding: str | Sequence[str] = "utf-8", errors: str = "strict"
    ) -> "Model":
        """A new model, as if trained on more text too. This one needs all of its counts."""
        from foreword.models.updating import update

        return update(self, text, encoding, errors)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._file and self._file.is_unchanged():
            return _map_again, (self._file, self.tokenizer)
        image = io.BytesIO()
        self._write(image)
        return _from_image, (image.getvalue(),)

    def _write(self, file: BinaryIO) -> None:
        write_model(file, self.contents)

    def state(self, context: Line = "", *, sentence_start: bool = True) -> State:
        """The state after a context, for `advance`. By default, that at a sentence's start."""
        ids = self.encoder.context(context, sentence_start=sentence_start)
        return State(self._read_context(ids).tobytes())

    def advance(self, state: State, word: str) -> tuple[float, State]:
        """The log10 probability of `word` in a state, and the state after it."""
        if isinstance(state, bytes) and not len(state) % 8:
            nodes = array("q", state)
            score = self._advance(nodes, self.encoder.token(word).encode(errors="surrogatepass"))
            if not math.isnan(score):
                return score, nodes.tobytes()  # type: ignore[return-value]
        raise ForewordError("That is not a state of this model; start from model.state().")

    @overload
    def score(self, text: str) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def score(self, text: Iterable[Line]) -> Array: ...
    def score(self, text: str | Iterable[Line]) -> float | Array:
        """The log10 probability of a text, or an array of that for each of several lines."""
        # One short line takes two microseconds, so it goes to one kernel with no call between.
        if isinstance(text, str):
            if text.isascii():
                encoded = (text.lower() if self._folds else text).encode() + b"\xff"
            else:
                encoded = self.encoder.joined([text])
            if len(encoded) < scoring.SHORT_TEXT:
                return self._score_short_text(encoded)
        return super().score(text)

    def score_ids(self, ids: Array) -> tuple[Array, Array]:
        ids = np.require(ids, np.uint32, ["C", "W"])
        scores, lengths = np.empty(len(ids)), np.empty(len(ids), np.uint8)
        scoring.score_ids(self._backoff, ids, scores, lengths)
        return scores, lengths

    def log_distribution(self, context: Array) -> Array:
        return state.log_distribution(self._backoff, self._read_context(context))

    def best_ids(
        self, context: Array, k: int, word_range: tuple[int, int]
    ) -> tuple[list[int], list[float]]:
        words, scores = np.empty(k, np.int64), np.empty(k)
        found = self._top_k(np.ascontiguousarray(context, np.uint32), word_range, words, scores)
        return words[:found].tolist(), scores[:found].tolist()

    def best_ids_batch(
        self, ids: Array, contexts: Array, k: int, ranges: Array
    ) -> tuple[Array, Array]:
        words, scores = np.empty((len(ranges), k), np.int64), np.empty((len(ranges), k))
        bounds = np.ascontiguousarray(contexts, np.int64), np.ascontiguousarray(ranges, np.int64)
        self._top_k_batch(np.ascontiguousarray(ids, np.uint32), *bounds, words, scores)
        return words, scores

    def terms(self, word: int, context: Array) -> "list[Term]":
        """Each order's part in the probability of an id after some ids, from the unigrams up."""
        return list(self._arithmetic.terms(int(word), context))

    @cached_property
    def _arithmetic(self) -> "Arithmetic":
        from foreword.models.arithmetic import Arithmetic

        return Arithmetic(self.contents)

    def _read_context(self, ids: Array) -> Array:
        nodes = np.empty(self.order - 1, np.int64)
        state.read_context(self._backoff, np.require(ids, np.uint32, ["C", "W"]), nodes)
        return nodes

    @cached_property
    def _score_short_text(self) -> Callable[[bytes], float]:
        encoder = self.encoder
        fixed = self._backoff, self.vocabulary.table, encoder.rules, encoder.splitter
        return bind(scoring.score_short_text, pin(fixed), then=(b"",))

    @cached_property
    def _advance(self) -> Callable[["array[int]", bytes], float]:
        parts = pin((self._backoff, self.vocabulary.table))
        return bind(state.advance, parts, then=(array("q"), b""))

    @cached_property
    def _top_k(self) -> Callable[[Array, tuple[int, int], Array, Array], int]:
        model = self._backoff
        examples = np.empty(0, np.uint32), (0, 0), np.empty(0, np.int64), np.empty(0)
        return bind(top_k.top_k, model, self.maxima, then=examples)

    @cached_property
    def _top_k_batch(self) -> Callable[[Array, Array, Array, Array, Array], None]:
        from foreword.query.batch import top_k_batch

        table = np.empty((0, 2), np.int64)
        examples = np.empty(0, np.uint32), table, table, table, np.empty((0, 2))
        return bind(top_k_batch, self._backoff, self.maxima, then=examples)

    @cached_property
    def maxima(self) -> Array:
        return top_k.block_maxima(self._backoff)


def make_model(contents: "Contents | Compact", file: MappedFile | None = None) -> Model:
    """The model of the class that suits the form of `contents`."""
    if not isinstance(contents, Contents):
        from foreword.formats.packed_file import PackedContents
        from foreword.models.bloom import BloomModel
        from foreword.models.packed import PackedModel

        kind: Any = PackedModel if isinstance(contents, PackedContents) else BloomModel
        return cast(Model, kind(contents, file))
    if contents.form == "backoff":
        return Model(contents, file)
    from foreword.models.forms import MixtureModel, ScoreModel

    return (ScoreModel if contents.form == "score" else MixtureModel)(contents, file)


def map_model(path: Path, retokenize: Callable[[Tokenizer], Tokenizer]) -> Model:
    file = MappedFile.at(path)
    contents = read_model(map_file(path), str(path))
    return make_model(dataclasses.replace(contents, tokenizer=retokenize(contents.tokenizer)), file)


def _map_again(file: MappedFile, tokenizer: Tokenizer) -> Model:
    if not file.is_unchanged():
        raise ForewordError(f"{file.path} has changed since this model was pickled; load it anew.")
    return map_model(file.path, lambda _: tokenizer)


def _from_image(image: bytes) -> Model:
    return make_model(read_model(image, "The pickled model"))
