"""`evaluate`, against a typist who calls `predict` at every key."""

import pytest
from samples import TINY, ProtocolOnly, zipf_lines

import foreword
from foreword import ForewordError


def typist(model, lines):
    ranks, keys, unaided = [], 0, 0
    for line in map(str.split, lines):
        for place, word in enumerate(line):
            best = [each.word for each in model.predict(line[:place], 10)]
            ranks.append(best.index(word) if word in best else 10)
            unaided, passed = unaided + len(word) + 1, []
            for typed in range(len(word) + 1):
                keys += 1
                ranked = model.predict(line[:place], 99, word[:typed])
                passed += [each.word for each in ranked if each.word not in passed][:3]
                if word in passed:
                    break
    tops = [sum(rank < top for rank in ranks) / len(ranks) for top in (1, 3, 5, 10)]
    return [*tops, 1 - keys / unaided]


def figures(result):
    return [result.top1, result.top3, result.top5, result.top10, result.keystroke_savings]


@pytest.mark.parametrize("wrap", [lambda model: model, ProtocolOnly], ids=["model", "minimal"])
@pytest.mark.parametrize("mode", ["sentence", "wrapped", "stream"])
def test_equals_the_typist(mode, wrap):
    train, test = ([line.replace("1", "é") for line in zipf_lines(n, 300, 900)] for n in (0, 1))
    test = [*test[:60], "", "<unk> w0"]
    model = foreword.train(train, order=3, tokenizer="whitespace", lines=mode)
    result = foreword.evaluate(wrap(model), test)
    assert figures(result) == pytest.approx(typist(model, test))
    assert (result.lines, result.words) == (61, len(" ".join(test).split()))
    assert result.oov > 1
    assert foreword.evaluate(model, [line.split() for line in test]) == result


def test_the_suggester_needs_no_more_of_a_model(tiny):
    offers = foreword.Suggester(ProtocolOnly(tiny)).suggest("red fpx")
    assert offers == foreword.Suggester(tiny).suggest("red fpx") != []


def test_worked_example(tiny):
    # `red` and `sits` are shown at once, for a key each. `newt` costs its 4 letters and a space.
    result = foreword.evaluate(tiny, ["Red newt sits."])
    assert (result.keystrokes, result.keystrokes_unaided, result.oov) == (7, 14, 1)
    assert result.intervals == {}


def test_intervals_allow_for_words_of_a_line_being_alike():
    model = foreword.train(["a a a a"] * 3, order=2)
    result = foreword.evaluate(model, ["a " * 50, "b " * 50] * 50)
    # 100 lines of all hits or all misses: 0.5 ± 1.96 × 0.05. By words it would be ± 0.014.
    assert result.intervals["top1"] == pytest.approx((0.402, 0.598), abs=0.02)


def test_characters_are_ranked_but_save_no_keys():
    result = foreword.evaluate(foreword.train(TINY, tokenizer="characters"), TINY)
    assert (result.words, result.keystroke_savings) == (36, 0)
    assert result.top1 > 0.8


def test_a_text_without_words(tiny):
    with pytest.raises(ForewordError, match="no words"):
        foreword.evaluate(tiny, ["", "..."])


def test_the_reference_figures(data):
    model = foreword.train(data / "swiftkey" / "train.tok", order=5, tokenizer="whitespace")
    result = foreword.evaluate(model, data / "swiftkey" / "test.tok")
    assert result.words == 82_261
    assert figures(result) == pytest.approx([0.1445, 0.2406, 0.2910, 0.3644, 0.498], abs=0.0005)
