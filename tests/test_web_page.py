"""The real page, in the system's Chromium."""

import os
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import LINES, MARKUP, serving

import foreword

PHONE = {"viewport": {"width": 360, "height": 600}, "is_mobile": True, "has_touch": True}
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("FOREWORD_CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, filter(None, names))), None)
    if not path:
        reason = "no chromium on PATH; install it, or set FOREWORD_CHROMIUM"
        (pytest.fail if "FOREWORD_CHROMIUM" in os.environ else pytest.skip)(reason)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-quic"], ignore_default_args=["--hide-scrollbars"]
        )


@pytest.fixture(scope="module")
def other_site(tmp_path_factory):
    """A folder, and the origin that serves it."""
    folder = tmp_path_factory.mktemp("site")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.fixture(scope="module")
def running(browser, other_site, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page"), "--allow-origin", other_site[1]) as server:
        yield server


@pytest.fixture
def server(running):
    running.reset()
    return running


@contextmanager
def opened(browser, url, ready="body[data-ready]", **device):
    """A page on which any uncaught error, or breach of its content policy, fails the test."""
    with browser.new_context(**device) as context:
        context.set_default_timeout(15_000)
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.goto(url)
        page.wait_for_selector(ready)
        yield page
        assert not faults


@pytest.fixture
def page(browser, server):
    with opened(browser, server.url) as page:
        yield page


def offers(page):
    return page.get_by_role("listbox", name="Suggestions").get_by_role("option")


def write(page, text, best):
    """Type, and wait until `best` heads the list that answers the last key."""
    page.keyboard.type(text[:-1])
    with page.expect_response(lambda r: r.url.endswith("suggest") and is_latest(page, r)):
        page.keyboard.type(text[-1])
    expect(offers(page).first).to_have_accessible_name(best)


def is_latest(page, response):
    before = page.locator("textarea:focus").evaluate("e => e.value.slice(0, e.selectionEnd)")
    return before.endswith(response.request.post_data_json["text"])


def shows(page, text):
    expect(page.locator("textarea").first).to_have_value(text)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_typing_accepting_and_undoing(page):
    write(page, "We are expecting a b", "baby")
    expect(page.locator(".fw-ghost")).to_have_text("aby")
    press(page, "Tab")
    shows(page, "We are expecting a baby ")
    expect(page.locator("#saved")).to_have_text("3")  # "aby " for one key.
    press(page, "Control+z")
    shows(page, "We are expecting a b")
    expect(page.locator("#saved")).to_have_text("0")


@pytest.mark.parametrize(
    ("keys", "added"),
    [
        (["ArrowRight"], "baby "),
        (["ArrowDown", "Enter"], "delay "),
        (["ArrowDown", "ArrowDown", "ArrowUp", "Tab"], "delay "),
        (["Alt+Digit3"], "call "),
        (["ArrowDown", "3"], "call "),
        (["3"], "3"),
        (["Enter"], "\n"),
        (["Tab", ",", " ", "x"], "baby, x"),
        (["Tab", " ", "x"], "baby x"),
    ],
    ids=str,
)
def test_keys(page, keys, added):
    page.fill("#editor", "are expecting a")
    write(page, " ", "baby")
    press(page, *keys)
    shows(page, f"are expecting a {added}")


def test_the_mouse_and_bare_digits(page):
    page.check("#digits")
    page.fill("#editor", "are expecting a")
    write(page, " ", "baby")
    press(page, "2")
    write(page, "to lo", "London")
    offers(page).first.click()
    shows(page, "are expecting a delay to London ")
    expect(page.locator("#editor")).to_be_focused()


def test_keyboard_and_screen_reader_users_can_follow_and_leave(page):
    editor = page.get_by_role("combobox", name="Your text")
    write(page, "are expecting a ", "baby")
    expect(page.locator("[aria-live]")).to_contain_text("baby")
    press(page, "ArrowDown")
    expect(editor).to_have_attribute(
        "aria-activedescendant", offers(page).nth(1).get_attribute("id")
    )
    press(page, "Escape")
    expect(editor).to_have_attribute("aria-expanded", "false")
    press(page, "Tab", "Shift+Tab", "Tab")
    expect(editor).not_to_be_focused()
    shows(page, "are expecting a ")


@pytest.mark.parametrize("after", [" today", "today", ". Today"])
def test_editing_in_the_middle_keeps_what_follows(page, after):
    page.fill("#editor", f"😀 expecting a {after}")
    press(page, *["ArrowLeft"] * len(after))
    write(page, "del", "delay")
    expect(page.locator(".fw-ghost")).to_be_empty()
    press(page, "Tab")
    shows(page, f"😀 expecting a delay{' ' * after[0].isalpha()}{after}")


@pytest.mark.parametrize("between", [" ", "\n\n"], ids=["wrapped", "paragraph"])
def test_ghost_text_lies_where_typed_text_would(page, between):
    page.fill("#editor", "the baby sleeps and the balloon flies. " * 70 + between + "expecting a")
    write(page, " del", "delay")
    page.evaluate("""() => {
        editor.style.caretColor = "transparent";
        document.querySelector(".fw-ghost").style.opacity = 1;
    }""")
    box = page.locator(".fw-ghost").bounding_box()
    area = {**box, "x": box["x"] - 60, "width": 160, "y": box["y"] + 4, "height": box["height"] - 8}
    page.evaluate("document.querySelector('.fw-menu').style.opacity = 0")
    with_ghost = page.screenshot(clip=area)
    page.keyboard.type("ay")
    press(page, "Escape")
    assert page.screenshot(clip=area) == with_ghost


def test_a_late_reply_is_dropped(page):
    held = []
    page.route("**/api/suggest", lambda route: held.append(route), times=1)
    page.fill("#editor", "we flew to ")
    write(page, "del", "delay")
    with page.expect_request_finished():
        held[0].continue_()
    page.evaluate("new Promise((done) => setTimeout(done, 100))")
    expect(offers(page).first).to_have_accessible_name("delay")


def test_tab_ahead_of_the_reply_takes_the_new_word(page):
    write(page, "are expecting a ", "baby")
    held = []
    page.route("**/api/suggest", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/suggest"):
        press(page, "d")
    press(page, "Tab")
    shows(page, "are expecting a d")
    held[0].continue_()
    shows(page, "are expecting a delay ")


def compose(page, text):
    session = page.context.new_cdp_session(page)
    where = {"selectionStart": len(text), "selectionEnd": len(text)}
    session.send("Input.imeSetComposition", {"text": text, **where})


def test_an_input_method_is_left_alone_until_it_commits(page):
    write(page, "we flew to ", "London")
    compose(page, "bei")
    expect(offers(page)).to_have_count(0)
    page.keyboard.insert_text("北")
    expect(offers(page).first).to_have_accessible_name("京")
    press(page, "Tab")
    shows(page, "we flew to 北京")


def test_a_tap_completes_the_word_that_a_phone_is_composing(browser, server):
    with opened(browser, server.url, **PHONE) as page:
        page.fill("#editor", "we flew to ")
        compose(page, "lon")
        expect(page.locator(".fw-ghost")).to_have_text("don")
        offers(page).first.tap()
        shows(page, "we flew to London ")
        compose(page, "x")
        shows(page, "we flew to London x")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def switch_learning(page):
    with page.expect_response("**/api/personal"):
        page.get_by_role("switch", name="Learn my words").click()
    page.focus("#editor")


def test_only_what_is_typed_while_learning_is_learned_and_only_once(page, server):
    page.keyboard.type("Before. ")
    switch_learning(page)
    page.keyboard.type("Quokkaz")
    press(page, "Backspace")
    with page.expect_response("**/api/learn"):
        page.keyboard.type("s hop. ")
    press(page, "Backspace", "Backspace")
    page.keyboard.type(". Wombats")
    press(page, "Control+a", "Control+c", "End", "Enter", "Control+v")
    page.get_by_role("button", name="My words").click()
    expect(page.locator("#word-list li")).to_have_count(3)
    assert server.learned() == {"Quokkas": 1, "hop": 1, "Wombats": 1}

    page.get_by_role("button", name="Forget hop").click()
    expect(page.locator("#word-list li")).to_have_count(2)
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": b"numbat"}
    page.set_input_files("#import-files", file)
    expect(page.locator("#word-list")).to_contain_text("numbat")
    with page.expect_download() as export:
        page.click("#export")
    assert "numbat" in export.value.path().read_text()
    page.on("dialog", lambda dialog: dialog.accept())
    page.click("#forget-all")
    expect(page.locator("#words-summary")).to_have_text("Nothing is learned yet.")


def test_learning_outlasts_a_kill(browser, tmp_path):
    with serving(tmp_path) as server, opened(browser, server.url) as page:
        expect(page.locator("#learning")).not_to_be_checked()
        switch_learning(page)
        with page.expect_response("**/api/learn"):
            page.keyboard.type("We flew to Ouagadougou. ")
        server.process.kill()
        server.process.wait()
        page.keyboard.type("x")
        expect(page.locator("#toast")).to_contain_text("The server does not answer")
    with serving(tmp_path) as server, opened(browser, server.url) as page:
        expect(page.locator("#learning")).to_be_checked()
        write(page, "to oua", "Ouagadougou")


def test_training_on_a_dropped_file(page):
    page.evaluate(DROP, ["menu.txt", list("the café opens\n".encode("cp1252"))])
    expect(page.locator("#training-error")).to_contain_text("menu.txt, line 1")
    page.select_option("#encoding", "cp1252")
    page.click("#retry")
    expect(page.locator("#model")).to_have_value("menu")
    write(page, "the caf", "café")
    page.get_by_role("button", name="Train…").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "menu.fw"
    assert "café" in foreword.load(download.value.path()).vocabulary


def test_markup_stays_text(page):
    script, image = MARKUP.split()
    page.evaluate(DROP, [f"{image}.txt", list(MARKUP.encode("utf-16-le"))])
    expect(page.locator("#training-error")).to_contain_text("onerror=window.ran=1>.txt")
    press(page, "Escape")
    page.select_option("#model", "markup")
    page.check("#colouring")
    page.focus("#editor")
    write(page, "see ", script)
    expect(page.locator(".fw-ghost")).to_have_text(script)
    press(page, "Tab")
    expect(offers(page).first).to_have_accessible_name(image)
    press(page, "Tab")
    expect(page.locator("#reading")).to_contain_text(image)
    assert page.evaluate("window.ran") is None
    assert page.locator("body script, main img, dialog img, .fw-layer img").count() == 0


def test_colouring_by_surprisal(page):
    page.fill("#editor", "We are expecting\n\n😀 a zebra, a London")
    page.get_by_role("switch", name="Surprisal").check()
    marks = page.locator("mark")
    expect(marks).to_have_count(7)
    levels = marks.evaluate_all("all => all.map((m) => +m.style.getPropertyValue('--level'))")
    assert levels[2] < levels[6]
    expect(page.locator("#reading")).to_contain_text("“London”")

    # The textarea finds the same word under the mark.
    box = page.locator("mark.unknown").bounding_box()
    for x in (box["x"] + 5, box["x"] + box["width"] - 10):
        page.mouse.dblclick(x, box["y"] + box["height"] / 2)
        assert (
            page.evaluate("editor.value.slice(editor.selectionStart, editor.selectionEnd)")
            == "zebra"
        )
    expect(page.locator("#reading")).to_have_text("“zebra”: not in the model")


def test_the_script_serves_a_textarea_on_another_site(browser, server, other_site):
    folder, origin = other_site
    script = f'<script src="{server.url}/foreword.js"></script>'
    fields = "<textarea data-foreword rows=4 cols=60></textarea><textarea id=plain></textarea>"
    (folder / "index.html").write_text(f"<!doctype html>{script}<body>{fields}")
    with opened(browser, origin, ready="textarea") as page:
        page.focus("[data-foreword]")
        page.wait_for_selector("[role=combobox]")
        write(page, "we flew to lo", "London")
        press(page, "Tab")
        shows(page, "we flew to London ")
        page.focus("#plain")
        expect(page.get_by_role("combobox")).to_have_count(1)
        status = page.evaluate(f"fetch('{server.url}/api/personal').then((r) => r.status)")
        assert status == 403


def test_the_reference_sends_its_example(browser, server):
    with opened(browser, f"{server.url}/docs", ready="details") as page:
        page.get_by_role("button", name="Send").click()
        expect(page.locator("details[open] pre")).to_contain_text('"suggestions"')


def test_why_a_word_is_suggested(page):
    write(page, "We are expecting a ", "baby")
    press(page, "ArrowDown", "Alt+y")
    panel = page.get_by_role("dialog", name="Why “delay”?")
    expect(panel.get_by_role("radio", name="delay")).to_be_focused()
    expect(panel.get_by_role("listitem")).to_have_count(3)
    press(page, "ArrowLeft")
    steps = page.get_by_role("dialog", name="Why “baby”?").get_by_role("listitem")
    expected = foreword.explain(foreword.train(LINES, order=3), "expecting a", word="baby")
    expect(steps.last).to_contain_text("“baby” after “expecting a” has count 4 of 9")
    expect(steps).to_contain_text([step.equations[-1].arithmetic for step in expected.steps])
    expect(page.locator("#why-remark")).to_be_empty()
    press(page, "Escape")
    expect(offers(page).first).to_have_accessible_name("baby")
    press(page, "Tab")
    shows(page, "We are expecting a baby ")


def test_why_on_a_phone_keeps_markup_as_text(browser, server):
    with opened(browser, server.url, **PHONE) as page:
        page.get_by_label("Model", exact=True).select_option("markup")
        page.get_by_label("Your text").fill("see ")
        page.get_by_role("button", name="Why?").tap()
        panel = page.locator("#why")
        expect(panel.get_by_role("listitem").last).to_contain_text(MARKUP.split()[0])
        assert page.evaluate("window.ran") is None
        assert panel.evaluate("e => e.scrollWidth <= e.clientWidth")
