"""Personal learning and its file."""

import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from samples import TINY, zipf_lines

import foreword
from foreword import ForewordError, PersonalStore, Suggester


@pytest.fixture
def store(tmp_path):
    with PersonalStore(tmp_path / "Zoë #1?" / "personal.sqlite3") as store:
        store.enabled = True
        yield store


def words(suggester, text, k=5):
    return [offer.word for offer in suggester.suggest(text, k)]


def all_bytes(store):
    """Read by another process, since closing a file would drop this one's locks on it."""
    script = (
        "import pathlib, sys\n"
        "for file in pathlib.Path(sys.argv[1]).iterdir():\n"
        "    sys.stdout.buffer.write(file.read_bytes())"
    )
    return subprocess.check_output([sys.executable, "-c", script, store.path.parent]).lower()


def test_nothing_is_written_until_learning_is_turned_on(tmp_path, monkeypatch, tiny):
    monkeypatch.setenv("FOREWORD_HOME", str(tmp_path / "home"))
    with PersonalStore() as store:
        assert not store.enabled
        store.enabled = False
        with pytest.raises(ForewordError, match="Learning is off"):
            store.learn("blue newt")
        assert (store.words(), store.forget("newt"), store.forget_all()) == ([], 0, 0)
        assert Suggester(tiny, store).suggest("red ") == Suggester(tiny).suggest("red ")
        assert not list(tmp_path.iterdir())
        store.enabled = True
        assert store.path.parent == tmp_path / "home"
        assert store.enabled


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
def test_new_words_are_suggested_at_once(store, tokenizer):
    s = Suggester(foreword.train(TINY, order=3, tokenizer=tokenizer), store)
    assert "łódź" not in words(s, "żółta ł")
    assert store.learn("żółta łódź. We met McTavish") == 5
    assert words(s, "żółta ł")[0] == words(s, "zolta l")[0] == words(s, "Żółta ")[0] == "łódź"
    assert words(s, "red mct")[0] == words(s, "we met mvtav")[0] == "McTavish"


def test_the_mixture_is_as_documented(store, tiny):
    store.learn("red fox\nred fox\nred newt")
    # Of 6 words, `red` and `<s> red` were seen 3 times. Counts 2 and 1 become 1.2 and 0.2.
    pair, triple, word = 0.25 / (3 + 2), 0.55 / (3 + 2), 0.1 / (6 + 500)
    rest = 1 - (1.2 + 0.2) * (pair + triple) - 6 * word
    expected = {
        "fox": 1.2 * (pair + triple) + 2 * word + rest * tiny.probability("fox", "red"),
        "hen": rest * tiny.probability("hen", "red"),
        "newt": 0.2 * (pair + triple) + word,
    }
    offers = {offer.word: offer.probability for offer in Suggester(tiny, store).suggest("red ", 9)}
    assert {word: offers[word] for word in expected} == pytest.approx(expected)


def test_what_is_written_often_becomes_a_phrase(store, tiny):
    s = Suggester(tiny, store)
    assert not words(s, "kin")
    for _ in range(6):
        store.learn("kind regards from Quentin")
    assert words(s, "kin") == ["kind", "kind regards from Quentin"]


def test_learning_in_steps_equals_learning_at_once(store, tmp_path, tiny):
    lines, stepwise = zipf_lines(1, 1500, 900), Suggester(tiny, store)
    texts = ["", "w0 ", "w1 w0 ", "w", "w0 w1"]
    for start in range(0, len(lines), 250):
        store.learn("\n".join(lines[start : start + 250]))
        offers = [stepwise.suggest(text) for text in texts]
    with PersonalStore(tmp_path / "other") as other:
        other.enabled = True
        other.learn("\n".join(lines))
        assert other.export() == store.export()
        assert [Suggester(tiny, other).suggest(text) for text in texts] == offers


def test_off_hides_words_and_keeps_them(store, tiny):
    s = Suggester(tiny, store)
    store.learn("a newt")
    store.enabled = False
    assert "newt" not in words(s, "a ne")
    store.enabled = True
    assert "newt" in words(s, "a ne")


def test_spelling_follows_the_middle_of_sentences(store):
    store.learn("Then we saw Paris. Then Paris again.")
    store.learn("and then PARIS")
    assert store.words(2) == [("Paris", 3), ("then", 3)]


def test_filters_apply_and_secrets_are_not_stored(store, tiny):
    store.learn("mail jo@example.org card 4111111111111111 shit newt")
    assert b"example" not in all_bytes(store)
    assert b"41111" not in all_bytes(store)
    assert "mail card" not in store.export()
    offered = " ".join(words(Suggester(tiny, store, block=["newt"]), "", 50))
    assert "card" in offered.lower()
    assert "shit" not in offered.lower()
    assert "newt" not in offered.lower()


