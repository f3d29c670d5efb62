"""Finds what would meet a need, by the purposes in the ontology."""

import re
from dataclasses import dataclass, replace

from scene_describer.core.scene import SceneObject
from scene_describer.language.dialogue import facts, wording
from scene_describer.language.dialogue.absence import glimpsed, may_have_seen, not_seen
from scene_describer.language.dialogue.answer import Status
from scene_describer.language.dialogue.query import Intent, Query, Reference
from scene_describer.language.dialogue.reply import Reply
from scene_describer.language.dialogue.situation import Grounding, Situation
from scene_describer.language.tree import Word, node

_CROWDED_SHARE = 0.6
"""A surface with this share of it covered has no room."""
_SITTER_AREA = 0.35
"""Square metres of a sofa or a bed for each person or thing on it, and for the one who asks."""
_SEALED, _OPEN = ("bottle", "can"), ("container", "cup", "bowl", "box", "refrigerator")


@dataclass(frozen=True)
class Need:
    words: str
    """They follow "I don't see"."""
    purposes: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    """Further kinds that will do. Earlier purposes and kinds are better."""

    def rank(self, one: SceneObject) -> int | None:
        """The lower the better; a bed is for sitting too, but not first of all."""
        own = one.kind.purposes
        ranks = [rank + own.index(purpose) for rank, purpose in enumerate(self.purposes) if purpose in own]
        ranks += [len(self.purposes) + rank for rank, name in enumerate(self.kinds) if one.kind.is_a(name)]
        return min(ranks, default=None)


NEEDS = {
    "sit": Need("anywhere to sit", ("sit",)),
    "lie": Need("anywhere to lie down", ("sleep", "lie")),
    "drink": Need("anything to drink", ("drink",), ("faucet", "sink", "bottle", "can")),
    "cup": Need("anything to drink from", ("drink from",)),
    "spill": Need("a drink", ("drink from", "drink"), ("bottle", "can")),
    "brew": Need("anything to make a hot drink with", ("brew",)),
    "eat": Need("anything to eat", ("eat",), ("refrigerator",)),
    "dish": Need("anything to eat from", kinds=("bowl", "plate")),
    "cutlery": Need("anything to eat with", ("eat with",)),
    "put": Need("anywhere to put things", ("put",)),
    "table": Need("a table", kinds=("table", "desk")),
    "store": Need(
        "anywhere to store things", kinds=("cabinet", "dresser", "drawer", "shelf", "storage box", "basket")
    ),
    "hang": Need("anywhere to hang things", ("hang",), ("wardrobe",)),
    "carry": Need("anything to carry things in", ("carry",), ("basket",)),
    "discard": Need("a trash can", ("discard",)),
    "write": Need("anything to write with or on", ("write", "write on")),
    "read": Need("anything to read", ("read",)),
    "wash": Need("anywhere to wash", kinds=("sink", "faucet", "shower", "bathtub")),
    "wipe": Need("anything to wipe or clean with", ("wipe", "dry", "clean")),
    "cut": Need("anything to cut with", ("cut",)),
    "sharp": Need("anything sharp", ("cut",)),
    "dishes": Need("a dishwasher or a sink", kinds=("dishwasher", "sink")),
    "print": Need("a printer", ("print",)),
    "light": Need("a light", ("light",), ("light switch", "window")),
    "warm": Need("anything to keep you warm", ("warm",), ("thermostat",)),
    "cool": Need("a fan or a window", ("cool",), ("window",)),
    "cook": Need("anything to cook with", kinds=("microwave", "stove", "oven", "hot plate", "air fryer")),
    "chill": Need("a refrigerator", ("chill",)),
    "charge": Need("an outlet or a charger", ("charge",)),
    "call": Need("a telephone", ("call",)),
    "watch": Need("a screen", ("watch",), ("laptop", "tablet")),
    "listen": Need("anything to listen with", ("listen",)),
    "type": Need("a keyboard", ("type",)),
    "point": Need("a mouse", kinds=("mouse",)),
    "remote": Need("a remote control", kinds=("remote control",)),
    "time": Need("a clock", ("tell time",)),
    "mirror": Need("a mirror", kinds=("mirror",)),
    "exercise": Need("anything to exercise with", ("exercise",)),
    "play": Need("anything to play with", ("play",)),
    "water": Need("anything to pour from", ("pour",), ("bottle", "cup")),
    "head": Need("a hat", kinds=("hat",)),
    "wear": Need("anything to wear", ("wear",)),
    "leave": Need("a door", ("leave",)),
    "toilet": Need("a toilet", kinds=("toilet",)),
    "stick": Need("anything to stick or fasten with", ("stick", "fasten")),
    "measure": Need("anything to measure with", ("measure", "weigh")),
}
_NARROWER = {
    "sit": (r"soft|comf|co[sz]y", Need("anything soft to sit on", kinds=("sofa", "armchair", "beanbag"))),
    "write": (r"\bwith\b", Need("anything to write with", ("write",))),
    "drink": (r"\bwater\b", Need("any water", kinds=("water bottle", "water cooler", "faucet", "sink"))),
}
"""Words that make a need more exact."""


