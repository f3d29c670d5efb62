import errno
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import safetensors.numpy
from support.worlds import Block, Robot, ids, looking

from scene_describer.core.errors import InputError
from scene_describer.mapping import storage, views
from scene_describer.mapping.tracker import Tracker

CHAIR, DESK = Block("chair", -0.7, 3.0), Block("desk", 0.7, 3.6, (1.0, 0.6, 0.75))


@pytest.fixture
def saved(tmp_path):
    robot = Robot()
    scene = robot.watch([CHAIR, DESK])
    robot.tracker.save(tmp_path / "new" / "room.memory")
    return robot, tmp_path / "new" / "room.memory", ids(scene)


def test_a_loaded_memory_is_lined_up_with_a_new_fixed_frame(saved):
    _, path, known = saved
    robot, start = Robot(), looking(8, 0.3)
    robot.tracker.load(path)
    scene = robot.watch([DESK], 6, start, told=lambda pose: np.eye(4))
    assert (ids(scene), robot.news) == ({"desk": known["desk"]}, [("gone", "chair")])


def test_an_empty_memory_can_be_saved_and_loaded(saved):
    robot, path, _ = saved
    Tracker().save(path)
    robot.tracker.load(path)
    assert robot.watch([], pose=looking(150)).objects == ()


def test_a_kill_in_the_middle_of_a_save_leaves_the_earlier_file(saved):
    _, path, _ = saved
    before = path.read_bytes()
    # The kernel kills the process when it has written half of the file.
    program = f"""
import resource, signal
from scene_describer.mapping.tracker import Tracker
tracker = Tracker()
tracker.load({str(path)!r})
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before) // 2},) * 2)
tracker.save({str(path)!r})
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -signal.SIGXFSZ
    assert path.read_bytes() == before
    saved[0].tracker.save(path)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "no such memory file"),
        (lambda path: path.write_bytes(b""), "not a memory file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "damaged"),
        (lambda path: safetensors.numpy.save_file({"weights": np.ones(3)}, path), "not a memory file"),
        (lambda path: safetensors.numpy.save_file({}, path, {"memory_version": "7"}), "version 7"),
        (lambda path: os.truncate(path, 257 << 20), "at most 256 MB"),
    ],
)
def test_a_bad_file_is_refused_and_the_memory_stays(saved, spoil, message):
    robot, path, known = saved
    spoil(path)
    with pytest.raises(InputError, match=message):
        robot.tracker.load(path)
    assert ids(robot.watch([], 1, looking(150))) == known


def test_any_changed_byte_is_refused(saved):
    _, path, _ = saved
    whole, random = path.read_bytes(), np.random.default_rng(0)
    expected = storage.read_memory(path).memories[0].tracks[0].box.to_array()
    for place in [*random.integers(0, 3000, 60), *random.integers(0, len(whole), 20)]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(InputError):
            storage.read_memory(path)
    path.write_bytes(whole)
    assert (storage.read_memory(path).memories[0].tracks[0].box.to_array() == expected).all()


def test_the_file_stops_growing(saved, monkeypatch):
    robot, path, _ = saved
    monkeypatch.setattr(views, "MAX_VIEWS", 4)
    sizes = []
    for _ in range(2):
        robot.watch([CHAIR, DESK], 32)
        robot.tracker.save(path)
        sizes.append(path.stat().st_size)
    assert sizes[1] < 1.01 * sizes[0]


def test_a_save_keeps_a_link_and_the_mode_and_a_new_file_is_private(saved, tmp_path):
    _, path, _ = saved
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o400)
    (link := tmp_path / "link").symlink_to(path)
    Tracker().save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o400
    assert storage.read_memory(path).memories == []


@pytest.mark.parametrize(
    "content",
    [
        b"my thesis",
        safetensors.numpy.save({"weights": np.ones(3)}),
        safetensors.numpy.save({}, {"memory_version": "99"}),
    ],
    ids=["text", "a model", "a newer memory"],
)
def test_a_save_leaves_other_files_alone(tmp_path, content):
    (tmp_path / "file").write_bytes(content)
    for path in (tmp_path / "file", tmp_path):
        with pytest.raises(InputError, match=r"left as it is|not a plain file"):
            Tracker().save(path)
    assert (tmp_path / "file").read_bytes() == content


def test_a_full_disk_is_an_error_and_leaves_only_the_earlier_file(saved, monkeypatch):
    robot, path, _ = saved
    before = path.read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"room\.memory: No space left"):
        robot.tracker.save(path)
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], before)


def test_simultaneous_saves_all_succeed(saved):
    robot, path, _ = saved
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(robot.tracker.save, [path] * 24))
    assert storage.read_memory(path).memories
    assert list(path.parent.iterdir()) == [path]
