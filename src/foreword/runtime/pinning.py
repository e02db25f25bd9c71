"""Handing a kernel many arrays for the price of one argument.

Converting an array takes about 30 ns on each call, which a call of 2 µs cannot spare ten times.
`pin` converts a tuple of them once, and keeps the bytes of the result.
"""

from typing import Any, Generic, TypeVar

import numba
import numpy as np
from numba import types
from numba.extending import NativeValue, intrinsic, models, register_model, typeof_impl, unbox

from foreword.runtime.arrays import Array
from foreword.runtime.jit import kernel

Value = TypeVar("Value")

_ROOM = 4096


class Pinned(bytes, Generic[Value]):
    """A value as kernels see it. It holds the value, so that the addresses in it stay good."""

    value: Value


def pin(value: Value) -> Pinned[Value]:
    memory = np.zeros(_ROOM, np.uint8)
    _write_native(value, memory)
    pinned: Pinned[Value] = Pinned(memory)
    pinned.value = value
    return pinned


class _PinnedType(types.Type):  # type: ignore[misc]
    def __init__(self, content: Any) -> None:
        self.content = content
        super().__init__(f"Pinned({content})")


def _type_of(pinned: Pinned[Any], context: Any) -> _PinnedType:
    return _PinnedType(numba.typeof(pinned.value))


def _address_of(pinned_type: Any, pinned: Any, call: Any) -> Any:
    return NativeValue(call.pyapi.bytes_as_string(pinned))


register_model(_PinnedType)(models.OpaqueModel)
typeof_impl.register(Pinned)(_type_of)
unbox(_PinnedType)(_address_of)


def _load(typing: Any, pinned: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer_type = context.get_value_type(pinned.content).as_pointer()
        return builder.load(builder.bitcast(args[0], pointer_type), align=1)

    return pinned.content(pinned), generate


def _store(typing: Any, value: Any, memory: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if context.get_abi_sizeof(args[0].type) > _ROOM:
            raise TypeError(f"{value} is too large to pin")
        address = context.make_array(memory)(context, builder, args[1]).data
        builder.store(args[0], builder.bitcast(address, args[0].type.as_pointer()), align=1)

    return types.void(value, memory), generate


# For kernels that do not allocate: the arrays that it gives carry no reference count.
unpin = intrinsic(_load)
_store_native = intrinsic(_store)


@kernel
def _write_native(value: Any, memory: Array) -> None:
    _store_native(value, memory)
