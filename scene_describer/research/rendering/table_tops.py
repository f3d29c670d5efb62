"""Made-up table tops, on which simple things stand apart, touch, lean and lie in heaps."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import open3d
from scipy.spatial.transform import Rotation

from scene_describer.core.arrays import Array, as_vector
from scene_describer.core.camera import Camera
from scene_describer.core.frame import Frame
from scene_describer.research.rendering.sensor import stereo_depth, structured_light_depth
from scene_describer.research.rendering.small_things import block, random_texture, random_thing

_SIZE = (448, 336)
_PLAN_STEP_METRES, _PLAN_CELLS = 0.008, 400
_TEXELS_PER_METRE = 700


@dataclass(frozen=True, eq=False)
class _Body:
    triangles: Array
    """(n, 3, 3), on a table whose top is at a z of 0."""
    texture: Array
    turn: Array
    texels_per_metre: float


def render_table_top(random: np.random.Generator, photographs: Sequence[Array]) -> tuple[Frame, Array]:
    """A frame with its true up vector, and an image of instances: 1 for the room, and things from 2."""
    half = random.uniform((0.3, 0.25), (0.9, 0.6))
    room = _room(half, random, photographs)
    bodies = room + _things(half, random, photographs)
    focal = random.uniform(330, 480) if random.random() < 0.75 else random.uniform(480, 760)
    camera = Camera(*_SIZE, focal, focal, _SIZE[0] / 2 - 0.5, _SIZE[1] / 2 - 0.5)
    pitch, distance = random.triangular(12, 42, 89), random.triangular(0.55, 0.75, 1.6) * (focal / 380) ** 0.5
    angles = random.uniform(-50, 50), -90 - pitch, random.normal(0, 4)
    rotation = Rotation.from_euler("ZXZ", angles, degrees=True).as_matrix()
    origin = (*random.normal(0, 0.05, 2), 0.05) - distance * rotation[:, 2]
    color, depth, facing, owners = _cast(bodies, camera, rotation, origin, random)
    sensor = structured_light_depth if random.random() < 0.55 else stereo_depth
    measured = sensor(depth, facing, color.max(axis=-1), camera, random)
    grain = random.uniform(1, 6) * random.standard_normal(color.shape, dtype=np.float32)
    exposure = 255 * (random.uniform(0.35, 0.65) / color.mean()) ** 0.6
    photo = cv2.GaussianBlur(exposure * color + grain, (0, 0), random.uniform(0.4, 1.0)).clip(0, 255)
    # Colour is seldom registered to the pixel.
    photo = np.roll(photo, random.integers(-2, 3, 2), (0, 1)).astype(np.uint8)
    frame = Frame(photo, measured, camera, up_hint=as_vector(rotation[2]))
    return frame, np.maximum(owners - len(room) + 2, 1).astype(np.uint8)


def _room(half: Array, random: np.random.Generator, photographs: Sequence[Array]) -> list[_Body]:
    parts = [
        block((*(2 * half), 0.03)) - (0, 0, 0.015),
        block((12, 12, 0.02)) - (0, 0, random.uniform(0.4, 0.9)),
    ]
    if random.random() < 0.6:
        parts.append(block((8, 0.05, 5)) + np.array((0, half[1] + random.exponential(0.25) + 0.025, 0)))
    if random.random() < 0.3:
        parts.append(block((0.45, 0.05, 0.9)) + np.array((random.normal(0, 0.3), half[1] + 0.12, -0.2)))
    return [
        _Body(part, random_texture(random, photographs, 0.7), np.eye(3), random.uniform(60, 400))
        for part in parts
    ]


def _things(half: Array, random: np.random.Generator, photographs: Sequence[Array]) -> list[_Body]:
    """Each is dropped on what is there, and slid away until something is under its middle."""
    tops, bodies = np.zeros((_PLAN_CELLS, _PLAN_CELLS)), []
    spread, stacking = random.uniform(0.04, 0.2), random.choice([0.0, 0.4, 0.8])
    for _ in range(random.integers(3, 17)):
        triangles, turn = random_thing(random)
        areas = np.linalg.norm(np.cross(*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1)), axis=1)
        chosen = triangles[random.choice(len(areas), 5000, p=areas / areas.sum())]
        samples = np.einsum("nc,nck->nk", random.dirichlet((1, 1, 1), len(chosen)), chosen)
        place, may_stack = random.normal(0, spread, 2), random.random() < stacking
        slide = 0.012 * np.array([np.cos(angle := random.uniform(0, 7)), np.sin(angle)])
        while (np.abs(place) < half - 0.03).all():
            plan = tuple(((samples[:, :2] + place) / _PLAN_STEP_METRES + _PLAN_CELLS / 2).astype(int).T)
            lift = (tops[plan] - samples[:, 2]).max()
            bottom = lift + samples[:, 2].min()
            if bottom < 0.003 or (may_stack and bottom < 0.25 and np.median(tops[plan]) > bottom - 0.03):
                np.maximum.at(tops, plan, samples[:, 2] + lift)
                texture = random_texture(random, photographs, 0.35)
                bodies.append(_Body(triangles + np.array((*place, lift)), texture, turn, _TEXELS_PER_METRE))
                break
            place += slide
    return bodies


def _cast(
    bodies: Sequence[_Body], camera: Camera, rotation: Array, origin: Array, random: np.random.Generator
) -> tuple[Array, Array, Array, Array]:
    """RGB from 0 to 1, exact depth, the cosine at which each ray meets its surface, and its body."""
    caster, tensor = open3d.t.geometry.RaycastingScene(), open3d.core.Tensor.from_numpy
    for body in bodies:
        corners = body.triangles.reshape(-1, 3).astype(np.float32)
        caster.add_triangles(tensor(corners), tensor(np.arange(len(corners), dtype=np.uint32).reshape(-1, 3)))
    shape = (camera.height, camera.width)
    rays = camera.back_project(np.ones(shape, np.float32)).reshape(-1, 3) @ rotation.T
    hits = caster.cast_rays(tensor(np.hstack([np.broadcast_to(origin, rays.shape), rays], dtype=np.float32)))
    depth = np.nan_to_num(hits["t_hit"].numpy(), posinf=20)
    owners = np.where(depth < 20, hits["geometry_ids"].numpy(), 1).astype(int)
    normals, points = hits["primitive_normals"].numpy(), origin + depth[:, None] * rays
    facing = np.einsum("nk,nk->n", normals, rays) / np.linalg.norm(rays, axis=1)
    normals = normals * -np.sign(facing)[:, None]

    albedo = np.zeros((len(rays), 3), np.float32)
    for index, body in enumerate(bodies):
        mine = np.flatnonzero(owners == index)
        side = np.abs(normals[mine] @ body.turn).argmax(axis=1)
        local = (points[mine] - body.triangles.mean(axis=(0, 1))) @ body.turn * body.texels_per_metre
        across, down = (
            np.where(side == 0, local[:, 1], local[:, 0]),
            np.where(side == 2, local[:, 1], -local[:, 2]),
        )
        rows, columns = (np.stack([down, across]) + 90 * side).astype(int) % len(body.texture)
        albedo[mine] = body.texture[rows, columns] / 255
    sun = np.array((*random.normal(0, 0.5, 2), 1.0))
    toward = np.hstack([points + 0.002 * normals, np.broadcast_to(sun, points.shape)], dtype=np.float32)
    lit = cv2.GaussianBlur(
        1 - caster.test_occlusions(tensor(toward)).numpy().reshape(shape).astype("f4"), (0, 0), 2
    )
    direct = random.uniform(0.15, 0.6)
    light = (1 - direct) * (0.85 + 0.15 * normals[:, 2]) + direct * lit.ravel() * (normals @ sun).clip(0, 1)
    color = albedo * light[:, None] * random.uniform(0.6, 1.15) * random.uniform(0.92, 1.08, 3)
    return (
        color.reshape(*shape, 3).astype(np.float32),
        depth.reshape(shape),
        np.abs(facing).reshape(shape),
        owners.reshape(shape),
    )
