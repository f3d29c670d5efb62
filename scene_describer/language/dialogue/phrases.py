"""The English of questions: how they open, and their words for places and qualities.

Patterns match lower-case words without articles or punctuation.
"""

# ruff: noqa: E501 (one pattern to a line reads better than a wrapped one)

import re

from scene_describer.graph.relations import RELATIONS
from scene_describer.language.dialogue.query import Intent
from scene_describer.language.english import NUMBERS

COLORS = (
    "black", "white", "gray", "brown", "beige", "red", "orange", "yellow", "green", "blue", "purple", "pink",
)  # fmt: skip
ADJECTIVES = {
    **{word: word for word in (*COLORS, "wooden", "bright", "large", "small", "tall", "wide")},
    **{"grey": "gray", "violet": "purple", "wood": "wooden", "big": "large", "huge": "large"},
    **{"long": "large", "little": "small", "tiny": "small"},
}
EXTREMES = {
    **dict.fromkeys(
        ("largest", "biggest", "larger", "bigger", "longest", "longer", "widest", "wider"), "largest"
    ),
    **dict.fromkeys(("smallest", "smaller", "tiniest"), "smallest"),
    **dict.fromkeys(("tallest", "taller", "highest", "higher"), "tallest"),
    **dict.fromkeys(("nearest", "closest", "nearer", "closer"), "nearest"),
    **dict.fromkeys(("farthest", "furthest", "farther", "further"), "farthest"),
    **dict.fromkeys(("leftmost", "left"), "leftmost"),
    **dict.fromkeys(("rightmost", "right"), "rightmost"),
}
ORDINALS = ("first", "second", "third")
COUNTS = {word: count for count in range(2, 100) for word in (str(count), *NUMBERS[count : count + 1])}
PRONOUNS = frozenset({"it", "them", "they", "those", "these", "that", "this", "him", "her", "he", "she"})
ANYTHING = frozenset({"object", "thing", "item", "one", "anything", "something", "stuff"})
ANYTHINGS = frozenset({"objects", "things", "items", "ones"})
IN_GENERAL = frozenset({"thing", "things", "object", "objects", "item", "items", "everything"})
ARTICLES = frozenset({"the", "a", "an", "any", "some", "my", "our", "your"})
FILLERS = frozenset(
    re.findall(
        r"\w+",
        """is are was were be there here which what do does you can could i see seen visible found find present
        available kept placed put located situated hung hanged hanging stuck fitted fixed attached mounted
        suspended lying sitting standing leaning resting spread scattered stacked side top color colour colored
        coloured now currently exactly else also just all both of at to from kind sort type away dark s name""",
    )
)
PLACES = {
    "wall": "on-wall",
    "walls": "on-wall",
    "floor": "on-floor",
    "ground": "on-floor",
    "ceiling": "on-ceiling",
}
PARTS = ("handle", "lid", "label", "battery", "page", "wheel")
"""A question about one of these is about the thing that has it, and does not change what "it" is."""
BEARINGS = ("left-of-room", "right-of-room", "front-of-camera", "far-away-from-camera")
NOT_OBJECTS = frozenset(
    {
        *PLACES,
        "room",
        "gap",
        "edge",
        "corner",
        "middle",
        "spot",
        "area",
        "me",
        "nothing",
        "nobody",
        "everything",
        "everyone",
    }
)
"""It would be false, or nonsense, to say that one of these is not seen."""
POSTURES = frozenset({"lying", "sitting", "standing", "leaning", "resting", "hanging", "stuck", "fixed", "attached", "stacked", "away"})  # fmt: skip
"""Fillers before a place, but the very question in "is the man sitting?"."""
NEVER_IN_NOUNS = frozenset(
    re.findall(
        r"\w+",
        """me we us he she mine yours way path somewhere anywhere everywhere nowhere room place space still again else
        not no nor only too very really so if but for about than like as when why how will would should shall may
        might must has have had did been being get got go going gone put need want think know make sure use used
        bit then though moment minute while look saw idea favor favour second please
        whole enough more much many few lot time keep leave find hiding clear free up down gap edge
        earlier later yesterday today tomorrow already yet either instead altogether outside""",
    )
)
BEFORE_NO_NOUN = frozenset({"am", "i", "we", "you", "it", "they", "to", "can", "could", "would", "will", "should", "be", "very", "too", "so", "room"})  # fmt: skip
"""An unknown word after one of these is a verb or an adjective."""
QUALIFIERS = frozenset({"all", "both", "exactly", "just", "dark"})
"""Fillers in most questions, but they can turn a yes into a no."""

