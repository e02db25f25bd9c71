"""What the packed and the Bloom-filter files share. docs/model-file.md is the specification."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from foreword.formats.checks import checked_sizes, checked_vocabulary
from foreword.formats.word_coding import decode_vocabulary, encode_vocabulary
from foreword.runtime.arrays import Array
from foreword.text.tokenizer import Tokenizer
from foreword.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Compact:
    """A compact model's contents. Each kind adds what it is queried through."""

    tokenizer: Tokenizer
    vocabulary: Vocabulary
    nodes: list[int]  # Of each order.
    training: dict[str, Any]

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """The file's header and arrays."""
        tokenizer = dataclasses.asdict(self.tokenizer)
        header = {"tokenizer": tokenizer, "nodes": self.nodes, "training": self.training}
        return header, encode_vocabulary(self.vocabulary)


def read_shared(
    header: dict[str, Any], arrays: dict[str, Array]
) -> tuple[Tokenizer, Vocabulary, list[int], dict[str, Any]]:
    """The fields of `Compact`."""
    nodes = checked_sizes(header)
    vocabulary = checked_vocabulary(*decode_vocabulary(arrays), nodes[0])
    return Tokenizer(**header["tokenizer"]), vocabulary, nodes, dict(header["training"])
