"""The corpora, and the files that one benchmark leaves for the next."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks import peers
from benchmarks.harness import FOREWORD, Run, writing

DATA = Path(os.environ.get("FOREWORD_DATA", Path(__file__).parents[2] / "shared" / "data"))


@dataclass(frozen=True)
class Corpus:
    """A training text, and how each tool turns it into its files."""

    text: Path
    order: int

    def path(self, suffix: str) -> Path:
        return self.text.with_suffix(suffix)

    def train(self, suffix: str = ".fw", tokenizer: str = "whitespace", *options: str) -> Run:
        output = self.path(suffix)
        settings = ("--order", self.order, "--tokenizer", tokenizer, *options)
        return writing(output, FOREWORD, "train", self.text, "-o", output, *settings)

    def lmplz(self) -> Run:
        output = self.path(".kenlm.arpa")
        settings = ("-o", self.order, "-S", "1G", "-T", self.text.parent, "--discount_fallback")
        program = peers.kenlm_programs() / "lmplz"
        return writing(output, program, *settings, "--text", self.text, "--arpa", output)

    def build_binary(self) -> Run:
        output, program = self.path(".probing"), peers.kenlm_programs() / "build_binary"
        return writing(output, program, self.path(".kenlm.arpa"), output)

    @cached_property
    def model(self) -> Path:
        if not self.path(".fw").exists():
            self.train()
        return self.path(".fw")

    @cached_property
    def probing(self) -> Path:
        if not self.path(".probing").exists():
            self.lmplz()
            self.build_binary()
        return self.path(".probing")


@dataclass(frozen=True)
class Setting:
    work: Path
    large: Corpus
    small: Corpus | None
    tiny: Corpus
    test: Path
    rounds: int

    @cached_property
    def test_lines(self) -> list[str]:
        return self.test.read_text(encoding="utf-8").split("\n")[:-1]


def cleaned(source: Path, target: Path) -> Path:
    """A copy that both tools read alike: lmplz counts blank lines, and refuses markers."""
    with source.open("rb") as lines, target.open("wb") as out:
        for line in lines:
            line = re.sub(rb"</?s>|\0", b" ", line).replace(b"<unk>", b"UNK")
            if words := line.split():
                out.write(b" ".join(words) + b"\n")
    return target


def large_corpus(work: Path) -> tuple[Path, Path]:
    script = DATA.parent / "make-large-corpus"
    if not script.exists():
        sys.exit(f"There is no {script}; give --train and --test, or set FOREWORD_DATA.")
    peers.install_debian_packages("dict-gcide", "dict-wn")
    subprocess.run(["bash", script, work], stdout=sys.stderr, check=True)
    return work / "large.train.txt", work / "large.test.txt"
