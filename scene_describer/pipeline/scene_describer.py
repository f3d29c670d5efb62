"""The Python API: an estimator joined to a narrator."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from scene_describer.core.arrays import Array
from scene_describer.core.detection import Detection, checked_detections
from scene_describer.core.errors import check_type
from scene_describer.core.frame import Frame
from scene_describer.core.poses import checked_pose
from scene_describer.core.scene import Scene
from scene_describer.core.text_files import user_path
from scene_describer.geometry.goals import Robot
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.description import Description
from scene_describer.language.dialogue.answer import Answer
from scene_describer.language.listener import Listener
from scene_describer.mapping.odometry import Odometry
from scene_describer.perception.naming.own_names import clean_names
from scene_describer.pipeline.estimator import EstimatorSettings, SceneEstimator
from scene_describer.pipeline.narrator import Narrator, Wording
from scene_describer.pipeline.scene_json import description_to_json, to_json
from scene_describer.visualization.overlay import draw_overlay

PathName = str | PathLike[str]


@dataclass(frozen=True)
class Result:
    frame: Frame
    graph: SceneGraph
    description: Description
    news: Description
    """What this frame shows to have appeared, moved or gone. Always empty for a still."""
    announcement: Description = field(default_factory=lambda: Description(()))
    """What the language node would say unasked: the news, and the paragraph if the room is new."""

    @property
    def scene(self) -> Scene:
        return self.graph.scene

    @property
    def text(self) -> str:
        return self.description.text

    def to_json(self) -> dict[str, Any]:
        """What `describe --format jsonl` prints."""
        return {**to_json(self.graph, self.description), "news": description_to_json(self.news)}

    def overlay(self) -> Array:
        """The colour image with its cuboids, above the text: (height, width, 3) uint8 RGB."""
        words = Description(self.news.sentences + self.description.sentences)
        return draw_overlay(self.frame.color, self.frame.camera, self.scene, words)


class SceneDescriber:
    """Describes the frames of one camera, and answers questions about the latest. Not thread-safe."""

    def __init__(
        self,
        *,
        preset: str = "default",
        device: str = "auto",
        backbone: PathName | None = None,
        models: PathName | None = None,
        exact: bool = False,
        own_names: Sequence[str] = (),
        style: str = "normal",
        level: int | None = None,
        grammar: PathName | None = None,
        ranker: PathName | None = None,
        caption: str = "off",
        seed: int = 0,
        own_names_model: PathName | None = None,
        open_vocabulary: bool = True,
        detections_only: bool = False,
        every_frame: bool = False,
        directions: str = "degrees",
        units: str = "meters",
        facing_robot: bool = False,
        robot_radius: float = Robot.radius,
        stand_off: float = Robot.stand_off,
    ) -> None:
        self._wording = Wording(style, level, caption, seed)
        self._narrator = Narrator(_path("grammar", grammar), _path("ranker", ranker), seed)
        self._narrator.listener = Listener(directions, units, facing_robot)
        self._narrator.robot = Robot(robot_radius, stand_off)
        settings = EstimatorSettings(
            preset=preset,
            device=device,
            backbone=_path("backbone", backbone),
            models=_path("models", models),
            exact=exact,
            own_names=clean_names(own_names) if own_names else (),
            own_names_model=_path("own_names_model", own_names_model),
            open_vocabulary=open_vocabulary,
            detections_only=detections_only,
            every_frame=every_frame,
        )
        self._estimator = SceneEstimator(settings, Odometry())
        self._estimator.load_parser()
        self._narrator.look_up_with(self._estimator.look_up)

    def describe(
        self, frame: Frame, pose: ArrayLike | None = None, *, detections: Iterable[Detection] = ()
    ) -> Result:
        """A frame with a stamp continues the sequence; a frame without one is a still, described on its own.

        `pose` is the 4x4 transform from the optical frame to a fixed frame. Odometry stands in without it.
        `detections` are those of your own detector, and become objects like any other.
        """
        check_type("frame", frame, Frame, "one Frame from open_source or frame_from_arrays")
        if detections := checked_detections(detections):
            frame = replace(frame, detections=detections)
        narrator, wording = self._narrator, self._wording
        narrator.observe(self._estimator.estimate(frame, None if pose is None else checked_pose(pose)))
        announcement = narrator.announce(wording, frame.stamp).description
        return Result(
            frame, narrator.graph, narrator.description(wording), narrator.news(wording), announcement
        )

    def ask(self, question: str, *, guess: bool = False) -> Answer:
        """With `guess`, what was not seen is answered from what is usual."""
        check_type("the question", question, str, "a string")
        return self._narrator.ask(question, guess=guess)

    def teach(self, name: str, object_id: int) -> Scene:
        """Gives an object of the latest frame your name for it, there and wherever it is seen again.

        The latest scene is returned, with that name in it.
        """
        check_type("the object's id", object_id, Integral, "a whole number")
        self._narrator.observe(scene := self._estimator.teach(name, object_id))
        return scene

    def forget(self, name: str) -> None:
        """Undoes `teach`."""
        if scene := self._estimator.forget(name):
            self._narrator.observe(scene)

    def find(self, phrase: str, *, guess: bool = False) -> Answer:
        """The object that a phrase means, first in `objects`, with a `goal`. `guess` never asks back."""
        check_type("the phrase", phrase, str, "a string")
        return self._narrator.find(phrase, guess=guess)

    def trajectory(self) -> list[tuple[float, Array]]:
        """The stamps of the map's keyframes, and their 4x4 poses in the fixed frame as now best known."""
        return self._estimator.trajectory()

    def reset(self) -> None:
        """Forgets the sequence so far, as before another recording. Taught names are kept."""
        self._estimator.clear_memory()
        self._start_over()

    def save_memory(self, path: PathName) -> None:
        """Writes the remembered objects and the taught names, in the file format of the perception node."""
        self._estimator.save_memory(user_path("the memory file", path))

    def load_memory(self, path: PathName) -> None:
        """Starts a new sequence with what a file remembers. A bad file changes nothing."""
        self._estimator.load_memory(user_path("the memory file", path))
        self._start_over()

    def _start_over(self) -> None:
        self._narrator.forget()
        self._estimator.odometry = Odometry()


def _path(setting: str, name: PathName | None) -> Path | None:
    return None if name is None else user_path(setting, name)
