"""Brings depth into the colour image's pixels, and the two into a Frame."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.sensors.calibration import fit_camera, same_intrinsics, same_shape
from scene_describer.sensors.limits import check_image_size

DRIVER_SETTINGS = (
    "RealSense: align_depth.enable:=true; Orbbec, Kinect v1 and Xtion: depth_registration:=true; "
    "Azure Kinect: use depth_to_rgb/image_raw; Kinect v2: use qhd/image_depth_rect"
)
_MAX_BASELINE = 1.0  # Metres between the two sensors. More means millimetres, or the wrong frame.
_SAME_VIEW = 0.02  # Of the focal length. Two calibrations of one view differ by less.
_GRID_DENSITY = 0.8  # Grid cells to a depth pixel: under 1, so that surfaces stay closed.
_MAX_SLOPE = 4.0  # Of a ray, 76 degrees off the axis. Lens models diverge beyond.


@dataclass(frozen=True, eq=False)
class DepthSensor:
    """The calibration of depth that is not registered."""

    camera: Camera
    to_color: Array
    """The 4x4 transform of points from its optical frame to the colour camera's."""

    def __post_init__(self) -> None:
        if not np.isfinite(self.to_color).all() or np.linalg.norm(self.to_color[:3, 3]) > _MAX_BASELINE:
            raise InputError(
                f"the transform from depth to colour must be finite and under {_MAX_BASELINE:g} m"
            )


def coaxial_sensor(depth_camera: Camera, color_camera: Camera) -> DepthSensor | None:
    """For depth as seen from the colour camera's place. None unless one image is cropped or zoomed."""
    sizes = [(camera.width, camera.height) for camera in (depth_camera, color_camera)]
    if same_shape(*sizes) and same_intrinsics(color_camera, depth_camera, _SAME_VIEW * depth_camera.fx):
        return None
    return DepthSensor(depth_camera, np.eye(4))


def aligned_sensor(
    depth_camera: Camera | None, depth_size: tuple[int, int], color_camera: Camera
) -> DepthSensor | None:
    """Like `coaxial_sensor`, but a calibration of another size is the raw depth's, and is ignored."""
    fits = depth_camera and (depth_camera.width, depth_camera.height) == depth_size
    return coaxial_sensor(depth_camera, color_camera) if depth_camera and fits else None


def make_frame(
    color: Array,
    depth: Array,
    camera: Camera,
    *,
    depth_sensor: DepthSensor | None = None,
    **details: Any,
) -> Frame:
    """A Frame at the colour image's size, from RGB and depth in metres (see `to_metres`).

    Without `depth_sensor` the depth must be registered already, at any resolution. `details` are
    the Frame's optional fields.
    """
    if color.ndim != 3 or color.shape[2] != 3 or color.dtype != np.uint8:
        raise InputError(f"colour must be (height, width, 3) uint8, not {color.shape} {color.dtype}")
    if depth.ndim != 2:
        raise InputError(f"depth must be (height, width), not {depth.shape}")
    size, depth_size = (color.shape[1], color.shape[0]), (depth.shape[1], depth.shape[0])
    check_image_size(*size)
    check_image_size(*depth_size)
    camera = fit_camera(camera, *size)
    if depth_sensor is not None:
        depth = register_depth(depth, depth_sensor, camera)
    elif not same_shape(size, depth_size):
        raise InputError(
            "depth ({}x{}) is not registered to colour ({}x{}). {}".format(
                *depth_size, *size, DRIVER_SETTINGS
            )
        )
    elif size != depth_size:
        # Interpolation would invent surfaces between near and far pixels.
        depth = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return Frame(color, depth, camera, **details)


def register_depth(depth: Array, sensor: DepthSensor, color_camera: Camera) -> Array:
    """The depth as the colour camera would have measured it.

    Points fall on an undistorted grid slightly coarser than the depth image, so that surfaces stay closed
    and the nearest wins. Each colour pixel then looks its ray up in that grid.
    """
    depth_camera = fit_camera(sensor.camera, depth.shape[1], depth.shape[0])
    transform = sensor.to_color.astype(np.float32)
    points = depth_camera.back_project(depth)[depth > 0] @ transform[:3, :3].T + transform[:3, 3]
    points = points[points[:, 2] > 0.01]
    grid, lookup = _grid(color_camera, min(_GRID_DENSITY * depth_camera.fx, color_camera.fx))
    columns, rows = np.rint(grid.project(points)).T
    inside = (columns >= 0) & (columns < grid.width) & (rows >= 0) & (rows < grid.height)
    nearest = np.full(grid.height * grid.width, np.inf, np.float32)
    np.minimum.at(nearest, (rows * grid.width + columns)[inside].astype(int), points[inside, 2])
    image = np.nan_to_num(nearest, posinf=0).reshape(grid.height, grid.width)
    image = np.where(image > 0, image, cv2.medianBlur(image, 3))
    return cv2.remap(image, lookup[..., 0], lookup[..., 1], cv2.INTER_NEAREST)


@lru_cache(maxsize=2)
def _grid(camera: Camera, focal: float) -> tuple[Camera, Array]:
    """A pinhole camera that covers this one's view, and each pixel's place in it."""
    rays = camera.back_project(np.ones((camera.height, camera.width), np.float32))
    places = np.nan_to_num(rays[..., :2]).clip(-_MAX_SLOPE, _MAX_SLOPE) * np.float32(focal)
    origin = places.min(axis=(0, 1))
    width, height = (np.ceil(places.max(axis=(0, 1)) - origin).astype(int) + 1).tolist()
    check_image_size(width, height)
    return Camera(width, height, focal, focal, -float(origin[0]), -float(origin[1])), places - origin
