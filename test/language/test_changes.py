from dataclasses import replace

from support.rooms import dining_room, random_scene, scene_of, thing

from scene_describer.core.scene import Change, ChangeKind
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.changes import describe_changes

DESK = thing(1, "desk", 0, 3, (1.4, 0.7, 0.75))
CHAIR = thing(2, "chair", -1.0, 3, (0.5, 0.5, 0.9))
PERSON = thing(3, "person", 1, 2, (0.5, 0.3, 1.7), attributes=("black",))


def said(objects, *changes):
    changes = tuple(Change(kind, 0.0, *rest) for kind, *rest in changes)
    graph = build_graph(scene_of(*objects, changes=changes))
    return {describe_changes(graph, seed=seed).text for seed in range(60)}


def test_no_change_is_silence():
    assert said([DESK]) == {""}


def test_a_doubtful_thing_is_not_named():
    shaky = replace(CHAIR, confidence=0.3, attributes=("red",))
    assert "Something that was next to the desk is gone." in said([DESK], (ChangeKind.GONE, shaky))
    for kind in (ChangeKind.APPEARED, ChangeKind.GONE, ChangeKind.MOVED):
        texts = said([DESK], (kind, shaky))
        assert all(
            "something" in text.lower() and "chair" not in text and "red" not in text.split(" ")
            for text in texts
        )


def test_what_is_gone_is_placed_where_it_was():
    assert said([DESK], (ChangeKind.GONE, CHAIR)) == {
        "The chair that was next to the desk is gone.",
        "The chair that was beside the desk is gone.",
    }


def test_plurals_agree():
    books = thing(5, "books", 0, 3, (0.3, 0.2, 0.2), 0.75)
    assert "The books that were on the desk are gone." in said([DESK], (ChangeKind.GONE, books))
    assert "Some books have appeared on the desk." in said([DESK, books], (ChangeKind.APPEARED, books))


def test_one_of_several_in_the_same_place_is_indefinite():
    table, gone, *rest = dining_room().objects
    assert all(text.startswith("A chair that was ") for text in said([table, *rest], (ChangeKind.GONE, gone)))


def test_like_changes_share_a_sentence():
    cups = [thing(5 + at, "cup", 0.3 * at, 3, (0.1, 0.1, 0.1), 0.75, attributes=("red",)) for at in range(2)]
    assert "There are now two red cups on the desk." in said(
        [DESK, *cups], *((ChangeKind.APPEARED, cup) for cup in cups)
    )


def test_a_move_names_the_new_place_only_if_it_is_another():
    far, close = (thing(2, "chair", x, y, (0.5, 0.5, 0.9)).cuboid for x, y in ((3, 6), (-1.0, 2.8)))
    assert "The chair has moved, and is now next to the desk." in said(
        [DESK, CHAIR], (ChangeKind.MOVED, CHAIR, far)
    )
    assert "The chair next to the desk has moved." in said([DESK, CHAIR], (ChangeKind.MOVED, CHAIR, close))


def test_people_only_come_and_leave():
    other = replace(PERSON, id=4)
    assert said([DESK, PERSON], (ChangeKind.PERSON_CAME, PERSON)) == {"A person has come in."}
    assert said([PERSON, other], (ChangeKind.PERSON_CAME, other)) == {"Another person has come in."}
    assert said([DESK], (ChangeKind.PERSON_LEFT, PERSON)) == {"The person has left."}
    assert said([other], (ChangeKind.PERSON_LEFT, PERSON)) == {"A person has left."}
    assert said([], (ChangeKind.PERSON_LEFT,)) == {"Someone has left."}


def test_a_flood_of_changes_is_cut_short_and_a_new_room_comes_first():
    objects = random_scene(1, furniture=20).objects
    changes = (*(Change(ChangeKind.APPEARED, 0.0, one) for one in objects), Change(ChangeKind.NEW_ROOM, 0.0))
    first, *middle, last = describe_changes(build_graph(scene_of(*objects, changes=changes))).sentences
    assert (first.text, len(middle), last.text) == (
        "I am in a different room now.",
        3,
        "Other things have changed too.",
    )
