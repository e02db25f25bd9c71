"""Adding text, against training on all of it."""

import json

import naive
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import TINY, listed, zipf_lines

import foreword
from foreword import ForewordError
from foreword.cli.app import run
from foreword.smoothing.registry import ESTIMATORS

OLD = zipf_lines(0, 400, 300)
NEW = [*zipf_lines(1, 60, 500), "a new first word", "zz <unk> w1", "é"]


def assert_same(model, expected):
    assert model.info() == expected.info()
    assert model.vocabulary == expected.vocabulary
    assert type(model) is type(expected)
    ours, theirs = (
        [*one.backoff.trie[:3], *one.backoff[1:], *one.counts, one.implied]
        for one in (model.contents, expected.contents)
    )
    for array, other in zip(ours, theirs, strict=True):
        assert array.dtype == other.dtype
        np.testing.assert_array_equal(array, other)


def check(old, new, *arguments, **options):
    model = foreword.train(old, *arguments, **options)
    updated = model.update(new)
    assert_same(updated, foreword.train([*old, *new], *arguments, **options))
    return updated


def test_one_more_line(tiny):
    updated = tiny.update(["blue newt"])
    assert_same(updated, foreword.train([*TINY, "blue newt"], order=3))
    assert updated.predict("blue", 1)[0].word == "newt"
    assert "newt" not in tiny.vocabulary


@pytest.mark.parametrize("smoothing", ESTIMATORS)
@pytest.mark.parametrize("options", [{}, {"padding": "full"}, {"lines": "stream"}], ids=str)
def test_every_estimator(smoothing, options):
    model = foreword.train(OLD, 3, smoothing, **options)
    fitted = ESTIMATORS[smoothing].fitted
    kept = {fitted: model.info()[fitted]} if fitted else {}
    assert_same(model.update(NEW), foreword.train(OLD + NEW, 3, smoothing, **options, **kept))


@pytest.mark.parametrize("old", [OLD, TINY], ids=["estimable", "tiny"])
@pytest.mark.parametrize(
    ("smoothing", "options"),
    [
        ("modified-kneser-ney", {}),
        ("modified-kneser-ney", {"discounts": [0.6, 1.1, 1.4]}),
        ("kneser-ney", {"discounts": 0.75}),
        ("absolute-discounting", {"discounts": [[0.5], [0.6], [0.7]]}),
        ("stupid-backoff", {"factors": 0.3}),
        ("katz", {"rules": "srilm", "prune": 0}),
        ("witten-bell", {"assumed_vocabulary": 10_000}),
        ("kneser-ney", {"vocabulary": ["w0", "w1", "red", "new", "never"]}),
        ("kneser-ney", {"vocabulary": ["w0", "w1", "red", "new"], "closed_vocabulary": True}),
        ("kneser-ney", {"vocabulary": ["w0", "w1", "red", "new"], "lines": "stream"}),
    ],
    ids=str,
)
def test_settings_are_kept(old, smoothing, options):
    check(old, NEW, 3, smoothing, **options)


some_lines = st.lists(st.text("ab C!", max_size=7), max_size=4).map(lambda lines: [*lines, "b"])


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
@pytest.mark.parametrize("lines", ["sentence", "wrapped", "stream"])
@settings(max_examples=25)
@given(old=some_lines, new=some_lines, order=st.integers(1, 6))
def test_counts_are_those_of_all_the_text(tokenizer, lines, old, new, order):
    model = foreword.train(old[::-1], order, "mle", tokenizer, lines=lines).update(new)
    runs = naive.sentences([*old[::-1], "", *new], tokenizer, lines)
    assert listed(foreword.Counted.of(model)) == naive.count(runs, order)


def test_many_pieces_and_large_counts():
    check(zipf_lines(2, 45_000, 5000), zipf_lines(3, 12_000, 9000), 5)


def test_text_with_no_listed_word():
    check(TINY, ["blue newt"], 2, vocabulary=["red", "fox"])


def test_weighted_lines_past_32_bits():
    check(["3000000000\tred fox", "2\tred hen"], ["3000000000\tred fox sits"], 3, weighted=True)


def test_a_model_from_whole_counts(tmp_path):
    foreword.count(OLD, 3).save(tmp_path / "counts")
    model = foreword.train(tmp_path / "counts", 3, from_counts=True).update(NEW)
    assert model.score(NEW).tolist() == foreword.train(OLD + NEW, 3).score(NEW).tolist()


def test_the_text_with_more_of_a_word_spells_it():
    old, new = ["in Nice and Nice", "a turkey"], ["a nice Turkey in Turkey or Oslo"]
    spelling = check(old, new, 2).vocabulary.spelling
    assert list(map(spelling, ["nice", "turkey", "oslo"])) == ["Nice", "Turkey", "Oslo"]


@pytest.mark.parametrize(
    "options",
    [
        {"prune": [0, 1]},
        {"prune": [0, 1], "cutoff": "remove"},
        {"rules": "srilm"},
        {"min_count": 2},
        {"vocabulary_size": 9},
        {"vocabulary": ["w0", "w1"], "closed_vocabulary": True, "lines": "stream"},
    ],
    ids=str,
)
def test_a_model_that_lost_counts_is_refused(options):
    with pytest.raises(ForewordError, match=r"foreword train.*foreword mix"):
        foreword.train(OLD, 3, **options).update(NEW)


def test_a_model_without_counts_is_refused(tiny, tmp_path):
    tiny.save(tmp_path / "model.arpa")
    with pytest.raises(ForewordError, match=r"no counts.*foreword train.*foreword mix"):
        foreword.load(tmp_path / "model.arpa").update(NEW)


@pytest.mark.parametrize("lines", ["sentence", "stream"])
def test_blank_text_is_refused(lines):
    with pytest.raises(ForewordError, match="no tokens"):
        foreword.train(TINY, lines=lines).update(["", "..."])


def test_the_command_may_replace_its_model_but_no_text(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tiny.save("model.fw")
    (tmp_path / "new.txt").write_bytes("blue café\r\n".encode("latin-1"))
    line = ["update", "-m", "model.fw", "new.txt", "-o"]
    assert run([*line, "model.fw"]) == 1
    assert run([*line, "new.txt", "--encoding", "latin-1"]) == 1
    assert run([*line, "model.fw", "--encoding", "latin-1", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["added_tokens"] == 3
    assert_same(foreword.load("model.fw"), foreword.train([*TINY, "blue café"], order=3))


def test_a_model_from_counts_that_are_cut_off_is_refused():
    model = foreword.train(["a\t9", "b\t7", "a b\t3"], 2, from_counts=True)
    with pytest.raises(ForewordError, match="cut off"):
        model.update(NEW)


def test_given_discounts_are_kept_though_they_equal_the_estimates():
    estimated = foreword.train(OLD, 3).info()["discounts"]
    assert check(OLD, NEW, 3, discounts=estimated).info()["discounts"] == estimated
    assert check(OLD, NEW, 3).info()["discounts"] != estimated


@pytest.mark.parametrize("options", [{"bits": 8}, {"bloom": 0.01}, {"ngrams": 500}], ids=str)
def test_a_shrunken_model_is_refused(options):
    with pytest.raises(ForewordError, match=r"foreword train.*foreword mix"):
        foreword.shrink(foreword.train(OLD, 3), **options).update(NEW)
