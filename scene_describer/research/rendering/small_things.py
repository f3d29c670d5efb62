"""Random boxes, cans, bottles, bowls, mugs, fruit and tools, as (n, 3, 3) triangles in metres."""

import string
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from scene_describer.core.arrays import Array

_TEXTURE_SIDE = 256
_ON_ITS_SIDE = Rotation.from_euler("x", 90, degrees=True).as_matrix()


def block(size: Any) -> Array:
    square = _lathe([(0, -0.5), (0.5**0.5, -0.5), (0.5**0.5, 0.5), (0, 0.5)], 4)
    return square @ Rotation.from_euler("z", 45, degrees=True).as_matrix() * size


def random_thing(random: np.random.Generator) -> tuple[Array, Array]:
    """Its triangles around the origin, upright, lying or leaning, and the rotation that put it so."""
    shapes = (_box, _can, _bottle, _bowl, _mug, _lump, _tool, _rod)
    shape = shapes[random.choice(len(shapes), p=(0.36, 0.14, 0.09, 0.07, 0.1, 0.09, 0.07, 0.08))]
    triangles, turn = shape(random), np.eye(3)
    if shape is not _bowl and random.random() < (0.8 if shape in (_tool, _rod) else 0.25):
        turn = _ON_ITS_SIDE
    if random.random() < 0.15:
        turn = Rotation.from_rotvec((*random.normal(0, 0.35, 2), 0)).as_matrix() @ turn
    turn = Rotation.from_euler("z", random.uniform(0, 7)).as_matrix() @ turn
    triangles = triangles @ turn.T
    return triangles - (triangles.min(axis=(0, 1)) + triangles.max(axis=(0, 1))) / 2, turn


