"""Trees for the parts of answers."""

from collections.abc import Sequence

from scene_describer.core.scene import Room, Scene, SceneObject, Visibility
from scene_describer.language import noun_phrases
from scene_describer.language.descriptions.content import landmark_weight
from scene_describer.language.descriptions.discourse import room_name
from scene_describer.language.dialogue.answer import Outage
from scene_describer.language.dialogue.lexicon import NAMELESS
from scene_describer.language.dialogue.phrases import COLORS
from scene_describer.language.dialogue.query import Constraint, Reference
from scene_describer.language.dialogue.situation import Situation, has_quality
from scene_describer.language.english import addressed, number_of, plural, spell
from scene_describer.language.grouping import Group, by_name, likely_count
from scene_describer.language.tree import Node, Number, Tree, Word, node

Place = tuple[str, SceneObject | None]
"""A relation and its target, or a position and None."""

_SAID_AS = {"from": "near"}
_HOLDING = ("on-top-of", "in", "inside")
_MOST_ALIKE_LANDMARKS = 2
"""Among more, "next to one of the chairs" tells nothing."""


def answer_word(one: SceneObject) -> str:
    """Its label, as DAQUAR spells it."""
    return one.label.replace(" ", "_")


def verb(objects: Sequence[SceneObject]) -> str:
    """It sees what is in view, and knows of the rest."""
    return "seen" if all(one.visibility is Visibility.VISIBLE for one in objects) else "known"


def introduced(objects: Sequence[SceneObject], adjectives: Sequence[str] = ()) -> Tree:
    """ "A lamp, two pillows and a red thing"."""

    def described(group: Group) -> Node:
        shared = noun_phrases.shared_attributes(group) if group[0].name == NAMELESS else ()
        true = [word for word in adjectives if all(has_quality(one, word) for one in group)]
        return noun_phrases.indefinite(group, true or [word for word in shared if word in COLORS])

    groups = sorted(by_name(objects), key=lambda group: group[0].name == NAMELESS)
    if len(groups) > 1 and groups[-1][0].name == NAMELESS and not adjectives:
        return noun_phrases.listed(groups[:-1], described, noun_phrases.some_things(groups[-1], other=True))
    return noun_phrases.listed(groups, described)


def counted(objects: Sequence[SceneObject], adjectives: Sequence[str] = ()) -> Tree:
    """Like `introduced`, but with any number that is likely right, be it one or twenty."""

    def numbered(group: Group) -> Node:
        if not (count := likely_count(group)):
            return noun_phrases.indefinite(group, adjectives)
        return node(
            "count", noun_phrases.modified(_counted_noun(group, count), adjectives), Word(spell(count))
        )

    return noun_phrases.listed(by_name(objects), numbered)


def _counted_noun(group: Group, count: int) -> Word:
    name, ids = addressed(" ".join(group[0].name.split())), tuple(one.id for one in group)
    return Word(name, ids) if count == 1 else Word(plural(name), ids, Number.PLURAL)


def referred(objects: Sequence[SceneObject], situation: Situation) -> Tree:
    """ "The chairs", or "the chair on the left" if there are others."""
    if len(objects) != 1:
        return noun_phrases.conjoined([noun_phrases.definite(group) for group in by_name(objects)])
    one, sure = objects[0], situation.members(situation.sure)
    tree = noun_phrases.told_apart(one, sure, situation.scene.up)
    if tree.relation != "one-of":
        return tree
    if situation.familiar == (one.id,):
        return noun_phrases.definite(objects)
    directions = {
        other.id: situation.listener.direction(situation.bearings[situation.index(other)])
        for other in (one, *sure)
        if other.name == one.name
    }
    alone = list(directions.values()).count(directions[one.id]) == 1
    return node("which", noun_phrases.definite(objects), Word(directions[one.id])) if alone else tree


