"""Training and measuring the up vector, on the rendered sample."""

import shutil

import numpy as np
import pytest
from support.box_world import CAMERA, SHAPE, render, standing, up_at

from scene_describer import Frame, InputError, open_source
from scene_describer.cli.main import main
from scene_describer.geometry.gravity import estimate_up
from scene_describer.geometry.surface import sample_surface
from scene_describer.perception.orientation import ORIENTATION_FILE, OrientationHead
from scene_describer.perception.parser import VisualParser
from scene_describer.research.datasets.up_vectors import table_normal
from scene_describer.research.training.vision.viewpoints import random_viewpoint
from scene_describer.sensors.sample import SAMPLE


@pytest.fixture(scope="module")
def frame():
    return next(iter(open_source(SAMPLE)))


def test_a_new_viewpoint_keeps_the_surfaces_level_with_its_up(frame):
    random, cosines = np.random.default_rng(0), []
    for _ in range(12):
        view, up = random_viewpoint(frame, frame.pose[2, :3], random)
        cosines.append(estimate_up(sample_surface(view.depth, view.camera, SHAPE), tuple(up)) @ up)
    assert np.median(cosines) > np.cos(np.radians(3))


def test_the_shipped_head_finds_up_in_steep_views(frame):
    parser, random = VisualParser(), np.random.default_rng(0)
    views = (random_viewpoint(frame, frame.pose[2, :3], random) for _ in range(60))
    steep = [(view, up) for view, up in views if up[2] < -0.85 and (view.depth > 0).mean() > 0.7][:4]
    assert len(steep) == 4
    for view, up in steep:
        assert parser.parse(view).up @ up > np.cos(np.radians(8))


def test_a_tables_normal_is_not_that_of_a_larger_wall():
    up = up_at(25)
    depth, _ = render([standing(0, 1.1, (0.7, 0.4, 0.75))], up, far_wall=1.3)
    assert table_normal(Frame(depth, depth, CAMERA)) == pytest.approx(up, abs=0.04)
    with pytest.raises(InputError, match="no table within"):
        table_normal(Frame(depth, depth * 9, CAMERA))


def test_the_rolled_sample_is_measured_against_its_poses(capsys):
    assert main(["evaluate", "gravity", str(SAMPLE), "--every", "14", "--roll", "180"]) == 0
    assert f"| {SAMPLE} | 2 | 2 |" in capsys.readouterr().out
    assert main(["evaluate", "gravity", str(SAMPLE), "--prefix", "none"]) == 1
    assert "no chosen frame has a pose" in capsys.readouterr().err


def test_a_head_trained_on_one_frame_knows_its_up(frame, tmp_path, capsys):
    for kind, suffix in (("rgb", "jpg"), ("depth", "png")):
        (tmp_path / "train" / kind).mkdir(parents=True)
        shutil.copy(min((SAMPLE / kind).iterdir()), tmp_path / "train" / kind / f"1.{suffix}")
    shutil.copy(SAMPLE / "camera.yaml", tmp_path / "train")
    command = ["train", "orientation", str(tmp_path), "--output", str(tmp_path), "--device", "cpu-torch"]
    (tmp_path / "frames.csv").write_text("frame,split,scene_type,scene_name\n1,train,room,a\n")
    assert main(command) == 1
    assert "gives no rotation" in capsys.readouterr().err

    columns = ",".join(f"r{row}{column}" for row in range(3) for column in range(3))
    rotation = ",".join(map(str, frame.pose[:3, :3].ravel()))
    (tmp_path / "frames.csv").write_text(
        f"frame,split,scene_type,scene_name,{columns}\n1,train,room,a,{rotation}\n"
    )
    assert main(command) == 0
    encoded, axes = VisualParser().encode(frame), frame.pose[:3, :3]
    head = OrientationHead.load(tmp_path / ORIENTATION_FILE)
    assert head.scores(encoded.output.tokens, encoded.cells.surface, np.vstack([axes, -axes])).argmax() == 2
