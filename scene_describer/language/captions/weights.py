"""A trained variant on disk: safetensors with 8-bit matrices."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.language.captions.inputs import Architecture

SHIPPED = Path(__file__).parents[2] / "models" / "captioner"
END, UNKNOWN = 0, 1
"""The first two places of every vocabulary."""

_VERSION = 1
_SCALE = ":scale"


@dataclass(frozen=True)
class Weights:
    architecture: Architecture
    vocabulary: tuple[str, ...]
    tensors: Mapping[str, Array]


def weights_path(folder: Path, variant: str) -> Path:
    return folder / f"{variant}.safetensors"


def variants_in(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.safetensors"))


def save_weights(weights: Weights, path: Path, base: Path | None = None) -> None:
    """With a `base`, a file in the same folder, the tensors that it already holds are left out."""
    inherited = load_weights(base).tensors if base else {}
    stored, shared = {}, []
    for name, tensor in weights.tensors.items():
        if name in inherited and np.array_equal(tensor, inherited[name]):
            shared.append(name)
        elif tensor.ndim == 2:
            scale = np.maximum(np.abs(tensor).max(axis=1, keepdims=True), 1e-12) / 127
            stored[name], stored[name + _SCALE] = np.round(tensor / scale).astype(np.int8), scale
        else:
            stored[name] = tensor
    header = {
        "version": _VERSION,
        "architecture": asdict(weights.architecture),
        "vocabulary": weights.vocabulary,
    }
    if base and shared:
        header["base"] = {"variant": base.stem, "sha256": digest(base), "tensors": shared}
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(save(stored, metadata={"captioner": json.dumps(header)}))
    unfinished.replace(path)


def load_weights(path: Path) -> Weights:
    if not path.is_file():
        present = ", ".join(variants_in(path.parent)) or "none"
        raise InputError(f"no captioner variant {path.stem!r} in {path.parent}; it has: {present}")
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads((file.metadata() or {})["captioner"])
            stored = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (SafetensorError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a captioner's weights file") from error
    if header.get("version") != _VERSION:
        raise InputError(
            f"{path} has format version {header.get('version')}, but only {_VERSION} can be read"
        )
    tensors = {
        name: tensor * stored[name + _SCALE] if tensor.dtype == np.int8 else tensor
        for name, tensor in stored.items()
        if not name.endswith(_SCALE)
    }
    if "base" in header:
        base = weights_path(path.parent, header["base"]["variant"])
        if not base.is_file() or digest(base) != header["base"]["sha256"]:
            raise InputError(f"{path} needs the {base.name} that it was tuned from beside it")
        inherited = load_weights(base).tensors
        tensors.update({name: inherited[name] for name in header["base"]["tensors"]})
    return Weights(Architecture(**header["architecture"]), tuple(header["vocabulary"]), tensors)


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
