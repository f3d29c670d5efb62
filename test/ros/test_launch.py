"""The launch file under the real `ros2 launch`, which comes only with a stock ROS."""

import shutil
import signal
import subprocess
from contextlib import contextmanager

import pytest
from rcl_interfaces.srv import GetParameters
from std_msgs.msg import String

from scene_describer.ros.runtime.base_node import LATCHED

pytestmark = pytest.mark.skipif(not shutil.which("ros2"), reason="ros2 launch comes only with a stock ROS")
LAUNCH = ["ros2", "launch", "--noninteractive", "scene_describer", "kinect.launch.py"]


@contextmanager
def launched(world, *arguments):
    with subprocess.Popen([*LAUNCH, f"namespace:={world.namespace}", *arguments]) as process:
        try:
            yield
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_the_demo_is_described_and_arguments_override_the_parameter_file(world, tmp_path):
    file = tmp_path / "parameters.yaml"
    file.write_text(
        "/**/language:\n  ros__parameters:\n    mode: on_request\n    style: brief\n    use_sim_time: true\n"
    )
    texts = world.collect(String, "text", LATCHED)
    with launched(world, "demo:=true", "speak:=False", f"params_file:={file}", "mode:=on_change"):
        world.until(lambda: texts and len(world.observer.statuses) == 5, timeout=120)
        values = world.call(GetParameters, "language/get_parameters", names=["mode", "style"]).values
        (simulated,) = world.call(GetParameters, "language/get_parameters", names=["use_sim_time"]).values
    assert "sofa" in texts[0].data
    assert simulated.bool_value
    assert [value.string_value for value in values] == ["on_change", "brief"]
    assert set(world.observer.statuses) == {"player", "rgbd_sync", "perception", "language", "visualizer"}


def test_the_robots_role_compresses(world):
    with launched(world, "role:=robot", "camera:=Azure"):
        world.fault("rgbd_sync", "nothing publishes")
        world.fault("speech", "start the language node")
        (compress,) = world.call(GetParameters, "rgbd_sync/get_parameters", names=["compress"]).values
    assert compress.bool_value
    assert set(world.observer.statuses) == {"rgbd_sync", "speech"}


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("camera:=webcam", "kinect1"),
        ("params_file:=absent.yaml", "does not exist"),
        ("depth_scale:=much", "not a number"),
        (f"params_file:={__file__}", "test_launch.py: not"),
        ("rviz:=maybe", "true, false"),
    ],
)
def test_a_bad_argument_is_named(world, argument, words):
    result = subprocess.run([*LAUNCH, argument], capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode != 0
    assert words in result.stdout + result.stderr
