"""Trees for objects and groups: "a large white bed", "four chairs", "the chair on the left"."""

from collections.abc import Callable, Sequence

from scene_describer.core.arrays import Array, Vector
from scene_describer.core.ontology import Trait
from scene_describer.core.scene import SceneObject
from scene_describer.geometry.upright import upright_rotation
from scene_describer.language.english import addressed, is_possessive, number_of, plural, spell
from scene_describer.language.grouping import Group, coarser_last, is_counted, is_run, likely_count
from scene_describer.language.tree import GAP, Node, Number, Tree, Word, node

SIZES = ("large", "small", "tall", "wide")
MATERIALS = ("wooden", "bright")

_MOST_COUNTED, _MANY = 8, 16
_MOST_COUNTED_UNNAMED = 2
"""What has no name is often a piece of something, so a higher count would be wrong."""
_CLEARLY_ASIDE = 0.12
"""The difference in the tangent of two bearings, about 7 degrees, at which one is "the left one"."""


def noun(group: Sequence[SceneObject]) -> Word:
    """The name of one object, or of several like ones."""
    name = addressed(" ".join(group[0].name.split()) or "object")
    ids = tuple(one.id for one in group)
    if (
        (len(group) == 1 and not is_run(group[0]))
        or group[0].kind.has(Trait.ONE_PIECE)
        or number_of(name) is not Number.SINGULAR
    ):
        return Word(name, ids, number_of(name))
    return Word(plural(name), ids, Number.PLURAL)


def shared_attributes(group: Sequence[SceneObject]) -> list[str]:
    """What can be said of every member. People are never described by colour or size, nor is "your mug"."""
    if group[0].kind.is_person or is_possessive(group[0].name):
        return []
    return [word for word in group[0].attributes if all(word in one.attributes for one in group)]


def modified(head: Tree, attributes: Sequence[str]) -> Tree:
    """Adds adjectives in English order: "large bright white wooden"."""
    for word in sorted(attributes, key=lambda word: (word != "wooden", word in SIZES, word == "bright")):
        head = node(
            "size" if word in SIZES else "material" if word in MATERIALS else "color", head, Word(word)
        )
    return head


def indefinite(
    group: Sequence[SceneObject], attributes: Sequence[str] = (), *, further: bool = False
) -> Node:
    """A first mention. `further` says that others of the kind were mentioned before."""
    word = noun(group)
    head = modified(word, attributes)
    if len(group) > 1 and is_counted(group):
        return node("more" if further else "count", head, _how_many(group, _MOST_COUNTED))
    if word.number is Number.SINGULAR:
        return node("another" if further else "indet", head)
    if further:
        return node("more", head, Word("some"))
    return node(
        "some" if word.number is Number.MASS or group[0].kind.has(Trait.TAKES_SOME) else "indet", head
    )


def uncounted(group: Sequence[SceneObject], attributes: Sequence[str] = ()) -> Node:
    """Like `indefinite`, but never with a number."""
    if len(group) > 1 and is_counted(group):
        return node("count", modified(noun(group), attributes), _how_many(group, most=0))
    return indefinite(group, attributes)


def listed(
    groups: Sequence[Group], introduce: Callable[[Group], Node] = indefinite, last: Tree | None = None
) -> Tree:
    """ "A lamp, a cereal box and two other boxes"."""
    trees: list[Tree] = []
    for group, is_coarser in coarser_last(groups):
        tree = introduce(group)
        if is_coarser and noun(group).number is Number.SINGULAR:
            tree = node("another", tree.children[0])
        elif is_coarser:
            tree = node("other", tree.children[0], *tree.children[1:] or [Word("some")])
        elif trees and tree.relation == "indet" and noun(group).number is Number.PLURAL:
            tree = node("some", *tree.children)  # "Two chairs and blinds" seems to count the blinds.
        trees.append(tree)
    return conjoined([*trees, last] if last else trees)


def _how_many(group: Sequence[SceneObject], most: int) -> Word:
    count = likely_count(group) if len(group) <= most else None
    vaguely = "many" if len(group) >= _MANY else "several" if len(group) > 2 else "some"
    return Word(spell(count) if count else vaguely)


def some_things(group: Sequence[SceneObject], *, other: bool = False) -> Tree:
    """Objects that go unnamed: "something red", "two other things"."""
    ids = tuple(one.id for one in group)
    if len(group) == 1:
        color = group[0].likely_color if group[0].likely_color in group[0].attributes else "else" * other
        return Word(f"something {color}".strip(), ids)
    things = Word("other things" if other else "things", ids, Number.PLURAL)
    return node("count", things, _how_many(group, _MOST_COUNTED_UNNAMED))


def definite(group: Sequence[SceneObject], attributes: Sequence[str] = ()) -> Node:
    return node("det", modified(noun(group), attributes))


def pronoun(group: Sequence[SceneObject], *, subject: bool = False) -> Word:
    word = noun(group)
    text = "it" if word.number is not Number.PLURAL else "they" if subject else "them"
    return Word(text, word.objects, word.number)


def told_apart(one: SceneObject, rivals: Sequence[SceneObject], up: Vector) -> Node:
    """Names `one` so that it cannot be taken for a like object among `rivals`."""
    others = [other for other in rivals if other.name == one.name and other.id != one.id]
    if not others or noun([one]).number is not Number.SINGULAR or one.kind.has(Trait.ONE_PIECE):
        return definite([one])
    several = node("det", Word(plural(noun([one]).text), (one.id,), Number.PLURAL))
    if all(other.cuboid.center[2] > 0 for other in (one, *others)):
        right = upright_rotation(up)[0]
        if all(_is_left(one, other, right) for other in others):
            return node("leftmost", definite([one]))
        if all(_is_left(other, one, right) for other in others):
            return node("rightmost", definite([one]))
    return node("one-of", several)


def conjoined(trees: Sequence[Tree]) -> Tree:
    """ "A", "A and B", "A, B and C"."""
    head = trees[0]
    for index, tree in enumerate(trees[1:], start=2):
        head = node("and" if index == len(trees) else "list", head, tree)
    return head


def placed(relation: str, target: Tree | None = None) -> Node:
    """A phrase for a relation ("next to the bed") or a position ("in the corner")."""
    return node(relation, GAP) if target is None else node(relation, GAP, target)


def _is_left(first: SceneObject, second: SceneObject, right: Array) -> bool:
    first_x, second_x = (float(right @ one.cuboid.center) for one in (first, second))
    first_z, second_z = first.cuboid.center[2], second.cuboid.center[2]
    return first_x < second_x and first_x / first_z < second_x / second_z - _CLEARLY_ASIDE
