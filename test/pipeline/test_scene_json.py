import json
from dataclasses import replace

import numpy as np
import pytest
from support.rooms import bedroom, random_scene

from scene_describer.core.errors import InputError
from scene_describer.core.scene import Change, ChangeKind
from scene_describer.graph.build import build_graph
from scene_describer.language.descriptions.describer import describe
from scene_describer.pipeline.scene_json import read_scenes, scene_from_json, to_json, to_line


@pytest.mark.parametrize("seed", range(8))
def test_a_whole_scene_reads_back(seed):
    scene = random_scene(seed, furniture=3)
    moved = Change(ChangeKind.MOVED, 4.5, scene.objects[0], scene.objects[1].cuboid)
    scene = replace(
        scene,
        stamp=5.0,
        changes=(moved, Change(ChangeKind.NEW_ROOM, 5.0)),
        camera_pose=np.eye(4),
        image_vector=np.ones(384),
    )
    line = to_line(to_json(scene, image_vector=True))
    back = scene_from_json(json.loads(line))
    assert to_line(to_json(back, image_vector=True)) == line
    assert (back.room, back.walls, back.stamp, back.changes[1]) == (
        scene.room,
        scene.walls,
        5.0,
        scene.changes[1],
    )
    for before, after in zip(scene.objects, back.objects, strict=True):
        assert replace(after, cuboid=before.cuboid, saliency=before.saliency) == before
        np.testing.assert_allclose(after.cuboid.corners, before.cuboid.corners, atol=1e-3)


def test_the_documented_keys():
    graph = build_graph(bedroom())
    record = json.loads(to_line(to_json(graph, describe(graph))))
    assert (record["version"], record["room"]) == (1, {"label": "bedroom", "confidence": 0.9})
    assert {"source": 5, "relation": "on-top-of", "target": 4} in record["relations"]
    bed = record["objects"][0]
    assert (bed["label"], bed["center"], bed["size"]) == ("bed", [0, 0.95, 3], [1.6, 2, 0.9])
    assert "front-of-camera" in bed["positions"]
    assert record["description"]["text"] == " ".join(
        one["text"] for one in record["description"]["sentences"]
    )


BED = to_json(bedroom())["objects"][0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"room": {}}, "'label' is missing"),
        ({"up": [1, 2]}, "wrong form"),
        ({"up": [0, 0, 0]}, "up is zero"),
        ({"image_size": [0, 0]}, "image_size must be positive"),
        ({"objects": [BED, BED]}, "the same id"),
        ({"objects": [BED | {"name": None}]}, "None is not a string"),
        ({"objects": [BED | {"attributes": "red"}]}, "'red' is not a list"),
        ({"objects": [BED | {"size": [1, -1, 1]}]}, "size must not be negative"),
        ({"objects": [BED | {"orientation": [0, 0, 0, 0]}]}, "orientation all zeros"),
    ],
)
def test_a_bad_scene_is_blamed_on_its_line(tmp_path, change, cause):
    record = to_json(bedroom())
    (tmp_path / "scenes.jsonl").write_text(f"{to_line(record)}\n\n{to_line(record | change)}\n")
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        list(read_scenes(tmp_path / "scenes.jsonl"))
