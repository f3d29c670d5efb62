"""The words that stand for each relation, and those that carry no content."""

import re

LINKS = {
    "left-of-room": r"on the left(?: side of the room)?",
    "right-of-room": r"on the right(?: side of the room)?",
    "corner-of-room": r"in (?:the|a) corner(?: of the room)?",
    "center-of-room": r"in the (?:middle|center) of the room",
    "front-of-camera": r"straight ahead|in front of (?:me|the camera)",
    "far-away-from-camera": r"in the (?:background|distance)",
    "to-left-of": r"to the left of",
    "to-right-of": r"to the right of",
    "in-front-of": r"in front of",
    "behind": r"behind",
    "next-to": r"next to|beside",
    "near": r"near|close to|by",
    "on-top-of": r"on top of|on|atop",
    "above": r"above|over",
    "under": r"underneath|under|below|beneath",
    "around": r"around",
    "in": r"in",
}
"""Wordings that mean the relation and nothing more."""

_SIDE = r"(?:(?:to|on|at|in) )?(?:the )?(?:far )?{}(?: hand)?(?: side)?"
_VIEW = r"(?: of the (?:room|picture|photo|image))?"
LOOSE_LINKS = {
    "left-of-room": "(?=to|on|at|in)" + _SIDE.format("left") + _VIEW,
    "right-of-room": "(?=to|on|at|in)" + _SIDE.format("right") + _VIEW,
    "center-of-room": r"in the (?:middle|center|centre)" + _VIEW,
    "to-left-of": _SIDE.format("left") + " (?:of|to)",
    "to-right-of": _SIDE.format("right") + " (?:of|to)",
    "in-front-of": r"(?:in the |in - |in )?front of|infront of",
    "on-top-of": r"(?:on|at) the top of",
    "with": r"with",
}
"""Wordings that are understood, but are too vague or too broken to be said again."""

ROOM_NOUN = re.compile(r"\b(?:\w*room|kitchen|office|basement|attic|closet|hallway|corridor|foyer|study)$")

DETERMINERS = {"a": "indet", "an": "indet", "the": "det", "some": "some", "another": "another"}
_COLORS = "white black brown gray grey blue red green yellow pink purple orange beige tan"
ADJECTIVES = {
    **dict.fromkeys(_COLORS.split(), "color"),
    **dict.fromkeys(("large", "small", "tall", "wide", "big"), "size"),
    **dict.fromkeys(("wooden", "bright"), "material"),
}

CANONICAL = {"are": "is", "'s": "is", "'m": "am", "have": "has", "an": "a", "them": "it", "i": "I"}
"""Templates are stored in the singular; the realiser makes them agree."""

FINITE_VERBS = frozenset({"is", "am", "has", "see", "looks", "appears"})
FUNCTION_WORDS = FINITE_VERBS | {
    *DETERMINERS,
    *("there", "this", "it", "I", "we", "can", "also", "with", "and", "more", ","),
    *("located", "like", "looking", "at", "to", "be"),
}
