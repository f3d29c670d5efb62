"""The opening of a sequence's report: the floor plan, the inventory, and what was said."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO

import numpy as np
from markupsafe import Markup
from PIL import Image

from scene_describer.core.ontology import ROOT
from scene_describer.core.scene import SceneObject
from scene_describer.language.description import Description
from scene_describer.visualization.album import Album
from scene_describer.visualization.floor_plan import draw_floor_plan
from scene_describer.visualization.markup import data_url, render
from scene_describer.visualization.overlay import colored_runs
from scene_describer.visualization.palette import PATH, SPACE
from scene_describer.visualization.plan_page import PlanPage, mapped_objects
from scene_describer.visualization.walk import WalkMap

_PLAN_SIZE, _CROP_SIDE = (1200, 1100), 200  # Pixels.


@dataclass(frozen=True)
class Remark:
    seconds: float
    keyframe: int
    """The number of the latest one."""
    said: Description
    audio: str
    """An MP3 in base 64, or nothing."""


def draw_overview(walk: WalkMap, summary: Description, remarks: Sequence[Remark]) -> Markup:
    scene = walk.scene
    path = [np.array([pose[:3, 3] for _, pose in stretch]) for stretch in walk.path]
    page = PlanPage.around(scene, _PLAN_SIZE, path)
    metres = sum(np.linalg.norm(np.diff(stretch, axis=0), axis=1).sum() for stretch in path)
    return render(
        "overview.html",
        plan=data_url(Image.fromarray(draw_floor_plan(scene, path=path, page=page)), max(_PLAN_SIZE), "png"),
        size=_PLAN_SIZE,
        outlines={one.id: page.outline(one.cuboid, scene) for one in mapped_objects(scene)},
        legend={**SPACE, f"path, {metres:.1f} m": PATH},
        seconds_left=walk.seconds_left,
        summary=sentence_runs(summary),
        rooms=[(room, _inventory(objects, walk.album)) for room, objects in walk.rooms],
        glimpsed=sorted({one.name for one in scene.glimpsed}),
        remarks=[(one, sentence_runs(one.said)) for one in remarks],
    )


def sentence_runs(description: Description) -> list[tuple[tuple[int, ...], list[tuple[str, int | None]]]]:
    """Each sentence's objects, and its text in pieces of one colour."""
    return [(one.objects, colored_runs(one)) for one in description.sentences]


def _inventory(objects: Sequence[SceneObject], album: Album) -> list[tuple[SceneObject, str]]:
    """Those of one name stand together, the kinds with the largest first and the nameless last."""
    sure = sorted((one for one in objects if not one.doubtful), key=lambda one: -one.cuboid.volume)
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(one.name for one in sure))}
    sure.sort(key=lambda one: (one.name == ROOT, ranks[one.name]))
    pictures = ((one, album.get(one.id)) for one in sure)
    return [
        (one, data_url(Image.open(BytesIO(kept.jpeg)), _CROP_SIDE) if kept else "") for one, kept in pictures
    ]
