"""Tells whether a cached file is still what was written. A power cut or a worn card can change it."""

import zlib
from contextlib import suppress
from pathlib import Path


def record_checksum(path: Path) -> None:
    with suppress(OSError):  # The file then merely counts as damaged.
        _checksum_file(path).write_text(_checksum(path), encoding="ascii")


def is_intact(path: Path) -> bool:
    try:
        return _checksum_file(path).read_bytes() == _checksum(path).encode()
    except OSError:
        return False


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


def _checksum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.crc32")
