"""The node that owns what is said, and when."""

import time
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from builtin_interfaces.msg import Duration
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from scene_describer import msg, srv
from scene_describer.core.errors import InputError
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.captions.captioner import CAPTION_MODES, Captioner, with_caption
from scene_describer.language.description import Description
from scene_describer.language.descriptions.changes import describe_changes
from scene_describer.language.descriptions.describer import STYLES, describe
from scene_describer.language.descriptions.facts import spoken_relations
from scene_describer.language.dialogue.answerer import Answerer
from scene_describer.language.dialogue.ranker import load_ranker
from scene_describer.language.grammar import load_grammar
from scene_describer.pipeline.narrator import MODES, Narration
from scene_describer.ros.conversions.geometry import to_time
from scene_describer.ros.conversions.scenes import from_scene, to_graph
from scene_describer.ros.conversions.texts import to_answer, to_description
from scene_describer.ros.runtime.base_node import LATCHED, BaseNode
from scene_describer.ros.runtime.settings import optional_path, setting

_STALE_AFTER = 15.0
"""Seconds. Perception repeats even an unchanging scene more often than this."""
_NOTHING_SEEN = "I haven't seen anything yet."
_EVERY_SCENE = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass(frozen=True)
class LanguageSettings:
    mode: str = setting("on_change", "When to speak unasked.", choices=MODES)
    period: float = setting(30.0, "Seconds between descriptions in the periodic mode.", within=(0.5, 86400))
    style: str = setting("normal", "How much a description says.", choices=STYLES)
    level: int = setting(-1, "The paper's generator at this level, or -1 for ours.", within=(-1, 5))
    seed: int = setting(0, "Chooses among the wordings.", within=(0, 2**31 - 1))
    caption: str = setting(
        "off", "Adds OBJ2TEXT's one-sentence gist, or says only that.", choices=CAPTION_MODES
    )
    expiry: float = setting(20.0, "Seconds that a sentence may wait for the loudspeaker.", within=(0.1, 600))
    grammar: str = setting("", "A grammar file of your own. Empty for the shipped one.", fixed=True)
    ranker: str = setting("", "Your own output of train answers. Empty for the shipped one.", fixed=True)


class _Sight:
    """One message from perception. Its graph is built only if something needs it."""

    def __init__(self, message: msg.Scene) -> None:
        self.message, self.scene = message, from_scene(message)
        self.graph_published = False
        self._received = time.monotonic()

    @property
    def age(self) -> float:
        return time.monotonic() - self._received

    @cached_property
    def graph(self) -> SceneGraph:
        return build_graph(self.scene)


class LanguageNode(BaseNode[LanguageSettings]):
    def __init__(self, **options: Any) -> None:
        super().__init__("language", LanguageSettings(), **options)
        self._grammar = load_grammar(optional_path(self.settings.grammar))
        ranker = load_ranker(optional_path(self.settings.ranker))
        self._answerer = Answerer(self._grammar, self.settings.seed, ranker)
        self._narration = Narration()
        self._sight: _Sight | None = None
        self._reports = 0
        self._graphs = self.create_publisher(msg.SceneGraph, "scene_graph", LATCHED)
        self._descriptions = self.create_publisher(msg.Description, "description", LATCHED)
        self._texts = self.create_publisher(String, "text", LATCHED)
        self._answers = self.create_publisher(msg.Answer, "answer", 10)
        self._utterances = self.create_publisher(msg.Utterance, "utterance", 10)
        self.listen(msg.Scene, "objects", self._on_scene, _EVERY_SCENE)
        self.listen(String, "question", lambda question: self._on_question(question.data), 10)
        self.serve(srv.Describe, "describe", self._on_describe)
        self.serve(srv.Ask, "ask", self._on_ask)

    def check(self) -> None:
        self.expect_publisher("objects", "perception")
        self.health.warning("scene", self._staleness())
        if self._sight:
            self._publish_graph(self._sight)
            self._describe_periodically(self._sight)

    @cached_property
    def _captioner(self) -> Captioner:
        return Captioner()

    def _on_scene(self, message: msg.Scene) -> None:
        first = self._sight is None
        sight = self._sight = _Sight(message)
        self._publish_graph(sight)
        self._describe_periodically(sight)
        # The changes in a first scene may be old ones, latched before this node started.
        if sight.scene.changes and not first:
            self._answerer.observe(sight.graph)
        if self.settings.mode != "on_change":
            return
        changes = Description(())
        if sight.scene.changes and not first:
            self._reports += 1
            changes = describe_changes(
                sight.graph, seed=self.settings.seed + self._reports, grammar=self._grammar
            )
        if self._narration.is_news(sight.scene, time.monotonic()):
            self._describe(sight, msg.Utterance.CHANGE, self.settings.style, changes)
        elif changes.sentences:
            self._tell(sight, changes, msg.Description.CHANGES, msg.Utterance.CHANGE)

    def _describe_periodically(self, sight: _Sight) -> None:
        settings = self.settings
        due = settings.mode == "periodic" and self._narration.is_due(settings.period, time.monotonic())
        if due and sight.age < _STALE_AFTER:
            self._describe(sight, msg.Utterance.NARRATION, settings.style)

    def _on_describe(self, request: srv.Describe.Request, response: srv.Describe.Response) -> None:
        if self._sight is None:
            raise InputError(
                "nothing has been seen yet; see what rgbd_sync and perception say on /diagnostics"
            )
        style = request.style.strip().lower() or self.settings.style
        response.description = self._describe(self._sight, msg.Utterance.REQUEST, style)
        response.message = self._staleness() or ""

    def _on_ask(self, request: srv.Ask.Request, response: srv.Ask.Response) -> None:
        response.answer = self._on_question(request.question)
        response.message = self._staleness() or ""

    def _on_question(self, question: str) -> msg.Answer:
        if self._sight:
            answer = to_answer(self._answerer.ask(self._sight.graph, question), question, self._sight.message)
        else:
            answer = msg.Answer(question=question, status=msg.Answer.NOT_SEEN, text=_NOTHING_SEEN)
        self._answers.publish(answer)
        self._say(answer.text, msg.Utterance.REQUEST)
        return answer

    def _describe(
        self, sight: _Sight, priority: int, style: str, preface: Description | None = None
    ) -> msg.Description:
        settings = self.settings
        level = None if settings.level < 0 else settings.level
        description = describe(
            sight.graph, seed=settings.seed, level=level, style=style, grammar=self._grammar
        )
        if settings.caption != "off":
            with self.health.guard("caption"):
                gist = self._captioner.caption_scene(sight.scene)
                description = with_caption(description, gist, settings.caption)
        if preface:
            description = Description(preface.sentences + description.sentences)
        self._narration.described(sight.scene, time.monotonic())
        return self._tell(sight, description, msg.Description.ROOM, priority)

    def _tell(self, sight: _Sight, description: Description, kind: str, priority: int) -> msg.Description:
        relations = spoken_relations(sight.graph, description)
        message = to_description(description, sight.message.header, kind, relations)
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

    def _publish_graph(self, sight: _Sight) -> None:
        if not sight.graph_published and self._graphs.get_subscription_count():
            sight.graph_published = True
            self._graphs.publish(to_graph(sight.graph, sight.message))

    def _staleness(self) -> str | None:
        if self._sight is None or self._sight.age < _STALE_AFTER:
            return None
        return f"the newest scene is over {_STALE_AFTER:g} s old; see what rgbd_sync and perception say"
