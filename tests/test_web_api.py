"""The JSON API and its guards, on a real server."""

import asyncio
import dataclasses
import gzip
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from serving import LINES, serving

import foreword
from foreword.web.access import Access
from foreword.web.accounts import Account, account_at, can_tell
from foreword.web.app import Site

FRIEND = "http://localhost:3000"
SECRET = "my password is Zanzibarish"
OWNERS_ONLY = [
    ("POST", "/api/learn"),
    ("POST", "/api/forget"),
    ("GET", "/api/personal"),
    ("PUT", "/api/personal"),
    ("GET", "/api/personal/export"),
    ("POST", "/api/personal/import"),
    ("POST", "/api/models"),
    ("GET", "/api/models/diary/file"),
    ("DELETE", "/api/models/diary"),
    ("GET", "/api/training"),
]
# Compresses to almost nothing, and takes seconds to train on.
SLOW_UPLOAD = {"files": ("long.txt.gz", gzip.compress(b"red fox runs far\n" * 500_000) * 20)}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    (folder / "block.txt").write_bytes(b"\xef\xbb\xbfBalloon\r\n")
    options = ("--allow-origin", FRIEND, "--allow-host", "words.test", "--block", "block.txt")
    with serving(folder, *options) as server:
        yield server


@pytest.fixture
def server(running):
    running.reset()
    return running


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture
def secrets(client):
    client.put("/api/personal", json={"enabled": True})
    client.post("/api/learn", json={"text": SECRET}).raise_for_status()
    client.post("/api/models", files={"files": ("diary.txt", SECRET)}).raise_for_status()


@pytest.fixture(scope="module")
def news():
    return foreword.train(LINES, order=3)


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_suggestions_carry_the_models_probabilities(client, news):
    reply = client.post("/api/suggest", json={"text": "are expecting a ", "k": 3}).json()
    assert reply["suggestions"] == [
        {"word": word, "probability": pytest.approx(p), "replace": 0, "kind": "word"}
        for word, p in news.predict("are expecting a", 3)
    ]


@pytest.mark.parametrize(
    ("text", "word", "context"),
    [
        ("are expecting a ", "baby", "are expecting a"),
        ("Oh. WE FLEW TO LO", "LONDON", "we flew to"),
    ],
)
def test_a_suggestion_is_explained_as_python_explains_it(client, news, text, word, context):
    reply = client.post("/api/explain", json={"text": text, "word": word}).json()
    assert reply == {"words": [dataclasses.asdict(foreword.explain(news, context, word=word))]}
    best = client.post("/api/suggest", json={"text": text, "k": 1}).json()["suggestions"][0]
    assert (best["word"], best["probability"]) == (
        word,
        pytest.approx(reply["words"][0]["probability"]),
    )


def test_a_phrase_is_explained_a_word_at_a_time(client):
    words = client.post("/api/explain", json={"text": "we,", "word": " are expecting"}).json()[
        "words"
    ]
    assert [word["name"] for word in words] == ["P(are | <s> we)", "P(expecting | we are)"]
    for word, status in (("?", 400), ("a" * 301, 422)):
        assert client.post("/api/explain", json={"text": "", "word": word}).status_code == status


def test_skipping_blocking_and_choosing_a_model(server):
    assert server.words("expecting a ", k=1, skip=["baby"]) == ["delay"]
    assert "balloon" not in server.words("the ball")
    assert server.words("se", k=1, model="markup") == ["see"]


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "text/plain", None])
@pytest.mark.parametrize("path", ["/api/suggest", "/api/score"])
def test_json_needs_no_content_type(client, path, kind):
    headers = {"content-type": kind} if kind else {}
    reply = client.post(path, content='{"text": "we "}', headers=headers)
    assert reply.status_code == 200
    assert reply.json() == client.post(path, json={"text": "we "}).json()


