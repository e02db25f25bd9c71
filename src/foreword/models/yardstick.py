"""Measuring a model and its shrunken forms on one text, though their vocabularies differ."""

from collections.abc import Sequence

import numpy as np

from foreword.errors import ForewordError
from foreword.models.ngram import Model
from foreword.shrinking.totals import totals_before
from foreword.text.events import END, START, UNKNOWN
from foreword.text.sources import Source, read_blocks


class Yardstick:
    def __init__(
        self,
        source: Model,
        text: Source,
        encoding: str | Sequence[str] = "utf-8",
        errors: str = "strict",
    ) -> None:
        blocks = read_blocks(text, source.tokenizer, encoding, errors)
        self._ids = np.concatenate(list(source.encoder.running_text(blocks)))
        self._vocabulary = source.vocabulary
        # Words that the source lacks are left out, since a closed vocabulary gives them nothing.
        self._is_scored = (self._ids > START) & (self._ids < len(self._vocabulary))
        if not (self._ids[self._is_scored] != END).any():
            raise ForewordError(
                "The held-out text has no word that the model knows; give other text."
            )

    def perplexity(self, model: Model) -> float:
        return float(np.exp(self.cross_entropy(model)))

    def cross_entropy(self, model: Model, charge: float = 0) -> float:
        """In nats. The words that `model` has lost share its <unk> equally, and cost `charge`."""
        known = np.full(len(self._vocabulary) + 1, len(model.vocabulary), np.uint32)
        seen = np.unique(self._ids[self._is_scored]).tolist()
        known[seen] = list(map(model.vocabulary.id, self._vocabulary.take(seen)))
        known[[UNKNOWN, START]] = UNKNOWN, START
        ids = known.take(self._ids, mode="clip")
        cost = model.score_ids(ids)[0] * -np.log(10)
        cost[ids == UNKNOWN] += np.log(len(self._vocabulary) - len(model.vocabulary) + 1) + charge
        # Normalised, so that mass which rounding added does not count as a gain.
        whole = "assumed_vocabulary" not in model.contents.training
        totals = totals_before(model.contents.backoff, ids, whole=whole)[self._is_scored]
        return float((cost[self._is_scored] + np.log(totals.clip(np.finfo(float).tiny))).mean())
