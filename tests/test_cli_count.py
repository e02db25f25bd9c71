"""`foreword count`, run in this process."""

import json
from pathlib import Path

import pytest
from samples import TINY

from foreword.cli.app import run


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("t.txt").write_text("\n".join(TINY))
    return lambda line: (run(line.split()), *capsys.readouterr())


def test_a_model_and_its_text_give_the_same_counts(cli):
    cli("train t.txt --order 3 -o m.fw")
    status, printed, _ = cli("count t.txt --order 3")
    assert status == 0
    assert "<s> red\t2\n" in printed
    assert cli("count -m m.fw")[1] == printed


def test_a_count_file_is_described_and_may_be_replaced(cli):
    cli("count t.txt -o c.gz")
    described = json.loads(cli("count t.txt --order 2 --min-count 2 -o c.gz --json")[1])
    facts = {"order": 2, "ngrams": [6, 10], "tokens": 12, "sentences": 3, "min_count": 2}
    assert described == {**facts, "path": "c.gz"}
    assert cli("count c.gz --from-counts")[1] == cli("count t.txt --order 2 --min-count 2")[1]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("count", 2, "either TEXT or --model"),
        ("count t.txt -m m.fw", 2, "either TEXT or --model"),
        ("count t.txt --json", 2, "needs --output"),
        ("count -m m.fw --order 2", 2, "--order is for text"),
        ("count -m m.arpa", 1, "holds no counts"),
        ("count t.txt -o t.txt", 1, "among the files to read"),
        ("count t.txt -o m.fw", 1, "not a count file"),
        ("count -m m.fw -o t.txt", 1, "not a count file"),
        ("count t.txt -o nowhere/c", 1, "a folder that exists"),
        ("count t.txt --vocabulary absent", 1, "Cannot read absent"),
    ],
)
def test_mistakes_get_one_line_and_lose_nothing(cli, line, status, message):
    cli("train t.txt -o m.fw")
    cli("convert m.fw m.arpa")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = cli(line)
    assert result[:2] == (status, "")
    assert message in result[2]
    assert result[2].count("\n") == 1
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
