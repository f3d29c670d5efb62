"""A detector's results in COCO's format."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from scene_describer.cli.frame_keys import frame_key
from scene_describer.core.detection import Detection, checked_detections
from scene_describer.core.errors import InputError
from scene_describer.core.text_files import checking_fields, errors_prefixed_with, read_text
from scene_describer.language.captions.object_layout import CATEGORIES

_MAX_BYTES = 64 << 20
_EXPECTED = "expected a list of objects with image_id, category_id, bbox and score"
_UNUSED_COCO_IDS = (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)
_COCO_NAMES = dict(
    zip((number for number in range(1, 91) if number not in _UNUSED_COCO_IDS), CATEGORIES, strict=True)
)


def read_detections(path: Path) -> dict[str, tuple[Detection, ...]]:
    """By `frame_key`. The file is a list of results, or a whole COCO document."""
    with errors_prefixed_with(path):
        text = read_text(path, _MAX_BYTES)
        try:
            document = json.loads(text, object_hook=_lowered)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not JSON: {error}") from None
        document = document if isinstance(document, dict) else {"annotations": document}
        found = defaultdict(list)
        with checking_fields(_EXPECTED):
            names = {one["id"]: one["name"] for one in document.get("categories", ())} or _COCO_NAMES
            files = {one["id"]: one["file_name"] for one in document.get("images", ()) if "file_name" in one}
            for number, row in enumerate(document["annotations"], start=1):
                with errors_prefixed_with(f"result {number}"), checking_fields(_EXPECTED):
                    file = row.get("file_name") or files.get(row["image_id"])
                    frame = Path(file).stem if file else row["image_id"]
                    found[frame_key(frame)].append(
                        Detection(_name(row, names), row.get("score", 1), row["bbox"])
                    )
        if found and all(max(one.box2d) <= 1 for rows in found.values() for one in rows):
            raise InputError(
                "every bbox lies in the first pixel; COCO's boxes are in pixels, not shares of the image"
            )
        return {frame: checked_detections(rows) for frame, rows in found.items()}


def _name(row: dict[str, Any], names: dict[Any, str]) -> str:
    if name := row.get("category_name") or row.get("name"):
        return name
    if row["category_id"] not in names:
        raise InputError(
            f"category {row['category_id']!r} is not listed, nor one of COCO's ids; add category_name"
        )
    return names[row["category_id"]]


def _lowered(record: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in record.items()}
