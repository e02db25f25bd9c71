"""`PackedModel`: a back-off model, quantised and bit-packed, that is queried as it lies."""

from functools import cached_property

import numpy as np

from foreword.errors import ForewordError
from foreword.formats.contents import Contents
from foreword.formats.packed_file import MOST_BITS, PackedContents
from foreword.models.compact import CompactModel
from foreword.models.ngram import MappedFile, Model
from foreword.text.events import FIRST_WORD

LEAST_BITS = 2


class PackedModel(CompactModel):
    """Made by `pack` and `foreword.load`."""

    def __init__(self, packed: PackedContents, file: MappedFile | None = None) -> None:
        super().__init__(packed, file)
        self._backoff, self._implied = packed.backoff, packed.implied

    @property
    def ngrams(self) -> list[int]:
        unigrams, *others = super().ngrams
        return [unigrams - len(self._implied), *others]

    @cached_property
    def contents(self) -> Contents:  # type: ignore[override]
        """The same model unpacked, for export and editing. No query needs it."""
        from foreword.shrinking.packing import unpack_backoff

        backoff, implied = unpack_backoff(self._backoff), np.array(self._implied, np.int64)
        facts = {key: value for key, value in self._training.items() if key not in _OWN_FACTS}
        return Contents(self.tokenizer, self.vocabulary, backoff, implied, training=facts)


_OWN_FACTS = ("bits", "backoff_bits")


def pack(model: Model, bits: int = 8, backoff_bits: int | None = None) -> PackedModel:
    """Keep every n-gram, with 2^bits levels of probability in each order."""
    from foreword.shrinking.packing import pack_backoff

    widths = bits, bits if backoff_bits is None else backoff_bits
    for width in widths:
        if not isinstance(width, int | np.integer) or not LEAST_BITS <= width <= MOST_BITS:
            raise ForewordError(
                f"Numbers cannot be packed in {width!r} bits; choose {LEAST_BITS} to {MOST_BITS}."
            )
    contents = model.contents
    if contents.form != "backoff":
        raise ForewordError(
            f"A {contents.training.get('smoothing', contents.form)} model is not in back-off form, "
            "so it cannot be packed. Give it another smoothing first, with `foreword smooth`."
        )
    backoff = pack_backoff(contents.backoff, *map(int, widths))
    nodes = np.diff(backoff.trie.order_start).tolist()
    facts = contents.training | dict(zip(_OWN_FACTS, map(int, widths), strict=True))
    markers = contents.implied[contents.implied < FIRST_WORD].tolist()
    return PackedModel(
        PackedContents(contents.tokenizer, contents.vocabulary, nodes, facts, backoff, markers)
    )
