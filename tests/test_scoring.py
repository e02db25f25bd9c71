"""Every way to score a text gives the same answer."""

import math
import pickle

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TINY, arpa_text, zipf_lines

import foreword
from foreword.text import reading

TOKENIZERS = ["words", "whitespace", "characters"]
MODES = ["sentence", "wrapped", "stream"]


@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_all_paths_equal_the_oracle(order):
    lines = zipf_lines(0, 300, 40)
    model = foreword.train(lines, order)
    oracle = naive.Arpa(arpa_text(model))
    tests = ["", *lines[:30], *zipf_lines(1, 100, 50), *zipf_lines(2, 6, 50, longest=1500)]
    tokens = [line.split() for line in tests]
    expected = [oracle.score(words) for words in tokens]

    def stepped(words):
        total, state = 0.0, model.state()
        for word in [*words, "</s>"]:
            score, state = model.advance(state, word)
            total += score
        return total

    for found in (
        list(map(model.score, tests)),
        model.score(tests),
        model.score(f"{line}\r\n" for line in tests),
        model.score(tokens),
        [sum(token.log_probability for token in row) for row in model.score_tokens(tests)],
        list(map(stepped, tokens)),
    ):
        np.testing.assert_allclose(found, expected, rtol=1e-6)
    assert model.perplexity(tests).log_probability == pytest.approx(sum(expected[1:]))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@pytest.mark.parametrize("block_bytes", [1, 7, 1000])
def test_the_size_of_blocks_changes_nothing(tokenizer, mode, block_bytes, monkeypatch, tmp_path):
    lines = ["  Red fox! é 字", "", " \t", "old  <unk> hen ", "fox", "", *zipf_lines(0, 8, 9)]
    path = tmp_path / "text.txt"
    path.write_bytes("\r\n".join(lines).encode())
    model = foreword.train(lines, 4, tokenizer=tokenizer, lines=mode)
    oracle, runs = naive.Arpa(arpa_text(model)), naive.sentences(lines, tokenizer, mode)
    scores = [
        oracle.log_probability(word, run[:at])
        for run in runs
        for at, word in enumerate(run)
        if word != "<s>"
    ]
    monkeypatch.setattr(reading, "BLOCK_BYTES", block_bytes)
    assert arpa_text(foreword.train(path, 4, tokenizer=tokenizer, lines=mode)) == arpa_text(model)
    result = model.perplexity(path)
    assert (result.tokens, result.log_probability) == (len(scores), pytest.approx(sum(scores)))
    if mode != "sentence":  # There, `score` counts blank lines.
        assert model.score("\n".join(lines)) == pytest.approx(sum(scores))


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_a_line_scores_alike_alone_and_in_a_batch(tokenizer, mode):
    model = foreword.train(TINY, 3, tokenizer=tokenizer, lines=mode)
    pieces = st.sampled_from([*" \n\r\0.!éR\ufeff", "red", "fox", "<s>", "</s>", "</S>"])

    @given(st.lists(st.lists(pieces, max_size=8).map("".join), max_size=5))
    def check(lines):
        assert model.score(lines).tolist() == list(map(model.score, lines))

    check()


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@pytest.mark.parametrize("piece", ["\n", "a\n", "a!", " ", "é"])
def test_texts_around_the_limit_of_the_short_path(tokenizer, piece):
    model = foreword.train(["a a"], 2, tokenizer=tokenizer)
    for size in range(2044, 2051):
        text = piece * (size // len(piece.encode())) + "a"
        assert model.score(text) == model.score([text])[0]


def test_perplexity_with_an_unknown_word(tiny):
    result = tiny.perplexity(["red newt runs", "", " "])
    red, newt, runs, end = naive.Arpa(arpa_text(tiny)).scores(["red", "newt", "runs"])
    assert (result.tokens, result.oov, result.sentences) == (4, 1, 1)
    assert result.perplexity == pytest.approx(10 ** -((red + newt + runs + end) / 4))
    assert result.perplexity_excluding_oov == pytest.approx(10 ** -((red + runs + end) / 3))
    assert result.cross_entropy == pytest.approx(math.log2(result.perplexity))


def test_sentences_on_one_line_are_summed(tiny):
    assert tiny.score("Red fox. Old hen!") == pytest.approx(sum(tiny.score(["red fox", "old hen"])))


def test_a_blank_line_is_an_empty_sentence(tiny):
    assert 10 ** tiny.score("") == pytest.approx(tiny.probability("</s>"))
    assert tiny.score([]).shape == (0,)


def test_a_line_of_100_000_tokens_does_not_underflow(tiny):
    two, three = tiny.score(["red fox " * 2, "red fox " * 3])
    assert tiny.score("red fox " * 50_000) == pytest.approx(two + 49_998 * (three - two))


def test_a_context_may_be_text_or_tokens(tiny):
    assert tiny.probability("fox", "old") == tiny.probability("fox", ["old"])
    assert tiny.probability("FOX", "Hen sits. Old") == tiny.probability("fox", ("<s>", "old"))
    assert tiny.probability("fox", "old") > tiny.probability("fox", "old", sentence_start=False)


def test_states_forget_what_cannot_matter(tiny):
    assert tiny.state("red newt") == tiny.state("old toad") != tiny.state("red fox")
    state = pickle.loads(pickle.dumps(tiny.state("red")))
    assert tiny.advance(state, "fox")[1] == tiny.state("red fox")
