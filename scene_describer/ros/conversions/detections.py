"""Objects to vision_msgs, and a detector's results from them."""

from collections.abc import Sequence

from vision_msgs.msg import (
    BoundingBox3D,
    Detection2DArray,
    Detection3D,
    Detection3DArray,
    ObjectHypothesisWithPose,
)

from scene_describer import msg
from scene_describer.core.detection import Detection, checked_detections
from scene_describer.core.errors import InputError


def to_detections(scene: msg.Scene) -> Detection3DArray:
    """What is in view. Remembered objects are no detections."""
    detections = []
    for thing in scene.objects:
        if thing.visibility != msg.SceneObject.VISIBLE:
            continue
        result = ObjectHypothesisWithPose()
        result.hypothesis.class_id, result.hypothesis.score = thing.label, thing.confidence
        result.pose.pose = thing.cuboid.pose
        box = BoundingBox3D(center=thing.cuboid.pose, size=thing.cuboid.size)
        detections.append(Detection3D(header=scene.header, id=str(thing.id), results=[result], bbox=box))
    return Detection3DArray(header=scene.header, detections=detections)


def from_detections(message: Detection2DArray, classes: Sequence[str]) -> tuple[Detection, ...]:
    """Each with its best hypothesis. A class id that is a number is an index into `classes`."""

    def name_of(class_id: str) -> str:
        if not class_id.strip().isdecimal():
            return class_id
        if len(class_id) > 9 or int(class_id) >= len(classes):
            raise InputError(
                f"class {class_id[:20]} is a number with no name; list the names in detector_classes"
            )
        return classes[int(class_id)]

    found = []
    for one in message.detections:
        box, center = one.bbox, one.bbox.center.position
        if one.results and box.size_x and box.size_y:
            best = max((result.hypothesis for result in one.results), key=lambda hypothesis: hypothesis.score)
            corner = center.x - box.size_x / 2, center.y - box.size_y / 2
            found.append(Detection(name_of(best.class_id), best.score, (*corner, box.size_x, box.size_y)))
    return checked_detections(found)