def test_scores_one_text_or_a_batch(client, news):
    texts = ["we are expecting a baby", "", "😀 We flew to Oz"]
    batch = client.post("/api/score", json={"texts": texts}).json()["results"]
    assert batch == [{"log_probability": pytest.approx(news.score(text))} for text in texts]
    one = client.post("/api/score", json={"text": texts[2], "words": True}).json()
    assert [(texts[2][w["start"] : w["end"]], w["oov"]) for w in one["words"]][-3:] == [
        ("to", False),
        ("Oz", True),
        ("", False),
    ]
    assert sum(w["log_probability"] for w in one["words"]) == pytest.approx(one["log_probability"])
    assert client.post("/api/score", json={"texts": [], "words": True}).json() == {"results": []}


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("suggest", b"{", 422, "not JSON"),
        ("suggest", b"", 422, "not JSON"),
        ("suggest", b"[]", 422, "The body"),
        ("suggest", b'{"k": 3}', 422, "text"),
        ("suggest", b'{"text": "", "k": -1}', 422, "k: "),
        ("suggest", b'{"text": "", "top": 1}', 422, "top"),
        ("suggest", b'{"text": "\xff"}', 422, "not JSON"),
        ("suggest", b'{"text": "", "model": "nope"}', 404, "no model 'nope'"),
        ("score", b"{", 422, "not JSON"),
        ("score", b"{}", 422, "either text or texts"),
        ("score", rb'{"text": "\ud800"}', 422, "unicode"),
        ("score", rb'{"text": "", "\ud800": 1}', 422, "unicode"),
        pytest.param(
            "score", b'{"words": true, "text": "%s"}' % (b"a " * 100_001), 413, "200,000", id="long"
        ),
        ("learn", b'{"text": "fox"}', 400, "off"),
        ("forget", b"{}", 422, "either a word"),
        ("models", b"{}", 422, "files"),
    ],
)
def test_a_bad_request_gets_one_line(client, path, body, status, cause):
    reply = client.post(f"/api/{path}", content=body)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


@pytest.mark.parametrize("path", ["/api/suggest", "/api/score", "/api/learn"])
@pytest.mark.parametrize("is_chunked", [False, True])
def test_a_large_request_is_refused(client, path, is_chunked):
    body = json.dumps({"text": "a " * 500_000}).encode()
    reply = client.post(path, content=iter([body]) if is_chunked else body)
    assert reply.status_code == 413
    assert "over 1 MB" in reply.json()["detail"]


def test_a_large_chunked_upload_is_refused(client):
    request = client.build_request("POST", "/", files={"files": ("a.txt", b"a " * 10_000_001)})
    kind = {"content-type": request.headers["content-type"]}
    reply = client.post("/api/personal/import", content=iter(request.stream), headers=kind)
    assert reply.status_code == 413
    assert "over 20 MB" in reply.json()["detail"]


def test_learning_listing_and_forgetting(server, client):
    client.put("/api/personal", json={"enabled": True})
    assert client.post("/api/learn", json={"text": SECRET}).json() == {"learned": 4}
    files = {"files": ("a.txt", "żółta łódź".encode("cp1250"))}
    client.post("/api/personal/import", files=files, data={"encoding": "cp1250"})
    assert server.words("password is ", k=1) == ["Zanzibarish"]
    assert server.words("żółta ł", k=1) == ["łódź"]
    found = client.get("/api/personal", params={"search": "zanz"}).json()
    assert found == {"enabled": True, "total": 6, "words": [{"word": "Zanzibarish", "count": 1}]}
    before, export = server.learned(), client.get("/api/personal/export").content
    client.post("/api/forget", json={"all": True})
    client.post("/api/personal/import", files={"files": ("my-words.txt", export)})
    assert server.learned() == before

    assert client.post("/api/forget", json={"word": "zanzibarish"}).json() == {"forgotten": 1}
    assert "Zanzibarish" not in server.words("is Zanz")
    assert not any(b"anzibarish" in file.read_bytes() for file in server.home.iterdir())


def test_an_upload_trains_the_same_model_as_python_does(server, client, tmp_path):
    files = [
        ("files", ("../../Zoë notes.txt", "red fox runs\r\n".encode("utf-16"))),
        ("files", ("more.gz", gzip.compress(b"red hen sits\n"))),
    ]
    first, second = (client.post("/api/models", files=files).json()["name"] for _ in range(2))
    assert second == f"{first}-2"
    assert server.words("red f", k=1, model=first) == ["fox"]
    (tmp_path / "m.fw").write_bytes(client.get(f"/api/models/{first}/file").content)
    expected = foreword.train(["red fox runs", "red hen sits"], 4).score("red fox sits")
    assert foreword.load(tmp_path / "m.fw").score("red fox sits") == pytest.approx(expected)
    assert not list(server.temporary.iterdir())
    assert client.get("/api/models/news/file").status_code == 403
    assert client.delete("/api/models/news").status_code == 403


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"ok\ncaf\xe9\n", "mine.txt, line 2: these bytes are not utf-8. Choose the file's"),
        (b"", "mine.txt is empty"),
        (bytes(range(32)) * 9, "mine.txt is a binary file"),
        (b"\\data\\\nngram 1=3\n", "mine.txt is an ARPA model, not text. Open it with"),
    ],
)
def test_an_unreadable_upload_is_explained(server, client, content, message):
    reply = client.post("/api/models", files={"files": ("mine.txt", content)})
    assert reply.status_code == 400
    assert reply.json()["detail"].startswith(message)
    assert "--" not in reply.json()["detail"]
    assert not list(server.temporary.iterdir())


