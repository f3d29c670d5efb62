"""`python -m scene_describer.ros.nodes NODE [ROS arguments]` spins a node until SIGINT or SIGTERM."""

import logging
import os
import signal
import sys
import threading
from importlib import import_module

from scene_describer.core.errors import InputError
from scene_describer.ros.runtime.middleware import enlarge_shared_memory

_CLASSES = {
    "rgbd_sync": "SyncNode",
    "perception": "PerceptionNode",
    "language": "LanguageNode",
    "speech": "SpeechNode",
    "visualizer": "VisualizerNode",
    "player": "PlayerNode",
}


def _spin(name: str, signals: list[int]) -> None:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    enlarge_shared_memory()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = getattr(import_module(f"scene_describer.ros.nodes.{name}"), _CLASSES[name])()
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not signals:
        with node.health.guard("a message"):
            executor.spin_once()
    node.close()
    executor.shutdown()
    node.destroy_node()
    rclpy.try_shutdown()


def main() -> None:
    # Ctrl-C may come during the imports, and `ros2 launch` sends it twice. A flag interrupts nothing.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    if name not in _CLASSES:
        sys.exit(f"error: name a node: {', '.join(_CLASSES)}")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("scene_describer").setLevel(logging.INFO)
    try:
        _spin(name, signals)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except ImportError as error:
        sys.exit(
            f"error: {error} in {sys.executable}; activate the virtual environment (docs/installation.md)"
        )
    if threading.active_count() > 1:
        os._exit(0)  # A thread that is still loading a network would crash the interpreter's own exit.


if __name__ == "__main__":
    main()
