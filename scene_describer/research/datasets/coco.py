"""Layouts with their human captions, from one JSON Lines file or from COCO's official annotations."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from scene_describer.core.arrays import Array
from scene_describer.core.errors import InputError
from scene_describer.language.captions.layout_files import (
    ImageId,
    coco_layouts,
    located,
    parse_layout,
    read_records,
)
from scene_describer.language.captions.object_layout import Layout

_SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class Example:
    image_id: ImageId
    split: str
    layout: Layout
    captions: tuple[str, ...]
    image_vector: Array | None = field(default=None, compare=False)


def read_examples(source: Path) -> list[Example]:
    """The images that have both objects and captions."""
    if source.is_dir():
        source = next(source.glob("layout_captions.jsonl*"), source)
    examples = _read_official(source) if source.is_dir() else _read_lines(source)
    return [example for example in examples if example.layout and example.captions]


def _read_lines(path: Path) -> list[Example]:
    examples = []
    for place, record in read_records(path):
        with located(place):
            split, captions = record["split"].strip().lower(), record["captions"]
            if split not in _SPLITS:
                raise InputError(f"the split {split!r} is not one of {', '.join(_SPLITS)}")
            if not isinstance(captions, list):
                raise InputError('"captions" must be a list of sentences')
            sentences = tuple(caption for caption in captions if caption.strip())
            examples.append(Example(record["image_id"], split, parse_layout(record["objects"]), sentences))
    return examples


def _read_official(folder: Path) -> list[Example]:
    """Split as Karpathy's dataset_coco.json says or, without it, by halving the official `val`."""
    annotations = folder / "annotations" if (folder / "annotations").is_dir() else folder
    # Both years hold the same images, split differently, so only one is read.
    year = next(
        (year for year in (2017, 2014) if (annotations / f"instances_train{year}.json").exists()), None
    )
    if year is None:
        raise InputError(
            f"{folder} holds neither layout_captions.jsonl.gz nor instances_train2017.json (or 2014)"
        )
    karpathy = _karpathy_splits(folder) or _karpathy_splits(annotations)
    examples = []
    for part in ("train", "val"):
        layouts: dict[ImageId, Layout] = {}
        captions = defaultdict(list)
        for place, document in read_records(annotations / f"instances_{part}{year}.json"):
            with located(place):
                layouts.update(coco_layouts(document))
        for place, document in read_records(annotations / f"captions_{part}{year}.json"):
            with located(place):
                for annotation in document["annotations"]:
                    captions[annotation["image_id"]].append(annotation["caption"].strip())
        for index, image_id in enumerate(sorted(layouts)):
            own_split = "train" if part == "train" else ("val", "test")[index % 2]
            split = karpathy.get(image_id) if karpathy else own_split
            if split:
                examples.append(Example(image_id, split, layouts[image_id], tuple(captions[image_id])))
    return examples


def _karpathy_splits(folder: Path) -> dict[ImageId, str]:
    path, splits = folder / "dataset_coco.json", {}
    for place, document in read_records(path) if path.exists() else ():
        with located(place):
            for image in document["images"]:
                splits[image["cocoid"]] = "train" if image["split"] == "restval" else image["split"]
    return splits


def words_of(caption: str) -> list[str]:
    """Close to the Penn Treebank tokens that the metrics compare, less punctuation."""
    return re.findall(r"(?<=\w)'s\b|[a-z0-9]+(?:-[a-z0-9]+)*", caption.lower())
