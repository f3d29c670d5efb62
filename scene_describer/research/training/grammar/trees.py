"""Translates a simplified parse into a semantic tree."""

from collections.abc import Sequence

from scene_describer.graph.positions import POSITIONS
from scene_describer.research.training.grammar.lexicon import ROOM_NOUN
from scene_describer.research.training.grammar.parsing import Token
from scene_describer.research.training.grammar.simplify import Span, find_links, find_nouns


def semantic_tree(tokens: Sequence[Token]) -> Span | None:
    """None if the sentence is not about one relation, position, room or list of objects."""
    links = find_links(tokens)
    nouns = find_nouns(tokens, links)
    main = _main_link(tokens, links, nouns)
    for link in reversed(links):
        if link is not main:
            nouns = _attach(link, nouns)
    relation, children = _without_link(tokens, nouns) if main is None else _with_link(tokens, main, nouns)
    end = len(tokens) - (tokens[-1].text == ".")
    return Span(0, end, relation, children) if relation else None


def _main_link(tokens: Sequence[Token], links: Sequence[Span], nouns: Sequence[Span]) -> Span | None:
    """The first link that does not merely narrow down a subject, as in "the lamp on the desk is ..."."""
    for link in links:
        before = next((noun for noun in nouns if noun.end == link.start), None)
        governors = [one.head for one in tokens[link.start : link.end] if not link.covers(one.head)]
        if not (
            before and any(before.covers(one) and tokens[one].dep.startswith("nsubj") for one in governors)
        ):
            return link
    return None


def _attach(link: Span, nouns: list[Span]) -> list[Span]:
    """Makes "the table | next to | the bed" one node."""
    for index, noun in enumerate(nouns):
        taken = nouns[index : index + (1 if link.relation in POSITIONS else 2)]
        complete = link.relation in POSITIONS or taken[-1].start == link.end
        if noun.end == link.start and complete:
            joined = Span(noun.start, max(link.end, taken[-1].end), link.relation, tuple(taken))
            return [*nouns[:index], joined, *nouns[index + len(taken) :]]
    return nouns


def _with_link(tokens: Sequence[Token], link: Span, nouns: list[Span]) -> tuple[str, tuple[Span, ...]]:
    if link.relation in POSITIONS:
        return (link.relation, tuple(nouns)) if len(nouns) == 1 else ("", ())
    target = next((noun for noun in nouns if noun.start == link.end), None)
    others = [noun for noun in nouns if noun is not target]
    if target is None or not others:
        return "", ()
    if link.relation == "with":
        return ("scene-with", (others[-1], target)) if _is_room(tokens, others[-1], "indet") else ("", ())
    if len(others) == 2 and _text(tokens, target) in ("it", "them") and _has(tokens, others[0]):
        target, others = others[0], others[1:]  # "The desk has a lamp on it."
    if len(others) != 1 or (link.relation == "in" and not _is_room(tokens, target, "det")):
        return "", ()
    return link.relation, (others[0], target)


def _without_link(tokens: Sequence[Token], nouns: list[Span]) -> tuple[str, tuple[Span, ...]]:
    if nouns and _is_room(tokens, nouns[-1], "indet"):
        return "scene", (nouns[-1],)
    if len(nouns) == 2 and _is_room(tokens, nouns[0], "det") and _has(tokens, nouns[0]):
        return "in", (nouns[1], nouns[0])
    words = {token.text for token in tokens}
    if len(nouns) == 1 and words & {"there", "see"}:
        return ("also" if "also" in words else "exists"), tuple(nouns)
    return "", ()


def _text(tokens: Sequence[Token], span: Span) -> str:
    return " ".join(token.text for token in tokens[span.start : span.end])


def _is_room(tokens: Sequence[Token], noun: Span, determiner: str) -> bool:
    text = _text(tokens, noun)
    return noun.relation == determiner and " of " not in text and bool(ROOM_NOUN.search(text))


def _has(tokens: Sequence[Token], subject: Span) -> bool:
    return subject.end < len(tokens) and tokens[subject.end].text in ("has", "have")
