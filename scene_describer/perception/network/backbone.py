"""The frozen image network: where its weights come from and how an image is fed to it."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.downloads import hub_file
from scene_describer.core.errors import InputError
from scene_describer.perception.network.channels import LAYERS, PATCH
from scene_describer.perception.network.runtime import Runner, compile_module, has_fast_int8, resolve_device
from scene_describer.sensors.image_files import read_color
from scene_describer.sensors.sample import SAMPLE

MODEL = "facebook/dinov2-small"

_WEIGHTS = "model.safetensors"
_CALIBRATION_STRIDE = 9  # Every so many of the sample's frames set the 8-bit ranges.


def find_weights(folder: Path | None = None) -> Path:
    """The weights in `folder`, else in the Hugging Face cache; they are downloaded only if absent there."""
    if folder is not None:
        if not (folder / _WEIGHTS).is_file():
            raise InputError(f"{folder} has no {_WEIGHTS}; copy it there from huggingface.co/{MODEL}")
        return folder / _WEIGHTS
    return hub_file(MODEL, _WEIGHTS)


def patch_grid(width: int, height: int, patches: int) -> tuple[int, int]:
    """Rows and columns of about `patches` patches, in the image's proportions."""
    rows = min(max(round((patches * height / width) ** 0.5), 8), patches // 8)
    return rows, round(patches / rows)


def backbone_input(color: Array, grid: tuple[int, int]) -> Array:
    size = (grid[1] * PATCH, grid[0] * PATCH)
    # Area averaging is five times slower, and only needed where plain interpolation would skip pixels.
    method = cv2.INTER_AREA if color.shape[1] > 2 * size[0] else cv2.INTER_LINEAR
    return cv2.resize(color, size, interpolation=method)[None]


def choose_precision(device: str) -> tuple[str, bool]:
    """The device to compile for, and whether the backbone's linear layers are 8-bit on it."""
    device = resolve_device(device)
    quantised = device in ("cpu", "cpu-bf16") and has_fast_int8()
    # bf16 for what is not 8-bit costs accuracy.
    return "cpu-fp32" if quantised and device == "cpu" else device, quantised


def quantise_on_sample(backbone: Any, grid: tuple[int, int]) -> None:
    import torch

    from scene_describer.perception.network.quantisation import quantise

    files = sorted((SAMPLE / "rgb").iterdir())[::_CALIBRATION_STRIDE]
    images = np.concatenate([backbone_input(read_color(file), grid) for file in files])
    quantise(backbone, torch.from_numpy(images))


class Backbone:
    """The backbone without the heads. `quantised` gives the tokens that the parser has on this device."""

    def __init__(self, folder: Path | None = None, device: str = "auto", quantised: bool = False) -> None:
        self._weights = find_weights(folder)
        self._device, self._quantised = choose_precision(device) if quantised else (device, False)
        self._runners: dict[tuple[int, int], Runner] = {}

    def encode(self, color: Array, grid: tuple[int, int] = (24, 32)) -> tuple[Array, Array]:
        """The (rows, columns, channels) patch tokens and the image vector of an RGB image."""
        image = backbone_input(color, grid)
        if grid not in self._runners:

            def build() -> object:
                from scene_describer.perception.network.dinov2 import Dinov2

                backbone = Dinov2(self._weights, grid, LAYERS)
                if self._quantised:
                    quantise_on_sample(backbone, grid)
                return backbone

            code = ["backbone.py", "dinov2.py", *["quantisation.py"] * self._quantised]
            sources = [self._weights, *map(Path(__file__).with_name, code)]
            self._runners[grid] = compile_module(build, [image], sources, self._device)
        tokens, image_vector = self._runners[grid](image)
        return tokens[0], image_vector[0]
