"""Ray-casts a room. Shadows are worked out once, on a grid, so that a frame costs one ray a pixel."""

from collections.abc import Sequence

import cv2
import numpy as np
import open3d
import torch
from scipy.ndimage import gaussian_filter

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.research.rendering.meshes import TEXTURE_SIDE, Part

_LAMPS = (((0.5, 0.55, 0.93), (0.50, 0.45, 0.36)), ((0.08, 0.35, 0.65), (0.36, 0.39, 0.45)))
"""A warm ceiling light and cool daylight: places as shares of the room's size, and colours."""
_LAMP_RADIUS = 0.25
_AMBIENT = np.array([0.56, 0.54, 0.50], np.float32)
_AMBIENT_REACH = 0.9
_GAMMA = 2.2
_TO_LINEAR = ((0.04 + 0.92 * np.arange(256) / 255) ** _GAMMA).astype(np.float32)


class Renderer:
    def __init__(self, parts: Sequence[Part], size: Array, cell: float = 0.08, rays: int = 4) -> None:
        """`cell` and `rays` set the fineness of the shadows."""
        corners = np.concatenate([part.corners for part in parts]).astype(np.float32)
        self._caster = open3d.t.geometry.RaycastingScene()
        indices = np.arange(3 * len(corners), dtype=np.uint32).reshape(-1, 3)
        self._caster.add_triangles(*map(open3d.core.Tensor.from_numpy, (corners.reshape(-1, 3), indices)))
        surfaces = np.concatenate([np.concatenate([part.normals, part.uvs], axis=-1) for part in parts])
        self._surfaces = surfaces.astype(np.float32)
        self._materials = np.repeat(np.arange(len(parts)), [len(part.corners) for part in parts])
        self._texels = np.stack([part.texture for part in parts]).reshape(-1, 3)
        self._glows = np.array([part.glow for part in parts], np.float32)
        self._size = size.astype(np.float32)
        self._cell = cell
        self._exposure = torch.from_numpy(self._bake(rays))[None]

    def render(self, camera: Camera, pose: Array) -> tuple[Array, Array, Array]:
        """RGB from 0 to 1, exact depth, and the cosine at which each ray meets its surface."""
        shape = (camera.height, camera.width)
        directions = camera.back_project(np.ones(shape, np.float32)).reshape(-1, 3) @ pose[:3, :3].T.astype(
            "f4"
        )
        origin = pose[:3, 3].astype(np.float32)
        hits = self._cast(np.broadcast_to(origin, directions.shape), directions)
        hit = np.isfinite(hits["t_hit"])
        depth, triangles = np.where(hit, hits["t_hit"], 0), np.where(hit, hits["primitive_ids"], 0)
        weights = np.column_stack([1 - hits["primitive_uvs"].sum(axis=1), hits["primitive_uvs"]])
        surface = np.einsum("nc,nck->nk", weights, self._surfaces.take(triangles, axis=0))
        normals = _unit(surface[:, :3])
        facing = _dot(normals, _unit(directions))
        normals *= -np.sign(facing)[:, None]

        materials = self._materials[triangles]
        columns, rows = np.floor(surface[:, 3:] * TEXTURE_SIDE).astype(int).T % TEXTURE_SIDE
        texels = (materials * TEXTURE_SIDE + TEXTURE_SIDE - 1 - rows) * TEXTURE_SIDE + columns
        light = self._light(origin + depth[:, None] * directions, normals) + self._glows[materials, None]
        linear = (_TO_LINEAR[self._texels.take(texels, axis=0)] * light).reshape(*shape, 3)
        return cv2.pow(linear.clip(1e-5, 1), 1 / _GAMMA), depth.reshape(shape), np.abs(facing).reshape(shape)

    def _light(self, points: Array, normals: Array) -> Array:
        # Looked up a little off the surface, since the grid is dark inside furniture.
        places = (points + np.float32(1.2 * self._cell) * normals) / self._size * 2 - 1
        grid = torch.from_numpy(places[:, ::-1].copy()).view(1, 1, 1, -1, 3)
        sampled = torch.nn.functional.grid_sample(
            self._exposure, grid, padding_mode="border", align_corners=False
        )
        openness, *exposures = sampled.numpy().reshape(1 + len(_LAMPS), -1)
        strengths = [(0.12 + openness**1.5) * (0.9 + 0.15 * normals[:, 2])]
        for (place, _), exposure in zip(_LAMPS, exposures, strict=True):
            toward = np.array(place, np.float32) * self._size - points
            squared = _dot(toward, toward)
            strengths.append(exposure * _dot(normals, toward).clip(0) / np.sqrt(squared) * 14 / (7 + squared))
        return np.column_stack(strengths) @ np.array([_AMBIENT, *(color for _, color in _LAMPS)], np.float32)

    def _bake(self, rays: int) -> Array:
        """For each cell, how open its surroundings are and how much of each lamp it sees."""
        counts = np.round(self._size / self._cell).astype(int).tolist()
        points = ((np.indices(counts).reshape(3, -1).T + 0.5) / counts * self._size).astype(np.float32)
        random = np.random.default_rng(0)
        exposure = np.zeros((1 + len(_LAMPS), len(points)), np.float32)
        for direction in _spread_directions(4 * rays):
            reach = self._cast(points, np.broadcast_to(direction, points.shape))["t_hit"]
            exposure[0] += np.minimum(reach / _AMBIENT_REACH, 1) / (4 * rays)
        for index, (place, _) in enumerate(_LAMPS, start=1):
            for _ in range(rays):
                spots = place * self._size + random.uniform(-1, 1, points.shape) * (
                    _LAMP_RADIUS,
                    _LAMP_RADIUS,
                    0.1,
                )
                exposure[index] += (self._cast(points, spots - points)["t_hit"] > 1) / rays
        return gaussian_filter(exposure.reshape(-1, *counts), (0, 0.7, 0.7, 0.7))

    def _cast(self, origins: Array, directions: Array) -> dict[str, Array]:
        rays = open3d.core.Tensor.from_numpy(np.hstack([origins, directions], dtype=np.float32))
        return {key: values.numpy() for key, values in self._caster.cast_rays(rays).items()}


def _spread_directions(count: int) -> Array:
    heights = (2 * np.arange(count) + 1) / count - 1
    angles, radii = np.arange(count) * np.pi * (3 - np.sqrt(5)), np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("nk,nk->n", first, second)


def _unit(vectors: Array) -> Array:
    return vectors / np.sqrt(_dot(vectors, vectors) + 1e-12)[:, None]
