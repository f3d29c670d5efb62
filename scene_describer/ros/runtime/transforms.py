"""A thin adapter for tf2, which the ROS wheels lack."""

from importlib.util import find_spec

from geometry_msgs.msg import Transform, TransformStamped
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with
from scene_describer.ros.conversions.geometry import to_pose, to_xyz
from scene_describer.sensors.messages import transform_matrix

HAS_TF = find_spec("tf2_ros") is not None
_MAX_LAG = 0.2  # Seconds by which a transform may lag behind its image.


class TransformReader:
    def __init__(self, node: Node) -> None:
        if HAS_TF:
            import tf2_ros

            self._buffer = tf2_ros.Buffer()
            self._listener = tf2_ros.TransformListener(self._buffer, node)
        self._latest = 0.0

    def lookup(self, target: str, source: str, stamp: float | None = None) -> Array:
        """The transform of points from `source` to `target`: the latest, or the one at `stamp`.

        With a stamp it may wait, so it must not be called on the executor's thread.
        """
        missing = f"no transform from '{source}' to '{target}'"
        if not HAS_TF:
            raise InputError(f"{missing}, because tf2_ros is not installed")
        import tf2_ros

        if stamp is not None:
            if stamp < self._latest:
                self._buffer.clear()  # A bag has looped, and tf2 would ignore all that follows as old.
            self._latest = stamp
        try:
            found = self._buffer.lookup_transform(
                target.lstrip("/"),
                source.lstrip("/"),
                Time(seconds=stamp or 0),
                Duration(seconds=0 if stamp is None else _MAX_LAG),
            ).transform
        except tf2_ros.TransformException as error:
            raise InputError(f"{missing} ({str(error).strip(' .')})") from None
        with errors_prefixed_with(missing):
            return transform_matrix(found)


class TransformWriter:
    """Does nothing where there is no tf2."""

    def __init__(self, node: Node, static: bool = False) -> None:
        self._broadcaster = None
        if HAS_TF:
            import tf2_ros

            kind = tf2_ros.StaticTransformBroadcaster if static else tf2_ros.TransformBroadcaster
            self._broadcaster = kind(node)

    def send(self, parent: Header, child: str, child_to_parent: Array) -> None:
        if self._broadcaster:
            transform = Transform(
                translation=to_xyz(child_to_parent[:3, 3]), rotation=to_pose(child_to_parent).orientation
            )
            self._broadcaster.sendTransform(
                TransformStamped(header=parent, child_frame_id=child, transform=transform)
            )
