"""A real `foreword serve` on a free loopback port, with a home folder of its own."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx

import foreword

LINES = [
    *["we are expecting a baby"] * 4,
    *["they are expecting a delay"] * 3,
    *["she is expecting a call"] * 2,
    "the baby sleeps and the balloon flies",
    "we flew to London",
    "北京欢迎你",
]
MARKUP = "<script>window.ran=1</script> <img/src/onerror=window.ran=1>"


class Server(NamedTuple):
    url: str
    process: subprocess.Popen
    client: httpx.Client
    home: Path
    temporary: Path

    def words(self, text, **request):
        reply = self.client.post("/api/suggest", json={"text": text, **request})
        return [offer["word"] for offer in reply.raise_for_status().json()["suggestions"]]

    def learned(self):
        return {w["word"]: w["count"] for w in self.client.get("/api/personal").json()["words"]}

    def reset(self):
        self.client.post("/api/forget", json={"all": True}).raise_for_status()
        self.client.put("/api/personal", json={"enabled": False}).raise_for_status()
        for model in self.client.get("/api/models").json()["models"]:
            if model["uploaded"]:
                self.client.delete(f"/api/models/{model['name']}").raise_for_status()


def heed_ctrl_c():
    """For a child process: tests run in the background would have it ignore the signal."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def serving(folder, *options):
    """Offers news.fw, made from LINES, and markup.fw."""
    home, temporary = folder / "home", folder / "tmp"
    if not temporary.exists():
        temporary.mkdir()
        foreword.train(LINES, order=3).save(folder / "news.fw")
        foreword.train([f"see {MARKUP}"], 2, tokenizer="whitespace").save(folder / "markup.fw")
    arguments = ["serve", "-m", "news.fw", "-m", "markup.fw", "--port", "0", *options]
    with subprocess.Popen(
        [sys.executable, "-m", "foreword", *arguments],
        cwd=folder,
        env={**os.environ, "FOREWORD_HOME": str(home), "TMPDIR": str(temporary)},
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=heed_ctrl_c if os.name == "posix" else None,
    ) as process:
        try:
            url = re.search(r"(http://\S+)/", process.stdout.readline())[1]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield Server(url, process, client, home, temporary)
        finally:
            process.kill()
