"""The colour image with its cuboids, and below it the text with each noun in its cuboid's colour."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import groupby

import cv2
import numpy as np
from PIL import Image, ImageDraw

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.ontology import ROOT
from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.language.description import Description, Sentence
from scene_describer.visualization.palette import INK, PANEL, Color, object_color
from scene_describer.visualization.tags import Tags, font, tag_size
from scene_describer.visualization.wireframe import image_edges

_SUBPIXEL_BITS = 4
_FAINT_OPACITY = 0.3
_MAX_FAINT_TAGS = 8
_CROWD = 3  # This many of one name are drawn thinly, and only the nearest is tagged.


def draw_overlay(
    color: Array,
    camera: Camera,
    scene: Scene,
    description: Description | None = None,
    highlight: Collection[int] = (),
) -> Array:
    """An RGB image as wide as `color`, and taller by a panel of text if there is a description.

    The objects in `highlight` stand out, or else those that are spoken of.
    """
    picture = draw_cuboids(color, camera, scene, description, highlight)
    if description is None:
        return picture
    width = color.shape[1]
    return np.concatenate([picture, text_panel(description, width, round(16 * _scale(width)))])


def draw_cuboids(
    color: Array,
    camera: Camera,
    scene: Scene,
    description: Description | None,
    highlight: Collection[int] = (),
) -> Array:
    """The overlay without its text. With no description, all that has a name stands out."""
    height, width = color.shape[:2]
    camera, scale = camera.resized(width, height), _scale(width)
    objects = sorted(drawn_objects(scene, highlight), key=lambda item: -item.cuboid.center[2])
    edges = {item.id: image_edges(item.cuboid, camera) for item in objects}
    objects = [item for item in objects if _shows(edges[item.id], width, height)]
    if description:
        spoken = {id_ for sentence in description.sentences for id_ in sentence.objects}
    else:
        spoken = {item.id for item in objects if item.name != ROOT}
    highlighted = [item for item in objects if item.id in highlight]
    leading = highlighted or [item for item in objects if item.id in spoken]

    faint = color.copy()
    for item in objects:
        lines = edges[item.id] if item in leading else image_edges(item.cuboid, camera, hidden=False)
        _draw_lines(faint, lines, object_color(item.id) if item in leading else INK, scale)
    canvas = cv2.addWeighted(faint, _FAINT_OPACITY, color, 1 - _FAINT_OPACITY, 0)
    counts = Counter(item.name for item in leading)
    for item in leading:
        weight = 3 if highlighted else 2 if counts[item.name] < _CROWD else 1
        lines = image_edges(item.cuboid, camera, hidden=False)
        _draw_lines(canvas, lines, object_color(item.id), weight * scale)

    image = Image.fromarray(canvas)
    tags = Tags(image)
    nearest = {item.name: item for item in leading}
    for item in leading:
        if counts[item.name] < _CROWD or item is nearest[item.name]:
            _add_tag(tags, item, edges[item.id], round(13 * scale), PANEL, object_color(item.id))
    others = [item for item in objects if item.name not in (ROOT, *counts)]
    for item in sorted(others, key=lambda item: -item.saliency)[:_MAX_FAINT_TAGS]:
        _add_tag(tags, item, edges[item.id], round(10 * scale), INK, (*PANEL, 110))
    return np.array(image)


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


def _scale(width: int) -> float:
    return max(width / 640, 0.6)


def _shows(edges: list[Array], width: int, height: int) -> bool:
    """Edges run a little past the image's border, and some lie wholly there."""
    pixels = np.concatenate([np.zeros((0, 2)), *edges])
    return bool((pixels > 0).any(axis=0).all() and (pixels < (width, height)).any(axis=0).all())


def _draw_lines(canvas: Array, lines: list[Array], color: Color, width: float) -> None:
    fixed = [np.rint(line * 2**_SUBPIXEL_BITS).astype(np.int32) for line in lines]
    cv2.polylines(canvas, fixed, False, color, max(round(width), 1), cv2.LINE_AA, _SUBPIXEL_BITS)


def _add_tag(
    tags: Tags, item: SceneObject, edges: list[Array], size: int, ink: Color, ground: tuple[int, ...]
) -> None:
    """Over the cuboid's top left corner, or as near below that as there is room."""
    if item.name != ROOT:
        x, y = min(np.concatenate(edges), key=lambda pixel: pixel[1] + pixel[0] / 4)
        width, height = tag_size(item.name, size)
        middles = [(x + width / 2, max(y - height / 2, height / 2) + row * (height + 1)) for row in range(4)]
        tags.add(item.name, size, middles, ink, ground)


def text_panel(description: Description, width: int, size: int, least_lines: int = 4) -> Array:
    """`size` is that of the letters, in pixels."""
    placed, left, line = [], float(size), 0
    for word in _words(description):
        lengths = [font(size).getlength(text) for text, _ in word]
        if left > size and left + sum(lengths) > width - size:
            left, line = size, line + 1
        for (text, color), length in zip(word, lengths, strict=True):
            placed.append(((left, size * (0.6 + 1.4 * line)), text, color))
            left += length
        left += size * 0.3
    # A least height keeps a live image from jumping whenever the text changes.
    panel = Image.new("RGB", (width, round(size * (1.2 + 1.4 * max(line + 1, least_lines)))), PANEL)
    draw = ImageDraw.Draw(panel)
    for place, text, color in placed:
        draw.text(place, text, color, font(size))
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
