"""The models that a server offers, by name."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from starlette.exceptions import HTTPException

from foreword.models.ngram import Model
from foreword.tasks.suggestions.suggester import Suggester
from foreword.web.schemas import ModelInfo
from foreword.web.warming import warm_queries

_SUFFIXES = re.compile(r"(\.(fw|arpa|lm|txt|md|gz|bz2|xz|zst))+$", re.IGNORECASE)
_UNFIT_FOR_URL = re.compile(r"[^\w .,()+-]")


class Entry(NamedTuple):
    model: Model
    suggester: Suggester
    info: ModelInfo


class Shelf:
    def __init__(self, make_suggester: Callable[[Model], Suggester]) -> None:
        self._make_suggester = make_suggester
        self._entries: dict[str, Entry] = {}

    def __iter__(self) -> Iterator[Entry]:
        return iter(list(self._entries.values()))

    def add(self, file_name: str, model: Model, *, uploaded: bool = False) -> Entry:
        """Offer a model under a name made from a file's, once it is ready to answer at speed."""
        suggester = self._make_suggester(model)
        warm_queries(suggester)

        stem = _UNFIT_FOR_URL.sub("_", _SUFFIXES.sub("", file_name))[:60].strip(" .") or "model"
        names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        name = next(name for name in names if name not in self._entries)
        info = ModelInfo.model_validate({**model.info(), "name": name, "uploaded": uploaded})
        self._entries[name] = Entry(model, suggester, info)
        return self._entries[name]

    def get(self, name: str | None) -> Entry:
        if name is None:
            return next(iter(self))
        if name not in self._entries:
            raise HTTPException(404, f"There is no model {name!r:.80}. /api/models lists them.")
        return self._entries[name]

    def uploaded(self, name: str) -> Entry:
        entry = self.get(name)
        if not entry.info.uploaded:
            raise HTTPException(403, f"{name!r} was not trained here; use the file given to -m.")
        return entry

    def remove(self, name: str) -> None:
        del self._entries[self.uploaded(name).info.name]
