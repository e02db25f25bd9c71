import logging

import numpy as np
import pytest

from foreword.errors import ForewordError
from foreword.models import starter
from foreword.models.starter import load_starter
from foreword.runtime.packages import package_file
from foreword.text.events import END, START, UNKNOWN
from foreword.text.offensive import offensive_words

# Model-labelled: innocent alone, and found after these contexts in symspellpy's pairs.
LEWD_PAIRS = {
    "big": "melons breasted naturals breasts",
    "teen": "underwear bra cleavage cheerleaders exploited girls lesbians models",
    "dog": "mating knotting",
    "hot": "chicks hunks teens girls",
    "free": "pics teen adult lesbian",
    "young": "teens girls",
    "asian": "beaver schoolgirl massage",
    "mature": "escorts amateurs women",
    "girls": "kissing gone",
    "huge": "melons",
    "gay": "hunks studs escorts",
    "lesbian": "strap kissing domination",
    "blow": "job jobs",
    "barely": "legal",
}


@pytest.fixture(scope="module")
def model():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(starter, "cache_folder", lambda name: None)
        return load_starter()


@pytest.fixture
def cache(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(starter, "cache_folder", lambda name: tmp_path)
    caplog.set_level(logging.INFO, "foreword")
    return tmp_path


def top(model, context, k, prefix=""):
    return [suggestion.word for suggestion in model.predict(context, k, prefix)]


def test_every_context_sums_to_one(model):
    trie, log_probability, log_backoff = model.contents.backoff
    size = len(model.vocabulary)
    unigram, bigram = np.split(10.0 ** log_probability.astype(float), [size])
    context = np.repeat(np.arange(size), np.diff(trie.first_child))
    backed_off = 1 - np.bincount(context, unigram[trie.word[size : trie.size]], size)
    totals = np.bincount(context, bigram, size) + 10.0**log_backoff * backed_off
    assert unigram.sum() == pytest.approx(1, abs=1e-5)
    np.testing.assert_allclose(totals, 1, atol=1e-5)


@pytest.mark.parametrize("context", ["", "the", "i", "don't", "aardvark", "qzxv"])
def test_anything_but_a_start_can_come_next(model, context):
    distribution = model.distribution(context)
    assert distribution.sum() == pytest.approx(1, abs=1e-5)
    assert distribution[START] < 1e-30 < np.delete(distribution, START).min()
    assert distribution[UNKNOWN] > 0.001


@pytest.mark.parametrize(
    ("context", "k", "expected"),
    [
        ("thank you very", 1, "much"),
        ("thank", 1, "you"),
        ("", 2, "i the"),
        ("I", 5, "am have don't"),
        ("I don’t", 5, "know want have"),
        ("I'm", 10, "not going"),
        ("we've", 1, "been"),
        ("you can't", 3, "be get"),
        ("a big", 1, "deal"),
        ("my", 3, "own life"),
        ("hi", 5, "everyone"),
    ],
)
def test_everyday_predictions(model, context, k, expected):
    assert set(expected.split()) <= set(top(model, context, k))


def test_backing_off_does_not_favour_impossible_pairs(model):
    for context in ("the", "my", "a"):
        assert not {"the", "of", "and"} & set(top(model, context, 50))


def test_web_furniture_does_not_lead(model):
    assert not {"page", "site", "item", "product"} & set(top(model, "this", 10))
    assert "click" not in top(model, "please", 10)


def test_sentences_end_where_they_can(model):
    ending = [model.distribution(word)[END] for word in ("today", "me", "again", "time")]
    hanging = [model.distribution(word)[END] for word in ("", "the", "of", "very", "my")]
    assert min(ending) > 0.04
    assert max(hanging) < 0.005


def test_spellings(model):
    words = ["i", "i'm", "i'll", "monday", "july", "may", "march", "the"]
    expected = ["I", "I'm", "I'll", "Monday", "July", "may", "march", "the"]
    assert list(map(model.vocabulary.spelling, words)) == expected


def test_both_american_and_british_spellings(model):
    assert set(top(model, "my", 2, "fav")) == {"favorite", "favourite"}


def test_offensive_words_can_never_be_suggested(model):
    words = "sex sexy sexiest porn milfs fucking dicks nudity hardcore niggers negroes faggots"
    assert set(words.split()) <= offensive_words()
    assert offensive_words().isdisjoint(model.vocabulary)


def test_innocent_words_stay(model):
    words = """gay lesbian queer transgender jewish black god kill fat oral stroke breast class
        assess butter cocktail scatter spicy spaces testing analysis title therapist niger sussex"""
    assert [word for word in words.split() if word not in model.vocabulary] == []


@pytest.mark.parametrize("context", LEWD_PAIRS)
def test_no_lewd_pairs_of_innocent_words(model, context):
    assert not set(LEWD_PAIRS[context].split()) & set(top(model, context, 50))


def test_built_once(model, cache, caplog):
    load_starter()
    assert load_starter().predict("thank") == model.predict("thank")
    assert caplog.text.count("Building the starter") == 1
    assert [file.suffix for file in cache.iterdir()] == [".fw"]


def test_a_damaged_file_is_rebuilt(model, cache):
    load_starter()
    (file,) = cache.iterdir()
    whole = file.read_bytes()
    for damaged in (b"", whole[:-1000] + bytes(1000)):
        file.write_bytes(damaged)
        assert load_starter().predict("thank") == model.predict("thank")
        assert file.read_bytes() == whole


def test_a_changed_source_is_not_served_from_the_cache(cache, monkeypatch):
    load_starter()
    changed = cache / "list.txt"
    changed.write_bytes(starter.offensive.word_list_file().read_bytes() + b"\nzounds")
    monkeypatch.setattr(starter.offensive, "word_list_file", lambda: changed)
    load_starter()
    assert len(list(cache.glob("*.fw"))) == 2


def test_a_failed_save_still_gives_the_model(cache, monkeypatch):
    monkeypatch.setattr(starter, "cache_folder", lambda name: cache / "vanished")
    assert top(load_starter(), "thank", 1) == ["you"]


def test_a_missing_package_names_the_remedy():
    with pytest.raises(ForewordError, match="pip install"):
        package_file("symspellpy", "absent.txt")
