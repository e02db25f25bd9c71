"""The way round FastAPI for the one request that comes at every keystroke.

Its routing, dependencies and reply validation take about as long as the suggestions themselves.
The work stays on the event loop, since handing it to a thread would cost more still.
"""

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Receive, Scope, Send

from foreword.errors import ForewordError
from foreword.web.failures import failure
from foreword.web.routes.queries import suggestions
from foreword.web.schemas import SuggestRequest
from foreword.web.shelf import Shelf


def with_shortcut(app: ASGIApp, shelf: Shelf) -> ASGIApp:
    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] != "/api/suggest" or scope["method"] != "POST":
            return await app(scope, receive, send)
        try:
            request = SuggestRequest.model_validate_json(await Request(scope, receive).body())
            body = to_json(suggestions(shelf, request))
        except ClientDisconnect:
            return None
        except (ForewordError, HTTPException, ValidationError) as error:
            return await failure(error)(scope, receive, send)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        return await send({"type": "http.response.body", "body": body})

    return answer
