"""Files, folders, pipes and iterables as sources of text."""

import bz2
import gzip
import io
import lzma
import os
import random
import re
import sys
import textwrap
import threading
from pathlib import Path

import pytest
from samples import TINY, arpa_text, zipf_lines

import foreword
from foreword import ForewordError

LINES = [*TINY, "café"]
TEXT = "".join(f"{line}\n" for line in LINES)


def trained(source, **options):
    return arpa_text(foreword.train(source, 3, tokenizer="whitespace", **options))


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="text.txt"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file


SAVED_AS = {
    "plain": TEXT,
    "no final newline": TEXT.rstrip(),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "blank lines": "\n \n" + TEXT.replace("\n", " \n\t\n"),
    "nul and vertical tab": TEXT.replace(" ", "\0", 2).replace(" ", "\v"),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16-le": f"\ufeff{TEXT}".encode("utf-16-le"),
    "utf-16-be": f"\ufeff{TEXT}".encode("utf-16-be"),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip in two members": gzip.compress(TEXT[:9].encode()) + gzip.compress(TEXT[9:].encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(write, form):
    assert trained(write(SAVED_AS[form])) == trained(LINES)


@pytest.mark.parametrize("form", ["plain", "gzip"])
def test_standard_input(write, form, monkeypatch):
    with write(SAVED_AS[form]).open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert trained("-") == trained(LINES)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")
@pytest.mark.parametrize("form", ["plain", "gzip", "xz"])
def test_pipes(write, form, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=write, args=(SAVED_AS[form], "pipe"), daemon=True).start()
    assert trained(tmp_path / "pipe") == trained(LINES)


def test_sources_in_python(write):
    for source in (
        str(write(SAVED_AS["gzip"], "text.gz")),
        (line for line in LINES),
        [line.split() for line in LINES],
        (tuple(line.split()) for line in LINES),
        io.StringIO(f"\ufeff{TEXT}"),
        [f"\ufeff{line}\r\n" for line in LINES],
        [TEXT],
        [write(TEXT[:12], "a"), write(TEXT[12:], "b")],
    ):
        assert trained(source) == trained(LINES)


def test_a_folder_gives_all_but_hidden_and_empty_files(write, tmp_path):
    write(TEXT[:12], "Zoë docs/a.txt")
    write(gzip.compress(TEXT[12:].encode()), "Zoë docs/more/b.txt.gz")
    for name, content in {".DS_Store": bytes(99), ".git/HEAD": "ref", "empty": ""}.items():
        write(content, f"Zoë docs/{name}")
    model = foreword.train(tmp_path / "Zoë docs", 3)
    model.save(tmp_path / "Zoë docs/model.fw")
    assert arpa_text(foreword.load(tmp_path / "Zoë docs/model.fw")) == trained(LINES)


def test_a_folder_that_cannot_be_listed_is_not_passed_over(write, tmp_path, monkeypatch):
    write(TEXT, "a.txt")
    locked, iterdir = write(TEXT, "locked/b.txt").parent, Path.iterdir

    def refuse(folder):  # Permissions would not stop root.
        if folder == locked:
            raise PermissionError(13, "Permission denied", str(folder))
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refuse)
    with pytest.raises(ForewordError, match="locked: Permission denied"):
        foreword.train(tmp_path)


def test_a_sentence_does_not_run_into_the_next_file(write):
    assert trained([write("a", "a"), write("b", "b")], lines="wrapped") == trained(["a", "b"])


