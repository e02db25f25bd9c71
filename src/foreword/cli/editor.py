"""The screen and the keys of `foreword type`."""

import re
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.auto_suggest import Suggestion
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import DummyHistory
from prompt_toolkit.input import Input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.output import Output
from prompt_toolkit.styles import Style
from prompt_toolkit.utils import get_cwidth

from foreword.cli.output import counted
from foreword.errors import ForewordError
from foreword.tasks.suggestions.draft import Draft
from foreword.tasks.suggestions.personal.store import PersonalStore

_BAR = 10
_KEYS = "Tab take  ↑↓ choose  Alt+number pick  Ctrl-D quit"
_STYLE = Style.from_dict(
    {
        "bottom-toolbar": "noreverse",
        "selected": "bold reverse",
        "bar": "ansicyan",
        "quiet": "ansibrightblack",
        "auto-suggestion": "ansibrightblack",
        "on": "ansigreen bold",
        "fault": "ansired",
    }
)


class Editor:
    def __init__(
        self, draft: Draft, store: PersonalStore, rows: int, keys: Input, screen: Output
    ) -> None:
        self._draft, self._store, self._rows = draft, store, rows
        self._fault, self._is_learning = "", store.enabled
        self._session: PromptSession[str] = PromptSession(
            "› ",
            history=DummyHistory(),
            key_bindings=self._bindings(),
            bottom_toolbar=self._toolbar,
            style=_STYLE,
            input=keys,
            output=screen,
        )
        self._buffer = self._session.default_buffer
        self._buffer.on_text_changed += self._refresh
        self._buffer.on_cursor_position_changed += self._refresh

    def lines(self) -> Iterator[str]:
        """Each line as it is finished, until Ctrl-D."""
        while True:
            try:
                line = self._session.prompt(pre_run=lambda: self._refresh(self._buffer))
            except EOFError:
                return
            yield line
            self._attempt(lambda line=line: self._draft.finish(line))  # type: ignore[misc]

    def _attempt(self, action: Callable[[], None]) -> None:
        """A fault of the store is shown, and costs the user none of their text."""
        try:
            action()
        except ForewordError as error:
            self._fault = str(error)

    def _refresh(self, buffer: Buffer) -> None:
        self._draft.offers = []
        self._attempt(lambda: self._draft.move_to(buffer.document.text_before_cursor))
        was_learning = self._is_learning
        self._attempt(self._read_switch)
        if not (was_learning and self._is_learning):
            self._draft.withhold(buffer.text)
        self._show_ghost()

    def _read_switch(self) -> None:
        self._is_learning = self._store.enabled

    def _flip_switch(self) -> None:
        self._store.enabled = not self._store.enabled

    def _show_ghost(self) -> None:
        self._buffer.suggestion = Suggestion(self._draft.ghost)

    def _write(self, before: str, after: str) -> None:
        self._buffer.document = Document(before + after, len(before))
        self._refresh(self._buffer)

    def _bindings(self) -> KeyBindings:
        keys, draft = KeyBindings(), self._draft

        def accept(event: KeyPressEvent) -> None:
            index = int(event.data) - 1 if event.data.isdigit() else draft.selected
            if index < len(draft.offers):
                self._write(*draft.accept(index, self._buffer.document.text_after_cursor))

        def select(event: KeyPressEvent) -> None:
            draft.select(1 if event.key_sequence[0].key == "down" else -1)
            self._show_ghost()

        def punctuate(event: KeyPressEvent) -> None:
            self._write(draft.punctuate(event.data), self._buffer.document.text_after_cursor)

        def switch(event: KeyPressEvent) -> None:
            self._attempt(self._flip_switch)
            self._refresh(self._buffer)

        def paste(event: KeyPressEvent) -> None:  # Pasted text may be someone else's.
            self._buffer.insert_text(re.sub("\r\n?", "\n", event.data))
            draft.withhold(self._buffer.text)

        keys.add(Keys.BracketedPaste)(paste)
        keys.add("tab")(accept)
        for digit in "123456789":
            keys.add("escape", digit)(accept)
        for arrow in ("up", "down"):
            keys.add(arrow)(select)
        for mark in ".,;:!?":
            keys.add(mark)(punctuate)
        keys.add("f2")(switch)
        return keys

    def _toolbar(self) -> StyleAndTextTuples:
        draft = self._draft
        width = max((get_cwidth(offer.word) for offer in draft.offers), default=0)
        parts: StyleAndTextTuples = []
        for index, offer in enumerate(draft.offers):
            share = offer.probability / (draft.offers[0].probability or 1.0)
            padding = " " * (width - get_cwidth(offer.word))
            kind = offer.kind if offer.kind in ("correction", "phrase") else ""
            parts += [
                ("class:quiet", f" {index + 1} "),
                ("class:selected" * (index == draft.selected), f" {offer.word}{padding} "),
                ("class:bar", f" {'━' * max(round(share * _BAR), 1):<{_BAR}}"),
                ("class:quiet", f"  {kind}\n"),
            ]
        return [
            *parts,
            ("", "\n" * (self._rows - len(draft.offers))),
            ("class:quiet", f" {_KEYS}\n F2 "),
            ("class:on", "Learning is on") if self._is_learning else ("", "Learning is off"),
            ("class:quiet", f"  {counted(draft.keys_saved, 'keystroke')} saved"),
            ("class:fault", f"\n {self._fault}" if self._fault else ""),
        ]
