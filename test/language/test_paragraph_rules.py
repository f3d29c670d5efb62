"""Reads the words of generated paragraphs, and holds them to the graph and to English.

SCENE_GRAPHS=10000 checks that many graphs instead of 500.
"""

import os
import re
from itertools import pairwise

import pytest
from support.rooms import bedroom, random_scene

from scene_describer.core.scene import Visibility
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import Relation
from scene_describer.language.descriptions.describer import STYLES, describe
from scene_describer.language.grammar import Grammar, Template

RELATIONS = {
    "to-left-of": "to the left of",
    "to-right-of": "to the right of",
    "in-front-of": "in front of",
    "behind": "behind",
    "next-to": "next to|beside",
    "near": "near|by|close to",
    "on-top-of": "on top of|on",
    "above": "above|over",
    "under": "underneath|under|below|beneath",
    "around": "around",
    "inside": "inside",
}
POSITIONS = {
    "corner-of-room": "in the corner( of the room)?",
    "center-of-room": "in the (middle|center) of the room",
    "left-of-room": "on the left( side of the room)?",
    "right-of-room": "on the right( side of the room)?",
    "front-of-camera": "straight ahead",
    "far-away-from-camera": "in the background",
}
COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8}
ADJECTIVE = "white|orange|black|wooden|bright|large|small|tall"
BEFORE_NOUN = re.compile(
    rf"(?<![^ ])(?:(?P<determiner>one of the|the nearest|the|that|an|a|some|another|several"
    rf"|{'|'.join(COUNTS)}) )?"
    rf"(?:more )?(?P<adjectives>(?:(?:{ADJECTIVE}) )*)$"
)
PLURAL_NOUN = re.compile(r"(s|people|they|them)$")
PRONOUNS = ("it", "they", "them")
MASS = ("paper", "exercise equipment")
NEW = r"N(?:(?:, N)* and N)?"
ROOM = r"(?:this is|this looks like|this appears to be|i see) an? (?P<room>office|living room|kitchen)"


