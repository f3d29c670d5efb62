"""Descriptions and answers to and from their messages."""

from collections.abc import Iterable

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import Header

from scene_describer import msg
from scene_describer.core.scene import SceneObject
from scene_describer.graph.scene_graph import Relation
from scene_describer.language.description import Description, Mention, Sentence
from scene_describer.language.dialogue.answer import Answer
from scene_describer.ros.conversions.geometry import from_pose, to_pose
from scene_describer.ros.conversions.scenes import to_object, to_relation


def to_description(
    description: Description, header: Header, kind: str, relations: Iterable[Relation] = ()
) -> msg.Description:
    sentences = [
        msg.Sentence(
            text=sentence.text,
            tree=sentence.tree,
            objects=list(sentence.objects),
            mentions=[
                msg.Mention(start=one.start, end=one.end, objects=list(one.objects))
                for one in sentence.mentions
            ],
        )
        for sentence in description.sentences
    ]
    return msg.Description(
        header=header,
        kind=kind,
        text=description.text,
        sentences=sentences,
        relations=[to_relation(relation) for relation in relations],
    )


def from_description(message: msg.Description) -> Description:
    return Description(
        tuple(
            Sentence(
                sentence.text,
                sentence.tree,
                tuple(sentence.objects),
                tuple(Mention(one.start, one.end, tuple(one.objects)) for one in sentence.mentions),
            )
            for sentence in message.sentences
        )
    )


def to_answer(
    answer: Answer, question: str, scene: msg.Scene, known: Iterable[SceneObject] = ()
) -> msg.Answer:
    """`known` holds the objects that the message lacks: those of other rooms, and the glimpsed."""
    # What is gone is only among the changes.
    subjects = [subject for change in scene.changes for subject in change.subject]
    others = (to_object(thing) for thing in known if thing.id in answer.objects)
    by_id = {thing.id: thing for thing in (*others, *subjects, *scene.objects)}
    objects = [by_id[number] for number in answer.objects if number in by_id]
    return msg.Answer(
        header=scene.header,
        question=question,
        status=answer.status.value,
        text=answer.text,
        answers=list(answer.answers),
        confidence=float(answer.confidence),
        objects=objects,
        poses=[_pose_of(thing, scene) for thing in objects],
    )


def _pose_of(thing: msg.SceneObject, scene: msg.Scene) -> PoseStamped:
    if not scene.camera_pose:
        return PoseStamped(header=scene.header, pose=thing.cuboid.pose)
    pose = from_pose(scene.camera_pose[0]) @ from_pose(thing.cuboid.pose)
    return PoseStamped(
        header=Header(stamp=scene.header.stamp, frame_id=scene.fixed_frame), pose=to_pose(pose)
    )
