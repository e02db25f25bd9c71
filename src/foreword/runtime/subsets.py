"""A subset of range(size), a bit for each number, that can say where in it a member lies."""

from typing import NamedTuple

import numpy as np

from foreword.runtime.arrays import Array, frozen, running_total
from foreword.runtime.intrinsics import count_ones, load_eight, signed, smaller, unsigned
from foreword.runtime.jit import inline


class Subset(NamedTuple):
    bits: Array  # Empty if every number is a member.
    before: Array  # How many members come before each 64 numbers, then how many there are.


def subset_bytes(size: int) -> int:
    """There is always a bit to spare, so that `size` itself has a place."""
    return size // 64 * 8 + 8


def subset_of(mask: Array) -> Subset:
    bits = np.packbits(mask, bitorder="little")
    return indexed_subset(np.pad(bits, (0, subset_bytes(len(mask)) - len(bits))))


def indexed_subset(bits: Array) -> Subset:
    members = np.unpackbits(bits).reshape(-1, 64).sum(axis=1)
    return Subset(frozen(bits), frozen(running_total(members)))


@inline
def place_in(subset: Subset, number: int) -> tuple[int, bool]:
    """How many members are below a number, and whether it is one. Any number from 0 is safe."""
    number = signed(number)
    if not len(subset.bits):
        return number, True
    block = smaller(number >> 6, len(subset.before) - 2)
    bits, shift = signed(load_eight(subset.bits, block * 8)), number & 63
    below = count_ones(bits & ~(-1 << shift))
    return subset.before[unsigned(block)] + below, bits >> shift & 1 == 1
