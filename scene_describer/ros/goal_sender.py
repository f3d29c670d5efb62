"""Sends goals to Nav2, as RViz's goal tool does, and calls them off."""

from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from rclpy.exceptions import InvalidNamespaceException
from rclpy.validate_namespace import validate_namespace

from scene_describer.core.errors import InputError
from scene_describer.ros.runtime.base_node import BaseNode


class GoalSender:
    def __init__(self, node: BaseNode, namespace: str) -> None:
        prefix = "".join(f"/{part}" for part in namespace.split("/") if part)
        try:
            validate_namespace(prefix or "/")
        except InvalidNamespaceException:
            raise InputError(f"the parameter navigation_namespace, {namespace!r}, is no ROS name") from None
        self._publisher = node.create_publisher(PoseStamped, f"{prefix}/goal_pose", 1)
        self._cancel = node.create_client(CancelGoal, f"{prefix}/navigate_to_pose/_action/cancel_goal")

    @property
    def problem(self) -> str | None:
        if self._publisher.get_subscription_count():
            return None
        return f"nothing subscribes to {self._publisher.topic_name}; start Nav2, or set navigation_namespace"

    def send(self, goal: PoseStamped) -> None:
        self._publisher.publish(goal)

    def stop(self) -> None:
        """A request without an id or a stamp cancels every goal."""
        if self._cancel.service_is_ready():
            self._cancel.call_async(CancelGoal.Request())
