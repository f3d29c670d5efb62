"""A node for commands that watch the others from outside."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from scene_describer.core.errors import InputError
from scene_describer.ros.runtime.health import STARTING
from scene_describer.ros.runtime.middleware import enlarge_shared_memory
from scene_describer.ros.tools.processes import NodeProcesses


class Observer(Node):
    def __init__(self, namespace: str) -> None:
        super().__init__("observer", namespace=namespace)
        self.statuses: dict[str, DiagnosticStatus] = {}
        """The newest of each node in this namespace, by the node's own name."""
        self.node_executor = SingleThreadedExecutor()
        self.node_executor.add_node(self)
        self.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)

    def wait(self, done: Callable[[], object], seconds: float) -> bool:
        """Spins until `done()` is true, and says whether that happened in time."""
        end = time.monotonic() + seconds
        while not done():
            if time.monotonic() > end:
                return False
            self.node_executor.spin_once(timeout_sec=0.05)
        return True

    def expect(self, what: str, done: Callable[[], object], nodes: NodeProcesses, seconds: float) -> None:
        """Like `wait`, but raises an InputError that tells why, as soon as it cannot happen."""

        def obstacle() -> str:
            if self.values("perception").get("models") == "failed":
                return self.fault("perception")
            return "".join(f"the {node} node died" for node in nodes.dead()[:1])

        self.wait(lambda: done() or obstacle(), seconds)
        if obstacle() or not done():
            faults = obstacle() or "; ".join(filter(None, map(self.fault, self.statuses)))
            raise InputError(f"gave up waiting for {what}: {faults or 'no node reports a fault'}")

    def values(self, node: str) -> dict[str, str]:
        return {pair.key: pair.value for pair in self.statuses[node].values} if node in self.statuses else {}

    def fault(self, node: str) -> str:
        status = self.statuses.get(node)
        at_fault = status and status.level != DiagnosticStatus.OK and not status.message.startswith(STARTING)
        return status.message if status and at_fault else ""

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        for status in report.status:
            if status.hardware_id == self.get_namespace():
                self.statuses[status.name.rpartition("/")[2]] = status


@contextmanager
def observing(purpose: str) -> Iterator[Observer]:
    """An observer in a namespace of its own, so that nodes started there leave a running robot alone."""
    enlarge_shared_memory()
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    observer = Observer(f"scene_describer_{purpose}_{os.getpid()}")
    try:
        yield observer
    finally:
        for node in observer.node_executor.get_nodes():
            node.destroy_node()
        rclpy.try_shutdown()
