"""Plain photographs with boxes of COCO's categories, in YOLO's format."""

from dataclasses import dataclass
from pathlib import Path

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import errors_prefixed_with, read_text
from scene_describer.language.captions.object_layout import CATEGORIES, Layout, LayoutObject, layout_object
from scene_describer.sensors.image_files import SUFFIXES
from scene_describer.sensors.number_tables import number_rows

_MAX_BYTES = 1 << 20


@dataclass(frozen=True)
class Photograph:
    path: Path
    objects: Layout


def read_photographs(images: Path, boxes: Path) -> list[Photograph]:
    """Those under `images` that have a text file of the same name under `boxes`."""
    files = {one.stem.lower(): one for one in sorted(boxes.rglob("*")) if one.suffix.lower() == ".txt"}
    photographs = [
        Photograph(path, _read_boxes(files[path.stem.lower()]))
        for path in sorted(images.rglob("[!.]*"))
        if path.suffix.lower() in SUFFIXES and path.stem.lower() in files
    ]
    if not photographs:
        raise InputError(f"no image under {images} has a .txt file of the same name under {boxes}")
    return photographs


def _read_boxes(path: Path) -> Layout:
    with errors_prefixed_with(path):
        text = read_text(path, _MAX_BYTES)
        rows = number_rows(text)
        if not rows and any(line.partition("#")[0].strip() for line in text.splitlines()):
            raise InputError("it holds no numbers; give each category by its number")
        return tuple(map(_box, rows))


def _box(row: list[float]) -> LayoutObject:
    if len(row) != 5 or row[0] not in range(len(CATEGORIES)):
        raise InputError(
            f"each line needs a category from 0 to {len(CATEGORIES) - 1}, then the centre's x and y, "
            f"the width and the height, but one has {' '.join(f'{value:g}' for value in row[:6])}"
        )
    category, x, y, width, height = row
    return layout_object(CATEGORIES[int(category)], (x - width / 2, y - height / 2, width, height))
