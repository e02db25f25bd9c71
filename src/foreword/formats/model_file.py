"""An n-gram model in Foreword's own file. docs/model-file.md is the specification."""

import dataclasses
import math
import mmap
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from foreword.counts.counts import PackedCounts
from foreword.counts.trie import make_trie
from foreword.errors import ForewordError
from foreword.formats.checks import checked_array, checked_sizes, checked_vocabulary, require
from foreword.formats.container import DamageError, read_container, write_container
from foreword.formats.contents import Contents
from foreword.formats.soundness import has_sound_numbers, is_sound_trie
from foreword.query.backoff import BackoffTrie
from foreword.runtime.arrays import Array, running_total
from foreword.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from foreword.formats.compact import Compact

_KINDS = {"backoff": "ngram", "score": "ngram-score", "mixture": "ngram-mixture"}
_INDEX_TYPES = (np.uint32, np.int64)


def write_model(file: BinaryIO, contents: Contents) -> None:
    trie, log_probability, log_backoff = contents.backoff
    header: dict[str, Any] = {
        "kind": _KINDS[contents.form],
        "tokenizer": dataclasses.asdict(contents.tokenizer),
        "nodes": np.diff(trie.order_start).tolist(),
        "training": contents.training,
    }
    if contents.form != "backoff":
        header |= {"constants": contents.constants, "uniform_size": contents.uniform_size}
    arrays = {
        "vocabulary": np.frombuffer(contents.vocabulary.words.text, np.uint8),
        "spellings": np.frombuffer(contents.vocabulary.spellings, np.uint8),
        "word": trie.word[: trie.size],
        "first_child": trie.first_child,
        "log_probability": log_probability,
        "log_backoff": log_backoff,
        "implied": contents.implied,
    }
    if contents.counts:
        arrays["small_counts"], arrays["large_counts"] = contents.counts
    write_container(file, header, arrays)


def read_model(data: bytes | mmap.mmap, name: str) -> "Contents | Compact":
    """Check a file's every byte and index, so that kernels can trust them, and wrap its arrays."""
    try:
        header, arrays = read_container(data, name)
        # The compact kinds are imported here because each kernel defined adds to start-up.
        if header["kind"] == "ngram-packed":
            from foreword.formats.packed_file import read_packed

            return read_packed(header, arrays)
        if header["kind"] == "ngram-bloom":
            from foreword.formats.bloom_file import read_bloom

            return read_bloom(header, arrays)
        if header["kind"] not in _KINDS.values():
            raise ForewordError(
                f"{name} is a {header['kind']!r} model; upgrade Foreword to use it."
            )
        return _contents(header, arrays)
    except DamageError as damage:
        reason = str(damage)
    except (AttributeError, KeyError, OverflowError, RecursionError, TypeError, ValueError):
        reason = "its contents are not a model's"
    raise ForewordError(f"{name} is damaged: {reason}. Copy it again, or train the model anew.")


def _contents(header: dict[str, Any], arrays: dict[str, Array]) -> Contents:
    take, sizes = partial(checked_array, arrays), checked_sizes(header)
    order_start = running_total(sizes)
    size, contexts = int(order_start[-1]), int(order_start[-2])
    first_child = take("first_child", contexts + 1, *_INDEX_TYPES)
    trie = make_trie(take("word", size, np.uint32), first_child, order_start)
    require(is_sound_trie(trie), "trie")

    words, spellings = (take(key, None, np.uint8).tobytes() for key in ("vocabulary", "spellings"))
    vocabulary = checked_vocabulary(words, spellings, sizes[0])

    implied = take("implied", None, np.int64)
    require(bool(np.all(np.diff(implied, prepend=-1, append=size) > 0)), "array 'implied'")
    counts = None
    if "small_counts" in arrays:
        small, large = (
            take("small_counts", size, np.uint8),
            take("large_counts", None, *_INDEX_TYPES),
        )
        counts = PackedCounts(small, large)
    backoff = BackoffTrie(
        trie, take("log_probability", size, np.float32), take("log_backoff", contexts, np.float32)
    )
    require(has_sound_numbers(backoff), "probability or back-off weight")
    tokenizer = Tokenizer(**header["tokenizer"])
    contents = Contents(tokenizer, vocabulary, backoff, implied, counts, dict(header["training"]))
    return contents if header["kind"] == "ngram" else _with_form(contents, header)


def _with_form(contents: Contents, header: dict[str, Any]) -> Contents:
    order, constants = contents.backoff.trie.order, tuple(map(float, header["constants"]))
    if header["kind"] == _KINDS["score"]:
        require(len(constants) == order and all(0 < c <= 1 for c in constants), "header")
        return dataclasses.replace(contents, form="score", constants=constants)
    size = int(header["uniform_size"])
    are_weights = min(constants) >= 0 and math.isclose(sum(constants), 1)
    require(len(constants) == order + 1 and are_weights and 0 < size < 2**63, "header")
    return dataclasses.replace(contents, form="mixture", constants=constants, uniform_size=size)
