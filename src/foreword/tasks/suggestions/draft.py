"""`Draft`: the state of someone typing lines with suggestions, apart from any screen."""

import re

from foreword.tasks.suggestions.cursor import TAIL
from foreword.tasks.suggestions.suggester import Offer, Suggester
from foreword.tasks.suggestions.writing import needs_space, space_between

_WORD_END = re.compile(r"^\S+")


class Draft:
    def __init__(self, suggester: Suggester, k: int) -> None:
        self._suggester, self._k = suggester, k
        self._earlier = ""  # Finished lines, which models of wrapped text take as context.
        self._before = ""
        self._space_at = -1  # The cursor's place after a space that an offer brought with it.
        self._withheld = ""  # The line as it last stood after a paste, or with learning off.
        self.offers: list[Offer] = []
        self.selected = 0
        self.keys_saved = 0

    def move_to(self, before: str) -> None:
        """Say what now stands before the cursor."""
        self._before, self.selected = before, 0
        self.offers = self._suggester.suggest(self._earlier + before[-TAIL:], self._k)

    def select(self, step: int) -> None:
        self.selected = (self.selected + step) % max(len(self.offers), 1)

    @property
    def ghost(self) -> str:
        """What the selected offer would add, if it keeps the letters typed."""
        if not self.offers:
            return ""
        offer = self.offers[self.selected]
        typed = self._before[len(self._before) - offer.replace :]
        keeps_letters = offer.word[: offer.replace].lower() == typed.lower()
        return offer.word[offer.replace :] if keeps_letters else ""

    def accept(self, index: int, after: str) -> tuple[str, str]:
        """The text before and after the cursor once an offer is taken."""
        offer = self.offers[index]
        before = self._before[: len(self._before) - offer.replace] + offer.word
        if not needs_space(after[:1]):
            before += space_between(offer.word, offer.word[-1])
            after = after.removeprefix(" ")
        self.keys_saved += max(len(before) - len(self._before) - 1, 0)
        self._space_at = len(before)
        return before, after

    def punctuate(self, mark: str) -> str:
        """The text before the cursor with a mark, which goes before the space an offer added."""
        before, space_at, self._space_at = self._before, self._space_at, -1
        if space_at == len(before) and before.endswith(" "):
            return f"{before[:-1]}{mark} "
        return before + mark

    def withhold(self, line: str) -> None:
        """Keep the line so far from being learned."""
        self._withheld = line

    def finish(self, line: str) -> None:
        """End a line, and learn what was not withheld if learning is on."""
        withheld, self._withheld = self._withheld, ""
        self._earlier, self._space_at = f"{self._earlier}{line}\n"[-TAIL:], -1
        store = self._suggester.personal
        # After an edit to what was withheld, there is no telling which words are new.
        if store and store.enabled and line.startswith(withheld):
            rest = line[len(withheld) :]
            store.learn(_WORD_END.sub("", rest) if withheld[-1:].strip() else rest)
