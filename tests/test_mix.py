"""Mixtures, against a naive one over the components' ARPA text."""

import itertools
import json
import math
import random

import kenlm
import naive
import numpy as np
import pytest
from samples import TINY, arpa_text, random_arpa, zipf_lines

import foreword
from foreword import ForewordError
from foreword.cli.app import run
from foreword.shrinking.backoffs import normalised


class Mixture:
    def __init__(self, texts, weights):
        self.parts, self.weights = list(map(naive.Arpa, texts)), weights
        self.words = set().union(*(part.words for part in self.parts))

    def probability(self, word, context):
        total = 0.0
        for part, weight in zip(self.parts, self.weights, strict=True):
            sharing = self.words - part.words | {"<unk>"}
            share = 1 / len(sharing) if word in sharing else 1
            total += weight * share * 10 ** part.log_probability(word, context)
        return total

    def perplexity(self, lines):
        runs = [[w if w in self.words else "<unk>" for w in run] for run in naive.sentences(lines)]
        logs = [
            math.log10(self.probability(run[at], run[:at]))
            for run in runs
            for at in range(1, len(run))
        ]
        return 10 ** -np.mean(logs)


def train(source, order, smoothing="modified-kneser-ney", **options):
    return foreword.train(source, order, smoothing, "whitespace", **options)


def text(seed, lines=40, words=25):
    """Each seed has words of its own, and the unknown word is in use."""
    lines = zipf_lines(seed, lines, words, 6)
    return [line.replace(f"w{seed + 1}", f"v{seed}_").replace("w9", "<unk>") for line in lines]


def load(path, arpa):
    path.write_text(arpa, encoding="utf-8")
    return foreword.load(path)


def assert_sums_to_one(model, limit=None):
    contexts = sorted(naive.Arpa(arpa_text(model)).entries)
    for context in random.Random(0).sample(contexts, min(limit or len(contexts), len(contexts))):
        ids = np.array(list(map(model.vocabulary.id, context)), np.uint32)
        assert (10 ** model.log_distribution(ids)).sum() == pytest.approx(1, abs=2e-5), context


def assert_is_the_mixture(mixed, texts, weights):
    exact, merged = Mixture(texts, weights), naive.Arpa(arpa_text(mixed))
    assert merged.words == exact.words
    assert merged.entries.keys() >= set().union(*(part.entries for part in exact.parts))
    for (*context, word), (log_probability, _) in merged.entries.items():
        if word != "<s>":
            expected = exact.probability(word, context)
            assert 10**log_probability == pytest.approx(expected, rel=2e-5, abs=1e-30)
    assert_sums_to_one(mixed)


def test_a_worked_example():
    # a, b and </s> have 1/3 each, and <unk> nothing. With add-one, a, c and </s> have 2/7 each and
    # <unk> has 1/7, which it shares with b.
    mixed = foreword.mix([train(["a b"], 1, "mle"), train(["a c"], 1, "laplace")], [0.25, 0.75])
    both = 0.25 / 3 + 0.75 * 2 / 7
    expected = [0.75 / 14, 0, both, both, 0.25 / 3 + 0.75 / 14, 0.75 * 2 / 7]
    assert list(mixed.vocabulary) == ["<unk>", "<s>", "</s>", "a", "b", "c"]
    assert mixed.distribution() == pytest.approx(expected)


@pytest.mark.parametrize("orders", [(2, 3), (3, 2), (1, 4), (3, 3), (2, 4, 1), (1, 1)])
@pytest.mark.parametrize("smoothing", ["modified-kneser-ney", "katz", "mle"])
def test_listed_ngrams_have_the_mixtures_probability(orders, smoothing):
    models = [train(text(seed), order, smoothing) for seed, order in enumerate(orders)]
    weights = [0.7, 0.3] if len(orders) == 2 else [0.2, 0.5, 0.3]
    mixed = foreword.mix(models, weights)
    texts = list(map(arpa_text, models))
    assert mixed.order == max(orders)
    assert sum(mixed.ngrams) == len(set().union(*(naive.Arpa(arpa).entries for arpa in texts)))
    assert_is_the_mixture(mixed, texts, weights)


