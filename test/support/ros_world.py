"""Nodes in the test's own process, with ways to talk to them over DDS."""

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from scene_describer.ros.runtime.base_node import LATCHED

TIMEOUT = 30
"""Generous, since it is reached only when a test fails."""


class World:
    def __init__(self, observer):
        self.observer = observer
        self.namespace = observer.get_namespace()
        self._nodes = []

    def start(self, node_class, *arguments, namespace=None, **parameters):
        overrides = [Parameter(name, value=value) for name, value in parameters.items()]
        node = node_class(*arguments, namespace=namespace or self.namespace, parameter_overrides=overrides)
        self._nodes.append(node)
        self.observer.node_executor.add_node(node)
        return node

    def stop(self, node):
        self._nodes.remove(node)
        try:
            node.close()
        finally:
            self.observer.node_executor.remove_node(node)
            node.destroy_node()

    def close(self):
        for node in self._nodes[:]:
            self.stop(node)

    def collect(self, kind, topic, qos=50):
        """A list that fills as the world spins."""
        received = []
        self.observer.create_subscription(kind, topic, received.append, qos)
        self.spin(0.1)
        return received

    def publisher(self, kind, topic, qos=LATCHED):
        publisher = self.observer.create_publisher(kind, topic, qos)
        self.until(publisher.get_subscription_count)
        return publisher

    def until(self, done, timeout=TIMEOUT):
        assert self.observer.wait(done, timeout), {n: s.message for n, s in self.observer.statuses.items()}

    def spin(self, seconds):
        self.observer.wait(lambda: False, seconds)

    def fault(self, node, words):
        """Waits for a report on /diagnostics that has these words."""
        self.until(lambda: words in self.observer.fault(node))
        return self.observer.fault(node)

    def healthy(self, node):
        self.observer.statuses.pop(node, None)
        self.until(lambda: node in self.observer.statuses and not self.observer.fault(node))

    def call(self, kind, service, **fields):
        client = self.observer.create_client(kind, service)
        self.until(client.service_is_ready)
        reply = client.call_async(kind.Request(**fields))
        self.until(reply.done)
        self.observer.destroy_client(client)
        return reply.result()

    def set(self, node, name, value):
        parameter = Parameter(name, value=value).to_parameter_msg()
        return self.call(SetParameters, f"{node}/set_parameters", parameters=[parameter]).results[0]
