"""The node around the narrator."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import String
from std_srvs.srv import Trigger

from scene_describer import msg, srv
from scene_describer.core.errors import InputError
from scene_describer.core.scene import Scene
from scene_describer.core.stopping import stop_words
from scene_describer.geometry.goals import RADII, STAND_OFFS, Robot
from scene_describer.language.captions.captioner import CAPTION_MODES
from scene_describer.language.description import Description
from scene_describer.language.descriptions.describer import STYLES
from scene_describer.language.descriptions.facts import spoken_relations
from scene_describer.language.dialogue.answer import Answer, Status
from scene_describer.language.listener import DIRECTIONS, UNITS, Listener
from scene_describer.pipeline.narrator import Narrator, Wording
from scene_describer.ros.conversions.geometry import to_time
from scene_describer.ros.conversions.navigation import to_goal
from scene_describer.ros.conversions.scenes import to_graph
from scene_describer.ros.conversions.texts import to_answer, to_description
from scene_describer.ros.goal_sender import GoalSender
from scene_describer.ros.remote_names import RemoteNames
from scene_describer.ros.runtime.base_node import LATCHED, BaseNode
from scene_describer.ros.runtime.held_publisher import HeldPublisher
from scene_describer.ros.runtime.settings import optional_path, setting
from scene_describer.ros.scene_feed import SceneFeed

_STALE_SECONDS = 15.0
"""Perception repeats even an unchanging scene more often than this."""
_MODES = ("on_change", "periodic", "on_request")
_NOTHING_SEEN = "I haven't seen anything yet."


@dataclass(frozen=True)
class LanguageSettings:
    mode: str = setting(
        "on_change",
        "The robot speaks unasked when something changes, periodically, or never.",
        choices=_MODES,
    )
    period: float = setting(
        30.0, "In the periodic mode, this many seconds pass between descriptions.", within=(0.5, 86400)
    )
    style: str = setting("normal", "The style sets how much a description says.", choices=STYLES)
    level: int = setting(
        -1,
        "From 0 to 5, descriptions come from the generator of Lin et al. at that level; -1 selects ours.",
        within=(-1, 5),
    )
    seed: int = setting(
        0, "The seed chooses among wordings; the same seed gives the same words.", within=(0, 2**31 - 1)
    )
    caption: str = setting(
        "off",
        "OBJ2TEXT's one-sentence gist is left out, added to a description, or said in its place.",
        choices=CAPTION_MODES,
    )
    expiry: float = setting(
        20.0,
        "A sentence that has waited this many seconds for the loudspeaker is dropped.",
        within=(0.1, 600),
    )
    directions: str = setting(
        "degrees", "Answers give directions in degrees, or by the clock face.", choices=DIRECTIONS
    )
    units: str = setting("meters", "Answers give distances in these units.", choices=UNITS)
    facing_robot: bool = setting(
        False, "In questions and answers, left and right are those of someone who faces the robot."
    )
    robot_radius: float = setting(
        Robot.radius, "A goal has this many metres of free floor around it.", within=RADII
    )
    stand_off: float = setting(
        Robot.stand_off, "A goal is this many metres from its object, or a little more.", within=STAND_OFFS
    )
    send_goals: bool = setting(
        False,
        "If true, an order to go to a thing sends its goal to Nav2, which drives the robot.",
        fixed=True,
    )
    navigation_namespace: str = setting(
        "/", "Nav2's goal_pose and navigate_to_pose are in this namespace.", fixed=True
    )
    grammar: str = setting(
        "", "Sentences are worded by this grammar file. If it is empty, the shipped one is used.", fixed=True
    )
    ranker: str = setting(
        "",
        "Answers are ranked by this output of `train answers`. If it is empty, the shipped one is used.",
        fixed=True,
    )

    def wording(self, style: str = "") -> Wording:
        return Wording(style or self.style, None if self.level < 0 else self.level, self.caption, self.seed)


class LanguageNode(BaseNode[LanguageSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("language", LanguageSettings(), **options)
        settings = self.settings
        models = optional_path(settings.grammar), optional_path(settings.ranker), settings.seed
        self._narrator = Narrator(*models)
        self._for_programs = Narrator(*models)
        """A conversation apart, so that no program changes what the person's "it" means."""
        self._names = RemoteNames(self)
        self._narrator.look_up_with(self._names.look_up)
        self._for_programs.look_up_with(self._names.look_up)
        self._scene: msg.Scene | None = None
        self._received_at = 0.0
        self._graph_published = False
        self._graphs = self.create_publisher(msg.SceneGraph, "scene_graph", LATCHED)
        self._descriptions = self.create_publisher(msg.Description, "description", LATCHED)
        self._texts = self.create_publisher(String, "text", LATCHED)
        self._answers = self.create_publisher(msg.Answer, "answer", 10)
        self._utterances = HeldPublisher(self, msg.Utterance, "utterance", "speech")
        self.health.await_output("no scene has come yet")
        self._goals = self.create_publisher(PoseStamped, "goal", 10)
        self._navigation = GoalSender(self, settings.navigation_namespace) if settings.send_goals else None
        self._feed = SceneFeed(self, self._on_scene)
        self.listen(String, "question", lambda question: self._on_question(question.data), 10)
        self.serve(srv.Describe, "describe", self._on_describe)
        self.serve(srv.Ask, "ask", self._on_ask)
        self.serve(srv.Ask, "query", self._on_query)
        self.serve(srv.Find, "find", self._on_find)
        self._stop_speaking = self.create_client(Trigger, "stop_speaking")

    def check(self) -> None:
        self.expect_publisher("objects", "perception")
        self._feed.wants_every_scene = bool(self._graphs.get_subscription_count())
        self._feed.flush()
        self.health.warning("navigation", self._navigation.problem if self._navigation else None)
        self.health.warning("scene", self._staleness())
        self._publish_graph()
        self._describe_periodically()

    def close(self) -> None:
        self._names.close()

    def _on_scene(self, message: msg.Scene, scene: Scene) -> None:
        scene = self._names.with_kinds(scene)
        self.health.await_output(None)
        # The changes in a first scene may be old ones, latched before this node started.
        for narrator in (self._narrator, self._for_programs):
            narrator.observe(scene if self._scene else replace(scene, changes=()))
        if message is self._scene:  # It has only gained its surroundings.
            return
        self._scene, self._received_at, self._graph_published = message, time.monotonic(), False
        self._publish_graph()
        self._describe_periodically()
        if self.settings.mode == "on_change":
            said = self._narrator.announce(self.settings.wording(), time.monotonic())
            if said.description.sentences:
                kind = msg.Description.ROOM if said.describes_room else msg.Description.CHANGES
                self._tell(message, said.description, kind, msg.Utterance.CHANGE)

    def _describe_periodically(self) -> None:
        due = self.settings.mode == "periodic" and self._narrator.is_due(
            self.settings.period, time.monotonic()
        )
        if due and self._scene and not self._staleness():
            self._describe(self._scene, msg.Utterance.NARRATION)

    def _on_describe(self, request: srv.Describe.Request, response: srv.Describe.Response) -> None:
        self._feed.flush()
        if self._scene is None:
            raise InputError(
                "nothing has been seen yet; see what rgbd_sync and perception say on /diagnostics"
            )
        response.description = self._describe(
            self._scene, msg.Utterance.REQUEST, request.style.strip().lower()
        )
        response.message = self._staleness() or ""

    def _on_ask(self, request: srv.Ask.Request, response: srv.Ask.Response) -> None:
        response.answer = self._on_question(request.question)
        response.message = self._staleness() or ""

    def _on_query(self, request: srv.Ask.Request, response: srv.Ask.Response) -> None:
        response.answer = self._message(
            self._answer(self._for_programs.ask, request.question), request.question
        )
        response.message = self._staleness() or ""

    def _on_find(self, request: srv.Find.Request, response: srv.Find.Response) -> None:
        answer = self._answer(self._for_programs.find, request.phrase, request.guess)
        response.answer, response.goal = self._message(answer, request.phrase), self._show_goal(answer)
        self._answers.publish(response.answer)
        response.message = self._staleness() or (answer.no_goal and f"no goal: {answer.no_goal}")

    def _on_question(self, question: str) -> msg.Answer:
        if self._navigation and stop_words(question):
            self._navigation.stop()
        answer = self._answer(self._narrator.ask, question)
        self._answers.publish(message := self._message(answer, question))
        for goal in self._show_goal(answer):
            if self._navigation and self._narrator.robot.takes_goals:
                self._navigation.send(goal)
        if answer.text:
            self._say(answer.text, msg.Utterance.REQUEST)
        elif answer.answers == ("stop",):
            if self._navigation and not stop_words(question):
                self._navigation.stop()
            if self._stop_speaking.service_is_ready():
                self._stop_speaking.call_async(Trigger.Request())
        return message

    def _show_goal(self, answer: Answer) -> list[PoseStamped]:
        goals = [to_goal(answer.goal, self._scene)] if answer.goal and self._scene else []
        for goal in goals:
            self._goals.publish(goal)
        return goals

    def _message(self, answer: Answer, words: str) -> msg.Answer:
        if self._scene is None:
            return msg.Answer(question=words, status=answer.status.value, text=answer.text)
        return to_answer(answer, words, self._scene, self._narrator.graph.scene.known_objects)

    def _answer(self, respond: Callable[..., Answer], words: str, guess: bool = False) -> Answer:
        self._feed.flush()
        settings = self.settings
        listener = Listener(settings.directions, settings.units, settings.facing_robot)
        self._narrator.listener = self._for_programs.listener = listener
        self._for_programs.robot = robot = Robot(settings.robot_radius, settings.stand_off)
        if self._scene is None:
            return Answer(_NOTHING_SEEN, status=Status.NOT_SEEN, no_goal="nothing has been seen yet")
        # Where nothing listens for a goal, or it would have no fixed frame, the robot says that it cannot go.
        listening = self._navigation is not None and not self._navigation.problem
        placed = listening and self._narrator.graph.scene.camera_pose is not None
        self._narrator.robot = replace(robot, takes_goals=placed and not stop_words(words))
        return respond(words, guess=guess, silent_for=self._silent_for())

    def _describe(self, scene: msg.Scene, priority: int, style: str = "") -> msg.Description:
        description = self._narrator.describe(self.settings.wording(style), time.monotonic())
        if seconds := self._silent_for():
            description = self._narrator.dated(description, seconds)
        return self._tell(scene, description, msg.Description.ROOM, priority)

    def _tell(self, scene: msg.Scene, description: Description, kind: str, priority: int) -> msg.Description:
        relations = spoken_relations(self._narrator.graph, description)
        message = to_description(description, scene.header, kind, relations)
        self._descriptions.publish(message)
        self._say(description.text, priority)
        return message

    def _say(self, text: str, priority: int) -> None:
        utterance = msg.Utterance(
            text=text, priority=priority, expiry=to_time(self.settings.expiry, Duration)
        )
        utterance.header.stamp = self.get_clock().now().to_msg()
        self._utterances.publish(utterance)
        self._texts.publish(String(data=text))
        self.get_logger().info(text)
        self.health.count("utterances")

    def _publish_graph(self) -> None:
        if self._scene and not self._graph_published and self._graphs.get_subscription_count():
            self._graph_published = True
            self._graphs.publish(to_graph(self._narrator.graph, self._scene))

    def _silent_for(self) -> float:
        return time.monotonic() - self._received_at if self._staleness() else 0.0

    def _staleness(self) -> str | None:
        if self._scene is None or time.monotonic() - self._received_at < _STALE_SECONDS:
            return None
        return f"the newest scene is over {_STALE_SECONDS:g} s old; see what rgbd_sync and perception say"
