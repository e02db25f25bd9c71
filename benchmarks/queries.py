"""Scoring and prediction inside one process."""

import re
import sys
from collections.abc import Iterator

import numpy as np

import foreword
from benchmarks import peers
from benchmarks.harness import Row, in_turn, run, speedup, timed, within
from benchmarks.setting import Setting

_PREDICTIONS = 20_000


def rows(setting: Setting) -> Iterator[Row]:
    peers.install_module("kenlm", "ufal-kenlm")
    import kenlm

    ours, theirs = foreword.load(setting.large.model), kenlm.Model(str(setting.large.probing))
    lines, rounds = setting.test_lines, 2 * setting.rounds + 1
    if not np.allclose(ours.score(lines), list(map(theirs.score, lines)), rtol=1e-4, atol=1e-3):
        sys.exit("Foreword and KenLM give different scores, so their times cannot be compared.")

    yield _ids(setting, ours, rounds)
    ours.score(lines[0])
    peer, batch, single = (
        seconds / len(lines)
        for seconds in in_turn(
            rounds,
            timed(lambda: [theirs.score(line) for line in lines]),
            timed(lambda: ours.score(lines)),
            timed(lambda: [ours.score(line) for line in lines]),
        )
    )
    yield speedup("`model.score(lines)`, a line", batch, "`kenlm` module", peer, 5)
    yield speedup("`model.score(line)`, a call a line", single, "`kenlm` module", peer, 1)
    yield from _predictions(ours, lines)


def _ids(setting: Setting, model: foreword.Model, rounds: int) -> Row:
    command = (peers.kenlm_programs() / "kenlm_benchmark", "-m", setting.large.probing)
    their_ids = setting.work / "test.ids"
    their_ids.write_bytes(run(*command, "-v", stdin=setting.test).stdout)

    def theirs() -> float:
        report = run(*command, "-q", "-t", 1, stdin=their_ids)
        text = (report.stdout + report.stderr).decode()
        return float(re.findall(r"Seconds per query excluding load.*Wall: (\S+)", text)[0])

    ids = model.encoder.lines(setting.test_lines)[0]
    tokens = np.count_nonzero(model.score_ids(ids)[1])
    peer, seconds = in_turn(rounds, theirs, timed(lambda: model.score_ids(ids)))
    job = "Scoring ids on one thread, a token"
    return speedup(job, seconds / tokens, "`kenlm_benchmark`, probing", peer, 2.5)


def _predictions(model: foreword.Model, lines: list[str]) -> Iterator[Row]:
    """Each call is at a random word of the test text, with up to two of its letters typed."""
    random, seconds = np.random.default_rng(0), []
    model.predict("", prefix="a")
    for index in random.integers(len(lines), size=_PREDICTIONS):
        words = lines[index].split()
        place = random.integers(len(words))
        context, prefix = " ".join(words[:place]), words[place][: random.integers(3)]
        seconds.append(timed(lambda c=context, p=prefix: model.predict(c, 10, p))())
    job = f"`predict`, top 10 of {len(model.vocabulary):,} words"
    yield within(f"{job}, median", float(np.median(seconds)), 30e-6)
    yield within("The same, 99th percentile", float(np.percentile(seconds, 99)), 300e-6)
