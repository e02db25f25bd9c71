"""The editor, the API's reference, and the script for other pages."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

STATIC = Path(__file__).parents[1] / "static"
_FILES = {"/": "index.html", "/docs": "docs.html", "/foreword.js": "foreword.js"}


def add_to(app: FastAPI) -> None:
    # Windows' registry may call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    for path in _FILES:
        app.add_route(path, _page, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=STATIC))


async def _page(request: Request) -> FileResponse:
    return FileResponse(STATIC / _FILES[request.scope["path"]])
