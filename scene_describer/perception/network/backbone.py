"""The frozen image network: where its weights come from and how an image is fed to it."""

from pathlib import Path

import cv2

from scene_describer.core.arrays import Array
from scene_describer.core.downloads import hub_file
from scene_describer.core.errors import InputError
from scene_describer.perception.network.channels import LAYERS, PATCH
from scene_describer.perception.network.runtime import Runner, compile_module

MODEL = "facebook/dinov2-small"

_WEIGHTS = "model.safetensors"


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


class Backbone:
    """The backbone without the heads, for training and for photographs."""

    def __init__(self, folder: Path | None = None, device: str = "auto") -> None:
        self._weights, self._device = find_weights(folder), device
        self._runners: dict[tuple[int, int], Runner] = {}

    def encode(self, color: Array, grid: tuple[int, int] = (24, 32)) -> tuple[Array, Array]:
        """The (rows, columns, channels) patch tokens and the image vector of an RGB image."""
        image = backbone_input(color, grid)
        if grid not in self._runners:

            def build() -> object:
                from scene_describer.perception.network.dinov2 import Dinov2

                return Dinov2(self._weights, grid, LAYERS)

            sources = [self._weights, Path(__file__), Path(__file__).with_name("dinov2.py")]
            self._runners[grid] = compile_module(build, [image], sources, self._device)
        tokens, image_vector = self._runners[grid](image)
        return tokens[0], image_vector[0]
