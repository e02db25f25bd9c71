import functools

import pytest
from hypothesis import given
from hypothesis import strategies as st

import foreword


@functools.cache
def trained(tokenizer):
    return foreword.train(["red fox runs", "Zoë sits"], 3, tokenizer=tokenizer)


def spans(tokenizer, lines):
    rows = trained(tokenizer).score_tokens(lines)
    return [[(token.text, token.start, token.end) for token in row] for row in rows]


def test_tokens_keep_their_spelling_and_place():
    assert spans("words", ["😀 Zoë, RED! Newt", "", "\ufeff<s> fox"]) == [
        [("Zoë", 2, 5), ("RED", 7, 10), ("", 10, 10), ("Newt", 12, 16), ("", 16, 16)],
        [("", 0, 0)],
        [("fox", 5, 8), ("", 8, 8)],
    ]


def test_spaces_have_places_as_characters():
    assert spans("characters", ["a", " é  b"])[1] == [
        *((character, place, place + 1) for place, character in enumerate(" é  b")),
        ("", 5, 5),
    ]


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
@given(st.lists(st.text("red foxZë.’中😀\t", max_size=20), min_size=1, max_size=5))
def test_each_span_holds_the_token_that_was_scored(tokenizer, lines):
    model = trained(tokenizer)
    for line, row, total in zip(lines, model.score_tokens(lines), model.score(lines), strict=True):
        assert sum(token.log_probability for token in row) == pytest.approx(total)
        for token in row:
            assert line[token.start : token.end] == token.text
            if token.word != "</s>":
                assert (
                    model.vocabulary[model.vocabulary.id(model.tokenizer.token(token.text))]
                    == token.word
                )