def test_encodings(write):
    files = [write(TEXT.encode("cp1252"), "a"), write("žluť".encode("iso-8859-2"), "b")]
    assert trained(files, encoding=["cp1252", "latin2"]) == trained([*LINES, "žluť"])
    assert trained(write(TEXT.encode("utf-16-le")), encoding="utf-16-le") == trained(LINES)
    assert trained(write(TEXT.encode("utf-8-sig")), encoding="cp1252") == trained(LINES)
    assert trained(files[0], errors="replace") == trained([*TINY, "caf\ufffd"])
    with pytest.raises(ForewordError, match="3 encodings for 2 files"):
        trained(files, encoding=["cp1252"] * 3)


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("good_lines", [0, 3, 150_000])
@pytest.mark.parametrize("bad", [b"caf\xe9 noir", b"cut \xc3"])
def test_undecodable_bytes_name_their_line(write, newline, good_lines, bad):
    path = write(("é b c".encode() + newline) * good_lines + bad)
    message = rf"text\.txt, line {good_lines + 1}: .*--encoding.*--errors replace"
    with pytest.raises(ForewordError, match=message):
        foreword.train(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n\n", "is empty"),
        (gzip.compress(b""), "is empty"),
        (b"... !!!", "no tokens"),
        (random.Random(0).randbytes(5000), "binary"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (TINY[0].encode("utf-16-le"), "binary.*--encoding"),
        (TEXT.encode("utf-32"), "binary.*UTF-8"),
        (SAVED_AS["gzip"][:-5], "Cannot read"),
        (SAVED_AS["gzip"][:-8] + bytes(8), "Cannot read"),
        (SAVED_AS["bzip2"][:-5], "Cannot read"),
        (SAVED_AS["xz"][:-5], "Cannot read"),
        (b"\n\\data\\\nngram 1=1\n", "ARPA.*convert.*mix"),
    ],
    ids=range(13),
)
def test_files_that_are_not_text(write, content, message):
    with pytest.raises(ForewordError, match=message):
        foreword.train(write(content))


def test_paths_that_give_no_text(write, tmp_path, monkeypatch):
    with pytest.raises(ForewordError, match="holds no text files"):
        foreword.train(tmp_path)
    monkeypatch.chdir(write(TEXT).parent)
    for source, message in [
        (Path("absent.txt"), "no file or folder 'absent.txt'"),
        ("some text " * 1000, "list of lines"),
        ("", "not a path"),
        (["text.txt"], "pathlib.Path"),
    ]:
        with pytest.raises(ForewordError, match=re.escape(message)):
            foreword.train(source)


def suggested_modes(caplog, source, **options):
    caplog.clear()
    foreword.train(source, 1, **options)
    return re.findall(r"--lines (\w+)", caplog.text)


def test_layout_notices(write, caplog):
    words = " ".join(zipf_lines(0, 300, 50))
    assert suggested_modes(caplog, write(words.replace(" ", "\n"))) == ["stream"]
    assert suggested_modes(caplog, write(words.replace(" ", "\n")), lines="stream") == []
    assert suggested_modes(caplog, write(re.sub("(.{,70}) ", "\\1\n", words))) == ["wrapped"]
    assert suggested_modes(caplog, write("\n".join(zipf_lines(0, 300, 50, longest=30)))) == []


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("npfl067/TEXTEN1.txt", ["stream"]),
        ("npfl067/TEXTCZ1.txt", ["stream"]),
        ("arpa/republic/republic.txt", []),
        ("ptb/ptb.train.txt", []),
        ("swiftkey/dev.txt", []),
        ("swiftkey/dev.tok", []),
        ("wikitext-2/wiki.valid.tokens", []),
    ],
)
def test_layout_notices_on_real_text(data, caplog, name, expected):
    encoding = "iso-8859-2" if "CZ" in name else "utf-8"
    assert suggested_modes(caplog, data / name, encoding=encoding) == expected


@pytest.mark.parametrize("width", [60, 72, 100])
def test_wrapped_prose_gets_a_notice(data, write, caplog, width):
    paragraphs = (data / "reviews/test/pos.txt").read_text(encoding="utf-8").split("\n")[:30]
    path = write("\n\n".join(textwrap.fill(paragraph, width) for paragraph in paragraphs))
    assert suggested_modes(caplog, path) == ["wrapped"]


def test_real_text_has_no_unknown_word_for_its_own_model(data):
    for path in (data / "swiftkey/dev.txt", data / "languages/train"):
        model = foreword.train(path, 1)
        result = model.perplexity(path)
        assert (result.oov, result.tokens) == (0, model.info()["tokens"])
