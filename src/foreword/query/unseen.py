"""Stupid back-off's charge for a history that was never seen, which has no node to hold it."""

from foreword.runtime.arrays import Array
from foreword.runtime.intrinsics import choose, larger, signed, smaller, unsigned
from foreword.runtime.jit import kernel
from foreword.text.events import START


@kernel
def charge_unseen(ids: Array, lengths: Array, charges: Array, padded: bool, scores: Array) -> None:
    """Add the factors of the histories that are longer than the n-gram listed before a token.

    charges[n] is the sum of the log factors of the histories of up to n words.
    """
    longest = len(charges) - 1
    history = listed = 0
    for index in range(len(ids)):
        if not lengths[index]:
            history = listed = (ids[index] == START) * (longest if padded else min(longest, 1))
            continue
        scores[index] += charges[unsigned(history)] - charges[unsigned(listed)]
        # An n-gram that reaches <s> is listed with any amount of padding.
        reaches_start = ids[unsigned(larger(index + 1 - signed(lengths[index]), 0))] == START
        history = smaller(history + 1, longest)
        listed = choose(reaches_start, history, smaller(signed(lengths[index]), history))
