"""From scenes to words: what is said, and when."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from scene_describer.core.errors import InputError, check_type
from scene_describer.core.scene import Scene, View
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.captions.captioner import CAPTION_MODES, Captioner, with_caption
from scene_describer.language.description import Description
from scene_describer.language.descriptions.changes import describe_changes
from scene_describer.language.descriptions.describer import STYLES, describe
from scene_describer.language.descriptions.paper_planner import LEVELS
from scene_describer.language.dialogue.answer import Answer, Outage
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.language.dialogue.ranker import load_ranker
from scene_describer.language.grammar import load_grammar
from scene_describer.language.listener import Listener
from scene_describer.pipeline.speaking_policy import SpeakingPolicy


@dataclass(frozen=True)
class Wording:
    style: str = "normal"
    level: int | None = None
    caption: str = "off"
    seed: int = 0

    def __post_init__(self) -> None:
        check_type("seed", self.seed, int, "a whole number")
        for name, choices in (("style", STYLES), ("level", (*LEVELS, None)), ("caption", CAPTION_MODES)):
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"unknown {name} {value!r}; choose from {', '.join(map(str, choices))}")


@dataclass(frozen=True)
class Announcement:
    """What is worth saying unasked. It may have no sentences."""

    description: Description
    describes_room: bool


class Narrator:
    """Speaks of the latest scene. Times are seconds on any steady clock."""

    def __init__(self, grammar: Path | None = None, ranker: Path | None = None, seed: int = 0) -> None:
        self._grammar = load_grammar(grammar)
        self._answerer = Answerer(self._grammar, seed, load_ranker(ranker))
        self.listener = Listener()
        self.forget()

    def forget(self) -> None:
        """The scene, the conversation, and all that has been said."""
        self._scene: Scene | None = None
        self._last_clear: Scene | None = None
        self._graph: SceneGraph | None = None
        self._descriptions: dict[Wording, Description] = {}
        self._policy, self._reports = SpeakingPolicy(), 0
        self._answerer.forget()

    def look_up_with(self, look_up: Callable[[str], Sequence[int]]) -> None:
        """For words that no object has as its name. It gives ids, or raises InputError if it cannot tell."""

        def tolerant(phrase: str) -> Sequence[int] | None:
            try:
                return look_up(phrase)
            except InputError:
                return None

        self._answerer.look_up = tolerant

    def observe(self, scene: Scene) -> None:
        self._scene, self._graph, self._descriptions = scene, None, {}
        if scene.view is View.CLEAR or scene.stamp is None:
            self._last_clear = scene
        if scene.changes:
            self._reports += 1
            self._answerer.observe(self.graph)

    @property
    def graph(self) -> SceneGraph:
        """Built on first use, since most scenes of a live camera are never spoken of."""
        self._graph = self._graph or build_graph(self._latest())
        return self._graph

    def description(self, wording: Wording) -> Description:
        """The paragraph, which does not count as having been said."""
        if wording not in self._descriptions:
            words = describe(
                self.graph, seed=wording.seed, level=wording.level, style=wording.style, grammar=self._grammar
            )
            if wording.caption != "off":
                words = with_caption(words, self._captioner.caption_scene(self._latest()), wording.caption)
            self._descriptions[wording] = words
        return self._descriptions[wording]

    def news(self, wording: Wording) -> Description:
        """What has just appeared, moved or gone. The words vary from one report to the next."""
        if not self._latest().changes:
            return Description(())
        return describe_changes(self.graph, seed=wording.seed + self._reports - 1, grammar=self._grammar)

    def describe(self, wording: Wording, now: float) -> Description:
        """The paragraph, which counts as said."""
        description = self.description(wording)
        self._policy.described(self._latest(), now)
        self._answerer.last_said = Answer(description.text)
        return description

    def announce(self, wording: Wording, now: float | None) -> Announcement:
        """The news, and the paragraph too if the room is new. A still has no `now`, and is always new."""
        news = self.news(wording)
        if now is None:
            return Announcement(self.description(wording), True)
        if not self._policy.is_news(self._latest(), now):
            self._answerer.last_said = Answer(news.text) if news.sentences else self._answerer.last_said
            return Announcement(news, False)
        return Announcement(Description(news.sentences + self.describe(wording, now).sentences), True)

    def is_due(self, period: float, now: float) -> bool:
        """Whether the last description is `period` seconds old."""
        return self._policy.is_due(period, now)

    def ask(self, question: str, *, guess: bool = False, silent_for: float = 0.0) -> Answer:
        """`silent_for` is the seconds since the latest scene came, if the camera has stopped."""
        graph, outage = self._known(silent_for)
        return self._answerer.ask(graph, question, guess=guess, outage=outage)

    def find(self, phrase: str, *, guess: bool = False, silent_for: float = 0.0) -> Answer:
        graph, outage = self._known(silent_for)
        return self._answerer.find(graph, phrase, guess=guess, outage=outage)

    def dated(self, description: Description, silent_for: float) -> Description:
        """After a warning that the camera has stopped, and of how old the scene is."""
        return Description(self._answerer.warning(Outage("silent", silent_for)) + description.sentences)

    def _known(self, silent_for: float) -> tuple[SceneGraph, Outage | None]:
        """What to answer from: in the dark, that is the last scene that could be seen."""
        self._answerer.listener = self.listener
        scene, clear = self._latest(), self._last_clear
        if clear is None or clear is scene or clear.stamp is None or scene.stamp is None:
            return self.graph, Outage("silent", silent_for) if silent_for else None
        cause = "silent" if silent_for else scene.view.value
        return build_graph(clear), Outage(cause, max(scene.stamp - clear.stamp, 0) + silent_for)

    @cached_property
    def _captioner(self) -> Captioner:
        return Captioner()

    def _latest(self) -> Scene:
        if self._scene is None:
            raise InputError("there is no scene to ask about yet; call describe first")
        return self._scene
