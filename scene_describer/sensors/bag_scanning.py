"""Reads a bag's file from its start, without an index, as far as its records are whole.

Each scanner yields the topic, type, nanoseconds and bytes of every message, and tells `lost` what it skips.
"""

import bz2
import sqlite3
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import lz4.frame

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Record = tuple[str, str, int, bytes]
Lost = Callable[[str], None]

MAX_RECORD_BYTES = 512 << 20  # Recorders close a chunk at about a megabyte, or after one larger message.
_MCAP_MAGIC, _ROS1_MAGIC = b"\x89MCAP0\r\n", b"#ROSBAG V2.0\n"
_MCAP_FOOTER, _MCAP_SCHEMA, _MCAP_CHANNEL, _MCAP_MESSAGE, _MCAP_CHUNK = range(2, 7)
_ROS1_MESSAGE, _ROS1_CHUNK, _ROS1_CONNECTION = b"\x02", b"\x05", b"\x07"
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"zstd": zstd.ZstdDecompressor,
    b"lz4": lz4.frame.LZ4FrameDecompressor,
    b"bz2": bz2.BZ2Decompressor,
}
_MALFORMED = (struct.error, LookupError, ValueError, OSError, RuntimeError, zstd.ZstdError)
_MAX_BAD_ROWS = 400  # In a row. The steps between them grow, to cross damage of up to 5,000 messages.


def decompress(method: bytes, data: bytes) -> bytes:
    """As much as there is, even of a stream that is cut short."""
    return data if method in (b"", b"none") else _DECOMPRESSORS[method]().decompress(data, MAX_RECORD_BYTES)


def scan_mcap(path: Path, lost: Lost) -> Iterator[Record]:
    kinds: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}

    def messages(stream: BinaryIO, in_chunk: bool) -> Iterator[Record]:
        while len(head := stream.read(9)) == 9:
            operation, size = struct.unpack("<BQ", head)
            if operation == _MCAP_FOOTER or (operation == 0 and not in_chunk):  # Zeros were never written.
                break
            body = BytesIO(content := _read(stream, size))
            try:
                if operation == _MCAP_CHUNK and not in_chunk:
                    body.seek(28)
                    method, packed = _sized(body), body.read()[8:]
                    yield from messages(BytesIO(decompress(method, packed)), True)
                elif len(content) < size or operation == 0:
                    raise ValueError("cut short")
                elif operation == _MCAP_SCHEMA:
                    (number,) = struct.unpack("<H", body.read(2))
                    kinds[number] = _sized(body).decode()
                elif operation == _MCAP_CHANNEL:
                    number, schema = struct.unpack("<HH", body.read(4))
                    channels[number] = _sized(body).decode(), kinds.get(schema, "")
                elif operation == _MCAP_MESSAGE:
                    number, _, time, _ = struct.unpack("<HIQQ", body.read(22))
                    yield *channels[number], time, body.read()
            except _MALFORMED:
                if in_chunk:
                    raise
                lost("a block of messages is cut short or damaged")

    with path.open("rb") as file:
        if file.read(len(_MCAP_MAGIC)) == _MCAP_MAGIC:
            yield from messages(file, False)


def scan_ros1(path: Path, lost: Lost) -> Iterator[Record]:
    connections: dict[bytes, tuple[str, str]] = {}

    def messages(stream: BinaryIO, in_chunk: bool) -> Iterator[Record]:
        while header := _ros1_fields(_sized(stream)) if _has_more(stream) else None:
            (size,) = struct.unpack("<I", stream.read(4))
            if header[b"op"] == _ROS1_CHUNK and not in_chunk:
                try:  # The size of the chunk that was being written is still zero.
                    packed = _read(stream, size or MAX_RECORD_BYTES)
                    yield from messages(BytesIO(decompress(header[b"compression"], packed)), True)
                except _MALFORMED:
                    lost("a block of messages is cut short or damaged")
            elif len(data := _read(stream, size)) < size:
                raise ValueError("cut short")
            elif header[b"op"] == _ROS1_CONNECTION:
                kind = _ros1_fields(data)[b"type"].decode().replace("/", "/msg/")
                connections[header[b"conn"]] = header[b"topic"].decode(), kind
            elif header[b"op"] == _ROS1_MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield *connections[header[b"conn"]], seconds * 10**9 + nanoseconds, data

    with path.open("rb") as file:
        try:
            if file.read(len(_ROS1_MAGIC)) == _ROS1_MAGIC:
                yield from messages(file, False)
        except _MALFORMED:
            lost("its last record is cut short or damaged")


def scan_sqlite(path: Path, lost: Lost) -> Iterator[Record]:
    # Only a database that is not taken as immutable shows what its write-ahead log still holds.
    access = "mode=ro" if has_write_ahead_log(path) else "immutable=1"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{access}", uri=True)) as database:
        database.execute("PRAGMA writable_schema=ON")  # Lets a file be shorter than its header says.
        topics = {row[0]: row[1:] for row in database.execute("SELECT id, name, type FROM topics")}
        number = bad = 0
        while bad < _MAX_BAD_ROWS:
            try:
                query = "SELECT id, topic_id, timestamp, data FROM messages WHERE id > ? ORDER BY id LIMIT 1"
                if (row := database.execute(query, (number,)).fetchone()) is None:
                    return
            except sqlite3.DatabaseError:
                lost("some of its messages are cut off or damaged")
                number, bad = number + 1 + bad // 16, bad + 1
                continue
            number, bad = max(number + 1, row[0]), 0
            if row[1] in topics and isinstance(row[2], int) and isinstance(row[3], bytes):
                yield str(topics[row[1]][0]), str(topics[row[1]][1]), row[2], row[3]


def has_write_ahead_log(path: Path) -> bool:
    log = path.with_name(f"{path.name}-wal")
    return log.exists() and log.stat().st_size > 0


def _read(stream: BinaryIO, size: int) -> bytes:
    """Never sets more memory aside than the stream has left."""
    start = stream.tell()
    left = stream.seek(0, 2) - start
    stream.seek(start)
    return stream.read(min(size, left, MAX_RECORD_BYTES))


def _has_more(stream: BinaryIO) -> bool:
    more = bool(stream.read(1))
    stream.seek(-more, 1)
    return more


def _sized(stream: BinaryIO) -> bytes:
    return _read(stream, struct.unpack("<I", stream.read(4))[0])


def _ros1_fields(block: bytes) -> dict[bytes, bytes]:
    stream, fields = BytesIO(block), {}
    while _has_more(stream):
        name, value = _sized(stream).split(b"=", 1)
        fields[name] = value
    return fields