def random_texture(random: np.random.Generator, photographs: Sequence[Array], plain_share: float) -> Array:
    """One colour with a faint grain, or a print with pictures, bands and words, as on a package."""

    def color() -> list[float]:
        hsv = random.uniform(0, 180), 255 * random.beta(0.6, 0.8), 255 * random.beta(2, 0.9)
        return cv2.cvtColor(np.array([[hsv]], np.uint8), cv2.COLOR_HSV2RGB)[0, 0].tolist()

    photo = cv2.resize(photographs[int(random.integers(len(photographs)))], (_TEXTURE_SIDE,) * 2).astype(
        np.float32
    )
    plain = random.random() < plain_share
    share = random.uniform(0, 0.15) if plain else random.uniform(0, 0.8)
    texture = (share * photo + (1 - share) * np.array(color())).astype(np.uint8)
    inks = [color() for _ in range(3)]
    for _ in range(0 if plain else random.integers(4, 30)):
        (x, y), (dx, dy) = random.integers(-20, _TEXTURE_SIDE, 2).tolist(), random.integers(5, 50, 2).tolist()
        ink, mark = inks[random.integers(3)], random.random()
        if mark < 0.55:
            word = "".join(random.choice(list(string.ascii_letters), 7))
            cv2.putText(texture, word, (x, y), int(random.integers(5)), dx / 45, ink, 1 + dy // 18)
        elif mark < 0.75:
            cv2.ellipse(texture, (x, y), (dx, dy), 0, 0, 360, ink, -1)
        else:
            cv2.rectangle(texture, (0 if mark < 0.85 else x, y), (x + 4 * dx, y + dy), ink, -1)
    return texture


def _lathe(profile: Any, sides: int = 28) -> Array:
    """A profile of (radius, height) turned about z."""
    (radii, heights), angles = np.array(profile, float).T, np.linspace(0, 2 * np.pi, sides + 1)
    return _skin(
        np.dstack(
            [
                np.outer(radii, np.cos(angles)),
                np.outer(radii, np.sin(angles)),
                np.outer(heights, angles * 0 + 1),
            ]
        )
    )


def _skin(rings: Array) -> Array:
    a, b, c, d = rings[:-1, :-1], rings[1:, :-1], rings[1:, 1:], rings[:-1, 1:]
    return np.concatenate([np.stack(corners, axis=2).reshape(-1, 3, 3) for corners in ((a, b, c), (a, c, d))])


def _arc(radius: float, thickness: Any, sweep: float) -> Array:
    """A bent tube in the plane of x and z."""
    along, around = np.linspace(-sweep, sweep, 11)[:, None], np.linspace(0, 2 * np.pi, 11)
    reach = radius + thickness * np.cos(around)
    return _skin(
        np.dstack([reach * np.cos(along), thickness * np.sin(around) + 0 * along, reach * np.sin(along)])
    )


def _box(random: np.random.Generator) -> Array:
    return block(
        random.permutation(random.uniform((0.08, 0.05, 0.015), (0.29, 0.2, 0.09))) * random.uniform(0.6, 1)
    )


def _can(random: np.random.Generator) -> Array:
    radius, height = random.uniform(0.025, 0.075), random.uniform(0.03, 0.22)
    top = radius * random.choice([1, 1, 1.2])
    return _lathe([(0, 0), (radius, 0), (top, height), (0, height)])


def _bottle(random: np.random.Generator) -> Array:
    radius, height, neck = random.uniform(0.025, 0.05), random.uniform(0.12, 0.28), random.uniform(0.01, 0.02)
    shoulder, top = np.sort(random.uniform(0.55, 0.92, 2)) * height
    profile = [(0, 0), (radius, 0), (radius, shoulder), (neck, top), (neck, height), (0, height)]
    return _lathe(profile) * (1, random.choice([1, 0.65]), 1)


def _bowl(random: np.random.Generator) -> Array:
    radius, height, angles = (
        random.uniform(0.06, 0.12),
        random.uniform(0.015, 0.09),
        np.linspace(0, np.pi / 2, 8),
    )
    outside = np.column_stack([radius * np.sin(angles), height * (1 - np.cos(angles) ** 0.8)]).real
    return _lathe([*outside, *(outside[::-1] * (0.93, 0.93) + (0, 0.07 * height))]) * random.choice(
        [1, 1, 1, -1]
    )


def _mug(random: np.random.Generator) -> Array:
    radius, height = random.uniform(0.032, 0.055), random.uniform(0.07, 0.14)
    foot = radius * random.uniform(0.7, 1)
    cup = _lathe(
        [(0, 0), (foot, 0), (radius, height), (radius - 0.005, height), (foot - 0.005, 0.008), (0, 0.008)]
    )
    handle = _arc(0.028, 0.006, 1.7) + np.array((foot, 0, height / 2))
    return np.concatenate([cup, handle]) if random.random() < 0.6 else cup


def _lump(random: np.random.Generator) -> Array:
    angles = np.linspace(0, np.pi, 12)
    ball = _lathe(np.column_stack([np.sin(angles), np.cos(angles)]))
    return (
        np.sign(ball)
        * np.abs(ball) ** random.uniform(0.5, 1)
        * random.uniform(0.025, 0.06)
        * random.uniform(0.6, 1.9, 3)
    )


def _tool(random: np.random.Generator) -> Array:
    length, width = random.uniform(0.1, 0.22), random.uniform(0.015, 0.045)
    handle = _lathe([(0, 0), (width / 2, 0), (width / 2, length), (0, length)])
    head = block(random.uniform((0.05, 0.02, 0.02), (0.18, 0.055, 0.06))) + np.array(
        (random.normal(0, 0.02), 0, length)
    )
    foot = [block(random.uniform(0.04, 0.08, 3))] if random.random() < 0.4 else []
    return np.concatenate([handle, head, *foot])


def _rod(random: np.random.Generator) -> Array:
    radius, length = random.uniform(0.007, 0.02), random.uniform(0.1, 0.2)
    if random.random() < 0.35:
        return _arc(0.11, 0.018 * np.sin(np.linspace(0.2, np.pi - 0.2, 11))[:, None] ** 0.5, 4.5 * length)
    return _lathe([(0, 0), (radius, 0), (radius, length), (0, length)], 14)
