"""Bags as a power cut, a full disk or `ros2 bag reindex` leaves them."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from rosbags.rosbag1 import Writer
from rosbags.rosbag2 import CompressionFormat, CompressionMode
from support.recordings import Bag

from scene_describer.core.errors import InputError
from scene_describer.sensors.sources import open_source

FRAMES = 12


def color(number):
    return np.random.default_rng(number).integers(0, 256, (192, 256, 3), np.uint8)


def write(folder, storage, compression=None, numbers=range(FRAMES)):
    """Large enough for several chunks, and for several blocks of a compressor."""
    bag = Bag(storage)
    bag.info("/color/camera_info")
    for number in numbers:
        bag.image("/color/image_raw", color(number), "rgb8", 1 + number)
        bag.image("/depth/image_raw", np.full((48, 64), 1000 + number, np.uint16), "16UC1", 1 + number)
    path = bag.write(folder, compression)
    return path, next(path.glob("recording*")) if path.is_dir() else path


def whole_frames(path):
    numbers = []
    for frame in open_source(path):
        numbers.append(round(frame.stamp) - 1)
        np.testing.assert_array_equal(frame.color, color(numbers[-1]))
        assert frame.depth[0, 0] == pytest.approx(1 + numbers[-1] / 1000)
    return numbers


ZSTD = {mode.name: (mode, CompressionFormat.ZSTD) for mode in CompressionMode}


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("mcap", None),
        ("mcap", ZSTD["STORAGE"]),
        ("mcap", ZSTD["FILE"]),
        ("sqlite3", None),
        ("sqlite3", ZSTD["MESSAGE"]),
        ("ros1", None),
        ("ros1", (Writer.CompressionFormat.LZ4,)),
    ],
)
def test_a_cut_file_gives_its_whole_frames_and_tells_of_the_loss(tmp_path, caplog, storage, compression):
    path, file = write(tmp_path, storage, compression)
    assert whole_frames(path) == [*range(FRAMES)]
    assert "WARNING" not in caplog.text
    (file.parent / "metadata.yaml").unlink(missing_ok=True)
    assert whole_frames(path) == [*range(FRAMES)]
    file.write_bytes(content := file.read_bytes()[: int(file.stat().st_size * 10.95 / FRAMES)])
    assert whole_frames(path) == whole_frames(file) == [*range(10)]
    assert "is lost" in caplog.text
    assert file.read_bytes() == content


def test_frames_after_a_damaged_chunk_are_read(tmp_path, caplog):
    path, file = write(tmp_path, "mcap", ZSTD["STORAGE"], range(24))
    content = file.read_bytes()
    second = content.index(b"\x28\xb5\x2f\xfd", 500_000)
    file.write_bytes(content[:second] + bytes(64) + content[second + 64 :])
    numbers = whole_frames(path)
    assert numbers == sorted(set(numbers))
    assert (numbers[0], numbers[-1]) == (0, 23)
    assert len(numbers) >= 14
    assert "damaged" in caplog.text


@pytest.mark.parametrize(
    "rewrite",
    [lambda text: text.replace("storage_identifier: mcap", 'storage_identifier: ""'), lambda _: "\0" * 99],
    ids=["reindexed on Humble", "never written"],
)
def test_the_metadata_is_not_needed(tmp_path, rewrite):
    path, _ = write(tmp_path, "mcap", numbers=[0])
    (path / "metadata.yaml").write_text(rewrite((path / "metadata.yaml").read_text()))
    assert whole_frames(path) == [0]


def test_splits_are_read_in_order_and_lost_ones_are_named(tmp_path, caplog):
    (bag := tmp_path / "bag").mkdir()
    for number in (2, 10):
        write(tmp_path / str(number), "mcap", numbers=[number])[1].rename(bag / f"run_{number}.mcap")
    (bag / "run_11.mcap").touch()
    shutil.copy(bag / "run_2.mcap", bag / "copy.mcap")
    (bag / "metadata.yaml").write_text("relative_file_paths:\n  - run_1.mcap\n  - run_2.mcap\n")
    assert whole_frames(bag) == [2, 10]
    assert "run_1.mcap, whose messages are lost" in caplog.text
    assert "run_11.mcap is lost" in caplog.text
    (bag / "metadata.yaml").unlink()
    with pytest.raises(InputError, match="several bags"):
        open_source(bag)


def test_messages_that_are_only_in_the_write_ahead_log(tmp_path):
    path, file = write(tmp_path, "sqlite3", numbers=range(3))
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages WHERE id > 3").fetchall()
        database.execute("DELETE FROM messages WHERE id > 3")
        database.execute("PRAGMA journal_mode=WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        shutil.copytree(path, tmp_path / "after the cut")
    assert whole_frames(tmp_path / "after the cut") == [0, 1, 2]
