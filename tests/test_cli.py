"""The commands, run in this process."""

import gzip
import io
import json
import math
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import foreword
from foreword.cli import output, progress
from foreword.cli.app import run
from foreword.runtime.progress import stage

T = "red fox runs\nred hen sits\nold fox sits\n"
COMMANDS = ["train", "predict", "perplexity", "score", "convert", "info"]
ARPA = """\\data\\
ngram 1=5
ngram 2=2

\\1-grams:
-1\t<unk>
-99\t<s>\t-0.5
-0.5\t</s>
-0.25\tcafé\t-0.125
-2\tnoir

\\2-grams:
-0.25\t<s> café
-0.0625\tcafé noir

\\end\\
"""


class Result(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command line in a folder with t.txt, its model t.fw, and cafe.arpa."""
    monkeypatch.chdir(tmp_path)
    Path("t.txt").write_text(T)
    Path("cafe.arpa").write_text(ARPA, "utf-8")
    foreword.train("t.txt", order=3).save("t.fw")

    def call(line, *more, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = run([*line.split(), *more])
        out, err = capsys.readouterr()
        lines = err.splitlines(keepends=True)
        return Result(status, out, "".join(n for n in lines if not n.startswith("Compiling")))

    return call


@pytest.fixture
def terminal(cli, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True, raising=False)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_json(cli, command):
    assert f"  {command} " in cli("").out
    status, out, _ = cli(f"{command} --help")
    assert status == 0
    assert f"foreword {command} " in out.split("Example")[1]
    assert "--json" in out


def test_version(cli):
    assert cli("--version").out.startswith("foreword 0.")


def test_train_prints_its_summary_as_a_notice_or_as_json(cli):
    status, out, err = cli("train t.txt -o m.fw --order 2")
    assert (status, out) == (0, "")
    assert "12 tokens (3 sentences)" in err
    assert "order 2, 9 words, 19 n-grams" in err
    summary = cli("train t.txt -o m.fw --order 2 --json").json()
    assert (summary["ngrams"], summary["bytes"]) == ([9, 10], Path("m.fw").stat().st_size)


@pytest.mark.parametrize("source", ["-", "t.gz", "folder", "folder/a folder/b"])
def test_every_kind_of_source_gives_the_same_model(cli, source):
    Path("t.gz").write_bytes(gzip.compress(T.encode()))
    Path("folder").mkdir()
    Path("folder/a").write_text(T[:13])
    Path("folder/b").write_text(T[13:])
    assert cli(f"train {source} --order 3 -o m.fw", stdin=T).status == 0
    assert Path("m.fw").read_bytes() == Path("t.fw").read_bytes()


def test_an_encoding_for_each_file(cli):
    Path("a").write_text("café\n", "cp1252")
    Path("b").write_text("łódź\n", "iso-8859-2")
    encodings = "--encoding cp1252 --encoding iso-8859-2"
    cli(f"train a b -o m.fw {encodings}")
    assert list(foreword.load("m.fw").vocabulary)[3:] == ["café", "łódź"]
    assert cli(f"perplexity -m m.fw a b --json {encodings}").json()["oov"] == 0
    rows = cli(f"score -m m.fw a b --json {encodings}").json()
    assert [(row["line"], row["text"]) for row in rows] == [(1, "café"), (2, "łódź")]
    assert "a, line 1" in cli("score -m m.fw a").err
    assert cli("score -m m.fw a --errors replace").out.endswith("\tcaf\ufffd\n")


def test_predict(cli):
    found = cli("predict -m cafe.arpa café --json").json()
    assert [s["word"] for s in found] == ["noir", "café"]
    assert [s["probability"] for s in found] == pytest.approx([10**-0.0625, 10 ** (-0.125 - 0.25)])
    assert cli("predict -m cafe.arpa -k 1").out == "café  0.5623\n"
    assert cli("predict -m t.fw old fox -k 1") == cli("predict -m t.fw -k 1", "old fox")
    assert cli("predict -m t.fw --prefix z --json").json() == []
    assert "'z'" in cli("predict -m t.fw --prefix z").err


def test_predict_shows_the_usual_spelling(cli):
    cli("train - -o m.fw", stdin="We saw London.\n")
    assert cli("predict -m m.fw --prefix LO").out.startswith("London ")
    [found] = cli("predict -m m.fw --prefix lo --json").json()
    assert (found["word"], found["spelling"]) == ("london", "London")


def test_perplexity(cli):
    known, unknown = -0.25 - 0.5, -0.125 - 1
    result = cli("perplexity -m cafe.arpa - --json", stdin="café thé\n\n").json()
    assert (result["tokens"], result["oov"]) == (3, 1)
    assert result["perplexity"] == pytest.approx(10 ** (-(known + unknown) / 3))
    assert result["perplexity_excluding_oov"] == pytest.approx(10 ** (-known / 2))
    assert result["cross_entropy"] == pytest.approx(math.log2(result["perplexity"]))


def test_json_has_null_for_an_undefined_figure(cli):
    result = cli("perplexity -m cafe.arpa --lines stream - --json", stdin="thé").json()
    assert result["perplexity"] == pytest.approx(10)
    assert result["perplexity_excluding_oov"] is None


def test_score_has_a_row_for_every_line(cli):
    out = cli("score -m cafe.arpa -", stdin="café noir\r\n\r\nthé").out
    assert out == "-0.812500\tcafé noir\n-1.000000\t\n-2.000000\tthé\n"


def test_score_by_word(cli):
    rows = cli("score -m cafe.arpa --words -", stdin="\nthé\n").out.splitlines()
    assert [row.split("\t") for row in rows[1:]] == [
        ["1", "3.322", "-1.0000", "1", "0", "</s>"],
        ["2", "4.983", "-1.5000", "1", "1", "thé"],
        ["2", "1.661", "-0.5000", "1", "0", "</s>"],
    ]
    [line] = cli("score -m cafe.arpa --words --json -", stdin="café thé\n").json()
    assert [word["oov"] for word in line["words"]] == [False, True, False]
    assert line["words"][0]["surprisal"] == pytest.approx(0.25 * math.log2(10))


def test_score_numbers_lines_across_batches(cli):
    lines = [f"{'red' * 200} {number}" for number in range(2000)]
    text = "\n".join(lines)
    rows = cli("score -m t.fw --json -", stdin=text).json()
    assert [(row["line"], row["text"]) for row in rows] == list(enumerate(lines, 1))
    rows = cli("score -m t.fw --words -", stdin=text).out.splitlines()[1:]
    assert [int(row.split()[0]) for row in rows] == sorted(3 * list(range(1, 2001)))


def test_convert_keeps_scores_and_stores_the_tokenizer(cli):
    assert "--tokenizer words." in cli("convert t.fw t.arpa.gz").err
    assert cli("info t.arpa.gz --json").json()["tokenizer"] == "whitespace"
    assert cli("convert t.arpa.gz m.fw --tokenizer words --json").json()["ngrams"] == [9, 10, 9]
    scores = [
        cli(f"score --json - -m {model}", stdin="Red fox!").json()[0]["log_probability"]
        for model in ("t.fw", "m.fw", "t.arpa.gz --tokenizer words")
    ]
    assert scores == pytest.approx([scores[0]] * 3)
    assert "--tokenizer" not in cli("convert cafe.arpa copy.arpa").err
    assert "whitespace --lines stream." in cli("convert cafe.arpa copy.arpa --lines stream").err


def test_an_arpa_file_in_another_encoding_goes_through_convert(cli):
    Path("old.arpa").write_text(ARPA, "cp1252")
    assert "foreword convert" in cli("perplexity -m old.arpa t.txt --encoding cp1252").err
    cli("convert old.arpa m.fw --encoding cp1252")
    assert "café" in foreword.load("m.fw").vocabulary


def test_without_a_model_the_starter_answers(cli):
    assert cli("predict thank --json").json()[0]["word"] == "you"
    assert cli("info --json").json()["order"] == 2
    assert "No -m" in cli("perplexity t.txt").err
    assert "No -m" in cli("score t.txt").err


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("trian", 2, "'train'"),
        ("train t.txt", 2, "-o"),
        ("train t.txt -o m.fw --order 0", 2, "--order"),
        ("train t.txt -o m.fw --smoothing none", 2, "modified-kneser-ney"),
        ("train t.txt -o m.fw --tokenizer bpe", 2, "whitespace"),
        ("predict -m t.fw -k many", 2, "-k"),
        ("predict --tokenizer characters", 2, "--tokenizer"),
        ("train missing.txt -o m.fw", 1, "missing.txt"),
        ("train t.txt -o m.fw --encoding klingon", 1, "klingon"),
        ("train t.txt -o m.fw --encoding ascii --encoding ascii", 1, "once for each"),
        ("train cafe.arpa -o m.fw", 1, "convert"),
        ("train - -o m.fw", 1, "empty"),
        ("train - -o missing/m.fw", 1, "no folder"),
        ("train - -o .", 1, "is a folder"),
        ("train - -o -", 1, "name a file"),
        ("train - -o m.fw.gz", 1, ".arpa.gz"),
        ("train - -o t.txt", 1, "not a model"),
        ("train t.txt -o ./t.txt", 1, "among the texts"),
        ("train . -o t.fw", 1, "among the texts"),
        ("convert t.fw t.txt", 1, "not a model"),
        ("info missing.fw", 1, "missing.fw"),
        ("info t.txt", 1, "t.txt"),
        ("score -m t.fw t.fw --json", 1, "binary"),
    ],
)
def test_an_error_is_one_line_and_changes_no_file(cli, line, status, cause):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli(line)
    assert (result.status, result.out, result.err.count("\n")) == (status, "", 1)
    assert cause in result.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_empty_name_is_not_the_current_folder(cli):
    status, _, err = cli("train -o m.fw", "")
    assert status == 2
    assert "empty" in err


def test_a_model_of_any_name_can_be_replaced(cli):
    for order in (2, 3):
        assert cli(f"train t.txt -o model.bin --order {order} --json").json()["order"] == order


def test_running_out_of_memory_is_one_line(cli, monkeypatch):
    monkeypatch.setattr(foreword, "train", lambda *_, **__: bytearray(1 << 62))
    status, _, err = cli("train t.txt -o m.fw")
    assert (status, err.count("\n")) == (1, 1)
    assert "memory" in err


def test_control_characters_reach_a_pipe_but_not_a_terminal(cli, request):
    word = "[red]\x1b[2J\x9b\u202ex"
    cli("train - -o m.fw --tokenizer whitespace", stdin=word)
    assert cli("predict -m m.fw").out.startswith(word)
    request.getfixturevalue("terminal")
    assert cli("predict -m m.fw").out.startswith(r"[red]\u001b[2J\u009b\u202ex")
    result = cli("predict -m m.fw --json")
    assert result.out.isascii()
    assert result.json()[0]["word"] == word
    assert r"\u001b[2J\n" in cli("info", "\x1b[2J\n").err


def test_bars_may_overlap_and_restore_the_cursor(terminal, capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)

    def reading():
        with stage("Reading [/red]", None):
            yield

    with progress.progress_bars():
        closed_early, left_open = reading(), reading()
        next(closed_early)
        with stage("Counting", 2) as advance:
            next(left_open)
            closed_early.close()
            advance(1)
            output.tell("A [bold]notice")
    err = capsys.readouterr().err
    assert all(text in err for text in ("Reading [/red]", "Counting", "A [bold]notice"))
    assert err.rindex("\x1b[?25h") > err.rindex("\x1b[?25l")


def test_train_passes_on_the_smoothing_options(cli):
    options = "--smoothing kneser-ney --discounts 0.5,0.75 --prune 0,1 --cutoff remove"
    info = cli(f"train t.txt -o m.fw --order 3 {options} --assumed-vocabulary 50 --json").json()
    assert (info["discounts"], info["prune"]) == ([[0.5, 0.75]] * 3, [0, 1, 1])
    assert (info["cutoff"], info["assumed_vocabulary"], info["ngrams"]) == ("remove", 50, [9, 2, 0])


def test_smooth_equals_train(cli):
    options = "--smoothing jelinek-mercer --heldout t.txt --buckets 2 --order 2"
    assert cli(f"train t.txt -o a.fw {options}").status == 0
    assert cli(f"smooth -m t.fw -o b.fw {options}").status == 0
    assert Path("a.fw").read_bytes() == Path("b.fw").read_bytes()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("train t.txt -o m.fw --prune 0,x", 2, "commas"),
        ("train t.txt -o m.arpa --smoothing linear-interpolation", 1, "ARPA cannot hold"),
        ("train t.txt -o t.fw --smoothing add-k --heldout t.fw", 1, "among the texts"),
        ("smooth -m cafe.arpa -o m.fw", 1, "no counts"),
    ],
)
def test_smoothing_refusals(cli, line, status, message):
    result = cli(line)
    assert (result.status, result.err.count("\n")) == (status, 1)
    assert message in result.err


def test_perplexity_counts_zeros(cli):
    cli("smooth -m t.fw --smoothing mle -o m.fw")
    lines = cli("perplexity -m m.fw -", stdin="red hen runs").out.splitlines()
    assert (lines[0].split()[-1], lines[-1]) == ("inf", "Tokens of probability 0  1")
