"""From frames to scenes: the camera's pose, the parser, the names and the map."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from threading import RLock

import numpy as np

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.core.frame import Frame
from scene_describer.core.recognition import renamed
from scene_describer.core.scene import Scene, Visibility
from scene_describer.geometry.camera_motion import carried_view
from scene_describer.mapping.fixed_up import FixedUp
from scene_describer.mapping.odometry import Odometry
from scene_describer.mapping.tracker import Tracker
from scene_describer.perception.naming.embedder import Embedder
from scene_describer.perception.naming.namer import Namer
from scene_describer.perception.naming.own_names import clean_name, clean_names
from scene_describer.perception.region_source import RegionSource
from scene_describer.pipeline.scale_check import ScaleCheck

Parse = Callable[[Frame], Scene]
_PATIENCE = 0.01  # Seconds for which a live frame waits for the map.


@dataclass(frozen=True)
class EstimatorSettings:
    preset: str = "default"
    device: str = "auto"
    backbone: Path | None = None
    models: Path | None = None
    exact: bool = False
    own_names: tuple[str, ...] = ()
    own_names_model: Path | None = None
    open_vocabulary: bool = True
    detections_only: bool = False
    region_sources: tuple[RegionSource, ...] = ()
    """Further ones, beside those that are built in."""
    every_frame: bool = False
    """If false, the networks run only on a sequence's keyframes, and the map is projected into the rest."""
    preload_text_model: bool = False
    live: bool = False
    """A live camera cannot wait, so names arrive in later frames."""


def load_parser(settings: EstimatorSettings) -> Parse:
    """Takes seconds, and on the first run a download."""
    from scene_describer.perception.detected_regions import detected_regions
    from scene_describer.perception.parser import VisualParser
    from scene_describer.perception.sources import built_in_sources

    parser = VisualParser(
        settings.backbone, settings.models, settings.device, settings.preset, settings.exact
    )
    own = [] if settings.detections_only else built_in_sources(parser.models.categories, settings.models)
    sources = [*own, detected_regions, *settings.region_sources]
    return lambda frame: parser.parse(frame, sources, learned=not settings.detections_only)


@dataclass(frozen=True, eq=False)
class PoseEstimate:
    pose: Array | None = None
    """From a frame's optical frame to a fixed one."""
    restarts: int | None = None
    """With our own odometry's pose, the number of its restarts."""


