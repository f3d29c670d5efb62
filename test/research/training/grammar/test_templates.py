import pytest

from scene_describer.language.grammar import load_grammar
from scene_describer.research.training.grammar.parsing import Token
from scene_describer.research.training.grammar.templates import (
    Coverage,
    derive_templates,
    is_faithful,
    learn_grammar,
    learned_templates,
    measure_coverage,
)

POS = {
    "det": "DET",
    "amod": "ADJ",
    "prep": "ADP",
    "ROOT": "AUX",
    "nummod": "NUM",
    "expl": "PRON",
    "cc": "CCONJ",
    "acl": "VERB",
}


def parsed(text):
    """Each token is written word/dependency/head."""
    parts = (token.split("/") for token in text.split())
    return [
        Token(word, "PRON" if word in ("it", "this") else POS.get(dep, "NOUN"), dep, int(head))
        for word, dep, head in parts
    ]


RED_BOX = parsed(
    "a/det/2 red/amod/2 box/nsubj/3 is/ROOT/3 on/prep/3 top/pobj/4 of/prep/5 a/det/8 table/pobj/6"
)
HANGING = parsed("there/expl/1 is/ROOT/1 a/det/3 mirror/attr/1 hanging/acl/3 on/prep/4 the/det/7 door/pobj/5")
INVERTED = parsed(
    "to/prep/6 the/det/2 left/pobj/0 of/prep/2 the/det/5 bed/pobj/3 are/ROOT/6 "
    "two/nummod/9 fire/compound/9 extinguishers/nsubj/6"
)


def test_the_papers_example():
    assert derive_templates(RED_BOX) == [
        ("on-top-of", "{1} is on top of {2}"),
        ("indet", "a {1}"),
        ("color", "{2} {1}"),
        ("indet", "a {1}"),
    ]


@pytest.mark.parametrize(
    ("tokens", "relation", "template"),
    [
        (INVERTED, "to-left-of", "to the left of {2} is {1}"),
        (
            parsed("the/det/1 desk/nsubj/2 has/ROOT/2 a/det/4 lamp/dobj/2 on/prep/2 it/pobj/5"),
            "on-top-of",
            "{2} has {1} on it",
        ),
        (
            parsed("this/nsubj/1 is/ROOT/1 an/det/3 office/attr/1 with/prep/3 desks/pobj/4"),
            "scene-with",
            "this is {1} with {2}",
        ),
        (
            parsed(
                "there/expl/1 are/ROOT/1 cups/attr/1 and/cc/2 jars/conj/2 on/prep/2 the/det/7 left/pobj/5"
            ),
            "left-of-room",
            "there is {1} on the left",
        ),
        (
            parsed("maps/nsubj/1 are/ROOT/1 on/prep/1 the/det/5 left/amod/5 wall/pobj/2"),
            "on-top-of",
            "{1} is on {2}",
        ),
    ],
)
def test_the_source_keeps_its_slot_in_any_word_order(tokens, relation, template):
    assert derive_templates(tokens)[0] == (relation, template)


def test_a_relation_inside_a_noun_phrase_gives_a_phrase():
    tokens = parsed("cups/nsubj/3 on/prep/0 desks/pobj/1 are/ROOT/3 behind/prep/3 monitors/pobj/4")
    assert derive_templates(tokens) == [("behind", "{1} is behind {2}"), ("on-top-of", "_ on {2}")]


def test_a_sentence_without_a_relation_has_no_tree():
    assert derive_templates(parsed("the/det/1 walls/nsubj/2 are/ROOT/2 white/amod/2")) == []


@pytest.mark.parametrize(
    ("relation", "template"),
    [
        ("on-top-of", "there is {1} hanging on {2}"),
        ("on-top-of", "ther is {1} on {2}"),
        ("on-top-of", "{1} on {2}"),
        ("on-top-of", "there is {1} is on {2}"),
        ("on-top-of", "{1} is not on {2}"),
        ("to-left-of", "{1} is to the right of {2}"),
        ("to-left-of", "{1} is left side of {2}"),
        ("above", "{1} is directly above {2}"),
        ("near", "there is a {1} near {2}"),
    ],
)
def test_content_typos_fragments_and_flips_are_refused(relation, template):
    assert not is_faithful(relation, template)


def test_weights_are_frequencies_and_rare_templates_and_relations_are_dropped():
    seldom = parsed("cups/nsubj/1 are/ROOT/1 on/prep/1 desks/pobj/2")
    grammar = learn_grammar([RED_BOX] * 20 + [seldom] * 4 + [INVERTED] * 19 + [HANGING] * 30)
    assert [(one.text, one.weight) for one in grammar.templates["on-top-of"] if not one.fallback] == [
        ("{1} is on top of {2}", 20)
    ]
    assert all(one.fallback for one in grammar.templates["to-left-of"])
    assert measure_coverage(grammar, [RED_BOX, HANGING, parsed("hello/ROOT/0")]) == Coverage(3, 2, 1, 1)


def test_the_shipped_grammar_is_learned_and_faithful():
    learned = learned_templates(load_grammar())
    assert len(learned) > 100
    assert all(is_faithful(*one) for one in learned)
