"""The node that owns the networks, the camera's pose and the memory."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.util import find_spec
from threading import Event, Thread
from typing import Any

from std_srvs.srv import Trigger

from scene_describer import msg, srv
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene, View
from scene_describer.mapping.stillness import Stillness
from scene_describer.perception.network.presets import PRESETS
from scene_describer.perception.network.runtime import DEVICES
from scene_describer.ros.camera.localisation import Localisation, OdometryLocalisation, Shot, TfLocalisation
from scene_describer.ros.conversions.images import from_rgbd
from scene_describer.ros.conversions.scenes import to_scene
from scene_describer.ros.memory_keeper import MemoryKeeper
from scene_describer.ros.runtime.base_node import LATCHED, NEWEST, SILENCE_TIMEOUT, BaseNode
from scene_describer.ros.runtime.newest_worker import NewestWorker
from scene_describer.ros.runtime.settings import optional_path, setting

_RETRY_AFTER = 10.0
_REFRESH_AFTER = 10.0
"""Seconds after which even a view that has not changed is parsed again."""
_VIEW_FAULTS = {
    View.DARK: "the image is too dark to read; turn on a light, or check the camera's exposure",
    View.NO_DEPTH: "the depth image is nearly empty; uncover the sensor, or move it back from the obstacle",
}
Parse = Callable[[Frame], Scene]


@dataclass(frozen=True)
class PerceptionSettings:
    preset: str = setting("default", "Trades speed against accuracy.", choices=tuple(PRESETS), fixed=True)
    device: str = setting("auto", "Where the network runs.", choices=DEVICES, fixed=True)
    backbone: str = setting(
        "", "A folder with the backbone's weights. Empty to download them once.", fixed=True
    )
    models: str = setting("", "A folder of heads that you trained. Empty for the shipped ones.", fixed=True)
    own_names: tuple[str, ...] = setting((), "Further names to give to objects that match them.", fixed=True)
    own_names_model: str = setting(
        "", "A folder with SigLIP's weights. Empty to download them once.", fixed=True
    )
    rate: float = setting(4.0, "The most frames parsed a second.", within=(0.1, 60))
    skip_still_frames: bool = setting(True, "Parse an unchanging view only every few seconds.")
    fixed_frame: str = setting("", "A TF frame with z up, such as map. Empty for RGB-D odometry.", fixed=True)
    odometry_budget: float = setting(0.15, "Its share of one core.", within=(0.01, 1), fixed=True)
    imu_topic: str = setting(
        "auto", "Gives the up vector without fixed_frame: a topic, auto or none.", fixed=True
    )
    memory_file: str = setting("", "Loaded at the start; saved every minute and at the end.", fixed=True)


def load_parser(settings: PerceptionSettings) -> Parse:
    from scene_describer.perception.parser import VisualParser

    folders = optional_path(settings.backbone), optional_path(settings.models)
    return VisualParser(*folders, settings.device, settings.preset, unnamed=bool(settings.own_names)).parse


class PerceptionNode(BaseNode[PerceptionSettings]):
    def __init__(self, load: Callable[[PerceptionSettings], Parse] = load_parser, **options: Any) -> None:
        super().__init__("perception", PerceptionSettings(), **options)
        settings = self.settings
        self._memory = MemoryKeeper(settings.memory_file, self.health)
        self._stillness = Stillness()
        if settings.own_names:
            self._memory.learn_names(
                settings.own_names, optional_path(settings.own_names_model), settings.device
            )
        self._localisation: Localisation = (
            TfLocalisation(self, settings.fixed_frame)
            if settings.fixed_frame
            else OdometryLocalisation(self, settings.odometry_budget, settings.imu_topic)
        )
        self._camera_frame = ""
        self._heard = self.started
        self._objects = self.create_publisher(msg.Scene, "objects", LATCHED)
        self._detections = None
        if find_spec("vision_msgs"):
            from vision_msgs.msg import Detection3DArray

            self._detections = self.create_publisher(Detection3DArray, "detections", NEWEST)
        self.listen(msg.Rgbd, "rgbd", self._on_rgbd, NEWEST)
        self.serve(srv.MemoryFile, "save_memory", self._save)
        self.serve(srv.MemoryFile, "load_memory", self._load)
        self.serve(Trigger, "clear_memory", self._clear)
        self._closed = Event()
        self._worker: NewestWorker[Shot] = NewestWorker(self._on_shot)
        Thread(target=self._load_parser, args=(load,), daemon=True).start()

    def check(self) -> None:
        silent = time.monotonic() - self._heard > SILENCE_TIMEOUT
        advice = (
            f"no frames on {self.resolve_topic_name('rgbd')}; see whether rgbd_sync runs, and what it says"
        )
        self.health.error("frames", advice if silent else None)
        if self._camera_frame:
            self._localisation.check(self._camera_frame)

    def close(self) -> None:
        self._closed.set()
        self._worker.close()
        self._localisation.close()
        self._memory.close()

    def _load_parser(self, load: Callable[[PerceptionSettings], Parse]) -> None:
        self.health.values["models"] = "loading"
        while not self._closed.is_set():
            try:
                self._parse = load(self.settings)
            except Exception as error:
                missing = isinstance(error, ImportError)
                advice = "; activate the virtual environment that has the pip dependencies" if missing else ""
                self.health.error("models", f"the models cannot be loaded: {error}{advice}")
                self.health.values["models"] = "failed"
                self._closed.wait(_RETRY_AFTER)
            else:
                self.health.error("models", None)
                self.health.values["models"] = "loaded"
                self._worker.start()
                return

    def _on_rgbd(self, message: msg.Rgbd) -> None:
        self._heard = time.monotonic()
        shot = Shot(from_rgbd(message), message.header)
        self._camera_frame = message.header.frame_id
        self._worker.offer(shot)
        self._localisation.follow(shot)

    def _on_shot(self, shot: Shot) -> float:
        with self.health.guard("parsing"):
            refresh = _REFRESH_AFTER if self.settings.skip_still_frames else 0.0
            if not self._stillness.passes(shot.frame, shot.frame.stamp or time.monotonic(), refresh):
                return 0.0
            started = time.monotonic()
            self._publish(self._perceive(shot), shot)
            self.health.values["frame time (s)"] = f"{time.monotonic() - started:.3f}"
            self.health.count("frames")
            self._memory.keep()
        return 1 / self.settings.rate

    def _perceive(self, shot: Shot) -> Scene:
        pose, up = self._localisation.locate(shot)
        frame = replace(shot.frame, up_hint=up)
        scene = self._memory.update(frame, self._parse(frame), pose)
        self.health.warning("view", _VIEW_FAULTS.get(scene.view))
        return self._localisation.in_fixed_frame(scene)

    def _publish(self, scene: Scene, shot: Shot) -> None:
        message = to_scene(scene, shot.header, self._localisation.fixed_frame)
        self._objects.publish(message)
        self.health.values["objects"] = len(scene.objects)
        if self._detections and self._detections.get_subscription_count():
            from scene_describer.ros.conversions.detections import to_detections

            self._detections.publish(to_detections(message))

    def _save(self, request: srv.MemoryFile.Request, response: srv.MemoryFile.Response) -> None:
        response.message = f"saved {self._memory.save(request.path)}"

    def _load(self, request: srv.MemoryFile.Request, response: srv.MemoryFile.Response) -> None:
        response.message = f"loaded {self._memory.load(request.path)}"
        self._stillness = Stillness()

    def _clear(self, _: Trigger.Request, __: Trigger.Response) -> None:
        self._memory.clear()
        self._stillness = Stillness()
