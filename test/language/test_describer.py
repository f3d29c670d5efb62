import re
from dataclasses import replace
from random import Random

import pytest
from support.rooms import bedroom, dining_room, random_scene, scene_of, thing

from scene_describer.core.errors import InputError
from scene_describer.core.scene import View, Visibility
from scene_describer.graph.build import build_graph
from scene_describer.graph.scene_graph import Relation
from scene_describer.language import noun_phrases as phrases
from scene_describer.language.descriptions.describer import describe
from scene_describer.language.descriptions.facts import spoken_relations
from scene_describer.language.grammar import load_grammar
from scene_describer.language.listener import spoken_bearing, spoken_distance
from scene_describer.language.realiser import Realiser

SEEDS = range(30)


def texts(scene, **options):
    graph = build_graph(scene)
    return [describe(graph, seed=seed, **options).text for seed in SEEDS]


def test_the_seed_decides_the_words():
    assert texts(bedroom()) == texts(bedroom())
    assert len(set(texts(bedroom()))) > 15


def test_a_paragraph_goes_from_the_room_to_its_main_object_to_the_rest():
    for text in map(str.lower, texts(bedroom())):
        assert text.index("a bedroom") < text.index("a large white bed") < text.index("two pillows")
        assert text.index("a wooden nightstand") < text.index("a lamp")


def test_like_objects_are_counted():
    graph = build_graph(dining_room())
    description = describe(graph)
    assert "four chairs" in description.text
    assert set(spoken_relations(graph, description)) == {
        Relation(chair, "around", 1) for chair in range(10, 14)
    }
    assert re.fullmatch(r"around\(count\(chairs, four\), (det\(table\)|it)\)", description.sentences[-1].tree)


def test_a_room_with_two_sofas_has_no_third():
    places = ((-1.5, 2.5), (-1.5, 3.4), (2, 3.4))
    sofas = [thing(id_, "sofa", x, y, (1.8, 0.8, 0.8)) for id_, (x, y) in enumerate(places)]
    added_to = [text for text in texts(scene_of(*sofas, room="living room")) if "another sofa" in text]
    assert added_to and not any("with two sofas" in text for text in added_to)


def test_like_objects_are_told_apart():
    beds = [thing(at, "bed", x, 3, (1, 2, 0.6)) for at, x in enumerate((-1, 1))]
    for text in texts(scene_of(*beds, thing(5, "pillow", 1, 3.5, (0.5, 0.3, 0.2), 0.6))):
        assert "two beds" in text
        assert "he bed on the right" in text


def test_the_middle_of_three_is_one_of_them():
    chairs = dining_room().objects[1:4]
    realiser = Realiser(load_grammar(), Random(0))
    named = [realiser.phrase(phrases.told_apart(one, chairs, dining_room().up)) for one in chairs]
    assert named == ["the chair on the left", "the chair on the right", "one of the chairs"]


def test_doubtful_and_remembered_things_and_a_doubtful_room_go_unsaid():
    bed, *_, lamp, picture = bedroom().objects
    hidden = replace(picture, visibility=Visibility.OUT_OF_VIEW)
    for text in texts(scene_of(bed, replace(lamp, confidence=0.05), hidden, room_confidence=0.05)):
        assert "bed" in text
        assert not re.search("lamp|picture|bedroom", text)


def test_an_object_that_is_barely_sure_is_said_only_if_it_dominates_the_view():
    shaky = [
        replace(one, confidence=0.55) if one.name in ("bed", "lamp") else one for one in bedroom().objects
    ]
    for text in texts(scene_of(*shaky)):
        assert "white bed" in text
        assert "lamp" not in text


@pytest.mark.parametrize(("side", "said"), [(180, True), (120, False)])
def test_behind_three_larger_families_a_barely_sure_object_needs_a_twentieth_of_the_view(side, said):
    large = [
        thing(id_, name, 2 * id_ - 2, 3, (1.6, 0.8, 1.2))
        for id_, name in enumerate(("bed", "sofa", "cabinet"))
    ]
    door = thing(3, "door", 1, 5, (0.9, 0.05, 2), confidence=0.6, box2d=(0, 0, side, side))
    assert all(("door" in text) is said for text in texts(scene_of(*large, door)))


def test_a_less_sure_object_is_said_if_it_completes_a_count_or_carries_a_sure_one():
    shaky = [replace(one, confidence=0.7) if one.id in (3, 4) else one for one in bedroom().objects]
    for text in texts(scene_of(*shaky, thing(7, "door", 2, 3, (0.9, 0.05, 2)))):
        assert "pillows" in text and "nightstand" in text


