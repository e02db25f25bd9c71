"""The packed model beside KenLM's smallest, and the Bloom filter's error rate."""

from collections.abc import Iterator

import numpy as np

import foreword
from benchmarks import peers
from benchmarks.harness import Row, duration, in_turn, speedup, timed, writing
from benchmarks.setting import Setting
from foreword.counts.editing import find
from foreword.counts.trie import MISSING
from foreword.models.bloom import bloom
from foreword.models.packed import pack
from foreword.text.events import FIRST_WORD

_ERROR_RATE = 1 / 256
_PAIRS = 2_000_000


def rows(setting: Setting) -> Iterator[Row]:
    plain = foreword.load(setting.large.model)
    yield from _packed(setting, plain)
    yield from _bloom(setting, plain)


def _packed(setting: Setting, plain: foreword.Model) -> Iterator[Row]:
    peers.install_module("kenlm", "ufal-kenlm")
    import kenlm

    corpus = setting.large
    path, trie, arpa = map(corpus.path, (".packed.fw", ".trie", ".kenlm.arpa"))
    if not arpa.exists():
        corpus.lmplz()
    options = ("-T", f"{setting.work}/", "-q", 8, "-b", 8, "-a", 22, "trie")
    writing(trie, peers.kenlm_programs() / "build_binary", *options, arpa, trie)
    pack(plain, 8).save(path)
    ours, theirs = foreword.load(path), kenlm.Model(str(trie))

    size, their_size = (file.stat().st_size / sum(plain.ngrams) for file in (path, trie))
    peer, ratio = f"{their_size:.2f} (8-bit trie)", f"{their_size / size:.2f}×"
    yield Row("`--bits 8`, bytes an n-gram", f"{size:.2f}", peer, ratio, "≤ 3.5", size <= 3.5)
    change = _change(ours, plain, setting)
    yield Row("`--bits 8`, perplexity", f"{change:+.2%}", "", "", "± 0.5%", abs(change) <= 0.005)
    lines = setting.test_lines
    peer_seconds, seconds = in_turn(
        2 * setting.rounds + 1,
        timed(lambda: [theirs.score(line) for line in lines]),
        timed(lambda: ours.score(lines)),
    )
    job = "`--bits 8`, `model.score(lines)`, a line"
    yield speedup(job, seconds / len(lines), "8-bit trie", peer_seconds / len(lines), 2)


def _bloom(setting: Setting, plain: foreword.Model) -> Iterator[Row]:
    model, job = bloom(plain, _ERROR_RATE), "Bloom filter at 1/256"
    pairs = np.random.default_rng(0).integers(FIRST_WORD, len(plain.vocabulary), size=(_PAIRS, 2))
    absent = pairs[find(plain.contents.backoff.trie, pairs) == MISSING]
    rate = np.mean(model.score_ids(absent.ravel())[1][1::2] > 1)
    met = bool(abs(rate / _ERROR_RATE - 1) <= 0.1)
    yield Row(f"{job}, absent bigrams found", f"1/{1 / rate:.0f}", "", "", "1/256 ± 10%", met)
    lines = setting.test_lines
    for name, figure in [
        ("bytes an n-gram", f"{model.file_size / sum(plain.ngrams):.2f}"),
        ("perplexity", f"{_change(model, plain, setting):+.2%}"),
        (
            "`model.score(lines)`, a line",
            duration(timed(lambda: model.score(lines))() / len(lines)),
        ),
    ]:
        yield Row(f"{job}, {name}", figure, "", "", "", True)


def _change(model: foreword.Model, plain: foreword.Model, setting: Setting) -> float:
    return model.perplexity(setting.test).perplexity / plain.perplexity(setting.test).perplexity - 1
