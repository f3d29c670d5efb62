"""The backbone and the heads as one network, run once a frame."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.perception.network.backbone import backbone_input
from scene_describer.perception.network.runtime import Runner, compile_module, has_fast_int8, resolve_device
from scene_describer.sensors.image_files import read_color
from scene_describer.sensors.sample import SAMPLE

_CALIBRATION_STRIDE = 9  # Every so many of the sample's frames set the 8-bit ranges.


@dataclass(frozen=True, eq=False)
class NetworkOutput:
    probabilities: Array
    """(cells, classes)"""
    cues: Array
    """(cells, channels), as laid out in `channels`."""
    tokens: Array
    """The backbone's last layer: (rows, columns, channels)."""
    image_vector: Array


class ParserNetwork:
    def __init__(self, backbone_weights: Path, head_weights: Path, device: str) -> None:
        self._weights, self._device = (backbone_weights, head_weights), resolve_device(device)
        self._quantised = self._device in ("cpu", "cpu-bf16") and has_fast_int8()
        if self._quantised and self._device == "cpu":
            self._device = "cpu-fp32"  # For what is not 8-bit, since bf16 on top of that costs accuracy.
        self._runners: dict[tuple[int, ...], Runner] = {}

    def __call__(self, color: Array, grid: tuple[int, int], geometry: Array) -> NetworkOutput:
        """`grid` is the rows and columns of patches in which the backbone sees the colour."""
        inputs = backbone_input(color, grid), geometry[None]
        shapes = (*grid, *geometry.shape)
        if not (run := self._runners.pop(shapes, None)):
            code = ["backbone.py", "dinov2.py", "heads.py", *["quantisation.py"] * self._quantised]
            sources = [*self._weights, *map(Path(__file__).with_name, code)]
            run = compile_module(partial(self._build, grid), inputs, sources, self._device)
        # The last two shapes stay loaded: an image's own, and that of the image turned on its side.
        self._runners = dict(list(self._runners.items())[-1:]) | {shapes: run}
        return NetworkOutput(*(output[0] for output in run(*inputs)))

    def _build(self, grid: tuple[int, int]) -> object:
        import torch

        from scene_describer.perception.network.heads import WholeNetwork
        from scene_describer.perception.network.quantisation import quantise

        network = WholeNetwork(*self._weights, grid)
        if self._quantised:
            files = sorted((SAMPLE / "rgb").iterdir())[::_CALIBRATION_STRIDE]
            images = np.concatenate([backbone_input(read_color(file), grid) for file in files])
            quantise(network.backbone, torch.from_numpy(images))
        return network
