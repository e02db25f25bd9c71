"""The options of counting, through to a saved model."""

import json
from pathlib import Path

import numpy as np
import pytest
from samples import TINY, arpa_text, zipf_lines

import foreword
from foreword.cli.app import run

LINES = list(zipf_lines(5, 400, 90))


@pytest.mark.parametrize("smoothing", ["modified-kneser-ney", "katz", "witten-bell"])
@pytest.mark.parametrize("options", [{}, {"padding": "full"}, {"lines": "stream"}])
def test_written_counts_give_the_model_of_their_text(smoothing, options, tmp_path):
    foreword.count(LINES, 4, **options).save(tmp_path / "counts")
    from_counts = foreword.train(tmp_path / "counts", 4, smoothing, from_counts=True, **options)
    assert arpa_text(from_counts) == arpa_text(foreword.train(LINES, 4, smoothing, **options))


def test_weighted_lines_give_the_model_of_repeated_ones():
    weighted = foreword.train([f"2 {line}" for line in LINES], 3, weighted=True)
    assert arpa_text(weighted) == arpa_text(foreword.train(LINES * 2, 3))


def test_full_padding_takes_a_first_word_through_every_order(tmp_path):
    # Witten-Bell: 3 sentences open with 2 distinct words, so each order keeps 2/5 for the next.
    single = foreword.train(TINY, 3, "witten-bell")
    foreword.train(TINY, 3, "witten-bell", padding="full").save(tmp_path / "full.arpa")
    full = foreword.load(tmp_path / "full.arpa")
    for word, seen in (("red", 2), ("fox", 0)):
        wanted = (seen + 2 * single.probability(word, "")) / 5
        assert full.probability(word, "") == pytest.approx(wanted, rel=1e-5)


def test_a_cut_off_list_with_large_counts(tmp_path):
    billions = {"a": 50, "b": 30, "c": 20, "a b": 10}
    lines = [f"{ngram},{count}000000000" for ngram, count in billions.items()]
    foreword.train(lines, from_counts=True).save(tmp_path / "model.fw")
    model = foreword.load(tmp_path / "model.fw")
    assert model.probability("b", "a") == pytest.approx(10 / 50, rel=1e-5)
    assert model.probability("c", "a") < 10 / 50
    assert model.distribution("a").sum() == pytest.approx(1, abs=1e-5)
    assert foreword.Counted.of(model).frequency("a b") == 10**10


def test_train_takes_the_options(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("t.txt").write_text("5 red fox\n1 red hen\n4 old cat\n")
    Path("words.txt").write_text("red\nfox\nhen\nold\n")
    options = "--weighted --vocabulary words.txt --min-count 2 --vocabulary-size 2 --padding full"
    assert run(f"train t.txt {options} --closed-vocabulary -o m.fw --json".split()) == 0
    assert json.loads(capsys.readouterr().out)["sentences"] == 10
    model = foreword.load("m.fw")
    assert list(model.vocabulary)[3:] == ["fox", "red"]
    assert model.probability("cat", "red") == 0


def test_google_books_tables_predict(data):
    paths = sorted((data / "counts" / "google-books").glob("?grams_english.csv"))
    model = foreword.train(paths, from_counts=True)
    assert model.predict("in whole or in", 1)[0].word == "part"
    totals = [model.distribution(context).sum() for context in ("", "of", "at the end of")]
    np.testing.assert_allclose(totals, 1, atol=1e-4)


@pytest.mark.parametrize("name", ["modified-kneser-ney", "katz", "witten-bell", "mle"])
def test_no_word_that_a_list_leaves_out_outranks_a_listed_one(data, name, tmp_path):
    paths = sorted((data / "counts" / "google-books").glob("?grams_english.csv"))
    counted = foreword.count(paths, from_counts=True)
    model = foreword.smooth(counted, name)
    assert model.predict("thank you very", 1)[0].word == "much"
    threshold = model.info()["least_count"][1]
    for context in ("very", "the", "my"):
        best = [counted.frequency([context, word]) for word, _ in model.predict(context, 5)]
        assert min(best) > 0
        assert model.probability("the", context) < 1.05 * threshold / counted.frequency(context)
    for context in ("very", "the", "of the", "one of the", "in whole or in", "newt"):
        assert model.distribution(context).sum() == pytest.approx(1, abs=1e-5)
    # The words seen up to twice as often as the rarest hold about 3.5% of the counts.
    assert model.probability("newt", "") == pytest.approx(0 if name == "mle" else 0.035, abs=2e-3)
    model.save(tmp_path / "m.fw")
    assert arpa_text(foreword.smooth(foreword.load(tmp_path / "m.fw"), name)) == arpa_text(model)


def test_a_capped_word_by_hand():
    rare = [f"w{number},100" for number in range(40)]
    lines = ["the,3000", "very,500", "much,500", *rare, "very much,50", "the w1,50"]
    model = foreword.train(lines, 2, "mle", from_counts=True)
    assert model.probability("much", "very") == pytest.approx(50 / 500)
    # Backing off alone would give "the" 0.9 * 3000 / 7500, but the cap is 50 / 500.
    weight = model.probability("w0", "very") / (100 / 8000)
    capped = 0.1 * (1 - 0.1 / (4 * weight * 3000 / 8000))
    assert model.probability("the", "very") == pytest.approx(capped, rel=1e-4)
    assert model.distribution("very").sum() == pytest.approx(1, abs=1e-6)
    assert foreword.Counted.of(model).counts.trie.nodes(2) == (46, 48)


def test_a_context_that_its_list_lacks_is_not_certain_of_its_one_successor():
    words = [f"{word},100000" for word in "abcd"]
    model = foreword.train([*words, "c d,3000", "a b c,1000"], 3, "mle", from_counts=True)
    # "a b" occurs from 1000 to 3000 times.
    assert model.probability("c", "a b") == pytest.approx(1000 / 2000)
