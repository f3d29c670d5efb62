"""The map for other nodes, in the fixed frame: an occupancy grid, the objects, and a TF frame for each."""

from importlib.util import find_spec

from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from scene_describer.core.arrays import Array
from scene_describer.core.poses import rigid_transform
from scene_describer.core.scene import Scene, SceneObject, View
from scene_describer.ros.conversions.navigation import to_occupancy
from scene_describer.ros.runtime.base_node import LATCHED, BaseNode
from scene_describer.ros.runtime.transforms import HAS_TF, TransformWriter


class MapPublisher:
    """Publishes at the node's own pace, so that a fast camera costs no more than a slow one."""

    def __init__(self, node: BaseNode) -> None:
        self._node, self._transforms = node, TransformWriter(node)
        self._prefix = "_".join([*filter(None, node.get_namespace().split("/")), "object"])
        self._newest: tuple[Scene, Header] | None = None
        self._published: Scene | None = None
        self._things: list[SceneObject] = []
        self._occupancy = node.create_publisher(OccupancyGrid, "occupancy", LATCHED)
        self._objects = None
        if find_spec("vision_msgs"):
            from vision_msgs.msg import Detection3DArray

            self._objects = node.create_publisher(Detection3DArray, "map_objects", LATCHED)

    def offer(self, scene: Scene, header: Header) -> None:
        """From any thread. `header` names the fixed frame. While the pose is lost, the map stands."""
        if scene.camera_pose is not None and scene.view is View.CLEAR:
            self._newest = scene, header

    def publish(self, object_frames: bool) -> None:
        missing = "object_frames needs tf2_ros, which is not installed"
        self._node.health.warning("object frames", missing if object_frames and not HAS_TF else None)
        if not (newest := self._newest):
            return
        scene, header = newest
        if scene is not self._published and scene.camera_pose is not None:
            self._published, self._things = scene, _in_fixed_frame(scene, scene.camera_pose)
            if scene.space:
                self._occupancy.publish(to_occupancy(scene.space.grid, scene.camera_pose, header))
            if self._objects:
                from scene_describer.ros.conversions.detections import to_map_objects

                self._objects.publish(to_map_objects(self._things, header))
        now = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=header.frame_id)
        for one in self._things if object_frames else ():
            pose = rigid_transform(one.cuboid.center, one.cuboid.orientation)
            self._transforms.send(now, f"{self._prefix}_{one.id}", pose)


def _in_fixed_frame(scene: Scene, camera_pose: Array) -> list[SceneObject]:
    return [one.transformed(camera_pose) for one in scene.known_objects if not one.doubtful]
