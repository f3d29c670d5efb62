"""Switches a frame's screens on. NYU's are nearly all dark, and those in a working office are not."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame

_SIZE = (192, 120)
_LIT_SHARE = 0.75
_UNMEASURED_SHARE = 0.2  # A glossy screen may give no depth.
_MIN_RADIUS = 8  # Pixels.
_STAND = 0.5  # Of a screen's inner radius. What is thinner is its stand.
_BEZEL = (0.04, 0.16)  # Likewise.


def with_lit_screens(frame: Frame, screens: Iterable[Array], random: np.random.Generator) -> Frame:
    """`screens` are masks of the image."""
    color, depth = frame.color, frame.depth
    for mask in screens:
        inward = _distances(mask)
        if (radius := float(inward.max())) < _MIN_RADIUS or random.random() > _LIT_SHARE:
            continue
        reach = int(_STAND * radius) * 2 + 1
        panel = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((reach, reach), np.uint8)) > 0
        face = _distances(panel) > random.uniform(*_BEZEL) * radius
        if face.any():
            left, top, width, height = cv2.boundingRect(face.astype(np.uint8))
            window = np.s_[top : top + height, left : left + width]
            picture = cv2.resize(_picture(frame.color, random), (width, height), interpolation=cv2.INTER_AREA)
            # The camera exposes for the screen, which darkens the room.
            color = cv2.convertScaleAbs(color, alpha=random.uniform(0.6, 1) if color is frame.color else 1)
            color[window][face[window]] = picture[face[window]]
            if random.random() < _UNMEASURED_SHARE:
                depth = depth * ~face
    return replace(frame, color=color, depth=depth)


def _distances(mask: Array) -> Array:
    return cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 3).clip(max=max(mask.shape))


def _picture(photograph: Array, random: np.random.Generator) -> Array:
    """A wallpaper with some windows of text or of pictures."""

    def background() -> Array:
        if random.random() < 0.3:
            return cv2.convertScaleAbs(cv2.resize(photograph[:, ::-1], _SIZE), alpha=1.5)
        tint = random.uniform(0, 255, 3) if random.random() < 0.5 else np.array([20, 120, 240])
        return cv2.resize((tint + random.normal(0, 30, (2, 2, 3))).clip(0, 255).astype(np.uint8), _SIZE)

    picture = background()
    for number in range(random.integers(4)):
        fills = number == 0 and random.random() < 0.5
        left, top = (random.uniform(0, 0.02 if fills else 0.5, 2) * _SIZE).astype(int)
        width, height = (random.uniform(0.95 if fills else 0.25, 1 if fills else 0.7, 2) * _SIZE).astype(int)
        window = picture[top : top + height, left : left + width]
        if random.random() < 0.25:
            window[:] = cv2.resize(background(), window.shape[1::-1])
            continue
        paper, ink = (250, random.integers(90, 230)) if random.random() < 0.75 else (25, 190)
        window[:] = paper
        window[:4] = random.integers(60, 255, 3)
        for line in window[8 :: random.integers(3, 7), random.integers(2, 20) :]:
            line[(random.random(len(line)) < 0.75) & (np.arange(len(line)) < random.integers(width))] = ink
    return picture