@pytest.mark.parametrize("seed", range(12))
def test_arpa_that_lacks_suffixes_and_does_not_sum_to_one(seed, tmp_path):
    texts = [random_arpa(seed, 4), random_arpa(seed + 100, 2 + seed % 4, words=8)]
    models = [load(tmp_path / f"{index}.arpa", arpa) for index, arpa in enumerate(texts)]
    mixed = foreword.mix(models)
    assert_sums_to_one(mixed)
    exact, merged = Mixture(texts, [0.5, 0.5]), naive.Arpa(arpa_text(mixed))
    successors = {}
    for *context, word in merged.entries:
        successors.setdefault(tuple(context), set()).add(word)
    for context, words in successors.items():
        if context and len(words) < len(exact.words) - 3:
            for word in words:
                expected = math.log10(exact.probability(word, context))
                assert merged.entries[(*context, word)][0] == pytest.approx(expected, abs=1e-4)


def test_a_model_mixed_with_itself_is_unchanged():
    model = train(zipf_lines(0, 30_000, 3000), 4)  # Several pieces an order.
    mixed = foreword.mix([model, model], [0.3, 0.7])
    lines = zipf_lines(1, 300, 4000)
    assert mixed.score(lines) == pytest.approx(model.score(lines), rel=1e-5)


def test_normalising_where_no_weight_would_do():
    trie = train(["a a", "a <unk>", "b a"], 2).contents.backoff.trie
    model = normalised(trie, np.log10(np.full(trie.size, 0.6)))
    after_a = model.log_probability[trie.first_child[3] : trie.first_child[4]]
    assert 10**after_a == pytest.approx([1 / 3] * 3)
    assert 10 ** model.log_probability[[0, 2, 3, 4]] == pytest.approx([1 / 4] * 4)
    assert 10 ** model.log_backoff[4] == pytest.approx((1 - 0.6) / (1 - 1 / 4))


def test_fitted_weights_are_the_best_and_the_report_is_true():
    models = [train(text(0, 200), 2), train(text(1, 200), 3)]
    heldout = [*text(0, 400)[200:], *text(1, 260)[200:], "unheard of"]
    mixed = foreword.mix(models, heldout=heldout)
    report, texts = mixed.info()["mixture"], list(map(arpa_text, models))
    first = report["weights"][0]
    best, *others = (
        Mixture(texts, [weight, 1 - weight]).perplexity(heldout)
        for weight in (first, first - 0.01, first + 0.01)
    )
    assert first > 0.6
    assert best < min(others)
    assert report["exact_perplexity"] == pytest.approx(best, rel=1e-5)
    assert report["perplexity"] == pytest.approx(mixed.perplexity(heldout).perplexity)
    assert (report["fitted"], report["text"]) == (True, "held-out")

    given = foreword.mix(models, [0.1, 0.9], heldout=heldout).info()["mixture"]
    assert (given["weights"], given["fitted"]) == ([0.1, 0.9], False)


@pytest.mark.parametrize("lines", ["sentence", "stream"])
def test_without_held_out_text_the_report_is_on_a_sample(lines):
    models = [train(text(seed), 1, lines=lines) for seed in (0, 1)]
    mixed = foreword.mix(models, [1, 0])
    report = mixed.info()["mixture"]
    assert report["text"] == "sampled"
    # The first model draws its own <unk>, which has just a share of that mass in the mixture.
    drawn = models[0].distribution()
    drawn[2] *= lines == "sentence"
    words = [(p, mixed.probability(w)) for w, p in zip(models[0].vocabulary, drawn, strict=True)]
    entropy = -sum(p * math.log(q) for p, q in words if p) / drawn.sum()
    assert report["exact_perplexity"] == pytest.approx(math.exp(entropy), rel=0.03)
    assert report["perplexity"] == pytest.approx(report["exact_perplexity"], rel=1e-5)