def meet_need(query: Query, grounding: Grounding) -> Reply:
    """The very thing that was asked for comes first: "I want to draw, is there a pen?"."""
    if not (wanted := query.landmark):
        return _offer(query, grounding)
    if (found := grounding.find(wanted, exactly=True)).any():
        offer = _offer(query, replace(grounding, pool=found))
        return offer if offer.objects else facts.exists(Query(Intent.EXISTS, wanted), grounding)
    missing, offer = not_seen(wanted, grounding), _offer(query, grounding)
    if offer.status is not Status.ANSWERED or missing.mentioned:
        return missing
    return replace(offer, statements=[*missing.statements, *offer.statements])


def _offer(query: Query, grounding: Grounding) -> Reply:
    """The nearest of the best things for it, and where that is."""
    narrower = _NARROWER.get(query.topic)
    need = narrower[1] if narrower and re.search(narrower[0], " ".join(query.words)) else NEEDS[query.topic]
    situation, subject = grounding.situation, query.subject
    ranks = {one: rank for one in situation.members(grounding.pool) if (rank := need.rank(one)) is not None}
    # In "is there room on the table?", the table is the only one that will do.
    named = [one for one in situation.members(grounding.named(subject)) if one in ranks]
    suited = named if named and (subject.nouns or subject.ids) else list(ranks)
    allowed = grounding.described(
        Reference(excluded=subject.excluded, without=subject.without, unlike=subject.unlike)
    )
    suited = [one for one in suited if allowed[situation.index(one)]]
    if ranks and not suited:
        return Reply([node("nothing-else")], status=Status.NOT_SEEN)
    if not suited and (glimpses := glimpsed(situation, lambda one: need.rank(one) is not None)):
        return may_have_seen(glimpses[0], situation)
    if not suited:
        return Reply([node("may-miss", Word(need.words))], status=Status.NOT_SEEN)
    taken = {one: _taken_by(one, query.topic, situation) for one in suited}
    wanted = [
        one.targets[0] for one in subject.constraints if one.relation in ("near", "next-to") and one.targets
    ]
    landmarks = grounding.find(wanted[0]) if wanted else situation.having(())
    distances = situation.pairs.apart[:, landmarks].min(axis=1) if landmarks.any() else situation.ranges
    best = min(suited, key=lambda one: (bool(taken[one]), ranks[one], distances[situation.index(one)]))
    seen = wording.introduced([best])
    if taken[best]:
        return Reply(
            [node("taken", seen, wording.introduced(taken[best][:3]))], objects=[best], status=Status.NOT_SEEN
        )
    spoken_of = best.id in subject.ids or (
        query.topic == "put" and f"the {best.name}" in " ".join(query.words)
    )
    if spoken_of and query.topic in ("put", "sit"):
        return Reply(
            [node("room-on", wording.referred([best], situation))], [wording.answer_word(best)], [best]
        )
    offer = node("room-on" if query.topic == "put" else wording.verb([best]), seen)
    statements = [offer, *facts.whereabouts([best], situation, again=True)]
    if query.topic in ("drink", "eat", "cup") and _hides_contents(best, query.topic):
        statements.append(node("cannot-see-contents", Word("eat" if query.topic == "eat" else "drink")))
    return Reply(statements, [wording.answer_word(best)], [best])


def _hides_contents(one: SceneObject, need: str) -> bool:
    """A spray can looks like a bottle. Whoever asks for a cup will fill it themselves."""
    return one.kind.is_a(*_SEALED) or (need != "cup" and one.kind.is_a(*_OPEN))


def _taken_by(one: SceneObject, need: str, situation: Situation) -> list[SceneObject]:
    """The people and things that leave no room on it; none if there is room."""
    row, area = situation.index(one), situation.boxes.footprint_area
    load = situation.relations["on-top-of"].strictly[:, row] & situation.sure
    if need == "put":
        return situation.members(load) if area[load].sum() > _CROWDED_SHARE * area[row] else []
    if need not in ("sit", "lie"):
        return []
    load &= ~situation.mask(other.kind.is_a("pillow", "bedding") for other in situation.objects)
    living = situation.mask(other.kind.moves for other in situation.objects)
    load |= living & situation.sure & (situation.pairs.gap[:, row] < 0)
    roomy = (
        need == "sit"
        and one.kind.is_a("sofa", "bed", "bench")
        and area[row] > 1.5 * _SITTER_AREA * (load.sum() + 1)
    )
    return [] if roomy else situation.members(load)
