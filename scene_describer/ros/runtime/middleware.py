"""Settings of the middleware, which it reads from the environment at `rclpy.init`."""

import os
from pathlib import Path

_PROFILE = Path(__file__).with_name("large_images.xml")
_OLD_NAME, _NEW_NAME = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"


def stay_on_localhost() -> None:
    """Keeps this process and its children from discovering other machines."""
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    else:
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"


def enlarge_shared_memory() -> None:
    """Gives Fast DDS enough shared memory, unless the user has a profile of their own."""
    if _OLD_NAME not in os.environ and _NEW_NAME not in os.environ:
        older = os.environ.get("ROS_DISTRO", "jazzy") in ("humble", "iron", "jazzy")
        os.environ[_OLD_NAME if older else _NEW_NAME] = str(_PROFILE)
