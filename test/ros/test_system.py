"""The real nodes and models, as separate processes over DDS."""

import os
import subprocess
import sys
import wave
from pathlib import Path

import cv2
import psutil
import pytest
from support.drivers import SMALL, Driver

from scene_describer.research.benchmarks.live.malformed import send_malformed
from scene_describer.research.benchmarks.live.rig import Rig
from scene_describer.ros.tools.processes import NODES, NodeProcesses

COMMAND = Path(sys.prefix, "bin", "scene-describer")
ROS_VARIABLES = ("AMENT_", "COLCON_", "PYTHONPATH", "LD_LIBRARY_PATH", "_ROS_WHEELS", "SCENE_DESCRIBER_")


@pytest.fixture
def rig(world, tmp_path):
    with (tmp_path / "log").open("w") as log, NodeProcesses(world.namespace, log) as nodes:
        rig = Rig(world.observer, nodes, "default")
        yield rig
        rig.camera.close()
    print((tmp_path / "log").read_text())


def libraries_of(process):
    return " ".join(mapped.path for mapped in psutil.Process(process.pid).memory_maps())


def test_the_nodes_describe_outlive_bad_messages_and_killed_neighbours_and_exit_cleanly(rig, tmp_path):
    rig.parameters["language"] = {"caption": "add"}
    rig.start()
    assert "sofa" in rig.texts[0].data

    survival = send_malformed(rig, 150)
    assert survival.refused > 20
    assert survival.internal_errors == 0
    assert "sofa" in survival.description

    for node in set(NODES) - {"perception"}:
        assert "/torch/" not in libraries_of(rig.nodes.running[node])
        assert "/open3d/" not in libraries_of(rig.nodes.running[node])

    for node in ("rgbd_sync", "language"):
        killed = rig.nodes.running.pop(node)
        killed.kill()
        killed.wait()
    rig.wait("a report", lambda: "no frames" in rig.observer.fault("perception"))
    rig.texts.clear()
    for node in ("rgbd_sync", "language"):
        rig.nodes.start(node, rig.parameters[node])
    rig.wait_for_new_scene()
    rig.wait("a new description", lambda: rig.texts)
    assert "sofa" in rig.texts[0].data

    assert rig.nodes.stop() == dict.fromkeys(NODES, 0)
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_the_demo_runs_from_any_folder_with_nothing_sourced(world, tmp_path):
    bare = {name: value for name, value in os.environ.items() if not name.startswith(ROS_VARIABLES)}
    demo = subprocess.run(
        [COMMAND, "demo"], cwd=tmp_path, env=bare, capture_output=True, text=True, timeout=900
    )
    assert demo.returncode == 0, demo.stderr
    assert "sofa" in demo.stdout
    assert cv2.imread(str(tmp_path / "output" / "overlay.png")).shape[1] == 640
    with wave.open(str(tmp_path / "output" / "speech_00.wav")) as sound:
        assert sound.getnframes() > 3 * sound.getframerate()


def test_the_doctor_tries_the_models_the_sound_and_the_camera(world):
    Driver(world, SMALL)
    with subprocess.Popen(
        [COMMAND, "doctor", "--sound-device", "absent"], stdout=subprocess.PIPE, text=True
    ) as doctor:
        world.until(lambda: doctor.poll() is not None, timeout=300)
        lines = {line.split()[1]: line for line in doctor.stdout}
    assert doctor.returncode == 0, lines
    verdicts = {name: lines[name].split()[0] for name in ("libraries", "models", "voice", "sound", "camera")}
    assert verdicts == {"libraries": "ok", "models": "ok", "voice": "ok", "sound": "warn", "camera": "ok"}
    assert "sofa" in lines["models"]
    assert SMALL.depth in lines["camera"]
