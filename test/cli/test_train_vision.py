"""From NYU's file formats to trained and scored models, on the sample labelled by the shipped parser."""

import json
import shutil

import cv2
import h5py
import numpy as np
import pytest
from scipy.io import savemat

from scene_describer import open_source
from scene_describer.cli.main import main
from scene_describer.perception.model_files import load_arrays
from scene_describer.perception.models import HEADS_FILE, PARSER_FILE
from scene_describer.perception.parser import VisualParser
from scene_describer.perception.vocabulary import SHIPPED_MODELS
from scene_describer.research.datasets.nyu import DataSet
from scene_describer.sensors.sample import SAMPLE

CLASSES = ["wall", "floor", "sofa", "chair", "table", "picture", "otherprop"]
ROOMS = ["living_room_0001a", "living_room_0001b", "living_room_0002", "living_room_0003"]


def write_strings(file, key, strings):
    cells = [
        file.create_dataset(f"#refs#/{key}{at}", data=np.array([[ord(letter)] for letter in text], "u2")).ref
        for at, text in enumerate(strings)
    ]
    file.create_dataset(key, data=[cells], dtype=h5py.ref_dtype)


@pytest.fixture(scope="module")
def official(tmp_path_factory):
    folder, parser = tmp_path_factory.mktemp("official"), VisualParser()
    frames = [pending.load() for pending in list(open_source(SAMPLE).pending())[::7]]
    known = [category.label for category in parser.models.categories]
    numbers = np.array([CLASSES.index(label) + 1 if label in CLASSES else len(CLASSES) for label in known])
    labels = []
    for frame in frames:
        sight = parser.see(frame, parser.orient(frame))
        coarse = numbers[sight.output.probabilities.argmax(axis=1)].reshape(sight.cells.shape)
        labels.append(cv2.resize(coarse.astype("u2"), (640, 480), interpolation=cv2.INTER_NEAREST))
    with h5py.File(folder / "labeled.mat", "w", userblock_size=512) as file:
        file["images"] = [frame.color.T for frame in frames]
        file["depths"] = [frame.depth.T for frame in frames]
        file["labels"] = [image.T for image in labels]
        for key, strings in {"names": CLASSES, "scenes": ROOMS, "sceneTypes": ["living_room"] * 4}.items():
            write_strings(file, key, strings)
    savemat(folder / "splits.mat", {"trainNdxs": [[1], [2], [3]], "testNdxs": [[4]]})
    mapping = {"mapClass": np.arange(len(CLASSES)) + 1, "className": np.array(CLASSES, object)}
    savemat(folder / "mapping.mat", mapping)
    return [str(folder / name) for name in ("labeled.mat", "splits.mat", "mapping.mat")], frames, labels


@pytest.fixture(scope="module")
def data(official, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    assert main(["convert-nyu", *official[0], "--output", str(folder)]) == 0
    return folder


def test_conversion_keeps_pixels_splits_and_rooms(official, data):
    _, frames, labels = official
    train, (test,) = DataSet(data).frames("train"), DataSet(data).frames("test")
    assert [one.room for one in train] == ["living_room_0001", "living_room_0001", "living_room_0002"]
    assert (test.name, test.room_type) == ("0004", "living room")
    np.testing.assert_array_equal(test.read().color, frames[3].color)
    np.testing.assert_array_equal(test.label40(), labels[3])
    np.testing.assert_allclose(test.read().depth[50:450, 50:590], frames[3].depth[50:450, 50:590], atol=1e-3)


def test_conversion_names_a_wrong_file_and_overwrites_nothing(official, data, tmp_path, capsys):
    labelled, splits, mapping = official[0]
    assert main(["convert-nyu", labelled, mapping, splits, "--output", str(tmp_path)]) == 1
    assert "trainNdxs" in capsys.readouterr().err
    assert main(["convert-nyu", *official[0], "--output", str(data)]) == 1
    assert "is not empty" in capsys.readouterr().err


def test_models_trained_on_a_folder_describe_its_held_out_frame(data, tmp_path, capsys):
    rows = [f"{name * (name not in ('wall', 'floor', 'otherprop'))},{name},{name}," for name in CLASSES]
    (tmp_path / "names.csv").write_text("\n".join(["name,label,class40,fine_classes", *rows]))
    models = str(tmp_path / "models")
    settings = ["--names", str(tmp_path / "names.csv"), "--cache", str(tmp_path), "--output", models]
    assert main(["train", "vision", str(data), *settings, "--views", "1", "--teacher-crops", "0"]) == 0
    capsys.readouterr()

    options = ["--models", models, "--device", "cpu-torch"]
    assert main(["describe", str(data / "test"), "--format", "jsonl", *options]) == 0
    labels = {one["label"] for one in json.loads(capsys.readouterr().out)["objects"]}
    assert "sofa" in labels and labels <= set(CLASSES)
    assert main(["evaluate", "vision", str(data), "--split", "test", "--ablation", *options]) == 0
    table = capsys.readouterr().out
    assert "| Room | 100.0 | 1 |" in table and "| same place |" in table


def test_the_heads_alone_go_on_learning_from_table_tops(official, data, tmp_path, capsys):
    tables = shutil.copytree(data / "test", tmp_path / "tables")
    for file in list(tables.glob("*/0004.*")):
        file.rename(file.with_stem("learn0"))
    depth = str(tables / "depth/learn0.png")
    cv2.imwrite(depth, cv2.imread(depth, cv2.IMREAD_UNCHANGED) // 3)  # The floor passes for a near table.
    (tables / "instances").mkdir()
    instances = np.array([0, 0, 1, 0, 2, 0, 0, 0], "u1")[official[2][3]]
    cv2.imwrite(str(tables / "instances/learn0.png"), instances)
    command = ["train", "vision", str(data), "--heads-only", "--tables", str(tables), "--views", "1"]
    command += ["--cache", str(tmp_path), "--output", str(tmp_path / "models")]
    assert main(command) == 1
    assert "--start" in capsys.readouterr().err
    assert main([*command, "--start", str(SHIPPED_MODELS)]) == 0
    for name, kept in ((PARSER_FILE, True), (HEADS_FILE, False)):
        old, new = (load_arrays(one / name, ("1", "2"))[0] for one in (SHIPPED_MODELS, tmp_path / "models"))
        assert all(old[key].tobytes() == new[key].tobytes() for key in old) is kept
