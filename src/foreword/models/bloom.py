"""`BloomModel`: counts in a Bloom filter, which can score text and list nothing."""

from typing import Any, NoReturn

import numpy as np

from foreword.errors import ForewordError
from foreword.formats.bloom_file import BloomContents
from foreword.models.compact import CompactModel
from foreword.models.forms import HistoryModel
from foreword.models.ngram import MappedFile, Model
from foreword.query.bloom import score_ids
from foreword.runtime.arrays import Array

LEAST_ERROR_RATE, GREATEST_ERROR_RATE = 1e-12, 0.5


class BloomModel(HistoryModel, CompactModel):
    """Made by `bloom` and `foreword.load`."""

    def __init__(self, stored: BloomContents, file: MappedFile | None = None) -> None:
        CompactModel.__init__(self, stored, file)
        self._counts = stored.counts

    def score_ids(self, ids: Array) -> tuple[Array, Array]:
        ids = np.require(ids, np.uint32, ["C", "W"])
        scores, lengths = np.empty(len(ids)), np.empty(len(ids), np.uint8)
        score_ids(self._counts, ids, scores, lengths)
        return scores, lengths

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise ForewordError(
            "A Bloom filter cannot list its n-grams, so this model only scores text. Use the "
            "model that it was made from, or shrink that one with --bits."
        )

    log_distribution = best_ids = best_ids_batch = _refuse
    contents = property(_refuse)


def bloom(model: Model, error_rate: float) -> BloomModel:
    """Store a model's counts so that an absent n-gram seems present with a chance of `error_rate`.

    The result is smoothed by Kneser-Ney with one discount an order, whatever smoothed `model`.
    """
    from foreword.models.counting import Counted
    from foreword.shrinking.filtering import fill_filter

    if (
        not isinstance(error_rate, float)
        or not LEAST_ERROR_RATE <= error_rate <= GREATEST_ERROR_RATE
    ):
        raise ForewordError(
            f"The error rate is {error_rate!r}; choose one from {LEAST_ERROR_RATE} to "
            f"{GREATEST_ERROR_RATE}, such as 0.01."
        )
    if model.contents.counts is None:
        raise ForewordError(
            "A Bloom filter stores counts, and an imported or shrunk model has none. Start from "
            "a model made by `foreword train`, or shrink this one with --bits."
        )
    counted = Counted.of(model)
    facts = {**counted.facts, "smoothing": "kneser-ney", "error_rate": error_rate}
    facts.pop("padding", None)
    nodes = np.diff(counted.counts.trie.order_start).tolist()
    filled = fill_filter(counted.counts, error_rate, cut_off=bool(facts.get("cut_off")))
    return BloomModel(BloomContents(model.tokenizer, model.vocabulary, nodes, facts, filled))
