"""Whole processes that add 1% more text to a model, and that train on all of the text."""

from collections.abc import Iterator

from benchmarks.harness import FOREWORD, Row, duration, in_turn, writing
from benchmarks.setting import Corpus, Setting

_LIMIT = 0.5


def _measure(corpus: Corpus, rounds: int) -> list[float]:
    text = corpus.text.read_bytes()
    seam = text.rindex(b"\n", 0, len(text) * 100 // 101) + 1
    old = Corpus(corpus.text.with_stem(f"{corpus.text.stem}-old"), corpus.order)
    more, output = old.path(".more"), old.path(".updated.fw")
    old.text.write_bytes(text[:seam])
    more.write_bytes(text[seam:])
    command = (FOREWORD, "update", "-m", old.model, more, "-o", output)
    seconds = in_turn(
        rounds, lambda: writing(output, *command).seconds, lambda: corpus.train().seconds
    )
    for path in (old.model, old.text, more, output):
        path.unlink()
    return seconds


def rows(setting: Setting) -> Iterator[Row]:
    _measure(setting.tiny, 1)  # Compiles the kernels.
    update, train = _measure(setting.large, setting.rounds)
    yield Row(
        "Adding 1% more text",
        duration(update),
        f"{duration(train)} (`train`)",
        f"{update / train:.2f} of the time",
        f"≤ {_LIMIT}",
        update / train <= _LIMIT,
    )
