from dataclasses import replace

import numpy as np
import pytest
from support.made_up_frames import MODELS, WHITE, before_a_wall, encoded, patch

from scene_describer.perception.appearance.color_terms import COLORS
from scene_describer.perception.appearance.coloring import colored
from scene_describer.perception.classifier import Classifier
from scene_describer.perception.region_source import Region

DAYLIGHT, WARM, CLOUDY = (1, 1, 1), (1, 0.88, 0.72), (0.7, 0.72, 0.78)
PAINTS = {
    "black": (22, 22, 24),
    "gray": (105, 105, 105),
    "white": WHITE,
    "red": (170, 25, 35),
    "orange": (245, 125, 20),
    "yellow": (240, 215, 30),
    "green": (50, 130, 60),
    "blue": (35, 65, 160),
    "purple": (120, 40, 170),
    "pink": (240, 130, 190),
    "brown": (105, 65, 35),
}
OAKS = [(225, 195, 150), (215, 165, 95), (235, 215, 185)]


def looks(color, mask, name="chair", wood=0.01, others=()):
    """The attributes and the likely colour, if the wood model gives this probability."""
    inputs = MODELS.attributes.wood.weights.shape[0]
    constant = Classifier(np.zeros((inputs, 0)), np.zeros(0), np.zeros((inputs, 2)), np.log([1 - wood, wood]))
    models = replace(MODELS.attributes, wood=constant)
    region = colored(
        [Region(mask, 0.9, name), *others], encoded(color, chair=mask), MODELS.categories, models
    )[0]
    return set(region.attributes), region.likely_color


def painted(rgb, light=DAYLIGHT, mask=None, **options):
    mask = patch() if mask is None else mask
    return looks(before_a_wall(mask, rgb) * light, mask, **options)


@pytest.mark.parametrize("light", [DAYLIGHT, WARM, CLOUDY], ids=["daylight", "warm", "cloudy"])
@pytest.mark.parametrize("term", COLORS)
def test_each_basic_colour_gets_its_word_on_large_and_small_things(term, light):
    for mask in (patch(), patch(height=10, width=10)):
        assert painted(PAINTS[term], light, mask) == ({term}, term)


def test_a_beige_sofa_is_not_white():
    assert painted((215, 188, 150), name="sofa")[0] == set()


def test_a_pale_green_bowl_is_not_white():
    assert painted((150, 180, 155), name="bowl") == ({"green"}, "green")


def test_the_shaded_side_of_a_thing_has_its_colour_too():
    for term in ("white", "red"):
        shading = np.where(patch(), np.linspace(0.1, 1.4, 256).clip(0, 1), 1)[..., None]
        assert looks(before_a_wall(patch(), PAINTS[term]) * shading, patch())[0] == {term}


@pytest.mark.parametrize("share", [0.1, 0.2])
def test_dim_light_gives_no_colour_even_beside_a_lamp(share):
    for rgb in PAINTS.values():
        color = before_a_wall(patch(), rgb) * share
        color[:50, 190:] = 255
        assert looks(color, patch()) == (set(), "")


def test_a_thing_in_a_dark_corner_of_a_lit_room_is_not_black():
    mask = patch(130, 20, 30, 30)
    color = before_a_wall(mask, PAINTS["white"]) * np.where(patch(80, 0, 112, 110), 0.12, 1)[..., None]
    assert looks(color, mask) == (set(), "")


@pytest.mark.parametrize("tint", [(1, 1, 1), (1, 0.7, 1), (0, 1, 0)], ids=["gray", "infrared", "green only"])
def test_one_channel_gives_no_colour(tint):
    noise = np.random.default_rng(0).normal(0, 1.5, (192, 256, 3))
    for rgb in PAINTS.values():
        gray = before_a_wall(patch(), rgb).mean(axis=2, keepdims=True)
        assert looks(gray * tint + noise, patch()) == (set(), "")


@pytest.mark.parametrize("oak", OAKS)
@pytest.mark.parametrize("mask", [patch(), patch(30, 0, 162, 256)], ids=["far", "filling the view"])
def test_wood_is_never_white_yellow_or_orange(oak, mask):
    attributes, likely = painted(oak, mask=mask, name="table", wood=0.4)
    assert attributes <= {"brown"} and likely in ("brown", "")


def test_an_oak_table_is_brown_whatever_the_wood_model_says_and_wooden_if_it_is_sure():
    assert painted(OAKS[1], name="table") == ({"brown"}, "brown")
    assert painted(OAKS[1], name="table", wood=0.9) == ({"brown", "wooden"}, "brown")
    assert painted(PAINTS["blue"], name="table", wood=0.9) == ({"blue"}, "blue")


def test_two_colours_give_no_word():
    color = before_a_wall(patch(), PAINTS["red"])
    color[patch(width=40)] = PAINTS["blue"]
    assert painted(PAINTS["red"])[0] and not looks(color, patch())[0]


def test_a_red_sofa_with_gray_arms_is_red():
    color = before_a_wall(patch(), PAINTS["red"])
    color[patch(width=28)] = PAINTS["gray"]
    assert looks(color, patch(), "sofa") == ({"red"}, "red")


def test_what_lies_on_a_table_does_not_colour_it():
    color, cloth = before_a_wall(patch(), PAINTS["black"]), patch(75, 105, 50, 50)
    color[cloth] = PAINTS["red"]
    assert looks(color, patch(), "table", others=[Region(cloth, 0.9)])[0] == {"black"}


@pytest.mark.parametrize("name", ["mirror", "person", "monitor"])
def test_mirrors_people_and_pictures_on_screens_get_no_colour(name):
    assert painted(PAINTS["blue"], name=name) == (set(), "")


@pytest.mark.parametrize("seed", range(5))
def test_any_region_of_any_image_gets_one_colour_at_most(seed):
    random = np.random.default_rng(seed)
    color = random.integers(0, 256, (6, 8, 3)).repeat(32, 0).repeat(32, 1)
    for _ in range(6):
        mask = patch(random.integers(192), random.integers(256), *random.integers(1, 90, 2))
        attributes, likely = looks(color, mask)
        assert attributes <= {likely} and likely in (*COLORS, "")
