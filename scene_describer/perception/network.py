"""The backbone and the heads as one network, run once a frame."""

from dataclasses import dataclass
from pathlib import Path

from scene_describer.arrays import Array
from scene_describer.perception.backbone import backbone_input
from scene_describer.perception.network_inputs import SURFACE_PER_PATCH
from scene_describer.perception.runtime import Runner, compile_module, resolve_device


@dataclass(frozen=True, eq=False)
class NetworkOutput:
    probabilities: Array
    """(cells, classes)"""
    cues: Array
    """(cells, channels), as laid out in `network_inputs`."""
    tokens: Array
    """The backbone's last layer: (rows, columns, channels)."""
    image_vector: Array


class Network:
    def __init__(self, backbone_weights: Path, head_weights: Path, device: str) -> None:
        self._weights, self._device = (backbone_weights, head_weights), resolve_device(device)
        self._grid: tuple[int, int] | None = None
        self._run: Runner

    def __call__(self, color: Array, geometry: Array) -> NetworkOutput:
        grid = geometry.shape[0] // SURFACE_PER_PATCH, geometry.shape[1] // SURFACE_PER_PATCH
        inputs = backbone_input(color, grid), geometry[None]
        if grid != self._grid:

            def build() -> object:
                from scene_describer.perception.heads import WholeNetwork

                return WholeNetwork(*self._weights, grid)

            code = [Path(__file__).with_name(name) for name in ("backbone.py", "dinov2.py", "heads.py")]
            self._run, self._grid = compile_module(build, inputs, [*self._weights, *code], self._device), grid
        return NetworkOutput(*(output[0] for output in self._run(*inputs)))
