"""Taking a port, and serving on it until stopped."""

import asyncio
import errno
import gc
import os
import socket
import threading
import webbrowser
from collections.abc import Callable

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from foreword.errors import ForewordError
from foreword.web.accounts import Account, account_at, can_tell
from foreword.web.app import Site


def listen(host: str, port: int) -> socket.socket:
    try:
        # Browsers try IPv4 for a name such as localhost, whatever else it stands for.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        return socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError) as error:
        raise ForewordError(
            f"There is no host {host!r}. Give --host an address of this computer."
        ) from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ForewordError(
                f"Port {port} is in use. Stop the program that has it, or choose another with "
                "--port; 0 takes any free one."
            ) from error
        raise ForewordError(
            f"Cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}. Choose "
            "another --host or --port."
        ) from error


def url_of(listener: socket.socket) -> str:
    """Where a browser on this computer finds it."""
    address, port = listener.getsockname()[:2]
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    return f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"


def open_in_browser(url: str) -> None:
    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def serve(site: Site, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    checks_accounts = site.is_personal and can_tell(listener)

    class Connection(HttpToolsProtocol):
        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            account = Account.UNKNOWN if checks_accounts else Account.OWN
            if checks_accounts and self.client and self.server:
                account = account_at(listener.family, self.client, self.server)
            self.app_state = {"account": account}  # Each request gets it as scope["state"].

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            # Collections then never walk the libraries' objects, and can be short and frequent.
            gc.freeze()
            gc.set_threshold(5000)
            on_ready()

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            site.stop_training()
            await super().shutdown(sockets)
            site.close()

    config = uvicorn.Config(
        site.app,
        http=Connection,
        log_level="error",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=60,  # A pause in typing keeps its connection.
        timeout_graceful_shutdown=10,
    )
    Server(config).run([listener])
