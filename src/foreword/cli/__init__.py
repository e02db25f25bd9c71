"""The `foreword` command. This file sets the process up; `app` parses and runs a command line."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

INTERRUPTED, TERMINATED = 130, 143


def main() -> NoReturn:
    # Importing Numba makes many objects and no garbage, so frequent collections only cost time.
    gc.set_threshold(500_000)
    # OpenBLAS's idle threads otherwise spin for 2^28 cycles, on cores that the kernels need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # As an exception, so that a half-written file is removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))
    sys.stderr = sys.stderr or io.StringIO()  # None after `2>&-`.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        from foreword.cli.app import run

        status = run(None)
    except KeyboardInterrupt:
        status = INTERRUPTED
    gc.freeze()  # Spares the interpreter a last walk over every object.
    sys.exit(status)
