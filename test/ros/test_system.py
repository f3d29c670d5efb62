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

from scene_describer.research.benchmarks.live.bench import Bench
from scene_describer.research.benchmarks.live.malformed import send_malformed
from scene_describer.ros.tools.processes import NODES, NodeProcesses
from scene_describer.visualization.palette import GOAL

COMMAND = Path(sys.prefix, "bin", "scene-describer")
ROS_VARIABLES = ("AMENT_", "COLCON_", "PYTHONPATH", "LD_LIBRARY_PATH", "_ROS_WHEELS", "SCENE_DESCRIBER_")


@pytest.fixture
def bench(world, tmp_path):
    with (tmp_path / "log").open("w") as log, NodeProcesses(world.namespace, log) as nodes:
        bench = Bench(world.observer, nodes, "default")
        yield bench
        bench.camera.close()
    print((tmp_path / "log").read_text())


def libraries_of(process):
    return " ".join(mapped.path for mapped in psutil.Process(process.pid).memory_maps())


def test_the_nodes_describe_outlive_bad_messages_and_killed_neighbours_and_exit_cleanly(bench, tmp_path):
    bench.parameters["language"] = {"caption": "add"}
    bench.start()
    assert "sofa" in bench.texts[0].data

    result = send_malformed(bench, 150)
    assert result.refused > 20
    assert result.internal_errors == 0
    assert "sofa" in result.description

    for node in set(NODES) - {"perception"}:
        assert "/torch/" not in libraries_of(bench.nodes.running[node])
        assert "/open3d/" not in libraries_of(bench.nodes.running[node])

    for node in ("rgbd_sync", "language"):
        killed = bench.nodes.running.pop(node)
        killed.kill()
        killed.wait()
    bench.wait("a report", lambda: "no frames" in bench.observer.fault("perception"))
    bench.texts.clear()
    for node in ("rgbd_sync", "language"):
        bench.nodes.start(node, bench.parameters[node])
    bench.wait_for_new_scene()
    bench.wait("a new description", lambda: bench.texts)
    assert "sofa" in bench.texts[0].data

    assert bench.nodes.stop() == dict.fromkeys(NODES, 0)
    assert "Traceback" not in (tmp_path / "log").read_text()


def test_the_demo_runs_from_any_folder_with_nothing_sourced(world, tmp_path):
    bare = {name: value for name, value in os.environ.items() if not name.startswith(ROS_VARIABLES)}
    demo = subprocess.run(
        [COMMAND, "demo"], cwd=tmp_path, env=bare, capture_output=True, text=True, timeout=900
    )
    assert demo.returncode == 0, demo.stderr
    described, walked = demo.stdout.split("\n", 1)
    news, answer, found = walked.split("> ")
    assert "sofa" in described and "chair" in news and "The lamp is" in answer and "Goal: x" in found
    assert (cv2.imread(str(tmp_path / "output" / "plan.png")) == GOAL[::-1]).all(axis=2).any()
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
