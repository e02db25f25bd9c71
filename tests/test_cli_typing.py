"""`foreword type`, `learned` and `evaluate`."""

import io
import json
import sys
from pathlib import Path

import pytest
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from samples import TINY

from foreword import PersonalStore, Suggester
from foreword.cli.app import run
from foreword.cli.editor import Editor
from foreword.tasks.suggestions.draft import Draft

DOWN, UP, LEFT, F2, ALT, UNDO = "\x1b[B", "\x1b[A", "\x1b[D", "\x1bOQ", "\x1b", "\x1f"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FOREWORD_HOME", str(tmp_path / "home"))
    Path("t.txt").write_text("\n".join(TINY))


@pytest.fixture
def cli(capsys):
    return lambda line: (run(line.split()), *capsys.readouterr())


def typed(model, keys):
    with PersonalStore() as store, create_pipe_input() as pipe:
        pipe.send_text(keys + "\x04")
        draft = Draft(Suggester(model, store), 5)
        return list(Editor(draft, store, 5, pipe, DummyOutput()).lines())


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ("\t\t", "Red fox "),
        (f"red {DOWN}\t", "red hen "),
        (f"red {DOWN}{DOWN}{UP}\t", "red hen "),
        (f"red {ALT}2", "red hen "),
        (f"red {ALT}9", "red "),
        ("red fpx\t.\t", "red fox. Red "),
        ("red 3.5, ok", "red 3.5, ok"),
        (f"red h sits{LEFT * 5}\tnow ", "red hen now sits"),
        (f"red h.{LEFT}\t", "red hen."),
        (f"red h\t{UNDO}", "red h"),
        ("zzzz\t", "zzzz"),
    ],
)
def test_keys(tiny, keys, line):
    assert typed(tiny, keys + "\r") == [line]


def test_type_learns_only_once_switched_on(tiny):
    assert typed(tiny, "blue newt\rblue ne\t\r")[1] != "blue newt "
    assert not Path("home").exists()
    assert typed(tiny, f"{F2}blue newt\rblue ne\t\r")[1] == "blue newt "
    assert typed(tiny, "blue ne\t\r") == ["blue newt "]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (f"secret {F2}newt", ["newt"]),
        (f"sec{F2}ret newt", ["newt"]),
        (f"{F2}{F2}secret {F2}newt", ["newt"]),
        (f"secret{F2}{LEFT * 6}newt ", []),
        (f"{F2}\x1b[200~secret\x1b[201~ newt", ["newt"]),
        (f"secret{F2}\rnewt", ["newt"]),
    ],
)
def test_type_learns_nothing_pasted_or_written_while_learning_was_off(tiny, keys, words):
    assert "secret" in typed(tiny, keys + "\r")[0]
    assert [word for word, _ in PersonalStore().words()] == words


def test_ghost_text_and_keys_saved(tiny):
    draft = Draft(Suggester(tiny), 3)
    draft.move_to("red fpx")
    assert draft.ghost == ""
    draft.move_to("old fox s")
    assert draft.ghost == "its"
    assert (draft.accept(0, ""), draft.keys_saved) == (("old fox sits ", ""), 3)


def test_type_needs_a_terminal(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    status, _, err = cli("type")
    assert (status, "needs a terminal" in err) == (1, True)


def test_learned(cli):
    status, _, err = cli("learned import t.txt")
    assert (status, "learned on" in err) == (1, True)
    assert "off" in cli("learned")[1]
    assert not Path("home").exists()
    cli("learned on")
    assert cli("learned import t.txt") == (0, "", "Learned 9 words.\n")
    assert json.loads(cli("learned list -k 1 --json")[1]) == [{"word": "fox", "count": 2}]
    cli("learned off")
    assert cli("learned forget Fox hen newt")[2] == "Forgot 2 words.\n"
    assert "<s> red\t2\n" in cli("learned export")[1]
    assert cli("learned forget")[0] == cli("learned forget red --all")[0] == 2
    assert cli("learned forget --all")[2] == "Forgot 4 words.\n"
    assert cli("learned list")[1] == ""


def test_evaluate(cli, tiny):
    tiny.save("t.fw")
    result = json.loads(cli("evaluate -m t.fw t.txt --json")[1])
    assert (result["top3"], result["keystrokes"], result["intervals"]["top3"]) == (1, 9, [1, 1])
    assert "Keystrokes saved" in cli("evaluate -m t.fw t.txt")[1]
