"""The node around the scene estimator."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib.util import find_spec
from threading import Event, Thread
from typing import Any

from std_msgs.msg import Header
from std_srvs.srv import Trigger

from scene_describer import msg, srv
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene, View
from scene_describer.mapping.odometry import Odometry
from scene_describer.mapping.stillness import Stillness
from scene_describer.perception.naming.own_names import clean_names
from scene_describer.perception.network.presets import PRESETS
from scene_describer.perception.network.runtime import DEVICES
from scene_describer.pipeline.estimator import EstimatorSettings, Parse, SceneEstimator, load_parser
from scene_describer.ros.camera.detection_feed import DetectionFeed
from scene_describer.ros.camera.localisation import (
    Localisation,
    OdometryLocalisation,
    ReceivedFrame,
    TfLocalisation,
)
from scene_describer.ros.conversions.images import from_rgbd
from scene_describer.ros.conversions.scenes import to_scene
from scene_describer.ros.conversions.surroundings import to_surroundings
from scene_describer.ros.map_publisher import MapPublisher
from scene_describer.ros.memory_file import MemoryFile
from scene_describer.ros.runtime.base_node import LATCHED, NEWEST, SILENCE_TIMEOUT, BaseNode
from scene_describer.ros.runtime.newest_worker import NewestWorker
from scene_describer.ros.runtime.settings import optional_path, setting

_RETRY_SECONDS = 10.0
_STUCK_SECONDS = 15.0
"""No frame takes this long, once the first has tuned the network."""
_REFRESH_SECONDS = 10.0
"""After this long even a view that has not changed is parsed again."""
_NAMING_REFRESH_SECONDS = 2.0
"""The same while names are on their way."""
_VIEW_FAULTS = {
    View.DARK: "the image is too dark to read; turn on a light, or check the camera's exposure",
    View.NO_DEPTH: "the depth image is nearly empty; uncover the sensor, or move it back from the obstacle",
}


@dataclass(frozen=True)
class PerceptionSettings:
    preset: str = setting(
        "default",
        "The size of the parser's input, which trades speed against accuracy.",
        choices=tuple(PRESETS),
        fixed=True,
    )
    device: str = setting(
        "auto", "The processor and precision on which the networks run.", choices=DEVICES, fixed=True
    )
    backbone: str = setting(
        "",
        "The folder that holds the backbone's weights. If it is empty, they are downloaded once.",
        fixed=True,
    )
    models: str = setting(
        "", "The folder that `train vision` wrote. If it is empty, the shipped models are used.", fixed=True
    )
    own_names: tuple[str, ...] = setting((), "Objects that look like one of these names are given it.")
    open_vocabulary: bool = setting(
        True,
        "If true, small things are named from some 770 everyday kinds, by a model that is a 0.8 GB download.",
        fixed=True,
    )
    detector_topic: str = setting(
        "",
        "Detections on this Detection2DArray topic become objects, in the frames whose stamps they bear.",
        fixed=True,
    )
    detector_classes: tuple[str, ...] = setting(
        (), "Where the detector's class ids are numbers, these are their names, from 0.", fixed=True
    )
    detector_image_width: int = setting(
        0,
        "The detector's image is this many pixels wide; 0 means as wide as the rgbd message.",
        within=(0, 16384),
        fixed=True,
    )
    detections_only: bool = setting(
        False, "If true, there are no objects but those on detector_topic.", fixed=True
    )
    own_names_model: str = setting(
        "", "The folder that holds SigLIP's weights. If it is empty, they are downloaded once.", fixed=True
    )
    rate: float = setting(4.0, "At most this many frames are parsed in a second.", within=(0.1, 60))
    skip_still_frames: bool = setting(
        True, "If true, a view that does not change is parsed only every ten seconds."
    )
    fixed_frame: str = setting(
        "",
        "Objects are remembered in this TF frame, whose z is up. If it is empty, RGB-D odometry is used.",
        fixed=True,
    )
    odometry_budget: float = setting(
        0.15,
        "Between parsed frames, RGB-D odometry may use this share of one core.",
        within=(0.01, 1),
        fixed=True,
    )
    imu_topic: str = setting(
        "auto",
        "Without fixed_frame, this IMU topic tells which way is up; auto finds one, and none uses none.",
        fixed=True,
    )
    object_frames: bool = setting(False, "If true, each sure object of the map has a TF frame.")
    memory_file: str = setting(
        "",
        "The memory is loaded from this file at the start, and saved to it every minute and at the end.",
        fixed=True,
    )

    def __post_init__(self) -> None:
        if self.own_names:
            clean_names(self.own_names)

    def for_estimator(self) -> EstimatorSettings:
        return EstimatorSettings(
            preset=self.preset,
            device=self.device,
            backbone=optional_path(self.backbone),
            models=optional_path(self.models),
            own_names=self.own_names,
            own_names_model=optional_path(self.own_names_model),
            open_vocabulary=self.open_vocabulary,
            detections_only=self.detections_only,
            live=True,
        )


class PerceptionNode(BaseNode[PerceptionSettings]):
    def __init__(self, load: Callable[[EstimatorSettings], Parse] = load_parser, **options: Any) -> None:
        super().__init__("perception", PerceptionSettings(), **options)
        settings = self.settings
        if settings.detections_only and not settings.detector_topic:
            raise InputError("detections_only needs a detector_topic")
        odometry = None if settings.fixed_frame else Odometry(settings.odometry_budget)
        self._estimator = SceneEstimator(settings.for_estimator(), odometry, load)
        self._memory = MemoryFile(optional_path(settings.memory_file), self._estimator, self.health)
        self._stillness = Stillness()
        self._localisation: Localisation = (
            OdometryLocalisation(self, odometry, settings.imu_topic)
            if odometry
            else TfLocalisation(self, settings.fixed_frame)
        )
        self._camera_frame = ""
        self._busy_since = math.inf
        self.health.await_output("the models are being loaded, and the first frame parsed")
        self._heard = self.started
        self._objects = self.create_publisher(msg.Scene, "objects", LATCHED)
        self._surroundings = self.create_publisher(msg.Surroundings, "surroundings", LATCHED)
        self._map = MapPublisher(self)
        self._detections = None
        if find_spec("vision_msgs"):
            from vision_msgs.msg import Detection3DArray

            self._detections = self.create_publisher(Detection3DArray, "detections", NEWEST)
        self.listen(msg.Rgbd, "rgbd", self._on_rgbd, NEWEST)
        self.serve(srv.MemoryFile, "save_memory", self._save)
        self.serve(srv.MemoryFile, "load_memory", self._load)
        self.serve(Trigger, "clear_memory", self._clear)
        self.serve(srv.Teach, "teach", self._teach)
        self.serve(srv.Forget, "forget", self._forget)
        self.serve(srv.LookUp, "look_up", self._look_up)
        self._name_kinds = self.create_publisher(msg.NameKinds, "name_kinds", LATCHED)
        self._published_kinds: dict[str, str] = {}
        self._own_names = settings.own_names
        self._closed = Event()
        self._worker: NewestWorker[ReceivedFrame] = NewestWorker(self._on_frame)
        self._offer: Callable[[ReceivedFrame], None] = self._worker.offer
        if settings.detector_topic:
            self._offer = DetectionFeed(
                self,
                settings.detector_topic,
                settings.detector_classes,
                settings.detector_image_width,
                self._offer,
            ).offer
        Thread(target=self._load_parser, daemon=True).start()

    def check(self) -> None:
        silent = time.monotonic() - self._heard > SILENCE_TIMEOUT
        advice = (
            f"no frames on {self.resolve_topic_name('rgbd')}; see whether rgbd_sync runs, and what it says"
        )
        self.health.error("frames", advice if silent else None)
        stuck = f"one frame has taken over {_STUCK_SECONDS:g} s, so nothing is published; restart the node"
        self.health.error("progress", stuck if time.monotonic() - self._busy_since > _STUCK_SECONDS else None)
        self._memory.autosave()
        self._map.publish(self.settings.object_frames)
        self.health.warning("names", self._estimator.naming_problem)
        if self._own_names != self.settings.own_names:
            self._own_names, self._stillness = self.settings.own_names, Stillness()
            self._estimator.set_own_names(self._own_names)
        if self._camera_frame:
            self._localisation.check(self._camera_frame)

    def close(self) -> None:
        self._closed.set()
        self._worker.close()
        self._localisation.close()
        try:
            self._memory.close()
        finally:
            self._estimator.close()

    def _load_parser(self) -> None:
        self.health.values["models"] = "loading"
        while not self._closed.is_set():
            try:
                self._estimator.load_parser()
            except Exception as error:
                missing = isinstance(error, ImportError)
                advice = "; activate the virtual environment that has the pip dependencies" if missing else ""
                self.health.error("models", f"the models cannot be loaded: {error}{advice}")
                self.health.values["models"] = "failed"
                self._closed.wait(_RETRY_SECONDS)
            else:
                self.health.error("models", None)
                self.health.values["models"] = "loaded"
                self._worker.start()
                return

    def _on_rgbd(self, message: msg.Rgbd) -> None:
        self._heard = time.monotonic()
        received = ReceivedFrame(from_rgbd(message), message.header)
        self._camera_frame = message.header.frame_id
        self._offer(received)
        self._localisation.follow(received)

    def _on_frame(self, received: ReceivedFrame) -> float:
        period = _NAMING_REFRESH_SECONDS if self._estimator.naming_is_busy else _REFRESH_SECONDS
        refresh = period if self.settings.skip_still_frames else 0.0
        with self.health.guard("comparing frames"):
            if not self._stillness.passes(received.frame, received.frame.stamp or time.monotonic(), refresh):
                return 0.0
        started = time.monotonic()
        self._busy_since = started if "frames" in self.health.values else math.inf
        with self.health.guard("parsing", until_success=True):
            self._publish(self._perceive(received), received)
            self.health.values["frame time (s)"] = f"{time.monotonic() - started:.3f}"
            self.health.count("frames")
            self.health.await_output(None)
        self._busy_since = math.inf
        return 1 / self.settings.rate

    def _perceive(self, received: ReceivedFrame) -> Scene:
        pose, up = self._localisation.locate(received)
        scene = self._estimator.estimate(replace(received.frame, up_hint=up), pose)
        self.health.warning("depth scale", self._estimator.scale_check.problem)
        self.health.warning("view", _VIEW_FAULTS.get(scene.view))
        return self._localisation.in_fixed_frame(scene)

    def _publish(self, scene: Scene, received: ReceivedFrame) -> None:
        kinds = {one.name: one.parent for one in scene.objects if one.parent}
        if not kinds.items() <= self._published_kinds.items():
            self._published_kinds = kinds
            self._name_kinds.publish(msg.NameKinds(names=[*kinds], kinds=[*kinds.values()]))
        message = to_scene(scene, received.header, self._localisation.fixed_frame)
        self._surroundings.publish(to_surroundings(scene, received.header))
        self._objects.publish(message)
        self._map.offer(scene, Header(stamp=received.header.stamp, frame_id=message.fixed_frame))
        self.health.values["objects"] = len(scene.objects)
        if self._detections and self._detections.get_subscription_count():
            from scene_describer.ros.conversions.detections import to_detections

            self._detections.publish(to_detections(message))

    def _save(self, request: srv.MemoryFile.Request, response: srv.MemoryFile.Response) -> None:
        response.message = f"saved {self._memory.save(request.path)}"

    def _load(self, request: srv.MemoryFile.Request, response: srv.MemoryFile.Response) -> None:
        response.message = f"loaded {self._memory.load(request.path)}"
        self._stillness = Stillness()

    def _teach(self, request: srv.Teach.Request, _: srv.Teach.Response) -> None:
        self._estimator.teach(request.name, request.object_id)
        self._stillness = Stillness()

    def _forget(self, request: srv.Forget.Request, _: srv.Forget.Response) -> None:
        self._estimator.forget(request.name)
        self._stillness = Stillness()

    def _look_up(self, request: srv.LookUp.Request, response: srv.LookUp.Response) -> None:
        try:
            response.objects = self._estimator.look_up(request.phrase)
        finally:
            self._heard = time.monotonic()  # No frame could be received while the text model was loading.

    def _clear(self, _: Trigger.Request, __: Trigger.Response) -> None:
        self._estimator.clear_memory()
        self._stillness = Stillness()
