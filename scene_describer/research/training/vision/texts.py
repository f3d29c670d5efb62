"""What people wrote about the training frames, and about each type of room."""

from collections import defaultdict
from pathlib import Path

from scene_describer.core.text_files import json_lines
from scene_describer.research.datasets.nyu import DataSet


def texts_by_frame(data: DataSet, text_folder: Path | None) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for row in data.questions("train"):
        texts[row["frame"]].append(row["question"])
    for _, row in json_lines(text_folder / "sunspot.jsonl.gz") if text_folder else ():
        if row["split"] == "train" and row["frame"]:
            texts[row["frame"]].append(row["sentence"])
    return dict(texts)


def texts_by_room_type(text_folder: Path | None) -> dict[str, list[str]]:
    texts = defaultdict(list)
    for _, row in json_lines(text_folder / "house_descriptions.jsonl.gz") if text_folder else ():
        if row["split"] in ("train", "extra"):
            texts[row["scene"].replace("_", " ")].append(" . ".join(row["sentences"]))
    return dict(texts)
