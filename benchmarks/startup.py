"""How long a command takes to answer."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.harness import FOREWORD, Row, in_turn, run, within
from benchmarks.setting import Setting


def rows(setting: Setting) -> Iterator[Row]:
    starter = (FOREWORD, "predict", "thank you very")
    large = (*starter, "-m", setting.large.model)
    with tempfile.TemporaryDirectory() as empty_cache:
        first = run(*starter, FOREWORD_CACHE=empty_cache)
    run(*starter)
    run(*large)
    help_, with_starter, with_large = in_turn(
        2 * setting.rounds + 1,
        lambda: run(FOREWORD, "--help").seconds,
        lambda: run(*starter).seconds,
        lambda: run(*large).seconds,
    )
    yield within("`foreword --help`", help_, 0.3)
    yield within("`foreword predict`, starter model", with_starter, 1)
    yield within("`foreword predict`, large model", with_large, 1)
    row = within("The first ever run, with a message", first.seconds, 20)
    yield replace(row, met=row.met and bool(first.stderr))
