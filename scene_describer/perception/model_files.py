"""A file of named arrays, with its format version."""

from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError

FORMAT_VERSION = "1"


def save_arrays(arrays: dict[str, Array], path: Path, **metadata: str) -> None:
    partial = path.with_suffix(".partial")
    save_file(arrays, partial, metadata | {"version": FORMAT_VERSION})
    partial.chmod(0o644)
    partial.replace(path)


def load_arrays(path: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """The arrays and the metadata; InputError if the file is missing, damaged or of another version."""
    if not path.is_file():
        raise InputError(f"{path.parent} has no {path.name}; `train vision --output` makes such a folder")
    try:
        with safe_open(path, "np") as file:
            arrays, metadata = {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if metadata.get("version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {metadata.get('version')}; this release reads {FORMAT_VERSION}"
        )
    return arrays, metadata
