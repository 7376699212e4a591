"""Rewrites a snapshot's contents, to make files that this build of the program would not."""

import ctypes
import struct
from pathlib import Path

from program import REVISION

ZSTD = ctypes.CDLL("libzstd.so.1")
XXHASH = ctypes.CDLL("libxxhash.so.0")
XXHASH.XXH3_64bits.restype = ctypes.c_uint64
HEAD_BYTES = 12
TAIL_BYTES = 24


def convert(function: str, source: bytes, room: int, *level: int) -> bytes:
    result = ctypes.create_string_buffer(room)
    size = ctypes.c_size_t
    length = getattr(ZSTD, function)(result, size(room), source, size(len(source)), *level)
    assert length >= 0, function
    return result.raw[:length]


def replace_in(file: Path, old: bytes, new: bytes) -> None:
    """Replaces the one place where the unpacked contents have these bytes."""
    whole = file.read_bytes()
    (length,) = struct.unpack("<Q", whole[-TAIL_BYTES:][:8])
    contents = convert("ZSTD_decompress", whole[HEAD_BYTES:-TAIL_BYTES], length)
    assert contents.count(old) == 1, old
    contents = contents.replace(old, new)
    packed = convert("ZSTD_compress", contents, 2 * len(contents) + 100, 1)
    checked = whole[:HEAD_BYTES] + packed + struct.pack("<Q", len(contents))
    checksum = XXHASH.XXH3_64bits(checked, ctypes.c_size_t(len(checked)))
    file.write_bytes(checked + struct.pack("<Q", checksum) + whole[-8:])


def set_revision(file: Path, revision: int) -> None:
    """Has it say that this revision of the rules ran it from tick 0."""
    replace_in(file, struct.pack("<QII", 1, 0, REVISION), struct.pack("<QII", 1, 0, revision))
