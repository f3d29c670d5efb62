"""Names on a picture, none over another."""

from collections.abc import Iterable
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from scene_describer.visualization.palette import Color

_MAX_LETTERS = 24


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


def tag_size(text: str, size: int) -> tuple[float, float]:
    """Its width and height, with letters of that size."""
    return font(size).getlength(_shortened(text)) + size / 2, size * 1.35


class Tags:
    """Draw the most important first: one that finds no room is left out."""

    def __init__(self, image: Image.Image) -> None:
        self._image, self._draw = image, ImageDraw.Draw(image, "RGBA")
        self._taken: list[tuple[float, float, float, float]] = []

    def keep_clear(self, x: float, y: float, radius: float) -> None:
        self._taken.append((x - radius, y - radius, x + radius, y + radius))

    def add(
        self,
        text: str,
        size: int,
        middles: Iterable[tuple[float, float]],
        ink: Color,
        ground: tuple[int, ...],
    ) -> None:
        """At the first of `middles` that is free. `ground` may have an alpha."""
        width, height = tag_size(text, size)
        for x, y in middles:
            left = max(min(x - width / 2, self._image.width - width), 0)
            top = max(min(y - height / 2, self._image.height - height), 0)
            box = left, top, left + width, top + height
            if not any(_overlap(box, other) for other in self._taken):
                self._taken.append(box)
                self._draw.rounded_rectangle(box, size // 4, ground)
                self._draw.text((left + size / 4, top), _shortened(text), ink, font(size))
                return


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _MAX_LETTERS else text[: _MAX_LETTERS - 3] + "..."


def _overlap(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
