"""Replies as JSON that is short enough for a language model to read many of."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any

from scene_describer.agents.room import PlacedChange, RoomState
from scene_describer.core.arrays import Array
from scene_describer.core.cuboid import Cuboid
from scene_describer.core.scene import SceneObject
from scene_describer.language.dialogue.answer import Answer

MAX_BYTES = 2000
_MAX_TEXT_BYTES, _MAX_ROOMS = 900, 16  # So that some rows always fit.
Json = dict[str, Any]
_OBJECT_COLUMNS = ("id", "name", "center", "size", "confidence", "age")
_CHANGE_COLUMNS = ("age", "change", "id", "name", "confidence", "center", "from")


def room_reply(state: RoomState, objects: Sequence[SceneObject], offset: int = 0, text: str = "") -> str:
    scene = state.scene
    head: Json = {
        "room": [scene.room.label, round(float(scene.room.confidence), 2)],
        "view": scene.view.value,
        "camera": _short(state.to_frame[:3, 3]),
        "facing": _short(state.to_frame[:3, 2]),
    }
    if text:
        head["text"] = _shortened(text)
    if nearest := sorted(scene.other_rooms, key=lambda one: math.hypot(*one.position))[:_MAX_ROOMS]:
        head["other_rooms"] = [[one.id, one.room.label] for one in nearest]
    return _with_objects(state, head, objects, offset)


def answer_reply(state: RoomState, answer: Answer, with_goal: bool = False) -> str:
    head: Json = {
        "status": answer.status.value,
        "text": _shortened(answer.text),
        "confidence": round(float(answer.confidence), 2),
    }
    if with_goal and (goal := answer.goal):
        head["goal"] = {"position": _short(goal.position), "orientation": _short(goal.orientation, 3)}
    elif with_goal:
        head |= {"goal": None, "no_goal": answer.no_goal}
    else:
        head["answers"] = answer.answers
    known = {one.id: one for one in state.scene.known_objects}
    return _with_objects(state, head, [known[one] for one in answer.objects if one in known])


def changes_reply(state: RoomState, changes: Sequence[PlacedChange], offset: int) -> str:
    def center(cuboid: Cuboid | None, to_fixed: Array | None) -> list[float] | None:
        if cuboid is None or to_fixed is None or state.scene.camera_pose is None:
            return None
        return _short(cuboid.transformed(to_fixed).center)

    def row(placed: PlacedChange) -> list[Any]:
        change, item = placed.change, placed.change.subject
        subject = [item.id, item.name, round(float(item.confidence), 2)] if item else [None] * 3
        places = (center(one, placed.to_fixed) for one in (item.cuboid if item else None, change.previous))
        return [round(state.age_of(change.stamp)), change.kind.value, *subject, *places]

    return _table(state, {"columns": _CHANGE_COLUMNS}, "changes", list(map(row, changes)), offset)


def to_text(record: Json | list[Any]) -> str:
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False)


def _with_objects(state: RoomState, head: Json, objects: Sequence[SceneObject], offset: int = 0) -> str:
    rows = [
        [
            int(one.id),
            one.name,
            _short(one.cuboid.transformed(state.to_frame).center),
            _short(one.cuboid.size),
            round(float(one.confidence), 2),
            round(state.age_of(one.last_seen)),
        ]
        for one in objects
    ]
    return _table(state, head | {"columns": _OBJECT_COLUMNS}, "objects", rows, offset)


def _table(state: RoomState, head: Json, key: str, rows: list[list[Any]], offset: int) -> str:
    """With as many rows as fit. `more` counts those that follow."""
    place = {
        "frame": state.frame,
        "up": _short(state.to_frame[:3, :3] @ state.scene.up),
        "age": round(state.age),
    }
    rows, shown = rows[offset:], 0
    room = MAX_BYTES - len(to_text(place | head | {key: [], "more": len(rows)}).encode())
    for row in rows:
        if (room := room - len(to_text(row).encode()) - 1) < 0:
            break
        shown += 1
    return to_text(place | head | {key: rows[:shown], "more": len(rows) - shown})


def _shortened(text: str) -> str:
    start = text.encode()[:_MAX_TEXT_BYTES].decode(errors="ignore")
    return text if start == text else f"{start.rpartition(' ')[0]} ..."


def _short(values: Iterable[float], decimals: int = 2) -> list[float]:
    return [round(float(one), decimals) or 0 for one in values]
