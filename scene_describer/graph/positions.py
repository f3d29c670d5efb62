"""The rules that place an object in the room, as the camera sees it. Limits are metres or degrees."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.scene import Scene
from scene_describer.graph.fit import Fit, below, over
from scene_describer.graph.measurements import bearings, footprints, inward_normals, ranges

POSITIONS = (
    "corner-of-room",
    "center-of-room",
    "left-of-room",
    "right-of-room",
    "front-of-camera",
    "far-away-from-camera",
)
"""Those that the graph lists, the most telling first."""
BEHIND_DEGREES = 135

_AHEAD_DEGREES = 10
_FAR_METRES = 3.5


class Placement:
    """Where the objects of a scene are, by their upright boxes."""

    def __init__(self, scene: Scene, boxes: Boxes) -> None:
        self._scene, self._boxes = scene, boxes
        self.ranges, self.bearings = ranges(boxes), bearings(boxes)
        self._inward = inward_normals(scene)
        self._from_walls = (footprints(boxes)[..., None] * self._inward.conj()).real
        self._from_walls += [wall.distance for wall in scene.walls]  # By box, corner and wall.
        self._hung = np.array([one.kind.on_wall for one in scene.objects], bool)
        self.wall_gaps = np.abs(self._from_walls).min(axis=(1, 2), initial=np.inf)
        # Without a floor, the lowest box is taken to stand on it.
        guessed = max(-boxes.bottom.min(initial=0), 1.0)
        self.elevations = boxes.bottom + (guessed if scene.camera_height is None else scene.camera_height)

    def positions(self) -> dict[str, Fit]:
        """The fit of each of `POSITIONS`."""
        from_walls, off_axis = self._from_walls, np.abs(self.bearings)
        # Something that runs far along a wall, such as a counter, reaches a corner without being in it.
        tucked = (np.abs(from_walls.min(axis=1)) < 0.4) & (from_walls.max(axis=1) < 1.5)
        square = np.abs((self._inward[:, None] * self._inward.conj()).real) < 0.5
        corner = (tucked[:, :, None] & tucked[:, None, :] & square).any(axis=(1, 2))
        standing = (self.elevations < 0.3) & bool(self._scene.camera_height and self._scene.walls)
        free = standing & (from_walls > 0.8).all(axis=(1, 2)) & (self.ranges > 0.8)
        fits = (
            below(np.where(corner, 0, self.wall_gaps), 0.4, slack=0).only(corner, otherwise=0.5),
            below(off_axis, 15, slack=0).only(~self._hung).only(free, otherwise=0.5),
            over(-self.bearings, _AHEAD_DEGREES, slack=7),
            over(self.bearings, _AHEAD_DEGREES, slack=7),
            below(off_axis, _AHEAD_DEGREES, slack=7.5).only(self.ranges <= _FAR_METRES, otherwise=0.5),
            over(self.ranges, _FAR_METRES, slack=1),
        )
        return dict(zip(POSITIONS, fits, strict=True))

    def further_places(self, supported: Array) -> dict[str, Fit]:
        """Places that only questions name. `supported` marks the objects that are on top of another."""
        hung = self._hung & ~supported
        overhead = np.array([one.kind.overhead for one in self._scene.objects], bool)
        raised, wall_gaps = (self.elevations > 0.5) & ~supported, np.where(hung, 0, self.wall_gaps)
        high = over(self.elevations + self._boxes.height, 2, slack=0).only(raised & ~hung)
        return {
            "on-wall": below(wall_gaps, 0.15, slack=0.25).only(raised | hung).only(raised, otherwise=0.5),
            "by-wall": below(wall_gaps, 0.3, slack=0.4),
            "on-floor": below(self.elevations, 0.15, slack=0.15).only(~hung).only(~supported, otherwise=0.5),
            "on-ceiling": high.only(overhead | ((wall_gaps > 0.5) & (self.elevations > 1.8)), otherwise=0.5),
            "close-to-camera": below(self.ranges, 1.5, slack=0.7),
            "behind-camera": over(np.abs(self.bearings), BEHIND_DEGREES, slack=BEHIND_DEGREES - 90),
        }