class SceneEstimator:
    """Follows one camera.

    One thread may locate and project frames while a second parses an earlier one, and others save, load and
    clear the map.
    """

    def __init__(
        self,
        settings: EstimatorSettings,
        odometry: Odometry | None,
        load: Callable[[EstimatorSettings], Parse] = load_parser,
    ) -> None:
        """`odometry` stands in where a frame comes without a pose."""
        self.odometry = odometry
        self.scale_check = ScaleCheck()
        self._settings, self._load = settings, load
        self._parse: Parse | None = None
        self._tracker, self._lock = Tracker(settings.live), RLock()
        self._fixed_up = FixedUp()
        embedder = Embedder(settings.own_names_model, settings.device, settings.live)
        self._namer = Namer(
            embedder,
            open_vocabulary=settings.open_vocabulary,
            live=settings.live,
            preload=settings.preload_text_model,
        )
        self.set_own_names(settings.own_names)
        self._latest: tuple[Frame, Scene] | None = None
        """With the parser's names."""
        self._keyframe: tuple[Frame, Scene] | None = None
        self._projected: tuple[Scene, PoseEstimate] | None = None

    @property
    def naming_problem(self) -> str:
        """Why no names are given, if there is a reason."""
        return self._namer.problem

    @property
    def naming_is_busy(self) -> bool:
        """Whether a later frame will bring further names."""
        return self._namer.busy

    def set_own_names(self, names: Sequence[str]) -> None:
        self._namer.listed = clean_names(names) if names else ()

    def load_parser(self) -> Parse:
        """The first frame does this too; a caller that does it sooner learns sooner of missing models."""
        self._parse = self._parse or self._load(self._settings)
        return self._parse

    def estimate(self, frame: Frame, pose: Array | None = None) -> Scene:
        """A frame with a stamp continues the sequence. `pose` leads from its optical frame to a fixed one."""
        located = self.locate(frame, pose)
        projected = None if self.needs_parsing(frame, located) else self.project(frame, located)
        return projected or self.parse(frame, located)

    def locate(self, frame: Frame, pose: Array | None = None) -> PoseEstimate:
        pose = frame.pose if pose is None else pose
        if pose is None and frame.stamp is not None and self.odometry:
            return PoseEstimate(self.odometry.pose(frame), self.odometry.restarts)
        return PoseEstimate(pose)

    def needs_parsing(self, frame: Frame, located: PoseEstimate) -> bool:
        if self._settings.every_frame or self._settings.detections_only or frame.detections:
            return True
        with self._lock:
            return self._tracker.needs_parsing(frame, located.pose, located.restarts)

    def project(self, frame: Frame, located: PoseEstimate) -> Scene | None:
        """The map as the frame would show it, without the networks. None if it has no place in the map."""
        with self._lock:
            if (scene := self._tracker.project(frame, located.pose, located.restarts)) is None:
                return None
            self._latest = frame, scene
            return self._named()

    def project_at_once(self, frame: Frame, located: PoseEstimate) -> Scene | None:
        """While the map is taking in a keyframe, the last projection is carried along with the camera."""
        if self._lock.acquire(timeout=_PATIENCE):
            try:
                scene = self.project(frame, located)
                self._projected = (scene, located) if scene else None
            finally:
                self._lock.release()
            return scene
        if (projected := self._projected) is None:
            return None
        scene, earlier = projected
        if located.pose is None or earlier.pose is None or located.restarts != earlier.restarts:
            return None
        carried = carried_view(scene, np.linalg.solve(located.pose, earlier.pose), frame.camera)
        return replace(carried, frame=frame.name, stamp=frame.stamp)

    def parse(self, frame: Frame, located: PoseEstimate) -> Scene:
        """Runs the networks, and adds what they find to the map. Frames must come in their order."""
        pose, restarts = located.pose, located.restarts
        if frame.up_hint is None and frame.stamp is not None and (hint := self._fixed_up.hint(pose)):
            frame = replace(frame, up_hint=hint)
        scene = self.load_parser()(frame)
        self.scale_check.update(frame, scene, self.load_parser())
        with self._lock:
            scene = self._tracker.update(frame, scene, pose, restarts)
            if self.odometry and restarts is not None:
                self.odometry.correction = self._tracker.correction
            self._fixed_up.add(scene)
            self._latest = self._keyframe = frame, scene
            self._namer.look(frame, scene)
            scene = self._named()
            self._projected = self._projected and (scene, located)
        if self._namer.listed and self.naming_problem and not self._settings.live:
            raise InputError(self.naming_problem)
        return scene

    def teach(self, name: str, identity: int) -> Scene:
        """Names an object of the latest frame, there and wherever it is seen again. Gives that scene anew."""
        with self._lock:
            frame, scene = self._seen()
            if (item := next((one for one in scene.objects if one.id == identity), None)) is None:
                raise InputError(f"the latest scene has no object {identity}")
            # Only a parsed frame has the object's own outline.
            keyframe, parsed = self._keyframe or (frame, scene)
            for one in parsed.objects:
                if one.id == identity and one.visibility is Visibility.VISIBLE:
                    frame, scene, item = keyframe, parsed, one
            self._namer.teach(clean_name(name), frame, scene, item)
            return replace(self._named(), changes=())

    def forget(self, name: str) -> Scene | None:
        """Undoes `teach`. Gives the latest scene anew, if there is one."""
        with self._lock:
            self._namer.forget(clean_name(name))
            return replace(self._named(), changes=()) if self._latest else None

    def look_up(self, phrase: str) -> list[int]:
        """The objects that look like any noun phrase, the best first. Raises InputError if it cannot tell."""
        with self._lock:
            return self._namer.look_up(clean_name(phrase), self._named())

    def trajectory(self) -> list[tuple[float, Array]]:
        """The stamps of the keyframes, and their poses in the fixed frame as now best known."""
        with self._lock:
            return self._tracker.trajectory()

    def save_memory(self, path: Path) -> None:
        with self._lock:
            self._tracker.save(path, self._namer.memory)

    def load_memory(self, path: Path) -> None:
        """A bad file raises InputError and changes nothing."""
        with self._lock:
            self._namer.restore(self._tracker.load(path))
            self._latest = self._keyframe = self._projected = None
            self._fixed_up = FixedUp()

    def clear_memory(self) -> None:
        """Taught names are kept."""
        with self._lock:
            self._tracker.clear()
            self._namer.forget_objects()
            self._latest = self._keyframe = self._projected = None
            self._fixed_up = FixedUp()

    def close(self) -> None:
        self._namer.close()

    def _seen(self) -> tuple[Frame, Scene]:
        if self._latest is None:
            raise InputError("nothing has been seen yet")
        return self._latest

    def _named(self) -> Scene:
        frame, scene = self._seen()
        namings = self._namer.names(scene)
        if frame.stamp is not None:
            self._tracker.note_names(namings)
        return renamed(scene, namings)