HERE = re.compile(
    r" (?:in|on|inside|of) (?:(?:this|the) (?:room|scene|view|image\d*)|this (?:picture|photo)|here|view|total)\b"
    r"|(?<=\w{4}) nearby$|(?<=there) in the picture\b|(?<=visible) in the picture\b"
)
ROOM_SYNONYMS = {
    "lounge": "living room",
    "sitting room": "living room",
    "restroom": "bathroom",
    "washroom": "bathroom",
}

ROOMS = (
    *ROOM_SYNONYMS, "living room", "dining room", "laundry room", "conference room", "bedroom", "bathroom", "kitchen",
    "office", "home office", "study", "classroom", "playroom", "lab", "basement", "garage", "hall", "hallway", "corridor",
    "foyer", "balcony", "cafe", "store", "bookstore",
)  # fmt: skip
_ROOM = rf"(?:\w+ )?(?:room|{'|'.join(ROOMS)})"
_BE = r"(?:is|are|s|was|were|re)"
OPENINGS = tuple(
    (kind, re.compile(rf"(?:{pattern})(?: |$)"))
    for kind, pattern in (
        (Intent.ROOM, rf"(?:what|which) (?:(?:kind|type|sort) of )?(?:room|place)(?: {_BE}| am)?(?: this| it| that| i| we| you)?(?: {_BE}| am)?(?: in)?$"),
        (Intent.ROOM, r"where (?:am i|are we|are you|we are|i am|you are)$|what is (?:this )?(?:room|place)$"),
        (Intent.ROOM, rf"(?:is (?:this|it)(?: room| place)?|(?:are|am) (?:we|you|i) in)(?= {_ROOM}$)"),
        (Intent.CHANGES, r"(?:what|(?:has|have|did|is) (?:there )?(?:anything|something)|anything)(?: has| have| is| s| just)* (?:changed?|moved?|new|different|happen(?:ed)?)(?: here| recently| lately| since .*)?$|changes$"),
        (Intent.SURROUNDINGS, r"describe (?:this )?(?:whole |entire )?(?:room|place|surroundings)$"),
        (Intent.OVERVIEW, rf"what (?:(?:do|can) you see|you (?:can )?see|{_BE}(?: there| here| around(?: you| me)?| this)?)$|describe(?: (?:this )?(?:scene|view)| what you see)?$|look around$"),
        (Intent.COLOR, rf"(?:what|which)(?: {_BE})? colou?rs?(?! object)(?: of| {_BE}| does| do)?"),
        (Intent.SIZE, rf"how (?:big|large|small|tall|high|wide|long)(?: {_BE})?|(?:what(?: {_BE})? )?(?:size|height(?= \w)|width|length|depth|diameter|dimensions)"),
        (Intent.DISTANCE, rf"how (?:far|close|near|distant)(?: away| apart| off)?(?: {_BE}| am i| are you)?(?: you| it(?= to ))?(?: from| to)?|(?:what {_BE} )?distance(?: to| of| from| between)?|(?:which|what) (?:way|direction) {_BE}(?!.* (?:facing|pointing)$)"),
        (Intent.COUNT, rf"how many|count|(?:what {_BE} )?number of"),
        (Intent.MORE, r"tell (?:me )?(?:more )?about|(?:tell me |say )?more(?: about)?|describe|what do you know about"),
        (Intent.WHERE, rf"where(?:s| {_BE}| can i find| did i (?:leave|put)| do you see)?|find|locate|show me|point (?:to|at)"),
        (Intent.AGAIN, r"(?:and )?(?:what|how) about|and|or"),
        (Intent.EXISTS, r"(?:if |whether )?(?:(?:is|are) there|there (?:is|are))|(?:do|can|did) you see|have you seen|do we have|is|are"),
        (Intent.WHAT, r"whats?|which|who"),
    )
)  # fmt: skip

