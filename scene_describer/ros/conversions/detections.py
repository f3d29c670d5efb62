"""Objects as vision_msgs, for the many tools that read those."""

from vision_msgs.msg import BoundingBox3D, Detection3D, Detection3DArray, ObjectHypothesisWithPose

from scene_describer import msg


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
