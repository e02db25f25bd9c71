"""Whole processes that make a model."""

import statistics
from collections.abc import Iterator

from benchmarks.harness import FOREWORD, Row, duration, speedup, writing
from benchmarks.setting import Corpus, Setting

_KENLM = "`lmplz` + `build_binary`"


def _convert(corpus: Corpus) -> float:
    output = corpus.path(".converted.fw")
    return writing(output, FOREWORD, "convert", corpus.path(".kenlm.arpa"), output).seconds


def _measure(corpus: Corpus, rounds: int) -> dict[str, float]:
    results = []
    for _ in range(rounds):
        lmplz, build = corpus.lmplz(), corpus.build_binary()
        train = corpus.train()
        results.append(
            {
                "lmplz": lmplz.seconds,
                "build": build.seconds,
                "kenlm": lmplz.seconds + build.seconds,
                "kenlm peak": max(lmplz.peak_bytes, build.peak_bytes),
                "train": train.seconds,
                "peak": train.peak_bytes,
                "words": corpus.train(".words.fw", "words").seconds,
                "arpa": corpus.train(".arpa").seconds,
                "convert": _convert(corpus),
            }
        )
    return {key: statistics.median(result[key] for result in results) for key in results[0]}


def rows(setting: Setting) -> Iterator[Row]:
    corpus = setting.large
    _measure(setting.tiny, 1)  # Compiles the kernels.
    m = _measure(corpus, setting.rounds)
    yield speedup("Text to a saved model", m["train"], _KENLM, m["kenlm"], 15)
    peaks = (f"{m[key] / 1e9:.2f} GB" for key in ("peak", "kenlm peak"))
    yield Row("Its peak memory", *peaks, "", "≤ 1.5 GB", m["peak"] <= 1.5e9)
    ratio = m["words"] / m["train"]
    yield Row(
        "The same with `words`",
        duration(m["words"]),
        f"{duration(m['train'])} (`whitespace`)",
        f"{ratio:.2f} of the time",
        "≤ 1.3",
        ratio <= 1.3,
    )
    if setting.small:
        small = _measure(setting.small, 2 * setting.rounds + 1)
        yield speedup("The same on Penn Treebank", small["train"], _KENLM, small["kenlm"], 2)
    yield speedup("Text to ARPA", m["arpa"], "`lmplz`", m["lmplz"], 4)
    yield speedup("ARPA to a saved model", m["convert"], "`build_binary`", m["build"], 4)
    ours, theirs = corpus.model.stat().st_size, corpus.probing.stat().st_size
    sizes = f"{ours / 1e6:.0f} MB", f"{theirs / 1e6:.0f} MB (probing)"
    yield Row("Model file", *sizes, f"{ours / theirs:.2f} of the size", "≤ 1", ours <= theirs)
