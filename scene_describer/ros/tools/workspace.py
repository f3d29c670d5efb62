"""Lets a command that needs ROS run with nothing sourced."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from scene_describer.core.errors import InputError


def has_ros() -> bool:
    return all(find_spec(module) for module in ("rclpy", "scene_describer.msg"))


def require_ros() -> None:
    if not has_ros():
        raise InputError(
            "ROS or this package's messages are missing; source your colcon workspace, or run `make setup`"
        )


def enter_workspace() -> None:
    """Without ROS, this process starts again in the workspace of `make setup`, if there is one."""
    wrapper = Path(sys.prefix, "bin", "with-ros")
    if not has_ros() and wrapper.exists() and "SCENE_DESCRIBER_WITH_ROS" not in os.environ:
        sys.stdout.flush()
        os.execv(wrapper, [str(wrapper), sys.executable, *sys.orig_argv[1:]])
