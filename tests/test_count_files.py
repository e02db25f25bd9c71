"""Count files in every layout, read and written."""

import csv
import gzip
import io
import random
from collections import Counter

import naive
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import TINY, listed, zipf_lines

import foreword
from foreword import ForewordError
from foreword.text import reading

BIG = 2**32 + 5
ENTRIES = {("a",): 3 * BIG, (",",): 9, ('"',): 7, ("1990",): 8, ("é",): BIG}
ENTRIES |= {("a", ","): 4, ('"', "a"): 2, ("a", "1990"): 6, ("a", "é"): BIG}


def table(header, row, **dialect):
    file = io.StringIO()
    rows = [row(" ".join(ngram), count) for ngram, count in ENTRIES.items()]
    csv.writer(file, **dialect).writerows([*header, *rows])
    return file.getvalue()


def lines(line):
    return "".join(line(" ".join(ngram), count) for ngram, count in ENTRIES.items())


LAYOUTS = {
    "srilm": lines(lambda g, c: f"{g}\t{c}\n"),
    "spaces": lines(lambda g, c: f" {g}  {c} \n\n"),
    "floats": lines(lambda g, c: f"{g}\t{c}.0\n"),
    "books 1": lines(lambda g, c: f"{g}\t1999\t{c}\t2\t1\n"),
    "books 2": lines(lambda g, c: f"{g}\t1999\t{c - 1}\t1\n{g}\t2000\t1\t1\n"),
    "books 3": lines(lambda g, c: f"{g}\t1999,{c - 1},1\t2000,1,1\n"),
    "csv": table([["ngram", "freq", "cumshare"]], lambda g, c: [g, c, 0.5]),
    "headless": table([], lambda g, c: [g, c]),
    "quoted tabs": table([], lambda g, c: [g, c], quoting=csv.QUOTE_ALL, delimiter="\t"),
    "quoted": table([["ngram", "freq"], []], lambda g, c: [g, c], quoting=csv.QUOTE_ALL),
    "sheet": table([["Top"], ["", "Count", "Word"]], lambda g, c: [0, c, g], delimiter=";") + ";;",
    "tsv": "ngram\tcount\n" + lines(lambda g, c: f"{g}\t{c}\n"),
}


def read(source, order=5, tokenizer="whitespace", **options):
    return foreword.count(source, order, tokenizer, from_counts=True, **options)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_counts(layout, tmp_path):
    path = tmp_path / "counts"
    path.write_bytes(LAYOUTS[layout].encode("utf-8-sig"))
    counted = read(path)
    assert listed(counted) == ENTRIES
    assert (counted.order, counted.tokenizer.lines) == (2, "stream")
    assert counted.facts["cut_off"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_fault_is_placed_in_a_long_file(layout, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 300)
    text = LAYOUTS[layout].rstrip(";")
    text += "".join(text.splitlines(keepends=True)[-2:]) * 100
    good, bad = tmp_path / "good", tmp_path / "bad"
    good.write_text(text)
    bad.write_text(text + "no count\n")
    with pytest.raises(ForewordError, match=f"bad, line {len(text.splitlines()) + 1}: "):
        read([good, bad])


@pytest.mark.parametrize("lines", ["sentence", "stream"])
@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
def test_written_counts_read_back_in_any_order(tokenizer, lines, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "BLOCK_BYTES", 2000)
    text = [*zipf_lines(1, 300, 80), "Mr. O’Neil's <unk> U.S. café, a@b.com 1,000 <UNK> the_DET"]
    counted = foreword.count(text, 4, tokenizer, lines=lines)
    counted.save(tmp_path / "counts.gz")
    entries = gzip.decompress((tmp_path / "counts.gz").read_bytes()).splitlines(keepends=True)
    random.Random(0).shuffle(entries)
    (tmp_path / "shuffled").write_bytes(b"".join(entries))
    again = read(tmp_path / "shuffled", 4, tokenizer)
    assert listed(again) == listed(counted)
    assert again.tokenizer == counted.tokenizer
    assert again.facts == counted.facts | {"from_counts": True}


ngrams = st.lists(st.sampled_from("abAc"), min_size=1, max_size=5).map(tuple)


@given(st.lists(st.tuples(ngrams, st.integers(1, 2**33)), min_size=1, max_size=25))
def test_what_is_missing_gets_the_least_count_that_the_rest_proves(entries):
    wanted = Counter()
    for ngram, count in entries:
        wanted[tuple(word.lower() for word in ngram)] += count
    for order in range(5, 1, -1):
        contexts, suffixes = Counter(), Counter()
        for ngram in [ngram for ngram in wanted if len(ngram) == order]:
            contexts[ngram[:-1]] += wanted[ngram]
            suffixes[ngram[1:]] += wanted[ngram]
        for ngram, count in (contexts | suffixes).items():
            wanted.setdefault(ngram, count)
    assert listed(read([f"{' '.join(g)}\t{c}" for g, c in entries], 5, "words")) == wanted


def test_lower_orders_come_from_the_top_one_alone():
    runs = naive.sentences(TINY)
    top = [f"{' '.join(g)} {c}" for g, c in naive.count(runs, 3).items() if len(g) == 3]
    counted = read(top, 2)
    assert listed(counted) == naive.count(runs, 2)
    assert "cut_off" not in counted.facts


def test_a_web_1t_folder_with_its_indexes(tmp_path):
    words = b"</S>\t5\n<S>\t5\n<UNK>\t2\nThe\t4\nthe\t3\n"
    files = {"1gms/vocab.gz": words, "1gms/vocab_cs.gz": words, "1gms/total": b"19\n"}
    files |= {"2gms/2gm-0000.gz": b"<S> The\t4\n", "2gms/2gm.idx": b"2gm-0000.gz\t<S> The\n"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(gzip.compress(text) if name.endswith("gz") else text)
    markers = {("<s>",): 5, ("</s>",): 5, ("<unk>",): 2}
    assert listed(read(tmp_path)) == markers | {("The",): 4, ("the",): 3, ("<s>", "The"): 4}
    folded = read(tmp_path, 5, "words")
    assert listed(folded) == markers | {("the",): 7, ("<s>", "the"): 4}
    assert folded.vocabulary.spelling("the") == "The"


def test_tags_and_punctuation_are_left_out_with_a_notice(caplog):
    ngrams = ["_START_ We", "We_PRON go", "We _VERB_", "We go", "go ,", "go _END_"]
    counted = read([f"{ngram}\t2000,3,1" for ngram in ngrams], 2, "words")
    pairs = {ngram for ngram in listed(counted) if len(ngram) == 2}
    assert pairs == {("<s>", "we"), ("we", "go"), ("go", "</s>")}
    assert "Left out 3 of 6 n-grams" in caplog.text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (TINY, "line 1: .* leave out --from-counts"),
        (["a\t1", "b\t0.5"], "line 2: the count is not a whole"),
        (["a\t1", "b\t-1"], "line 2: the count is not a whole"),
        (["a\t1.000"], "not a whole"),
        (["a\t1", "b\t1 200"], "line 2: the count is not a whole"),
        (["a\t1", "in 1990\t"], "line 2: the count is not a whole"),
        (["a\t1999\t1,200\t3"], "several columns"),
        (["a\t1,000", "b\t2,000,000", "c\t3,000,000"], "not a whole"),
        (["a\t" + "9" * 19], "18 digits"),
        (["a\t" + "9" * 18] * 2, "scale them down"),
        (["a\t1", "7"], "line 2: expected words"),
        (["a " * 65 + "1"], "64 words"),
        (["ngram,freq", "1,000,5"], "line 2: expected"),
        (["ngram,freq"], "no counts"),
        (["a\t5\t2"], "several columns"),
        (["a\t0"], "no words"),
    ],
)
def test_bad_counts_are_refused(lines, message):
    with pytest.raises(ForewordError, match=message):
        read(lines)


