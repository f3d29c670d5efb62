"""A frame drawn again from another viewpoint: nearer, steeper and rolled."""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.core.poses import transform
from scene_describer.geometry.surface import Surface, sample_surface
from scene_describer.geometry.upright import upright_rotation

_SIZE = (280, 210)
_GAP = 2.5  # Pixels of the half-size depth image. A wider hole is something that the camera never saw.
_LEVEL = 0.9  # The cosine to up from which a surface is a top or a floor.
_SAME_SURFACE = 0.05  # Of the depth.
_MIN_TOP_HEIGHT = 0.3  # Metres. What is lower is the floor.
_STEEPER = (12, 38)  # Degrees. With more, little of a frame is still recognisable.
_GRAY = (124, 116, 104)


def random_viewpoint(frame: Frame, up: Array, random: np.random.Generator) -> tuple[Frame, Array]:
    """The new frame and its up vector. It looks at a measured point; from above, if that lies on a top."""
    surface = sample_surface(frame.depth, frame.camera, (30, 40))
    from_above = bool(_tops(surface, up).any()) and random.random() < 0.5
    target = _target(surface, up, from_above, random)
    pitch, distance = _pitch(target, up), float(np.linalg.norm(target))
    if from_above:
        pitch, distance = random.uniform(min(pitch, 90), 90), distance * random.uniform(0.55, 1)
    elif random.random() < 0.3:
        pitch += random.uniform(-25, 25)
    roll = random.normal(0, 15) + 90 * random.choice(4, p=(0.4, 0.2, 0.2, 0.2))
    roll = roll if random.random() < 0.7 else random.uniform(0, 360)
    motion = _looking_at(target, up, pitch, roll, distance)
    focal = frame.camera.fx * _SIZE[0] / frame.camera.width * np.exp(random.uniform(0, 0.7))
    camera = Camera(*_SIZE, focal, focal, (_SIZE[0] - 1) / 2, (_SIZE[1] - 1) / 2)
    return redrawn(frame, motion, camera), motion[:3, :3] @ up


def steep_motion(frame: Frame, up: Array, floor: float, random: np.random.Generator) -> Array | None:
    """To a camera that looks down at one of the frame's tops from nearby, if one is found."""
    surface = sample_surface(frame.depth, frame.camera, (30, 40))
    if not _tops(surface, up).any():
        return None
    target = _target(surface, up, True, random)
    if target @ up < floor + _MIN_TOP_HEIGHT:
        return None
    pitch = min(_pitch(target, up) + random.uniform(*_STEEPER), 90)
    distance = float(np.linalg.norm(target)) * random.uniform(0.5, 0.85)
    return _looking_at(target, up, pitch, random.normal(0, 8), distance)


def _tops(surface: Surface, up: Array) -> Array:
    return surface.flat & (surface.normals @ up > _LEVEL) & (surface.points @ up < 0)


def _target(surface: Surface, up: Array, from_above: bool, random: np.random.Generator) -> Array:
    # Near tops are seen well enough to be drawn from above, and have more on them than the floor has.
    weights = _tops(surface, up) / surface.points[..., 2] ** 3 if from_above else surface.measured + 1e-9
    heights = surface.points @ up
    weights = weights * np.where(
        from_above & (heights < heights[surface.measured].min(initial=0) + _MIN_TOP_HEIGHT), 0.1, 1
    )
    weights = (weights * np.outer(np.hanning(32)[1:-1], np.hanning(42)[1:-1])).ravel()
    return random.choice(surface.points.reshape(-1, 3), p=weights / weights.sum())


def _pitch(target: Array, up: Array) -> float:
    x, y, z = upright_rotation(up) @ target
    return float(np.degrees(np.arctan2(-z, np.hypot(x, y))))


def _looking_at(target: Array, up: Array, pitch: float, roll: float, distance: float) -> Array:
    """Angles are degrees."""
    upright = upright_rotation(up)
    x, y, _ = upright @ target
    angles = (np.degrees(np.arctan2(-x, y)), -90 - pitch, roll)
    motion = np.eye(4)
    motion[:3, :3] = Rotation.from_euler("ZXZ", angles, degrees=True).as_matrix().T @ upright
    motion[:3, 3] = (0, 0, distance) - motion[:3, :3] @ target
    return motion


def redrawn(frame: Frame, motion: Array, camera: Camera) -> Frame:
    """As `camera` sees it, where `motion` leads from the frame's optical frame to that camera's."""
    return redrawn_with_sources(frame, motion, camera)[0]


def redrawn_with_sources(frame: Frame, motion: Array, camera: Camera) -> tuple[Frame, Array]:
    """Also the pixel of `frame` that each new one shows, or -1 where the frame did not see that place."""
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
    seen = cv2.remap(frame.depth, pixels, None, cv2.INTER_NEAREST)  # type: ignore[call-overload]
    measured = (seen > 0) & (cv2.resize(gaps, size) < _GAP)
    unhidden = np.abs(seen - sources[:, 2].reshape(seen.shape)) < _SAME_SURFACE * seen
    pixels[~(measured & unhidden)] = -1
    return Frame(color, depth * measured, camera, frame.name), pixels