@pytest.mark.parametrize("orders", [(2, 3), (3, 2)])
def test_the_first_model_spells_shared_words(orders):
    texts = ["in Nice or Rome"], ["a nice day in Oslo"]
    mixed = foreword.mix(itertools.starmap(foreword.train, zip(texts, orders, strict=True)))
    assert list(map(mixed.vocabulary.spelling, ["nice", "rome", "oslo"])) == [
        "Nice",
        "Rome",
        "Oslo",
    ]


def test_pruned_files_of_other_tools_mix_and_load_in_kenlm(data, tmp_path):
    names = "srilm-katz.pruned.arpa", "kenlm.pruned.arpa"
    paths = [next(data.rglob(f"republic/{name}*")) for name in names]
    mixed = foreword.mix([*map(foreword.load, paths), train(TINY, 4)], [0.5, 0.4, 0.1])
    assert_sums_to_one(mixed, 300)
    mixed.save(tmp_path / "mixed.arpa")
    peer = kenlm.Model(str(tmp_path / "mixed.arpa"))
    for line in ["and what is the nature of justice", "the red fox sits in the state", "qq the"]:
        assert peer.score(line) == pytest.approx(mixed.score(line), abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda m: ([m],), "two or more"),
        (lambda m: (m,), "two or more"),
        (lambda m: ([m, "other.fw"],), "Model 2 is a str"),
        (lambda m: ([m, train(TINY, 2)],), "model 2 with --tokenizer whitespace.*Train them"),
        (lambda m: ([m, foreword.train(TINY, lines="stream")],), "--lines stream"),
        (lambda m: ([m, foreword.smooth(m, "stupid-backoff")],), "foreword smooth"),
        (lambda m: ([m, m], [1]), "give 2 numbers"),
        (lambda m: ([m, m], [0.7, 0.7]), "sum to 1"),
        (lambda m: ([m, m], [1.5, -0.5]), "at least 0"),
        (lambda m: ([m, m], [math.nan, 1]), "sum to 1"),
        (lambda m: ([m, m], "half"), "give 2 numbers"),
    ],
)
def test_what_cannot_be_mixed_is_refused(tiny, arguments, message):
    with pytest.raises(ForewordError, match=message):
        foreword.mix(*arguments(tiny))


def test_blank_held_out_text_is_refused(tiny):
    with pytest.raises(ForewordError, match="no token"):
        foreword.mix([tiny, tiny], heldout=["", " "])


def test_the_command_fits_and_reads_arpa_as_told(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    other = foreword.train(["blue café"], 2)
    tiny.save("a.fw")
    other.save("b.arpa")
    (tmp_path / "heldout.txt").write_bytes("Blue café\r\nred fox\r\n".encode("latin-1"))
    line = ["mix", "a.fw", "b.arpa", "--heldout", "heldout.txt", "--encoding", "latin-1", "-o"]
    assert run([*line, "mixed.fw"]) == 1
    assert run([*line, "heldout.txt", "--tokenizer", "words"]) == 1
    assert run([*line, "mixed.fw", "--tokenizer", "words", "--json"]) == 0
    expected = foreword.mix([tiny, other], heldout=["blue café", "red fox"]).info()["mixture"]
    assert json.loads(capsys.readouterr().out)["mixture"] == expected
    assert foreword.load("mixed.fw").info()["mixture"] == expected


def test_info_gives_each_fact_of_a_mixture_a_row(tiny, tmp_path, capsys):
    foreword.mix([tiny] * 3, [0.5, 0.3, 0.2]).save(tmp_path / "mixed.fw")
    assert run(["info", str(tmp_path / "mixed.fw")]) == 0
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "Mixture weights 0.5000 0.3000 0.2000" in rows


def test_the_command_does_not_replace_a_component(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiny.save("a.fw")
    tiny.save("b.fw")
    assert run(["mix", "a.fw", "b.fw", "-o", "./b.fw"]) == 1
    assert "save elsewhere" in capsys.readouterr().err
    assert foreword.load("b.fw").info() == tiny.info()
