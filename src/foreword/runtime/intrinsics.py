"""Machine operations that Numba lacks, as portable LLVM. For kernels only.

Those that read memory take an array or `bytes`, and honour NUMBA_BOUNDSCHECK.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from foreword.runtime.jit import generic, inline

VECTOR_BYTES = 64

# Casts. Numba sums unsigned and signed as a float, so values read from arrays are made signed.
# An unsigned index skips its test for counting from the end.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(prefer_literal=True)(definition))


def _pointer(context: Any, builder: Any, signature: Any, args: Any, width: int = 0) -> Any:
    """The address of args[0][args[1]], where `width` items are about to be touched."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if config.BOUNDSCHECK and width:
        for index in (args[1], builder.add(args[1], _INT64(width - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.gep(array.data, [args[1]])


def _load_as(builder: Any, pointer: Any, value_type: Any) -> Any:
    return builder.load(builder.bitcast(pointer, value_type.as_pointer()), align=1)


@_intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start fetching array[index] into the cache. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(_pointer(context, builder, signature, args), cgutils.voidptr_t)
        declared = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, declared, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array, types.int64), generate


@generic
def prefetch_item(values: Any, index: int) -> None:
    """`prefetch` for what may be an array or a packed column. The index is not negative."""
    prefetch(values, index)


@_intrinsic
def lanes_within(typing: Any, array: Any, start: Any, low: Any, span: Any) -> Any:
    """Compare the 64 bytes from array[start] at once.

    Bit i is set where array[start + i] - low <= span, in the array's unsigned arithmetic.
    """
    lane = ir.IntType(array.dtype.bitwidth)
    lanes = VECTOR_BYTES * 8 // lane.width
    vector = ir.VectorType(lane, lanes)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def spread(value: Any) -> Any:
            first = builder.insert_element(vector(None), builder.trunc(value, lane), _INT32(0))
            return builder.shuffle_vector(first, first, ir.VectorType(_INT32, lanes)(None))

        values = _load_as(builder, _pointer(context, builder, signature, args, lanes), vector)
        within = builder.icmp_unsigned("<=", builder.sub(values, spread(args[2])), spread(args[3]))
        return builder.zext(builder.bitcast(within, ir.IntType(lanes)), _INT64)

    return types.int64(array, types.int64, types.int64, types.int64), generate


@_intrinsic
def lanes_equal(typing: Any, array: Any, start: Any, other: Any) -> Any:
    """Compare 64 bytes at once. Bit i is set where array[start + i] == array[other + i]."""
    lanes = VECTOR_BYTES * 8 // array.dtype.bitwidth
    vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), lanes)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (
            _load_as(builder, _pointer(context, builder, signature, (args[0], at), lanes), vector)
            for at in args[1:]
        )
        equal = builder.icmp_unsigned("==", left, right)
        return builder.zext(builder.bitcast(equal, ir.IntType(lanes)), _INT64)

    return types.int64(array, types.int64, types.int64), generate


@_intrinsic
def load_eight(typing: Any, text: Any, start: Any) -> Any:
    """The eight bytes from text[start] as one number, the first byte lowest."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _load_as(builder, _pointer(context, builder, signature, args, 8), _INT64)

    return types.uint64(text, types.int64), generate


@_intrinsic
def store_eight(typing: Any, text: Any, start: Any, eight: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        pointer = _pointer(context, builder, signature, args, 8)
        builder.store(args[2], builder.bitcast(pointer, _INT64.as_pointer()), align=1)

    return types.void(text, types.int64, types.int64), generate


@_intrinsic
def copy_bytes(typing: Any, target: Any, at: Any, source: Any, start: Any, size: Any) -> Any:
    """target[at : at + size] = source[start : start + size]; a constant size is one move."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        ends = []
        for side in (0, 2):
            array = context.make_array(signature.args[side])(context, builder, args[side])
            if config.BOUNDSCHECK:
                limit = builder.add(array.nitems, _INT64(1))
                for index in (args[side + 1], builder.add(args[side + 1], args[4])):
                    cgutils.do_boundscheck(context, builder, index, limit)
            ends.append(builder.gep(array.data, [args[side + 1]]))
        cgutils.raw_memmove(builder, ends[0], ends[1], args[4], 1)

    return types.void(target, types.int64, source, types.int64, types.int64), generate


@_intrinsic
def count_ones(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctpop(args[0])

    return types.int64(types.int64), generate


@_intrinsic
def lowest_one(typing: Any, bits: Any) -> Any:
    """The index of the lowest set bit, or 64."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), generate


@_intrinsic
def bit_length(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.sub(_INT64(64), builder.ctlz(args[0], cgutils.false_bit))

    return types.int64(types.int64), generate


@_intrinsic
def choose(typing: Any, condition: Any, when_true: Any, when_false: Any) -> Any:
    """A conditional with no branch, for conditions that the processor cannot guess."""
    result = typing.unify_types(types.unliteral(when_true), types.unliteral(when_false))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return result(types.boolean, result, result), generate


@inline
def smaller(a: int, b: int) -> int:
    """min(a, b) in a form that LLVM does not turn into a branch, as it does with `min`."""
    return b + ((a - b) & ((a - b) >> 63))


@inline
def larger(a: int, b: int) -> int:
    return a - ((a - b) & ((a - b) >> 63))


@_intrinsic
def scratch(typing: Any, size: Any, dtype: Any) -> Any:
    """An uninitialised array of constant size on the stack. It ends with the calling function."""
    if not isinstance(size, types.IntegerLiteral):
        return None
    result = types.Array(dtype.instance_type, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        item = context.get_data_type(result.dtype)
        item_size = _INT64(context.get_abi_sizeof(item))
        with builder.goto_entry_block():
            data = builder.alloca(item, size=size.literal_value)
        array = context.make_array(result)(context, builder)
        populate_array(array, data, [_INT64(size.literal_value)], [item_size], item_size, None)
        return array._getvalue()

    return result(size, dtype), generate
