"""One colour per object, the same in the overlay, the markers, the graph and the report."""

Color = tuple[int, int, int]

# Light enough to read on a dark panel, and ordered so that neighbouring ids differ most.
_COLORS = (
    (255, 122, 107),
    (84, 200, 255),
    (255, 214, 64),
    (96, 226, 132),
    (214, 150, 255),
    (255, 166, 61),
    (64, 230, 214),
    (255, 138, 202),
    (190, 232, 82),
    (146, 164, 255),
    (226, 190, 150),
    (190, 240, 255),
)
PANEL = (24, 26, 32)
INK = (236, 238, 242)
FAINT = (140, 146, 158)
PATH = (110, 170, 255)
GOAL = (70, 255, 150)
SPACE = {
    "unseen": PANEL,
    "looked over": (32, 35, 43),
    "free": (54, 60, 72),
    "occupied": (98, 104, 116),
    "tall": (168, 173, 184),
}
"""For each `Cell` in its order, and last for what occupies a cell to above eye level."""


def object_color(object_id: int) -> Color:
    """RGB from 0 to 255."""
    return _COLORS[object_id % len(_COLORS)]


def hex_color(color: Color) -> str:
    return "#{:02x}{:02x}{:02x}".format(*color)
