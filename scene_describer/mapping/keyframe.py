"""A small copy of a frame, kept to tell later what was solid and what was empty."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import pairwise

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.boxes import Boxes
from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.core.poses import transform
from scene_describer.core.scene import Scene

MAX_RANGE = 6.0
"""Metres. Beyond this a Kinect's depth is too coarse to place a surface."""
NOISE_GROWTH = 0.008
"""Metres of depth noise for each square metre of range."""

_MIN_RANGE = 0.2  # Metres.
_LONG_SIDE = 160  # Pixels: small enough to keep a hundred, and to align in a few milliseconds.
_FEATURE_SCALE = 2  # ORB needs an image this many times as large to find enough corners.
_FEATURES = 400
_SAMPLE_STEP = 4  # Pixels between the points that test an alignment.
_MIN_TESTED_SHARE, _MIN_TESTED_POINTS = 0.4, 10  # Less of a surface proves nothing about the whole.


@dataclass(frozen=True, eq=False)
class Probe:
    """What a depth image says of some points. The arrays are of those that fall inside it."""

    count: int
    indices: Array
    rows: Array
    columns: Array
    is_solid: Array
    """A surface was measured there."""
    is_empty: Array
    """The camera saw through them to something behind."""
    is_hidden: Array
    """Something nearer was measured."""

    @cached_property
    def solid(self) -> float:
        """A share of all the points, as are the next three."""
        return int(np.count_nonzero(self.is_solid)) / max(self.count, 1)

    @cached_property
    def empty(self) -> float:
        return int(np.count_nonzero(self.is_empty)) / max(self.count, 1)

    @property
    def in_view(self) -> float:
        return len(self.indices) / max(self.count, 1)

    @property
    def conclusive(self) -> bool:
        return self.tested >= _MIN_TESTED_SHARE and self.tested * self.count >= _MIN_TESTED_POINTS

    @property
    def tested(self) -> float:
        return self.solid + self.empty

    @property
    def emptiness(self) -> float:
        """Of the points that could be tested, the share that is empty."""
        return self.empty / self.tested if self.tested else 0.0


