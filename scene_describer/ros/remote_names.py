"""What the language node needs to know of the names that the perception node gives."""

from dataclasses import replace

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from scene_describer import msg, srv
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.ros.runtime.base_node import LATCHED, BaseNode

_LOOK_UP_SECONDS = 25.0
"""The first new word loads the text model."""


class RemoteNames:
    def __init__(self, node: BaseNode) -> None:
        self._kinds: dict[str, str] = {}
        node.listen(msg.NameKinds, "name_kinds", self._on_kinds, LATCHED)
        # A question is answered inside the node's executor, which therefore cannot receive the reply.
        self._caller = Node(
            "_language_look_up",
            namespace=node.get_namespace(),
            use_global_arguments=False,
            start_parameter_services=False,
            enable_rosout=False,
        )
        self._client = self._caller.create_client(srv.LookUp, node.resolve_service_name("look_up"))
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._caller)

    def with_kinds(self, scene: Scene) -> Scene:
        """`SceneObject.msg` has no field for an own name's kind."""

        def completed(item: SceneObject) -> SceneObject:
            return replace(item, parent=self._kinds[item.name]) if item.name in self._kinds else item

        return scene.with_each_object(completed)

    def look_up(self, phrase: str) -> list[int]:
        if not self._client.service_is_ready():
            raise InputError("the perception node is not running")
        call = self._client.call_async(srv.LookUp.Request(phrase=phrase))
        self._executor.spin_until_future_complete(call, _LOOK_UP_SECONDS)
        if not call.done():
            self._client.remove_pending_request(call)
        if not (call.done() and call.result().success):
            raise InputError("the phrase cannot be looked up")
        return list(call.result().objects)

    def close(self) -> None:
        self._executor.shutdown()
        self._caller.destroy_node()

    def _on_kinds(self, message: msg.NameKinds) -> None:
        self._kinds = dict(zip(message.names, message.kinds, strict=False))
