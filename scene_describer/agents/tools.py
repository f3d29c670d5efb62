"""The tools. Their docstrings are what the agent reads."""

from typing import Annotated

import cv2
import numpy as np
from mcp.server.mcpserver import Image
from pydantic import Field

from scene_describer.agents.replies import answer_reply, changes_reply, room_reply, to_text
from scene_describer.agents.room import Room
from scene_describer.core.errors import InputError
from scene_describer.core.ontology import key_of, kind_named
from scene_describer.core.scene import SceneObject
from scene_describer.language.dialogue.understanding import MAX_CHARACTERS
from scene_describer.pipeline.narrator import Narrator, Wording
from scene_describer.visualization.floor_plan import draw_floor_plan

Words = Annotated[str, Field(min_length=1, max_length=MAX_CHARACTERS)]
Offset = Annotated[int, Field(ge=0, description="Rows to skip, when an earlier reply had `more`")]


class Tools:
    def __init__(self, room: Room, narrator: Narrator) -> None:
        self._room, self._narrator = room, narrator

    def describe(self) -> str:
        """The room in words, with its largest objects. Start here."""
        state = self._room.state()
        self._narrator.observe(state.scene)
        text = self._narrator.room_description().text or self._narrator.description(Wording()).text
        sure = (one for one in state.scene.objects if not one.doubtful)
        return room_reply(state, sorted(sure, key=lambda one: -one.cuboid.volume), text=text)

    def list_objects(
        self,
        kind: Annotated[str, Field(description="Only these, such as chair or container")] = "",
        room: Annotated[int | None, Field(description="An id from `other_rooms`; else this room")] = None,
        doubtful: Annotated[bool, Field(description="Also those with a confidence under 0.5")] = False,
        offset: Offset = 0,
    ) -> str:
        """The objects of the room, in view or remembered, the nearest first."""
        state = self._room.state()
        rooms = {None: state.scene.objects} | {one.id: one.objects for one in state.scene.other_rooms}
        if room not in rooms:
            raise InputError(f"there is no other room {room}; leave `room` out for this one")
        chosen = [one for one in rooms[room] if (doubtful or not one.doubtful) and _is_of(one, kind)]
        return room_reply(state, sorted(chosen, key=lambda one: np.linalg.norm(one.cuboid.center)), offset)

    def ask(self, question: Words) -> str:
        """Answers one plain question, such as "what is on the table?" or "is the way clear?".

        Left, right and distances are the robot's. If `status` is ambiguous, `text` asks back, and your next
        question may be the reply. Nothing is said aloud.
        """
        answer = self._room.ask(question)
        return answer_reply(self._room.state(), answer)

    def find(
        self,
        phrase: Words,
        guess: Annotated[bool, Field(description="Give the likeliest object, and never ask back")] = False,
    ) -> str:
        """The object that a phrase such as "the chair by the window" means, first in `objects`.

        `goal` is a pose on free floor that faces it, with an x, y, z, w quaternion. The robot does not go.
        """
        answer = self._room.find(phrase, guess)
        return answer_reply(self._room.state(), answer, with_goal=True)

    def changes(
        self,
        within: Annotated[float | None, Field(gt=0, description="Only the last so many seconds")] = None,
        offset: Offset = 0,
    ) -> str:
        """What has appeared, moved or gone, and who came or left, the newest first."""
        state = self._room.state()
        newest_first = reversed(self._room.changes.copy())
        recent = [one for one in newest_first if within is None or state.age_of(one.change.stamp) <= within]
        return changes_reply(state, recent, offset)

    def teach(self, name: Words, object_id: int) -> str:
        """Gives an object that is in view a name, such as "my mug", by which it is known from then on."""
        self._room.teach(name, object_id)
        named = (one.name for one in self._room.state().scene.objects if one.id == object_id)
        return to_text({"id": object_id, "name": next(named, name)})

    def picture(
        self, object_id: Annotated[int | None, Field(description="Leave it out for the plan")] = None
    ) -> list[Image | str]:
        """The camera's best picture of an object, or the floor plan of the room."""
        state = self._room.state()
        if object_id is None:
            plan = draw_floor_plan(state.scene)
            return [Image(data=cv2.imencode(".png", plan[..., ::-1])[1].tobytes(), format="png")]
        if not any(one.id == object_id for one in state.scene.known_objects):
            raise InputError(f"there is no object {object_id}; list_objects gives the ids")
        if (kept := self._room.album.get(object_id)) is None:
            raise InputError(f"this server has had no camera image in which object {object_id} shows")
        taken = to_text({"id": object_id, "age": round(state.age_of(kept.stamp))})
        return [Image(data=kept.jpeg, format="jpeg"), taken]


def _is_of(item: SceneObject, kind: str) -> bool:
    known, own_words = kind_named(kind), ("", key_of(item.name), key_of(item.label))
    return key_of(kind) in own_words or bool(known and item.kind.is_a(known.name))