_AT = r"(?:(?:on|to|at|in|towards?) )?"
_EDGE = r"(?:(?:far|top|bottom|upper|lower|extreme) )?"
_SIDE = r"(?: (?:hand|sides?|corner|end|most|top|bottom|part))"
_ME = r"(?:me|you|us|camera)\b"
_ENDS = r"(?=$| (?:and|on|in|at|near|close|next|behind|above|below|under|by)\b)"
_ALONE = {"in-front-of": "front-of-camera", "behind": "far-away-from-camera", "under": "on-floor", "near": "close-to-camera"}  # fmt: skip
_REGISTERED = [
    (words.replace(" the ", " "), name, _ALONE.get(name, "")) for name, entry in RELATIONS.items() for words in entry.words
]  # fmt: skip
# A link with its meaning before a noun, and its meaning alone. Earlier ones win.
_LINKS = (
    (rf"(?:(?:right|straight) )?(?:(?:in )?front of {_ME}|ahead(?: of {_ME})?)", "", "front-of-camera"),
    (rf"behind {_ME}", "", "behind-camera"),
    (rf"(?:to|from|near|next to|close to|by) {_ME}", "", "close-to-camera"),
    (rf"(?:(?:on|to|at) )?(?:right|left) (?:and|or) (?:right|left){_SIDE}*(?: of)?|(?:on )?(?:either|both) sides?(?: of)?", "next-to", ""),
    *(
        (rf"{_AT}{_EDGE}{side}(?:{_SIDE}* (?:of|to|from)|{_SIDE}+|{_ENDS})(?: {_ME})?", f"to-{side}-of", f"{side}-of-room")
        for side in ("left", "right")
    ),
    (r"(?:in |at )?front(?: side)?(?: of| to)?|infront(?: of)?|(?:to |on |at )?opposite(?: side)?(?: of| to)?|facing", "in-front-of", "front-of-camera"),
    (r"(?:in|at|on) back(?:ground| side)?(?: of)?", "behind", "far-away-from-camera"),
    (r"(?:in )?between|amidst|in middle of(?=.* and )", "between", ""),
    (r"(?:in|at|on) (?:center|centre|middle)(?: of)?", "on-top-of", "center-of-room"),
    (r"(?:in|at|on) corner(?: of)?", "on-top-of", "corner-of-room"),
    (r"underneath|(?:at|in|on) bottom(?: of)?", "under", "on-floor"),
    (r"(?:on|at|by|to) sides?(?: of)?", "next-to", ""),
    (r"(?:over )?(?:nearby(?: to)?|by)|near to|close(?: to| by)?", "near", "close-to-camera"),
    (r"(?:on|at) top(?: of)?", "on-top-of", ""),
    *sorted(_REGISTERED, key=lambda link: -len(link[0])),
    (r"onto|across|covering|covers", "on-top-of", ""),
    (r"from|to", "from", ""),
    (r"at|with", "near", ""),
)  # fmt: skip
LINK = re.compile(r"\b(?:" + "|".join(f"({pattern})" for pattern, _, _ in _LINKS) + r")\b")
LINK_MEANINGS = tuple((relation, place) for _, relation, place in _LINKS)

_PATTERNS = " ".join(pattern.pattern for pattern in (LINK, HERE, *(one for _, one in OPENINGS)))
FUNCTION_WORDS = frozenset(
    {*re.findall(r"[a-z]{2,}", re.sub(r"\\[bd]", " ", _PATTERNS.replace("u?", "")))}
    | {*ADJECTIVES, *EXTREMES, *ORDINALS, *NUMBERS[2:], *PLACES, "background", "its", "their", "not", "other", "please", "thanks", "hello"}
    | PRONOUNS | ANYTHING | ANYTHINGS | ARTICLES | FILLERS
)  # fmt: skip
