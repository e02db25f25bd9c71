"""The decorators that compile kernels, and the cache that keeps them.

Numba keys its cache on a kernel's own file, so it misses a change to a callee. Here the cache
folder is named after every file that imports this module. A constant that a kernel reads must
therefore live in such a file.
"""

import contextlib
import functools
import hashlib
import operator
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.extending import overload, register_jitable

from foreword.errors import log
from foreword.runtime.folders import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INLINE = {"_nrt": False, "forceinline": True, **_OPTIONS}
_VERSIONS: dict[tuple[object, type | None], Callable[..., Any]] = {}


def _fingerprint() -> str:
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if b"foreword.runtime.jit" in source or b"numba" in source:
            digest.update(source)
    return digest.hexdigest()[:16]


_CACHE = cache_folder(f"kernels/{_fingerprint()}")


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A power cut, a full disk or two processes saving at once costs a compile and no more."""

    def __init__(self, function: Callable[..., Any], allocates: bool) -> None:
        super().__init__(function)
        # Numba's public loader first imports its whole library, which takes 0.15 s. A kernel that
        # does not allocate calls nothing in it.
        self._load = super().load_overload if allocates else self._load_overload

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            compiled = self._load(signature, context)
            if compiled is None or compiled.signature.args == tuple(signature):
                return compiled
        except (EOFError, OSError, pickle.UnpicklingError):
            pass
        with contextlib.suppress(OSError):
            self.flush()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)


def _compile_lazily(function: Function, *, allocates: bool) -> Function:
    dispatcher = numba.njit(nogil=True, _nrt=allocates, **_OPTIONS)(function)
    if _CACHE:
        # Numba reads this setting as a cache is made; other libraries keep their own value.
        elsewhere, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
        try:
            dispatcher._cache = _Cache(function, allocates)
        finally:
            numba.config.CACHE_DIR = elsewhere
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile on first use. It releases the GIL, and neither allocates nor counts references."""
    return _compile_lazily(function, allocates=False)


def allocating_kernel(function: Function) -> Function:
    """A kernel that may make arrays and lists, at the price of reference counting."""
    return _compile_lazily(function, allocates=True)


def subroutine(function: Function) -> Function:
    """A function for kernels to call. Not for Python."""
    return cast(Function, register_jitable(_nrt=False, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """A subroutine small enough to be copied into each caller."""
    return cast(Function, register_jitable(**_INLINE)(function))


def generic(function: Function) -> Function:
    """An inline subroutine that the class of its first argument may replace; see `specialises`."""

    def version(*types: Any) -> Callable[..., Any]:
        return _VERSIONS.get((function, getattr(types[0], "instance_class", None)), function)

    overload(function, _INLINE, strict=False)(version)
    return function


def specialises(original: object, *classes: type) -> Callable[[Function], Function]:
    """Make a function the version of a `generic` one for some named tuples."""

    def register(function: Function) -> Function:
        _VERSIONS.update({(original, each): function for each in classes})
        return function

    return register


def indexing(named_tuple: type) -> Callable[[Function], Function]:
    """Make a function what `value[index]` means in kernels, for a named tuple of mixed types."""

    def register(function: Function) -> Function:
        def version(value: Any, index: Any) -> Function | None:
            return function if getattr(value, "instance_class", None) is named_tuple else None

        overload(operator.getitem, _INLINE, strict=False)(version)
        return function

    return register


def bind(function: Callable[..., Any], *fixed: Any, then: tuple[Any, ...]) -> Callable[..., Any]:
    """Fix a kernel's first arguments, and skip the microseconds that type dispatch takes.

    Nothing checks the remaining arguments: they must have the types of the examples in `then`.
    """
    signature = tuple(numba.typeof(argument) for argument in (*fixed, *then))
    return functools.partial(cast(Any, function).compile(signature), *fixed)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    told = False

    def on_start(self, compiling: Any) -> None:
        ours = compiling.data["dispatcher"].py_func.__module__.startswith("foreword.")
        if ours and not self.told:
            self.told = True
            log.info(
                "Compiling for this machine. Each job does so once."
                if _CACHE
                else "Compiling for this machine. Set FOREWORD_CACHE to a writable folder to "
                "keep the result."
            )

    def on_end(self, compiling: Any) -> None:
        """Numba's listener interface requires this."""


event.register("numba:compile", _CompileNotice())