def test_forgotten_means_gone_from_the_disk(store, tiny):
    s = Suggester(tiny, store)
    for seed in range(6):
        store.learn("\n".join(zipf_lines(seed, 300, 3000)) + "\nask Quixby now about Quixby's cat")
        assert words(s, "ask qui")[0] == "Quixby"
    assert b"quixby" in all_bytes(store)
    with PersonalStore(store.path) as elsewhere:
        assert elsewhere.forget("QUIXBY") == 2
    assert b"quixby" not in all_bytes(store)
    assert "quixby" not in " ".join(words(s, "ask qui") + words(s, "ask")).lower()
    assert "now about\t6" in store.export()
    store.learn("zebra")  # It may take the forgotten word's id, but must inherit nothing.
    assert store.export().count("zebra") == 2

    store.forget_all()
    assert b"about" not in all_bytes(store)
    assert (store.words(), store.enabled) == ([], True)
    assert s.suggest("red ") == Suggester(tiny).suggest("red ")


def test_an_export_can_be_imported(store, tmp_path):
    store.learn("Zoë saw the newt. The newt saw Zoë.")
    exported = store.export()
    assert "\n<s> Zoë saw\t1\n" in exported
    file = tmp_path / "words.txt"
    file.write_text(exported, "utf-8-sig", newline="\r\n")
    store.forget_all()
    assert store.learn_files([file]) == 8
    assert store.export() == exported
    with pytest.raises(ForewordError, match="line 2"):
        store.learn(exported.replace("\t", " ", 1))
    assert store.export() == exported


def test_a_failed_import_learns_nothing(store, tmp_path):
    (tmp_path / "a.txt").write_text("blue newt")
    (tmp_path / "b.txt").write_bytes(b"caf\xe9 noir")
    with pytest.raises(ForewordError, match=r"b\.txt"):
        store.learn_files([tmp_path / "a.txt", tmp_path / "b.txt"])
    assert store.words() == []
    assert store.learn(" ... ") == 0


@pytest.mark.skipif(os.name != "posix", reason="permission bits are POSIX's")
def test_the_files_are_private(store):
    store.learn("blue newt")
    modes = {file.stat().st_mode & 0o777 for file in store.path.parent.iterdir()}
    assert (modes, store.path.parent.stat().st_mode & 0o777) == ({0o600}, 0o700)


def test_threads_and_models_share_a_store(store, tiny):
    suggesters = [Suggester(m, store) for m in (tiny, foreword.train(TINY, tokenizer="whitespace"))]

    def write(number):
        word = "q" + "".join(chr(97 + int(digit)) for digit in f"{number:02}")
        store.learn(f"the {word}")
        return word in words(suggesters[number % 2], f"the {word}")

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(write, range(40)))
    assert store.words(1) == [("the", 40)]


WRITER = """
import sys, foreword
store = foreword.PersonalStore(sys.argv[1])
text = "first " + " ".join(f"w{n}" for n in range(20_000)) + " last"
while True:
    store.learn(text)
    print(flush=True)
"""


@pytest.mark.parametrize("delay", [0.03, 0.08, 0.13])
def test_a_kill_leaves_whole_texts(store, tiny, delay):
    s = Suggester(tiny, store)
    s.warm_up()
    command = [sys.executable, "-c", WRITER, store.path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        try:
            writer.stdout.readline()
            assert words(s, "firs")[0] == "first"  # Another process's words come at once.
            time.sleep(delay)
        finally:
            writer.kill()
        finished = 1 + len(writer.stdout.readlines())
    store.close()
    counts = {line.split("\t")[1] for line in store.export().splitlines()[1:]}
    assert counts in ({str(finished)}, {str(finished + 1)})
    with closing(sqlite3.connect(store.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert store.learn("more") == 1


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (None, "damaged"),
        ("PRAGMA application_id = 7", "another program"),
        ("PRAGMA user_version = 99", "newer Foreword"),
    ],
)
def test_a_file_that_is_not_ours_is_left_alone(store, damage, message):
    store.close()
    if damage:
        with closing(sqlite3.connect(store.path)) as database:
            database.execute(damage)
    else:
        store.path.write_text("my diary " * 100)
    before = store.path.read_bytes()
    for action in (store.words, store.forget_all, lambda: setattr(store, "enabled", True)):
        with pytest.raises(ForewordError, match=message):
            action()
    assert store.path.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_deleting_the_file_under_a_running_program_forgets_its_words(store, tiny):
    suggester = Suggester(tiny, store)
    store.learn("red zebra")
    assert "zebra" in words(suggester, "red z")
    store.path.unlink()
    script = (
        "import foreword, sys\n"
        "store = foreword.PersonalStore(sys.argv[1])\n"
        "store.enabled = True\n"
        "store.learn('red zephyr')"
    )
    subprocess.run([sys.executable, "-c", script, store.path], check=True)
    assert words(suggester, "red z") == ["zephyr"]
    assert b"zebra" not in all_bytes(store)
    store.path.unlink()
    assert not words(suggester, "red z")
    assert not store.enabled
