from dataclasses import replace

from support.rooms import bedroom, dining_room, scene_of, thing

from scene_describer.core.scene import View
from scene_describer.pipeline.narrator import Narrator, Wording

DARK = scene_of(view=View.DARK)


def described_at(scenes):
    """The seconds at which a narrator who sees one scene a second describes."""
    narrator, times = Narrator(), []
    for now, scene in enumerate(scenes):
        narrator.observe(scene)
        if narrator.announce(Wording(), now).describes_room:
            times.append(now)
    return times


def test_an_empty_view_is_described_again_when_there_is_something_to_say():
    assert described_at([scene_of()] * 3 + [dining_room()] * 3) == [0, 3]


def test_a_hand_over_the_lens_is_ignored_and_lasting_darkness_is_told_once():
    assert described_at([bedroom(), DARK, DARK, bedroom(), *[DARK] * 9, bedroom()]) == [0, 7]


def test_turning_to_other_furniture_is_news_once():
    office = scene_of(
        *(thing(20 + n, name, n, 3, (1, 1, 1)) for n, name in enumerate(["desk", "chair", "door"]))
    )
    assert described_at([bedroom(), office, bedroom(), office]) == [0, 1]


def test_one_more_object_or_new_ids_are_not_news():
    room = bedroom()
    more = replace(room, objects=(*room.objects, thing(9, "chair", 1, 2, (1, 1, 1))))
    renumbered = replace(room, objects=tuple(replace(one, id=one.id + 50) for one in room.objects))
    assert described_at([room, more, renumbered]) == [0]
