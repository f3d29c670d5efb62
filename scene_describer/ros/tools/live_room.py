"""The running nodes as a room for agents. It publishes on none of their topics."""

import os
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Event, Thread
from typing import Any

import rclpy
from rclpy.exceptions import InvalidNamespaceException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from scene_describer import msg, srv
from scene_describer.agents.room import Room, RoomState
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.geometry.goals import Goal
from scene_describer.language.dialogue.answer import Answer, Status
from scene_describer.ros.conversions.geometry import from_pose
from scene_describer.ros.conversions.images import from_rgbd
from scene_describer.ros.runtime.base_node import NAMESPACE, NEWEST, BaseNode
from scene_describer.ros.runtime.middleware import enlarge_shared_memory
from scene_describer.ros.scene_feed import SceneFeed

_DISCOVERY_SECONDS = 5.0
_REPLY_SECONDS = 40.0  # A new word has the text model loaded.
_FRAMES_KEPT = 30  # A scene arrives later than its frame, by the time that perception takes.
_PICTURE_PERIOD = 0.5  # Seconds between frames that are looked through for better pictures.
# Not `ask` or `question`, which speak, and which may send the robot somewhere.
_SERVICES = {
    "query": (srv.Ask, "language"),
    "find": (srv.Find, "language"),
    "teach": (srv.Teach, "perception"),
}


@dataclass(frozen=True)
class _NoSettings:
    pass


class AgentNode(BaseNode[_NoSettings]):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, _NoSettings(), **options)


class LiveRoom(Room):
    def __init__(self, node: BaseNode, pictures: bool) -> None:
        """Another thread must spin the node."""
        super().__init__()
        self._namespace = node.get_namespace()
        self._latest: tuple[RoomState, float] | None = None
        self._scene_came = Event()
        self._frames: deque[msg.Rgbd] = deque(maxlen=_FRAMES_KEPT)
        self._picture_due = 0.0
        self._clients = {name: node.create_client(kind, name) for name, (kind, _) in _SERVICES.items()}
        node.every(0.5, SceneFeed(node, self._on_scene).flush)
        if pictures:
            node.listen(msg.Rgbd, "rgbd", self._frames.append, NEWEST)

    def state(self) -> RoomState:
        if self._latest is None:
            self._scene_came.wait(_DISCOVERY_SECONDS)
        if self._latest is None:
            raise self._absent("no scene has come from the perception node")
        state, received = self._latest
        return replace(state, age=time.monotonic() - received)

    def ask(self, question: str) -> Answer:
        return _from_answer(self._call("query", question=question).answer)

    def find(self, phrase: str, guess: bool) -> Answer:
        response = self._call("find", phrase=phrase, guess=guess)
        answer, frame = _from_answer(response.answer), self.state().frame
        if not response.goal:
            return replace(answer, no_goal=response.message.removeprefix("no goal: "))
        if response.goal[0].header.frame_id != frame:
            return replace(answer, no_goal="the camera's pose was lost or found just now; try again")
        return replace(answer, goal=Goal.at(from_pose(response.goal[0].pose)))

    def teach(self, name: str, object_id: int) -> None:
        if not any(one.id == object_id for one in self.state().scene.objects):
            raise InputError(f"the latest scene has no object {object_id}")
        self._call("teach", name=name, object_id=object_id)
        self._scene_came.clear()
        self._scene_came.wait(_DISCOVERY_SECONDS)  # The next one has the name.

    def _on_scene(self, message: msg.Scene, scene: Scene) -> None:
        now = time.monotonic()
        self._note(scene)
        frame = next((one for one in self._frames if one.header.stamp == message.header.stamp), None)
        if frame and now >= self._picture_due:
            self._picture_due = now + _PICTURE_PERIOD
            self.album.add(scene, from_rgbd(frame).color)
        self._latest = RoomState.of(scene, message.fixed_frame, message.header.frame_id), now
        self._scene_came.set()

    def _call(self, service: str, **fields: Any) -> Any:
        client, (kind, node), replied = self._clients[service], _SERVICES[service], Event()
        if not client.wait_for_service(_DISCOVERY_SECONDS):
            raise self._absent(f"the {node} node was not found")
        call = client.call_async(kind.Request(**fields))
        call.add_done_callback(lambda _: replied.set())
        if not replied.wait(_REPLY_SECONDS):
            client.remove_pending_request(call)
            raise InputError(f"the {node} node has not replied in {_REPLY_SECONDS:g} s")
        if not call.result().success:
            raise InputError(call.result().message)
        return call.result()

    def _absent(self, what: str) -> InputError:
        domain = os.environ.get("ROS_DOMAIN_ID") or "0"
        return InputError(
            f"{what} in {self._namespace}, ROS domain {domain}; launch the nodes, "
            "and give this server their --namespace and ROS_DOMAIN_ID"
        )


def _from_answer(message: msg.Answer) -> Answer:
    objects = tuple(one.id for one in message.objects)
    return Answer(message.text, tuple(message.answers), message.confidence, objects, Status(message.status))


@contextmanager
def live_room(namespace: str | None, pictures: bool) -> Iterator[LiveRoom]:
    enlarge_shared_memory()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = AgentNode(f"mcp_{os.getpid()}", namespace=namespace or NAMESPACE)
    except InvalidNamespaceException:
        raise InputError(f"--namespace {namespace} is no ROS name") from None
    room, executor, closed = LiveRoom(node, pictures), SingleThreadedExecutor(), Event()
    executor.add_node(node)

    def spin() -> None:
        while not closed.is_set():
            with node.health.guard("a message"):
                executor.spin_once(0.2)

    spinner = Thread(target=spin)
    spinner.start()
    try:
        yield room
    finally:
        closed.set()
        spinner.join()
        node.destroy_node()
        rclpy.try_shutdown()
