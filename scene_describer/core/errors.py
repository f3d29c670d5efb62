"""The error that users are meant to read."""

from importlib.util import find_spec
from types import UnionType


class InputError(ValueError):
    """A file, image, message or setting cannot be used. The message is one line and names the cause."""


def check_type(what: str, value: object, kind: type | UnionType, expected: str) -> None:
    """For arguments of the public API, whose wrong type would otherwise fail far from its cause."""
    if not isinstance(value, kind):
        raise InputError(f"{what} must be {expected}, not {type(value).__name__}")


def require_extra(extra: str, module: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f"{module} is not installed; run `pip install '.[{extra}]'` in this package's folder"
        )
