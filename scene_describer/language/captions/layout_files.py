"""Reads layouts from JSON Lines, and from COCO's own instance annotations."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from scene_describer.core.errors import InputError
from scene_describer.core.text_files import MAX_LINE_LENGTH, checking_fields, errors_prefixed_with, open_text
from scene_describer.language.captions.object_layout import Box, Layout, LayoutObject, layout_object

ImageId: TypeAlias = int | str

# COCO's largest file of annotations has 450 million.
_LONGEST_FILE = 1 << 29
_ONE_DOCUMENT = re.compile(r'\s*(\[\s*\{|\{.{0,9999}?"(images|annotations|categories|licenses)"\s*:)')
"""COCO's files and lists of layouts are not JSON Lines, and may be one long line."""
_BLANK = re.compile(r"\s*")


def read_layouts(path: Path) -> list[tuple[ImageId, Layout]]:
    layouts: list[tuple[ImageId, Layout]] = []
    for place, record in read_records(path):
        with located(place):
            if "annotations" in record and "objects" not in record:
                layouts.extend(coco_layouts(record).items())
            elif "bbox" in record and "objects" not in record:
                raise InputError("COCO's detection results lack the images' sizes; give an instances file")
            else:
                layouts.append((_image_id(record["image_id"]), parse_layout(record["objects"])))
    return layouts


def read_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each JSON object of a file, one a line, indented or in a list, with the place to name in an error."""
    with errors_prefixed_with(path), open_text(path) as file:
        text = _whole_text(file)
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, 0
    while (blank := _BLANK.match(text, end)) and (start := blank.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path}: line {line}: not JSON ({error})") from error
        for number, record in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{path}: item {number}" if isinstance(value, list) else f"{path}: line {line}"
            if not isinstance(record, dict):
                raise InputError(f"{place}: expected a JSON object")
            yield place, {key.lower(): field for key, field in record.items()}


def _whole_text(file: IO[str]) -> str:
    """It first goes through the file without keeping it, so that refusing one takes no memory."""
    if not file.seekable():  # A pipe cannot be read twice.
        return file.read(_LONGEST_FILE)
    length, lines, unfinished, one_document = 0, 0, 0, None
    while block := file.read(MAX_LINE_LENGTH):
        one_document = bool(_ONE_DOCUMENT.match(block)) if one_document is None else one_document
        head, newline, _ = block.partition("\n")
        if unfinished + len(head) > MAX_LINE_LENGTH and not one_document:
            raise InputError(f"line {lines + 1} is over the limit of {MAX_LINE_LENGTH:,} characters")
        unfinished = len(block.rpartition("\n")[2]) + (0 if newline else unfinished)
        length, lines = length + len(block), lines + block.count("\n")
        if length > _LONGEST_FILE:
            raise InputError(f"the file is over the limit of {_LONGEST_FILE:,} characters")
    file.seek(0)
    return file.read()


@contextmanager
def located(place: str) -> Iterator[None]:
    """Report a record that lacks a field, or holds the wrong kind of value, with its place."""
    with errors_prefixed_with(place), checking_fields():
        yield


def parse_layout(objects: Any) -> Layout:
    if not isinstance(objects, list) or not all(isinstance(each, dict) for each in objects):
        raise InputError('"objects" must be a list like [{"category": "chair", "box": [0.1, 0.2, 0.3, 0.4]}]')
    lowered = ({key.lower(): field for key, field in each.items()} for each in objects)
    return tuple(layout_object(str(each["category"]), _box(each["box"])) for each in lowered)


def coco_layouts(document: dict[str, Any]) -> dict[ImageId, Layout]:
    """Every image's layout, in the order of the annotations. Crowd regions are not objects."""
    if "categories" not in document:
        raise InputError("a COCO file of layouts has categories and boxes, like instances_val2017.json")
    names = {category["id"]: category["name"] for category in document["categories"]}
    sizes = {_image_id(image["id"]): (image["width"], image["height"]) for image in document["images"]}
    objects: dict[ImageId, list[LayoutObject]] = {image_id: [] for image_id in sizes}
    reaches = []
    for number, annotation in enumerate(document["annotations"], 1):
        with located(f"annotation {number}"):
            image_id, category_id = annotation["image_id"], annotation["category_id"]
            if image_id not in sizes or category_id not in names:
                raise InputError(f"image {image_id!r} or category {category_id!r} is not listed")
            across, down = sizes[image_id]
            if not (across > 0 and down > 0):
                raise InputError(f"image {image_id!r} has no size")
            if not annotation.get("iscrowd"):
                left, top, width, height = _box(annotation["bbox"])
                reaches.append(max(left + width, top + height))
                box = (left / across, top / down, width / across, height / down)
                objects[image_id].append(layout_object(names[category_id], box))
    if reaches and max(reaches) < 2:
        raise InputError("every bbox lies in the image's first pixels; COCO's boxes are in pixels, not 0-1")
    return {image_id: tuple(found) for image_id, found in objects.items()}


def _image_id(value: Any) -> ImageId:
    if not isinstance(value, int | str):
        raise InputError("an image's id must be a whole number or a string")
    return value


def _box(values: Any) -> Box:
    if not isinstance(values, list) or len(values) != 4:
        raise InputError("a box is four numbers: left, top, width and height")
    left, top, width, height = map(float, values)
    return left, top, width, height
