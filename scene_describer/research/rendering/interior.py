"""The parts of a room that are drawn rather than loaded: its shell, pictures and window."""

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.research.rendering.meshes import TEXTURE_SIDE, Model, Part, block, panel, plain

_WALL_COLORS = ((226, 216, 196), (214, 219, 216), (230, 226, 216), (205, 212, 196), (222, 206, 186))
_FLOOR_COLORS = ((168, 122, 78), (140, 96, 60), (188, 150, 104))
_WHITE = (236, 234, 228)


def shell(size: Array, random: np.random.Generator) -> list[Part]:
    """Floor, ceiling, walls and skirting of a room that reaches from the origin to `size`."""
    x, y, z = np.diag(size)
    paint = _tinted(random.choice(_WALL_COLORS), 1 + 0.012 * _clouds(random, 24, 24))
    parts = [panel(0 * x, x, y, _floorboards(random), tile=1.5), panel(z, x, y, plain(_WHITE), glow=0.25)]
    for start, run in ((0 * x, x), (0 * x, y), (y, x), (x, y)):
        parts.append(panel(start, run, z, paint, tile=2.0))
        parts += block(start - 0.015, start + run + (0.015, 0.015, 0.09), plain(_WHITE))
    return parts


def picture(width: float, height: float, random: np.random.Generator) -> Model:
    """A framed landscape."""
    down = np.linspace(0, 1, TEXTURE_SIDE)[:, None]
    canvas = (90, 140, 200) + down[..., None] * (260, 150, 0) + 14 * _clouds(random, 5, 12)[..., None]
    for level, color in ((0.42, (105, 115, 150)), (0.58, (70, 105, 80)), (0.76, (165, 150, 70))):
        ridge = level + 0.06 * _clouds(random, 6, 1) + 0.012 * _clouds(random, 40, 1)
        brushwork = 1 + 0.13 * _clouds(random, 30, 40)[..., None]
        canvas = np.where((down > ridge)[..., None], color * brushwork, canvas)
    mounted = cv2.copyMakeBorder(
        canvas.clip(0, 255).astype(np.uint8), 30, 30, 24, 24, cv2.BORDER_CONSTANT, value=_WHITE
    )
    x, _, z = np.diag([width - 0.08, 0, height - 0.08])
    face = panel(np.array([0.04 - width / 2, -0.016, 0.04]), x, z, cv2.resize(mounted, canvas.shape[:2]))
    frame = block(
        np.array([-width / 2, -0.015, 0]), np.array([width / 2, 0.015, height]), plain((58, 38, 26))
    )
    return Model((face, *frame), np.array([width, 0.032, height]))


def window(width: float, height: float, random: np.random.Generator) -> Model:
    """Four panes with overexposed trees behind them."""
    leaves = (
        _clouds(random, 6, 6) + 0.6 * _clouds(random, 40, 40) + np.linspace(-1.5, 1.5, TEXTURE_SIDE)[:, None]
    )
    outside = (240, 246, 255) - leaves.clip(0, 2)[..., None] * (52, 36, 66)
    x, _, z = np.diag([width, 0, height])
    parts = [panel(-x / 2, x, z, outside.astype(np.uint8), glow=1.0)]
    for share in (0, 0.5, 1):
        along, level = (share - 0.5) * (width - 0.06), share * (height - 0.06)
        parts += block(
            np.array([along - 0.03, -0.03, 0]), np.array([along + 0.03, 0.03, height]), plain(_WHITE)
        )
        parts += block(
            np.array([-width / 2, -0.028, level]), np.array([width / 2, 0.03, level + 0.06]), plain(_WHITE)
        )
    return Model(tuple(parts), np.array([width, 0.06, height]))


def _floorboards(random: np.random.Generator) -> Array:
    shade = 1 + 0.05 * _clouds(random, 8, 128) + 0.03 * _clouds(random, 40, 256)
    for board in np.split(shade, 16):
        joint = random.integers(TEXTURE_SIDE)
        board *= np.roll(np.repeat(random.normal(1, 0.07, 2), TEXTURE_SIDE // 2), joint)
        board[0] *= 0.78
        board[:, joint] *= 0.78
    return _tinted(random.choice(_FLOOR_COLORS), shade)


def _clouds(random: np.random.Generator, across: int, down: int) -> Array:
    return cv2.resize(
        random.normal(size=(down, across)), (TEXTURE_SIDE, TEXTURE_SIDE), interpolation=cv2.INTER_CUBIC
    )


def _tinted(color: Array, shade: Array) -> Array:
    return (shade[..., None] * color).clip(0, 255).astype(np.uint8)
