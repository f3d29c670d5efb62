"""Fills the HTML and SVG templates. Every value is escaped, so an object's name stays text."""

import re
from base64 import b64encode
from io import BytesIO
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from PIL import Image

from scene_describer.core.arrays import Array
from scene_describer.visualization.palette import FAINT, INK, PANEL, hex_color, object_color

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _points(line: Array) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in line)


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: round(value, 2) if isinstance(value, float) else value,
)
_TEMPLATES.filters.update(
    color=lambda object_id: hex_color(object_color(object_id)), points=_points, hex=hex_color
)
_TEMPLATES.globals.update(panel=hex_color(PANEL), ink=hex_color(INK), faint=hex_color(FAINT))


def render(template: str, **values: Any) -> Markup:
    return Markup(_NOT_IN_XML.sub("\ufffd", _TEMPLATES.get_template(template).render(values)))


def data_url(image: Image.Image, side: int, kind: str = "jpeg") -> str:
    """The image, shrunk to at most that many pixels a side, as an address that holds it."""
    file = BytesIO()
    image.thumbnail((side, side))
    image.save(file, kind, quality=82)
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"
