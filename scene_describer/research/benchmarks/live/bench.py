"""The five nodes before the benchmark's camera, and what is seen of them."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from std_msgs.msg import String

from scene_describer import msg
from scene_describer.research.benchmarks.live.camera import BenchCamera
from scene_describer.ros.camera.presets import PLAYER_TOPICS
from scene_describer.ros.conversions.geometry import to_seconds
from scene_describer.ros.runtime.base_node import LATCHED
from scene_describer.ros.runtime.middleware import stay_on_localhost
from scene_describer.ros.tools.observer import Observer, observing
from scene_describer.ros.tools.processes import NODES, NodeProcesses

_TIMEOUT = 180.0  # Seconds, enough for the networks to load on a busy machine.


class Bench:
    def __init__(self, observer: Observer, nodes: NodeProcesses, preset: str) -> None:
        self.observer, self.nodes, self.camera = observer, nodes, BenchCamera(observer)
        self.texts: list[String] = []
        self.ages: list[float] = []
        """Of each scene when it arrived: the seconds since its frame was stamped."""
        self.stamps: set[float] = set()
        self.changes: list[msg.Change] = []
        self.scene, self.cores = msg.Scene(), 0
        self.parameters: dict[str, dict[str, object]] = {
            "rgbd_sync": {**PLAYER_TOPICS},
            "perception": {"preset": preset},
            "speech": {"device": "null"},
        }
        observer.create_subscription(String, "text", self.texts.append, LATCHED)
        observer.create_subscription(msg.Scene, "objects", self._on_scene, 30)

    def start(self) -> float:
        """The seconds until the first description."""
        started = time.monotonic()
        self.texts.clear()
        for node in NODES:
            self.nodes.start(node, {"cores": self.cores, **self.parameters.get(node, {})})
        self.wait("the first description", lambda: self.texts)
        return time.monotonic() - started

    def wait(self, what: str, done: Callable[[], object]) -> float:
        """The seconds that it took."""
        started = time.monotonic()
        self.observer.expect(what, done, self.nodes, _TIMEOUT)
        return time.monotonic() - started

    def spin(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.wait("the end", lambda: time.monotonic() >= end)

    def wait_for_new_scene(self) -> float:
        """The seconds until the scene of a frame that is taken from now on."""
        now = time.time()
        return self.wait("a new scene", lambda: now < to_seconds(self.scene.header.stamp) < time.time())

    def counted(self, name: str) -> int:
        return sum(int(self.observer.values(node).get(name, 0)) for node in NODES)

    def _on_scene(self, scene: msg.Scene) -> None:
        self.scene = scene
        self.stamps.add(to_seconds(scene.header.stamp))
        self.changes += scene.changes
        self.ages.append(time.time() - to_seconds(scene.header.stamp))


@contextmanager
def open_bench(preset: str, log: int | None) -> Iterator[Bench]:
    stay_on_localhost()
    with observing("benchmark") as observer, NodeProcesses(observer.get_namespace(), log) as nodes:
        bench = Bench(observer, nodes, preset)
        with closing(bench.camera):
            yield bench
