"""The colour image with its cuboids, and below it the text with each noun in its cuboid's colour."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from itertools import groupby

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.ontology import ROOT
from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.language.description import Description, Sentence
from scene_describer.visualization.palette import INK, PANEL, Color, object_color
from scene_describer.visualization.wireframe import image_edges

_SUBPIXEL_BITS = 4
_MIN_TEXT_LINES = 4


def draw_overlay(
    color: Array,
    camera: Camera,
    scene: Scene,
    description: Description | None = None,
    highlight: Collection[int] = (),
) -> Array:
    """An RGB image as wide as `color`, and taller by a panel of text if there is a description.

    Objects that are spoken of are drawn more heavily than the rest, and those in `highlight` most of all.
    """
    height, width = color.shape[:2]
    camera, scale = camera.resized(width, height), max(width / 640, 0.6)
    spoken = {id_ for sentence in description.sentences for id_ in sentence.objects} if description else set()
    canvas = color.copy()
    tags = []
    for item in sorted(drawn_objects(scene, highlight), key=lambda item: -item.cuboid.center[2]):
        if lines := image_edges(item.cuboid, camera):
            weight = 4 if item.id in highlight else 2 if item.id in spoken or not spoken else 1
            fixed = [np.rint(line * 2**_SUBPIXEL_BITS).astype(np.int32) for line in lines]
            thickness = max(round(weight * scale), 1)
            cv2.polylines(canvas, fixed, False, object_color(item.id), thickness, cv2.LINE_AA, _SUBPIXEL_BITS)
            tags.append((weight, item, min(np.concatenate(lines), key=lambda pixel: pixel[1] + pixel[0] / 4)))
    image = Image.fromarray(canvas)
    taken: list[tuple[float, float, float, float]] = []
    for _, item, corner in sorted(tags, key=lambda tag: -tag[0]):
        _draw_tag(image, item, corner, round(12 * scale), taken)
    if description is None:
        return np.array(image)
    return np.concatenate([np.asarray(image), _text_panel(description, width, round(16 * scale))])


def drawn_objects(scene: Scene, highlight: Collection[int] = ()) -> list[SceneObject]:
    return [
        item
        for item in scene.objects
        if item.id in highlight or (not item.doubtful and item.visibility is Visibility.VISIBLE)
    ]


def colored_runs(sentence: Sentence) -> list[tuple[str, int | None]]:
    """The text in pieces, each with the id of the object whose colour it takes. A plural takes several."""
    owners: list[int | None] = [None] * len(sentence.text)
    for mention in sentence.mentions:
        length = mention.end - mention.start
        for index in range(mention.start, min(mention.end, len(owners)) if mention.objects else 0):
            owners[index] = mention.objects[(index - mention.start) * len(mention.objects) // length]
    runs = groupby(zip(sentence.text, owners, strict=True), key=lambda pair: pair[1])
    return [("".join(letter for letter, _ in run), owner) for owner, run in runs]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def _draw_tag(
    image: Image.Image,
    item: SceneObject,
    corner: Array,
    size: int,
    taken: list[tuple[float, float, float, float]],
) -> None:
    if item.name == ROOT:
        return
    width, height = _font(size).getlength(item.name) + size / 2, size * 1.35
    left = max(min(corner[0], image.width - width), 0)
    top = max(min(corner[1] - height, image.height - height), 0)
    for other in sorted(taken, key=lambda box: box[1]):
        if left < other[2] and other[0] < left + width and top < other[3] and other[1] < top + height:
            top = other[3] + 1
    taken.append((left, top, left + width, top + height))
    draw = ImageDraw.Draw(image)
    draw.rectangle(taken[-1], object_color(item.id))
    draw.text((left + size / 4, top), item.name, PANEL, _font(size))


def _text_panel(description: Description, width: int, size: int) -> Array:
    placed, left, line = [], float(size), 0
    for word in _words(description):
        lengths = [_font(size).getlength(text) for text, _ in word]
        if left > size and left + sum(lengths) > width - size:
            left, line = size, line + 1
        for (text, color), length in zip(word, lengths, strict=True):
            placed.append(((left, size * (0.6 + 1.4 * line)), text, color))
            left += length
        left += size * 0.3
    # A least height keeps a live image from jumping whenever the text changes.
    panel = Image.new("RGB", (width, round(size * (1.2 + 1.4 * max(line + 1, _MIN_TEXT_LINES)))), PANEL)
    draw = ImageDraw.Draw(panel)
    for place, text, color in placed:
        draw.text(place, text, color, _font(size))
    return np.asarray(panel)


def _words(description: Description) -> Iterator[list[tuple[str, Color]]]:
    """Each word as runs of one colour, so that punctuation stays with its word yet is not coloured."""
    for sentence in description.sentences:
        word: list[tuple[str, Color]] = []
        for text, object_id in (*colored_runs(sentence), (" ", None)):
            for piece in re.findall(r"\S+|\s+", text):
                if not piece.isspace():
                    word.append((piece, INK if object_id is None else object_color(object_id)))
                elif word:
                    yield word
                    word = []
