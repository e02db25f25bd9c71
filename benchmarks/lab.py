"""The lab's commands, and the noise experiment as it is usually written."""

import math
import random
import statistics
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from benchmarks.harness import FOREWORD, Row, in_turn, run, speedup, timed, within
from benchmarks.setting import DATA, Setting
from foreword import lab
from foreword.lab.noisiness import PROBABILITIES

_TEXTS = {DATA / "npfl067" / "TEXTEN1.txt": "utf-8", DATA / "npfl067" / "TEXTCZ1.txt": "iso-8859-2"}


def _conditional_entropy(words: list[str]) -> float:
    pairs, firsts = Counter(pairwise(words)), Counter(words[:-1])
    bits = sum(count * math.log2(firsts[first] / count) for (first, _), count in pairs.items())
    return bits / (len(words) - 1)


def dictionary_noise() -> Iterator[float]:
    """The mean conditional entropy at each level of noise, for each text."""
    draw = random.Random(0)
    chance, choice = draw.random, draw.choice
    for path, encoding in _TEXTS.items():
        words = path.read_text(encoding).split()
        lexicon, alphabet = sorted(set(words)), sorted(set("".join(words)))
        for p in PROBABILITIES:
            mistyped = (
                ["".join([choice(alphabet) if chance() < p else c for c in w]) for w in words]
                for _ in range(10)
            )
            swapped = ([choice(lexicon) if chance() < p else w for w in words] for _ in range(10))
            for runs in (mistyped, swapped):
                yield statistics.mean(map(_conditional_entropy, runs))


def _our_noise() -> list[lab.Noise]:
    return [lab.noise(lab.Text(path, encoding=encoding)) for path, encoding in _TEXTS.items()]


def course_rows(setting: Setting) -> Iterator[Row]:
    texts = [*_TEXTS, *(f"--encoding={encoding}" for encoding in _TEXTS.values())]
    report = (FOREWORD, "report", *texts, "-o", setting.work / "report.html")
    run(*report)  # Compiles the kernels.
    _our_noise()  # Loads them.
    noise, whole, ours = in_turn(
        setting.rounds,
        lambda: run(FOREWORD, "lab", "noise", *texts).seconds,
        lambda: run(*report).seconds,
        timed(_our_noise),
    )
    plain = timed(lambda: list(dictionary_noise()))()
    yield within("`lab noise`, English and Czech: 280 runs", noise, 4)
    yield speedup("The same, called from Python", ours, "dictionaries", plain, 20)
    yield within("`report`, English and Czech", whole, 10)


def rows(setting: Setting) -> Iterator[Row]:
    if all(path.exists() for path in _TEXTS):
        yield from course_rows(setting)
    for analysis in ("stats", "entropy"):
        command = (FOREWORD, "lab", analysis)
        run(*command, setting.tiny.text)
        seconds = (run(*command, setting.large.text).seconds for _ in range(setting.rounds))
        yield within(f"`lab {analysis}`", statistics.median(seconds), 10)
