"""JPEG, PNG, TIFF and similar images, from a file or from a message's payload."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, read_bytes
from scene_describer.sensors.depth_units import to_metres
from scene_describer.sensors.limits import MAX_IMAGE_BYTES, check_image_size

SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".ppm", ".pgm", ".webp")
DEPTH_SUFFIXES = (*SUFFIXES, ".npy", ".exr")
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


def read_depth_values(path: Path) -> Array:
    """(height, width) numbers, in whichever unit the file has."""
    with errors_prefixed_with(path):
        decode = {".npy": _npy_pixels, ".exr": _exr_pixels}.get(path.suffix.lower(), depth_pixels)
        return decode(read_bytes(path, MAX_IMAGE_BYTES))


def read_depth(path: Path, depth_scale: float | None = None) -> Array:
    """(height, width) float32 metres, with 0 where nothing was measured."""
    return to_metres(read_depth_values(path), depth_scale)


def color_pixels(encoded: bytes) -> Array:
    return _rgb(_decode(encoded))


def depth_pixels(encoded: bytes) -> Array:
    image = _decode(encoded)
    if image.mode not in _DEPTH_MODES:
        raise InputError(f"depth must be one 16-bit or float channel, not an 8-bit {image.format} image")
    return np.asarray(image)


def _npy_pixels(content: bytes) -> Array:
    try:
        values = np.squeeze(np.lib.format.read_array(BytesIO(content), allow_pickle=False))
    except Exception as error:  # Its header is parsed as Python, which raises types of its own.
        raise InputError(f"not a NumPy array of numbers: {error}") from None
    if values.ndim != 2 or values.dtype.kind not in "uif" or values.itemsize == 1:
        raise InputError(f"depth must be one 16-bit or float channel, not {values.shape} {values.dtype}")
    check_image_size(*values.shape[::-1])
    return values


def _exr_pixels(content: bytes) -> Array:
    """Blender calls the channel Z, OpenCV calls it Y, and Record3D puts the depth in R."""
    import OpenEXR

    try:
        with OpenEXR.File(BytesIO(content), header_only=True) as file:
            for part in file.parts:
                low, high = np.array(part.header["dataWindow"], int)
                check_image_size(*(high - low + 1).tolist())
        with OpenEXR.File(BytesIO(content), separate_channels=True) as file:
            channels = {name.rpartition(".")[2]: one.pixels for name, one in file.channels().items()}
            return np.array(channels[next((name for name in "ZYVR" if name in channels), min(channels))])
    except InputError:
        raise
    except Exception as error:  # The bindings raise several unrelated types.
        raise InputError(f"not an OpenEXR image: {error}") from None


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
