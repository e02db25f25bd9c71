"""The file of a Bloom-filter model. docs/model-file.md is the specification."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foreword.formats.checks import checked_array, require
from foreword.formats.compact import Compact, read_shared
from foreword.query.bloom import MOST_LEVELS, BloomCounts, BloomFilter
from foreword.runtime.arrays import Array

_MOST_HASHES = 64


@dataclass(frozen=True, eq=False)
class BloomContents(Compact):
    counts: BloomCounts

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        header, arrays = super().stored()
        (bits, hashes), values, discounts, _, total, share = self.counts
        own = {"hashes": hashes, "unigram_total": total, "uniform_share": share}
        arrays |= {"filter": bits, "values": values, "discounts": discounts}
        return {"kind": "ngram-bloom", **header, **own}, arrays


def read_bloom(header: dict[str, Any], arrays: dict[str, Array]) -> BloomContents:
    shared = read_shared(header, arrays)
    nodes, hashes = shared[2], header["hashes"]
    total, share = float(header["unigram_total"]), float(header["uniform_share"])
    require(type(hashes) is int and 0 < hashes <= _MOST_HASHES, "header")
    require(1 <= total < np.inf and 0 < share <= 1, "header")
    bits = checked_array(arrays, "filter", None, np.uint8)
    values = checked_array(arrays, "values", None, np.float32)
    discounts = checked_array(arrays, "discounts", len(nodes), np.float32)
    require(len(bits), "array 'filter'")
    require(1 < len(values) <= MOST_LEVELS + 1 and values[0] == 0, "array 'values'")
    require(np.all((values[1:] >= 1) & (values[1:] < np.inf)), "array 'values'")
    require(np.all((discounts > 0) & (discounts < 1)), "array 'discounts'")
    counts = BloomCounts(BloomFilter(bits, hashes), values, discounts, nodes[0], total, share)
    return BloomContents(*shared, counts)
