"""Suggestions over HTTP, under load from wrk on the same machine."""

import json
import os
import random
import re
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import peers
from benchmarks.harness import FOREWORD, Row, within
from benchmarks.setting import Setting

CONNECTIONS, SECONDS, CONTEXTS = 32, 5, 50_000
RATE = 3000
GROWTH = 5e6  # Bytes that the server may gain after warming up.

_SCRIPT = """
local requests, turn = {}, 0
function init(args)
  for body in io.lines(args[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"]="application/json"}, body)
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local e = summary.errors
  print("figures", 1e6 * summary.requests / summary.duration, latency:percentile(99) / 1e6,
    e.connect + e.read + e.write + e.status + e.timeout)
end
"""


def rows(setting: Setting) -> Iterator[Row]:
    peers.install_debian_packages("wrk")
    script, bodies = setting.work / "suggest.lua", setting.work / "bodies.jsonl"
    script.write_text(_SCRIPT)
    bodies.write_text("".join(_bodies(setting.test_lines)))
    if not setting.large.path(".words.fw").exists():
        setting.large.train(".words.fw", "words")

    with _server(setting.large.path(".words.fw"), setting.work / "http-home") as (url, process):

        def load() -> list[float]:
            options = ("-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}", "-s", script)
            command = ("wrk", *options, f"{url}api/suggest", "--", bodies)
            report = subprocess.check_output(command, text=True)
            return list(map(float, report.split("figures")[1].split()))

        _send("PUT", f"{url}api/personal", enabled=True)
        _send("POST", f"{url}api/learn", text="\n".join(setting.test_lines[:1000])[:100_000])
        load(), load()  # Fills the bounded caches.
        before = _heap_bytes(process)
        rates, slowest, errors = zip(*(load() for _ in range(setting.rounds)), strict=True)
        growth = _heap_bytes(process) - before

    job = f"HTTP, {CONNECTIONS} connections, learning on"
    rate = sorted(rates)[len(rates) // 2]
    yield Row(f"{job}: suggestions a second", f"{rate:,.0f}", "", "", f"≥ {RATE:,}", rate >= RATE)
    yield within(f"{job}: 99th percentile", sorted(slowest)[len(slowest) // 2], 0.025)
    yield Row(f"{job}: errors", f"{sum(errors):.0f}", "", "", "0", not sum(errors))
    job = f"{job}: memory gained in {SECONDS * sum(rates):,.0f} requests"
    yield Row(job, f"{growth / 1e6:.1f} MB", "", "", f"≤ {GROWTH / 1e6:g} MB", growth <= GROWTH)


def _bodies(lines: list[str]) -> Iterator[str]:
    """Real lines cut at any character, as a typist's keystrokes cut them."""
    dice = random.Random(0)
    for line in dice.choices(lines, k=CONTEXTS):
        yield json.dumps({"text": line[: dice.randrange(len(line) + 1)], "k": 5}) + "\n"


@contextmanager
def _server(model: Path, home: Path) -> Iterator[tuple[str, int]]:
    command = (FOREWORD, "serve", "-m", model, "--port", "0")
    environment = {**os.environ, "FOREWORD_HOME": str(home)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0], server.pid
        finally:
            server.terminate()


def _send(method: str, url: str, **body: object) -> None:
    request = urllib.request.Request(url, json.dumps(body).encode(), method=method)
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()


def _heap_bytes(process: int) -> int:
    """Leaves out the mapped model, whose pages come in as they are touched. Linux only."""
    status = Path(f"/proc/{process}/status").read_text()
    return 1024 * int(re.search(r"RssAnon:\s*(\d+)", status)[1])
