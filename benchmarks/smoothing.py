"""Every estimator beside modified Kneser-Ney, and beside NLTK and IRSTLM."""

import itertools
import shutil
import statistics
import sys
from collections.abc import Iterator
from functools import partial

import foreword
from benchmarks import peers
from benchmarks.harness import Row, duration, in_turn, speedup, timed, writing
from benchmarks.setting import Corpus, Setting
from foreword.smoothing.registry import ESTIMATORS

_DEFAULT = "modified-kneser-ney"
_NOISE = 1.15  # What "as fast" allows.
_NLTK_TOKENS = 100


def rows(setting: Setting) -> Iterator[Row]:
    default = foreword.load(setting.large.model)
    training: dict[str, list[float]] = {name: [] for name in ESTIMATORS}
    scoring = {}
    for name in ESTIMATORS:
        _train(setting.tiny, name)  # Compiles the kernels.
    for _, name in itertools.product(range(setting.rounds), ESTIMATORS):
        training[name].append(_train(setting.large, name))
        if name != _DEFAULT and name not in scoring:
            scoring[name] = _scoring_times(setting, default)
    for name, times in scoring.items():
        medians = (statistics.median(training[key]) for key in (_DEFAULT, name))
        yield _relative(f"Training `{name}`", *medians, 2.5 if ESTIMATORS[name].fitted else 1.5)
        limit = None if name == "linear-interpolation" else _NOISE
        yield _relative(f"Scoring with `{name}`", *times, limit)
    corpus = setting.small or setting.tiny
    setting.tiny.train(".arpa")  # Compiles the ARPA writer.
    yield from _irstlm(corpus, setting.rounds)
    yield from _nltk(corpus)


def _train(corpus: Corpus, name: str) -> float:
    return corpus.train(".smoothed.fw", "whitespace", "--smoothing", name).seconds


def _scoring_times(setting: Setting, default: foreword.Model) -> list[float]:
    models = default, foreword.load(setting.large.path(".smoothed.fw"))
    measures = [timed(partial(model.score, setting.test_lines)) for model in models]
    in_turn(1, *measures)
    return in_turn(2 * setting.rounds + 5, *measures)


def _relative(job: str, default: float, ours: float, limit: float | None) -> Row:
    ratio, peer = ours / default, f"{duration(default)} (`{_DEFAULT}`)"
    target, met = (f"≤ {limit:g}", ratio <= limit) if limit else ("", True)
    return Row(job, duration(ours), peer, f"{ratio:.2f} of the time", target, met)


def _irstlm(corpus: Corpus, rounds: int) -> Iterator[Row]:
    peers.install_debian_packages("irstlm")
    if not (program := shutil.which("irstlm")):
        print("There is no irstlm program, so its row is left out.", file=sys.stderr)
        return
    marked, output = corpus.path(".marked.txt"), corpus.path(".irstlm.arpa")
    lines = corpus.text.read_bytes().splitlines()
    marked.write_bytes(b"".join(b"<s> %b </s>\n" % line for line in lines))
    settings = f"-tr={marked}", f"-n={corpus.order}", "-lm=wb", "-ps=no", f"-o={output}"
    ours, theirs = in_turn(
        rounds,
        lambda: corpus.train(".wb.arpa", "whitespace", "--smoothing", "witten-bell").seconds,
        lambda: writing(output, program, "tlm", *settings).seconds,
    )
    yield speedup(f"Witten-Bell, {corpus.text.name} to ARPA", ours, "IRSTLM `tlm`", theirs, 2)


def _nltk(corpus: Corpus) -> Iterator[Row]:
    """A Kneser-Ney trigram, in this process. NLTK is too slow for more than one short round."""
    peers.install_module("nltk", "nltk")
    from nltk import lm, trigrams
    from nltk.lm.preprocessing import pad_both_ends, padded_everygram_pipeline

    lines = corpus.text.read_text(encoding="utf-8").split("\n")[:-1]
    peer = lm.KneserNeyInterpolated(3)
    train = partial(foreword.train, lines, 3, "kneser-ney", "whitespace")
    model = train()
    ours, theirs = in_turn(
        1,
        timed(train),
        timed(lambda: peer.fit(*padded_everygram_pipeline(3, list(map(str.split, lines))))),
    )
    yield speedup(f"Kneser-Ney trigram of {corpus.text.name}", ours, "`nltk.lm`", theirs, 2)

    ngrams = (ngram for line in lines for ngram in trigrams(pad_both_ends(line.split(), 3)))
    sample = list(itertools.islice(ngrams, _NLTK_TOKENS))
    tokens = model.perplexity(lines).tokens
    ours, theirs = in_turn(
        1, timed(lambda: model.score(lines)), timed(lambda: peer.entropy(sample))
    )
    yield speedup("Scoring a token with it", ours / tokens, "`nltk.lm`", theirs / len(sample), 2)
