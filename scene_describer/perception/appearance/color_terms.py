"""The eleven basic colour terms, as votes of an object's pixels."""

import cv2
import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.perception.appearance.light import Light

COLORS = ("black", "gray", "white", "red", "orange", "yellow", "green", "blue", "purple", "pink", "brown")
BEIGE = "beige"
"""Pale wood, or a white thing under a warm lamp. It takes votes, and is never given."""
_TERMS = (*COLORS, BEIGE)

_HUES = (
    # The term, the hue in degrees at which it ends, and the saturation from which it is more than a tint.
    ("red", 9, 0.225),
    ("orange", 36, 0.33),
    ("yellow", 70, 0.33),
    ("green", 189, 0.075),  # No lamp is green, whereas many are warm and daylight is blue.
    ("blue", 251, 0.24),
    ("purple", 310, 0.18),
    ("pink", 342, 0.18),
    ("red", 361, 0.225),
)
_HUE_TERMS = np.array([_TERMS.index(term) for term, _, _ in _HUES])
_HUE_ENDS, _TINTED = np.array([limits for _, *limits in _HUES]).T
_NOISE = 0.03  # Of full scale, in each channel. It makes dark pixels look saturated.
_HUELESS, _BLACK, _WHITE = 0.08, 0.22, 0.6  # Values, after the light's level is taken out.
_DARK, _PALE = 0.5, 0.5  # The value and the saturation below which a hue has another name.
_BEIGE_SATURATION, _BRICK_SATURATION, _ORANGE_SATURATION = 0.4, 0.43, 0.62
_CREAM_SATURATION = 0.22  # From here on, a warm tint may be the thing's own.

_TINT_POWERS, _EXPOSURES = (0.4, 0.6), (1 / 1.2, 1.2)
"""The light is only estimated, so the pixels vote under each of these shares of its tint and exposures."""
_USUAL_WHITE, _USUAL_HIGHLIGHT = 0.7, 0.8  # Of full scale, in a well exposed room.
_LIT_QUANTILE = 0.77
_SHADING = 0.55  # The share of a pixel's darkness, against the object's lit side, that is put down to shade.
_SHADOW_VOTE = 0.55


def color_votes(pixels: Array, light: Light, highlight: float) -> dict[str, float]:
    """Each term's share of (n, 3) `pixels` in 0 to 1. `highlight` is the level of bright things nearby."""
    tints = np.clip(light.tint, 0.7, 1.3) ** np.array(_TINT_POWERS)[:, None, None]
    hsv = cv2.cvtColor((pixels / tints).astype(np.float32), cv2.COLOR_RGB2HSV)
    hue, saturation, value = np.moveaxis(hsv, 2, 0)
    saturation = saturation - _NOISE / (value + 1e-3)

    overall, nearby = np.clip([light.level / _USUAL_WHITE, highlight / _USUAL_HIGHLIGHT], 0.4, 1.2)
    value = value / (overall**0.44 * nearby**0.3 * np.array(_EXPOSURES)[:, None, None])
    lit = np.sort(value)[..., int(_LIT_QUANTILE * len(pixels)), None]
    terms = _terms(hue, saturation, np.maximum(value, value ** (1 - _SHADING) * lit**_SHADING))
    weights = np.where((terms == _TERMS.index("black")) & (value < lit / 2), _SHADOW_VOTE, 1.0)
    votes = np.bincount(terms.ravel(), weights.ravel(), len(_TERMS))
    return dict(zip(_TERMS, (votes / votes.sum()).tolist(), strict=True))


def _terms(hue: Array, saturation: Array, value: Array) -> Array:
    """Indices into `_TERMS`."""
    sector = np.searchsorted(_HUE_ENDS, hue, "right")
    by_hue = _HUE_TERMS[sector]
    red, orange, yellow, pink = (by_hue == _TERMS.index(term) for term in ("red", "orange", "yellow", "pink"))
    neutral, dark, pale = saturation < _TINTED[sector], value < _DARK, saturation < _PALE
    rules = (
        ((value < _HUELESS) | (neutral & (value < _BLACK)), "black"),
        (neutral & (value < _WHITE), "gray"),
        (neutral & (orange | yellow) & (saturation > _CREAM_SATURATION), BEIGE),
        (neutral, "white"),
        ((orange | yellow) & (saturation < _BEIGE_SATURATION) & (value > _WHITE), BEIGE),
        (orange & (dark | (saturation < _ORANGE_SATURATION)), "brown"),
        (yellow & (dark | pale), "brown"),
        (red & pale & ~dark, "pink"),
        (red & dark & (saturation < _BRICK_SATURATION), "brown"),
        (pink & dark, "purple"),
    )
    return np.select([holds for holds, _ in rules], [_TERMS.index(term) for _, term in rules], by_hue)
