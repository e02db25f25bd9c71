"""Timing in turn, and the table of results."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

FOREWORD = Path(sys.executable).with_name("foreword")
_UNITS = (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))

# A child's peak memory counts that of its parent, so commands are started from a small one.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:])
seconds = time.perf_counter() - start
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open(sys.argv[1], "w").write(f"{seconds} {peak * (1 if sys.platform == 'darwin' else 1024)}")
sys.exit(status)
"""


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    stdout: bytes
    stderr: bytes


@dataclass(frozen=True)
class Row:
    job: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: bool


def run(*command: object, stdin: Path | None = None, **environment: str) -> Run:
    """Time a whole process."""
    with tempfile.NamedTemporaryFile() as report, Path(stdin or os.devnull).open("rb") as source:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, report.name, *map(str, command)],
            stdin=source,
            capture_output=True,
            env={**os.environ, **environment},
            check=False,
        )
        if done.returncode:
            sys.exit(f"{done.stderr.decode(errors='replace')}\n{command[0]} failed.")
        seconds, peak = report.read().split()
    return Run(float(seconds), int(peak), done.stdout, done.stderr)


def writing(output: Path, *command: object) -> Run:
    """Time a process that makes `output`, and not the clearing up after earlier ones."""
    os.sync()
    output.unlink(missing_ok=True)
    return run(*command)


def timed(function: Callable[[], object]) -> Callable[[], float]:
    def seconds() -> float:
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    return seconds


def in_turn(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Take each measure once a round, and return the median of each."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def duration(seconds: float) -> str:
    unit, scale = next((unit for unit in _UNITS if seconds >= 0.1 * unit[1]), _UNITS[-1])
    return f"{seconds / scale:.3g} {unit}"


def speedup(job: str, ours: float, peer: str, theirs: float, target: float) -> Row:
    ratio = theirs / ours
    peer = f"{duration(theirs)} ({peer})"
    shown = f"{ratio:,.{2 if ratio < 100 else 0}f}×"
    return Row(job, duration(ours), peer, shown, f"{target:g}×", ratio >= target)


def within(job: str, seconds: float, limit: float) -> Row:
    return Row(job, duration(seconds), "", "", f"≤ {duration(limit)}", seconds <= limit)


def table(rows: Sequence[Row]) -> str:
    lines = ["| Job | Foreword | Peer | Ratio | Target | Met |", "|---|---|---|---|---|---|"]
    for row in rows:
        verdict = row.target and ("yes" if row.met else "**no**")
        cells = (row.job, row.ours, row.peer, row.ratio, row.target, verdict)
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
