"""The way round FastAPI for the one request that comes at every keystroke.

Its routing, dependencies and reply validation take about as long as the suggestions themselves.
The work stays on the event loop, since handing it to a thread would cost more still.
"""

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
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
            reply = Response(to_json(suggestions(shelf, request)), media_type="application/json")
        except ClientDisconnect:
            return None
        except (ForewordError, HTTPException, ValidationError) as error:
            reply = failure(error)
        return await reply(scope, receive, send)

    return answer
