"""The scene from above as SVG, with the camera at the bottom looking up the page."""

import numpy as np
from markupsafe import Markup

from scene_describer.core.arrays import Array
from scene_describer.core.camera import Camera
from scene_describer.core.scene import Scene, Visibility
from scene_describer.geometry.roll import quarter_turns, turned_camera
from scene_describer.geometry.upright import upright_rotation
from scene_describer.graph.measurements import footprints, upright_boxes
from scene_describer.visualization.markup import render

_WIDTH, _HEIGHT = 480, 420  # Pixels.
_LABEL_WIDTH, _LABEL_HEIGHT = 52, 12  # Pixels that a name needs.
_BORDER = 0.45  # Metres around the objects.
_FAR = 100.0  # Metres: off any page.


def draw_plan(scene: Scene, camera: Camera) -> Markup:
    """Places are complex numbers x + iy, in metres, until they are put on the page."""
    objects = [one for one in scene.objects if not one.doubtful]
    objects.sort(key=lambda one: -one.cuboid.size[0] * one.cuboid.size[1])
    outlines = footprints(upright_boxes([one.cuboid for one in objects], scene.up))
    places = np.append(outlines, [0, 1j])
    low, high = complex(places.real.min(), places.imag.min()), complex(places.real.max(), places.imag.max())
    metre = min(_WIDTH / ((high - low).real + 2 * _BORDER), _HEIGHT / ((high - low).imag + 2 * _BORDER))

    def on_page(points: Array) -> Array:
        offsets = (np.asarray(points) - (low + high) / 2) * metre
        return np.stack([_WIDTH / 2 + offsets.real, _HEIGHT / 2 - offsets.imag], axis=-1)

    walls = []
    for wall in scene.walls:
        x, y, _ = upright_rotation(scene.up) @ wall.normal
        walls.append(on_page(complex(x, y) * (-wall.distance + np.array([-1j, 1j]) * _FAR)))
    camera = turned_camera(camera, quarter_turns(scene.up))
    edge_slopes = np.array([-camera.cx, 0, camera.width - camera.cx]) / camera.fx
    remembered = [one.visibility is not Visibility.VISIBLE for one in objects]
    labels = _spread(on_page(outlines.mean(axis=1)))
    shapes = list(zip(objects, on_page(outlines), labels, remembered, strict=True))
    view = on_page((edge_slopes + 1j) * (_FAR, 0, _FAR))
    return render(
        "plan.svg", width=_WIDTH, height=_HEIGHT, metre=metre, shapes=shapes, walls=walls, view=view
    )


def _spread(labels: Array) -> list[list[float]]:
    """Moves each label down until it is clear of those above it."""
    moved = labels.copy()
    order = np.argsort(labels[:, 1])
    for rank, index in enumerate(order):
        for x, y in sorted(moved[order[:rank]].tolist(), key=lambda label: label[1]):
            if abs(x - moved[index, 0]) < _LABEL_WIDTH and abs(y - moved[index, 1]) < _LABEL_HEIGHT:
                moved[index, 1] = y + _LABEL_HEIGHT
    return moved.tolist()
