"""Arrays of whole numbers in as few bits as each block of 64 needs. Kernels index them as usual.

A block has a head: its base in the upper half, and in the lower where its data starts, counted in
eight bytes. That count grows by the block's width in bits, so the next head gives the width.
"""

from typing import Any, NamedTuple

import numpy as np

from foreword.runtime.arrays import Array, frozen, running_total
from foreword.runtime.intrinsics import (
    load_eight,
    prefetch,
    prefetch_item,
    signed,
    smaller,
    store_eight,
    unsigned,
)
from foreword.runtime.jit import indexing, inline, kernel, specialises
from foreword.runtime.threads import over_range

BLOCK_BITS = 6
BLOCK = 1 << BLOCK_BITS
SPARE_BYTES = 8  # After the data, so that any number can be read with one load.
_HALF = 0xFFFFFFFF
_WIDEST = 34


class BitColumn(NamedTuple):
    """Each number is stored less the least of its block."""

    heads: Array
    data: Array


class RisingColumn(NamedTuple):
    """Each number is stored as its distance from the line between its block's base and the next."""

    heads: Array
    data: Array


@inline
def read_bits(data: Array, start: int, width: int) -> int:
    return signed(load_eight(data, start >> 3)) >> (start & 7) & ~(-1 << width)


@inline
def _block(heads: Array, index: int) -> tuple[int, int, int, int]:
    """The first bit and the width of a number, the base of its block and that of the next."""
    head, after = heads[unsigned(index >> BLOCK_BITS)], heads[unsigned((index >> BLOCK_BITS) + 1)]
    width = (after - head) & 63
    start = ((head & _HALF) << BLOCK_BITS) + (index & BLOCK - 1) * width
    return start, width, head >> 32 & _HALF, after >> 32 & _HALF


@indexing(BitColumn)
def _bit_item(column: BitColumn, index: int) -> int:
    start, width, base, _ = _block(column.heads, signed(index))
    return base + read_bits(column.data, start, width)


@indexing(RisingColumn)
def _rising_item(column: RisingColumn, index: int) -> int:
    start, width, base, following = _block(column.heads, signed(index))
    line = base + ((following - base) * (signed(index) & BLOCK - 1) >> BLOCK_BITS)
    return line + read_bits(column.data, start, width) - (1 << width >> 1)


@specialises(prefetch_item, BitColumn, RisingColumn)
def _prefetch_column(column: BitColumn, index: int) -> None:
    within = smaller(signed(index), ((len(column.heads) - 1) << BLOCK_BITS) - 1)
    prefetch(column.data, _block(column.heads, within)[0] >> 3)


def bit_column(values: Array) -> BitColumn:
    blocks = _in_blocks(values)
    bases = blocks.min(axis=1)
    blocks -= bases[:, None]
    return BitColumn(*_with_heads(blocks, _bits_for(blocks.max(axis=1)), np.append(bases, 0)))


def rising_column(values: Array) -> RisingColumn:
    blocks = _in_blocks(values.astype(np.int64))
    bases = np.append(blocks[:, 0], blocks[-1, -1])
    blocks -= bases[:-1, None] + (np.diff(bases)[:, None] * np.arange(BLOCK) >> BLOCK_BITS)
    highest = np.maximum(blocks.max(axis=1), ~blocks.min(axis=1))
    widths = (_bits_for(highest) + 1) * blocks.any(axis=1)
    blocks += (1 << widths >> 1)[:, None]
    return RisingColumn(*_with_heads(blocks, widths, bases))


def fixed_width(values: Array, width: int) -> Array:
    """Numbers of one width end to end, for `read_bits`."""
    blocks = _in_blocks(values)
    return _data(blocks, width * np.arange(len(blocks) + 1))


def fixed_width_bytes(size: int, width: int) -> int:
    return _block_count(size) * width * 8 + SPARE_BYTES


def is_sound_column(column: BitColumn | RisingColumn, size: int) -> bool:
    """Whether reading any of `size` numbers stays within the arrays."""
    starts = column.heads & _HALF
    widths = np.diff(starts)
    return bool(
        len(widths) == _block_count(size)
        and 0 <= widths.min() <= widths.max() <= _WIDEST
        and starts[-1] * 8 + SPARE_BYTES == len(column.data)
    )


def decode(column: Any, first: int, last: int, dtype: type = np.int64, step: int = 1) -> Array:
    """column[first:last:step], of anything that kernels can index."""
    values: Array = np.empty(len(range(first, last, step)), dtype)
    over_range(lambda a, b: _decode(column, first + a * step, step, values[a:b]), 0, len(values))
    return values


@kernel
def _decode(column: Array, first: int, step: int, values: Array) -> None:
    for place in range(len(values)):
        values[place] = column[first + place * step]


def _block_count(size: int) -> int:
    return max(1, -(-size // BLOCK))


def _in_blocks(values: Array) -> Array:
    """A copy with a row for each block. The last value fills the last row."""
    blocks = np.empty(_block_count(len(values)) * BLOCK, values.dtype)
    blocks[: len(values)], blocks[len(values) :] = values, values[-1] if len(values) else 0
    return blocks.reshape(-1, BLOCK)


def _bits_for(values: Array) -> Array:
    return np.asarray(np.frexp(values.astype(np.float64))[1], np.int64)


def _with_heads(blocks: Array, widths: Array, bases: Array) -> tuple[Array, Array]:
    starts = running_total(widths)
    return frozen(bases.astype(np.int64) << 32 | starts), _data(blocks, starts)


def _data(blocks: Array, starts: Array) -> Array:
    data = np.zeros(starts[-1] * 8 + SPARE_BYTES, np.uint8)
    _deposit(blocks, starts, data)
    return frozen(data)


@kernel
def _deposit(blocks: Array, starts: Array, data: Array) -> None:
    for block in range(len(blocks)):
        at, width = starts[block] * 8, starts[block + 1] - starts[block]
        waiting = filled = 0
        for value in blocks[block]:
            waiting |= signed(value) << filled
            store_eight(data, at, waiting)
            filled += width
            at, waiting, filled = at + (filled >> 3), waiting >> (filled & -8), filled & 7
