"""The camera's poses in a bag's own TF and odometry, at the stamps of its images."""

import logging
from array import array
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.poses import OPTICAL_TO_X_FORWARD, rigid_transform, to_quaternion
from scene_describer.sensors.bag_frames import TF_TOPICS
from scene_describer.sensors.bag_reader import Bag
from scene_describer.sensors.bag_topics import listed
from scene_describer.sensors.messages import stamp_of
from scene_describer.sensors.trajectory import blended, neighbours, no_pose

_MAX_GAP = 2.0  # Seconds. A localiser may correct map to odom as seldom as once a second.
_LEVEL = 0.3  # The sine of a tilt that still counts as none.
_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class _Link:
    parent: str
    child: str
    rows: Array
    """Each a stamp, x y z and qx qy qz qw, in order of time. A static link has one."""

    def at(self, stamp: float) -> Array:
        found = (0, 0, 0.0) if len(self.rows) == 1 else neighbours(self.rows[:, 0], stamp, _MAX_GAP)
        if found is None:
            first, last = self.rows[[0, -1], 0]
            span = "has a gap there" if first < stamp < last else f"is known from {first:.3f} to {last:.3f}"
            raise InputError(f"the transform from '{self.child}' to '{self.parent}' {span}")
        before, after = (rigid_transform(row[1:4], row[4:]) for row in self.rows[list(found[:2])].tolist())
        return blended(before, after, found[2])


class BagPoses:
    """Reads all links at once, since the one that follows an image's stamp is recorded after that image."""

    def __init__(self, bag: Bag, fixed_frame: str, camera_frame: str) -> None:
        links, fixed_frame = _read_links(bag), fixed_frame.strip().strip("/")
        frames = {name for link in links.values() for name in (link.parent, link.child)}
        if not frames:
            raise InputError("it has neither TF nor odometry; leave out --fixed-frame, or give --poses")
        if fixed_frame not in frames:
            raise InputError(f"it has no frame '{fixed_frame}'; its frames are: {listed(frames)}")
        self._up, self._down = _ancestry(links, camera_frame), _ancestry(links, fixed_frame)
        root = self._up[-1].parent if self._up else camera_frame
        if root != (self._down[-1].parent if self._down else fixed_frame):
            raise InputError(
                f"no transform leads from the images' frame '{camera_frame}' to '{fixed_frame}', only as far"
                f" as '{root}'; record /tf and /tf_static, or leave out --fixed-frame"
            )
        while self._up and self._down and self._up[-1] is self._down[-1]:
            del self._up[-1], self._down[-1]
        moving = [link for link in (*self._up, *self._down) if len(link.rows) > 1]
        if not moving:
            _log.warning("The camera never moves in '%s', so it is taken to stand still", fixed_frame)
        self._camera_frame, self._warned = camera_frame, False
        self._axes: Array | None = None

    def at(self, stamp: float) -> Array:
        """From the optical frame to the fixed one; NaN where a link is missing or broken."""
        try:
            pose = np.linalg.inv(_along(self._down, stamp)) @ _along(self._up, stamp)
        except InputError as error:
            if not self._warned:
                _log.warning("The frame at %.3f has no pose, and is not remembered: %s", stamp, error)
            self._warned = True
            return no_pose()
        self._warned = False
        if self._axes is None:
            # Gazebo labels its images with a link whose z is up. No optical frame stands like that.
            x_forward = "optical" not in self._camera_frame and abs(pose[2, 1]) < _LEVEL < pose[2, 2]
            if x_forward:
                _log.info("Taking %s to have x forward", self._camera_frame)
            self._axes = OPTICAL_TO_X_FORWARD if x_forward else np.eye(4)
        return pose @ self._axes


def _along(links: list[_Link], stamp: float) -> Array:
    pose = np.eye(4)
    for link in links:
        pose = link.at(stamp) @ pose
    return pose


def _ancestry(links: dict[str, _Link], frame: str) -> list[_Link]:
    chain: list[_Link] = []
    while frame in links and links[frame] not in chain:
        chain.append(links[frame])
        frame = links[frame].parent
    return chain


def _read_links(bag: Bag) -> dict[str, _Link]:
    """By child. Odometry stands in for the link from its frame where TF lacks that."""
    odometry = [topic for topic, kind in bag.kinds.items() if kind == "nav_msgs/msg/Odometry"]
    values: dict[tuple[str, str, str], array] = defaultdict(lambda: array("d"))
    for topic, _, message in bag.messages(
        [*odometry, *(one for one in bag.kinds if one.endswith(TF_TOPICS))]
    ):
        for stamped in [message] if topic in odometry else getattr(message, "transforms", ()):
            frames = stamped.header.frame_id.strip("/"), stamped.child_frame_id.strip("/")
            values[(topic, *frames)].extend((stamp_of(stamped), *_numbers(stamped)))
    links: dict[str, _Link] = {}
    for topic, parent, child in sorted(values, key=lambda key: (key[0] in odometry, -len(values[key]))):
        rows = np.reshape(values[topic, parent, child], (-1, 8))
        rows = rows[-1:] if topic.endswith("_static") else rows[np.argsort(rows[:, 0], kind="stable")]
        if topic in odometry and child in links:
            # Such as odometry of base_link, which TF hangs below base_footprint: that one moves with it.
            above = _ancestry(links, child)
            if any(len(link.rows) > 1 or link.parent == parent for link in above):
                continue
            for link in above:
                links[link.parent] = _reversed(link)
            del links[child]
        links.setdefault(child, _Link(parent, child, rows))
    return links


def _reversed(link: _Link) -> _Link:
    """Of a static link."""
    pose = np.linalg.inv(link.at(0))
    return _Link(link.child, link.parent, np.array([[0, *pose[:3, 3], *to_quaternion(pose[:3, :3])]]))


def _numbers(stamped: Any) -> tuple[float, ...]:
    if hasattr(stamped, "transform"):
        shift, turn = stamped.transform.translation, stamped.transform.rotation
    else:
        shift, turn = stamped.pose.pose.position, stamped.pose.pose.orientation
    return shift.x, shift.y, shift.z, turn.x, turn.y, turn.z, turn.w