def test_training_shows_progress_holds_up_nothing_and_stops_with_its_client(server, client):
    def stage():
        return client.get("/api/training").json()["stage"]

    async def upload_then_hang_up():
        async with httpx.AsyncClient(base_url=server.url, trust_env=False) as uploader:
            upload = asyncio.create_task(uploader.post("/api/models", files=SLOW_UPLOAD))
            await asyncio.to_thread(until, lambda: stage() == "Reading long.txt.gz")
            assert server.words("expecting a ", k=1) == ["baby"]
            assert client.post("/api/models", files={"files": ("b", "b")}).status_code == 409
            upload.cancel()

    asyncio.run(upload_then_hang_up())
    until(lambda: stage() is None)
    assert [m["name"] for m in client.get("/api/models").json()["models"]] == ["news", "markup"]
    assert not list(server.temporary.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_during_training_leaves_no_file(tmp_path, capfd):
    with serving(tmp_path) as server, ThreadPoolExecutor() as pool:
        upload = pool.submit(server.client.post, "/api/models", files=SLOW_UPLOAD)
        until(lambda: "Reading" in server.client.get("/api/training").text)
        server.process.send_signal(signal.SIGINT)
        assert upload.result().status_code == 503
        assert server.process.wait(30) == 130
    assert not list(server.temporary.iterdir())
    assert not server.home.exists()
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere uploads are copied")
def test_a_kill_during_training_leaves_no_file(tmp_path):
    with serving(tmp_path) as server, ThreadPoolExecutor() as pool:
        pool.submit(server.client.post, "/api/models", files=SLOW_UPLOAD)
        until(lambda: "Reading long.txt.gz" in server.client.get("/api/training").text)
        server.process.kill()
    assert not list(server.temporary.iterdir())


def test_the_faulty_one_of_many_uploads_is_named(client):
    files = [("files", (f"{n}.txt", b"caf\xe9" if n == 900 else b"red fox")) for n in range(1000)]
    assert client.post("/api/models", files=files).json()["detail"].startswith("900.txt, line 1")


@pytest.mark.usefixtures("secrets")
@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.test"},
        {"host": "rebound.test", "origin": "http://rebound.test"},
        {"host": "localhost.rebound.test"},
        {"origin": "http://other.test"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": f"{FRIEND}0"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"referer": "http://other.test/"},
    ],
    ids=str,
)
def test_other_sites_can_neither_read_nor_write(server, client, headers):
    form = {**headers, "content-type": "text/plain"}
    for reply in (
        client.post("/api/suggest", json={"text": "password is "}, headers=headers),
        client.get("/api/personal/export", headers=headers),
        client.post("/api/forget", content='{"all": true}', headers=form),
    ):
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers
    assert "Zanzibarish" in server.learned()


@pytest.mark.usefixtures("secrets")
@pytest.mark.parametrize(
    "headers",
    [{"origin": FRIEND}, {"host": "words.test"}, {"x-forwarded-for": "192.0.2.1"}],
    ids=str,
)
def test_guests_get_only_the_base_models(server, client, headers):
    request = {"text": "password is Zanz"}
    assert "Zanzibarish" in server.words(**request)
    reply = client.post("/api/suggest", json=request, headers=headers)
    assert reply.status_code == 200
    assert "Zanzibarish" not in reply.text
    assert reply.headers.get("access-control-allow-origin") == headers.get("origin")
    assert "diary" not in client.get("/api/models", headers=headers).text
    for path in ("/api/suggest", "/api/score"):
        reply = client.post(path, json={**request, "model": "diary"}, headers=headers)
        assert reply.status_code == 404
    for method, path in OWNERS_ONLY:
        assert client.request(method, path, headers=headers).status_code == 403, path


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid(), reason="needs root on Linux")
@pytest.mark.usefixtures("secrets")
def test_another_account_can_neither_read_nor_write(server):
    def ask_as_nobody(request, body=""):
        os.seteuid(65534)
        try:
            connection = socket.socket()
        finally:
            os.seteuid(0)
        with connection:
            connection.connect(("127.0.0.1", server.client.base_url.port))
            head = f"{request} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
            connection.sendall(f"{head}\r\n\r\n{body}".encode())
            return connection.recv(12)

    assert ask_as_nobody("GET /api/personal/export") == b"HTTP/1.1 403"
    assert ask_as_nobody("POST /api/suggest", '{"text": "Zanz"}') == b"HTTP/1.1 403"
    assert ask_as_nobody("POST /api/forget", '{"all": true}') == b"HTTP/1.1 403"
    assert "Zanzibarish" in server.learned()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
