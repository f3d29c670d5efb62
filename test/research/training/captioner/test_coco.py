import json

import pytest

from scene_describer.core.errors import InputError
from scene_describer.language.captions.object_layout import LayoutObject
from scene_describer.research.datasets.coco import read_examples


@pytest.fixture
def official(tmp_path):
    (tmp_path / "annotations").mkdir()
    for part, ids in [("train", [1, 2]), ("val", [3, 4])]:
        instances = {
            "images": [{"id": each, "width": 200, "height": 100} for each in [*ids, 99]],
            "categories": [{"id": 17, "name": "cat"}],
            "annotations": [{"image_id": each, "category_id": 17, "bbox": [50, 50, 100, 25]} for each in ids],
        }
        captions = {"annotations": [{"image_id": each, "caption": f"Cat {each}.\n"} for each in ids * 2]}
        for kind, document in [("instances", instances), ("captions", captions)]:
            (tmp_path / "annotations" / f"{kind}_{part}2014.json").write_text(json.dumps(document))
    return tmp_path


def test_official_files(official):
    examples = read_examples(official)
    assert [(each.image_id, each.split) for each in examples] == [
        (1, "train"),
        (2, "train"),
        (3, "val"),
        (4, "test"),
    ]
    assert examples[0].layout == (LayoutObject("cat", (0.25, 0.5, 0.5, 0.25)),)
    assert examples[0].captions == ("Cat 1.", "Cat 1.")


def test_karpathys_splits_win(official):
    splits = {1: "train", 2: "test", 3: "restval", 4: "val"}
    images = [{"cocoid": image_id, "split": split} for image_id, split in splits.items()]
    (official / "dataset_coco.json").write_text(json.dumps({"images": images}))
    assert [each.split for each in read_examples(official)] == ["train", "test", "train", "val"]


def test_a_folder_without_annotations(tmp_path):
    with pytest.raises(InputError, match="instances_train2017"):
        read_examples(tmp_path)
