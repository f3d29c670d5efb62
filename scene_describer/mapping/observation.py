"""A parsed object, carried into the memory's upright frame with the depth points that it rests on."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.poses import transform
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.geometry.upright import to_box
from scene_describer.mapping.keyframe import MAX_RANGE, FeatureImage
from scene_describer.mapping.surfaces import Surface

_SURFACE_POINTS = 300
_BORDER = 0.02  # The share of the image within which a box counts as touching its edge.
_CUT_OFF_WEIGHT = 0.2  # Relative to a whole observation.
_FLAT = 0.012  # Of its length: the median distance of its points from one plane.
_NEVER_FLUSH = ("seat", "plant", "lamp", "keyboard", "laptop")
_OFF_THE_WALLS = 0.3  # Of its points, the least share.
_IMPLAUSIBLE = 0.4  # Times its confidence.
_WALL_CLEARANCE = 0.05  # Metres. Nearer points are the wall, which stays when the object goes.


@dataclass(frozen=True, eq=False)
class Observation:
    source: SceneObject
    box: Boxes
    surface: Surface
    confidence: float
    """The parser's, or less if its shape cannot be right."""
    whole: bool
    """False if the edge of the image cuts it, so that its cuboid may be only a part."""
    outline: Array
    """Booleans over the keyframe's image."""
    pixels: Array
    """The same, less what the depth shows to be outside its cuboid."""

    @property
    def weight(self) -> float:
        return self.confidence**2 * (1.0 if self.whole else _CUT_OFF_WEIGHT)

    @property
    def range(self) -> float:
        return float(np.linalg.norm(self.source.cuboid.center))


def observations_of(scene: Scene, image: FeatureImage, pose: Array) -> list[Observation]:
    """`pose` leads from the optical frame to the memory's."""
    points = image.points
    usable = (image.depth > 0) & (image.depth < MAX_RANGE)
    off_the_walls = usable.copy()
    for wall in scene.walls:
        off_the_walls &= np.abs(points @ wall.normal + wall.distance) > _WALL_CLEARANCE
    observations = []
    for source in scene.objects:
        left, top, width, height = np.array(source.box2d) / np.tile(scene.image_size, 2)
        window = image.window(source.box2d, scene.image_size)
        outline, pixels = np.zeros((2, *usable.shape), bool)
        inside, raised = _in_cuboid(points[window], source)
        outline[window] = _mask_over(source, inside.shape)
        pixels[window] = (inside | ~usable[window]) & outline[window]
        own = pixels[window] & usable[window]
        # A picture, a door or a window is part of its wall, and a sheet of paper of its table.
        choices = (own & raised & off_the_walls[window], own & raised, own)
        chosen = next((one for one in choices if one.sum() > own.sum() / 4), own)
        surface = points[window][chosen]
        box = to_box(source.cuboid, pose)
        box = replace(box, size=np.maximum(box.size, 0.01))
        whole = min(left, top, 1 - left - width, 1 - top - height) > _BORDER
        surface = transform(pose, surface[:: len(surface) // _SURFACE_POINTS + 1]).astype(np.float32)
        plausible = not (_is_flat_plant(source, surface) or _is_in_a_wall(source, off_the_walls[window][own]))
        confidence = max(source.confidence * (1.0 if plausible else _IMPLAUSIBLE), 0.01)
        supported = Surface(surface, np.full(len(surface), confidence, np.float32))
        observations.append(Observation(source, box, supported, confidence, bool(whole), outline, pixels))
    return observations


def _is_in_a_wall(source: SceneObject, off_the_walls: Array) -> bool:
    """What is black or thin has holes for depth, and the few points in its region are the wall's."""
    return source.kind.is_a(*_NEVER_FLUSH) and off_the_walls.sum() < _OFF_THE_WALLS * off_the_walls.size


def _is_flat_plant(source: SceneObject, points: Array) -> bool:
    """It is a picture of one, or has the depth of the wall behind it."""
    if not source.kind.is_a("plant") or len(points) < 20:
        return False
    offsets = points - points.mean(axis=0)
    normal = np.linalg.eigh(offsets.T @ offsets)[1][:, 0]
    return bool(np.median(np.abs(offsets @ normal)) < _FLAT * np.ptp(points, axis=0).max())


def _in_cuboid(points: Array, source: SceneObject) -> tuple[Array, Array]:
    """Which points are in it, and which are clear of whatever it stands on, which stays when it goes."""
    cuboid = source.cuboid
    local = (cuboid.axes.T @ points.reshape(-1, 3).T - (cuboid.axes.T @ cuboid.center)[:, None]).reshape(
        3, *points.shape[:2]
    )
    half = np.array(cuboid.size) / 2
    inside = (np.abs(local) <= half[:, None, None] + 0.02).all(axis=0)
    return inside, local[2] > min(0.08, half[2] * 0.6) - half[2]


def _mask_over(source: SceneObject, shape: tuple[int, ...]) -> Array:
    if source.mask is None or not source.mask.size or not min(shape):
        return np.ones(shape, bool)
    return cv2.resize(source.mask.astype(np.float32), shape[::-1], interpolation=cv2.INTER_AREA) > 0.4
