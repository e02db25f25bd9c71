"""The outer layer of a model file: a JSON header and named arrays, all under checksums.

docs/model-file.md is the specification.
"""

import json
import mmap
import struct
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from zlib_ng.zlib_ng import crc32

from foreword.errors import ForewordError
from foreword.runtime.arrays import CACHE_LINE, Array
from foreword.runtime.progress import stage
from foreword.runtime.threads import in_parallel, pieces

MAGIC = b"\x89FWD\r\n\x1a\n"
VERSION = 1

# Magic, version, the header's length, the header's checksum.
_PREFIX = struct.Struct("<8sIII")
_TYPES = ("|u1", "<u4", "<i8", "<f4")
_WRITE_BYTES = 1 << 25


class DamageError(Exception):
    """A model file is not as the specification says. The message says how."""


def _padding(size: int) -> int:
    return -size % CACHE_LINE


def write_container(file: BinaryIO, header: dict[str, Any], arrays: dict[str, Array]) -> None:
    offset, entries = 0, {}
    for (name, array), checksum in zip(arrays.items(), _checksums(arrays), strict=True):
        entries[name] = {
            "type": array.dtype.str,
            "offset": offset,
            "length": len(array),
            "crc32": checksum,
        }
        offset += array.nbytes + _padding(array.nbytes)
    encoded = json.dumps({**header, "arrays": entries}).encode()
    encoded += b" " * _padding(_PREFIX.size + len(encoded))
    file.write(_PREFIX.pack(MAGIC, VERSION, len(encoded), crc32(encoded)) + encoded)
    with stage("Saving", offset) as advance:
        for array in arrays.values():
            for first, last in pieces(0, array.nbytes, _WRITE_BYTES):
                advance(file.write(array.view(np.uint8)[first:last].data))
            advance(file.write(bytes(_padding(array.nbytes))))


def map_file(path: Path) -> mmap.mmap:
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def read_container(data: bytes | mmap.mmap, name: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """The header, and read-only views of the arrays."""
    if len(data) < _PREFIX.size:
        raise DamageError("it is cut short")
    _, version, header_size, checksum = _PREFIX.unpack_from(data)
    if version != VERSION:
        raise ForewordError(
            f"{name} has format version {version}, and this Foreword reads version {VERSION}. "
            "Upgrade Foreword or, if the file is damaged, copy it again."
        )
    end = body = _PREFIX.size + header_size
    encoded = data[_PREFIX.size : body]
    if crc32(encoded) != checksum:
        raise DamageError(
            "it is cut short" if len(data) < body else "its header fails its checksum"
        )
    header = json.loads(encoded)
    entries, arrays = header.pop("arrays"), {}
    for key, entry in entries.items():
        if entry["type"] not in _TYPES or entry["length"] < 0 or body + entry["offset"] != end:
            raise DamageError(f"its array {key!r} is wrongly described")
        size = entry["length"] * np.dtype(entry["type"]).itemsize
        if end % CACHE_LINE or end + size + _padding(size) > len(data):
            raise DamageError("it is cut short")
        arrays[key] = np.frombuffer(data, entry["type"], entry["length"], end)
        end += size + _padding(size)
    if end != len(data):
        raise DamageError("it has bytes after its last array")
    for key, checksum in zip(arrays, _checksums(arrays), strict=True):
        if checksum != entries[key]["crc32"]:
            raise DamageError(f"its array {key!r} fails its checksum")
    return header, arrays


def _checksums(arrays: dict[str, Array]) -> list[int]:
    return list(in_parallel(lambda array: crc32(array.view(np.uint8).data), arrays.values()))
