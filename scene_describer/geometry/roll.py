"""Quarter turns of an image about the optical axis, anticlockwise as in `np.rot90`."""

import math
from dataclasses import replace

import numpy as np

from scene_describer.core.arrays import Array, Vector, as_vector
from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.geometry.upright import has_roll

PixelBox = tuple[int, int, int, int]

_QUARTER = np.array([[0, 1, 0, 0], [-1, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]])


def quarter_turns(up: Vector | Array) -> int:
    """How many, from 0 to 3, make the image most nearly upright."""
    return round(math.atan2(up[0], -up[1]) / (math.pi / 2)) % 4 if has_roll(up) else 0


def turn_matrix(turns: int) -> Array:
    """The rotation from the optical frame to that of the turned image."""
    return np.linalg.matrix_power(_QUARTER[:3, :3], turns % 4)


def turned_frame(frame: Frame, turns: int) -> Frame:
    """What the camera would have given, had it been rolled. Its detections stay in the old pixels."""
    if not turns % 4:
        return frame
    color, depth = (np.ascontiguousarray(np.rot90(image, turns)) for image in (frame.color, frame.depth))
    hint = None if frame.up_hint is None else as_vector(turn_matrix(turns) @ frame.up_hint)
    camera = turned_camera(frame.camera, turns)
    return Frame(color, depth, camera, frame.name, frame.stamp, hint, detections=frame.detections)


def turned_camera(camera: Camera, turns: int) -> Camera:
    for _ in range(turns % 4):
        lens = camera.distortion
        camera = replace(
            camera,
            width=camera.height,
            height=camera.width,
            fx=camera.fy,
            fy=camera.fx,
            cx=camera.cy,
            cy=camera.width - 1 - camera.cx,
            distortion=(*lens[:2], -lens[3], lens[2], *lens[4:]) if lens else (),
        )
    return camera


def turned_box(box: PixelBox, image_size: tuple[int, int], turns: int) -> PixelBox:
    """`image_size` is the width and height before the turn. An empty box stays as it is."""
    (left, top, width, height), (across, down) = box, image_size
    for _ in range(turns % 4 if any(box) else 0):
        left, top, width, height, across, down = top, across - left - width, height, width, down, across
    return left, top, width, height


def upright_share(one: SceneObject, scene: Scene) -> tuple[float, float, float, float]:
    """Its `box2d` in the upright image, in shares of that image's width and height."""
    turns = quarter_turns(scene.up)
    left, top, width, height = turned_box(one.box2d, scene.image_size, turns)
    across, down = scene.image_size[::-1] if turns % 2 else scene.image_size
    return left / across, top / down, width / across, height / down


def turned_scene(scene: Scene, turns: int) -> Scene:
    """Its vectors and image boxes as they are in the turned image. For a scene without changes or a pose."""
    if not turns % 4:
        return scene
    pose, (width, height) = np.linalg.matrix_power(_QUARTER, turns % 4), scene.image_size

    def turned(one: SceneObject) -> SceneObject:
        box2d = turned_box(one.box2d, scene.image_size, turns)
        mask = None if one.mask is None else np.rot90(one.mask, turns)
        return replace(one, cuboid=one.cuboid.transformed(pose), box2d=box2d, mask=mask)

    return replace(
        scene,
        up=as_vector(pose[:3, :3] @ scene.up),
        objects=tuple(map(turned, scene.objects)),
        image_size=(height, width) if turns % 2 else (width, height),
        walls=tuple(replace(wall, normal=as_vector(pose[:3, :3] @ wall.normal)) for wall in scene.walls),
    )
