"""Each parser of ours gives a result or an InputError, in bounded memory, for seeded mutations of good input.

FUZZ_ROUNDS sets how many, for a longer search by hand.
"""

import json
import os
import re
import tracemalloc
from contextlib import suppress
from functools import partial
from random import Random

import numpy as np
import pytest
import safetensors.numpy
from safetensors import safe_open
from support.recordings import CAMERA_YAML, COLOR, MILLIMETRES, Bag, rvl, write_folder, write_tum
from support.rooms import bedroom
from support.worlds import Block, Robot

from scene_describer.core.errors import InputError
from scene_describer.language.captions.layout_files import read_layouts
from scene_describer.mapping import storage
from scene_describer.pipeline.narrator import Narrator
from scene_describer.ros.runtime.params_file import read_sections
from scene_describer.sensors.image_files import read_depth
from scene_describer.sensors.rigs import read_calibration
from scene_describer.sensors.rvl import decode_rvl
from scene_describer.sensors.sources import open_source

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "60"))
MAX_PEAK_BYTES = 200 << 20
TOKENS = [
    *rb"""0 -1 1e308 1e-320 .nan NaN -inf null true [] {} [[ "" &a *a <<: , ; : #""".split(),
    b"\0", b"\xff\xfe", b"\xc3\xa9", b"\n", b"\t", b"9" * 400, b"[" * 2000, b"\xff" * 8, b"\xff\xff\xff\x7f",
]  # fmt: skip


def mutations(content):
    random = Random(0)
    words = [found.span() for found in re.finditer(rb"[\w.+-]+", content[:20_000])]
    for _ in range(ROUNDS):
        mutant = content
        for _ in range(random.choice((1, 1, 2, 4))):
            start = random.randrange(min(len(mutant), random.choice((200, 10**9))) + 1)
            start, end = random.choice([(start, start), (start, start + 1), random.choice(words)])
            token, piece = random.choice(TOKENS), mutant[start : start + random.randrange(80)]
            mutant = random.choice(
                [
                    mutant[:start] + token + mutant[end:],
                    mutant[:start] + token + mutant[start + len(token) :],
                    mutant[:start] + random.randbytes(end - start) + mutant[end:],
                    mutant[:start] + piece * 3 + mutant[start:],
                    mutant[:start] + mutant[start + len(piece) :],
                ]
            )
        yield mutant[: random.randrange(len(mutant) + 1)] if random.random() < 0.1 else mutant


def survives(parse, content):
    parse(content)
    tracemalloc.start()
    try:
        for mutant in mutations(content):
            with suppress(InputError):
                parse(mutant)
        assert tracemalloc.get_traced_memory()[1] < MAX_PEAK_BYTES
    finally:
        tracemalloc.stop()


def file_survives(parse, path, text=None):
    def write_and_parse(content):
        path.write_bytes(content)
        parse()

    survives(write_and_parse, path.read_bytes() if text is None else text.encode())


def read_frames(path, **options):
    for frame in open_source(path, **options):
        assert np.isfinite(frame.depth).all()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("camera.yaml", CAMERA_YAML),
        ("fisheye.yaml", CAMERA_YAML.replace("plumb_bob", "equidistant")),
        (
            "open3d.json",
            '{"width": 64, "height": 48, "fps": 9, "depth_scale": 1, "K": [52,0,0,0,52,0,32,24,1]}',
        ),
        ("K.txt", "52 0 31.5\n0 52.5 23.5\n0 0 1\n"),
        (
            "_info.txt",
            "m_depthShift = 1\n"
            + "m_calibration%sIntrinsic = 52 0 32 0 52 24 0 0 1\n" * 2 % ("Color", "Depth"),
        ),
    ],
    ids=lambda value: value[:12],
)
def test_calibrations(tmp_path, name, text):
    file_survives(lambda: read_calibration(tmp_path / name).rig((64, 48), (64, 48)), tmp_path / name, text)


def test_rvl():
    survives(decode_rvl, rvl(MILLIMETRES[:16, :32]))


def test_numpy_depth(tmp_path):
    np.save(path := tmp_path / "depth.npy", MILLIMETRES[:16, :16])
    file_survives(partial(read_depth, path), path)


@pytest.mark.parametrize("name", ["rgb.txt", "groundtruth.txt"])
def test_tum_indexes(tmp_path, name):
    (write_tum(tmp_path) / "groundtruth.txt").write_text("100.0 1 2 3 0 0 0 1\n100.2 1 2 3 0 0.6 0 0.8\n")
    file_survives(partial(read_frames, tmp_path), tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("poses.txt", "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1\n" * 2),
        ("poses.log", "0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n" * 2),
        ("metadata.json", json.dumps({"poses": [[0, 0, 0, 1, 2, 3, 4]] * 2})),
    ],
    ids=lambda value: value[:9],
)
def test_poses(tmp_path, name, text):
    file_survives(
        partial(read_frames, write_folder(tmp_path), fps=5, poses=tmp_path / name), tmp_path / name, text
    )


@pytest.mark.parametrize("storage", ["ros1", "sqlite3", "mcap"])
@pytest.mark.parametrize("indexed", [False, True])
def test_bags(tmp_path, monkeypatch, storage, indexed):
    if indexed:  # rosbags asks for as many bytes as a damaged size says, but never touches them.
        monkeypatch.setitem(globals(), "MAX_PEAK_BYTES", np.inf)
    else:
        monkeypatch.setattr("scene_describer.sensors.bag_reader._File._reader", None)
    bag = Bag(storage)
    bag.info("/color/camera_info")
    bag.image("/color/image_raw", COLOR[::2, ::2].copy(), "rgb8", 1.0)
    bag.image("/depth/image_raw", MILLIMETRES[::2, ::2].copy(), "16UC1", 1.0)
    path = bag.write(tmp_path)
    file_survives(partial(read_frames, path), next(path.glob("recording*")) if path.is_dir() else path)


def test_object_layouts(tmp_path):
    text = '{"image_id": 1, "objects": [{"category": "chair", "box": [0.1, 0.2, 0.3, 0.4]}]}\n' * 2
    file_survives(partial(read_layouts, tmp_path / "layouts.jsonl"), tmp_path / "layouts.jsonl", text)


def test_parameter_files(tmp_path):
    text = "/**/speech:\n  ros__parameters:\n    rate: 160\n    names: [a, b]\n"
    file_survives(partial(read_sections, tmp_path / "mine.yaml"), tmp_path / "mine.yaml", text)


def test_memories_even_with_a_right_checksum(tmp_path):
    robot, path = Robot(), tmp_path / "room.memory"
    robot.watch([Block("chair", -0.7, 3.0)])
    robot.tracker.save(path)
    with safe_open(path, "numpy") as file:
        header, arrays = file.metadata(), {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
    file_survives(partial(storage.read_memory, path), path)

    def read_with(content):
        records = content.decode(errors="replace")
        changes = {"records": records, "checksum": storage._checksum(records, arrays)}
        path.write_bytes(safetensors.numpy.save(arrays, header | changes))
        storage.read_memory(path)

    survives(read_with, header["records"].encode())


@pytest.mark.parametrize(
    "question", ["How many pillows are on the bed?", "What colour is the lamp to the left of the large bed?"]
)
def test_utterances(question):
    narrator = Narrator()
    narrator.observe(bedroom())

    def ask(content):
        answer = narrator.ask(content.decode(errors="surrogateescape"))
        assert answer.text.strip() or answer.status.value == "not-understood"

    survives(ask, question.encode())
