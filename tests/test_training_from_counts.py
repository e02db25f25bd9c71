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
    assert model.probability("c", "a") == pytest.approx(40 / 50 * 20 / 100, rel=1e-5)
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
