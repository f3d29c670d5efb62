"""The node around the scene estimator."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event, Thread
from typing import Any

from std_srvs.srv import Trigger

from scene_describer import msg, srv
from scene_describer.core.errors import InputError
from scene_describer.mapping.odometry import Odometry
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
from scene_describer.ros.memory_file import MemoryFile
from scene_describer.ros.runtime.base_node import NEWEST, SILENCE_TIMEOUT, BaseNode
from scene_describer.ros.runtime.settings import optional_path, setting
from scene_describer.ros.scene_publisher import ScenePublisher
from scene_describer.ros.scene_stream import SceneStream

_RETRY_SECONDS = 10.0
_NETWORK_NICENESS = 5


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
    preload_text_model: bool = setting(
        False,
        "If true, the first unknown word in a question is looked up without delay, for 0.45 GB of memory.",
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
    every_frame: bool = setting(
        False,
        "If true, each scene is of a parsed frame. If not, frames between keyframes show the map.",
        fixed=True,
    )
    skip_still_frames: bool = setting(
        True, "If true, a view that does not change gives a scene only every ten seconds."
    )
    fixed_frame: str = setting(
        "",
        "Objects are remembered in this TF frame, whose z is up. If it is empty, RGB-D odometry is used.",
        fixed=True,
    )
    odometry_budget: float = setting(
        0.5,
        "RGB-D odometry may use this share of one core. Beyond it, frames are skipped, down to 5 Hz.",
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
            preload_text_model=self.preload_text_model,
            every_frame=self.every_frame,
            live=True,
        )


class PerceptionNode(BaseNode[PerceptionSettings]):
    def __init__(self, load: Callable[[EstimatorSettings], Parse] = load_parser, **options: Any) -> None:
        super().__init__("perception", PerceptionSettings(), **options)
        settings = self.settings
        if settings.detections_only and not settings.detector_topic:
            raise InputError("detections_only needs a detector_topic")
        odometry = None if settings.fixed_frame else Odometry()
        self._estimator = SceneEstimator(settings.for_estimator(), odometry, load)
        self._memory = MemoryFile(optional_path(settings.memory_file), self._estimator, self.health)
        self._localisation: Localisation = (
            OdometryLocalisation(self, odometry, settings.imu_topic)
            if odometry
            else TfLocalisation(self, settings.fixed_frame)
        )
        self._camera_frame = ""
        self.health.await_output("the models are being loaded, and the first frame parsed")
        self._heard = self.started
        self._outputs = ScenePublisher(self, self._localisation.fixed_frame)
        self.listen(msg.Rgbd, "rgbd", self._on_rgbd, NEWEST)
        self.serve(srv.MemoryFile, "save_memory", self._save)
        self.serve(srv.MemoryFile, "load_memory", self._load)
        self.serve(Trigger, "clear_memory", self._clear)
        self.serve(srv.Teach, "teach", self._teach)
        self.serve(srv.Forget, "forget", self._forget)
        self.serve(srv.LookUp, "look_up", self._look_up)
        self._own_names = settings.own_names
        self._closed = Event()
        self._stream = SceneStream(self, self._estimator, self._localisation, self._outputs.publish)
        if settings.detector_topic:
            self._stream.pass_on = DetectionFeed(
                self,
                settings.detector_topic,
                settings.detector_classes,
                settings.detector_image_width,
                self._stream.parser.offer,
            ).offer
        Thread(target=self._load_parser, daemon=True).start()

    def check(self) -> None:
        silent = time.monotonic() - self._heard > SILENCE_TIMEOUT
        advice = (
            f"no frames on {self.resolve_topic_name('rgbd')}; see whether rgbd_sync runs, and what it says"
        )
        self.health.error("frames", advice if silent else None)
        self._stream.check()
        self._memory.autosave()
        self._outputs.map.publish(self.settings.object_frames)
        self.health.warning("names", self._estimator.naming_problem)
        if self._own_names != self.settings.own_names:
            self._own_names = self.settings.own_names
            self._estimator.set_own_names(self._own_names)
            self._stream.refresh()
        if self._camera_frame:
            self._localisation.check(self._camera_frame)

    def close(self) -> None:
        self._closed.set()
        self._stream.close()
        try:
            self._memory.close()
        finally:
            self._estimator.close()

    def _load_parser(self) -> None:
        # On Linux this lowers one thread, and the networks' threads inherit it. Following frames comes first.
        os.nice(_NETWORK_NICENESS)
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
                self._stream.parser.start()
                return

    def _on_rgbd(self, message: msg.Rgbd) -> None:
        self._heard = time.monotonic()
        received = ReceivedFrame(from_rgbd(message), message.header)
        self._camera_frame = message.header.frame_id
        self._stream.follower.offer(received)

    def _save(self, request: srv.MemoryFile.Request, response: srv.MemoryFile.Response) -> None:
        response.message = f"saved {self._memory.save(request.path)}"

    def _load(self, request: srv.MemoryFile.Request, response: srv.MemoryFile.Response) -> None:
        response.message = f"loaded {self._memory.load(request.path)}"
        self._stream.refresh()

    def _teach(self, request: srv.Teach.Request, _: srv.Teach.Response) -> None:
        self._estimator.teach(request.name, request.object_id)
        self._stream.refresh()

    def _forget(self, request: srv.Forget.Request, _: srv.Forget.Response) -> None:
        self._estimator.forget(request.name)
        self._stream.refresh()

    def _look_up(self, request: srv.LookUp.Request, response: srv.LookUp.Response) -> None:
        try:
            response.objects = self._estimator.look_up(request.phrase)
        finally:
            self._heard = time.monotonic()  # No frame could be received while the text model was loading.

    def _clear(self, _: Trigger.Request, __: Trigger.Response) -> None:
        self._estimator.clear_memory()
        self._stream.refresh()
