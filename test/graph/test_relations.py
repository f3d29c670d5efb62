import numpy as np
import pytest
from support.rooms import UP, bedroom, dining_room, random_scene, scene_of, thing

from scene_describer.core.scene import Wall
from scene_describer.geometry.upright import shared_footprint, to_box, upright_rotation
from scene_describer.graph.build import build_graph
from scene_describer.graph.measurements import footprints, measure_pairs, ranges, upright_boxes

TABLE = thing(1, "table", 0, 3, (1.2, 0.8, 0.75))
CUBE = (0.3, 0.3, 0.3)


def between(source, target):
    edges = build_graph(scene_of(source, target)).relations
    return {edge.relation for edge in edges if edge.source == source.id}


@pytest.mark.parametrize(
    ("x", "y", "bottom", "expected"),
    [
        (0, 3, 0.75, {"on-top-of"}),
        (0, 3, 1.5, {"above"}),
        (0, 3, 0, {"under"}),
        (-0.9, 3, 0, {"next-to", "to-left-of"}),
        (0.9, 3, 0, {"next-to", "to-right-of"}),
        (1.4, 3, 0, {"near", "to-right-of"}),
        (0, 2.3, 0, {"next-to", "in-front-of"}),
        (0, 4.2, 0, {"near", "behind"}),
        (3, 3, 0, set()),
    ],
)
def test_a_box_about_a_table(x, y, bottom, expected):
    assert between(thing(2, "box", x, y, CUBE, bottom), TABLE) == expected


def test_a_pillow_is_on_a_bed_below_the_top_of_its_headboard():
    assert between(bedroom().objects[1], bedroom().objects[0]) == {"on-top-of"}


def test_a_lamp_seen_by_its_shade_is_on_its_table_and_never_on_a_bed():
    lamp = thing(2, "lamp", 0, 3, CUBE, 1.05)
    assert between(lamp, TABLE) == {"on-top-of"}
    assert "on-top-of" not in between(lamp, thing(1, "bed", 0, 3, (1.6, 2, 1.05)))


def test_cabinets_flush_with_a_counter_are_under_it():
    counter = thing(1, "counter", 0, 3, (2, 0.6, 0.1), 0.8)
    assert "under" in between(thing(2, "cabinet", 0, 2.65, (1.5, 0.05, 0.9)), counter)


def test_a_picture_over_a_sofa_is_not_on_it():
    sofa = thing(1, "sofa", 0, 3, (2, 0.9, 0.8))
    assert "on-top-of" not in between(thing(2, "picture", 0, 3.4, (0.6, 0.05, 0.5), 0.85), sofa)


def test_a_table_is_in_front_of_the_long_side_of_a_sofa_seen_from_the_side():
    sofa = thing(1, "sofa", -1.5, 3.2, (0.9, 2.2, 0.8))
    assert "in-front-of" in between(thing(2, "table", -0.2, 3.0, (0.5, 1.0, 0.4)), sofa)


def test_chairs_are_around_a_table_only_if_they_surround_it():
    def around(scene):
        return {edge.source for edge in build_graph(scene).relations if edge.relation == "around"}

    assert around(dining_room()) == {10, 11, 12, 13}
    row = [thing(10 + at, "chair", 0.4 * at - 0.4, 2.3, (0.4, 0.4, 0.9)) for at in range(3)]
    assert around(scene_of(TABLE, *row)) == set()


def test_doubtful_objects_have_positions_but_no_relations():
    graph = build_graph(scene_of(TABLE, thing(2, "box", -0.9, 3, CUBE, confidence=0.05)))
    assert graph.relations == ()
    assert graph.positions[2] == ("left-of-room",)


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        (-1.8, 4.8, ("corner-of-room", "left-of-room", "far-away-from-camera")),
        (0, 2.5, ("center-of-room", "front-of-camera")),
        (1.5, 2.5, ("right-of-room",)),
    ],
)
def test_positions(x, y, expected):
    walls = (Wall((0, 0, -1), 5.0), Wall((1, 0, 0), 2.0))
    assert build_graph(scene_of(thing(1, "box", x, y, CUBE), walls=walls)).positions[1] == expected


def test_without_walls_nothing_is_in_a_corner_or_the_middle():
    assert build_graph(scene_of(TABLE)).positions[1] == ("front-of-camera",)


def test_an_empty_scene_has_an_empty_graph():
    graph = build_graph(scene_of())
    assert (graph.positions, graph.relations) == ({}, ())


@pytest.mark.parametrize("seed", range(20))
def test_relations_agree_with_their_inverses_and_with_the_camera(seed):
    scene = random_scene(seed, furniture=8)
    edges = {(edge.source, edge.relation, edge.target) for edge in build_graph(scene).relations}
    centre = {one.id: one.cuboid.center for one in scene.objects}
    inverses = {"to-left-of": "to-right-of", "in-front-of": "behind", "next-to": "next-to", "near": "near"}
    for source, relation, target in edges:
        assert source != target
        if relation in inverses:
            assert (target, inverses[relation], source) in edges
        if relation == "to-left-of":
            assert centre[source][0] < centre[target][0]
        if relation == "in-front-of":
            assert centre[source][2] < centre[target][2]
        if relation == "above":
            assert centre[source][1] < centre[target][1]


def test_pair_measurements_match_slow_geometry():
    cuboids = [one.cuboid for one in random_scene(3, furniture=5).objects]
    boxes = upright_boxes(cuboids, UP)
    np.testing.assert_allclose(
        boxes.to_array(), [to_box(one, upright_rotation(UP)).to_array() for one in cuboids], atol=1e-9
    )
    corners = footprints(boxes)
    steps = np.linspace(0, 1, 80)[:, None, None]
    outlines = (steps * corners + (1 - steps) * np.roll(corners, 1, axis=1)).transpose(1, 0, 2)
    outlines = outlines.reshape(len(boxes), -1)
    gaps = measure_pairs(boxes).gap
    for first, second in zip(*np.triu_indices(len(boxes), 1), strict=True):
        if shared_footprint(boxes[first], boxes[second]) > 0:
            assert gaps[first, second] < 0
        else:
            nearest = np.abs(outlines[first][:, None] - outlines[second]).min()
            assert gaps[first, second] == pytest.approx(nearest, abs=0.02)
    np.testing.assert_allclose(ranges(boxes), np.abs(outlines).min(axis=1), atol=0.02)
