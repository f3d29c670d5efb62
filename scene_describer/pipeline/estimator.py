"""From frames to scenes: the camera's pose, the parser, the names and the map."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

from scene_describer.core.arrays import Array
from scene_describer.core.frame import Frame
from scene_describer.core.scene import Scene
from scene_describer.mapping.fixed_up import FixedUp
from scene_describer.mapping.odometry import Odometry
from scene_describer.mapping.tracker import Tracker
from scene_describer.perception.naming.own_names import OwnNames
from scene_describer.perception.region_source import RegionSource
from scene_describer.pipeline.scale_check import ScaleCheck

Parse = Callable[[Frame], Scene]


@dataclass(frozen=True)
class EstimatorSettings:
    preset: str = "default"
    device: str = "auto"
    backbone: Path | None = None
    models: Path | None = None
    exact: bool = False
    own_names: tuple[str, ...] = ()
    own_names_model: Path | None = None
    region_sources: tuple[RegionSource, ...] = ()
    """Further ones, beside those that are built in."""
    live: bool = False
    """A live camera cannot wait, so names arrive in later frames."""


def load_parser(settings: EstimatorSettings) -> Parse:
    """Takes seconds, and on the first run a download."""
    from scene_describer.perception.parser import VisualParser
    from scene_describer.perception.unnamed_regions import UnnamedRegions

    parser = VisualParser(
        settings.backbone, settings.models, settings.device, settings.preset, settings.exact
    )
    unnamed = [UnnamedRegions(parser.models.categories)] if settings.own_names else []
    return lambda frame: parser.parse(frame, [*unnamed, *settings.region_sources])


class SceneEstimator:
    """Follows one camera. One thread estimates; others may save, load and clear the map meanwhile."""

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
        self._tracker, self._lock = Tracker(settings.live), Lock()
        self._fixed_up = FixedUp()
        self._own_names = None
        if settings.own_names:
            self._own_names = OwnNames(
                settings.own_names,
                settings.own_names_model,
                wait=not settings.live,
                device=settings.device,
                on_named=self._tracker.set_own_name,
            )

    @property
    def naming_problem(self) -> str:
        """Why no names are given, if there is a reason."""
        return self._own_names.problem if self._own_names else ""

    def load_parser(self) -> Parse:
        """The first frame does this too; a caller that does it sooner learns sooner of missing models."""
        self._parse = self._parse or self._load(self._settings)
        return self._parse

    def estimate(self, frame: Frame, pose: Array | None = None) -> Scene:
        """A frame with a stamp continues the sequence. `pose` leads from its optical frame to a fixed one."""
        pose = frame.pose if pose is None else pose
        if pose is None and frame.stamp is not None and self.odometry:
            pose = self.odometry.pose(frame)
        if frame.up_hint is None and frame.stamp is not None and (hint := self._fixed_up.hint(pose)):
            frame = replace(frame, up_hint=hint)
        scene = self.load_parser()(frame)
        self.scale_check.update(frame, scene, self.load_parser())
        with self._lock:
            scene = self._tracker.update(frame, scene, pose)
            self._fixed_up.add(scene)
            return self._own_names.apply(frame, scene) if self._own_names else scene

    def save_memory(self, path: Path) -> None:
        with self._lock:
            self._tracker.save(path)

    def load_memory(self, path: Path) -> None:
        """A bad file raises InputError and changes nothing."""
        with self._lock:
            self._tracker.load(path)
            self._fixed_up = FixedUp()
            self._forget_names()

    def clear_memory(self) -> None:
        with self._lock:
            self._tracker.clear()
            self._fixed_up = FixedUp()
            self._forget_names()

    def close(self) -> None:
        if self._own_names:
            self._own_names.close()

    def _forget_names(self) -> None:
        if self._own_names:
            self._own_names.forget()
