"""The three tokenizers, the `lines` modes and the markers."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import arpa_text

import foreword


def tokens(text, tokenizer="words", lines="sentence"):
    """The tokens that scoring finds, with | for </s>. Training must find the same ones."""
    model = foreword.train([text], 1, tokenizer=tokenizer, lines=lines)
    found = [token.word for token in next(model.score_tokens([text]))]
    counts = zip(model.vocabulary, model.contents.counts.unpack().tolist(), strict=True)
    assert sorted(found) == sorted(w for w, count in counts if w != "<s>" for _ in range(count))
    return " ".join(found).replace("</s>", "|")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hello, World! Bye.", "hello world | bye |"),
        ("Don’t don't donʼt 'quoted' dogs'", "don't don't don't quoted dogs |"),
        ("well-known snake_case _this_ a/b", "well known snake_case this a b |"),
        ("$1,000.50 at 3:30, 2nd 90's. 5", "1,000.50 at 3:30 2nd 90's | 5 |"),
        ("See https://example.org/a?b=1&c=2. Then", "see https://example.org/a?b=1&c=2 | then |"),
        ("(www.example.de) example.com, a.ly/x", "www.example.de example.com a.ly/x |"),
        ("example.com/l’eau example.com/l'eau", "example.com/l'eau example.com/l'eau |"),
        ("Mail Jo.Ann+x@mail.example.org.", "mail jo.ann+x@mail.example.org |"),
        ("@jo #tag me@home end.Start", "jo tag me home end start |"),
        ("Dr. J. Smith of the U.S. left, e.g. now", "dr j smith of the u.s. left e.g. now |"),
        ("So do I. Then", "so do i | then |"),
        ("Ệ. Ba E\u0323\u0302. Ba", "ệ ba ệ ba |"),
        ("ß. a ﬁ. b", "ss | a fi | b |"),
        ('"Stop." (Go.) Why?! Well… ok...', "stop | go | why | well | ok |"),
        ("我爱北京。Tokyo東京", "我 爱 北 京 | tokyo 東 京 |"),
        ("नमस्ते दुनिया। फिर", "नमस्ते दुनिया | फिर |"),
        ("한국어 \u1112\u1161\u11ab. 글", "한국어 한 | 글 |"),
        ("Café cafe\u0301 Straße ΟΔΟΣ οδος", "café café strasse οδοσ οδοσ |"),
        ("hy\xadphen \xad a\xa0b\u3000c\0d", "hyphen a b c d |"),
        ("nice ❤️ 👨‍👩‍👧 day", "nice day |"),
        ("<s> a <unk> </s> <S> b <UNK> </S>", "a <unk> | b <unk> |"),
    ],
)
def test_words(text, expected):
    assert tokens(text) == expected


FRAGMENTS = [
    *"aIiZ19.,:'’ʼ!\"_-@/ \n字。ßẞİıΣςǅỆ한ﬁ\u212b\u037e\u0301\u0323\u200d\xa0\u2000",
    *["Mr", "WWW", ".com", "://", "hy\xadphen", "<S>", "</S>", "<UNK>", ". ", ". "],
]
# The few characters whose folding docs/text.md lists as able to move a boundary.
EXCEPTIONS = "\xadŉſ\u212aﬅﬆ\u0338\u0345≠≮≯"
ANY_CHARACTER = st.characters(codec="utf-8", exclude_characters=EXCEPTIONS)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS) | ANY_CHARACTER, max_size=16).map("".join))
def test_words_are_the_same_in_training_and_scoring_and_in_any_normal_form(text):
    text = f"a {text} z"
    found = tokens(text, lines="wrapped")
    assert tokens(unicodedata.normalize("NFC", text), lines="wrapped") == found
    if "\u0338" not in (decomposed := unicodedata.normalize("NFD", text)):
        assert tokens(decomposed, lines="wrapped") == found


def test_the_usual_spelling_is_remembered():
    model = foreword.train(["The end", "The iPhone in London", "In the LONDON of London"])
    spellings = map(model.vocabulary.spelling, ["the", "london", "iphone", "newt"])
    assert list(spellings) == ["the", "London", "iPhone", "newt"]


def test_whitespace_changes_nothing_and_splits_on_ascii_only():
    assert tokens("\ufeffA, b\t\v\fc\0d\r\n", "whitespace") == "A, b c d |"
    odd = "a\xa0b c\u3000d e\u0301 é \x1c \x85 \u2028 <S> <s>x"
    assert tokens(odd, "whitespace") == f"{odd} |"


@given(st.lists(st.text("ab\x01é", min_size=1, max_size=4), min_size=1, max_size=30))
def test_words_that_share_a_long_start_stay_apart(endings):
    words = [
        start + ending for start in ("", "1234567", "12345678901", "x" * 23) for ending in endings
    ]
    assert tokens(" ".join(words), "whitespace") == f"{' '.join(words)} |"


def test_characters():
    assert tokens(" Aé\t 字<unk><\r\n", "characters") == "▁ A é ▁ ▁ 字 <unk> < |"
    assert tokens("ab\ncd\n \nef", "characters", "wrapped") == "a b ▁ c d | e f |"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [("wrapped", "a b | c | d |"), ("stream", "a b c d")],
)
def test_lines_modes(lines, expected):
    assert tokens("a\nb! c\n\nd\n", lines=lines) == expected


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_markers_are_never_doubled(tokenizer):
    plain = foreword.train(["a b", "c"], 3, tokenizer=tokenizer)
    for marked in (["<s> a b </s>", "<s> <s> c"], ["a b </s> c </s> </s>"], ["a b <s> c", "</s>"]):
        assert arpa_text(foreword.train(marked, 3, tokenizer=tokenizer)) == arpa_text(plain)
    assert plain.score("<s> a b </s>") == plain.score("a b")


def test_a_literal_unk_is_the_unknown_word():
    model = foreword.train(["the <unk> ran", "the fox hid"], 3)
    assert model.score("the newt ran") == model.score("the <unk> ran")
    assert model.perplexity(["the <unk> newt"]).oov == 2
    assert list(model.vocabulary).count("<unk>") == 1


def test_token_lists_are_folded_but_not_split():
    assert tokens(["<S>", "Well-Known", "\xad", "!", "</S>"]) == "well-known ! |"
    assert tokens(["a", " ", "b"], "characters") == "a ▁ b |"
