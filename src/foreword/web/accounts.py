"""Which account on this computer made a connection. Linux tells; see sock_diag(7)."""

import enum
import os
import socket
import struct
import sys
from typing import Any

# nlmsghdr, then inet_diag_req_v2 around the socket's ports and addresses.
_QUESTION = struct.Struct("=IHH8x BB2xI 36s Iq")
# nlmsghdr's type, then inet_diag_msg's ports, uid and inode.
_ANSWER = struct.Struct("=4xH10x 4x4s56x II")
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _REQUEST = 4, 20, 1
_ANY_STATE, _ANY_INTERFACE, _NO_COOKIE = 0xFFFFFFFF, 0, -1
_ROOT = 0


class Account(enum.Enum):
    OWN = enum.auto()  # Or root, which can read every file anyway.
    OTHER = enum.auto()
    UNKNOWN = enum.auto()  # It has hung up, or came from outside this system.


def can_tell(listener: socket.socket) -> bool:
    """Whether this system names the owners of sockets, as tried on one of our own."""
    nowhere = ("::" if listener.family == socket.AF_INET6 else "0.0.0.0", 0)
    return account_at(listener.family, listener.getsockname(), nowhere) is Account.OWN


def account_at(family: int, address: tuple[Any, ...], peer: tuple[Any, ...]) -> Account:
    """Whose TCP socket is at `address` and connected to `peer`."""
    if sys.platform != "linux":
        return Account.UNKNOWN
    ports = struct.pack("!HH", address[1], peer[1])
    hosts = b"".join(socket.inet_pton(family, end[0]).ljust(16, b"\0") for end in (address, peer))
    header = _QUESTION.size, _SOCK_DIAG_BY_FAMILY, _REQUEST
    search = family, socket.IPPROTO_TCP, _ANY_STATE, ports + hosts, _ANY_INTERFACE, _NO_COOKIE
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(_QUESTION.pack(*header, *search))
            kind, found, user, inode = _ANSWER.unpack_from(kernel.recv(4096, socket.MSG_DONTWAIT))
    except (OSError, struct.error):
        return Account.UNKNOWN
    # In place of a connection that is gone, the answer may be a listener on its port. A socket
    # that was closed has no inode, and may pass for root's.
    if kind != _SOCK_DIAG_BY_FAMILY or found != ports or not inode:
        return Account.UNKNOWN
    return Account.OWN if user in (os.geteuid(), _ROOT) else Account.OTHER
