from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import open3d
import pytest
from support.furnished import CAMERA, FRAME, result_of
from support.rooms import bedroom, random_scene, scene_of, thing

from scene_describer.language.description import Description, Mention, Sentence
from scene_describer.visualization.graph_picture import draw_graph
from scene_describer.visualization.overlay import draw_overlay
from scene_describer.visualization.palette import object_color
from scene_describer.visualization.plan_view import draw_plan
from scene_describer.visualization.point_cloud import write_ply
from scene_describer.visualization.wireframe import image_edges


def colored(image, object_id):
    return np.abs(image.astype(int) - object_color(object_id)).max(axis=-1) < 25


def test_a_noun_has_the_colour_of_its_cuboid():
    sentence = Sentence(
        "The lamp and then, much later, the bed.", "", (5, 1), (Mention(4, 8, (5,)), Mention(35, 38, (1,)))
    )
    overlay = draw_overlay(FRAME.color, CAMERA, bedroom(), Description((sentence,)))
    picture, panel = overlay[:480], overlay[480:]
    column, row = np.rint(CAMERA.project(bedroom().objects[0].cuboid.corners[0])[0]).astype(int)
    assert colored(picture, 1)[row, column]
    assert np.nonzero(colored(panel, 5))[1].max() < 100 < np.nonzero(colored(panel, 1))[1].min()
    assert (FRAME.color == 60).all()


def test_what_is_spoken_of_stands_out_and_a_highlight_takes_its_place():
    scene = scene_of(thing(1, "box", -1, 3, (1, 1, 1)), thing(2, "table", 1, 3, (1, 1, 1)))
    said = Description((Sentence("A box.", "", (1,)),))
    for highlight, leading, receding in (((), 1, 2), ([2], 2, 1)):
        picture = draw_overlay(FRAME.color, CAMERA, scene, said, highlight)[:480]
        assert colored(picture, leading).sum() > 1000 and not colored(picture, receding).any()
        assert all((half != 60).any() for half in np.hsplit(picture, 2))


@pytest.mark.parametrize(("x", "height", "count"), [(0, 2.8, 4), (0, 1, 7), (1.5, 1, 9)])
def test_edges_behind_a_cuboid_can_be_left_out(x, height, count):
    assert len(image_edges(thing(1, "box", x, 5, (1, 1, height)).cuboid, CAMERA, hidden=False)) == count


def test_a_doubtful_object_is_drawn_only_when_highlighted():
    scene = scene_of(thing(1, "box", 0, 3, (1, 1, 1), confidence=0.2))
    np.testing.assert_array_equal(draw_overlay(FRAME.color, CAMERA, scene), FRAME.color)
    assert colored(draw_overlay(FRAME.color, CAMERA, scene, highlight=[1]), 1).sum() > 1000


def test_edges_behind_the_camera_are_cut_off():
    assert image_edges(thing(1, "box", 0, -3, (1, 1, 1)).cuboid, CAMERA) == []
    pixels = np.concatenate(image_edges(thing(1, "bed", 0, 0, (1, 6, 1)).cuboid, CAMERA))
    assert pixels[:, 1].min() > CAMERA.cy and np.abs(pixels).max() < 700


@pytest.mark.parametrize("seed", range(6))
def test_the_drawings_are_xml_with_every_spoken_object_whatever_its_name(seed):
    scene = random_scene(seed)
    scene = replace(scene, objects=tuple(replace(one, name=f"<{one.name}>&\x01") for one in scene.objects))
    result = result_of(scene)
    spoken = {str(id_) for sentence in result.description.sentences for id_ in sentence.objects}
    for drawing in (draw_graph(result.graph, result.description), draw_plan(scene, CAMERA)):
        assert spoken <= {element.get("data-object") for element in ElementTree.fromstring(drawing).iter()}


def test_the_point_cloud_holds_the_points_and_the_cuboids(tmp_path):
    write_ply(tmp_path / "scene.ply", FRAME, bedroom())
    points = np.asarray(open3d.io.read_point_cloud(str(tmp_path / "scene.ply")).points)
    assert np.isclose(points[: 320 * 240, 2], 4.1).all()
    lines = open3d.io.read_line_set(str(tmp_path / "scene.ply"))
    ends = np.asarray(lines.points)[np.asarray(lines.lines)]
    assert len(ends) == 12 * len(bedroom().objects)
    np.testing.assert_allclose(
        np.sort(np.linalg.norm(ends[:12, 0] - ends[:12, 1], axis=1)), np.repeat([0.9, 1.6, 2], 4), atol=1e-5
    )
