"""The shipped weights, on layouts and on the robot's scenes."""

import re
import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest
from support.captions import random_layout
from support.rooms import random_scene, scene_of, thing

from scene_describer.core.errors import InputError
from scene_describer.core.scene import View, Visibility
from scene_describer.language.captions.captioner import Captioner, with_caption
from scene_describer.language.captions.object_layout import LayoutObject
from scene_describer.language.captions.scene_layout import scene_layout
from scene_describer.language.captions.weights import SHIPPED, variants_in
from scene_describer.language.description import Description, Sentence

SOFA = thing(1, "sofa", 0, 3, (2, 0.9, 0.8))
TELEVISION = thing(2, "television", 2, 3, (1, 0.1, 0.6), bottom=0.8)


@pytest.fixture(scope="module")
def captioner():
    return Captioner()


@pytest.mark.parametrize("variant", sorted(set(variants_in(SHIPPED)) - {"image"}))
def test_every_variant_sees_two_giraffes(variant):
    layout = (LayoutObject("giraffe", (0.1, 0.1, 0.35, 0.8)), LayoutObject("giraffe", (0.55, 0.1, 0.35, 0.8)))
    noun = "giraffes?" if variant == "no-counts" else "giraffes"
    assert re.fullmatch(rf"[A-Z][a-z ]*{noun}[a-z ]*\.", Captioner(variant).caption(layout))


def test_the_weights_are_small():
    assert 0 < sum(path.stat().st_size for path in SHIPPED.iterdir()) < 15e6


def test_no_objects_and_a_thousand(captioner):
    assert captioner.caption(()) == captioner.caption((), grounded=True) == ""
    specks = tuple(replace(each, box=(*each.box[:2], 0.01, 0.01)) for each in random_layout(Random(0), 999))
    assert "elephant" in captioner.caption((*specks, LayoutObject("elephant", (0.1, 0.1, 0.8, 0.8))))


def test_a_scene_becomes_cocos_categories_largest_first():
    small = replace(TELEVISION, box2d=(320, 120, 160, 120))
    layout, facts = scene_layout(scene_of(small, thing(3, "door", 0, 4, (1, 0.1, 2)), SOFA))
    assert [each.category for each in layout] == ["couch", "tv"]
    assert layout[1].box == (0.5, 0.25, 0.25, 0.25)
    assert [kind.objects for kind in facts.kinds] == [(1,), (2,)]


def test_the_gist_of_a_living_room(captioner):
    sentence = captioner.caption_scene(scene_of(SOFA, TELEVISION, room="living room"))
    assert sentence.text == "A living room with a couch and a television."
    assert sentence.objects == (1, 2)


def test_a_doubtful_room_is_not_named(captioner):
    scene = scene_of(SOFA, TELEVISION, room="living room", room_confidence=0.3)
    assert "living" not in captioner.caption_scene(scene).text


@pytest.mark.parametrize(
    "scene",
    [
        scene_of(),
        scene_of(thing(1, "cabinet", 0, 3, (1, 0.5, 1))),
        scene_of(replace(SOFA, confidence=0.3)),
        scene_of(replace(SOFA, visibility=Visibility.OUT_OF_VIEW)),
        scene_of(replace(SOFA, box2d=(0, 0, 0, 0))),
        scene_of(SOFA, view=View.DARK),
    ],
)
def test_no_caption_without_a_layout(captioner, scene):
    assert captioner.caption_scene(scene) is None


@pytest.mark.parametrize("seed", range(30))
def test_every_noun_rests_on_a_sure_object(captioner, seed):
    scene = random_scene(seed)
    scene = replace(scene, objects=(*scene.objects, replace(SOFA, id=999)), view=View.CLEAR)
    sentence, objects = captioner.caption_scene(scene), {each.id: each for each in scene.objects}
    rest = sentence.text.lower()
    for mention in reversed(sentence.mentions):
        for each in map(objects.get, mention.objects):
            stem = {"sofa": "couch", "person": "pe"}.get(each.name, each.name)
            assert stem in rest[mention.start : mention.end]
            assert not each.doubtful and each.visibility is Visibility.VISIBLE
        rest = rest[: mention.start] + rest[mention.end :]
    links = f"a an and in with on sitting top of next to room {scene.room.label}"
    assert sentence.mentions and set(re.findall(r"[a-z]+", rest)) <= set(links.split())


def test_joining_with_the_paragraph():
    gist, paragraph = Sentence("A bed.", "caption", (1,)), Description((Sentence("I see a bed.", "", (1,)),))
    texts = [with_caption(paragraph, gist, mode).text for mode in ("off", "add", "only")]
    assert texts == ["I see a bed.", "A bed. I see a bed.", "A bed."]
    assert with_caption(paragraph, None, "only") == paragraph
    with pytest.raises(InputError, match="off, add, only"):
        with_caption(paragraph, gist, "both")


def test_captioning_needs_no_torch():
    program = (
        "import sys\n"
        "from scene_describer.language.captions.captioner import Captioner\n"
        "from scene_describer.language.captions.object_layout import LayoutObject\n"
        "print(Captioner().caption((LayoutObject('zebra', (0.2, 0.2, 0.6, 0.6)),)))\n"
        "assert 'torch' not in sys.modules"
    )
    assert "zebra" in subprocess.check_output([sys.executable, "-c", program], text=True)
