from dataclasses import replace

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from std_msgs.msg import Header
from support.rooms import bedroom, random_scene

from scene_describer import msg
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Change, ChangeKind, View, Visibility
from scene_describer.language.dialogue.answer import Status
from scene_describer.ros.conversions.geometry import to_time
from scene_describer.ros.conversions.scenes import MAX_OBJECTS, from_scene, to_scene
from scene_describer.speech.speaker import Priority


@pytest.mark.parametrize("seed", range(10))
def test_a_scene_survives_the_wire(seed):
    scene, room = random_scene(seed), bedroom()
    changes = (
        Change(ChangeKind.MOVED, 5.5, room.objects[0], room.objects[1].cuboid),
        Change(ChangeKind.NEW_ROOM, 5.5),
    )
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = room.objects[0].cuboid.axes, (1, 2, 3)
    vector = np.random.default_rng(seed).random(384, np.float32)
    scene = replace(
        scene, frame="5.500000", stamp=5.5, changes=changes, camera_pose=pose, image_vector=vector
    )
    wire = serialize_message(to_scene(scene, Header(stamp=to_time(5.5))))
    received = from_scene(deserialize_message(wire, msg.Scene))
    assert received == scene
    assert received.camera_pose == pytest.approx(pose)
    assert (received.image_vector == vector).all()


def test_the_constants_are_the_values_of_the_enums():
    pairs = [
        (View, msg.Scene),
        (Visibility, msg.SceneObject),
        (ChangeKind, msg.Change),
        (Status, msg.Answer),
        (Priority, msg.Utterance),
    ]
    for enum, message in pairs:
        assert [getattr(message, member.name) for member in enum] == [member.value for member in enum]


def test_too_many_objects_are_refused():
    message = to_scene(bedroom(), Header())
    message.objects = message.objects[:1] * (MAX_OBJECTS + 1)
    with pytest.raises(InputError, match=f"limit of {MAX_OBJECTS}"):
        from_scene(message)


@pytest.mark.parametrize("size", [0.0, -1.0, float("nan"), float("inf")])
def test_a_cuboid_without_a_real_size_is_refused(size):
    message = to_scene(bedroom(), Header())
    message.objects[0].cuboid.size.x = size
    with pytest.raises(InputError):
        from_scene(message)
