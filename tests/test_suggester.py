"""What is offered at a keystroke."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TINY, zipf_lines

import foreword
from foreword import ForewordError, Suggester
from foreword.tasks.suggestions.filters import read_block_list
from foreword.tasks.suggestions.matching import OTHER_ACCENTS, OTHER_CASE, TYPO, Matcher
from foreword.text.word_list import word_list

TOKENIZERS = ["words", "whitespace", "characters"]


def suggester(lines, tokenizer="words", order=3, **options):
    order = 8 if tokenizer == "characters" else order
    return Suggester(foreword.train(lines, order=order, tokenizer=tokenizer), **options)


def words(suggester, text, k=5, **options):
    offers = suggester.suggest(text, k, **options)
    return [offer.word for offer in offers if offer.kind != "phrase"]


def taken(suggester, text):
    offer = suggester.suggest(text, 1)[0]
    return text[: len(text) - offer.replace] + offer.word


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_next_words_completions_and_corrections(tokenizer):
    s = suggester(TINY, tokenizer)
    assert set(words(s, "red ", 2)) == {"fox", "hen"}
    assert s.suggest("old ", 1)[0][::2] == ("fox", 0)
    assert s.suggest("old ", 1)[0].kind == "word"
    assert s.suggest("red h", 1)[0][2:] == (1, "completion")
    assert s.suggest("red fpx", 1)[0][2:] == (3, "correction")
    assert (taken(s, "red h"), taken(s, "red fpx")) == ("red hen", "red fox")


def test_without_filters_or_learning_it_ranks_as_predict_does():
    model = foreword.train(zipf_lines(0, 400, 300), order=3, tokenizer="whitespace")
    s = Suggester(model)
    for context in ("", "w0 ", "w5 w1 "):
        offers = [offer for offer in s.suggest(context, 9) if offer.kind == "word"]
        expected = model.predict(context, len(offers))
        assert len(offers) >= 8
        assert [offer.word for offer in offers] == [each.word for each in expected]
        assert [o.probability for o in offers] == pytest.approx([e.probability for e in expected])


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("", "So"),
        ("so ", "so I"),
        ("so i", "so I"),
        ("so I don'", "so I don't"),
        ("so I don’", "so I don’t"),
        ("so I dont", "so I don't"),
        ("so I don't see lon", "so I don't see London"),
        ("so I don't Se", "so I don't See"),
        ("SO I DON'T SE", "SO I DON'T SEE"),
        ("s", "so"),
        ("Done. ", "Done. So"),
        ("Done.", "Done. So"),
        ("so,", "so, I"),
        ("so I don't see \"lo", "so I don't see \"London"),
        ("whatever\n", "whatever\nSo"),
        ("Dr. so ", "Dr. so I"),
        ("\ud83d so ", "\ud83d so I"),
    ],
)
def test_case_and_punctuation(text, result):
    assert taken(suggester(["so I don't see London"] * 3), text) == result


def test_a_cased_whitespace_model_keeps_its_tokens():
    s = suggester(["The cat saw the dog (twice)", "The cat saw London"], "whitespace")
    assert taken(s, "") == "The"
    assert taken(s, "th") == "the"
    assert taken(s, "The cat saw lo") == "The cat saw London"
    assert taken(s, "the dog (t") == "the dog (twice)"
    assert taken(s, "THE CAT ") == "THE CAT saw"
    assert [word.lower() for word in words(s, "saw ", 9)].count("the") == 1


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("typed", ["żółta ł", "żółta łó", "zolta l", "zolta lodz", "żołta łodź"])
def test_accents(tokenizer, form, typed):
    s = suggester(["żółta łódź", "inna rzecz", "inna sprawa"], tokenizer)
    typed = unicodedata.normalize(form, typed)
    assert taken(s, typed) == typed.split()[0] + " łódź"


def test_han_characters_are_whole_tokens_with_no_spaces():
    offers = suggester(["我爱北京天安门"] * 4).suggest("我爱北")
    assert offers[0][::2] == ("京", 0)
    assert offers[1][::2] == ("京天安门", 0)


@pytest.mark.parametrize("typed", ["quikc", "qick", "quiick", "wuick", "uqick", "uick", "quicj"])
def test_each_kind_of_typo(typed):
    assert taken(suggester(["the quick fox"]), f"the {typed}") == "the quick"


def test_a_correction_leads_only_when_far_likelier():
    rare = [f"a{n} b{n} forx" for n in range(3)]
    assert words(suggester(["red fox", *rare]), "red forx")[0] == "forx"
    many = [f"x{n} y{n} z{n}" for n in range(2000)]
    assert words(suggester(["red fox"] * 500 + rare + many), "red forx") == ["fox", "forx"]


def plain(word):
    return word.lower().replace("é", "e")


def edits(prefix):
    cuts = [(prefix[:at], prefix[at:]) for at in range(len(prefix))]
    for left, right in cuts:
        yield left + right[1:]
        yield left + right[1:2] + right[0] + right[2:]
        yield from (left + letter + rest for letter in "abe" for rest in (right, right[1:]))


@given(st.sets(st.text("abeé", min_size=1, max_size=6), max_size=60), st.data())
def test_matching_equals_a_scan(vocabulary, data):
    vocabulary = sorted(vocabulary | {word.capitalize() for word in sorted(vocabulary)[::3]})
    prefix = data.draw(st.text("abe", min_size=2, max_size=4))
    matcher = Matcher(word_list("".join(f"{word}\n" for word in vocabulary).encode()))
    found = np.zeros(len(vocabulary))
    for (low, high), weight in zip(*matcher.ranges(prefix, True), strict=True):
        found[low:high] = np.maximum(found[low:high], weight)

    def expected(word):
        fits = [
            (word.startswith(prefix), 1),
            (word.lower().startswith(prefix), OTHER_CASE),
            (plain(word).startswith(prefix), OTHER_ACCENTS),
            (plain(word).startswith(tuple(edits(prefix))), TYPO),
        ]
        return max(weight * fit for fit, weight in fits)

    assert found.tolist() == list(map(expected, vocabulary))


def test_phrases_come_only_where_the_model_is_sure():
    s = suggester(["we look forward to it"] * 5 + [f"we say w{n}" for n in range(5)])
    assert [o.word for o in s.suggest("we loo") if o.kind == "phrase"] == ["look forward to it"]
    assert not [o for o in s.suggest("we sa") if o.kind == "phrase"]
    assert "look forward to it" not in [
        o.word for o in s.suggest("we lo", 5, ["look forward to it"])
    ]


def test_skipped_words_give_way_to_the_next():
    s = suggester(zipf_lines(0, 200, 50))
    first = words(s, "a ", 6)
    assert words(s, "a ", 3, skip=[word.upper() for word in first[:3]]) == first[3:]


BARRED = [
    "shit",
    "Shit!",
    "(SHIT)",
    "half-shit",
    "shittt",
    "Shitstorm",
    "jo@example.org",
    "https://a.ly/x",
    "www.example.de",
    "example.com",
    "4111111111111111",
    "555-123-4567",
    "<unk>",
    "Newt,",
]


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
@pytest.mark.parametrize("barred", BARRED)
def test_barred_words_are_in_no_kind_of_offer(tokenizer, barred):
    s = suggester([f"so say {barred} now"] * 9 + TINY, tokenizer, block=["NEWT"])
    typo = barred[:1] + "q" + barred[2:4]
    for text in ("", "so", "so sa", "so say ", f"so say {barred[:2]}", f"so say {typo}", barred):
        offered = " ".join(offer.word for offer in s.suggest(text, 50)).lower()
        for sign in ("shit", "@", "://", "example", "4111", "newt", "<", "555-123", "555 123"):
            assert sign not in offered


def test_a_number_in_groups_is_not_read_out():
    s = suggester(["call 555 123 4567"] * 9)
    assert not any(word[0].isdigit() for word in words(s, "call 555 "))


def test_filters_spare_innocent_words_and_can_be_lifted():
    lines = ["Scunthorpe", "class", "1984", "won't", "u.s.", "shit"]
    offered = words(suggester(lines, "whitespace", block=["won"]), "", 9)
    assert sorted(offered) == sorted(lines[:-1])
    assert "shit" in words(suggester(lines, "whitespace", allow_offensive=True), "", 9)


@pytest.mark.parametrize("typed", ["", "h"])
def test_filtering_still_gives_k_offers(typed):
    junk = [f"{start}{n}.org" for n in range(300) for start in ("http://a", "h@b")]
    s = suggester(junk * 3 + ["hat", "hen", "hut"], "whitespace")
    assert sorted(words(s, typed, 3)) == ["hat", "hen", "hut"]


def test_a_block_list_as_people_save_it(tmp_path):
    (tmp_path / "block.txt").write_bytes("\ufeffFox,\r\n\r\n hen-runs\r\n".encode())
    (tmp_path / "empty.txt").touch()
    block = read_block_list([tmp_path / "block.txt", tmp_path / "empty.txt"])
    assert sorted(words(suggester(TINY, block=block), "red ", 9)) == ["old", "red", "sits"]
    with pytest.raises(ForewordError, match=r"absent\.txt"):
        read_block_list([tmp_path / "absent.txt"])


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_only_the_tail_of_a_text_matters(tokenizer):
    s = suggester(TINY, tokenizer)
    assert s.suggest("żół 😀 " * 200_000 + "\nred f") == s.suggest("red f")
    assert s.suggest("f" * 1_000_000) == []


@pytest.fixture(scope="module")
def every_kind():
    lines = [*TINY, "Żółta łódź don't 北京 a.b 😀"]
    modes = [(name, mode) for name in TOKENIZERS for mode in ("sentence", "stream")]
    return [Suggester(foreword.train(lines, order=3, tokenizer=t, lines=m)) for t, m in modes]


@given(st.lists(st.sampled_from([*"rfoxŻł'’ .\n北😀\0\ufeff\u0301\xad\ud800İ", "<s>", "<unk>"])))
def test_any_text_gets_sound_offers(every_kind, pieces):
    text = "".join(pieces)
    for s in every_kind:
        offers = s.suggest(text, 3)
        assert len({offer.word for offer in offers}) == len(offers) <= 3
        assert all(o.word.strip() and 0 <= o.replace <= len(text) for o in offers)
        chances = [offer.probability for offer in offers]
        assert chances == sorted(chances, reverse=True)
        assert all(0 <= chance <= 1 for chance in chances)


@pytest.mark.parametrize("arguments", [(None,), (b"red",), ("red", -1), ("red", 1.5)])
def test_misuse(tiny, arguments):
    with pytest.raises(ForewordError):
        Suggester(tiny).suggest(*arguments)


def test_a_rare_misspelling_in_the_text_gives_way_to_the_word():
    lines = ["receive"] * 60 + ["recieve", "relieve", "recital", "recitals"] + ["filler"] * 30_000
    s = suggester(lines, order=1)
    assert words(s, "to recieve", 2) == words(s, "to recie", 2) == ["receive", "recieve"]
    assert words(s, "to relieve", 1) == ["relieve"]
    assert words(s, "to recit", 2) == ["recital", "recitals"]


@pytest.mark.parametrize(
    "word", ["f*ck", "F**K!", "sh1t", "a$$hole", "b!tch", "fckin", "apeshit", "secret-site.de"]
)
def test_masked_swearing_and_bare_hosts_are_not_offered(word):
    s = suggester([f"oh {word}"] * 5 + ["oh well"], "whitespace")
    assert set(words(s, "oh ", 9)) == {"oh", "well"}


def test_innocent_lookalikes_are_offered():
    innocent = {"c#", "r2d2", "mp3s", "mishit", "snigger", "fukushima", "jfk", "node.js", "100%"}
    assert set(words(suggester(sorted(innocent), "whitespace"), "", 20)) == innocent


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_an_address_or_number_is_not_read_out_in_pieces(tokenizer):
    s = suggester(["mail josmith@example.de now", "call +1 (555) 010-0199 now"] * 5, tokenizer)
    assert "josmith" not in str(s.suggest("mail ", 20))
    assert not s.suggest("mail josmith@")
    assert not s.suggest("mail josmith@ex")
    assert "555" not in str(words(s, "call +1 ", 20))


@pytest.mark.parametrize("saved", ["fox,hen", '"Fox";"Hen"', "fox\u200b\n\ufeffhen", "fox、hen"])
def test_block_lists_as_people_save_them(tmp_path, saved):
    (tmp_path / "block.txt").write_text(saved, "utf-8")
    s = suggester(TINY, block=read_block_list([tmp_path / "block.txt"]))
    assert set(words(s, "red ", 9)) == {"old", "red", "runs", "sits"}


def test_a_block_list_in_another_encoding_names_a_remedy_that_exists(tmp_path):
    (tmp_path / "block.txt").write_text("Zoë\n", "cp1252")
    with pytest.raises(ForewordError, match=r"line 1: .* Save it as UTF-8 text\.$"):
        read_block_list([tmp_path / "block.txt"])


def test_a_blocked_chinese_word_is_not_offered_by_the_character():
    s = suggester(["我爱北京", "我爱南京"] * 3, block=["北京"])
    assert "京" not in words(s, "我爱北", 9)
    assert "北京" not in str(s.suggest("我爱", 9) + s.suggest("我", 9))
    assert words(s, "我爱南", 1) == ["京"]
