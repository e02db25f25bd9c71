"""Cutting a corpus into training, held-out and test parts."""

from typing import NamedTuple

import numpy as np

from foreword.lab.texts import TooShortError, is_token, whole_number
from foreword.runtime.arrays import Array
from foreword.text.corpus import Corpus
from foreword.text.events import START

TEST_TOKENS, HELDOUT_TOKENS = 20_000, 40_000
_FULL_SIZE = 200_000  # A shorter text gives the same shares: a tenth and a fifth.


class Split(NamedTuple):
    train: Array
    heldout: Array
    test: Array

    @property
    def tokens(self) -> list[int]:
        return [int(np.count_nonzero(is_token(part))) for part in self]


def split(name: str, corpus: Corpus, heldout: int | None = None, test: int | None = None) -> Split:
    """The last `test` tokens, the `heldout` before them, and the rest. No sentence is cut."""
    ids = corpus.ids[: corpus.size]
    places = np.flatnonzero(is_token(ids))
    scale = min(len(places), _FULL_SIZE)
    if test is None:
        test = max(1, TEST_TOKENS * scale // _FULL_SIZE)
    if heldout is None:
        heldout = max(1, HELDOUT_TOKENS * scale // _FULL_SIZE)
    test, heldout = whole_number("test size", test, 1), whole_number("held-out size", heldout, 0)
    if test + heldout >= len(places):
        raise TooShortError(
            f"{name} is too short: it has {len(places):,} tokens, and {test + heldout:,} are to be "
            "set aside. Give a longer text, or set fewer aside."
        )
    cuts = places[[-test - heldout, -test]]
    if corpus.tokenizer.lines != "stream":
        starts = np.flatnonzero(ids == START)
        cuts = starts[np.searchsorted(starts, cuts) - 1]
        if not cuts[0] or (heldout and cuts[0] == cuts[1]):
            raise TooShortError(
                f"{name} has too few sentences to set some aside. Give a longer text, or pass "
                "--lines stream."
            )
    return Split(*np.split(ids, cuts))
