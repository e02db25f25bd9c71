"""`predict` equals a full sort."""

import naive
import pytest
from samples import zipf_lines

import foreword


def check(model, context, ks, prefix=""):
    expected = naive.ranked(model, context, prefix)
    for k in ks:
        found = model.predict(context, k, prefix)
        assert [word for word, _ in found] == [word for word, _ in expected[:k]]
        assert [p for _, p in found[:50]] == pytest.approx([p for _, p in expected[:k][:50]])


def test_ties_go_by_code_point(tiny):
    assert [word for word, _ in tiny.predict("red", 2)] == ["fox", "hen"]
    model = foreword.train(["x 𝒜", "x ｚ", "x é", "x z", "x Z"], 2, tokenizer="whitespace")
    assert [word for word, _ in model.predict("x", 5)] == ["Z", "z", "é", "ｚ", "𝒜"]


@pytest.mark.parametrize("order", range(1, 7))
def test_small_models(order):
    lines = zipf_lines(order, 200, 120)
    model = foreword.train(lines, order)
    for line in ["newt", *lines[:25]]:
        for prefix in ("", "w1", "w11", "w119", "a", "x", "<"):
            check(model, line.split()[:-1], (0, 1, 5, 10**12), prefix)


def test_contexts_with_thousands_of_successors():
    words = zipf_lines(0, 60_000, 20_000, longest=1)
    model = foreword.train([f"{'ab'[at % 3 == 0]} c {word}" for at, word in enumerate(words)], 3)
    assert len(model.vocabulary) > 2 * 16**3
    for context in ("a c", "b c", "c c", "w1", ""):
        for prefix in ("", "w1", "w25", "w999"):
            check(model, context, (10, 300, 20_000), prefix)


def test_accents_are_kept_and_a_prefix_is_folded():
    model = foreword.train(["żółta łódź", "żółta lampa"])
    for context, prefix in [("żółta", "ł"), ("Z\u0307ÓŁTA", "ŁO\u0301")]:
        assert [word for word, _ in model.predict(context, prefix=prefix)] == ["łódź"]


def test_markers_are_never_offered():
    model = foreword.train(["a <unk>", "a <unk>", "a", "a <b>"], tokenizer="whitespace")
    assert [word for word, _ in model.predict("a")] == ["<b>", "a"]
    assert [word for word, _ in model.predict("a", prefix="<")] == ["<b>"]
    assert foreword.train(["<unk>"]).predict() == []


def test_characters_offer_a_space():
    model = foreword.train(["ab cd"], 3, tokenizer="characters")
    assert model.predict("ab", 1)[0].word == model.predict("", prefix=" ")[0].word == "▁"
    assert model.predict("ab ", 1)[0].word == "c"
