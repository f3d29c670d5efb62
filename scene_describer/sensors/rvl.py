"""Wilson's run-length, variable-length depth coding, as `compressedDepth` carries it."""

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.sensors.limits import check_image_size

_MAX_NIBBLES = 9  # Three bits each: enough for a run over the largest image.


def decode_rvl(payload: bytes) -> Array:
    """The uint16 image of a payload that starts with its columns and rows."""
    if len(payload) < 12 or len(payload) % 4:
        raise InputError("the RVL depth is cut short")
    words = np.frombuffer(payload, "<u4")
    width, height = int(words[0]), int(words[1])
    check_image_size(width, height)
    if len(words) > width * height + 3:
        raise InputError(f"the RVL depth is too long for {width}x{height} pixels")
    numbers = _numbers(words[2:])
    is_delta, is_measured = _runs(numbers, width * height)
    zigzag = numbers[is_delta]
    image = np.zeros(width * height, np.uint16)
    image[is_measured] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1)) & 0xFFFF
    return image.reshape(height, width)


def _numbers(words: Array) -> Array:
    octets = words.astype(">u4").view(np.uint8)
    nibbles = np.stack([octets >> 4, octets & 15], axis=1).ravel()
    ends = np.flatnonzero(nibbles < 8)
    lengths = np.diff(ends, prepend=-1)
    if not len(ends) or lengths.max() > _MAX_NIBBLES:
        raise InputError("the RVL depth is corrupt")
    numbers = nibbles[ends].astype(np.int32)
    for back in range(1, lengths.max()):
        longer = np.flatnonzero(lengths > back)
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
    return numbers


def _runs(numbers: Array, pixels: int) -> tuple[Array, Array]:
    """Which numbers are deltas, and which pixels they belong to."""
    is_delta, is_measured = np.zeros(len(numbers), bool), np.zeros(pixels, bool)
    number = pixel = 0
    while pixel < pixels:
        if number + 2 > len(numbers):
            raise InputError("the RVL depth is cut short")
        zeros, measured = numbers[number : number + 2].tolist()
        number, pixel = number + 2 + measured, pixel + zeros + measured
        if number > len(numbers) or pixel > pixels or not zeros + measured:
            raise InputError("the RVL depth is corrupt")
        is_delta[number - measured : number] = True
        is_measured[pixel - measured : pixel] = True
    return is_delta, is_measured
