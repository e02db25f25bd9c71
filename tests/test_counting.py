"""Text to counts: vocabulary control, weights and padding, against `collections.Counter`."""

import io
import random
from collections import Counter

import naive
import numpy as np
import pytest
from samples import TINY, listed, zipf_lines

import foreword
from foreword import ForewordError
from foreword.counts.editing import find, ngrams_of, with_only
from foreword.counts.padding import fold_padding, pad_fully
from foreword.text.events import START

LINES = list(zipf_lines(3, 300, 60, longest=7))
FREQUENCY = Counter(" ".join(LINES).split())


def knowing(words, lines=LINES):
    return [" ".join(w if w in words else "<unk>" for w in line.split()) for line in lines]


def expected(lines, order=3):
    return naive.count(naive.sentences(lines), order)


def test_counts_can_be_looked_up():
    counted = foreword.count(TINY, 2)
    assert counted.frequency("Red") == 2
    assert counted.frequency(["<s>", "red"]) == 2
    assert counted.frequency("red sits") == counted.frequency("red wolf") == 0
    with pytest.raises(ForewordError, match="from 1 to 2"):
        counted.frequency("red fox runs")


@pytest.mark.parametrize("from_counts", [False, True])
class TestVocabulary:
    @pytest.fixture
    def count(self, from_counts):
        lines = [f"{' '.join(g)}\t{c}" for g, c in expected(LINES).items()]
        source = lines if from_counts else LINES
        return lambda **options: foreword.count(source, 3, from_counts=from_counts, **options)

    def test_rare_words_become_unknown(self, count):
        counted = count(min_count=9)
        words = {word for word, seen in FREQUENCY.items() if seen >= 9}
        assert list(counted.vocabulary)[3:] == sorted(words) != sorted(FREQUENCY)
        assert listed(counted) == expected(knowing(words))

    def test_a_size_keeps_the_commonest_with_ties_by_code_point(self, count):
        words = sorted(FREQUENCY, key=lambda word: (-FREQUENCY[word], word))[:41]
        assert listed(count(vocabulary_size=41)) == expected(knowing(words))

    def test_a_list_is_folded_and_may_add_words(self, count):
        counted = count(vocabulary=["W1", "w5", "absent", "<unk>", "w5"])
        assert list(counted.vocabulary)[3:] == ["absent", "w1", "w5"]
        assert listed(counted) == expected(knowing({"w1", "w5"})) | {("absent",): 0}

    def test_a_closed_vocabulary_drops_ngrams_with_other_words(self, count):
        words = {"w0", "w1", "w2", "w7"}
        counted = count(vocabulary=words, closed_vocabulary=True)
        wanted = {g: c for g, c in expected(knowing(words)).items() if "<unk>" not in g}
        assert listed(counted) == wanted
        assert counted.facts["closed_vocabulary"]
        assert "cut_off" not in counted.facts


def test_a_word_list_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("\ufeffred \r\n\r\nCafé".encode())
    counted = foreword.count(["See London", "a red CAFÉ", "a London"], vocabulary=path)
    assert list(counted.vocabulary)[3:] == ["café", "red"]
    assert counted.vocabulary.spelling("café") == "CAFÉ"
    path.write_text("red\nfox 12\n")
    with pytest.raises(ForewordError, match="line 2: there is more than one word"):
        foreword.count(TINY, vocabulary=path)


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
def test_a_weight_is_as_good_as_repeating_the_line(tokenizer):
    rng = random.Random(0)
    lines = [(rng.randrange(4), line) for line in [*LINES, "One. Two, Three!", "", "?"]]
    weighted = [f"  {weight}{rng.choice([' ', chr(9)])}{line}" for weight, line in lines] + [""]
    repeated = [line for weight, line in lines for _ in range(weight)]
    ours = foreword.count(weighted, 4, tokenizer, weighted=True, min_count=5)
    theirs = foreword.count(repeated, 4, tokenizer, min_count=5)
    assert listed(ours) == listed(theirs)
    assert ours.vocabulary.spellings == theirs.vocabulary.spellings
    assert ours.facts == theirs.facts | {"weighted": True}


def test_weights_may_pass_32_bits():
    counted = foreword.count(["4000000000 a b", "4000000000 a"], 2, weighted=True)
    assert counted.frequency("<s> a") == 8_000_000_000


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_full_padding_writes_the_textbook_counts(order):
    runs = [["<s>"] * (order - 1) + line.split() + ["</s>"] for line in LINES if line]
    wanted = {g: c for g, c in naive.count(runs, order).items() if g[-1] != "<s>"}
    counted = foreword.count(LINES, order, padding="full")
    assert listed(counted) == wanted | {("<s>",): len(runs)}
    assert all(counted.frequency(ngram) == count for ngram, count in list(wanted.items())[:50])
    written = io.BytesIO()
    counted.write(written)
    again = foreword.count(written.getvalue().decode().splitlines(), order, from_counts=True)
    assert listed(again) == expected(LINES, order)


@pytest.mark.parametrize("least", [0, 3])
def test_a_folded_model_scores_as_the_padded_one(least):
    padded = pad_fully(foreword.count(LINES, 4).counts)
    kept = (padded.count >= least) | (padded.count == 0)
    kept[: padded.trie.nodes(1)[1]] = True
    trie, rng = with_only(padded.trie, kept), np.random.default_rng(0)
    model = trie, -rng.random(trie.size), -rng.random(trie.context_count)

    def score(trie, probability, backoff, ngram):
        if (node := find(trie, np.array([ngram]))[0]) >= 0:
            return probability[node]
        context = find(trie, np.array([ngram[:-1]]))[0]
        return score(trie, probability, backoff, ngram[1:]) + backoff[context] * (context >= 0)

    folded = fold_padding(*model)
    assert not (ngrams_of(folded.trie, 3, *folded.trie.nodes(3))[:, 1] == START).any()
    for length in rng.integers(1, 4, 300):
        words = rng.choice([3, 4, 5, 6, 15, 26, 40], length).tolist()
        wanted = score(*model, [START] * (4 - length) + words)
        assert score(*folded[:3], [START, *words]) == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": 0}, "min_count is 0"),
        ({"vocabulary_size": 2.5}, "vocabulary_size is 2.5"),
        ({"min_count": 9}, "No word of the text is left"),
        ({"vocabulary": []}, "word list is empty"),
        ({"vocabulary": ["red fox"]}, "not one token"),
        ({"padding": "both"}, "no padding 'both'"),
        ({"padding": "full", "lines": "stream"}, "no sentences to pad"),
        ({"weighted": True}, "line 1: expected a whole number"),
        ({"weighted": True, "lines": "wrapped"}, "needs --lines sentence"),
        ({"weighted": True, "from_counts": True}, "their own weights"),
        ({"mincount": 2}, "no option 'mincount'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ForewordError, match=message):
        foreword.count(TINY, **options)