def guessed(answer: str) -> Tree:
    """A short answer in words: "three", "white", "a night stand"."""
    if answer.isdecimal():
        return Word(spell(int(answer)))
    word = Word(answer.replace("_", " "), number=number_of(answer.replace("_", " ")))
    return word if answer in COLORS else node("indet", word)


def echoed(reference: Reference, *, known: bool = False) -> Tree:
    """The user's own words for something that was not found."""
    nouns = reference.nouns or ("one" if known else "anything",)
    text = " or ".join(plural(noun) if reference.plural and reference.nouns else noun for noun in nouns)
    word = Word(
        " ".join((*reference.unchecked * bool(reference.nouns), text)),
        number=number_of(nouns[0] if len(nouns) > 1 and not reference.plural else text),
    )
    tree: Tree
    if reference.pronoun:
        tree = Word("them" if reference.plural else "it")
    elif not (reference.nouns or known) or text in ("anyone", "anybody", "someone", "somebody"):
        tree = Word(f"{text.replace('some', 'any')} {' and '.join(reference.adjectives)}".strip())
    else:
        tree = noun_phrases.modified(word, reference.adjectives)
        singular = "another" if reference.other else "indet"
        tree = node("det" if known else singular if word.number is Number.SINGULAR else "any", tree)
    for constraint in reference.constraints:
        tree = node("which", tree, echoed_place(constraint))
    return tree


def echoed_place(constraint: Constraint) -> Node:
    targets = [echoed(target, known=True) for target in constraint.targets]
    return noun_phrases.placed(
        said_as(constraint.relation), noun_phrases.conjoined(targets) if targets else None
    )


def said_as(relation: str) -> str:
    return _SAID_AS.get(relation, relation)


def places_of(one: SceneObject, situation: Situation) -> list[Place]:
    """Where an object is, the most telling first."""
    objects = {other.id: other for other in situation.objects}
    names = [other.name for other in situation.members(situation.sure)]
    weighted = []
    for edge in situation.source.relations:
        target = objects[edge.target]
        if (
            edge.source == one.id
            and target.name != one.name
            and (edge.relation in _HOLDING or names.count(target.name) <= _MOST_ALIKE_LANDMARKS)
            and (weight := landmark_weight(edge, one, target))
        ):
            weighted.append((weight * edge.clarity / names.count(target.name), edge.relation, target))
    weighted.sort(key=lambda entry: -entry[0])
    positions = situation.source.positions.get(one.id, ()) if situation.visible[situation.index(one)] else ()
    return [
        *((relation, target) for _, relation, target in weighted),
        *((place, None) for place in positions),
    ]


def placed(place: Place, situation: Situation) -> Node:
    relation, target = place
    return noun_phrases.placed(relation, referred([target], situation) if target else None)


def remembered(objects: Sequence[SceneObject], scene: Scene) -> list[Node]:
    """Says which of the objects are not in view, and how long ago the oldest of them was."""
    unseen = [one for one in objects if one.visibility is not Visibility.VISIBLE]
    if not unseen:
        return []
    ages = [
        scene.stamp - one.last_seen for one in unseen if scene.stamp is not None and one.last_seen is not None
    ]
    age = Word(spoken_age(max(ages)) if ages else "earlier")
    if len(unseen) < len(objects):
        return [node("partly-remembered", age)]
    single = len(by_name(unseen)) == 1 and not unseen[0].kind.is_person
    pronoun = noun_phrases.pronoun(unseen) if single else Word("them")
    return [node("remembered", pronoun, pronoun, age)]


def room_words(room: Room) -> Word:
    return Word("another room" if room.doubtful else f"the {room_name(room)}")


def outage(cause: Outage) -> list[Node]:
    return [node(f"camera-{cause.cause}"), node("as-of", Word(spoken_age(cause.seconds)))]


def spoken_age(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        if seconds >= 1.5 * length:
            return f"{spell(round(seconds / length))} {unit}s ago"
        if seconds >= length > 1:
            return f"about {'an' if unit == 'hour' else 'a'} {unit} ago"
    return "a moment ago"
