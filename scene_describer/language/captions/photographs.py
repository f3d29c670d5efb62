"""From a photograph's file to what the captioner reads. The networks load only when they are asked for."""

from pathlib import Path

from scene_describer.core.arrays import Array
from scene_describer.language.captions.object_layout import Layout
from scene_describer.sensors.image_files import read_photograph

# One grid for every photograph, so that the backbone is compiled once.
_GRID = (18, 24)


class PhotographReader:
    def __init__(self, *, layout: bool, image_vector: bool, detector: Path | None = None) -> None:
        self._detector = self._backbone = None
        if layout:
            from scene_describer.language.captions.detector import Detector

            self._detector = Detector(detector)
        if image_vector:
            from scene_describer.perception.network.backbone import Backbone

            self._backbone = Backbone()

    def read(self, path: Path) -> tuple[Layout, Array | None]:
        color = read_photograph(path)
        return (
            self._detector.detect(color) if self._detector else (),
            self._backbone.encode(color, _GRID)[1] if self._backbone else None,
        )
