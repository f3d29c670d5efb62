"""The error that users are meant to read."""

from types import UnionType


class InputError(ValueError):
    """A file, image, message or setting cannot be used. The message is one line and names the cause."""


def check_type(what: str, value: object, kind: type | UnionType, expected: str) -> None:
    """For arguments of the public API, whose wrong type would otherwise fail far from its cause."""
    if not isinstance(value, kind):
        raise InputError(f"{what} must be {expected}, not {type(value).__name__}")
