"""A cluttered room, and the views of a robot that drives about in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from scene_describer.core.arrays import Array
from scene_describer.core.poses import OPTICAL_TO_X_FORWARD
from scene_describer.geometry.routes import line
from scene_describer.geometry.upright import shared_footprint
from scene_describer.research.rendering.meshes import Model, block, plain
from scene_describer.research.rendering.rooms import SIZE, FurnishedRoom, Item, standing

_START = np.array([2.5, 0.7])
_FURNITURE = (
    ("chair", "BlendSwap-CC-0/oakChair"),
    ("chair", "KatorLegaz/office-chair"),
    ("chair", "BlendSwap-CC-0/armchair2"),
    ("box", "Scopia/cardboard-box"),
    ("cabinet", "KatorLegaz/filing-cabinet"),
)
_PIECES, _BLOCKS = 3, 3
_BLOCK_SIZES = (0.1, 0.1, 0.08), (0.4, 0.3, 0.3)  # Metres: from a slipper to a toolbox.
_STOPS, _HEADINGS = 3, 10
_LANE = 0.35  # Metres on either side of the robot's path.
_STRIDE = 0.5  # Metres between views on the way.


@dataclass(frozen=True)
class Mount:
    height: float
    tilt: float
    """Degrees below the horizon."""

    def pose(self, place: Array, heading: float) -> Array:
        pose = np.eye(4)
        pose[:3, :3] = Rotation.from_euler("yz", (np.radians(self.tilt), heading)).as_matrix()
        pose[:3, 3] = *place, self.height
        return pose @ OPTICAL_TO_X_FORWARD


def cluttered(room: FurnishedRoom, random: np.random.Generator) -> FurnishedRoom:
    """With loose furniture, and with plain blocks that only the depth can find."""
    pieces = [standing(*_FURNITURE[row], 0, 0) for row in random.permutation(len(_FURNITURE))[:_PIECES]]
    items = list(room.items)
    for item in (*pieces, *(_block(random) for _ in range(_BLOCKS))):
        while True:
            x, y, yaw = random.uniform((0.5, 0.5, -np.pi), (*SIZE[:2] - 0.5, np.pi))
            item = replace(item, position=np.array([x, y, 0]), yaw=yaw)
            taken = any(shared_footprint(item.box, one.box) for one in items if one.model.size[2] > 0.05)
            if not taken and np.linalg.norm((x, y) - _START) > 1.1:
                break
        items.append(item)
    return replace(room, items=tuple(items))


def tour(clearance: Callable[[Array], Array], mount: Mount, random: np.random.Generator) -> list[list[Array]]:
    """The camera's poses, stop by stop: the straight drive there, and a turn on the spot."""
    stops = [_START]
    for _ in range(_STOPS - 1):
        tried = random.uniform(0, SIZE[:2], (200, 2))
        places = [one for one in tried if clearance(line(stops[-1], one)).min() > _LANE] or stops[-1:]
        stops.append(max(places, key=lambda one: np.linalg.norm(one - stops, axis=1).min()))
    return [list(_leg(start, end, mount)) for start, end in zip([_START, *stops], stops, strict=False)]


def _leg(start: Array, end: Array, mount: Mount) -> Iterator[Array]:
    x, y = end - start
    heading = np.arctan2(y, x) if x or y else np.pi / 2
    for place in np.linspace(start, end, int(np.hypot(x, y) / _STRIDE), endpoint=False):
        yield mount.pose(place, heading)
    for turn in np.arange(_HEADINGS) * 2 * np.pi / _HEADINGS:
        yield mount.pose(end, heading + turn)


def _block(random: np.random.Generator) -> Item:
    size = random.uniform(*_BLOCK_SIZES)
    parts = block(size * (-0.5, -0.5, 0), size * (0.5, 0.5, 1), plain(random.integers(30, 220, 3)))
    return Item("block", Model(tuple(parts), size), np.zeros(3))
