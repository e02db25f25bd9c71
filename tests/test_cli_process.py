"""What only a whole process shows: imports, pipes, signals and the locale."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from serving import heed_ctrl_c

import foreword

FOREWORD = [sys.executable, "-m", "foreword"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.txt").write_text("żółta łódź\n" * 100_000, "utf-8")
    foreword.train(["żółta łódź"]).save("t.fw")


def complaints(stderr):
    return [line for line in stderr.decode().splitlines() if not line.startswith("Compiling")]


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", {"numba", "numpy", "rich"}),
        ("train --help", {"numba", "numpy", "rich"}),
        ("train t.txt -o m.fw", {"rich"}),
        ("predict -m t.fw", {"rich", "symspellpy"}),
    ],
)
def test_start_up_imports_nothing_unused(line, unwanted):
    command = [sys.executable, "-X", "importtime", *FOREWORD[1:], *line.split()]
    report = subprocess.run(command, check=True, **PIPES).stderr.decode()
    imported = {row.split("|")[-1].strip().split(".")[0] for row in report.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_output_is_utf8_in_any_locale():
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    command = [*FOREWORD, "predict", "-m", "t.fw", "żółta", "-k", "1"]
    assert subprocess.run(command, env=environment, **PIPES).stdout.startswith("łódź".encode())


@posix_only
def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*FOREWORD, "score", "-m", "t.fw", "t.txt"], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert complaints(process.stderr.read()) == []
    assert process.returncode == 141


@posix_only
def test_a_closed_standard_error_does_no_harm():
    command = [*FOREWORD, "train", "t.txt", "-o", "m.fw", "--order", "2"]
    subprocess.run(command, preexec_fn=lambda: os.close(2), check=True)
    assert foreword.load("m.fw").order == 2


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line():
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*FOREWORD, "info", "t.fw"], stdout=full, stderr=subprocess.PIPE)
    [line] = complaints(done.stderr)
    assert done.returncode == 1
    assert "Cannot write" in line


@posix_only
def test_ctrl_c_is_quiet_and_keeps_the_old_model():
    old = Path("t.fw").read_bytes()
    with subprocess.Popen(
        [*FOREWORD, "train", "-", "-o", "t.fw"],
        stdin=subprocess.PIPE,
        preexec_fn=heed_ctrl_c,
        **PIPES,
    ) as process:
        process.stdin.write(Path("t.txt").read_bytes())  # Returns once the command is reading.
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert complaints(process.communicate()[1]) == []
    assert process.returncode == 130
    assert Path("t.fw").read_bytes() == old
    assert sorted(path.name for path in Path().iterdir()) == ["t.fw", "t.txt"]
