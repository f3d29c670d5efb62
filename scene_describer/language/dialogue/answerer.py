"""Answers questions from a scene graph, and keeps the thread of a conversation."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random

from scene_describer.core.scene import Scene, Visibility
from scene_describer.geometry.goals import Robot
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language.description import Sentence
from scene_describer.language.descriptions.discourse import Statement
from scene_describer.language.dialogue import caveats, clarifying, overviews, requests, way, wording
from scene_describer.language.dialogue.answer import Answer, Outage, Status
from scene_describer.language.dialogue.consulting import RANKED, consult, guessed
from scene_describer.language.dialogue.finding.finder import Finder, load_finder
from scene_describer.language.dialogue.follow_ups import completed
from scene_describer.language.dialogue.knowledge import Knowledge
from scene_describer.language.dialogue.lexicon import lexicon_for
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.ranker import Ranker, load_ranker
from scene_describer.language.dialogue.reply import Ambiguity, Reply
from scene_describer.language.dialogue.resemblance import LookUp, looked_up
from scene_describer.language.dialogue.situation import Grounding, Situation
from scene_describer.language.dialogue.thread import Thread
from scene_describer.language.dialogue.understanding import MAX_CHARACTERS, interpreter_for
from scene_describer.language.grammar import Grammar, load_grammar
from scene_describer.language.listener import Listener
from scene_describer.language.realiser import Realiser
from scene_describer.language.tree import Word, node

_CHANGES_KEPT = 3
_NEVER_GUESSED = (
    Intent.ROW,
    Intent.EDGE,
    Intent.EXTENT,
    Intent.WALL,
    Intent.REST,
    Intent.NEED,
    Intent.WAY,
    Intent.OVERVIEW,
    Intent.SURROUNDINGS,
    Intent.ROOM,
    Intent.CHANGES,
)
_REPLIES = (Intent.PHRASE, Intent.AGAIN, Intent.FIND, Intent.DETAIL, Intent.INSTEAD)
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
        self._thread = Thread()
        self._open: _OpenQuestion | None = None
        self._preferences: dict = {}
        self._dated: set[int] = set()
        """The objects that the last reply was about, if it is known that they are only remembered."""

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
        queries = [interpreter.read(question)] if guess else interpreter.read_all(question)
        reply = interpreter.parse(question) if self._open and queries[0].kind not in _REPLIES else None
        if reply and reply.kind is Intent.PHRASE and reply.literal:
            queries = [reply]  # After a question back, "right" is a side, and no mere nod.
        query = queries[0]
        if guess and (
            query.kind not in (*_NEVER_GUESSED, *_SCENELESS)
            or query.topic.startswith(("cannot", "unfinished"))
        ):
            parsed = interpreter.parse(question)
            if (parsed.kind in RANKED and query.kind is not Intent.WHERE) or (
                parsed.words and not query.understood
            ):
                return self._answer(query if query.literal else parsed, graph, outage, guess=True)
        return self._answer_each(queries, graph, outage)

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

    def _answer_each(self, queries: list[Query], graph: SceneGraph, outage: Outage | None) -> Answer:
        """A question back comes last, so that the next utterance may be the reply to it."""
        answers: list[Answer] = []
        put_off: list[Query] = []
        for index, query in enumerate(queries):
            answer = self._answer(query, graph, outage, warned=bool(answers))
            if answer.status is Status.AMBIGUOUS and (later := queries[index + 1 :]):
                if later[0].subject.has_pronoun:
                    return _joined([*answers, answer])
                put_off, self._open = put_off or [query], None
            else:
                answers.append(answer)
        if put_off and not self._open:
            answers.append(self._answer(put_off[0], graph, outage, warned=True))
        answer = _joined(answers)
        if len(answers) > 1 and answer.objects and not self._open:
            self._thread.spoken = answer.objects  # "Them" is all that the reply has named.
        self.last_said = answer if answer.text else self.last_said
        return answer

    def _answer(
        self,
        query: Query,
        graph: SceneGraph,
        outage: Outage | None,
        guess: bool = False,
        warned: bool = False,
    ) -> Answer:
        """`warned` says that the outage has just been told."""
        if query.passing:
            before, query = dict(self._preferences), replace(query, passing=False)
            answer = self._answer(query, graph, outage, guess, warned)
            self._preferences = before
            return answer
        self._preferences |= query.preferences
        if query.kind is Intent.REPEAT and self.last_said and not query.strange:
            return replace(self.last_said, go=False)
        ordering = query.kind is Intent.GO or self._open is not None  # A mere follow-up moves no robot.
        asked, knowledge = self._open, self.observe(graph)
        if asked and query.kind in _REPLIES:
            situation = knowledge.situation(asked.query, self.addressed, bool(outage))
            grounding = Grounding(
                situation, situation.sure, self._thread.focus, asked.settled, robot=self.robot
            )
            if reply := self._resume(asked, query, grounding):
                return self._said(reply, asked.query, grounding, outage, ordering, warned)
        words = query.words
        if query.kind is not Intent.FIND or not guess:
            query = completed(self._thread, query)
        situation = knowledge.situation(query, self.addressed, bool(outage))
        situation.familiar = self._thread.focus
        grounding = Grounding(
            situation,
            situation.sure,
            self._thread.focus,
            robot=self.robot,
            earlier=self._thread.earlier,
            owned=self._thread.owned,
        )
        if query.understood and query.kind not in (*_SCENELESS, Intent.ROOM, Intent.NEED):
            grounding, query = looked_up(query, grounding, self.look_up, self._thread.aliases)
            self._thread.aliases = grounding.resembling
        reply = self._respond(query, grounding, guess)
        if not guess:
            reply = caveats.with_unchecked(reply, words, grounding)
        if guess and query.kind not in (Intent.FIND, Intent.REMARK):
            seen, reply = reply, guessed(query, grounding, reply, self._ranker)
            self._open = self._open if reply is seen else None
        return self._said(reply, query, grounding, outage, ordering, warned)

    def _said(
        self,
        reply: Reply,
        query: Query,
        grounding: Grounding,
        outage: Outage | None,
        ordering: bool,
        warned: bool,
    ) -> Answer:
        of_now = query.kind is Intent.LAST_SEEN or "still" in query.words
        if query.subject.pronoun and not of_now and reply.objects:
            reply = replace(
                reply, tells_age=reply.tells_age or self._dated >= {one.id for one in reply.objects}
            )
        self._dated = {one.id for one in reply.objects if one.visibility is not Visibility.VISIBLE}
        self._thread.note(query, reply, grounding.situation.lexicon)
        reply = _qualified(reply, query, grounding, outage)
        if outage and not warned and (query.kind not in _SCENELESS or reply.objects):
            reply = replace(reply, statements=[*wording.outage(outage), *reply.statements])
        answer = self._worded(reply, grounding.situation)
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
        self._open = None
        if query.kind is Intent.FIND and guess:
            return self._settle(query, grounding, guess)
        if query.kind is Intent.REMARK or not query.understood:
            return requests.remark(query, grounding)
        if any(one.pronoun and not one.ids for one in query.references):
            return Reply([node("no-referent")], status=Status.NOT_UNDERSTOOD)
        grounding = requests.narrowed(query, requests.in_sight(query, grounding), self._finder)
        return self._settle(query, grounding if guess else requests.as_before(query, grounding))

    def _settle(self, query: Query, grounding: Grounding, guess: bool = False) -> Reply:
        situation = grounding.situation
        if query.kind is not Intent.SURE:
            self._thread.last = query
        if query.kind is Intent.CHANGES:
            reports = (situation.listener.reporting(one) for one in reversed(self._changed))
            return overviews.changes(reports, situation.scene, self._grammar, self._seed)
        outcome = consult(query, grounding, self._ranker, self._finder, self._seed, guess)
        if isinstance(outcome, Reply):
            return caveats.with_blind_spots(way.with_litter(outcome, query, situation), query, grounding)
        return self._ask_back(query, outcome, grounding)

    def _ask_back(self, query: Query, ambiguity: Ambiguity, grounding: Grounding) -> Reply:
        offers = clarifying.make_offers(ambiguity.candidates, grounding.situation)
        self._open = _OpenQuestion(query, grounding.settled, ambiguity, offers)
        return clarifying.question_back(ambiguity.candidates, offers)

    def _resume(self, asked: _OpenQuestion, reply: Query, grounding: Grounding) -> Reply | None:
        """None if this is no reply to the question that was asked back."""
        reference, candidates, self._open = asked.ambiguity.reference, asked.ambiguity.candidates, None
        left = clarifying.chosen(reply, candidates, asked.offers, grounding)
        if 1 < len(left) < len(candidates):
            return self._ask_back(asked.query, Ambiguity(reference, left), grounding)
        if len(left) == 1:
            return self._settle(asked.query, grounding.settling(reference, left[0]))
        new_subject = reply.subject.nouns and reply.subject.nouns != reference.nouns
        if new_subject or reply.kind in (Intent.AGAIN, Intent.FIND):
            return None
        again = self._ask_back(asked.query, asked.ambiguity, grounding)
        return replace(again, statements=[node("cannot-tell-apart"), *again.statements])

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


def _qualified(reply: Reply, query: Query, grounding: Grounding, outage: Outage | None) -> Reply:
    """Yes and no need every word understood, a working camera, and the room that was asked about."""
    situation, room = grounding.situation, grounding.situation.scene.room
    elsewhere = bool(query.room) and (room.doubtful or not overviews.is_room(query.room, room))
    if situation.elsewhere:
        reply = reply.without_verdict()
        if query.room or reply.objects or reply.mentioned or reply.status is not Status.NOT_SEEN:
            reply = reply.within(wording.room_words(room))
    if reply.objects and grounding.resembling and not query.subject.has_pronoun:
        reply = reply.hedged()
    if "still" in query.words and wording.verb(reply.objects) == "known":
        reply = reply.without_verdict()  # It may have been taken away since.
    if outage or elsewhere or not query.literal or (situation.partial and "no" in reply.answers):
        reply = reply.without_verdict()
    if elsewhere and query.subject.nouns and not room.doubtful:
        reply = replace(reply, statements=[node("other-room", Word(query.room)), *reply.statements])
    return replace(reply, tells_age=True) if outage else reply


def _joined(answers: Sequence[Answer]) -> Answer:
    """An order to go puts its object first."""
    if len(answers) == 1:
        return answers[0]
    answered = [one for one in answers if one.status is Status.ANSWERED]
    ids = (id_ for one in sorted(answers, key=lambda one: not one.go) for id_ in one.objects)
    return Answer(
        " ".join(one.text for one in answers if one.text),
        tuple(word for one in answers for word in one.answers),
        min((one.confidence for one in answered), default=0.0),
        tuple(dict.fromkeys(ids)),
        Status.ANSWERED if answered and answers[-1].status is not Status.AMBIGUOUS else answers[-1].status,
        go=any(one.go for one in answers),
    )


def _opposite_side(words: re.Match[str]) -> str:
    return "the right" if words[1].lower() == "left" else "the left"
