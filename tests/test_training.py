"""Counts and modified Kneser-Ney, against the oracles."""

import random

import naive
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from samples import TINY, arpa_text, zipf_lines

import foreword
from foreword.runtime import arrays

PIECES = [*"aab  ", "B", "é", "cc", "\t", "\r", "!", ",", " <unk> "]
LINES = st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), max_size=12)


def listed_counts(model):
    trie, ngrams = model.contents.backoff.trie, [(word,) for word in model.vocabulary]
    for node in range(trie.context_count):
        words = trie.word[trie.first_child[node] : trie.first_child[node + 1]]
        ngrams += [ngrams[node] + ngrams[word] for word in words]
    counts = model.contents.counts.unpack().tolist()
    return {ngram: count for ngram, count in zip(ngrams, counts, strict=True) if count}


def check_against_oracle(model, runs, contexts=12):
    counts, oracle = naive.count(runs, model.order), naive.KneserNey(runs, model.order)
    assert listed_counts(model) == counts
    assert set(model.vocabulary) == oracle.words | {"<s>"}
    assert model.vocabulary[3:] == sorted(model.vocabulary[3:])
    seen = [gram for gram in counts if gram[-1] != "</s>"]
    for context in [(), *random.Random(0).choices(seen, k=contexts)]:
        found = model.distribution(context, sentence_start=context[:1] == ("<s>",))
        expected = [oracle.probability(w, context) * (w != "<s>") for w in model.vocabulary]
        np.testing.assert_allclose(found, expected, rtol=2e-5)
        assert found.sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("mode", ["sentence", "wrapped", "stream"])
@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
@given(lines=LINES, order=st.integers(1, 6))
def test_counts_and_probabilities_equal_the_oracle(tokenizer, mode, lines, order):
    runs = naive.sentences(lines, tokenizer, mode)
    assume(runs)
    model = foreword.train(lines, order, tokenizer=tokenizer, lines=mode)
    check_against_oracle(model, runs, contexts=6)


@pytest.mark.parametrize("order", range(1, 7))
def test_estimated_discounts_equal_the_oracle(order):
    lines = zipf_lines(order, 600, 250)
    model, runs = foreword.train(lines, order), naive.sentences(lines)
    expected = [row[1:] for row in naive.KneserNey(runs, order).discounts]
    np.testing.assert_allclose(model.info()["discounts"], expected)
    check_against_oracle(model, runs, contexts=3)


def test_worked_example():
    # Words before: a {<s>}, b {a}, c {a}, </s> {b, c}. With discounts 0.5, 1 and 1.5, the
    # unigrams free 2.5 of 5 for 5 words, <unk> among them.
    model, unigram = foreword.train(["a b", "a c"], order=2), 0.5 / 5 + 2.5 / 5 / 5
    assert model.probability("b", "a") == pytest.approx(0.5 / 2 + 1 / 2 * unigram)
    assert model.probability("a") == pytest.approx(1 / 2 + 1 / 2 * unigram)
    assert model.probability("newt", "a") == pytest.approx(1 / 2 * 2.5 / 5 / 5)


@pytest.mark.parametrize(
    ("lines", "order", "tokenizer", "fell_back"),
    [
        (["hi there"], 3, "words", "orders 1, 2, 3"),
        (TINY * 1000, 3, "words", "orders 1, 2, 3"),
        (["".join(random.Random(0).choices("ACGT", k=3000))], 8, "characters", "orders 1, 2, 3"),
        (["abracadabra"], 20, "characters", "11, 12, 13;"),
        (["red fox"], 1, "whitespace", "order 1;"),
        (["p q r"], 64, "whitespace", "orders 1, 2, 3, 4, 5;"),
    ],
)
def test_awkward_texts_train_save_and_load(lines, order, tokenizer, fell_back, caplog, tmp_path):
    model = foreword.train(lines, order, tokenizer=tokenizer)
    (notice,) = [record.message for record in caplog.records if record.levelname == "WARNING"]
    assert fell_back in notice
    check_against_oracle(model, naive.sentences(lines, tokenizer))
    for name in ("m.fw", "m.arpa"):
        model.save(tmp_path / name)
        loaded = foreword.load(tmp_path / name, tokenizer=tokenizer)
        assert (loaded.order, loaded.score(lines[0])) == (order, model.score(lines[0]))


@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_every_context_sums_to_one(order):
    model = foreword.train(TINY, order)
    for context in [*naive.count(naive.sentences(TINY), order), ("newt",), ("fox", "red")]:
        for opens in (True, False):
            assert model.distribution(context, sentence_start=opens).sum() == pytest.approx(1)
            assert model.probability("<s>", context, sentence_start=opens) == 0


def test_thread_count_changes_nothing(monkeypatch, tmp_path):
    lines, results = zipf_lines(0, 20_000, 30_000) * 8, []
    for threads in ("1", "3"):
        monkeypatch.setenv("FOREWORD_THREADS", threads)
        model = foreword.train(lines, 3)
        model.save(tmp_path / "m.fw")
        results.append(((tmp_path / "m.fw").read_bytes(), model.perplexity(lines[:60_000])))
    assert model.info()["tokens"] > 1 << 20  # Enough for several pieces of work.
    assert results[0] == results[1]


def test_wide_indices_give_the_same_model(monkeypatch, tmp_path):
    lines = zipf_lines(0, 500, 200)
    narrow = foreword.train(lines, 4)
    text, scores, best = arpa_text(narrow), narrow.score(lines), narrow.predict("w0")
    monkeypatch.setattr(arrays, "NARROW_LIMIT", 10)
    wide = foreword.train(lines, 4)
    wide.save(tmp_path / "m.fw")
    wide.save(tmp_path / "m.arpa")
    for model in (wide, foreword.load(tmp_path / "m.fw"), foreword.load(tmp_path / "m.arpa")):
        assert model.contents.backoff.trie.first_child.dtype == np.int64
        assert arpa_text(model) == text
        assert model.score(lines).tolist() == scores.tolist()
        assert model.predict("w0") == best
