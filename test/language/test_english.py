import pytest

from scene_describer.language.english import article, number_of, plural
from scene_describer.language.tree import Number


@pytest.mark.parametrize(
    "following", ["oven", "Oven", "LED strip", "urn", "umbrella", "hourglass", "x-ray", "8 ball"]
)
def test_an(following):
    assert article(following) == "an"


@pytest.mark.parametrize(
    "following", ["box", "TV stand", "USB hub", "urinal", "utensil", "uniform", "one-way sign"]
)
def test_a(following):
    assert article(following) == "a"


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("box", "boxes"),
        ("bookshelf", "bookshelves"),
        ("person", "people"),
        ("battery", "batteries"),
        ("toy", "toys"),
        ("TV", "TVs"),
        ("computer mouse", "computer mice"),
        ("chest of drawers", "chests of drawers"),
        ("glass", "glasses"),
        ("blinds", "blinds"),
        ("knife", "knives"),
        ("safe", "safes"),
    ],
)
def test_plural(one, many):
    assert plural(one) == many


def test_number():
    assert {number_of(name) for name in ("blinds", "clothes", "stairs", "people")} == {Number.PLURAL}
    assert {number_of(name) for name in ("mattress", "cactus", "box of tissues", "UPS")} == {Number.SINGULAR}
    assert {number_of(name) for name in ("paper", "exercise equipment")} == {Number.MASS}
