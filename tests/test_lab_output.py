"""The lab's commands, files and page."""

import base64
import csv
import io
import json
import random
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from samples import TINY

from foreword import lab
from foreword.cli.app import run
from foreword.lab.summary import overview

PAIRS = [
    *("$x^2$ $\\frac{$", "<script>alert(1)</script> <img/src=x>", "=cmd|A1 @SUM(1)", "+a -b"),
    *("λόγος Ελλάδα", "语言 模型", "žluťoučký kůň", "\x1b[2J \u202eevil", "007 1/2"),
]
ODD = [" ".join(random.Random(line).choices(PAIRS, k=4)) for line in range(80)]
SPACED = ("--tokenizer", "whitespace")
ANALYSES = ["stats", "entropy", "noise", "sweep", "compare", "collocations"]


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("odd.txt").write_text("\n".join(ODD), "utf-8")
    Path("tiny.txt").write_text("\n".join(TINY))

    def call(*arguments):
        return run(arguments), *capsys.readouterr()

    return call


def svg_text(data):
    return ["".join(e.itertext()) for e in ElementTree.fromstring(data).iterfind(".//{*}text")]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text.append(data)

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


@pytest.mark.parametrize("analysis", ANALYSES)
def test_every_analysis_has_every_format(command, analysis):
    files = ("--csv", "table.csv", "--plot", "plot.svg")
    status, out, _ = command("lab", analysis, "odd.txt", *SPACED, "--json", *files)
    assert (status, json.loads(out)["name"]) == (0, "odd.txt")
    header, *rows = csv.reader(io.StringIO(Path("table.csv").read_text("utf-8-sig")))
    assert {(row[0], len(row)) for row in rows} == {("odd.txt", len(header))}
    assert "odd.txt" in svg_text(Path("plot.svg").read_bytes())
    status, out, _ = command("lab", analysis, "odd.txt", *SPACED)
    assert not status
    assert header[1] in out
    assert not {"\x1b", "\u202e"} & set(out)


def test_texts_side_by_side_have_encodings_of_their_own(command):
    for encoding in ("utf-8", "iso-8859-2"):
        Path(encoding).write_text("žlutý kůň a žlutý pes\r\n", encoding)
    encodings = ("--encoding", "utf-8", "--encoding", "iso-8859-2")
    first, second = json.loads(
        command("lab", "stats", "utf-8", "iso-8859-2", *encodings, "--json")[1]
    )
    assert first["ngrams"][0]["commonest"][0] == {"text": "žlutý", "count": 2}
    assert {**first, "name": "iso-8859-2"} == second


def test_a_spreadsheet_gets_tokens_as_text_and_figures_as_numbers(command):
    command("lab", "stats", "odd.txt", *SPACED, "--table", "1-grams", "--csv", "words.csv")
    data = Path("words.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    _, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig")), quoting=csv.QUOTE_NONNUMERIC)
    assert {"'=cmd|A1", "'@SUM(1)", "'+a", "'-b", "'007", "'1/2", "λόγος"} <= {r[2] for r in rows}
    assert sum(row[3] for row in rows) == 8 * len(ODD)


def test_plots_show_tokens_as_they_are(tmp_path, caplog):
    found = lab.collocations(ODD, tokenizer="whitespace")
    found.plot(tmp_path / "plot.svg")
    assert {PAIRS[0], *PAIRS[4:7]} <= set(svg_text((tmp_path / "plot.svg").read_bytes()))
    lab.collocations([PAIRS[0], PAIRS[4], PAIRS[6]] * 9, tokenizer="whitespace").plot(
        tmp_path / "plot.png"
    )
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert not caplog.records  # No glyph was missing.


def test_the_report_is_one_inert_page(command):
    name = "$a$ & b's.txt"
    Path("odd.txt").rename(name)
    status, out, err = command("report", name, "tiny.txt", "-o", "report.html", "--json")
    assert not status
    assert "leaves out sweep. tiny.txt is too short" in err
    page = Page(Path("report.html").read_text("utf-8"))
    assert "script" not in {tag for tag, _ in page.tags}
    assert {*PAIRS[:7], name} <= set(page.text)
    assert {f"#{section}" for section in page.values("id")} == set(page.values("href"))
    assert page.values("id") == ["summary", *ANALYSES]
    pictures = [source.removeprefix("data:image/svg+xml;base64,") for source in page.values("src")]
    assert any(name in svg_text(base64.b64decode(picture)) for picture in pictures)

    long, short = json.loads(out)["studies"]
    assert long["stats"]["types"] == 18
    assert set(short["skipped"]) == {"sweep", "compare"}
    assert f"{name} has 3.0 times the vocabulary of tiny.txt" in "".join(page.text)


