"""The one way in which users' text files are read, and their errors attributed."""

import gzip
import json
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from os import PathLike
from pathlib import Path
from typing import IO, Any

from scene_describer.core.errors import InputError, check_type

MAX_LINE_LENGTH = 4 << 20


@contextmanager
def errors_prefixed_with(culprit: object) -> Iterator[None]:
    """Turns a failure to read into an InputError that starts with the file, line or topic at fault."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{culprit}: {error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{culprit}: not UTF-8 text; save it as UTF-8") from None
    except (EOFError, zlib.error) as error:
        raise InputError(f"{culprit}: the archive is damaged: {error}") from None
    except OSError as error:
        raise InputError(f"{culprit}: {error.strerror or error}") from None


@contextmanager
def checking_fields(expected: str = "") -> Iterator[None]:
    """Turns a record's missing key, or its value of the wrong form, into an InputError."""
    try:
        yield
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"the key {error} is missing" + (expected and f"; {expected}")) from None
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"a value has the wrong form: {expected or str(error)[:100]}") from None


def user_path(what: str, name: str | PathLike[str]) -> Path:
    check_type(what, name, str | PathLike, "a path")
    return Path(name).expanduser()


def printable_name(name: str) -> str:
    """A file's name as text that can be written out, even if its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def read_bytes(path: Path, max_bytes: int) -> bytes:
    if path.stat().st_size > max_bytes:
        raise InputError(f"the file is over the limit of {max_bytes:,} bytes")
    return path.read_bytes()


def read_text(path: Path, max_bytes: int) -> str:
    return TextIOWrapper(BytesIO(read_bytes(path, max_bytes)), encoding="utf-8-sig").read()


def open_text(path: Path) -> IO[str]:
    """Unpacked, if its name ends in .gz."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding="utf-8-sig")


def json_lines(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each object of a JSON Lines file (or its .gz), after the file and line for use in messages."""
    with errors_prefixed_with(path), open_text(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
            if line.strip():
                yield f"{path}: line {number}", _json_object(line, number)


def _json_object(line: str, number: int) -> dict[str, Any]:
    if len(line) > MAX_LINE_LENGTH:
        raise InputError(f"line {number} is over the limit of {MAX_LINE_LENGTH:,} characters")
    try:
        record = json.loads(line, parse_constant=_refuse_constant)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise InputError(f"line {number} is not one JSON object: {line.strip()[:60]!r}")
    return record


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")
