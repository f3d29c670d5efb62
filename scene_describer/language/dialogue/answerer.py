"""Answers questions from a scene graph, and keeps the thread of a conversation."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from random import Random

from scene_describer.core.scene import Scene, SceneObject, View, Visibility
from scene_describer.graph.scene_graph import SceneGraph
from scene_describer.language import noun_phrases
from scene_describer.language.descriptions.changes import describe_changes
from scene_describer.language.descriptions.describer import plan_paragraph
from scene_describer.language.descriptions.discourse import Statement
from scene_describer.language.dialogue import clarifying, facts, wording
from scene_describer.language.dialogue.answer import Answer, Status
from scene_describer.language.dialogue.lexicon import Lexicon, parser_name
from scene_describer.language.dialogue.parsing import Parser
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.ranker import Ranker, load_ranker
from scene_describer.language.dialogue.reply import Ambiguity, Reply
from scene_describer.language.dialogue.resemblance import LookUp, looked_up
from scene_describer.language.dialogue.search import search
from scene_describer.language.dialogue.situation import Grounding, Situation
from scene_describer.language.dialogue.spelling import english
from scene_describer.language.grammar import Grammar, load_grammar
from scene_describer.language.realiser import Realiser
from scene_describer.language.tree import Node, Tree, Word, node, objects_of

_CHANGES_KEPT = 3
_RANKED = (Intent.WHAT, Intent.COUNT, Intent.COLOR)
_NOT_UNDERSTOOD = Reply([node("not-understood")], status=Status.NOT_UNDERSTOOD)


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
    ) -> None:
        """`look_up` finds objects by their looks, when a question's noun is the name of none."""
        self.look_up = look_up
        self._grammar = grammar or load_grammar()
        self._seed = seed
        self._ranker = ranker or load_ranker()
        english()  # Loaded now, so that the first question is as quick as the rest.
        self.forget()

    def forget(self) -> None:
        self._graph: SceneGraph | None = None
        self._situation: Situation | None = None
        self._changed: deque[SceneGraph] = deque(maxlen=_CHANGES_KEPT)
        self._focus: tuple[int, ...] = ()
        self._last: Query | None = None
        self._open: _OpenQuestion | None = None

    def observe(self, graph: SceneGraph) -> None:
        """Call with every graph of a sequence, so that "what changed?" knows of those between questions."""
        if graph is self._graph:
            return
        same = self._graph is not None and graph.scene == self._graph.scene
        if graph.scene.stamp is None and not same:
            self.forget()  # The ids of one still mean nothing in the next.
        if graph.scene.changes and not same:
            self._changed.append(graph)
        self._graph, self._situation = graph, None

    def ask(self, graph: SceneGraph, question: str, *, guess: bool = False) -> Answer:
        """With `guess`, an object, a count or a colour is always given, from what is usual if need be."""
        self.observe(graph)
        situation = self._situation = self._situation or Situation(graph)
        query = _parser(situation.lexicon).parse(question)
        grounding = Grounding(situation, situation.sure, self._focus)
        if self.look_up and query.understood and query.kind is not Intent.ROOM:
            grounding = looked_up(query.subject, grounding, self.look_up)
        reply = self._respond(query, grounding)
        if grounding.resembling:
            reply = reply.hedged()
        if guess and query.words and (query.kind in _RANKED or reply is _NOT_UNDERSTOOD):
            reply = self._guess(query, grounding, reply)
        if reply.status is Status.ANSWERED and reply.objects:
            # After "a lamp and two books", "it" is the lamp.
            self._focus = tuple(one.id for one in wording.by_name(reply.objects)[0])
        elif reply.status is Status.NOT_SEEN and not _has_pronoun(query.subject):
            self._focus = tuple(one.id for one in reply.objects)
        return self._worded(reply, grounding.situation.scene)

    def _respond(self, query: Query, grounding: Grounding) -> Reply:
        asked, self._open = self._open, None
        if not query.understood:
            return _NOT_UNDERSTOOD
        if query.kind is Intent.PHRASE and asked:
            return self._resume(asked, query.subject, grounding)
        if query.kind is Intent.AGAIN and self._last:
            query = _again(self._last, query.subject)
        if query.kind in (Intent.PHRASE, Intent.AGAIN):
            return _NOT_UNDERSTOOD
        if _has_pronoun(query.subject) and not self._focus:
            return Reply([node("no-referent")], status=Status.NOT_UNDERSTOOD)
        return self._settle(query, grounding)

    def _settle(self, query: Query, grounding: Grounding) -> Reply:
        self._last = query
        outcome = self._consult(query, grounding)
        return outcome if isinstance(outcome, Reply) else self._ask_back(query, outcome, grounding)

    def _ask_back(self, query: Query, ambiguity: Ambiguity, grounding: Grounding) -> Reply:
        offers = clarifying.make_offers(ambiguity.candidates, grounding.situation)
        self._open = _OpenQuestion(query, grounding.settled, ambiguity, offers)
        return clarifying.question_back(ambiguity.candidates, offers, grounding.situation)

    def _resume(self, asked: _OpenQuestion, reply: Reference, grounding: Grounding) -> Reply:
        reference, grounding = asked.ambiguity.reference, replace(grounding, settled=asked.settled)
        left = clarifying.chosen(reply, asked.ambiguity.candidates, asked.offers, grounding)
        if len(left) > 1:
            return self._ask_back(asked.query, Ambiguity(reference, left), grounding)
        if not left:
            self._open = asked
            return _NOT_UNDERSTOOD
        return self._settle(asked.query, replace(grounding, settled={**asked.settled, reference: left[0].id}))

    def _consult(self, query: Query, grounding: Grounding) -> Reply | Ambiguity:
        graph = grounding.situation.graph
        if query.kind is Intent.CHANGES:
            return self._changes(graph.scene)
        if query.kind is Intent.OVERVIEW or (graph.scene.view is not View.CLEAR and not grounding.pool.any()):
            return self._overview(graph)
        if query.kind is Intent.ROOM:
            return facts.room(query, graph.scene.room)
        if query.kind is Intent.WHAT:
            return search(query, grounding, self._ranker)
        handler = {Intent.EXISTS: facts.exists, Intent.COUNT: facts.count}.get(query.kind, facts.about)
        outcome = handler(query, grounding)
        if isinstance(outcome, Reply) and outcome.answers and _is_rankable(query, grounding, outcome):
            chances = self._ranker.rank(query, grounding).answers
            return outcome.weighed(chances.get(",".join(sorted(outcome.answers)), 0), self._ranker.threshold)
        return outcome

    def _overview(self, graph: SceneGraph) -> Reply:
        statements = plan_paragraph(graph, "brief", Random(self._seed))
        by_id = {one.id: one for one in graph.scene.objects}
        named = list({id_: by_id[id_] for one in statements for id_ in objects_of(one.tree)}.values())
        words = list(dict.fromkeys(map(wording.answer_word, named)))
        return Reply(statements, words, named, status=Status.ANSWERED if named else Status.NOT_SEEN)

    def _changes(self, now: Scene) -> Reply:
        statements, subjects = [], []
        for graph in reversed(self._changed):
            if text := describe_changes(graph, seed=self._seed, grammar=self._grammar).text:
                age = wording.spoken_age((now.stamp or 0) - graph.scene.changes[0].stamp)
                statements.append(node("when", Word(text), Word(age)))
                subjects += [
                    one.subject for one in graph.scene.changes if one.subject and not one.subject.doubtful
                ]
        if not statements:
            return Reply([node("unchanged")], status=Status.NOT_SEEN)
        return Reply(statements, list(dict.fromkeys(map(wording.answer_word, subjects))), subjects)

    def _guess(self, query: Query, grounding: Grounding, seen: Reply) -> Reply:
        chances = self._ranker.rank(query, grounding).answers
        best = max(chances, key=chances.__getitem__)
        words = best.split(",")
        # The ranker knows nothing of remembered objects, of "it", or of names that users give.
        unranked = any(one.visibility is not Visibility.VISIBLE for one in seen.objects) or _has_pronoun(
            query.subject
        )
        if seen.answers and (set(seen.answers) == set(words) or unranked or seen.answers[0] not in chances):
            return seen
        self._open = None
        said = noun_phrases.conjoined([wording.guessed(word) for word in words])
        return Reply([node("guess", said)], words, confidence=chances[best])

    def _worded(self, reply: Reply, scene: Scene) -> Answer:
        realiser = Realiser(self._grammar, Random(self._seed))
        statements = [*reply.statements]
        if reply.status is Status.ANSWERED:
            statements += _remembered([one for one in reply.objects if one in scene.objects], scene)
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


