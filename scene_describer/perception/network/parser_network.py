"""The backbone and the heads as one network, run once a frame."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from scene_describer.core.arrays import Array
from scene_describer.perception.network.backbone import backbone_input, choose_precision, quantise_on_sample
from scene_describer.perception.network.runtime import Runner, compile_module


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
        self._weights = backbone_weights, head_weights
        self._device, self._quantised = choose_precision(device)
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
        from scene_describer.perception.network.heads import WholeNetwork

        network = WholeNetwork(*self._weights, grid)
        if self._quantised:
            quantise_on_sample(network.backbone, grid)
        return network
