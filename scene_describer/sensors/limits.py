"""What is refused before any memory is set aside for it."""

from scene_describer.core.errors import InputError

MIN_SIDE = 16
MAX_SIDE = 8192
MAX_PIXELS = 4096 * 3072
"""The Azure Kinect's largest colour image."""
MAX_IMAGE_BYTES = 8 * MAX_PIXELS
MAX_RANGE = 65.535
"""Metres: what 16-bit millimetres can hold. Anything farther counts as not measured."""


def check_image_size(width: int, height: int) -> None:
    if min(width, height) < MIN_SIDE:
        raise InputError(f"the image is {width}x{height}; each side needs at least {MIN_SIDE} pixels")
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise InputError(
            f"the image is {width}x{height}; the limit is {MAX_SIDE} pixels a side and {MAX_PIXELS:,} in all"
        )
