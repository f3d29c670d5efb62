"""A parsed object, carried into the memory's upright frame with the depth points that it rests on."""

from dataclasses import dataclass, replace

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.poses import transform
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.geometry.upright import to_box
from scene_describer.mapping.keyframe import MAX_RANGE, FeatureImage

_SURFACE_POINTS = 160
_BORDER = 0.02  # The share of the image within which a box counts as touching its edge.
_CUT_OFF_WEIGHT = 0.2  # Relative to a whole observation.
_WALL_CLEARANCE = 0.05  # Metres. Nearer points are the wall, which stays when the object goes.


@dataclass(frozen=True, eq=False)
class Observation:
    source: SceneObject
    box: Boxes
    surface: Array
    whole: bool
    """False if the edge of the image cuts it, so that its cuboid may be only a part."""

    @property
    def weight(self) -> float:
        return max(self.source.confidence, 0.01) ** 2 * (1.0 if self.whole else _CUT_OFF_WEIGHT)

    def joined_surface(self, earlier: Array) -> Array:
        return _thinned(np.concatenate([earlier, self.surface]))


def observations_of(scene: Scene, image: FeatureImage, pose: Array) -> list[Observation]:
    """`pose` leads from the optical frame to the memory's."""
    points = image.camera.back_project(image.depth)
    usable = (image.depth > 0) & (image.depth < MAX_RANGE)
    off_the_walls = usable.copy()
    for wall in scene.walls:
        off_the_walls &= np.abs(points @ wall.normal + wall.distance) > _WALL_CLEARANCE
    observations = []
    for source in scene.objects:
        left, top, width, height = np.array(source.box2d) / np.tile(scene.image_size, 2)
        window = image.window(source.box2d, scene.image_size)
        surface = _on_object(points[window][off_the_walls[window]], source)
        if not len(surface):  # A picture, a door or a window is part of its wall.
            surface = _on_object(points[window][usable[window]], source)
        box = to_box(source.cuboid, pose)
        box = replace(box, size=np.maximum(box.size, 0.01))
        whole = min(left, top, 1 - left - width, 1 - top - height) > _BORDER
        observations.append(Observation(source, box, transform(pose, _thinned(surface)), bool(whole)))
    return observations


def _on_object(points: Array, source: SceneObject) -> Array:
    """The points in the cuboid, less those of whatever it stands on, which stay when it goes."""
    local = (points - source.cuboid.center) @ source.cuboid.axes
    half = np.array(source.cuboid.size) / 2
    inside = (np.abs(local) <= half + 0.02).all(axis=1)
    return points[inside & (local[:, 2] > min(0.08, half[2] * 0.6) - half[2])]


def _thinned(points: Array) -> Array:
    if len(points) <= _SURFACE_POINTS:
        return points
    return points[np.linspace(0, len(points) - 1, _SURFACE_POINTS).astype(int)]
