"""Reads human sentences from plain text or JSON Lines."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, json_lines, read_text
from scene_describer.research.datasets.nyu import DataSet

TRAINING_SPLITS = ("train", "extra")
HELD_OUT_SPLITS = ("val", "test")

_MAX_BYTES = 50_000_000
_MAX_SENTENCE = 400
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)]) ")


def read_sentences(sources: Sequence[Path], splits: Collection[str] = TRAINING_SPLITS) -> list[str]:
    """Each source is a file or a folder of them. Text that names no split counts as `train`."""
    texts = []
    for path in _files(sources):
        if _is_json_lines(path):
            texts += [text for row, found in read_rows(path) if _split_of(row) in splits for text in found]
        elif "train" in splits:
            with errors_prefixed_with(path):
                texts += read_text(path, _MAX_BYTES).splitlines()
    return [sentence for text in texts for sentence in _sentences(text)]


def read_rows(path: Path) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """Each row of a JSON Lines file, with its texts."""
    for place, record in json_lines(path):
        row = {key.strip().lower(): value for key, value in record.items()}
        texts = row.get("sentences", row.get("sentence", row.get("text")))
        texts = texts if isinstance(texts, list) else [texts]
        if not all(isinstance(text, str) for text in texts):
            raise InputError(f"{place}: expected text under 'sentence', 'sentences' or 'text'")
        yield row, texts


def _split_of(row: dict[str, Any]) -> str:
    return str(row.get("split") or "train").strip().lower()


def _files(sources: Sequence[Path]) -> Iterator[Path]:
    for source in sources:
        if source.is_dir():
            yield from sorted(
                one for one in source.iterdir() if _is_json_lines(one) or one.suffix.lower() == ".txt"
            )
        else:
            yield source


def _is_json_lines(path: Path) -> bool:
    return path.name.lower().endswith((".jsonl", ".jsonl.gz"))


def _sentences(text: str) -> list[str]:
    tidy = _BULLET.sub("", " ".join(text.replace("\u2019", "'").split()))
    parts = (part.strip(' ,"\u201c\u201d') for part in re.split(r"[.!?]+(?=[ \"\u201d]|$)", tidy))
    return [part for part in parts if 0 < len(part) <= _MAX_SENTENCE]


def texts_by_frame(data: DataSet, text_folder: Path | None) -> dict[str, list[str]]:
    """What people wrote about the training frames."""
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
