"""Who is asking: the person at this computer, a guest, or a site that has no business here."""

import ipaddress
import re
import socket
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from starlette.exceptions import HTTPException

from foreword.errors import ForewordError
from foreword.web.accounts import Account

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^\s/?#@*]+")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
_PORT = re.compile(r":\d*$")
_PROXY_HEADERS = frozenset({"forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-real-ip"})


class Caller(NamedTuple):
    is_owner: bool
    foreign_origin: str | None = None  # The allowed site that it calls from.


class Access:
    def __init__(
        self, address: str, origins: Iterable[str] = (), hosts: Iterable[str] = ()
    ) -> None:
        """`address` is the IP address listened on; `origins` and `hosts` are allowed guests."""
        self.is_local = ipaddress.ip_address(address).is_loopback
        self._origins = frozenset(map(_as_origin, origins))
        self._local_names = {"localhost", "127.0.0.1", "[::1]", address}
        self._other_names = {_PORT.sub("", name.lower()) for name in hosts}
        if not self.is_local:
            self._other_names.add(socket.gethostname().lower())

    def identify(self, headers: Mapping[str, str], account: Account, *, is_data: bool) -> Caller:
        """Raise 403 for a stranger. Any site may link to a page, but not to what `is_data`."""
        host = headers.get("host", "").lower()
        name = _PORT.sub("", host)
        is_here = self.is_local and name in self._local_names
        if not is_here and not self._answers_to(name):
            # Otherwise a site could point its own name at this address, and count as our origin.
            raise HTTPException(
                403, f"This server is not {name!r}. Use its address, or serve with --allow-host."
            )
        if is_here and account is Account.OTHER:
            raise HTTPException(
                403, "This server is another account's. Start your own, or serve it with --shared."
            )

        origin = headers.get("origin")
        if origin is None:
            if is_data and _comes_from_elsewhere(headers, host):
                raise HTTPException(403, "Another site may not link to or embed the API.")
        elif origin != f"http://{host}" and (is_here or origin != f"https://{host}"):
            if origin in self._origins or "*" in self._origins:
                return Caller(False, origin)
            raise HTTPException(
                403, f"Pages from {origin!r} may not use this server. Serve with --allow-origin."
            )
        return Caller(is_here and account is Account.OWN and _PROXY_HEADERS.isdisjoint(headers))

    def _answers_to(self, name: str) -> bool:
        if name in self._other_names or name in self._local_names:
            return True
        try:
            ipaddress.ip_address(name.strip("[]"))
        except ValueError:
            return False
        return not self.is_local


def _comes_from_elsewhere(headers: Mapping[str, str], host: str) -> bool:
    """Whether a browser sent this for another site, as it does for an image or a script."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    referer = headers.get("referer")
    return referer is not None and not referer.startswith((f"http://{host}/", f"https://{host}/"))


def _as_origin(text: str) -> str:
    """An origin as browsers write it.

    >>> _as_origin("https://Example.org:443/")
    'https://example.org'
    """
    origin = text.lower().removesuffix("/")
    if origin != "*" and not _ORIGIN.fullmatch(origin):
        raise ForewordError(
            f"{text!r} is not an origin. Give --allow-origin a scheme, a host and any port, "
            "such as http://localhost:3000, or * for every site."
        )
    return _DEFAULT_PORT.sub(r"\1\2", origin)
