"""Training on uploaded files: one job at a time, off the event loop, watched and stoppable."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.exceptions import HTTPException
from starlette.types import Receive

from foreword.models.training import train
from foreword.runtime.progress import Advance, watching
from foreword.web.schemas import ModelInfo, Progress, TrainingFiles
from foreword.web.shelf import Shelf
from foreword.web.uploads import Uploads

MOST_MODELS = 10
_IDLE = Progress(stage=None, fraction=None)


class _Stopped(BaseException):
    """Like Ctrl-C, it must pass the engine's handlers."""


class Trainer:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._is_stopping = False
        self.progress = _IDLE

    def stop(self) -> None:
        """End the job in hand at its next step."""
        self._is_stopping = True

    async def train(self, form: TrainingFiles, receive: Receive) -> ModelInfo:
        """Add a model to the shelf, unless the client hangs up first."""
        if self.progress.stage:
            raise HTTPException(409, "Another model is being trained. Try again when it is done.")
        if sum(entry.info.uploaded for entry in self._shelf) >= MOST_MODELS:
            raise HTTPException(409, f"{MOST_MODELS} models were trained here. Remove one first.")
        self._is_stopping = False
        self.progress = Progress(stage="Starting", fraction=None)
        watcher = asyncio.create_task(self._stop_on_disconnect(receive))
        try:
            return await asyncio.to_thread(self._run, form)
        finally:
            watcher.cancel()
            self.progress = _IDLE

    async def _stop_on_disconnect(self, receive: Receive) -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        self.stop()

    def _run(self, form: TrainingFiles) -> ModelInfo:
        uploads = Uploads(form.files)

        @contextmanager
        def stage(label: str, total: int | None) -> Iterator[Advance]:
            label, done = uploads.with_names(label), 0

            def advance(steps: int) -> None:
                nonlocal done
                if self._is_stopping:
                    raise _Stopped
                done += steps
                self.progress = Progress(stage=label, fraction=done / total if total else None)

            advance(0)
            yield advance

        try:
            with uploads.on_disk() as paths, watching(stage):
                model = train(paths, form.order, lines=form.lines, encoding=form.encoding)
            with stage("Finishing", None):
                return self._shelf.add(uploads.names[0], model, uploaded=True).info
        except _Stopped:
            raise HTTPException(503, "Training was stopped.") from None
        except MemoryError:
            raise HTTPException(507, "Out of memory. Use less text or less context.") from None