@pytest.mark.parametrize(
    ("family", "host"), [(socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")]
)
def test_a_connection_is_traced_only_while_it_is_open(family, host):
    try:
        listener = socket.create_server((host, 0), family=family)
    except OSError:
        pytest.skip(f"this computer has no {host}")
    with listener, socket.create_connection(listener.getsockname()[:2]) as caller:
        assert can_tell(listener)
        ends = caller.getsockname(), caller.getpeername()
        assert account_at(family, *ends) is Account.OWN
        caller.close()
        assert account_at(family, *ends) is Account.UNKNOWN
        assert account_at(family, ends[1], (host, 1)) is Account.UNKNOWN


def test_an_untraced_caller_is_a_guest():
    caller = Access("127.0.0.1").identify({"host": "localhost"}, Account.UNKNOWN, is_data=True)
    assert not caller.is_owner


@pytest.mark.usefixtures("secrets")
def test_explanations_reveal_nothing_personal(server, client):
    def explained(word, origin=FRIEND, **rest):
        headers, request = {"origin": origin}, {"text": "password is ", "word": word, **rest}
        return client.post("/api/explain", json=request, headers=headers)

    assert "Zanzibarish" in server.words("password is Zanz")
    for origin in (FRIEND, server.url):
        assert explained("Zanzibarish", origin).json() == explained("Qwerty").json()
    assert explained("Qwerty").json()["words"][0]["oov"]
    assert explained("is", server.url, model="diary").status_code == 200
    assert explained("is", model="diary").status_code == 404
    assert explained("is", "http://localhost:9").status_code == 403


def test_only_an_allowed_origin_passes_the_preflight(client):
    reply = client.options("/api/suggest", headers={"origin": FRIEND})
    assert reply.status_code == 204
    assert reply.headers["access-control-allow-origin"] == FRIEND
    assert client.options("/api/suggest", headers={"origin": "null"}).status_code == 403


@pytest.mark.parametrize(("address", "shared"), [("0.0.0.0", False), ("127.0.0.1", True)])
def test_a_shared_server_never_opens_the_store(news, monkeypatch, address, shared):
    monkeypatch.setattr("foreword.web.app.PersonalStore.__init__", lambda _: pytest.fail("opened"))
    site = Site([("news", news)], Access(address), shared=shared)

    async def ask():  # In this process: nothing listens on the address.
        transport = httpx.ASGITransport(site.app)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            assert (await client.get("/api/health")).json()["personal"] is False
            assert "baby" in (await client.post("/api/suggest", json={"text": "a "})).text
            for method, path in OWNERS_ONLY:
                assert (await client.request(method, path)).status_code == 403
            assert (await client.get("/", headers={"host": "rebound.test"})).status_code == 403
            by_address = await client.get("/", headers={"host": "192.0.2.1:8765"})
            assert by_address.status_code == (403 if shared else 200)

    asyncio.run(ask())


def test_pages_cannot_be_framed_and_load_nothing_from_elsewhere(client):
    for path in ("/", "/docs", "/static/index.html"):
        policy = client.get(path).raise_for_status().headers["content-security-policy"]
        assert "frame-ancestors 'none'" in policy
        assert "default-src 'self'" in policy


def test_the_manual_lists_every_endpoint(client):
    paths = client.get("/openapi.json").json()["paths"]
    manual = (Path(__file__).parents[1] / "docs" / "http-api.md").read_text("utf-8")
    assert set(re.findall(r"^\| `([A-Z]+) (/api/\S+)`", manual, re.MULTILINE)) == {
        (method.upper(), path) for path in paths for method in paths[path]
    }


def test_a_port_in_use_or_a_malformed_origin_is_explained(server):
    port = server.url.rsplit(":", 1)[1]
    for options, message in (
        (["--port", port], f"Error: Port {port} is in use."),
        (["--port", "0", "--allow-origin", "localhost:3000"], "Error: 'localhost:3000' is not an"),
    ):
        command = [sys.executable, "-m", "foreword", "serve", *options]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        assert done.returncode == 1
        assert done.stderr.startswith(message)
        assert done.stderr.count("\n") == 1
