import pytest

from scene_describer.core.errors import InputError
from scene_describer.perception.naming.own_names import clean_name, clean_names


@pytest.mark.parametrize(
    "typed",
    [
        ["guitar", "fire extinguisher", "USB hub"],
        ["Guitar", "", "  Fire   Extinguisher ", "USB hub", "guitar"],
        ["a guitar, the fire_extinguisher;USB hub\r\n"],
        '"guitar", "fire extinguisher", "USB hub"',
    ],
)
def test_names_as_people_type_them(typed):
    assert clean_names(typed) == ("guitar", "fire extinguisher", "USB hub")


@pytest.mark.parametrize("typed", [[], [" , "], ["x" * 61], ["bell\a"], [f"thing {n}" for n in range(101)]])
def test_bad_lists_are_refused(typed):
    with pytest.raises(InputError, match="own name"):
        clean_names(typed)


@pytest.mark.parametrize("typed", ["", " ", "mug, cup", None, "x" * 61])
def test_a_taught_name_is_one_name(typed):
    with pytest.raises(InputError, match="name"):
        clean_name(typed)
