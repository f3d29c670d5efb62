"""Objects to vision_msgs, and a detector's results from them."""

from collections.abc import Iterable, Sequence

from std_msgs.msg import Header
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
from scene_describer.core.scene import SceneObject
from scene_describer.ros.conversions.scenes import to_object


def to_detections(scene: msg.Scene) -> Detection3DArray:
    """What is in view. Remembered objects are no detections."""
    visible = (thing for thing in scene.objects if thing.visibility == msg.SceneObject.VISIBLE)
    detections = [_to_detection(thing, scene.header, [thing.label]) for thing in visible]
    return Detection3DArray(header=scene.header, detections=detections)


def to_map_objects(things: Iterable[SceneObject], header: Header) -> Detection3DArray:
    """A name that is finer than the label is a second hypothesis. Each is stamped when it was last seen."""
    detections = [
        _to_detection(one, Header(stamp=one.last_seen, frame_id=header.frame_id), [one.label, one.name])
        for one in map(to_object, things)
    ]
    return Detection3DArray(header=header, detections=detections)


def _to_detection(thing: msg.SceneObject, header: Header, classes: Sequence[str]) -> Detection3D:
    results = []
    for class_id in dict.fromkeys(classes):
        results.append(result := ObjectHypothesisWithPose())
        result.hypothesis.class_id, result.hypothesis.score = class_id, thing.confidence
        result.pose.pose = thing.cuboid.pose
    box = BoundingBox3D(center=thing.cuboid.pose, size=thing.cuboid.size)
    return Detection3D(header=header, id=str(thing.id), results=results, bbox=box)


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
