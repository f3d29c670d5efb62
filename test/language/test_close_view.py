from dataclasses import replace
from random import Random

import pytest
from support.rooms import scene_of, thing

from scene_describer.core.scene import Change, ChangeKind
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.changes import describe_changes
from scene_describer.language.descriptions.describer import STYLES, describe

TABLE = thing(0, "table", 0, 0.7, (1.2, 0.9, 0.75), box2d=(0, 100, 640, 380))


def on_table(id, name, x, size=(0.1, 0.1, 0.1), base=0.0, y=0.6, **fields):
    return thing(id, name, x, y, size, bottom=0.75 + base, **fields)


def text_of(*objects, **options):
    return describe(build_graph(scene_of(*objects)), **options).text


def edges(*objects):
    return {(one.source, one.relation, one.target) for one in build_graph(scene_of(*objects)).relations}


def test_close_to_a_table_it_says_what_is_on_it_and_not_the_room():
    things = [
        on_table(1, "mug", -0.4, (0.2, 0.1, 0.2)),
        on_table(2, "mug", -0.1, (0.2, 0.1, 0.2)),
        on_table(3, "drill", 0.15, (0.15, 0.1, 0.15)),
        on_table(4, "box of crackers", 0.4),
    ]
    texts = {text_of(TABLE, *things, seed=seed) for seed in range(30)}
    assert "On the table are two mugs, a drill and a box of crackers." in texts
    assert all("table" in text and "two mugs, a drill and" in text and "room" not in text for text in texts)


def test_nameless_things_are_told_by_colour_or_number_and_only_from_close_up():
    red = on_table(2, "object", 0.2, attributes=("red",), likely_color="red")
    assert "a mug and something red" in text_of(TABLE, on_table(1, "mug", 0), red)
    assert "a mug and two other things" in text_of(
        TABLE, on_table(1, "mug", 0), red, on_table(3, "object", -0.3)
    )
    assert text_of(thing(0, "object", 0, 3, (0.3, 0.3, 0.3))) == "I don't see anything that I recognize."
    scene = scene_of(TABLE, red, changes=(Change(ChangeKind.APPEARED, 1.0, red),))
    assert "something red" in describe_changes(build_graph(scene)).text.lower()


def test_a_thing_is_inside_an_open_container_and_on_a_closed_one():
    apple = on_table(2, "apple", 0, (0.07, 0.07, 0.07), base=0.01)
    bowl = on_table(1, "bowl", 0, (0.2, 0.2, 0.08))
    assert {edge[1] for edge in edges(bowl, apple) if edge[0] == 2} == {"inside"}
    assert "inside the bowl" in text_of(TABLE, bowl, apple, on_table(3, "mug", 0.3)).lower()
    on_lid = on_table(2, "apple", 0, (0.07, 0.07, 0.07), base=0.08)
    assert {edge[1] for edge in edges(replace(bowl, name="cereal box"), on_lid) if edge[0] == 2} == {
        "on-top-of"
    }


def test_things_that_share_a_table_are_never_on_or_above_each_other():
    random = Random(0)
    for _ in range(100):
        things = [
            on_table(
                n,
                "cereal box",
                random.gauss(0, 0.1),
                tuple(random.uniform(0.02, 0.3) for _ in "xyz"),
                y=random.gauss(0.8, 0.1),
            )
            for n in range(4)
        ]
        assert not {edge[1] for edge in edges(*things)} & {"on-top-of", "inside", "above", "under"}


@pytest.mark.parametrize("style", STYLES)
def test_every_thing_on_a_crowded_table_is_mentioned_once_at_most(style):
    names = [
        "mug",
        "fork",
        "apple",
        "banana",
        "drill",
        "pen",
        "stapler",
        "wallet",
        "bowl",
        "object",
        "sponge",
        "lemon",
        "hammer",
    ]
    for seed in range(60):
        random = Random(seed)
        things = [
            on_table(
                n,
                random.choice(names),
                random.uniform(-0.5, 0.5),
                base=random.choice([0, 0, 0.1]),
                y=random.uniform(0.3, 0.6),
            )
            for n in range(1, random.randint(2, 25))
        ]
        description = describe(build_graph(scene_of(TABLE, *things)), style=style, seed=seed)
        introduced = [
            key
            for sentence in description.sentences
            for key in (sentence.objects if sentence.tree.startswith("also") else sentence.objects[:-1])
        ]
        assert len(set(introduced)) == len(introduced) > 0
        assert "object" not in description.text and len(description.sentences) <= 7


@pytest.mark.parametrize(("name", "said"), [("my mug", "your mug"), ("Ann's mug", "Ann's mug")])
def test_a_possessive_name_takes_no_article_or_adjective(name, said):
    text = text_of(TABLE, on_table(1, name, 0, attributes=("red",)), on_table(2, "fork", 0.3))
    assert said in text and f"a {said}" not in text and f"an {said}" not in text and "red" not in text
