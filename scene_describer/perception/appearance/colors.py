"""An object's colours as features for the models of wood and saliency."""

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.geometry.room_layout import averaging
from scene_describer.perception.appearance.light import Light

_LIGHTNESS = np.array([12.0, 32, 55, 80], np.float32)
_HUES = np.radians([5, 35, 65, 95, 150, 215, 270, 320]).astype(np.float32)
GLARE = len(_LIGHTNESS) + 3 * len(_HUES)
"""The feature that is the root of the share of overexposed cells."""


def balanced_lab(rgb: Array, light: Light) -> Array:
    """CIELAB for each cell, after most of the light's tint and level are taken out."""
    tint = np.clip(light.tint, 0.75, 1.25) ** 0.8
    level = np.clip(light.level / 0.7, 0.4, 1.2) ** 0.5
    return cv2.cvtColor(np.minimum(rgb / (tint * level), 1).astype(np.float32)[None], cv2.COLOR_RGB2Lab)[0]


def color_features(lab: Array, masks: Array) -> Array:
    """For each region, a soft histogram over lightness and hue, and the mean and spread of its colour."""
    lightness, redness, yellowness = lab.T.copy()
    chroma = np.hypot(redness, yellowness)
    levels = np.exp(-(((lightness - _LIGHTNESS[:, None]) / 15) ** 2))
    levels /= levels.sum(axis=0)
    hues = np.exp(9 * (np.cos(np.arctan2(yellowness, redness) - _HUES[:, None]) - 1))
    tinted, vivid = np.clip(chroma / 14 - 0.2, 0, 1), np.clip(chroma / 25 - 0.5, 0, 1)
    dark = levels[:2].sum(axis=0)
    grays, glare = levels * (1 - tinted), lightness > 95
    bins = np.vstack([grays, hues * tinted * dark, hues * tinted * (1 - dark), hues * vivid, glare])
    weights = averaging(masks)
    mean = weights @ lab
    spread = np.sqrt(np.maximum(weights @ lab**2 - mean**2, 0))
    return np.hstack([np.sqrt(weights @ bins.T), mean / 50, spread / 50, weights @ chroma[:, None] / 50])
