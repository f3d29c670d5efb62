"""Every relation that a tree may hold, with the written templates that stand in where none was learned."""

from scene_describer.graph.relations import RELATIONS
from scene_describer.language.reply_templates import REPLY_TEMPLATES

LINKS = {
    **{name: f"{entry.words[0]} {{2}}" for name, entry in RELATIONS.items()},
    "corner-of-room": "in the corner",
    "center-of-room": "in the middle of the room",
    "left-of-room": "on the left",
    "right-of-room": "on the right",
    "front-of-camera": "straight ahead",
    "far-away-from-camera": "in the background",
    "behind-camera": "behind me",
    "between": "between {2}",
    "on-wall": "on the wall",
    "by-wall": "by the wall",
    "on-floor": "on the floor",
    "on-ceiling": "on the ceiling",
}

FALLBACKS: dict[str, tuple[str, ...]] = {
    **{
        relation: (
            f"{{1}} is {link}",
            f"there is {{1}} {link}",
            f"{link} is {{1}}",
            f"I see {{1}} {link}",
            f"_ {link}",
        )
        for relation, link in LINKS.items()
    },
    "scene": ("this is {1}",),
    "scene-with": ("this is {1} with {2}",),
    "exists": ("there is {1}", "I see {1}"),
    "also": ("there is also {1}", "I also see {1}"),
    "indet": ("a {1}",),
    "det": ("the {1}",),
    "that": ("that {1}",),
    "some": ("some {1}",),
    "another": ("another {1}",),
    "more": ("{2} more {1}",),
    "count": ("{2} {1}",),
    "one-of": ("one of {1}",),
    "color": ("{2} {1}",),
    "size": ("{2} {1}",),
    "material": ("{2} {1}",),
    "and": ("{1} and {2}",),
    "list": ("{1}, {2}",),
    "which": ("{1} {2}",),
    "leftmost": ("{1} on the left",),
    "rightmost": ("{1} on the right",),
    "nearest": ("nearest {1}",),
    "located": ("{1} is {2} away, {3}",),
    "nothing": ("I don't see anything that I recognize",),
    "dark": ("it is too dark for me to see",),
    "no-depth": ("I can't make anything out, because I can't measure any distances",),
    "appeared": ("there is now {1} {2}", "{1} has appeared {2}"),
    "appeared-somewhere": ("{1} has appeared",),
    "moved": ("{1} has moved, and is now {2}",),
    "moved-somewhere": ("{1} has moved",),
    "gone": ("{1} is gone",),
    "formerly": ("{1} that was {2}",),
    "came": ("{1} has come in",),
    "left": ("{1} has left",),
    "more-changes": ("other things have changed too",),
    "new-room": ("I am in a different room now",),
    **{relation: (text,) for relation, text in REPLY_TEMPLATES.items()},
}
