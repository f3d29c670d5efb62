"""Answers questions from a scene graph, and keeps the thread of a conversation."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from scene_describer.core.scene import Scene, View, Visibility
from scene_describer.geometry.goals import Robot
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language import noun_phrases
from scene_describer.language.description import Sentence
from scene_describer.language.descriptions.discourse import Statement
from scene_describer.language.dialogue import clarifying, facts, overviews, requests, way, wording
from scene_describer.language.dialogue.answer import Answer, Outage, Status
from scene_describer.language.dialogue.finding.finder import Finder, load_finder
from scene_describer.language.dialogue.knowledge import Knowledge
from scene_describer.language.dialogue.lexicon import is_vague, lexicon_for, parser_name
from scene_describer.language.dialogue.needs import meet_need
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.ranker import Ranker, load_ranker
from scene_describer.language.dialogue.reply import Ambiguity, Reply
from scene_describer.language.dialogue.resemblance import LookUp, looked_up
from scene_describer.language.dialogue.search import search
from scene_describer.language.dialogue.situation import Grounding, Situation
from scene_describer.language.dialogue.understanding import MAX_CHARACTERS, interpreter_for
from scene_describer.language.grammar import Grammar, load_grammar
from scene_describer.language.grouping import by_name, is_counted
from scene_describer.language.listener import Listener
from scene_describer.language.realiser import Realiser
from scene_describer.language.tree import Word, node

_CHANGES_KEPT = 3
_RANKED = (Intent.WHAT, Intent.COUNT, Intent.COLOR)
_MEASURED = (
    Intent.WHERE,
    Intent.FIND,
    Intent.DISTANCE,
    Intent.SIZE,
    Intent.HEIGHT,
    Intent.NEED,
    Intent.WAY,
    Intent.GO,
)
_NEVER_GUESSED = (Intent.NEED, Intent.WAY, Intent.OVERVIEW, Intent.SURROUNDINGS, Intent.ROOM, Intent.CHANGES)
_SCENELESS = (Intent.REMARK, Intent.REPEAT, Intent.STOP, Intent.SILENCE, Intent.SETTING)


@dataclass(frozen=True)
class _OpenQuestion:
    query: Query
    settled: Mapping[Reference, int]
    ambiguity: Ambiguity
    offers: Sequence[clarifying.Offer]


class Answerer:
    """One conversation. It remembers what "it" is, any question that it asked back, and recent changes."""

    def __init__(
        self,
        grammar: Grammar | None = None,
        seed: int = 0,
        ranker: Ranker | None = None,
        look_up: LookUp | None = None,
        finder: Finder | None = None,
    ) -> None:
        """`look_up` finds objects by their looks, when a question's noun is the name of none."""
        self.look_up, self.listener, self.robot = look_up, Listener(), Robot()
        self._grammar, self._seed = grammar or load_grammar(), seed
        self._ranker, self._finder = ranker or load_ranker(), finder or load_finder()
        interpreter_for(lexicon_for(())).read("helo")  # So that the first question is as quick as the rest.
        self.forget()

    def forget(self) -> None:
        self.last_said: Answer | None = None
        self._knowledge: Knowledge | None = None
        self._changed: deque[Scene] = deque(maxlen=_CHANGES_KEPT)
        self._focus: tuple[int, ...] = ()
        self._nouns: tuple[str, ...] = ()
        self._last: Query | None = None
        self._open: _OpenQuestion | None = None
        self._preferences: dict = {}

    def observe(self, graph: SceneGraph) -> Knowledge:
        """Call with every graph of a sequence, so that "what changed?" knows of those between questions."""
        known = self._knowledge
        if known is None or (graph is not known.graph and graph.scene != known.scene):
            if graph.scene.stamp is None and known:
                self.forget()  # The ids of one still mean nothing in the next.
            if graph.scene.changes:
                self._changed.append(graph.scene)
            known = self._knowledge = Knowledge(graph)
        return known

    def ask(
        self, graph: SceneGraph, question: str, *, guess: bool = False, outage: Outage | None = None
    ) -> Answer:
        """With `guess`, an object, a count or a colour is always given, from what is usual if need be.

        With an `outage`, `graph` is the last that could be seen, and the reply says how old it is.
        """
        interpreter = interpreter_for(self.observe(graph).lexicon)
        if self.addressed.facing_robot:
            question = re.sub(r"(?i)\byour (left|right)\b(?! and)", _opposite_side, question)
        query = interpreter.read(question)
        if self._open and (reply := interpreter.parse(question)).kind is Intent.PHRASE and reply.literal:
            query = reply  # After a question back, "right" is a side, and no mere nod.
        if guess and (
            query.kind not in (*_NEVER_GUESSED, *_SCENELESS)
            or query.topic.startswith(("cannot", "unfinished"))
        ):
            parsed = interpreter.parse(question)
            if (parsed.kind in _RANKED and query.kind is not Intent.WHERE) or (
                parsed.words and not query.understood
            ):
                return self._answer(query if query.literal else parsed, graph, outage, guess=True)
        return self._answer(query, graph, outage)

    def find(
        self, graph: SceneGraph, phrase: str, *, guess: bool = False, outage: Outage | None = None
    ) -> Answer:
        """The object that a phrase means. With `guess`, it never asks back, and gives one if there is any."""
        interpreter = interpreter_for(self.observe(graph).lexicon)
        return self._answer(
            interpreter.read_reference(phrase[:MAX_CHARACTERS] if guess else phrase), graph, outage, guess
        )

    def warning(self, outage: Outage) -> tuple[Sentence, ...]:
        return tuple(map(Realiser(self._grammar, Random(self._seed)).sentence, wording.outage(outage)))

    def _answer(self, query: Query, graph: SceneGraph, outage: Outage | None, guess: bool = False) -> Answer:
        self._preferences |= query.preferences
        if query.kind is Intent.REPEAT and self.last_said:
            return replace(self.last_said, go=False)
        ordering = query.kind is Intent.GO or self._open is not None  # A mere follow-up moves no robot.
        if query.kind is Intent.SETTING and self._last and self._last.kind in _MEASURED and self._focus:
            query = replace(self._last, kind=Intent.WHERE) if self._last.kind is Intent.FIND else self._last
            query = replace(query, subject=Reference(pronoun=True)) if query.kind is Intent.WHERE else query
        # A reply to a question back is about the same room as that question.
        meant = self._open.query if self._open and query.kind is Intent.PHRASE else query
        meant = meant.continuing(self._last, self._focus, self._nouns)
        situation = self.observe(graph).situation(meant, self._focus, self.addressed, bool(outage))
        grounding = Grounding(situation, situation.sure, self._focus, robot=self.robot)
        if query.understood and query.kind not in (*_SCENELESS, Intent.ROOM, Intent.NEED):
            grounding, query = looked_up(query, grounding, self.look_up)
        reply = self._respond(query, grounding, guess)
        if guess and query.kind not in (Intent.FIND, Intent.REMARK):
            reply = self._guess(query, grounding, reply)
        if spoken_of := reply.objects or reply.mentioned:
            # After "a lamp and two books", "it" is the lamp.
            self._focus = tuple(one.id for one in by_name(spoken_of)[0])
        elif reply.status is Status.NOT_SEEN and not query.subject.has_pronoun:
            self._focus = ()
        answer = self._worded(self._qualified(reply, query, grounding, outage), situation)
        self.last_said = answer if answer.text else self.last_said
        return replace(answer, go=reply.go and ordering)

    @property
    def addressed(self) -> Listener:
        """What was asked for in the conversation overrides the settings."""
        return replace(self.listener, **self._preferences)

    def _respond(self, query: Query, grounding: Grounding, guess: bool) -> Reply:
        if query.kind in (Intent.SILENCE, Intent.STOP):
            stop = query.kind is Intent.STOP
            self._open = None if stop else self._open
            return Reply([], ["stop"] * stop, status=Status.ANSWERED if stop else Status.NOT_UNDERSTOOD)
        if query.kind in (Intent.REPEAT, Intent.SETTING):
            return Reply([node("nothing-said" if query.kind is Intent.REPEAT else "noted")])
        asked, self._open = self._open, None
        if asked and (resumed := self._resume(asked, query, grounding)):
            return resumed
        if query.kind is Intent.FIND and guess:
            return self._settle(query, grounding, guess)
        query = query.continuing(self._last, self._focus, self._nouns)
        if query.kind is Intent.REMARK or not query.understood:
            return requests.remark(query, grounding)
        if query.subject.has_pronoun and not self._focus:
            return Reply([node("no-referent")], status=Status.NOT_UNDERSTOOD)
        return self._settle(query, requests.narrowed(query, grounding, self._finder))

    def _settle(self, query: Query, grounding: Grounding, guess: bool = False) -> Reply:
        self._last = query
        self._nouns = next((one.nouns for one in query.subject.with_targets() if one.nouns), self._nouns)
        outcome = self._consult(query, grounding, guess)
        if isinstance(outcome, Reply):
            return way.with_litter(outcome, query, grounding.situation)
        return self._ask_back(query, outcome, grounding)

    def _ask_back(self, query: Query, ambiguity: Ambiguity, grounding: Grounding) -> Reply:
        offers = clarifying.make_offers(ambiguity.candidates, grounding.situation)
        self._open = _OpenQuestion(query, grounding.settled, ambiguity, offers)
        return clarifying.question_back(ambiguity.candidates, offers, grounding.situation)

    def _resume(self, asked: _OpenQuestion, reply: Query, grounding: Grounding) -> Reply | None:
        """None if this is no reply to the question that was asked back."""
        reference, grounding = asked.ambiguity.reference, replace(grounding, settled=asked.settled)
        left = clarifying.chosen(reply, asked.ambiguity.candidates, asked.offers, grounding)
        if len(left) > 1:
            return self._ask_back(asked.query, Ambiguity(reference, left), grounding)
        if left:
            return self._settle(asked.query, grounding.settling(reference, left[0]))
        if reply.kind is Intent.PHRASE and not (reply.subject.nouns and grounding.named(reply.subject).any()):
            return self._ask_back(asked.query, asked.ambiguity, grounding)
        return None

    def _consult(self, query: Query, grounding: Grounding, guess: bool) -> Reply | Ambiguity:
        situation, kind = grounding.situation, query.kind
        if kind is Intent.CHANGES:
            reports = (situation.listener.reporting(one) for one in reversed(self._changed))
            return overviews.changes(reports, situation.scene, self._grammar, self._seed)
        to_the_room = kind is Intent.WHERE and query.subject == Reference()
        if situation.elsewhere and (to_the_room or kind in (Intent.GO, Intent.WAY)):
            return requests.other_room(query, grounding)
        if kind is Intent.OVERVIEW or (situation.scene.view is not View.CLEAR and not grounding.pool.any()):
            return overviews.overview(situation, query.topic or "brief", self._seed)
        if kind is Intent.SURROUNDINGS:
            return overviews.surroundings(situation)
        if kind is Intent.ROOM:
            return overviews.room(query, situation.scene.room)
        if kind is Intent.WHAT:
            return search(query, grounding, self._ranker)
        if kind is Intent.FIND:
            return requests.find(query, grounding, self._finder, guess)
        if kind in (Intent.COMMAND, Intent.GO, Intent.WAY) or (query.room and query.subject == Reference()):
            return requests.command(
                query if kind in (Intent.COMMAND, Intent.GO) else replace(query, kind=Intent.WAY), grounding
            )
        handler = {Intent.EXISTS: facts.exists, Intent.COUNT: facts.count, Intent.NEED: meet_need}.get(
            kind, facts.about
        )
        outcome = handler(query, grounding)
        if isinstance(outcome, Reply) and outcome.answers and _is_rankable(query, grounding, outcome):
            chances = self._ranker.rank(query, grounding).answers
            chance = chances.get(",".join(sorted(outcome.answers)), 0)
            return outcome.weighed(chance, self._ranker.threshold, measured=kind is Intent.COUNT)
        return outcome

    def _guess(self, query: Query, grounding: Grounding, seen: Reply) -> Reply:
        chances = self._ranker.rank(query, grounding).answers
        best = max(chances, key=chances.__getitem__)
        words = best.split(",")
        # The ranker knows nothing of remembered objects, of "it", or of names that users give.
        unranked = query.subject.has_pronoun or any(
            one.visibility is not Visibility.VISIBLE for one in seen.objects
        )
        unranked |= (
            bool(seen.answers) and seen.answers[0] not in chances and not any(map(is_vague, seen.objects))
        )
        if seen.answers and (set(seen.answers) == set(words) or unranked):
            return seen
        self._open = None
        said = noun_phrases.conjoined([wording.guessed(word) for word in words])
        return Reply([node("guess", said)], words, confidence=chances[best])

    def _qualified(self, reply: Reply, query: Query, grounding: Grounding, outage: Outage | None) -> Reply:
        """Yes and no need every word understood, a working camera, and the room that was asked about."""
        room = grounding.situation.scene.room
        elsewhere = bool(query.room) and (room.doubtful or not overviews.is_room(query.room, room))
        if grounding.situation.elsewhere:
            reply = reply.without_verdict().within(wording.room_words(room))
        if grounding.resembling and reply.objects:
            reply = reply.hedged()
        denied = grounding.situation.partial and "no" in reply.answers
        if outage or elsewhere or denied or not query.literal:
            reply = reply.without_verdict()
        if elsewhere and query.subject.nouns and not room.doubtful:
            reply = replace(reply, statements=[node("other-room", Word(query.room)), *reply.statements])
        if outage and (query.kind not in _SCENELESS or reply.objects):
            reply = replace(reply, statements=[*wording.outage(outage), *reply.statements], tells_age=True)
        return reply

    def _worded(self, reply: Reply, situation: Situation) -> Answer:
        realiser = Realiser(self._grammar, Random(self._seed))
        statements = [*reply.statements]
        if reply.status is not Status.AMBIGUOUS and not reply.tells_age:
            present = situation.having(one.id for one in reply.objects)
            statements += wording.remembered(situation.members(present), situation.scene)
        sentences = [
            realiser.sentence(one.tree, one.avoid) if isinstance(one, Statement) else realiser.sentence(one)
            for one in statements
        ]
        confidence = min((one.confidence for one in reply.objects), default=0.0)
        return Answer(
            " ".join(sentence.text for sentence in sentences),
            tuple(reply.answers),
            float(confidence if reply.confidence is None else reply.confidence),
            tuple(dict.fromkeys(one.id for one in reply.objects)),
            reply.status,
        )


def _is_rankable(query: Query, grounding: Grounding, reply: Reply) -> bool:
    """The ranker has learned nothing of conversations, of free speech, or of names that the parser lacks."""
    alone = query.literal and not grounding.settled and not query.subject.has_pronoun
    alone &= query.kind is not Intent.COUNT or is_counted(reply.objects)
    return query.kind in _RANKED and alone and all(map(parser_name, reply.objects))


def _opposite_side(words: re.Match[str]) -> str:
    return "the right" if words[1].lower() == "left" else "the left"
