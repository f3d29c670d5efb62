"""A frame drawn again from another viewpoint: nearer, steeper and rolled."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.core.poses import transform
from scene_describer.geometry.surface import sample_surface
from scene_describer.geometry.upright import upright_rotation

_SIZE = (280, 210)
_GAP = 2.5  # Pixels of the half-size depth image. A wider hole is something that the camera never saw.
_LEVEL = 0.9  # The cosine to up from which a surface is a top or a floor.
_GRAY = (124, 116, 104)


def random_viewpoint(frame: Frame, up: Array, random: np.random.Generator) -> tuple[Frame, Array]:
    """The new frame and its up vector. It looks at a measured point; from above, if that lies on a top."""
    surface = sample_surface(frame.depth, frame.camera, (30, 40))
    level = surface.flat & (surface.normals @ up > _LEVEL) & (surface.points @ up < 0)
    from_above = level.any() and random.random() < 0.5
    # Near tops are seen well enough to be drawn from above, and have more on them than the floor has.
    weights = level / surface.points[..., 2] ** 3 if from_above else surface.measured + 1e-9
    heights = surface.points @ up
    weights = weights * np.where(
        from_above & (heights < heights[surface.measured].min(initial=0) + 0.3), 0.1, 1
    )
    weights = (weights * np.outer(np.hanning(32)[1:-1], np.hanning(42)[1:-1])).ravel()
    target = random.choice(surface.points.reshape(-1, 3), p=weights / weights.sum())

    upright, distance = upright_rotation(up), np.linalg.norm(target)
    x, y, z = upright @ target
    pitch = np.degrees(np.arctan2(-z, np.hypot(x, y)))
    if from_above:
        pitch, distance = random.uniform(min(pitch, 90), 90), distance * random.uniform(0.55, 1)
    elif random.random() < 0.3:
        pitch += random.uniform(-25, 25)
    roll = random.normal(0, 15) + 90 * random.choice(4, p=(0.4, 0.2, 0.2, 0.2))
    roll = roll if random.random() < 0.7 else random.uniform(0, 360)
    angles = (np.degrees(np.arctan2(-x, y)), -90 - pitch, roll)
    motion = np.eye(4)
    motion[:3, :3] = Rotation.from_euler("ZXZ", angles, degrees=True).as_matrix().T @ upright
    motion[:3, 3] = (0, 0, distance) - motion[:3, :3] @ target
    focal = frame.camera.fx * _SIZE[0] / frame.camera.width * np.exp(random.uniform(0, 0.7))
    camera = Camera(*_SIZE, focal, focal, (_SIZE[0] - 1) / 2, (_SIZE[1] - 1) / 2)
    return redrawn(frame, motion, camera), motion[:3, :3] @ up


def redrawn(frame: Frame, motion: Array, camera: Camera) -> Frame:
    """As `camera` sees it, where `motion` leads from the frame's optical frame to that camera's."""
    filled = sample_surface(frame.depth, frame.camera, (240, 320))
    points = transform(motion, filled.points.reshape(-1, 3))
    small = camera.resized(camera.width // 2, camera.height // 2)
    ahead = np.flatnonzero(points[:, 2] > 0.1)
    columns, rows = np.rint(small.project(points[ahead])).astype(int).T
    inside = (columns >= 0) & (columns < small.width) & (rows >= 0) & (rows < small.height)
    nearest = np.full((small.height, small.width), np.inf, np.float32)
    np.minimum.at(nearest, (rows[inside], columns[inside]), points[ahead[inside], 2].astype(np.float32))
    gaps = cv2.distanceTransform(np.isinf(nearest).astype(np.uint8), cv2.DIST_L2, 3)
    size = camera.width, camera.height
    depth = cv2.resize(sample_surface(nearest, small, (small.height, small.width)).points[..., 2], size)

    # Colour is fetched backwards, so that a stretched surface has no holes.
    sources = transform(np.linalg.inv(motion), camera.back_project(depth).reshape(-1, 3))
    sources[:, 2] = sources[:, 2].clip(0.01)
    pixels = frame.camera.project(sources).astype(np.float32).reshape(*depth.shape, 2)
    color = cv2.remap(frame.color, pixels, None, cv2.INTER_LINEAR, borderValue=_GRAY)  # type: ignore[call-overload]
    measured = cv2.remap(frame.depth, pixels, None, cv2.INTER_NEAREST) > 0  # type: ignore[call-overload]
    return Frame(color, depth * (measured & (cv2.resize(gaps, size) < _GAP)), camera, frame.name)
