"""A file of named arrays, with its format version."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError

FORMAT_VERSION = "1"


def save_arrays(arrays: dict[str, Array], path: Path, version: str = FORMAT_VERSION, **metadata: str) -> None:
    partial = path.with_suffix(".partial")
    save_file(arrays, partial, metadata | {"version": version})
    partial.chmod(0o644)
    partial.replace(path)


def load_arrays(
    path: Path, versions: Sequence[str] = (FORMAT_VERSION,)
) -> tuple[dict[str, Any], dict[str, str]]:
    """The arrays and the metadata; InputError if the file is missing, damaged or of another version."""
    if not path.is_file():
        raise InputError(f"{path.parent} has no {path.name}; `train vision --output` makes such a folder")
    try:
        with safe_open(path, "np") as file:
            arrays, metadata = {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if metadata.get("version") not in versions:
        known = " and ".join(versions)
        raise InputError(f"{path} has format version {metadata.get('version')}; this release reads {known}")
    return arrays, metadata


def arrays_of(value: Any, prefix: str = "") -> Iterator[tuple[str, Array]]:
    """The arrays in nested dataclasses, by dotted name."""
    for field in fields(value):
        part = getattr(value, field.name)
        if is_dataclass(part):
            yield from arrays_of(part, f"{prefix}{field.name}.")
        elif isinstance(part, np.ndarray):
            yield prefix + field.name, np.ascontiguousarray(part, None if part.dtype == bool else np.float32)


def assembled(kind: Any, parts: dict[str, Any], prefix: str = "") -> Any:
    """The reverse of `arrays_of`."""
    return kind(
        *(
            assembled(field.type, parts, f"{prefix}{field.name}.")
            if is_dataclass(field.type)
            else parts[prefix + field.name]
            for field in fields(kind)
        )
    )
