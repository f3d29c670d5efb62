"""JPEG, PNG, TIFF and similar images, from a file or from a message's payload."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, read_bytes
from scene_describer.sensors.limits import MAX_IMAGE_BYTES, MAX_RANGE, check_image_size

MILLIMETRES = 1000.0
SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".ppm", ".pgm", ".webp")
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "PPM", "WEBP")
_DEPTH_MODES = ("I", "I;16", "I;16B", "I;16L", "F")
_MIN_PHOTOGRAPH_SIZE = (640, 640)  # Pixels: what the detector needs. A larger JPEG is decoded smaller.


def read_color(path: Path) -> Array:
    """(height, width, 3) uint8 RGB."""
    with errors_prefixed_with(path):
        return color_pixels(read_bytes(path, MAX_IMAGE_BYTES))


def read_photograph(path: Path) -> Array:
    """Like `read_color`, but turned upright as a phone's tag asks. A large JPEG is decoded smaller."""
    with errors_prefixed_with(path):
        return _rgb(_decode(read_bytes(path, MAX_IMAGE_BYTES), photograph=True))


def read_depth(path: Path, depth_scale: float | None = None) -> Array:
    """(height, width) float32 metres, with 0 where nothing was measured."""
    with errors_prefixed_with(path):
        return to_metres(depth_pixels(read_bytes(path, MAX_IMAGE_BYTES)), depth_scale)


def color_pixels(encoded: bytes) -> Array:
    return _rgb(_decode(encoded))


def depth_pixels(encoded: bytes) -> Array:
    image = _decode(encoded)
    if image.mode not in _DEPTH_MODES:
        raise InputError(f"depth must be one 16-bit or float channel, not an 8-bit {image.format} image")
    return np.asarray(image)


def to_metres(values: Array, depth_scale: float | None = None) -> Array:
    """Integers are millimetres and floats are metres, unless `depth_scale` gives the units per metre."""
    if depth_scale is None:
        depth_scale = 1.0 if values.dtype.kind == "f" else MILLIMETRES
    if not 0 < depth_scale < np.inf:
        raise InputError(f"the depth scale is {depth_scale}; it must be a positive number of units per metre")
    with np.errstate(over="ignore", invalid="ignore"):
        depth = np.divide(values, depth_scale, dtype=np.float32)
        if values.dtype != np.uint16 or depth_scale < MILLIMETRES:
            depth[~((depth > 0) & (depth <= MAX_RANGE))] = 0  # Written so that NaN fails too.
    return depth


def _rgb(image: Image.Image) -> Array:
    if image.mode in _DEPTH_MODES:
        raise InputError("this is a depth image, where a colour image is expected")
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def _decode(encoded: bytes, photograph: bool = False) -> Image.Image:
    try:
        image = Image.open(BytesIO(encoded), formats=_FORMATS)
        if photograph:
            image.draft("RGB", _MIN_PHOTOGRAPH_SIZE)
        check_image_size(*image.size)
        image.load()
        if photograph:
            ImageOps.exif_transpose(image, in_place=True)
    except InputError:
        raise
    except UnidentifiedImageError:
        raise InputError(f"not an image ({', '.join(_FORMATS)})") from None
    except Exception as error:  # Pillow's decoders raise half a dozen unrelated types.
        raise InputError(f"the image cannot be decoded: {error}") from None
    return image
