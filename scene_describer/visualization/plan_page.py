"""Where places fall on a picture of the map from above."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.poses import transform
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.core.space import CELL_SIZE, Cell
from scene_describer.geometry.upright import upright_rotation

_FOOT = [0, 2, 6, 4]  # The rows of `Cuboid.corners` that go around its underside.
_BORDER = 0.05  # Of the page's side.
_MIN_SIDE = 1.0  # Metres.
_SURROUNDINGS = 0.5  # Metres of space that are shown beyond the circle around the objects and the path.
_FORWARD_BONUS = 0.15  # The share of the scale that it is worth to have the camera look up the page.


def mapped_objects(scene: Scene) -> list[SceneObject]:
    """The sure ones of every room, the largest on the floor first."""
    objects = (*scene.objects, *(one for room in scene.other_rooms for one in room.objects))
    sure = (one for one in objects if not one.doubtful)
    return sorted(sure, key=lambda one: -one.cuboid.size[0] * one.cuboid.size[1])


def fixed_pose(scene: Scene) -> Array:
    """Without a pose, the scene's optical frame stands in for the fixed one."""
    return np.eye(4) if scene.camera_pose is None else scene.camera_pose


@dataclass(frozen=True, eq=False)
class PlanPage:
    size: tuple[int, int]
    """Width and height in pixels."""
    from_fixed: Array
    """(2, 4): from a point of the fixed frame to its pixel."""

    @classmethod
    def around(cls, scene: Scene, size: tuple[int, int], places: Sequence[Array] = ()) -> "PlanPage":
        """Square to the walls. It holds the objects, the camera, and `places`: (n, 3) in the fixed frame."""
        level, to_optical = upright_rotation(scene.up)[:2], np.linalg.inv(fixed_pose(scene))

        def flat(*points: Array) -> Array:
            return np.concatenate([np.zeros((1, 3)), *points]) @ level.T @ (1, 1j)

        corners = [one.cuboid.corners for one in mapped_objects(scene)]
        shown = flat(*corners, *(transform(to_optical, one) for one in places))
        solid = free = shown
        if scene.space:
            solid, free = (flat(scene.space.floor_points(cell)) for cell in (Cell.OCCUPIED, Cell.FREE))
        seen = np.concatenate([solid, free])
        reach = abs(_bounds(shown)[1]) / 2 + _SURROUNDINGS if corners else np.inf
        shown = np.append(shown, seen[np.abs(seen - _bounds(shown)[0]) < reach])

        def scale(turn: complex) -> float:
            sides = _bounds(shown * turn)[1]
            return min(size[0] / max(sides.real, _MIN_SIDE), size[1] / max(sides.imag, _MIN_SIDE))

        turns = _squaring_turn(solid) * 1j ** np.arange(4)
        turn = max(turns, key=lambda turn: scale(turn) * (1 + _FORWARD_BONUS * turn.real))
        metre = scale(turn) * (1 - 2 * _BORDER)
        # The page's y points down.
        to_page = metre * np.conj(np.append(turn * (level[0] + 1j * level[1]), -_bounds(shown * turn)[0]))
        to_page[3] += complex(*size) / 2
        return cls(size, np.stack([to_page.real, to_page.imag]) @ to_optical)

    @property
    def metre(self) -> float:
        """In pixels."""
        return float(np.linalg.norm(self.from_fixed[0, :3]))

    def pixels(self, points: Array, pose: Array | None = None) -> Array:
        """Of (..., 3) points in the fixed frame, or in the frame that `pose` leads from."""
        matrix = self.from_fixed if pose is None else self.from_fixed @ pose
        return np.asarray(points) @ matrix[:, :3].T + matrix[:, 3]

    def outline(self, cuboid: Cuboid, scene: Scene) -> Array:
        return self.pixels(cuboid.corners[_FOOT], fixed_pose(scene))


def _bounds(places: Array) -> tuple[complex, complex]:
    """The middle and the sides."""
    low, high = (complex(end(places.real), end(places.imag)) for end in (np.min, np.max))
    return (low + high) / 2, high - low


def _squaring_turn(places: Array) -> complex:
    """The turn that piles the most places into the fewest rows and columns, as it does those of walls."""
    places = places[:: len(places) // 5000 + 1]

    def piling(turn: complex) -> int:
        turned = places * turn / (2 * CELL_SIZE)
        counts = (np.unique(axis.round(), return_counts=True)[1] for axis in (turned.real, turned.imag))
        return sum(int(count @ count) for count in counts)

    return max(np.exp(1j * np.radians(sorted(range(-45, 45), key=abs))), key=piling)
