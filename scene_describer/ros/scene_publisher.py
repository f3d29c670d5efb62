"""The perception node's outputs."""

from importlib.util import find_spec

from std_msgs.msg import Header

from scene_describer import msg
from scene_describer.core.scene import Scene
from scene_describer.ros.camera.localisation import ReceivedFrame
from scene_describer.ros.conversions.scenes import to_scene
from scene_describer.ros.conversions.surroundings import to_surroundings
from scene_describer.ros.map_publisher import MapPublisher
from scene_describer.ros.runtime.base_node import LATCHED, NEWEST, BaseNode


class ScenePublisher:
    """What only a keyframe can change is published only with a keyframe."""

    def __init__(self, node: BaseNode, fixed_frame: str) -> None:
        self._health, self._fixed_frame = node.health, fixed_frame
        self.map = MapPublisher(node)
        self._objects = node.create_publisher(msg.Scene, "objects", LATCHED)
        self._surroundings = node.create_publisher(msg.Surroundings, "surroundings", LATCHED)
        self._name_kinds = node.create_publisher(msg.NameKinds, "name_kinds", LATCHED)
        self._published_kinds: dict[str, str] = {}
        self._detections = None
        if find_spec("vision_msgs"):
            from vision_msgs.msg import Detection3DArray

            self._detections = node.create_publisher(Detection3DArray, "detections", NEWEST)

    def publish(self, scene: Scene, received: ReceivedFrame) -> None:
        kinds = {one.name: one.parent for one in scene.objects if one.parent}
        if not kinds.items() <= self._published_kinds.items():
            self._published_kinds = kinds
            self._name_kinds.publish(msg.NameKinds(names=[*kinds], kinds=[*kinds.values()]))
        message = to_scene(scene, received.header, self._fixed_frame)
        if scene.keyframe:
            self._surroundings.publish(to_surroundings(scene, received.header, self._fixed_frame))
            self.map.offer(scene, Header(stamp=received.header.stamp, frame_id=self._fixed_frame))
        self._objects.publish(message)
        self._health.values["objects"] = len(scene.objects)
        if self._detections and self._detections.get_subscription_count():
            from scene_describer.ros.conversions.detections import to_detections

            self._detections.publish(to_detections(message))
