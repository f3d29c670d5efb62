"""A frame in; its scene, graph and words out."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError, check_type
from scene_describer.core.frame import Frame
from scene_describer.core.poses import checked_pose
from scene_describer.core.scene import Scene
from scene_describer.core.text_files import errors_prefixed_with, user_path
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.captions.captioner import CAPTION_MODES, Captioner, with_caption
from scene_describer.language.description import Description
from scene_describer.language.descriptions.changes import describe_changes
from scene_describer.language.descriptions.describer import STYLES, describe
from scene_describer.language.descriptions.paper_planner import LEVELS
from scene_describer.language.dialogue.answer import Answer
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.language.dialogue.ranker import load_ranker
from scene_describer.language.grammar import load_grammar
from scene_describer.mapping.odometry import Odometry
from scene_describer.mapping.tracker import Tracker
from scene_describer.perception.naming.own_names import OwnNames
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
        return draw_overlay(self.frame.color, self.frame.camera, self.scene, self.description)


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
    ) -> None:
        check_type("seed", seed, int, "a whole number")
        _check_choice("style", style, STYLES)
        _check_choice("level", level, (*LEVELS, None))
        _check_choice("caption", caption, CAPTION_MODES)
        self._style, self._level, self._caption, self._seed = style, level, caption, seed
        self._grammar = load_grammar(_path("grammar", grammar))
        self._answerer = Answerer(self._grammar, seed, load_ranker(_path("ranker", ranker)))
        self._captioner = None if caption == "off" else Captioner()
        self._tracker, self._odometry = Tracker(), Odometry()
        self._own_names = (
            OwnNames(own_names, wait=True, device=device, on_named=self._tracker.set_own_name)
            if own_names
            else None
        )
        # The parser takes seconds to import, so it waits until the settings are known to be good.
        from scene_describer.perception.parser import VisualParser

        self._parser = VisualParser(
            _path("backbone", backbone),
            _path("models", models),
            device,
            preset,
            exact,
            unnamed=bool(own_names),
        )
        self._graph: SceneGraph | None = None

    def describe(self, frame: Frame, pose: ArrayLike | None = None) -> Result:
        """A frame with a stamp continues the sequence; a frame without one is a still, described on its own.

        `pose` is the 4x4 transform from the optical frame to a fixed frame. Odometry stands in without it.
        """
        check_type("frame", frame, Frame, "one Frame from open_source or frame_from_arrays")
        given = None if pose is None else checked_pose(pose)
        scene = self._parser.parse(frame)
        if frame.stamp is not None:
            scene = self._tracker.update(frame, scene, self._odometry.pose(frame) if given is None else given)
        if self._own_names:
            scene = self._own_names.apply(frame, scene)
        graph = self._graph = build_graph(scene)
        self._answerer.observe(graph)
        words = describe(graph, seed=self._seed, level=self._level, style=self._style, grammar=self._grammar)
        if self._captioner:
            words = with_caption(words, self._captioner.caption_scene(scene), self._caption)
        return Result(frame, graph, words, describe_changes(graph, seed=self._seed, grammar=self._grammar))

    def ask(self, question: str, *, guess: bool = False) -> Answer:
        """With `guess`, what was not seen is answered from what is usual."""
        check_type("the question", question, str, "a string")
        if self._graph is None:
            raise InputError("there is no scene to ask about yet; call describe first")
        return self._answerer.ask(self._graph, question, guess=guess)

    def reset(self) -> None:
        """Forgets the sequence so far, as before another recording."""
        self._tracker.clear()
        self._start_over()

    def save_memory(self, path: PathName) -> None:
        """Writes the remembered objects, in the file format of the perception node."""
        file = user_path("the memory file", path)
        with errors_prefixed_with(file):
            self._tracker.save(file)

    def load_memory(self, path: PathName) -> None:
        """Starts a new sequence with what a file remembers. A bad file changes nothing."""
        self._tracker.load(user_path("the memory file", path))
        self._start_over()

    def _start_over(self) -> None:
        self._graph = None
        self._answerer.forget()
        self._odometry = Odometry()
        if self._own_names:
            self._own_names.forget()


def _check_choice(setting: str, value: object, choices: Sequence[object]) -> None:
    if value not in choices:
        raise InputError(f"unknown {setting} {value!r}; choose from {', '.join(map(str, choices))}")


def _path(setting: str, name: PathName | None) -> Path | None:
    return None if name is None else user_path(setting, name)
