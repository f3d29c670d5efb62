"""Derives a sentence from a semantic tree, from the root down, and makes its words agree."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from random import Random

from scene_describer.language.description import Mention, Sentence
from scene_describer.language.english import article, is_possessive
from scene_describer.language.grammar import Grammar, Template
from scene_describer.language.tree import GAP, Node, Number, Tree, Word, objects_of

_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have"} | {
    verb + "s": verb for verb in ("sit", "stand", "hang", "lie", "rest")
}
_VERB = re.compile(rf"(?<!this )(?<!it )\b({'|'.join(_PLURAL_VERBS)})\b", re.IGNORECASE)
_INDEFINITE = frozenset({"indet", "some", "another", "more", "other", "count"})
_STILTED = re.compile(r"\b(located|placed|situated|positioned|we)\b|^\{1\}, and \{2\}$")
_AFTER_SAME_OPENING = (0.04, 0.4, 0.8)
"""What is left of a template's appeal, if a sentence opened like it one, two or three sentences ago."""


@dataclass(frozen=True)
class _Phrase:
    text: str
    mentions: tuple[Mention, ...]
    number: Number
    new: bool
    """Whether it brings in something that the listener has not heard of."""
    leads_plural: bool
    """The number of a list's first item: "there is a lamp and two books"."""


class Realiser:
    """Says one paragraph's trees in turn.

    With `polish`, a template must suit what the listener knows and differ from the last sentence's.
    Without it, templates are drawn by weight alone, as in the paper.
    """

    def __init__(self, grammar: Grammar, random: Random, *, polish: bool = True) -> None:
        self._grammar = grammar
        self._random = random
        self._polish = polish
        self._said: list[Template] = []

    def sentence(self, tree: Node, avoid: Collection[str] = ()) -> Sentence:
        """`avoid` lists words that a template should not bring in."""
        phrase = self._derive(tree, avoid, root=True)
        first = phrase.text[0].upper()
        text = (first if len(first) == 1 else phrase.text[0]) + phrase.text[1:]
        return Sentence(
            text if text[-1] in ".!?" else text + ".", str(tree), objects_of(tree), phrase.mentions
        )

    def phrase(self, tree: Tree, avoid: Collection[str] = ()) -> str:
        """The words of part of a sentence, such as "the lamp" or "next to the bed"."""
        return self._derive(tree, avoid).text

    def _derive(self, tree: Tree, avoid: Collection[str], root: bool = False) -> _Phrase:
        if isinstance(tree, Word):
            whole = (Mention(0, len(tree.text), tree.objects),) if tree.objects else ()
            return _Phrase(tree.text, whole, tree.number, False, tree.number is Number.PLURAL)
        children = [self._derive(child, avoid) for child in tree.children]
        template = self._choose(tree, children, avoid, root)
        if root:
            self._said.append(template)
        text, mentions = _fill(template, children)
        if not children:
            return _Phrase(text, mentions, Number.SINGULAR, False, False)
        head = children[0]
        if tree.relation == "one-of":
            return _Phrase(text, mentions, Number.SINGULAR, False, False)
        number = Number.PLURAL if tree.relation in ("and", "list") else head.number
        new = tree.relation in _INDEFINITE or (head.new and tree.relation != "det")
        return _Phrase(text, mentions, number, new, head.leads_plural)

    def _choose(
        self, tree: Node, children: Sequence[_Phrase], avoid: Collection[str], root: bool
    ) -> Template:
        gapped = tree.children[:1] == (GAP,)
        options = [one for one in self._grammar.templates[tree.relation] if one.is_phrase == gapped]
        if len(options) == 1:
            return options[0]
        if not self._polish:
            return self._random.choices(options, [one.weight for one in options])[0]
        options = [one for one in options if not any(word in avoid for word in one.text.split())] or options
        options = [one for one in options if not _STILTED.search(one.text)] or options
        if not root:
            return self._random.choices(options, [one.weight for one in options])[0]
        if children and not children[0].new:
            options = [one for one in options if one.source_first] or options
        options = [one for one in options if one not in self._said[-1:]] or options
        return self._random.choices(options, [self._appeal(one, children) for one in options])[0]

    def _appeal(self, template: Template, children: Sequence[_Phrase]) -> float:
        # The root of the frequency lets a paragraph use more than each relation's commonest wording.
        appeal = template.weight**0.4
        if children and children[0].new:
            if template.source_first:
                appeal *= 0.02  # English puts new things late: "On the desk is a lamp".
            if "there" in template.text and children[0].leads_plural != (children[0].number is Number.PLURAL):
                appeal *= 0.02  # Neither "there is" nor "there are" sits well with "a lamp and a clock".
        for earlier, factor in zip(reversed(self._said), _AFTER_SAME_OPENING, strict=False):
            if earlier.opening == template.opening:
                appeal *= factor
        return appeal


def _fill(template: Template, children: Sequence[_Phrase]) -> tuple[str, tuple[Mention, ...]]:
    """Only the template's own words are inflected, so an object's name is never rewritten."""
    text = ""
    mentions: list[Mention] = []
    literals = template.pieces[::2]
    slots = [children[int(digit) - 1] for digit in template.pieces[1::2]]
    for index, literal in enumerate(literals):
        before = slots[index - 1] if index else None
        after = slots[index] if index < len(slots) else None
        if children and literal.strip():
            literal = _agree(literal, children, before, after)
        text += literal
        if after and not text and after.text == "them":
            after = replace(after, text="they")  # A target is the subject of "{2} has {1} on it".
        if after:
            mentions += [
                Mention(one.start + len(text), one.end + len(text), one.objects) for one in after.mentions
            ]
            text += after.text
    return text, tuple(mentions)


def _agree(literal: str, children: Sequence[_Phrase], before: _Phrase | None, after: _Phrase | None) -> str:
    source = children[0]
    if before and literal.startswith(" has"):
        plural = before.number is Number.PLURAL
    else:
        plural = (
            source.leads_plural if after is source and "there" in literal else source.number is Number.PLURAL
        )
    if plural:
        literal = _VERB.sub(lambda verb: _PLURAL_VERBS[verb[1].lower()], literal)
    if before and len(children) > 1 and children[1].number is Number.PLURAL:
        literal = re.sub(r"\bit$", "them", literal)
    if after and is_possessive(after.text):
        return re.sub(r"\b(an?|the|that|some|any|another) $", "", literal)
    if after and re.search(r"(^| )an? $", literal):
        fitting = article(after.text) + " " if after.number is Number.SINGULAR else ""
        literal = re.sub(r"an? $", fitting, literal)
    return literal
