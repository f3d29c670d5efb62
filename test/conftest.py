import os

from scene_describer.ros.runtime.middleware import stay_on_localhost
from scene_describer.ros.tools.workspace import has_ros

stay_on_localhost()

# `make test` runs inside the workspace, where a missing ROS must fail the tests instead of hiding them.
if not has_ros() and "SCENE_DESCRIBER_WITH_ROS" not in os.environ:
    collect_ignore = ["ros"]

    def pytest_terminal_summary(terminalreporter):
        terminalreporter.write_line("test/ros was left out: it needs ROS, which `make test` sets up.")
