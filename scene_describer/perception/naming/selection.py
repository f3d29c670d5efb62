"""Which objects are worth a look by SigLIP, which takes as long for one as the parser for a frame."""

import math
from collections.abc import Collection

from scene_describer.core.frame import Frame
from scene_describer.core.ontology import Trait
from scene_describer.core.recognition import Embedding, Lesson
from scene_describer.core.scene import Scene, SceneObject, Visibility
from scene_describer.perception.naming.crops import box_overlap, view_quality

_MIN_SIDE_PIXELS = 12
_MIN_QUALITY = {(False, True): 0.1, (False, False): 0.25, (True, True): 0.25, (True, False): 0.5}
"""By (doubtful, nameless). A smaller crop gives a wrong word, or adds nothing to the parser's."""
_MIN_CONFIDENCE = 0.25
_PIECE_SHARE = 0.3
_BETTER_VIEW = 1.4
_NEAR_METRES, _LARGE_VIEW_QUALITY = 1.6, 0.4
"""On NYU `train`, about one in thirty of the crops that are neither near nor large gives a name."""


def is_in_plain_view(item: SceneObject) -> bool:
    return item.visibility is Visibility.VISIBLE and min(item.box2d[2:]) >= _MIN_SIDE_PIXELS


def has_depth(item: SceneObject, frame: Frame) -> bool:
    """Without any, its place is a guess, and a name must not make it sure."""
    left, top, width, height = item.box2d
    return bool(frame.depth[top : top + height, left : left + width].any())


def is_better_view(item: SceneObject, scene: Scene, earlier: Embedding) -> bool:
    return view_quality(item, scene) > _BETTER_VIEW * earlier.quality


def may_get_a_finer_name(item: SceneObject, scene: Scene) -> bool:
    kind = item.kind
    if kind.has(Trait.FURNISHING) or kind.on_wall or kind.overhead or kind.is_a("pillow", "rug", "lamp"):
        return False
    if item.confidence < _MIN_CONFIDENCE or (item.doubtful and _is_piece(item, scene)):
        return False
    return view_quality(item, scene) >= _MIN_QUALITY[item.doubtful, kind.is_root]


def is_likely_to_get_a_name(item: SceneObject, scene: Scene) -> bool:
    near = math.hypot(*item.cuboid.center) <= _NEAR_METRES
    return near or (item.kind.is_root and view_quality(item, scene) >= _LARGE_VIEW_QUALITY)


def may_have_been_taught(item: SceneObject, lessons: Collection[Lesson]) -> bool:
    if item.doubtful or not lessons:
        return False
    return not item.kind.has(Trait.FURNISHING) or any(item.kind.is_a(one.naming.parent) for one in lessons)


def _is_piece(item: SceneObject, scene: Scene) -> bool:
    """A doubtful region that overlaps a sure thing would be given its name, and be counted again."""
    return any(
        not (other.doubtful or other.kind.has(Trait.FURNISHING))
        and box_overlap(item.box2d, other.box2d) > _PIECE_SHARE
        for other in scene.objects
    )
