from dataclasses import dataclass

import pytest

from scene_describer.core.errors import InputError
from scene_describer.ros.runtime.base_node import BaseNode
from scene_describer.ros.runtime.settings import setting


@dataclass(frozen=True)
class Knobs:
    rate: float = setting(1.0, "How often.", within=(0.5, 10))
    mode: str = setting("on_change", "When.", choices=("on_change", "off"))
    names: tuple[str, ...] = setting((), "Which.")
    folder: str = setting("", "Where.", fixed=True)


def start(world, **parameters):
    return world.start(BaseNode, "knobs", Knobs(), **parameters)


def test_values_are_taken_as_people_type_them(world):
    node = start(world, rate=5, mode=False, names="guitar, fire extinguisher,")
    assert node.settings == Knobs(5.0, "off", ("guitar", "fire extinguisher"))
    assert world.set("knobs", "mode", " On-Change").successful
    assert world.set("knobs", "names", ["a", "b"]).successful
    assert node.settings == Knobs(5.0, "on_change", ("a", "b"))
    descriptor = node.describe_parameter("rate")
    assert (descriptor.description, descriptor.floating_point_range[0].to_value) == ("How often.", 10)


def test_a_bad_value_is_refused_with_the_alternatives_and_changes_nothing(world):
    node = start(world)
    for name, value, words in [
        ("rate", 11, "0.5 to 10"),
        ("rate", 0.1, "0.5"),
        ("rate", float("nan"), "nan"),
        ("rate", "fast", "must be a number"),
        ("mode", "always", "on_change, off"),
        ("names", [1, 2], "must be text"),
        ("folder", "elsewhere", "read-only"),
    ]:
        result = world.set("knobs", name, value)
        assert not result.successful
        assert words in result.reason
    assert node.settings == Knobs()


@pytest.mark.parametrize(
    ("name", "value", "words"), [("mode", "always", "on_change, off"), ("rate", 99.0, "10")]
)
def test_a_bad_value_at_the_start_is_one_line(world, name, value, words):
    with pytest.raises(InputError, match=f"{name}.*{words}"):
        start(world, **{name: value})
