"""The decorators that compile kernels, and the cache that keeps them.

Numba keys its cache on a kernel's own file, so it misses a change to a callee. Here the cache
folder is named after every file that imports this module. A constant that a kernel reads must
therefore live in such a file.
"""

import contextlib
import functools
import hashlib
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.extending import register_jitable

from foreword.errors import log
from foreword.runtime.folders import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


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

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            compiled = super().load_overload(signature, context)
            if compiled is None or compiled.signature.args == tuple(signature):
                return compiled
        except (EOFError, pickle.UnpicklingError):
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
            dispatcher._cache = _Cache(function)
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
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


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
