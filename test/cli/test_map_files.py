import json

import numpy as np
import open3d
import pytest
from support.furnished import see_a_bedroom
from support.recordings import write_tum
from support.walked_folder import BLOCKS, POSES, write_walk

from scene_describer.cli.main import main
from scene_describer.core.poses import rigid_transform, transform


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_walk(path := tmp_path_factory.mktemp("walk"), audio=False)
    return path


def test_the_json_holds_the_objects_the_path_and_the_space_in_the_fixed_frame(folder):
    record = json.loads((folder / "map.json").read_text())
    assert (record["version"], record["up"]) == (1, pytest.approx([0, 0, 1], abs=0.01))
    centers = {one["name"]: one["center"] for one in record["rooms"][0]["objects"]}
    assert centers == {one.label: pytest.approx(one.center, abs=0.1) for one in BLOCKS}
    path = [rigid_transform(one["position"], one["orientation"]) for one in record["path"][0]]
    np.testing.assert_allclose(path, POSES, atol=0.02)
    space = record["space"]
    to_grid = np.linalg.inv(rigid_transform(*space["origin"].values()))
    cells = (transform(to_grid, np.array([(0, 2, 0), BLOCKS[0].center])) / space["cell_size"]).astype(int)
    assert [space["rows"][row][column] for column, row, _ in cells] == ["2", "3"]


def test_the_3d_file_holds_the_room_and_the_cuboids_in_the_fixed_frame(folder):
    cloud = open3d.io.read_point_cloud(str(folder / "map.ply"))
    assert cloud.has_colors() and cloud.get_max_bound()[1] == pytest.approx(4.5, abs=0.05)
    lines = open3d.io.read_line_set(str(folder / "map.ply"))
    corners = np.asarray(lines.points)[np.asarray(lines.lines)].reshape(2, -1, 3)
    np.testing.assert_allclose(corners.mean(axis=1), [one.center for one in BLOCKS], atol=0.1)


def test_a_frame_named_map_keeps_its_files_and_ask_says_what_the_map_is(folder, capsys):
    assert json.loads((folder / "map-2.json").read_text())["stamp"] == 101.5
    assert main(["ask", str(folder / "map.json"), "where is the chair?"]) == 1
    assert "exported map" in capsys.readouterr().err


def test_an_interrupted_run_leaves_the_map_so_far(tmp_path, monkeypatch):
    def interrupt(text):
        raise KeyboardInterrupt

    see_a_bedroom(monkeypatch)
    monkeypatch.setattr("scene_describer.cli.outputs.speak", interrupt)
    assert main(
        ["describe", str(write_tum(tmp_path)), "--speak", "--no-audio", "--output", str(tmp_path / "out")]
    )
    assert json.loads((tmp_path / "out/map.json").read_text())["stamp"] == 100
    assert 'class="overview"' in (tmp_path / "out/report.html").read_text()
