"""Owns up to what a reply leaves unchecked, where a listener would take it for checked."""

import re
from collections.abc import Sequence
from dataclasses import replace

from scene_describer.language.descriptions.discourse import Statement
from scene_describer.language.dialogue.absence import unseen_place
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.query import Intent, Query
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Grounding
from scene_describer.language.tree import Word, node

_UNCHECKED = re.compile(
    r"\b(?:the|an?|that|this|those|my|any) (?:\w+ )?"
    r"(round|square|oval|circular|rectangular|triangular|curved|striped|spotted|checked|patterned|folding"
    r"|metal|plastic|leather|ceramic|glass|empty|full|clean|dirty|broken|old|new) (\w+)"
)
_TRIPPING = re.compile(r"\b(?:wires|cables|cords|leads|trip\w*|stumbl\w+|snag\w*|tangled?|catch my f\w+t)\b")
_ON_THE_FLOOR = re.compile(r"\b(?:floor|ground|fall|hazards?|clutter|wire|cable|cord)\b")
_FITTING = re.compile(r"\b(?:(?:fit|squeeze) (?:through|past)|wide enough|wheelchair|stroller|pram|walker)\b")
_CAUTIOUS = ("way-unknown", "way-there-unknown", "way-clear", "way-there-clear", "no-steps", "may-miss-small")
"""These already say that it can miss things."""
_BENEATH = re.compile(r"\b(?:under|underneath|beneath)\b")
_MEASURES = {Intent.COLOR: "color", Intent.SIZE: "size", Intent.HEIGHT: "height"}


def with_unchecked(reply: Reply, words: Sequence[str], grounding: Grounding) -> Reply:
    """The table that is given for "the round one" may have any shape."""
    said = _UNCHECKED.search(" ".join(words))
    if not said or not reply.objects or grounding.resembling:
        return reply
    forms = grounding.situation.lexicon.forms
    of_a_thing = said[2] in ("one", "ones") or said[2].replace("_", " ") in forms
    owned_up = any(one.startswith(("cannot-tell", "unrecognized")) for one in _relations(reply))
    if not of_a_thing or owned_up or f"{said[1]} {said[2]}" in forms:
        return reply
    reply = reply.without_verdict()
    return replace(reply, statements=[node("cannot-check", Word(said[1])), *reply.statements])


def with_blind_spots(reply: Reply, query: Query, grounding: Grounding) -> Reply:
    """For cables, the width of a passage, what lies under a hat, and the looks of what was only glimpsed."""
    text, relations, statements = " ".join(query.words), _relations(reply), [*reply.statements]
    of_the_way = query.kind is Intent.WAY
    beneath = _BENEATH.search(text) and not query.subject.nouns and reply.objects
    if beneath and (hidden := unseen_place(query.subject, grounding)):
        if query.kind is Intent.EXISTS:  # The table is no answer to "is there anything under the hat?".
            return Reply([hidden], status=Status.NOT_SEEN)
        statements += [node("hidden-there")] * (query.kind is Intent.WHAT)
    if query.kind in _MEASURES and relations[:1] == ["glimpsed"]:
        statements.insert(0, node("too-brief", Word(_MEASURES[query.kind])))
    if of_the_way and _FITTING.search(text):
        statements.insert(0, node("cannot-fit"))
    if _TRIPPING.search(text) or (of_the_way and _ON_THE_FLOOR.search(text)):
        statements.append(node("may-miss-low" if set(_CAUTIOUS).isdisjoint(relations) else "misses-cables"))
    return replace(reply, statements=statements)


def _relations(reply: Reply) -> list[str]:
    return [(one.tree if isinstance(one, Statement) else one).relation for one in reply.statements]
