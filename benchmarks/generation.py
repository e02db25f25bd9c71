"""Generating text inside one process, from the draws to the strings."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import foreword
from benchmarks.harness import Row, duration, in_turn, timed, within
from benchmarks.setting import Setting


def rows(setting: Setting) -> Iterator[Row]:
    model = foreword.load(setting.large.model)

    def a_token(count: int, **settings: Any) -> float:
        generate = partial(foreword.generate, model, count=count, seed=0, **settings)
        tokens = sum(len(sample.tokens) + sample.finished for sample in generate())
        return in_turn(setting.rounds, timed(generate))[0] / tokens

    yield within("`generate`, a token", a_token(50_000), 1 / 500_000)
    yield within("The same, temperature 0.7", a_token(50_000, temperature=0.7), 1 / 500_000)
    yield Row("The same, top-k 40", duration(a_token(1000, top_k=40)), "", "", "", True)
    yield Row("The same, top-p 0.9", duration(a_token(1000, top_p=0.9)), "", "", "", True)
