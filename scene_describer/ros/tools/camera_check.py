"""Tries the camera as the launch file would."""

import subprocess

from scene_describer import msg
from scene_describer.core.errors import InputError
from scene_describer.ros.conversions.images import from_rgbd
from scene_describer.ros.runtime.base_node import NEWEST
from scene_describer.ros.tools.observer import observing
from scene_describer.ros.tools.processes import NodeProcesses

_TIMEOUT = 15.0  # Seconds for the node to start, find the camera and report.


def check_camera(camera: str) -> str:
    """What the camera gives. The InputError is rgbd_sync's own account of what is wrong."""
    frames: list[msg.Rgbd] = []
    with (
        observing("doctor") as observer,
        NodeProcesses(observer.get_namespace(), subprocess.DEVNULL) as nodes,
    ):
        observer.create_subscription(msg.Rgbd, "rgbd", frames.append, NEWEST)
        nodes.start("rgbd_sync", {"camera": camera})

        def works() -> bool:
            return bool(frames) and "frames" in observer.values("rgbd_sync")

        observer.wait(lambda: works() or observer.fault("rgbd_sync") or nodes.dead(), _TIMEOUT)
        if not works():
            raise InputError(observer.fault("rgbd_sync") or "rgbd_sync did not report; run it to see why")
        topics = observer.values("rgbd_sync")
    depth = from_rgbd(frames[-1]).depth
    if not depth.any():
        raise InputError(f"{topics['depth topic']} holds no distances; uncover the sensor")
    measured = (depth > 0).mean()
    return f"{topics['color topic']} and {topics['depth topic']}, with depth in {measured:.0%} of the view"
