"""The rules on outside packages. import-linter checks those between our own."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "scene_describer"
ROS = (
    "ament_index_python", "cv_bridge", "launch", "launch_ros", "message_filters", "rcl_interfaces",
    "builtin_interfaces", "rclpy", "tf2_ros", "scene_describer.msg", "scene_describer.srv", "std_srvs",
)  # fmt: skip


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def within(name, packages):
    return any(name == package or name.startswith(f"{package}.") for package in packages)


def offenders(is_forbidden, exempt):
    paths = [path for path in PACKAGE.rglob("*.py") if exempt.isdisjoint(path.relative_to(PACKAGE).parts)]
    assert paths
    return [f"{path.name}: {name}" for path in paths for name in imports_of(path) if is_forbidden(name)]


def test_only_the_ros_folder_and_the_live_benchmark_import_ros():
    assert (
        offenders(lambda name: within(name, ROS) or name.split(".")[0].endswith("_msgs"), {"ros", "live"})
        == []
    )


def test_openvino_is_loaded_in_one_place_which_keeps_its_telemetry_out():
    assert offenders(lambda name: within(name, ("openvino",)), set()) == ["runtime.py: openvino"]
    program = """
import sys
from scene_describer.cli.doctor import _libraries
_libraries()
assert "openvino" in sys.modules and sys.modules["openvino_telemetry"] is None
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("module", ["scene_describer", "scene_describer.ros.camera.presets"])
def test_what_the_launch_file_imports_needs_no_pip_package(module):
    # `ros2 launch` runs on the system's Python, outside the virtual environment.
    subprocess.run([sys.executable, "-S", "-c", f"import {module}"], cwd=PACKAGE.parent, check=True)