@dataclass(frozen=True, eq=False)
class FeatureImage:
    """Rectified, and 160 pixels along its longer side whatever the camera."""

    gray: Array
    depth: Array
    camera: Camera
    corners: Array
    """(n, 3) ORB features, in the optical frame."""
    descriptors: Array

    @classmethod
    @lru_cache(maxsize=1)  # Odometry and the tracker ask for the same frame's in turn.
    def of(cls, frame: Frame) -> "FeatureImage":
        shrink = _LONG_SIDE / max(frame.depth.shape)
        height, width = (max(8, round(side * shrink)) for side in frame.depth.shape)
        gray, depth, camera = _resampled(frame, width * _FEATURE_SCALE, height * _FEATURE_SCALE)
        # Depth is picked rather than averaged, so its camera is centred on the picked pixels.
        fx, fy, cx, cy = (value / _FEATURE_SCALE for value in (camera.fx, camera.fy, camera.cx, camera.cy))
        small = Camera(width, height, fx, fy, cx, cy)
        picked = np.ascontiguousarray(depth[::_FEATURE_SCALE, ::_FEATURE_SCALE])
        return _FreshImage(cv2.pyrDown(gray), picked, small, partial(_features, gray, depth, camera))

    @property
    def points(self) -> Array:
        """(height, width, 3), in the optical frame."""
        return self.camera.back_project(self.depth)

    @cached_property
    def samples(self) -> tuple[Array, Array]:
        """An even spread of measured points, and the brightness of each."""
        grid = np.s_[_SAMPLE_STEP // 2 :: _SAMPLE_STEP, _SAMPLE_STEP // 2 :: _SAMPLE_STEP]
        points = self.camera.rays[grid] * self.depth[grid][..., None]
        measured = (points[..., 2] > 0) & (points[..., 2] < MAX_RANGE)
        return points[measured], self.gray[grid][measured]

    def probe(self, points: Array, to_camera: Array) -> Probe:
        """Test (n, 3) points, which `to_camera` brings into this image's optical frame."""
        rows, columns, ranges, indices = self.locate(points, to_camera)
        pixels = rows * self.camera.width + columns
        nearest, farthest, depth = (one.take(pixels) for one in (*_depth_bounds(self), self.depth))
        margin = 0.04 + NOISE_GROWTH * ranges**2
        measured = (farthest > 0) & (ranges < MAX_RANGE)
        # Thin, dark and shiny things give holes, so a hole is never taken for empty space.
        empty = measured & (depth > 0) & (nearest > ranges + margin)
        hidden = (farthest > 0) & (farthest < ranges - margin)
        solid = measured & ~hidden & (nearest <= ranges + margin)
        return Probe(len(points), indices, rows, columns, solid, empty, hidden)

    def locate(self, points: Array, to_camera: Array) -> tuple[Array, Array, Array, Array]:
        """The rows, columns, depths and indices of the points that fall inside the image."""
        camera, matrix = self.camera, (self.camera.matrix @ to_camera[:3]).astype(np.float32)
        x, y, z = matrix[:, :3] @ points.T + matrix[:, 3:]
        ahead = np.maximum(z, _MIN_RANGE)
        columns, rows = x / ahead + 0.5, y / ahead + 0.5
        framed = (columns >= 0) & (columns < camera.width) & (rows >= 0) & (rows < camera.height)
        inside = np.flatnonzero(framed & (z > _MIN_RANGE))
        return rows[inside].astype(int), columns[inside].astype(int), z[inside], inside

    def window(self, box: tuple[int, int, int, int], image_size: tuple[int, int]) -> tuple[slice, slice]:
        """The rows and columns that a box in the full image covers."""
        left, top, width, height = np.multiply(box, np.tile(np.divide(self.depth.shape[::-1], image_size), 2))
        return np.s_[max(0, int(top)) : int(top + height) + 1, max(0, int(left)) : int(left + width) + 1]

    def without_people(self, scene: Scene) -> "FeatureImage":
        """People move, and can fill the view, so they say nothing of where the camera is."""
        depth = self.depth.copy()
        for item in scene.objects:
            if item.kind.is_person and not item.doubtful:
                depth[self.window(item.box2d, scene.image_size)] = 0
        rows, columns, _, indices = self.locate(self.corners, np.eye(4))
        kept = indices[depth[rows, columns] > 0]
        return FeatureImage(self.gray, depth, self.camera, self.corners[kept], self.descriptors[kept])


class _FreshImage(FeatureImage):
    """Its features are found when they are first wanted. Most frames are aligned without them."""

    def __init__(
        self, gray: Array, depth: Array, camera: Camera, find: Callable[[], tuple[Array, Array]]
    ) -> None:
        vars(self).update(gray=gray, depth=depth, camera=camera, _find=find)

    def __getattr__(self, name: str) -> Array:
        if name not in ("corners", "descriptors"):
            raise AttributeError(name)
        vars(self).update(zip(("corners", "descriptors"), vars(self)["_find"](), strict=True))
        return vars(self)[name]


@dataclass(frozen=True, eq=False)
class Keyframe:
    """An image with its place and time."""

    image: FeatureImage
    pose: Array
    time: float = 0.0
    up: Array | None = None
    """As measured, in the optical frame."""
    walls: Array = field(default_factory=lambda: np.zeros((0, 2, 3)))
    """The two ends of each stretch of wall that it shows, in the optical frame."""
    room: int = 0

    @cached_property
    def to_camera(self) -> Array:
        return np.linalg.inv(self.pose)

    def probe(self, points: Array) -> Probe:
        """Test points of the map's frame."""
        return self.image.probe(points, self.to_camera)

    def probe_each(self, groups: Sequence[Array]) -> list[Probe]:
        """As `probe` for each group of points, but many times as fast."""
        whole = self.probe(np.concatenate([np.zeros((0, 3), np.float32), *groups]))
        starts = np.cumsum([0, *map(len, groups)])
        spans = (slice(*ends) for ends in pairwise(np.searchsorted(whole.indices, starts).tolist()))
        arrays = whole.rows, whole.columns, whole.is_solid, whole.is_empty, whole.is_hidden
        return [
            Probe(len(group), whole.indices[span] - start, *(one[span] for one in arrays))
            for group, start, span in zip(groups, starts.tolist(), spans, strict=False)
        ]

    def may_show(self, boxes: Boxes) -> Array:
        """Which of some boxes in the map's frame reach into the field of view."""
        (x, y, z), camera = transform(self.to_camera, boxes.center).T, self.image.camera
        radius = boxes.diagonal / 2
        across, down = (
            np.maximum(z, 0) * half + 1.5 * radius for half in (camera.cx / camera.fx, camera.cy / camera.fy)
        )
        return (z > -radius) & (z < 2 * MAX_RANGE + radius) & (np.abs(x) < across) & (np.abs(y) < down)


def nearest_depth(depth: Array, side: int) -> Array:
    """The least measured depth in the square around each pixel, or a kilometre if it has none."""
    return cv2.erode(np.where(depth > 0, depth, np.float32(1e3)), np.ones((side, side), np.uint8))


@lru_cache(maxsize=4)
def _depth_bounds(image: FeatureImage) -> tuple[Array, Array]:
    """The least and greatest depth around each pixel, which forgives a slightly wrong pose."""
    return nearest_depth(image.depth, 3), cv2.dilate(image.depth, np.ones((3, 3), np.uint8))


def _resampled(frame: Frame, width: int, height: int) -> tuple[Array, Array, Camera]:
    camera, size = frame.camera.resized(width, height), (width, height)
    gray = cv2.resize(cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    depth = cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    if any(camera.distortion):
        matrix, lens = camera.matrix, np.array(camera.distortion)
        across, down = cv2.initUndistortRectifyMap(matrix, lens, np.eye(3), matrix, size, cv2.CV_32FC1)
        gray = cv2.remap(gray, across, down, cv2.INTER_LINEAR)
        depth = cv2.remap(depth, across, down, cv2.INTER_NEAREST)
    return gray, depth, replace(camera, distortion=())


def _features(gray: Array, depth: Array, camera: Camera) -> tuple[Array, Array]:
    detector = cv2.ORB.create(_FEATURES, nlevels=3, edgeThreshold=16, fastThreshold=8)
    # Corners lie at edges, where the depth has holes. There they belong to the nearest surface.
    beside = cv2.erode(np.where(depth > 0, depth, np.float32(MAX_RANGE)), np.ones((5, 5), np.uint8))
    depth = np.where(depth > 0, depth, beside)
    usable = ((depth > 0) & (depth < MAX_RANGE)).astype(np.uint8) * 255
    keypoints, descriptors = detector.detectAndCompute(cv2.createCLAHE(3.0, (4, 3)).apply(gray), usable)
    if not keypoints:
        return np.zeros((0, 3), np.float32), np.zeros((0, 32), np.uint8)
    pixels = np.array([keypoint.pt for keypoint in keypoints])
    columns, rows = np.rint(pixels).astype(int).T
    ranges = depth[rows, columns]
    rays = np.column_stack([(pixels - (camera.cx, camera.cy)) / (camera.fx, camera.fy), np.ones(len(pixels))])
    return (rays * ranges[:, None]).astype(np.float32)[ranges > 0], descriptors[ranges > 0]