@pytest.mark.parametrize("level", [None, 5])
@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (scene_of(), "don't see anything"),
        (replace(bedroom(), view=View.DARK), "too dark"),
        (replace(bedroom(), view=View.NO_DEPTH), "can't measure"),
    ],
)
def test_an_unusable_view_gets_one_honest_sentence(scene, words, level):
    (sentence,) = describe(build_graph(scene), level=level).sentences
    assert words in sentence.text
    assert sentence.objects == ()


def test_a_person_is_never_it_and_has_no_colour():
    person = thing(1, "person", 0, 2, (0.5, 0.3, 1.7), attributes=("black", "large"))
    for text in texts(scene_of(person), style="detailed") + texts(scene_of(person), level=5):
        assert not re.search(r"black|large|\b[Ii]t is about", text)


@pytest.mark.parametrize(
    "name", ["fire extinguisher", "{1} is {2}", "<b>a it</b>", "Ölkanne", "\\1, (x)", "_"]
)
def test_a_name_is_spoken_as_it_was_written(name):
    scene = scene_of(dining_room().objects[0], thing(2, name, 0, 3, (0.3, 0.3, 0.4), 0.75))
    for seed in range(5):
        sentence = describe(build_graph(scene), seed=seed).sentences[-1]
        (mention,) = (one for one in sentence.mentions if one.objects == (2,))
        assert sentence.text[mention.start : mention.end] == name


def test_styles_differ_in_length_and_the_detailed_one_gives_directions():
    graph = build_graph(bedroom())
    brief, normal, detailed = (describe(graph, style=style) for style in ("brief", "normal", "detailed"))
    assert 1 == len(brief.sentences) < len(normal.sentences) < len(detailed.sentences)
    assert "is about two meters away, straight ahead." in detailed.text
    assert "is about three and a half meters away, 20 degrees to my left." in detailed.text


def test_distances_and_bearings_are_rounded_for_speech():
    assert [spoken_distance(metres) for metres in (0.1, 0.6, 1.1, 1.4, 6.4)] == [
        "less than half a meter",
        "about half a meter",
        "about one meter",
        "about one and a half meters",
        "about six meters",
    ]
    assert [spoken_bearing(degrees) for degrees in (-4, 27)] == ["straight ahead", "30 degrees to my right"]


@pytest.mark.parametrize("options", [{"style": "long"}, {"level": 6}, {"level": -1}])
def test_a_bad_option_is_refused(options):
    with pytest.raises(InputError):
        describe(build_graph(bedroom()), **options)


def test_each_level_adds_its_switch():
    said = [" ".join(texts(bedroom(), level=level)) for level in range(6)]
    assert [bool(re.search(r"\b[Tt]he (bed|lamp|pillow)\b", text)) for text in said] == [False] + [True] * 5
    assert ["bedroom" in text for text in said] == [False] * 3 + [True] * 3
    assert ["wooden" in text for text in said] == [False] * 4 + [True] * 2
    assert ["It is " in text for text in said] == [False] * 5 + [True]


def test_saliency_draws_the_salient_object_more_often():
    objects = [replace(one, saliency=1.0 if one.name == "lamp" else 0.02) for one in bedroom().objects]
    without, drawn = (
        [text.split(".")[0] for text in texts(scene_of(*objects), level=level)] for level in (1, 2)
    )
    assert sum("lamp" in first for first in drawn) > 25 > sum("lamp" in first for first in without)


@pytest.mark.parametrize("level", range(6))
def test_the_published_generator_states_only_edges_and_diversity_repeats_no_role(level):
    for seed in SEEDS:
        graph = build_graph(random_scene(seed))
        description = describe(graph, seed=seed, level=level)
        edges = [
            Relation(one.objects[0], one.tree.split("(")[0], one.objects[1])
            for one in description.sentences
            if len(one.objects) == 2
        ]
        assert set(edges) <= set(graph.relations)
        for role in ("source", "relation", "target") if level else ():
            assert len({getattr(edge, role) for edge in edges}) == len(edges)


def test_a_plural_target_that_opens_a_sentence_is_they():
    cabinets = thing(1, "cabinet", 0, 3, (2.0, 0.6, 0.9), saliency=1.0)
    graph = build_graph(
        scene_of(cabinets, thing(2, "lamp", 0, 3, (0.3, 0.3, 0.4), bottom=0.9), room_confidence=0.1)
    )
    texts = " ".join(describe(graph, seed=seed).text for seed in range(60))
    assert "They have a lamp on them." in texts and "Them " not in texts
