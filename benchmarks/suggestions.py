"""`foreword evaluate`, and `Suggester.suggest` beside Presage."""

import json
import re
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import foreword
from benchmarks import peers
from benchmarks.harness import FOREWORD, Row, duration, in_turn, run, within
from benchmarks.setting import DATA, Corpus, Setting

_LINES_TYPED, _LINES_LEARNED = 300, 12_000
_LONG_TEXT = "It was a long letter. " * 50_000
# Presage takes minutes to count a large text, so both tools get only this much.
_PEER_TRAINING_LINES, _PEER_TEST_LINES = 20_000, 100
_PRESAGE_SETTINGS = """<?xml version="1.0" encoding="UTF-8" standalone="no" ?>
<Presage>
  <PredictorRegistry><PREDICTORS>DefaultSmoothedNgramPredictor</PREDICTORS></PredictorRegistry>
  <ContextTracker><ONLINE_LEARNING>no</ONLINE_LEARNING></ContextTracker>
  <Selector><SUGGESTIONS>3</SUGGESTIONS></Selector>
  <Predictors>
    <DefaultSmoothedNgramPredictor><DBFILENAME>{}</DBFILENAME></DefaultSmoothedNgramPredictor>
  </Predictors>
</Presage>
"""


def rows(setting: Setting) -> Iterator[Row]:
    yield from _keystrokes(setting)
    folder = DATA / "swiftkey"
    if folder.is_dir():
        yield from _evaluation(setting, folder)
        yield from _beside_presage(setting, folder)


def _keystrokes(setting: Setting) -> Iterator[Row]:
    """Lines are typed a character at a time after a megabyte of text, and then learned."""
    model, lines = foreword.load(setting.large.model), setting.test_lines
    unseen = lines[: max(len(lines) // 2, len(lines) - _LINES_LEARNED)]
    seconds, text = [], _LONG_TEXT
    with foreword.PersonalStore(setting.work / "personal.sqlite3") as store:
        store.enabled = True
        learned = store.learn("\n".join(lines[len(unseen) :]))
        suggester = foreword.Suggester(model, store)
        suggester.warm_up()
        for index in np.random.default_rng(0).permutation(len(unseen))[:_LINES_TYPED]:
            for character in unseen[index] + "\n":
                start = time.perf_counter()
                suggester.suggest(text)
                seconds.append(time.perf_counter() - start)
                text += character
            store.learn(unseen[index])
    job = f"`Suggester.suggest`, {len(model.vocabulary):,} words and {learned:,} learned"
    yield within(f"{job}, median", float(np.median(seconds)), 150e-6)
    yield within("The same, 99th percentile", float(np.percentile(seconds, 99)), 2e-3)


def _evaluation(setting: Setting, folder: Path) -> Iterator[Row]:
    model = Corpus(Path(shutil.copy(folder / "train.tok", setting.work / "swiftkey.txt")), 5).model
    command = (FOREWORD, "evaluate", "-m", model, folder / "test.tok", "--json")
    result = json.loads(run(*command).stdout)
    (seconds,) = in_turn(setting.rounds, lambda: run(*command).seconds)
    figures = f"top 3 {result['top3']:.2%}, {result['keystroke_savings']:.1%} of keystrokes saved"
    yield within(f"`evaluate`, {result['words']:,} words ({figures})", seconds, 5)


def _beside_presage(setting: Setting, folder: Path) -> Iterator[Row]:
    """Both train a trigram on the same lines, show three suggestions, and learn nothing."""
    peers.install_debian_packages("presage")
    if not shutil.which("presage_simulator"):
        sys.exit("There is no presage_simulator; install Debian's presage package.")
    train = _head(folder / "train.tok", _PEER_TRAINING_LINES, setting.work / "peer.train.txt")
    test = _head(folder / "test.tok", _PEER_TEST_LINES, setting.work / "peer.test.txt")
    database, settings = setting.work / "presage.db", setting.work / "presage.xml"
    for order in (1, 2, 3):
        run("text2ngram", "-n", order, "-l", "-a", "-f", "sqlite", "-o", database, train)
    settings.write_text(_PRESAGE_SETTINGS.format(database))
    simulated = run("presage_simulator", "-q", "-c", settings, test, HOME=str(setting.work))
    report = dict(re.findall(r"^(\w+) *: *(\S+)", simulated.stdout.decode(), re.MULTILINE))
    their_keys = int(report["ki"]) + int(report["ks"])
    theirs, their_savings = simulated.seconds / their_keys, 1 - their_keys / int(report["kn"])

    suggester = foreword.Suggester(foreword.load(Corpus(train, 3).model))
    suggester.warm_up()
    lines, start = test.read_text("utf-8").splitlines(), time.perf_counter()
    keys = sum(_keys_to_type(suggester, line) for line in lines)
    ours = (time.perf_counter() - start) / keys
    savings = 1 - keys / sum(len(line) + 1 for line in lines)
    job = f"A keystroke, trigram of {_PEER_TRAINING_LINES:,} lines, mean"
    peer = f"{duration(theirs)} (Presage)"
    yield Row(job, duration(ours), peer, f"{theirs / ours:.0f}×", "2×", 2 * ours <= theirs)
    job = f"Keystrokes saved by those on {len(lines)} lines"
    peer = f"{their_savings:.1%} (Presage, by its own simulator)"
    yield Row(job, f"{savings:.1%}", peer, "", "≥ peer", savings >= their_savings)


def _keys_to_type(suggester: foreword.Suggester, line: str) -> int:
    """Taking an offer types its space. Phrases are never taken, since Presage has none."""
    keys, text = 0, ""
    for word in line.split():
        passed: list[str] = []
        for typed in range(len(word) + 1):
            keys += 1
            passed += [offer.word for offer in suggester.suggest(text + word[:typed], 3, passed)]
            if word in passed:
                break
        text += word + " "
    return keys


def _head(source: Path, count: int, target: Path) -> Path:
    target.write_bytes(b"".join(source.read_bytes().splitlines(keepends=True)[:count]))
    return target
