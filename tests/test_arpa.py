"""ARPA files in and out."""

import gzip
import random
import re

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import arpa_text, random_arpa

import foreword
from foreword import ForewordError

OTHER_TOOLS = """
    berkeleylm/big_test.arpa berkeleylm/missing_test_fourgram.arpa berkeleylm/tiny_test_trigram.arpa
    cmu/100.lm.gz cmu/102.lm.gz cmu/turtle.lm irstlm/wb.arpa kaldi/input.arpa
    kaldi/missing_backoffs.arpa kaldi/unused_backoffs.arpa kaldi/yesno.arpabo kenlm/test.arpa
    kenlm/test_nounk.arpa kenlm/toy0.arpa mitlm/small.arpa republic/kenlm.pruned.arpa
    republic/srilm-katz.arpa republic/srilm-katz.pruned.arpa srilm-wb/lm.arpa
"""
SMALL = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-99\t<s>\t-0.5
-0.5\t</s>
-0.75\ta\t-0.25
-1\tb

\\2-grams:
-0.125\t<s> a
-0.375\ta b

\\end\\
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("arpa") / "m.arpa"

    def load_text(text, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return foreword.load(path, **options)

    return load_text


def check_queries(model, oracle, lines=60):
    assert set(model.vocabulary) == oracle.words
    rng, grams = random.Random(0), [*oracle.entries, ("newt",)]
    for trial in range(lines):
        words = [w for gram in rng.choices(grams, k=3) for w in gram if w not in ("<s>", "</s>")]
        expected, state = oracle.scores(words), model.state()
        assert model.score(" ".join(words)) == pytest.approx(sum(expected), abs=1e-4)
        for at, word in enumerate([*words, "</s>"]):
            score, state = model.advance(state, word)
            assert score == pytest.approx(expected[at], abs=1e-5)
            assert model.probability(word, words[:at]) == pytest.approx(10**score, abs=0)
        if trial % 10 == 0 or len(model.vocabulary) < 100:
            context = words[: rng.randint(0, len(words))]
            expected = [
                (word != "<s>") * 10 ** oracle.log_probability(word, ["<s>", *context])
                for word in model.vocabulary
            ]
            np.testing.assert_allclose(model.distribution(context), expected, rtol=2e-5)
            found, best = model.predict(context, 20), naive.ranked(model, context)[:20]
            assert [word for word, _ in found] == [word for word, _ in best]


def check_round_trip(model, oracle, path):
    model.save(path)
    entries = naive.Arpa(arpa_text(foreword.load(path))).entries
    assert entries.keys() == oracle.entries.keys()
    assert sum(model.ngrams) == len(entries)
    expected = np.array([oracle.entries[gram] for gram in entries], np.float32)
    expected[[len(gram) == oracle.order for gram in entries], 1] = 0  # No context is so long.
    assert np.array_equal(np.array(list(entries.values()), np.float32), expected)


@pytest.mark.parametrize("name", OTHER_TOOLS.split())
def test_other_tools_files(data, name, tmp_path):
    path = data / "arpa" / name
    text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    model, oracle = foreword.load(path), naive.Arpa(text.decode())
    check_queries(model, oracle)
    check_round_trip(model, oracle, tmp_path / "m.fw")


@pytest.mark.parametrize("order", range(1, 7))
def test_random_files_that_lack_contexts_and_suffixes(load, order, tmp_path):
    for seed in range(15):
        text = random_arpa(seed, order, *[(2, 40), (6, 40), (80, 400)][seed % 3])
        model, oracle = load(text), naive.Arpa(text)
        check_queries(model, oracle, lines=12)
        check_round_trip(model, oracle, tmp_path / "m.fw")


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        SMALL.replace("\n", "\r\n"),
        SMALL.replace("\n", "\r"),
        SMALL.replace("\t", "   ").replace("\n", " \n\n "),
        SMALL.replace("=", " = ").replace("-0.125", "-1.25E-01").replace("-99", "-inf"),
        SMALL.rstrip(),
        f"\ufeff{SMALL}",
        f"Made by a tool.\n\\notes\n{SMALL}Anything may follow.\n",
        SMALL.encode("utf-16"),
        gzip.compress(SMALL.encode(), mtime=0),
    ],
    ids=range(10),
)
def test_dialects(load, text):
    model = load(text)
    assert model.score("a b") == -0.125 - 0.375 - 0.5
    assert model.score("b newt") == (-0.5 - 1) - 100 - 0.5


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ngram 2=2", "ngram 3=2", "line 3: expected 'ngram 2="),
        ("ngram 2=2", "ngram 2=3", "line 15: the header promises 3"),
        ("ngram 1=4", f"ngram 1={10**9}", "line 11: the header promises"),
        ("ngram 1=4", f"ngram 1={10**17}", "line 2: an order may have"),
        ("-1\tb", "1\tb", "line 9: the first field"),
        ("-1\tb", "nan\tb", "line 9: the first field"),
        ("-1\tb", "-1,5\tb", "line 9: the first field"),
        ("-1\tb", "-1\tb\tc", "line 9: expected 1 word"),
        ("-1\tb", "-1\ta", "line 9: this word is listed twice"),
        ("a b", "a", "line 13: expected a log probability, 2 word"),
        ("a b", "a c", "line 13: a word is not among"),
        ("a b", "<s> a", "line 11: this section lists '<s> a' twice"),
        ("\\2-grams", "\\3-grams", "line 11: expected \\2-grams:"),
        ("\\data\\", "", "is not a model"),
    ],
)
def test_faults_name_their_line(load, old, new, message):
    with pytest.raises(ForewordError, match=re.escape(message)):
        load(SMALL.replace(old, new))


