"""The memory file: a safetensors file whose header holds the records, and whose tensors are their arrays."""

import json
import math
import re
import zlib
from dataclasses import Field, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, get_args, get_origin

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError, safe_open

from scene_describer.core.arrays import Array
from scene_describer.core.atomic_files import replace_file
from scene_describer.core.boxes import Boxes
from scene_describer.core.errors import InputError
from scene_describer.core.recognition import NameMemory, Naming
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.mapping.memory import Memory
from scene_describer.mapping.occupancy import Occupancy
from scene_describer.mapping.surfaces import Surface
from scene_describer.mapping.views import Views

VERSION = 2
_MAX_BYTES = 256 << 20
_KEYS = {"first_seen": "born", "last_seen": "seen", "observation_count": "sightings", "image": "snapshot"}
"""The fields that have another name in the file."""


@dataclass(frozen=True, eq=False)
class Stored:
    memories: list[Memory]
    """The current one is last."""
    anchor: Array | None
    clock: float
    stamp: float | None
    next_id: int
    names: NameMemory


def write_memory(path: Path, stored: Stored) -> None:
    """Raises InputError, and leaves the earlier file whole, if it cannot."""
    arrays: dict[str, Array] = {}
    records = json.dumps(_encode(stored, arrays))
    header = {"memory_version": str(VERSION), "records": records, "checksum": _checksum(records, arrays)}
    content = safetensors.numpy.save(arrays, header)
    with errors_prefixed_with(path):
        if len(content) > _MAX_BYTES:
            raise InputError(f"the memory is over the limit of {_MAX_BYTES >> 20} MB")
        if path.is_file() and not _may_replace(path):
            raise InputError("it is not a memory file of this program, so it is left as it is; name another")
        replace_file(path, content)


def _may_replace(path: Path) -> bool:
    """An empty file or a memory, even a damaged one, but not one that a newer program wrote."""
    with path.open("rb") as file:
        size = file.read(8)
        header = file.read(min(int.from_bytes(size, "little"), _MAX_BYTES))
    version = re.match(rb'(?s)\{.*?"memory_version": ?"(\d{1,9})"', header)
    return not size or (version is not None and int(version[1]) <= VERSION)


def read_memory(path: Path) -> Stored:
    if not path.is_file():
        raise InputError(f"{path}: no such memory file")
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: a memory file is at most {_MAX_BYTES >> 20} MB")
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata()
            version = int(header["memory_version"])
            if 1 <= version <= VERSION:
                arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
                if header["checksum"] != _checksum(header["records"], arrays):
                    raise ValueError("wrong checksum")
                records = json.loads(header["records"])
                return _from_version_1(records, arrays) if version == 1 else _decode(Stored, records, arrays)
    except (
        SafetensorError,
        ArithmeticError,
        AttributeError,
        LookupError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"{path}: not a memory file, or a damaged one") from error
    raise InputError(
        f"{path}: the memory is of version {version}, and this program reads up to version {VERSION}"
    )


def _from_version_1(records: dict[str, Any], arrays: dict[str, Array]) -> Stored:
    """It had no embeddings, lessons, occupancy or links, and kept a listed name in the object's record."""
    namings = {}
    for record in records["memories"]:
        record["occupancy"], record["views"]["links"] = _encode(Occupancy(), arrays), []
        for view in record["views"]["keyframes"]:
            view |= {"up": None, "walls": _encode(np.zeros((0, 2, 3)), arrays), "room": 0}
        for track in (*record["departed"], *record["tracks"]):
            track |= {"mean_box": track["box"], "misses": 0, "nearest": 1.0, "overshadowed": False}
            points = arrays[track["surface"]]
            track["surface"] = _encode(Surface(points, np.ones(len(points), np.float32)), arrays)
            track["best_views"] = {name: [track["confidence"]] for name in track["name_votes"]}
            if name := track["own_name"]:
                namings[track["id"]] = Naming(name, name, track["own_confidence"], track["name"])
    stored = _decode(Stored, records | {"names": _encode(NameMemory(namings=namings), {})}, arrays)
    for memory in stored.memories:
        rooms = memory.rooms.known
        memory.views = Views.chained(
            [
                replace(view, room=min(rooms, key=lambda room: math.dist(room.origin, view.pose[:3, 3])).id)
                for view in memory.views.keyframes
            ]
        )
        memory.occupancy = Occupancy.of(memory.views.keyframes)
    return stored


def _checksum(records: str, arrays: dict[str, Array]) -> str:
    checksum = zlib.crc32(records.encode())
    for key, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{key}{array.shape}{array.dtype}".encode() + array.tobytes(), checksum)
    return str(checksum)


def _stored_fields(record: Any) -> list[tuple[str, Field[Any]]]:
    return [(_KEYS.get(field.name, field.name), field) for field in fields(record) if field.init]


def _encode(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, Boxes):
        value = value.to_array()
    if isinstance(value, np.ndarray):
        arrays[key := str(len(arrays))] = np.ascontiguousarray(value)
        return key
    if is_dataclass(value):
        return {key: _encode(getattr(value, field.name), arrays) for key, field in _stored_fields(value)}
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, dict):
        return {key: _encode(item, arrays) for key, item in value.items()}
    return value.item() if isinstance(value, np.generic) else value


def _decode(kind: Any, value: Any, arrays: dict[str, Array]) -> Any:
    """The value as the annotated kind, which also checks that it is one."""
    origin, inner = get_origin(kind), get_args(kind)
    if type(None) in inner:
        return None if value is None else _decode(inner[0], value, arrays)
    if kind is Boxes:
        return Boxes.from_array(arrays[value].reshape(7))
    if kind == Array:
        return arrays[value]
    if origin in (list, tuple):
        return origin(_decode(inner[0], item, arrays) for item in value)
    if origin is dict:
        return {inner[0](key): _decode(inner[1], item, arrays) for key, item in value.items()}
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(*(_decode(field.type, value[key], arrays) for key, field in _stored_fields(kind)))
    return kind(value)
