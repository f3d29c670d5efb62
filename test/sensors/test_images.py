import struct
import tracemalloc
import zlib
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from support.recordings import COLOR, MILLIMETRES, encoded, image_message, rvl

from scene_describer.core.errors import InputError
from scene_describer.sensors.images import compress_color, compress_depth, decode_color, decode_depth

METRES = MILLIMETRES.astype(np.float32) / 1000
HEADER = struct.pack("<iff", 0, 0, 0)
ALPHA = np.full((48, 64, 1), 9, np.uint8)


def compressed(format, data):
    return SimpleNamespace(format=format, data=data)


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize("big_endian", [False, True])
def test_raw_images_decode_exactly_whatever_the_padding_and_byte_order(padding, big_endian):
    colors = {
        "rgb8": COLOR,
        "bgr8": COLOR[..., ::-1].copy(),
        "rgba8": np.dstack([COLOR, ALPHA]),
        "bgra8": np.dstack([COLOR[..., ::-1], ALPHA]).copy(),
        "rgb16": COLOR.astype(np.uint16) * 257,
    }
    for encoding, pixels in colors.items():
        message = image_message(pixels, encoding, padding=padding, big_endian=big_endian)
        np.testing.assert_array_equal(decode_color(message), COLOR)
    for encoding, pixels in {"16UC1": MILLIMETRES, "mono16": MILLIMETRES, "32FC1": METRES}.items():
        message = image_message(pixels, encoding, padding=padding, big_endian=big_endian)
        np.testing.assert_array_equal(decode_depth(message), METRES)


@pytest.mark.parametrize("pattern", ["rggb", "bggr", "gbrg", "grbg"])
def test_a_bayer_pattern_is_named_by_its_first_row(pattern):
    cell = np.array([{"r": 200, "g": 100, "b": 30}[letter] for letter in pattern], np.uint8).reshape(2, 2)
    color = decode_color(image_message(np.tile(cell, (12, 16)), f"bayer_{pattern}8"))
    assert color[10, 10].tolist() == [200, 100, 30]


@pytest.mark.parametrize(
    ("encoding", "red"), [("yuv422", [90, 81, 240, 81]), ("yuv422_yuy2", [81, 90, 81, 240])]
)
def test_yuv(encoding, red):
    pixels = np.tile(np.array(red, np.uint8).reshape(2, 2), (24, 16, 1))
    np.testing.assert_allclose(decode_color(image_message(pixels, encoding))[5, 5], [255, 0, 0], atol=2)


def test_float_depth_that_is_not_a_distance_counts_as_unmeasured():
    pixels = np.full((16, 16), 2.5, np.float32)
    pixels[0, :5] = np.nan, np.inf, -np.inf, -1, 1e30
    assert decode_depth(image_message(pixels, "32FC1"))[0, :6].tolist() == [0, 0, 0, 0, 0, 2.5]


@pytest.mark.parametrize(
    ("format", "stored"),
    [
        ("rgb8; png compressed bgr8", COLOR[..., ::-1]),
        ("png", COLOR[..., ::-1]),
        ("rgb8; png compressed rgb8", COLOR),
    ],
)
def test_compressed_colour_follows_the_last_token(format, stored):
    np.testing.assert_array_equal(decode_color(compressed(format, encoded(stored))), COLOR)


@pytest.mark.parametrize(
    ("format", "data"),
    [
        ("16UC1; compressedDepth", HEADER + encoded(MILLIMETRES)),
        ("16UC1; compressedDepth png", HEADER + encoded(MILLIMETRES)),
        ("16UC1; compressedDepth rvl", HEADER + rvl(MILLIMETRES)),
        ("16UC1; png compressed", encoded(MILLIMETRES)),
        ("16UC1; tiff compressed", encoded(MILLIMETRES, ".tiff")),
        compress_depth(METRES),
    ],
    ids=["humble", "png", "rvl", "bare png", "bare tiff", "our own"],
)
def test_compressed_depth(format, data):
    np.testing.assert_array_equal(decode_depth(compressed(format, data)), METRES)


@pytest.mark.parametrize(("codec", "encode"), [("png", encoded), ("rvl", rvl)])
def test_compressed_float_depth_is_inverse_and_quantised(codec, encode):
    scale, offset = 100 * 101, 1 - 100 * 101 / 10
    steps = np.where(METRES > 0, scale / METRES.clip(0.1) + offset, 0).astype(np.uint16)
    message = compressed(
        f"32FC1; compressedDepth {codec}", struct.pack("<iff", 0, scale, offset) + encode(steps)
    )
    np.testing.assert_allclose(decode_depth(message), METRES, atol=0.003)


def test_compressed_colour_comes_back():
    color = np.full((48, 64, 3), (200, 100, 30), np.uint8)
    np.testing.assert_allclose(decode_color(compressed(*compress_color(color))), color, atol=3)


@pytest.mark.parametrize("holes", [0, 0.1, 0.9, 1])
def test_rvl_carries_any_image(holes):
    random = np.random.default_rng(2)
    pixels = (random.integers(1, 65536, (17, 23)) * (random.random((17, 23)) >= holes)).astype(np.uint16)
    depth = decode_depth(compressed("16UC1; compressedDepth rvl", HEADER + rvl(pixels)))
    np.testing.assert_array_equal(np.rint(depth * 1000), pixels)


@pytest.mark.parametrize(
    ("decode", "change", "cause"),
    [
        (decode_color, {"encoding": "16UC1"}, "swapped"),
        (decode_color, {"encoding": "nv24"}, "'nv24' is not supported"),
        (decode_color, {"step": 64}, "step is 64"),
        (decode_color, {"height": 49}, "49 rows"),
        (decode_color, {"width": 0}, "at least 16"),
        (decode_depth, {}, "'rgb8'; use 16UC1"),
    ],
)
def test_a_bad_message_names_its_fault(decode, change, cause):
    with pytest.raises(InputError, match=cause):
        decode(SimpleNamespace(**vars(image_message(COLOR, "rgb8")) | change))


def test_huge_sizes_are_refused_before_memory_is_taken():
    png = bytearray(encoded(MILLIMETRES))
    png[16:24] = struct.pack(">II", 8000, 8000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    messages = [
        compressed("16UC1; compressedDepth png", HEADER + png),
        compressed("16UC1; compressedDepth rvl", HEADER + struct.pack("<III", 8000, 8000, 0)),
        SimpleNamespace(**vars(image_message(MILLIMETRES, "16UC1")) | {"width": 8000, "height": 8000}),
    ]
    tracemalloc.start()
    for message in messages:
        with pytest.raises(InputError, match="8000x8000; the limit"):
            decode_depth(message)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize(("codec", "encode"), [("png", encoded), ("rvl", rvl)])
def test_damaged_depth_is_refused_or_still_metres(codec, encode):
    random, whole = np.random.default_rng(3), HEADER + encode(MILLIMETRES)
    for _ in range(150):
        data = np.frombuffer(
            whole[: random.choice([len(whole), random.integers(1, len(whole))])], np.uint8
        ).copy()
        data[random.integers(min(len(data), random.choice([40, 9999])), size=2)] = random.integers(
            256, size=2
        )
        with suppress(InputError):
            depth = decode_depth(
                compressed(f"{random.choice(['16UC1', '32FC1'])}; compressedDepth {codec}", data)
            )
            assert depth.dtype == np.float32 and ((depth >= 0) & (depth < 66)).all()
