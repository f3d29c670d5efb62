from scene_describer.language.captions.grounding import Facts, GroundedWording, NounGroup
from scene_describer.language.captions.weights import END


def sentences(facts):
    """All that the wording permits, by text."""
    wording, found, open_ends = GroundedWording(facts, {}), {}, [()]
    while open_ends:
        words = open_ends.pop()
        choices, numbers = wording.following(words)
        assert len(choices), f"dead end after {words}"
        for word, number in zip(choices, numbers, strict=True):
            if number == END:
                found[wording.sentence(words).text] = wording.sentence(words)
            else:
                open_ends.append((*words, word))
    return found


def test_one_object_in_a_room():
    assert set(sentences(Facts((NounGroup("oven", (1,)),), "kitchen"))) == {
        "An oven.",
        "An oven in a kitchen.",
        "A kitchen with an oven.",
    }


def test_counts_are_exact_or_left_out():
    assert set(sentences(Facts((NounGroup("person", (1, 2, 3)),)))) == {
        "A person.",
        "People.",
        "Three people.",
    }
    assert set(sentences(Facts((NounGroup("books", (1, 2)),)))) == {"Books."}


def test_only_measured_relations_are_said():
    kinds = (NounGroup("laptop", (1,)), NounGroup("desk", (2,)), NounGroup("chair", (3,)))
    said = sentences(Facts(kinds, relations=frozenset({(1, "on-top-of", 2)})))
    assert {text for text in said if " on " in text} == {
        "A laptop on a desk.",
        "A laptop sitting on a desk.",
        "A laptop sitting on top of a desk.",
    }
    assert "A desk with a laptop." in said
    assert not any("next to" in text or "laptop with" in text for text in said)


def test_lists_get_commas_and_mentions_span_their_phrases():
    kinds = (NounGroup("couch", (4,)), NounGroup("tv", (5,)), NounGroup("chair", (6, 7)))
    sentence = sentences(Facts(kinds, "living room"))["A living room with a couch, a TV and two chairs."]
    assert [(sentence.text[each.start : each.end], each.objects) for each in sentence.mentions] == [
        ("a couch", (4,)),
        ("a TV", (5,)),
        ("two chairs", (6, 7)),
    ]
    assert sentence.objects == (4, 5, 6, 7)


def test_a_noun_that_starts_another_leaves_both_sayable():
    said = sentences(Facts((NounGroup("toaster", (1,)), NounGroup("toaster oven", (2,)))))
    assert said["A toaster."].objects == (1,)
    assert said["A toaster oven."].objects == (2,)