def test_entries_beyond_the_header_are_kept(load, caplog):
    assert load(SMALL.replace("1=4", "1=3")).ngrams == [4, 2]
    assert "lists 4 1-grams; its header says 3" in caplog.text


def test_a_fault_far_into_a_file_names_its_line(load):
    entries = "".join(f"-1\tw{index}\n" for index in range(100_000))
    with pytest.raises(ForewordError, match="line 100004: the first field"):
        load(f"\\data\\\nngram 1=100001\n\\1-grams:\n{entries}x\ty\n\\end\\\n")


def test_a_file_cut_anywhere_is_refused(load):
    for size in range(len("\\data\\"), len(SMALL) - 1):
        with pytest.raises(ForewordError, match=r"line \d+"):
            load(SMALL[:size])
    packed = gzip.compress(SMALL.encode())
    for size in range(len(packed)):
        with pytest.raises(ForewordError):
            load(packed[:size])


def test_a_mutated_file_gives_an_error_or_what_it_says(load):
    rng, text, loaded = random.Random(0), random_arpa(1, 3, size=10), 0
    for _ in range(500):
        at, new = rng.randrange(len(text)), rng.choice(["", *" \t\n\0-.0123w\\<"])
        mutant = text[:at] + new + text[at + rng.randint(0, 1) :]
        try:
            model = load(mutant)
        except ForewordError:
            continue
        loaded += 1
        oracle = naive.Arpa(re.sub("(?m)^[ \t\0]+|\0+$", "", mutant))
        for words in filter(lambda gram: not {"<s>", "</s>"} & set(gram), oracle.entries):
            assert model.score([words])[0] == pytest.approx(oracle.score(words), rel=1e-5)
    assert 50 < loaded < 450


def test_the_spelling_of_unknown_survives(load, tmp_path):
    model = load(SMALL.replace("b", "<UNK>"))
    assert model.score("a newt") == model.score("a <UNK>") == model.score("a <unk>") == -1
    assert model.perplexity(["a <UNK> <unk>"]).oov == 2
    model.save(tmp_path / "m.fw")
    assert "a <UNK>\n" in arpa_text(foreword.load(tmp_path / "m.fw"))


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_saved_files_load_alike(tiny, suffix, tmp_path):
    path = tmp_path / f"m.arpa{suffix}"
    tiny.save(path)
    assert path.read_bytes().startswith(b"\\data\\") == (not suffix)
    assert arpa_text(foreword.load(path)) == arpa_text(tiny)


def test_long_words_survive(load):
    model = foreword.train([f"{'x' * 600_000} a {'é' * 17}"], 3)
    assert arpa_text(load(arpa_text(model))) == arpa_text(model)


def with_backoffs(numbers):
    entries = "".join(f"-1\tw{index}\t{number}\n" for index, number in enumerate(numbers))
    return (
        f"\\data\\\nngram 1={len(numbers)}\nngram 2=0\n\\1-grams:\n{entries}\\2-grams:\n\\end\\\n"
    )


def backoffs_written(model):
    entries = naive.Arpa(arpa_text(model)).entries
    return np.array([entries[f"w{index}",][1] for index in range(len(entries))], np.float32)


def test_decimals_round_trip(load):
    rng = np.random.default_rng(0)
    values = rng.choice([-1, 1], 20_000) * 10 ** rng.uniform(-12, 8, 20_000)
    values = np.concatenate(([0], 10.0 ** np.arange(-12, 8), values)).astype(np.float32)
    values = np.concatenate((values, np.nextafter(values[1:21], np.float32(0))))
    assert np.array_equal(backoffs_written(load(with_backoffs(list(map(str, values))))), values)


NUMBERS = st.from_regex(
    r"[-+]?([0-9]{1,3}\.?[0-9]{0,3}|[0-9]?\.[0-9]{1,30})([eE][-+]?0?[0-2])?", fullmatch=True
)


@given(NUMBERS)
def test_decimals_read_as_python_reads_them(load, number):
    assert backoffs_written(load(with_backoffs([number]))) == pytest.approx([float(number)])


@pytest.mark.parametrize(
    "number", ["-", ".", "e5", "1e", "1e-", "1.2.3", "--1", "0x1", "inf", "1e99"]
)
def test_what_is_no_finite_number_is_refused(load, number):
    with pytest.raises(ForewordError, match="line 5"):
        load(with_backoffs([number]))
