"""The estimators against other tools' models and published figures."""

import subprocess
from collections import Counter, defaultdict
from fractions import Fraction

import kenlm
import naive
import numpy as np
import pytest
from samples import arpa_text, zipf_lines

import foreword
from foreword.smoothing.registry import ESTIMATORS


def check_entries(model, arpa):
    ours, theirs = naive.Arpa(arpa_text(model)).entries, naive.Arpa(arpa).entries
    theirs[("<s>",)] = 0, theirs[("<s>",)][1]  # Never used, and written as -99 by some.
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose([ours[g] for g in theirs], list(theirs.values()), rtol=0, atol=1e-4)


def check_hiding(lmplz, lines, prune, folder):
    command = [lmplz, "-o", str(len(prune)), "-S", "100M", "-T", folder, "--discount_fallback"]
    text = "".join(f"{line}\n" for line in lines).encode()
    done = subprocess.run(
        [*command, "--prune", *map(str, prune)], input=text, capture_output=True, check=True
    )
    model = foreword.train(lines, len(prune), tokenizer="whitespace", prune=prune)
    check_entries(model, done.stdout.decode())


@pytest.mark.parametrize("prune", [[0, 1], [0, 0, 1, 1], [0, 1, 2, 2, 3]])
def test_hiding_equals_lmplz(lmplz, prune, tmp_path):
    check_hiding(lmplz, zipf_lines(0, 1500, 300), prune, tmp_path)


def test_hiding_equals_lmplz_on_real_text(lmplz, data, tmp_path):
    lines = (data / "arpa/republic/republic.txt").read_text(encoding="utf-8").split("\n")
    check_hiding(lmplz, list(filter(str.strip, lines)), [0, 1, 1], tmp_path)


@pytest.mark.parametrize(
    ("text", "arpa", "order", "name"),
    [
        ("republic/republic.txt", "republic/srilm-katz.arpa", 3, "katz"),
        ("srilm-wb/corpus.txt", "srilm-wb/lm.arpa", 4, "witten-bell-backoff"),
    ],
)
def test_srilm_rules_give_srilm_models(data, text, arpa, order, name):
    model = foreword.train(data / "arpa" / text, order, name, "whitespace", rules="srilm")
    check_entries(model, (data / "arpa" / arpa).read_text(encoding="utf-8"))


@pytest.mark.parametrize(("order", "published"), [(3, 165.2), (5, 162.3)])
def test_katz_on_the_treebank(data, order, published):
    model = foreword.train(data / "ptb/ptb.train.txt", order, "katz", "whitespace", rules="srilm")
    perplexity = model.perplexity(data / "ptb/ptb.test.txt").perplexity
    assert perplexity == pytest.approx(published, rel=0.01)


@pytest.mark.parametrize(
    ("file", "weights", "bits"),
    [
        ("TEXTEN1.txt", [0.0701, 0.2540, 0.4923, 0.1837], 7.468),
        ("TEXTCZ1.txt", [0.1403, 0.4289, 0.2446, 0.1862], 10.220),
    ],
)
def test_em_on_the_course_texts(data, file, weights, bits):
    words = (data / "npfl067" / file).read_text(encoding="iso-8859-2").split()
    text, heldout, test = words[:-60_000], words[-60_000:-20_000], words[-20_000:]
    model = foreword.train(
        [text], 3, "linear-interpolation", "whitespace", lines="stream", heldout=[heldout]
    )
    assert model.info()["weights"] == pytest.approx(weights, abs=1e-4)
    (tokens,) = model.score_tokens([test])
    assert np.mean([token.surprisal for token in tokens[2:]]) == pytest.approx(bits, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "weights"), [("linear-interpolation", [0.05, 0.95]), ("jelinek-mercer", 0.95)]
)
def test_the_unigram_exercise(data, name, weights):
    text, test = data / "neubig/wiki-en-train.word", data / "neubig/wiki-en-test.word"
    model = foreword.train(text, 1, name, "whitespace", weights=weights, assumed_vocabulary=10**6)
    result = model.perplexity(test)
    assert result.cross_entropy == pytest.approx(10.527337, abs=2e-6)
    assert 1 - result.oov / result.tokens == pytest.approx(0.895226, abs=1e-6)


@pytest.mark.parametrize("name", ["katz", "laplace", "mle", "jelinek-mercer"])
@pytest.mark.parametrize("options", [{"prune": [0, 0, 1]}, {"padding": "full"}])
def test_kenlm_loads_the_export_and_agrees(name, options, tmp_path):
    lines = zipf_lines(0, 400, 200)
    model = foreword.train(lines, 4, name, "whitespace", **options)
    model.save(tmp_path / "m.arpa")
    peer = kenlm.Model(str(tmp_path / "m.arpa"))
    assert model.score(lines) == pytest.approx(list(map(peer.score, lines)), abs=1e-4)


def test_stupid_backoff_suggestions(data):
    model = foreword.train(data / "swiftkey/train.tok", 5, "stupid-backoff", "whitespace")
    result = foreword.evaluate(model, data / "swiftkey/test.tok")
    accuracy = [result.top1, result.top3, result.top5, result.top10]
    assert accuracy == pytest.approx([0.1326, 0.2271, 0.2779, 0.3523], abs=1e-4)


def test_stupid_backoff_keystrokes_equal_a_typist_with_the_counts(data):
    lines, tests = (
        [
            line.split()
            for line in (data / f"swiftkey/{part}.tok").read_text("utf-8").split("\n")[:n]
        ]
        for part, n in (("train", 1500), ("test", 25))
    )
    after = defaultdict(Counter)
    for gram, seen in naive.count([["<s>", *line, "</s>"] for line in lines], 5).items():
        after[gram[:-1]][gram[-1]] = seen
    del after[()]["<s>"]

    def ranked(history):
        scores = {}
        for skipped in range(len(history), -1, -1):  # A longer history overwrites a shorter one.
            seen = after[history[skipped:]]
            unit = Fraction(2, 5) ** skipped / max(seen.total(), 1)
            scores |= {
                word: count * unit.numerator / unit.denominator for word, count in seen.items()
            }
        del scores["</s>"]
        return sorted(scores, key=lambda word: (-scores[word], -after[()][word], word))

    keys = 0
    for line in tests:
        for place, word in enumerate(line):
            waiting = ranked(("<s>", *line[:place])[-4:])
            for typed in range(len(word) + 1):
                keys += 1
                waiting = [other for other in waiting if other.startswith(word[:typed])]
                if word in waiting[:3]:
                    break
                del waiting[:3]
    model = foreword.train(lines, 5, "stupid-backoff", "whitespace")
    assert foreword.evaluate(model, tests).keystrokes == keys


@pytest.mark.parametrize("name", ESTIMATORS)
def test_lists_that_are_cut_off_give_whole_distributions(data, name):
    lists = [data / f"counts/google-books/{order}grams_english.csv" for order in (1, 2, 3)]
    model = foreword.train(lists, 3, name, from_counts=True, heldout=["one of the first days"])
    for context in ("of", "one of", "of newt"):
        distribution = model.distribution(context)
        assert name == "mle" or distribution[2:].min() > 0
        assert name == "stupid-backoff" or distribution.sum() == pytest.approx(1, abs=1e-5)
    assert model.predict("one of", 1)[0].word == "the"
