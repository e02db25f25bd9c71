"""Writing and reading count files, beside ARPA files of the same n-grams."""

from collections.abc import Iterator
from functools import partial

import foreword
from benchmarks.harness import Row, duration, in_turn, timed
from benchmarks.setting import Corpus, Setting

_LIMIT = 1.5


def _measure(corpus: Corpus, rounds: int) -> list[float]:
    counts, arpa = corpus.path(".counts"), corpus.path(".ours.arpa")
    model = foreword.load(corpus.model)
    jobs = (
        partial(foreword.Counted.of(model).save, counts),
        partial(model.save, arpa),
        partial(foreword.count, counts, corpus.order, "whitespace", from_counts=True),
        partial(foreword.load, arpa),
    )
    seconds = in_turn(rounds, *map(timed, jobs))
    counts.unlink()
    arpa.unlink()
    return seconds


def rows(setting: Setting) -> Iterator[Row]:
    _measure(setting.tiny, 1)  # Compiles the kernels.
    seconds = _measure(setting.large, setting.rounds)
    for job, (ours, arpa) in (("Writing", seconds[:2]), ("Reading", seconds[2:])):
        yield Row(
            f"{job} a count file",
            duration(ours),
            f"{duration(arpa)} (ARPA, by Foreword)",
            f"{ours / arpa:.2f} of the time",
            f"≤ {_LIMIT}",
            ours / arpa <= _LIMIT,
        )