class Reader:
    """Follows a paragraph as a listener would."""

    def __init__(self, graph):
        self.graph = graph
        self.objects = {one.id: one for one in graph.scene.objects}
        self.known = set()
        self.previous = []
        self.pairs = set()

    def read(self, sentence):
        """Returns the sentence with N for each new noun phrase and K for each known one."""
        assert re.fullmatch(r"[A-Z][^A-Z.]*\.", sentence.text.replace(" I ", " i "))
        text, pattern, at, nouns = sentence.text.lower()[:-1], "", 0, []
        for mention in sentence.mentions:
            before = BEFORE_NOUN.search(text[: mention.start])
            noun = text[mention.start : mention.end]
            is_new = not self.known & set(mention.objects)
            side = (
                None if is_new or noun in PRONOUNS else re.match(" on the (left|right)", text[mention.end :])
            )
            self.check_noun(
                noun, before, side and side[1], [self.objects[key] for key in mention.objects], is_new
            )
            pattern += text[at : before.start()] + ("N" if is_new else "K")
            at = mention.end + (side.end() if side else 0)
            is_plural = bool(PLURAL_NOUN.search(noun)) and before["determiner"] != "one of the"
            nouns.append((mention.objects, is_plural, is_new))
        pattern += text[at:]
        assert set(sentence.objects) == {key for keys, _, _ in nouns for key in keys}
        self.check_claim(pattern, nouns)
        self.check_agreement(pattern, nouns)
        self.known |= set(sentence.objects)
        self.previous = nouns
        return re.sub(NEW, "K", pattern).replace("are", "is").replace("have", "has")

    def check_noun(self, noun, before, side, group, is_new):
        determiner, first = before["determiner"], group[0]
        assert all(not one.doubtful and one.visibility is Visibility.VISIBLE for one in group)
        assert all(
            one.name == first.name and set(before["adjectives"].split()) <= set(one.attributes)
            for one in group
        )
        twins = [self.objects[key] for key in self.known - {first.id} if self.objects[key].name == first.name]
        is_plural = bool(PLURAL_NOUN.search(noun))
        if noun in PRONOUNS:
            (antecedent,) = (keys for keys, plural, _ in self.previous if plural == is_plural)
            assert self.objects[antecedent[0]].name == first.name != "person"
            assert is_plural or first.id in antecedent or first.name in MASS
            assert not is_plural or sum(new for _, _, new in self.previous) < 2
            return
        assert noun.startswith(first.name[:-1]) or noun == "people"
        assert is_new == (not {"the", "that"} & set((determiner or "").split()))
        if is_new:
            assert bool(twins) == (determiner == "another" or " more " in before[0])
            assert COUNTS.get(determiner, len(group)) == len(group)
            assert (determiner in ("a", "an", "another")) == (not is_plural and noun not in MASS)
            if determiner in ("a", "an"):
                assert (determiner == "an") == ((before["adjectives"] + noun)[0] in "aeiou")
        elif determiner == "that":
            alike = [keys for keys, _, _ in self.previous if self.objects[keys[0]].name == first.name]
            assert alike == [(first.id,)]
        elif side:
            sign = 1 if side == "right" else -1
            assert twins and all(sign * (first.cuboid.center[0] - one.cuboid.center[0]) > 0 for one in twins)
        elif determiner == "the" and not is_plural and noun not in MASS:
            assert not twins

    def check_claim(self, pattern, nouns):
        new = [key for keys, _, is_new in nouns if is_new for key in keys]
        known = [key for keys, _, is_new in nouns if not is_new for key in keys]
        if match := re.fullmatch(rf"{ROOM}( with {NEW})?", pattern):
            assert not self.graph.scene.room.doubtful and not self.known
            assert match["room"] == self.graph.scene.room.label
        elif relation := self.stated({name: f"(?:{words}) K" for name, words in RELATIONS.items()}, pattern):
            self.check_relation(new, relation, *known)
        elif position := self.stated(POSITIONS, pattern):
            assert all(position in self.graph.positions[key] for key in new)
        elif match := re.fullmatch(
            r"K (?:is|are) .* (?:centi)?meters? away, (?:straight ahead|\d+0 degrees to my (left|right))",
            pattern,
        ):
            assert not match[1] or (match[1] == "right") == (self.objects[known[0]].cuboid.center[0] > 0)
        else:
            assert re.fullmatch(
                rf"(there (is|are)( also)?|i( also)? see) {NEW}|i don't see anything that i recognize",
                pattern,
            )
            assert ("also" in pattern) == bool(self.known)

    def stated(self, wordings, pattern):
        for name, link in wordings.items():
            be, had = "(?:is|are)", link.replace(" K", " (?:it|them)")
            shapes = (
                f"{NEW} {be} {link}",
                f"(?:there {be}|i see) {NEW} {link}",
                f"{link},?(?: there)? {be} {NEW}",
                f"K (?:has|have) {NEW} {had}",
            )
            if any(re.fullmatch(shape, pattern) for shape in shapes):
                return name
        return None

    def check_relation(self, sources, relation, target):
        def face(key):
            _, middle, longest = sorted(self.objects[key].cuboid.size)
            return middle * longest

        for source in sources:
            assert Relation(source, relation, target) in self.graph.relations
            assert frozenset((source, target)) not in self.pairs
            self.pairs.add(frozenset((source, target)))
            assert relation in ("on-top-of", "around") or face(target) >= min(face(source), 0.4)

    def check_agreement(self, pattern, nouns):
        verb = re.search(r"\b(is|are|has|have)\b", pattern)
        if not nouns or not verb or pattern.startswith("this"):
            return
        new = [plural for _, plural, is_new in nouns if is_new]
        if pattern.startswith("K"):
            is_plural = nouns[0][1]
            assert not re.search(" (it|them)$", pattern) or pattern.endswith("them") == is_plural
        else:
            is_plural = new[0] or (len(new) > 1 and "there" not in pattern)
        assert is_plural == (verb[1] in ("are", "have"))


def test_no_paragraph_says_more_than_its_graph_or_breaks_a_rule():
    sentences = 0
    for seed in range(count := int(os.environ.get("SCENE_GRAPHS", "500"))):
        graph = build_graph(random_scene(seed))
        for style in STYLES:
            description = describe(graph, seed=seed, style=style)
            reader = Reader(graph)
            try:
                patterns = [reader.read(sentence) for sentence in description.sentences]
                assert all(first != second for first, second in pairwise(patterns))
            except (AssertionError, ValueError) as error:
                raise AssertionError(f"seed {seed}, {style}: {description.text}") from error
            sentences += len(patterns)
    assert sentences > 8 * count


@pytest.mark.parametrize(
    "wrong", ["{2} is on {1}", "{1} is hanging on {2}", "{1} is under {2}", "{1} on {2}"]
)
def test_the_reader_catches_a_false_or_broken_template(wrong):
    graph = build_graph(bedroom())
    reader = Reader(graph)
    with pytest.raises(AssertionError):
        for sentence in describe(
            graph, grammar=Grammar.completed({"on-top-of": [Template(wrong)]})
        ).sentences:
            reader.read(sentence)