@pytest.fixture(scope="module")
def odd_report():
    return lab.report(ODD)


def summary(report, *winners):
    """Of texts whose best models have this dev perplexity, test perplexity and test top-3."""
    study, studies = report.studies[0], []
    for name, (on_dev, on_test, top3) in zip("AB", winners, strict=False):
        ranking = [replace(study.compare.winner, perplexity_excluding_oov=on_dev)]
        test = replace(study.outcome, perplexity_excluding_oov=on_test, top3=top3)
        compare = replace(study.compare, ranking=ranking, test=test)
        studies.append(replace(study, name=name, compare=compare))
    return " ".join(overview(replace(report, studies=studies)))


def test_the_summary_quotes_the_test_text(odd_report):
    said = summary(odd_report, (555, 777, 0.12))
    assert "among 777" in said
    assert "12% of the time" in said


@pytest.mark.parametrize(
    ("other", "is_harder"),
    [((200, 200, 0.2), True), ((200, 200, 0.4), False), ((99, 200, 0.2), False)],
)
def test_a_text_is_called_harder_only_if_every_measure_agrees(odd_report, other, is_harder):
    assert ("B is harder" in summary(odd_report, (100, 100, 0.3), other)) == is_harder


@pytest.mark.parametrize(
    ("line", "tokenizer", "is_told"),
    [
        ("red, fox", "whitespace", True),
        ("red , fox", "whitespace", False),
        ("1,000", "words", False),
    ],
)
def test_raw_prose_is_pointed_to_the_tokenizer_for_it(line, tokenizer, is_told):
    said = " ".join(overview(lab.report([line] * 3, tokenizer=tokenizer)))
    assert ("raw prose" in said) == is_told


def test_texts_of_one_name_are_told_apart(command):
    paths = [Path("experiments/of/last/year", kind, "cleaned/again/a.txt") for kind in ("en", "cs")]
    for path in paths:
        path.parent.mkdir(parents=True)
        path.write_text("\n".join(TINY))
    command("lab", "entropy", *map(str, paths), "--plot", "plot.svg")
    assert {"en/…/a.txt", "cs/…/a.txt"} <= set(svg_text(Path("plot.svg").read_bytes()))
    names = [study.name for study in lab.report(*paths, TINY, TINY).studies]
    assert names == ["en/…/a.txt", "cs/…/a.txt", "text (1)", "text (2)"]


def test_a_notebook_shows_tables_and_plots():
    page = Page(lab.collocations(ODD, tokenizer="whitespace")._repr_html_())
    tags = [tag for tag, _ in page.tags]
    assert (tags.count("table"), tags.count("img"), tags.count("script")) == (2, 1, 0)
    assert PAIRS[1] in page.text


def test_saved_models_are_compared_by_name(command):
    command("train", "odd.txt", *SPACED, "--order", "1", "-o", "one.arpa")
    command("train", "odd.txt", *SPACED, "--order", "2", "-o", "two.fw")
    models = ("-m", "one.arpa", "-m", "two.fw")
    result = json.loads(command("lab", "compare", *models, "--dev", "odd.txt", "--json")[1])
    assert [(row["model"], row["bytes"]) for row in result["ranking"]] == [
        (name, Path(name).stat().st_size) for name in ("two.fw", "one.arpa")
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("report odd.txt -o tiny.txt", 1, "ending in .html"),
        ("report odd.txt -o nowhere/report.html", 1, "no folder"),
        ("lab stats --csv tiny.txt odd.txt", 1, "ending in .csv"),
        ("lab stats tiny.csv --csv tiny.csv", 1, "among the texts"),
        ("lab stats odd.txt --plot plot.gif", 1, "ending in .png"),
        ("lab stats odd.txt --table words", 1, "1-grams"),
        ("lab stats odd.txt --encoding ascii --encoding ascii", 1, "2 encodings"),
        ("lab sweep tiny.txt", 1, "too short"),
        ("lab noise odd.txt --probabilities a,b", 2, "not numbers"),
        ("lab compare", 2, "give a text"),
        ("lab compare odd.txt -m model.fw --order 2", 2, "grid"),
    ],
)
def test_a_refusal_is_one_line_and_loses_nothing(command, arguments, status, message):
    Path("tiny.csv").write_text("red,fox\nred,hen\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    found, out, err = command(*arguments.split())
    assert (found, out, err.count("\n")) == (status, "", 1)
    assert message in err
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_only_what_draws_or_tests_imports_the_libraries_for_it():
    code = "import sys, foreword.cli.app, foreword.lab; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"matplotlib", "jinja2", "scipy.stats"} & set(done.stdout.split())
