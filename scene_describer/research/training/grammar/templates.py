"""Derives templates by matching a semantic tree to its sentence, and weights them by frequency."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from scene_describer.language.fallbacks import FALLBACKS
from scene_describer.language.grammar import SLOT, Grammar, Template, written
from scene_describer.research.training.grammar.lexicon import CANONICAL, FINITE_VERBS, FUNCTION_WORDS, LINKS
from scene_describer.research.training.grammar.parsing import Token
from scene_describer.research.training.grammar.simplify import Span
from scene_describer.research.training.grammar.trees import semantic_tree

MIN_TEMPLATE = 5
MIN_RELATION = 20

_SENTENCES = frozenset({*LINKS, "scene", "scene-with", "exists", "also"})


@dataclass(frozen=True)
class Coverage:
    sentences: int
    with_tree: int
    """Those that state something a scene graph can hold."""
    by_sentence_template: int
    """Those whose outermost template was learned."""
    by_all_templates: int
    """Those whose every template was learned, so that the grammar could say them word for word."""


def derive_templates(tokens: Sequence[Token]) -> list[tuple[str, str]]:
    """The (relation, template) of each node of the sentence's tree, the root first."""
    tree = semantic_tree(tokens)
    return list(_match(tree, tokens, root=True)) if tree else []


def learn_grammar(
    parses: Iterable[Sequence[Token]], min_template: int = MIN_TEMPLATE, min_relation: int = MIN_RELATION
) -> Grammar:
    counts = Counter(found for tokens in parses for found in derive_templates(tokens))
    kept: dict[str, list[Template]] = {}
    for (relation, text), count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        if count >= min_template and is_faithful(relation, text):
            kept.setdefault(relation, []).append(Template(text, count))
    kept = {name: found for name, found in kept.items() if sum(one.weight for one in found) >= min_relation}
    for relation in kept.keys() & LINKS.keys() - {"in"}:
        # A paragraph needs each word order: for known things, for new ones, and for variety.
        openings = {one.opening for one in kept[relation]}
        kept[relation] += [one for one in written(relation) if one.opening not in openings]
    return Grammar.completed(kept)


def learned_templates(grammar: Grammar) -> set[tuple[str, str]]:
    return {
        (name, one.text) for name, found in grammar.templates.items() for one in found if not one.fallback
    }


def measure_coverage(grammar: Grammar, parses: Iterable[Sequence[Token]]) -> Coverage:
    learned = learned_templates(grammar)
    derived = [derive_templates(tokens) for tokens in parses]
    trees = [found for found in derived if found]
    return Coverage(
        len(derived),
        len(trees),
        sum(found[0] in learned for found in trees),
        sum(map(learned.issuperset, trees)),
    )


def is_faithful(relation: str, text: str) -> bool:
    """Whether a template says its relation once, adds nothing, and is whole.

    The vocabulary is closed, so no typo, colour or "hanging" can survive from the corpus.
    """
    if relation not in FALLBACKS:
        return False
    links = 0
    if relation in LINKS:
        text, links = re.subn(rf"\b(?:{LINKS[relation]})\b", "", text)
        if links != 1 and not (relation == "in" and text == "{2} has {1}"):
            return False
    words = SLOT.sub("", text).replace(",", " , ").removeprefix("_").split()
    verbs = sum(word in FINITE_VERBS for word in words)
    is_sentence = relation in _SENTENCES and not text.startswith("_")
    dangles = links and set(words) & {"a", "the", "and", "with", "at", "to", "this", "like"}
    return set(words) <= FUNCTION_WORDS and verbs == is_sentence and not dangles


def _match(span: Span, tokens: Sequence[Token], root: bool = False) -> Iterator[tuple[str, str]]:
    slots = {child.start: (f"{{{number}}}", child.end) for number, child in enumerate(span.children, start=1)}
    words = []
    index = span.start
    while index < span.end:
        word, index = slots.get(index, (CANONICAL.get(tokens[index].text, tokens[index].text), index + 1))
        words.append(word)
    if span.relation in LINKS and not root:
        words[0] = "_"
    yield span.relation, " ".join(words).replace(" ,", ",")
    for child in span.children:
        if child.relation:
            yield from _match(child, tokens)
