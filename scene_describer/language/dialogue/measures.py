"""Answers that measure an object: its size, height, distance and direction, and whether it is in reach."""

from collections.abc import Sequence

from scene_describer.core.ontology import Trait
from scene_describer.core.scene import SceneObject
from scene_describer.language import noun_phrases
from scene_describer.language.dialogue import wording
from scene_describer.language.dialogue.query import Query
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Situation
from scene_describer.language.grouping import is_counted, wholes
from scene_describer.language.tree import Node, Tree, Word, node

_REACH, _HIGHEST_REACH = 0.75, 1.9  # Metres, for a standing adult.
_OFF_THE_FLOOR = 0.15  # Metres.
_NO_BEARING = 0.07  # Metres along the floor, within which a direction means nothing.


def located(who: Tree, one: SceneObject, situation: Situation) -> Node:
    index = situation.index(one)
    if situation.ranges[index] < _NO_BEARING:
        below = situation.boxes.top[index] < -_OFF_THE_FLOOR
        return node("is", who, Word("right below me" if below else "right next to me"))
    return situation.listener.located(who, situation.ranges[index], situation.bearings[index])


def height(_: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    """Of its top above the floor. That of a seat is its back's, so it is not called a surface."""
    one, index = found[0], situation.index(found[0])
    if not _has_seen_the_floor(situation):
        return cannot_tell([one], "how high that is, because I haven't seen the floor")
    top = situation.placement.elevations[index] + situation.boxes.height[index]
    who, length = wording.referred([one], situation), Word(situation.listener.length(top))
    return Reply(
        [node("top-height" if one.kind.has(Trait.BACKED) else "surface-height", who, length)],
        [f"{top:.2f}"],
        [one],
    )


def reach(query: Query, found: Sequence[SceneObject], situation: Situation) -> Reply:
    far = distance(query, found, situation)
    index = situation.index(far.objects[0])
    near = situation.ranges[index] < _REACH and situation.placement.elevations[index] < _HIGHEST_REACH
    top = situation.placement.elevations[index] + situation.boxes.height[index]
    high = [node("its-top", Word(situation.listener.length(top)))] if _has_seen_the_floor(situation) else []
    verdict = node("within-reach" if near else "out-of-reach")
    return Reply([*far.statements, *high, verdict], far.answers, far.objects)


def size(query: Query, found: Sequence[SceneObject], situation: Situation, again: bool = False) -> Reply:
    one = found[0]
    if len(found) == 2 and is_counted(found) and (query.subject.plural or query.subject.joined):
        each = (_size(query, [other], wording.referred([other], situation), situation) for other in found)
        return Reply([statement for reply in each for statement in reply.statements], objects=found)
    (run,) = [whole for whole in wholes([other for other in found if other.name == one.name]) if one in whole]
    who = subject_of(found, situation, again) if len(found) == len(run) else wording.referred(run, situation)
    return _size(query, run, who, situation)


def _size(query: Query, run: Sequence[SceneObject], who: Tree, situation: Situation) -> Reply:
    one = run[0]
    short, long = min(one.cuboid.size[:2]), sum(max(piece.cuboid.size[:2]) for piece in run)
    sides = {"long": long, "wide": short, "high": one.cuboid.size[2]}
    # Furniture against a wall is wide along it and deep across it; only a bed or a table is long.
    if not one.kind.has(Trait.LONG):
        sides = {"wide": long, "deep": short, "high": one.cuboid.size[2]}
    asked = {
        "tall": "high",
        "high": "high",
        "height": "high",
        "wide": "wide",
        "width": "wide",
        "taller": "high",
        "diameter": "wide",
    }
    asked |= dict.fromkeys(("deep", "depth"), "deep" if "deep" in sides else "wide")
    asked |= dict.fromkeys(("long", "length"), next(iter(sides)))
    if side := next((asked[word] for word in query.words[:4] if word in asked), None):
        sides = {"long" if "long" in query.words[:4] else side: sides[side]}
    # The box of a worktop is a slab, and a picture that is "high" hangs there.
    raised = situation.placement.elevations[situation.index(one)] > _OFF_THE_FLOOR
    on_a_guess = not (raised or situation.scene.camera_height is None or _has_seen_the_floor(situation))
    unmeasured = on_a_guess or (raised and one.kind.has(Trait.TABLETOP))
    if side == "high" and (unmeasured or (raised and "high" in query.words)):
        return height(query, run, situation)
    if unmeasured:
        sides.pop("high", None)
    lengths = noun_phrases.conjoined(
        [Word(f"{situation.listener.length(metres)} {word}") for word, metres in sides.items()]
    )
    tree = node("measures", who, lengths)
    return Reply([tree], [f"{metres:.2f}" for metres in sides.values()], run)


def _has_seen_the_floor(situation: Situation) -> bool:
    """Where none shows, the parser guesses the camera's height, and stands the furniture on that guess."""
    scene = situation.scene
    return (scene.space.camera_height if scene.space else scene.camera_height) is not None


def distance(_: Query, found: Sequence[SceneObject], situation: Situation, again: bool = False) -> Reply:
    index = situation.index(situation.nearest(found))
    one, metres = situation.objects[index], situation.ranges[index]
    single = len(found) == 1 or (not is_counted(found) and len(wholes(found)) == 1)
    who = subject_of(found, situation, again) if single else Word("the nearest", (one.id,))
    tree = located(who, one, situation)
    return Reply([tree], [f"{metres:.1f}"], [one])


def subject_of(found: Sequence[SceneObject], situation: Situation, again: bool) -> Tree:
    if again and not found[0].kind.is_person:
        return noun_phrases.pronoun(found, subject=True)
    return noun_phrases.definite(found) if len(found) == 1 else wording.referred(found, situation)


def cannot_tell(found: Sequence[SceneObject], what: str) -> Reply:
    relation = "cannot-tell" if wording.verb(found) == "seen" else "cannot-tell-known"
    return Reply([node(relation, wording.introduced(found), Word(what))], objects=found)
