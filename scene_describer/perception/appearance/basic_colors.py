"""The eleven basic colour terms, from an object's own pixels."""

import cv2
import numpy as np

from scene_describer.core.arrays import Array

BASIC_COLORS = (
    "black",
    "gray",
    "white",
    "red",
    "orange",
    "yellow",
    "green",
    "blue",
    "purple",
    "pink",
    "brown",
)

_HUE_ENDS = (14, 38, 68, 170, 262, 300, 338, 361)
_HUE_TERMS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "red")
_SURE_SHARE = 0.66
_MIN_PIXELS = 40
_DIM_LEVEL = 0.3
"""If even the image's highlights are darker, or it has one channel, its colours mean little."""


def basic_color(pixels: Array, image: Array) -> tuple[str, bool]:
    """The commonest term for (n, 3) RGB `pixels` of `image`, and whether it is sure enough to be said."""
    sample = image[::16, ::16].reshape(-1, 3)
    white = float(np.quantile(sample.max(axis=1), 0.95)) / 255
    if white < _DIM_LEVEL or not np.ptp(sample, axis=1).any() or not len(pixels):
        return "", False
    hue, saturation, value = cv2.cvtColor(pixels[None].astype(np.float32) / 255, cv2.COLOR_RGB2HSV)[0].T
    value = value / max(white, 0.7)
    terms = np.array(_HUE_TERMS)[np.searchsorted(_HUE_ENDS, hue, "right")]
    warm, vivid = (terms == "orange") | (terms == "yellow"), saturation > 0.42
    # Lamps tint pale things, so a faint hue is no evidence either way.
    terms = np.select(
        [
            (value < 0.13) | ((value < 0.25) & (saturation < 0.55)),
            (saturation < 0.17) & (value > 0.75),
            (saturation < 0.17) & (value > 0.35) & (value < 0.6),
            (saturation < 0.3) | (value < 0.25) | (warm & ~vivid),
            warm & (value < 0.5),
            (terms == "orange") & ((value < 0.7) | (saturation < 0.6)),
            (terms == "red") & ~vivid,
            (terms == "pink") & (value < 0.6),
        ],
        ["black", "white", "gray", "", "brown", "", "", ""],
        terms,
    )
    counts = [np.count_nonzero(terms == term) for term in BASIC_COLORS]
    likeliest = BASIC_COLORS[int(np.argmax(counts))] if max(counts) else ""
    return likeliest, len(pixels) >= _MIN_PIXELS and bool(max(counts) >= _SURE_SHARE * len(pixels))