@pytest.mark.parametrize("layout", ["srilm", "books 2", "books 3", "csv"])
def test_counts_given_as_text_get_a_notice(layout, tmp_path, caplog):
    (tmp_path / "counts").write_text(LAYOUTS[layout])
    foreword.count(tmp_path / "counts")
    assert "pass --from-counts" in caplog.text


def test_numbers_and_prose_get_no_such_notice(tmp_path, caplog):
    for text in ("3 1 4 1 5\n" * 9, "\n".join([*TINY, "born in 1990"] * 3)):
        (tmp_path / "text").write_text(text)
        foreword.count(tmp_path / "text")
    assert not caplog.text


def test_published_tables_equal_what_the_csv_module_reads(data):
    paths = sorted((data / "counts" / "google-books").glob("?grams_english.csv"))
    wanted = Counter()
    for path in paths:
        with path.open(encoding="utf-8") as file:
            for row in csv.DictReader(file):
                wanted[tuple(row["ngram"].split())] += int(row["freq"])
    found = listed(read(paths))
    assert {ngram: found[ngram] for ngram in wanted} == wanted


def test_berkeleys_web_1t_folder(data):
    counted = read(data / "counts" / "web1t-layout")
    assert counted.facts["sentences"] == 95_119_665_584
    assert [counted.frequency(ngram) for ngram in ("/", "xxx", 'of the "')] == [4485993232, 1, 80]


junk = st.lists(st.sampled_from([*'a1 \t,;"\n.', "\t1999", "9e17", "<s>", "é"]), max_size=12)


@pytest.mark.parametrize("layout", ["srilm", "books 2", "books 3", "csv"])
@given(junk.map("".join))
def test_any_line_is_read_or_refused_by_number(layout, line):
    try:
        found = listed(read([LAYOUTS[layout], line]))
    except ForewordError as error:
        assert "The input, line" in str(error) or "scale them down" in str(error)  # noqa: PT017
    else:
        assert all(found[ngram] >= count for ngram, count in ENTRIES.items())


@pytest.mark.parametrize("separator", [",", "\t", ";"])
def test_a_row_of_totals_is_no_word(separator, caplog):
    def words(last):
        rows = ["word,count", "red,5", "fox,3", "hen,2", last, ""]
        counted = foreword.count([row.replace(",", separator) for row in rows], from_counts=True)
        return list(counted.vocabulary)[3:], counted.facts["tokens"]

    assert words("Total,1") == (["fox", "hen", "red", "total"], 11)
    assert not caplog.text
    assert words("Total,10") == words("Grand total,10") == (["fox", "hen", "red"], 10)
    assert "line 5 is the sum of the lines above it" in caplog.text
    assert foreword.count([f"total{separator}4"], from_counts=True).frequency("total") == 4
