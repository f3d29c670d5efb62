"""docs/nodes.md, docs/cameras.md and config/ say what the code does."""

import ast
import json
import re
from dataclasses import fields
from functools import partial
from pathlib import Path

import pytest
import yaml
from sensor_msgs.msg import Image

from scene_describer.ros.camera.presets import PRESETS, odometry_frame
from scene_describer.ros.nodes.language import LanguageNode
from scene_describer.ros.nodes.listener import ListenerNode
from scene_describer.ros.nodes.perception import PerceptionNode
from scene_describer.ros.nodes.player import PlayerNode
from scene_describer.ros.nodes.rgbd_sync import SyncNode
from scene_describer.ros.nodes.speech import SpeechNode
from scene_describer.ros.nodes.visualizer import VisualizerNode
from scene_describer.ros.runtime.base_node import NAMESPACE
from scene_describer.ros.runtime.settings import allowed_values

ROOT = Path(__file__).parents[2]
NODES = {
    "rgbd_sync": SyncNode,
    "perception": partial(PerceptionNode, lambda _: None),
    "language": LanguageNode,
    "speech": SpeechNode,
    "listener": partial(ListenerNode, lambda _: None),
    "visualizer": VisualizerNode,
    "player": PlayerNode,
}
STANDARD = re.compile(r"/(diagnostics|rosout|parameter_events|tf|tf_static)$|parameter|get_type_description")


def table(page, heading, first_column):
    section = (ROOT / "docs" / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    block = next(block for block in section.split("\n\n") if block.strip().startswith(f"| {first_column} |"))
    return [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in block.strip().splitlines()[2:]]


def type_name(kind):
    return "/".join([*kind.__module__.split(".")[:2], kind.__name__])


def interfaces(node):
    found = [(one.topic_name, "publishes", one.msg_type) for one in node.publishers]
    found += [(one.topic_name, "subscribes", one.msg_type) for one in node.subscriptions]
    found += [(one.srv_name, "serves", one.srv_type) for one in node.services]
    inside = f"{node.get_namespace()}/"
    return {
        (name.removeprefix(inside), way, type_name(kind))
        for name, way, kind in found
        if not STANDARD.search(name)
    }


@pytest.mark.parametrize("name", NODES)
def test_a_nodes_section_lists_its_topics_services_and_parameters(world, name):
    node = world.start(NODES[name])
    world.collect(Image, "overlay")
    node.check()
    optional = {
        (topic, "publishes", "vision_msgs/msg/Detection3DArray") for topic in ("detections", "map_objects")
    }
    assert {tuple(row[:3]) for row in table("nodes.md", name, "Name")} | optional == interfaces(
        node
    ) | optional
    assert table("nodes.md", name, "Parameter") == [
        [
            entry.name,
            json.dumps(entry.default),
            allowed_values(entry),
            "no" if entry.metadata["fixed"] else "yes",
            entry.metadata["meaning"],
        ]
        for entry in fields(node.settings)
    ]


def test_the_parameter_file_holds_the_defaults(world):
    for key, section in yaml.safe_load((ROOT / "config" / "scene_describer.yaml").read_text()).items():
        settings = world.start(NODES[key.removeprefix("/**/")], **section["ros__parameters"]).settings
        assert settings == type(settings)()
        assert section["ros__parameters"].keys() <= vars(settings).keys()


def test_the_launch_arguments_are_listed():
    source = ast.parse((ROOT / "launch" / "kinect.launch.py").read_text())
    assignments = {node.targets[0].id: node.value for node in source.body if isinstance(node, ast.Assign)}
    names = [key.value for key in assignments["ARGUMENTS"].keys]
    assert [row[0] for row in table("nodes.md", "Launch file", "Argument")] == names


def test_the_presets_are_listed():
    rows = table("cameras.md", "Presets", "Preset")
    assert {row[0]: tuple(row[3:5]) for row in rows} == {
        name: (one.color, one.depth) for name, one in PRESETS.items()
    }


def test_the_rviz_view_shows_the_markers_in_their_own_frame():
    view = yaml.safe_load((ROOT / "config" / "scene_describer.rviz").read_text())["Visualization Manager"]
    assert view["Global Options"]["Fixed Frame"] == odometry_frame(NAMESPACE)
    assert [display["Topic"]["Value"] for display in view["Displays"] if "Topic" in display] == [
        "occupancy",
        "goal",
        "markers",
        "overlay",
    ]
