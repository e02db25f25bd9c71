"""The file of a packed model. docs/model-file.md is the specification."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from foreword.formats.checks import checked_array, require
from foreword.formats.compact import Compact, read_shared
from foreword.query.backoff import BackoffTrie
from foreword.query.packed import Backoffs, FirstChildren, PackedTrie, Probabilities, packed_backoff
from foreword.runtime.arrays import Array, frozen, running_total
from foreword.runtime.bit_columns import (
    BitColumn,
    RisingColumn,
    decode,
    fixed_width_bytes,
    is_sound_column,
)
from foreword.runtime.subsets import indexed_subset, subset_bytes
from foreword.runtime.threads import PIECE, over_range

MOST_BITS = 16
_PIECE = PIECE // 4


@dataclass(frozen=True, eq=False)
class PackedContents(Compact):
    backoff: BackoffTrie
    implied: list[int]  # The markers that an ARPA file left out.

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        header, arrays = super().stored()
        trie, probabilities, backoffs = cast(
            tuple[PackedTrie, Probabilities, Backoffs], self.backoff
        )
        columns = {
            "rank": trie.word,
            "first_child": trie.first_child.nodes,
            "backoff": backoffs.codes,
        }
        for name, column in columns.items():
            arrays[f"{name}_heads"], arrays[name] = column
        arrays["contexts"] = backoffs.contexts.bits
        arrays["probability"] = probabilities.codes
        arrays["probability_levels"] = probabilities.levels
        arrays["backoff_levels"] = backoffs.levels
        own = {"bits": probabilities.bits, "implied": self.implied}
        return {"kind": "ngram-packed", **header, **own}, arrays


def read_packed(header: dict[str, Any], arrays: dict[str, Array]) -> PackedContents:
    shared = read_shared(header, arrays)
    order_start, bits, implied = frozen(running_total(shared[2])), header["bits"], header["implied"]
    order, size, contexts = len(order_start) - 1, int(order_start[-1]), int(order_start[-2])
    require(type(bits) is int and 0 < bits <= MOST_BITS, "header")
    require(implied == [marker for marker in range(3) if marker in implied], "header")

    def column(name: str, length: int) -> tuple[Array, Array]:
        heads = checked_array(arrays, f"{name}_heads", None, np.int64)
        data = checked_array(arrays, name, None, np.uint8)
        require(is_sound_column(BitColumn(heads, data), length), f"array {name!r}")
        return heads, data

    probabilities = Probabilities(
        checked_array(arrays, "probability", fixed_width_bytes(size, bits), np.uint8),
        bits,
        checked_array(arrays, "probability_levels", order << bits, np.float32),
        order_start,
    )
    marks = checked_array(arrays, "contexts", None, np.uint8)
    require(len(marks) in (0, subset_bytes(contexts)), "array 'contexts'")
    subset = indexed_subset(marks)
    stored = int(subset.before[-1]) if len(marks) else contexts
    backoffs = Backoffs(
        subset,
        BitColumn(*column("backoff", stored)),
        checked_array(arrays, "backoff_levels", None, np.float32),
    )
    require(np.all(probabilities.levels <= 0), "probability")
    require(_are_sound_backoffs(backoffs, stored), "back-off weight")
    ranks = BitColumn(*column("rank", size))
    first_child = FirstChildren(subset, RisingColumn(*column("first_child", stored + 1)))
    require(_is_sound_trie(ranks, first_child, order_start), "trie")
    backoff = packed_backoff(ranks, first_child, probabilities, backoffs)
    return PackedContents(*shared, backoff, list(map(int, implied)))


def _are_sound_backoffs(backoffs: Backoffs, size: int) -> bool:
    def are_known(first: int, last: int) -> bool:
        return bool(decode(backoffs.codes, first, last).max() < len(backoffs.levels))

    return bool(np.all(backoffs.levels < np.inf)) and all(over_range(are_known, 0, size, _PIECE))


def _is_sound_trie(ranks: BitColumn, first_child: FirstChildren, starts: Array) -> bool:
    """Whether each order's slices tile the next order, and hold rising ranks below V."""

    def piece_is_sound(first: int, last: int) -> bool:
        ends = decode(first_child, first, last + 1)
        if ends[0] < starts[1] or ends[-1] > starts[-1] or np.any(ends[1:] < ends[:-1]):
            return False
        values = decode(ranks, ends[0] - 1, ends[-1])
        rises = np.append(values[1:] > values[:-1], True)
        rises[ends - ends[0]] = True
        return bool(rises.all() and values.max() < starts[1])

    firsts = [decode(first_child, start, start + 1)[0] for start in starts[:-1]]
    return np.array_equal(firsts, starts[1:]) and all(
        over_range(piece_is_sound, 0, starts[-2], _PIECE)
    )