@lru_cache(maxsize=8)
def _parser(lexicon: Lexicon) -> Parser:
    return Parser(lexicon)


def _is_rankable(query: Query, grounding: Grounding, reply: Reply) -> bool:
    """The ranker has learned nothing of conversations, or of names that users give."""
    alone = not grounding.settled and not _has_pronoun(query.subject)
    return query.kind in _RANKED and alone and all(parser_name(one) for one in reply.objects)


def _has_pronoun(reference: Reference) -> bool:
    return any(one.pronoun for one in reference.with_targets())


def _again(last: Query, subject: Reference) -> Query:
    """After "what is on the desk?", "and the bed?" asks what is on the bed."""
    first = last.subject.constraints[0] if last.subject.constraints else None
    if last.kind is Intent.WHAT and first and first.targets and subject.nouns:
        subject = replace(last.subject, constraints=(replace(first, targets=(subject,)),))
    elif not subject.nouns and not subject.pronoun:
        subject = replace(subject, nouns=last.subject.nouns, plural=last.subject.plural)
    return replace(last, subject=subject)


def _remembered(objects: Sequence[SceneObject], scene: Scene) -> list[Node]:
    """Says which of the objects are not in view, and how long ago the oldest of them was."""
    unseen = [one for one in objects if one.visibility is not Visibility.VISIBLE]
    if not unseen:
        return []
    ages = [
        scene.stamp - one.last_seen for one in unseen if scene.stamp is not None and one.last_seen is not None
    ]
    single = len(unseen) == 1 and not unseen[0].kind.is_person
    pronoun = noun_phrases.pronoun(unseen) if single else Word("them")
    who: Tree = pronoun if len(unseen) == len(objects) else wording.counted(unseen)
    return [node("remembered", who, pronoun, Word(wording.spoken_age(max(ages)) if ages else "earlier"))]
