"""What every request passes first: who may ask, how much they may send, and the reply's headers."""

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foreword.web.access import Access
from foreword.web.accounts import Account
from foreword.web.failures import failure

MEGABYTE = 1_000_000
BODY_LIMIT = MEGABYTE
UPLOAD_LIMITS = {"/api/models": 200 * MEGABYTE, "/api/personal/import": 20 * MEGABYTE}

_DATA_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_PAGE_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
    (b"vary", b"Origin"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
    (
        b"content-security-policy",
        b"default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        b"require-trusted-types-for 'script'",
    ),
]
_PREFLIGHT = {
    "access-control-allow-methods": "GET, POST",
    "access-control-allow-headers": "Content-Type",
    "access-control-allow-private-network": "true",
    "access-control-max-age": "600",
}


class Guard:
    """Sends the owner's requests to one app, and guests' to another that holds nothing personal."""

    def __init__(self, access: Access, guests: ASGIApp, owner: ASGIApp | None) -> None:
        self._access = access
        self._guests = guests
        self._owner = owner

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = {name.decode(): value.decode("latin-1") for name, value in scope["headers"]}
        is_data = scope["path"].startswith("/api/")
        added = _DATA_HEADERS if is_data else _PAGE_HEADERS
        app, limit = self._guests, BODY_LIMIT
        try:
            account = scope.get("state", {}).get("account", Account.UNKNOWN)
            caller = self._access.identify(headers, account, is_data=is_data)
            if caller.foreign_origin:
                origin = caller.foreign_origin.encode("latin-1")
                added = [*added, (b"access-control-allow-origin", origin)]
                if scope["method"] == "OPTIONS":
                    app = Response(status_code=204, headers=_PREFLIGHT)
            elif caller.is_owner and self._owner:
                app, limit = self._owner, UPLOAD_LIMITS.get(scope["path"], BODY_LIMIT)
            if int(headers.get("content-length", 0)) > limit:
                raise _too_large(limit)
        except HTTPException as refusal:
            app = failure(refusal)

        if scope["path"] not in UPLOAD_LIMITS and headers.get("content-type") != "application/json":
            # `curl -d` calls JSON a form, and `fetch` calls it text.
            scope["headers"] = [(b"content-type", b"application/json"), *scope["headers"]]

        received = 0

        async def receive_within_limit() -> Message:  # A chunked body declares no length.
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *added]
            await send(message)

        await app(scope, receive_within_limit, send_with_headers)


def _too_large(limit: int) -> HTTPException:
    remedy = "Send less at a time" + (", or use the command line" if limit > BODY_LIMIT else "")
    return HTTPException(413, f"The request is over {limit // MEGABYTE} MB. {remedy}.")
