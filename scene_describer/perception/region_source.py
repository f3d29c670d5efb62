"""The seam between what finds things in a frame and what measures them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.detection import Detection
from scene_describer.core.frame import Frame
from scene_describer.core.ontology import ROOT
from scene_describer.core.scene import SURE_OBJECT
from scene_describer.geometry.room_layout import Cells
from scene_describer.perception.network.parser_network import NetworkOutput


@dataclass(frozen=True, eq=False)
class EncodedFrame:
    """A frame that was turned upright, after the network's pass."""

    frame: Frame
    cells: Cells
    output: NetworkOutput
    quarter_turns: int = 0
    """Anticlockwise, from the input's image to this one."""


@dataclass(frozen=True, eq=False)
class Region:
    """One thing in the image. What a source leaves out is measured, or looked up in the ontology."""

    mask: Array
    """Booleans over the whole image, at any resolution."""
    confidence: float
    name: str = ROOT
    label: str = ""
    box: Boxes | None = None
    """In the upright frame."""
    saliency: float = 0.3
    attributes: tuple[str, ...] = ()
    likely_color: str = ""
    box2d: tuple[int, int, int, int] | None = None
    measured: bool = False
    """Its outline comes from the depth, so it outranks the parser's idea of a loose thing in that place."""
    detection: Detection | None = None
    """What comes from the user outranks every other region of the same thing."""

    @property
    def doubtful(self) -> bool:
        return self.confidence < SURE_OBJECT


RegionSource = Callable[[EncodedFrame], Iterable[Region]]
