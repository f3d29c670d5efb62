"""From scenes to words: what is said, and when."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from random import Random

from scene_describer.core.errors import InputError, check_type
from scene_describer.core.scene import Scene, View
from scene_describer.geometry.goals import Goal, NoGoal, Robot, goal_for
from scene_describer.graph.build import DeferredGraph
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.captions.captioner import CAPTION_MODES, Captioner, with_caption
from scene_describer.language.description import Description
from scene_describer.language.descriptions.changes import describe_changes
from scene_describer.language.descriptions.content import speakable
from scene_describer.language.descriptions.describer import STYLES, describe
from scene_describer.language.descriptions.paper_planner import LEVELS
from scene_describer.language.descriptions.whole_room import plan_room
from scene_describer.language.dialogue.answer import Answer, Outage, Status
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.language.dialogue.ranker import load_ranker
from scene_describer.language.grammar import load_grammar
from scene_describer.language.listener import Listener
from scene_describer.language.realiser import Realiser
from scene_describer.language.tree import Word, node
from scene_describer.pipeline.speaking_policy import SpeakingPolicy

_LOST_SECONDS = 3.0
"""For this long after the pose is lost, the map says more than the view alone."""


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
        self.forget()

    @property
    def listener(self) -> Listener:
        """For all that is said. What was asked for aloud overrides what is set here."""
        return self._answerer.addressed

    @listener.setter
    def listener(self, listener: Listener) -> None:
        self._answerer.listener = listener

    @property
    def robot(self) -> Robot:
        return self._answerer.robot

    @robot.setter
    def robot(self, robot: Robot) -> None:
        self._answerer.robot = robot

    def forget(self) -> None:
        """The scene, the conversation, and all that has been said."""
        self._graph: DeferredGraph | None = None
        self._last_clear: DeferredGraph | None = None
        self._descriptions: dict[tuple[Wording, Listener], Description] = {}
        self._in_view: object = None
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
        """Cheap enough for every frame: nothing is related or worded until it is asked for."""
        in_view = scene.view, scene.room, [(one.id, one.name) for one in speakable(scene, nameless=True)]
        if scene.keyframe or scene.changes or in_view != self._in_view:
            self._descriptions = {}
        self._graph, self._in_view = DeferredGraph(scene), in_view
        if scene.stamp is None or (scene.view is View.CLEAR and not self._is_just_lost(scene)):
            self._last_clear = self._graph
        if scene.changes:
            self._reports += 1
            self._answerer.observe(self._graph)

    @property
    def graph(self) -> SceneGraph:
        """Between keyframes, its edges are found only if they are read."""
        graph = self._latest_graph()
        return graph.built if graph.scene.keyframe else graph

    def description(self, wording: Wording) -> Description:
        """The paragraph, which does not count as said. It stands until a keyframe or other objects come."""
        key = wording, self.listener
        if key not in self._descriptions:
            words = describe(
                self._viewed(),
                seed=wording.seed,
                level=wording.level,
                style=wording.style,
                grammar=self._grammar,
                listener=self.listener,
            )
            if wording.caption != "off":
                words = with_caption(words, self._captioner.caption_scene(self._latest()), wording.caption)
            self._descriptions[key] = words
        return self._descriptions[key]

    def room_description(self) -> Description:
        """All that is known of the room, in view or not. It has no sentences if nothing can be named."""
        realiser = Realiser(self._grammar, Random(0))
        statements = plan_room(self._latest(), self.listener)
        return Description(tuple(realiser.sentence(one.tree, one.avoid) for one in statements))

    def news(self, wording: Wording) -> Description:
        """What has just appeared, moved or gone. The words vary from one report to the next."""
        if not self._latest().changes:
            return Description(())
        return describe_changes(self._viewed(), seed=wording.seed + self._reports - 1, grammar=self._grammar)

    def describe(self, wording: Wording, now: float) -> Description:
        """The paragraph, which counts as said."""
        if not self._latest().keyframe:
            self._descriptions = {}  # What is spoken has the distances and sides of this very frame.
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
        answer = self._answerer.ask(graph, question, guess=guess, outage=outage)
        if not answer.go:
            return answer
        answer = self._with_goal(answer, outage)
        if not self.robot.takes_goals:
            return answer
        outcome = node("goal-sent") if answer.goal else node("no-goal", Word(answer.no_goal))
        return replace(
            answer, text=f"{answer.text} {Realiser(self._grammar, Random(0)).sentence(outcome).text}"
        )

    def find(self, phrase: str, *, guess: bool = False, silent_for: float = 0.0) -> Answer:
        graph, outage = self._known(silent_for)
        return self._with_goal(self._answerer.find(graph, phrase, guess=guess, outage=outage), outage)

    def dated(self, description: Description, silent_for: float) -> Description:
        """After a warning that the camera has stopped, and of how old the scene is."""
        return Description(self._answerer.warning(Outage("silent", silent_for)) + description.sentences)

    def _with_goal(self, answer: Answer, outage: Outage | None) -> Answer:
        scene = self._latest()
        meant = answer.objects[:1] if answer.status is Status.ANSWERED else ()
        target = next((one for one in scene.known_objects if one.id in meant), None)
        if outage:
            reason = NoGoal.NO_POSE if outage.cause == "lost" else NoGoal.NO_CAMERA
            return replace(answer, no_goal=reason.value)
        goal = goal_for(scene, target, self.robot) if target else NoGoal.NO_OBJECT
        return replace(answer, goal=goal) if isinstance(goal, Goal) else replace(answer, no_goal=goal.value)

    def _known(self, silent_for: float) -> tuple[SceneGraph, Outage | None]:
        """What to answer from: lacking light or a pose, that is the last scene that had both."""
        graph, clear = self._latest_graph(), self._last_clear
        if clear is None or clear is graph or clear.scene.stamp is None or graph.scene.stamp is None:
            return graph, Outage("silent", silent_for) if silent_for else None
        view = graph.scene.view
        cause = "silent" if silent_for else "lost" if view is View.CLEAR else view.value
        return clear, Outage(cause, max(graph.scene.stamp - clear.scene.stamp, 0) + silent_for)

    def _is_just_lost(self, scene: Scene) -> bool:
        last = self._last_clear.scene if self._last_clear else scene
        if scene.camera_pose is not None or last.camera_pose is None:
            return False
        return 0 <= (scene.stamp or 0) - (last.stamp or 0) <= _LOST_SECONDS

    def _viewed(self) -> SceneGraph:
        graph = self._latest_graph()
        scene = self.listener.reporting(graph.scene)
        return graph if scene is graph.scene else DeferredGraph(scene)

    @cached_property
    def _captioner(self) -> Captioner:
        return Captioner()

    def _latest(self) -> Scene:
        return self._latest_graph().scene

    def _latest_graph(self) -> DeferredGraph:
        if self._graph is None:
            raise InputError("there is no scene to ask about yet; call describe first")
        return self._graph
