"""The map from above, as an image: free and occupied space, the objects, the camera, its path and a goal."""

from collections.abc import Collection, Sequence

import cv2
import numpy as np
from PIL import Image, ImageDraw

from scene_describer.core.arrays import Array
from scene_describer.core.ontology import ROOT
from scene_describer.core.poses import transform
from scene_describer.core.scene import Scene, SceneObject
from scene_describer.core.space import CELL_SIZE, Cell
from scene_describer.geometry.goals import Goal
from scene_describer.geometry.upright import upright_rotation
from scene_describer.visualization.palette import FAINT, GOAL, INK, PANEL, PATH, SPACE, Color, object_color
from scene_describer.visualization.plan_page import PlanPage, fixed_pose, mapped_objects
from scene_describer.visualization.tags import Tags, font, tag_size

_OVERSAMPLING = 2  # Pillow draws no smooth edges.
_TALL = 120  # Centimetres. What is taller is drawn as a wall.


def draw_floor_plan(
    scene: Scene,
    *,
    goal: Goal | None = None,
    highlight: Collection[int] = (),
    path: Sequence[Array] = (),
    page: PlanPage | tuple[int, int] = (800, 600),
) -> Array:
    """An RGB image. `goal` is in the optical frame, and `path` is (n, 3) stretches in the fixed frame.

    `page` is a width and a height, or a page that stays the same from scene to scene.
    """
    pose = fixed_pose(scene)
    route = transform(pose, np.array([*goal.route, goal.position])) if goal else np.zeros((0, 3))
    if not isinstance(page, PlanPage):
        meant = [transform(pose, one.cuboid.corners) for one in scene.known_objects if one.id in highlight]
        page = PlanPage.around(scene, page, [*path, route, *meant])
    width, height = page.size
    sheet = _Sheet(
        scene, PlanPage((width * _OVERSAMPLING, height * _OVERSAMPLING), page.from_fixed * _OVERSAMPLING)
    )
    objects = [one for one in mapped_objects(scene) if one.id not in highlight]
    highlighted = [one for one in scene.known_objects if one.id in highlight]
    for item in objects:
        sheet.footprint(item, fill=20 if highlighted else 45, edge=110 if highlighted else 230)
    for stretch in path:
        sheet.line(stretch, PATH, 1.5)
    for item in highlighted:
        sheet.footprint(item, fill=150, edge=255)
    if goal:
        sheet.line(route, GOAL, 2)
        sheet.marker(route[-1], pose[:3, :3] @ goal.pose[:3, 0], GOAL, "goal")
    sheet.marker(pose[:3, 3], pose[:3, :3] @ upright_rotation(scene.up)[1], INK, "camera")
    sheet.scale_bar()
    for item in highlighted:
        sheet.name(item, PANEL, object_color(item.id))
    for item in objects:
        sheet.name(item, FAINT if highlighted else object_color(item.id), (*PANEL, 190))
    return np.array(sheet.image.reduce(_OVERSAMPLING))


class _Sheet:
    def __init__(self, scene: Scene, page: PlanPage) -> None:
        self._scene, self._page = scene, page
        self._unit = max(max(page.size) / 900, 0.9 * _OVERSAMPLING)  # Pixels of a thin line.
        self.image = Image.fromarray(_space(scene, page))
        self._draw, self._tags = ImageDraw.Draw(self.image, "RGBA"), Tags(self.image)
        self._letters = round(12 * self._unit)

    def footprint(self, item: SceneObject, fill: int, edge: int) -> None:
        """`fill` and `edge` are opacities out of 255."""
        corners, color = self._page.outline(item.cuboid, self._scene), object_color(item.id)
        self._draw.polygon(corners.ravel().tolist(), (*color, fill))
        self._draw.line([*corners.ravel(), *corners[0]], (*color, edge), round(1.3 * self._unit), "curve")

    def line(self, points: Array, color: Color, width: float) -> None:
        if len(points) > 1:
            self._draw.line(
                self._page.pixels(points).ravel().tolist(), color, round(width * self._unit), "curve"
            )

    def marker(self, place: Array, heading: Array, color: Color, text: str) -> None:
        """An arrowhead."""
        middle, ahead = self._page.pixels(np.array([place, place + heading])) @ (1, 1j)
        radius = 10 * self._unit
        forward = radius * np.exp(1j * np.angle(ahead - middle))
        outline = middle + forward * np.array([1, -0.7 + 0.7j, -0.3, -0.7 - 0.7j])
        self._draw.polygon([(one.real, one.imag) for one in outline], color, PANEL)
        self._tags.keep_clear(middle.real, middle.imag, 0.9 * radius)
        self._tags.add(
            text,
            self._letters,
            self._beside(middle.real, middle.imag, radius, radius, text),
            color,
            (*PANEL, 190),
        )

    def name(self, item: SceneObject, ink: Color, ground: tuple[int, ...]) -> None:
        if item.name == ROOT:
            return
        corners = self._page.outline(item.cuboid, self._scene)
        (x, y), (across, down) = corners.mean(axis=0), np.ptp(corners, axis=0) / 2
        inside = [(x, y)] if min(across, down) > self._letters else []
        self._tags.add(
            item.name, self._letters, [*inside, *self._beside(x, y, across, down, item.name)], ink, ground
        )

    def scale_bar(self) -> None:
        (width, height), unit = self._page.size, self._unit
        lengths = [step * 10.0**power for power in range(-1, 4) for step in (1, 2, 5)]
        metres = min(lengths, key=lambda one: abs(np.log(one * self._page.metre / (width / 9))))
        left, right, y = 12 * unit, 12 * unit + metres * self._page.metre, height - 10 * unit
        self._draw.line([left, y - 4 * unit, left, y, right, y, right, y - 4 * unit], INK, round(unit))
        self._draw.text(
            ((left + right) / 2, y - 3 * unit), f"{metres:g} m", INK, font(round(11 * unit)), "md"
        )

    def _beside(self, x: float, y: float, across: float, down: float, text: str) -> list[tuple[float, float]]:
        width, height = tag_size(text, self._letters)
        across, down = across + width / 2 + 2, down + height / 2 + 2
        return [(x, y + down), (x, y - down), (x + across, y), (x - across, y)]


def _space(scene: Scene, page: PlanPage) -> Array:
    if scene.space is None:
        return np.full((*page.size[::-1], 3), PANEL, np.uint8)
    grid = scene.space.grid
    shades = grid.cells + ((grid.cells == Cell.OCCUPIED) & (grid.heights > _TALL))
    cell = np.array([[CELL_SIZE, 0, CELL_SIZE / 2], [0, CELL_SIZE, CELL_SIZE / 2], [0, 0, 0], [0, 0, 1]])
    to_page = page.from_fixed @ fixed_pose(scene) @ grid.pose @ cell
    colors = np.array([*SPACE.values()], np.uint8)[shades]
    return cv2.warpAffine(colors, to_page, page.size, borderValue=PANEL)
