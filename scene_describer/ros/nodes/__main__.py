"""`python -m scene_describer.ros.nodes NODE [ROS arguments]` spins a node until SIGINT or SIGTERM."""

import gc
import logging
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

from scene_describer.core.errors import InputError
from scene_describer.ros.runtime.middleware import enlarge_shared_memory
from scene_describer.ros.runtime.params_file import LAUNCH_VARIABLE, read_sections

_CLASSES = {
    "rgbd_sync": "SyncNode",
    "perception": "PerceptionNode",
    "language": "LanguageNode",
    "speech": "SpeechNode",
    "listener": "ListenerNode",
    "visualizer": "VisualizerNode",
    "player": "PlayerNode",
}


def _node_class(name: str) -> Any:
    return getattr(import_module(f"scene_describer.ros.nodes.{name}"), _CLASSES[name])


def _is_anyones(parameter: str) -> bool:
    modules = (import_module(f"scene_describer.ros.nodes.{name}") for name in _CLASSES)
    kinds = (kind.replace("Node", "Settings") for kind in _CLASSES.values())
    return any(hasattr(getattr(*pair), parameter) for pair in zip(modules, kinds, strict=True))


def _report_unknown_parameters(node: Any) -> None:
    """ROS ignores them. A section for all nodes may hold other nodes' too, so there only a typo counts."""
    files = (Path(path) for flag, path in pairwise(sys.argv) if flag == "--params-file")
    shared: set[str] = set()
    for file in files if node.unknown_parameters() else ():
        with suppress(InputError):  # ROS has read it.
            shared.update(*(keys for section, keys in read_sections(file).items() if section.endswith("*")))
    for name in node.unknown_parameters():
        close = get_close_matches(name, [*vars(node.settings), "use_sim_time", "cores"], 1, cutoff=0.75)
        if name.partition(".")[0] not in shared or (close and not _is_anyones(name)):
            advice = f"did you mean {close[0]}?" if close else f"there are {', '.join(vars(node.settings))}"
            node.health.warning(
                f"parameter {name}", f"there is no parameter {name}, so it is ignored; {advice}"
            )


def _spin(node: Any, signals: list[int]) -> None:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor

    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not signals:
        with node.health.guard("a message"):
            executor.spin_once()
    try:
        node.close()
    finally:
        executor.shutdown()
        node.destroy_node()
        rclpy.try_shutdown()


def _stay_failed(name: str, reason: str, signals: list[int]) -> None:
    """Under the launch file, an exit would only bring the same mistake again every two seconds."""
    import rclpy

    from scene_describer.ros.runtime.base_node import NAMESPACE
    from scene_describer.ros.runtime.health import Health

    print(f"error: {reason}. Mend that, and launch again", file=sys.stderr, flush=True)
    health = Health(rclpy.create_node(name, namespace=NAMESPACE)) if rclpy.ok() else None
    while not signals:
        if health:
            health.error("start", f"the node cannot start: {reason}")
            health.publish()
        time.sleep(0.5)


def _run(name: str, signals: list[int]) -> None:
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    enlarge_shared_memory()
    node = None
    try:
        try:
            rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise InputError(f"ROS refuses the arguments or the parameter file: {error}") from None
        node = _node_class(name)()
    except InputError as error:
        reason = " ".join(str(error).split())
    if node is None:
        if LAUNCH_VARIABLE in os.environ:
            gc.collect()  # Of the node that was half built, which has the same name.
            _stay_failed(name, reason, signals)
        raise InputError(reason)
    _report_unknown_parameters(node)
    _spin(node, signals)


def main() -> None:
    # Ctrl-C may come during the imports, and `ros2 launch` sends it twice. A flag interrupts nothing.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))
    name = sys.argv[1] if len(sys.argv) > 1 else ""
    if name not in _CLASSES:
        sys.exit(f"error: name a node: {', '.join(_CLASSES)}")
    # Idle BLAS threads spin, and a thread that waits 5 ms for the interpreter at each step misses frames.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.setswitchinterval(0.001)
    logging.basicConfig(format="%(message)s")
    logging.getLogger("scene_describer").setLevel(logging.INFO)
    failure = ""
    try:
        _run(name, signals)
    except (InputError, OSError) as error:
        failure = str(error)
    except ImportError as error:
        failure = f"{error} in {sys.executable}; activate the virtual environment (docs/installation.md)"
    if failure:
        print(f"error: {failure}", file=sys.stderr, flush=True)
    # A thread that is still loading a network would crash the interpreter's own exit.
    (os._exit if threading.active_count() > 1 else sys.exit)(1 if failure else 0)


if __name__ == "__main__":
    main()
