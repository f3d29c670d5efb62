"""Forms of speech that the grammar does not read: settings, paraphrases, commands and their destinations.

Patterns match the words that `cleaning` leaves.
"""

# ruff: noqa: E501 (one pattern to a line reads better than a wrapped one)

import re

from scene_describer.language.dialogue.phrases import COLORS, ROOM_SYNONYMS, ROOMS

_ROOMS = "|".join(ROOMS)

_PREFERENCES = (
    (re.compile(r"\b(?:in|use|using|prefer|to) (?:feet|yards|inches|imperial)\b(?: and inches)?"), "units", "feet"),
    (re.compile(r"\b(?:in|use|using|prefer) (?:steps|paces)\b|(?<=^how )many (?:steps|paces)(?= (?:to|is|away))"), "units", "steps"),
    (re.compile(r"\b(?:in|use|using|prefer|to) (?:(?:centi|milli)?met(?:er|re)s|cm|mm|metric)\b"), "units", "meters"),
    (re.compile(r"\b(?:(?:in|use|using|prefer|as|like|on|with) (?:a |the )?)?(?:o )?clock (?:face|directions?|positions?)(?: directions?| positions?)?\b|(?<=directions )(?:like|as|by|with) (?:a|the) clock\b"), "directions", "clock"),
    (re.compile(r"\b(?:in|use|using|prefer) degrees\b"), "directions", "degrees"),
    (re.compile(r"\bi am (?:facing|opposite|standing opposite) you\b|\b(?:from|use) my (?:side|point of view|perspective|left and right)\b"), "facing_robot", True),
    (re.compile(r"\bi am (?:behind|beside|next to) you\b|\b(?:from|use) your (?:side|point of view|perspective|left and right)\b"), "facing_robot", False),
)  # fmt: skip
_IN_A_ROOM = re.compile(rf" (?:in|of|inside|from) (?:the|my|this|our) ({_ROOMS})(?=$| (?:and|on|in|near|next|by|is|are|to|behind|above|under)\b)")  # fmt: skip
_ABOUT_A_ROOM = re.compile(rf"(?:describe|tell me about|what is in|what do you (?:know|remember) (?:of|about)) (?:the|my|our) ({_ROOMS})")  # fmt: skip
A_ROOM = re.compile(rf"\b(?:the|a|my) ({_ROOMS})\b")  # fmt: skip
UNFINISHED = re.compile(r"\b(?:the|a|an|my|if|whether)$|^(?:where|what|how many|how far|which)(?: is| are)$|^(?:is|are) there$")  # fmt: skip
_ASKING = re.compile(r"(?:wh\w+|how|is|are|and|or)\b")
_TAG = re.compile(
    r"(?:(?<= is )|(?<= are ))(.+?)(?:(?<!the)(?<!my)(?<!your)(?<!\bto)(?<!\bon)(?<!not) (?:(?:is|are) (?:it|there|they)|right|yeah))$"
)
_PARAPHRASES = tuple(
    (re.compile(pattern), plainer)
    for pattern, plainer in (
        (r"(how high(?: up)? is|height of) the (?:seat|top|surface|edge) (?:of|on)\b", r"\1"),
        (r"^(?:is|are) (.+) (bigger|larger|smaller|taller|higher|nearer|closer|farther|further)(?: away)? than (the .+)", r"which is \2 \1 or \3"),
        (r"^(?:is|are) (.+) (?:lower|shorter) than (the .+)", r"which is taller \1 or \2"),
        (r"^(?:will|would|can|could|does) .+ fit through (the .+)", r"how wide is \1"),
        (r".*\b(?:room|space|gap|fit)\b.* between (the .+) and (the .+)", r"how far is \1 from \2"),
        (r"^(?:not|do not \w+ me about) the \w+(?: \w+)? (?=the (?:\w+ )?one$|tell me)", ""),
        (r"\bevery(?:body|one)\b", "anyone"),
        (r"\b(left|right) hand (?!side|corner)", r"\1 "),
        (r"^where (is|are) (.+) (?:in relation|relative|compared) to .+", r"where \1 \2"),
        (rf"^((?:the|my) \w+) (is|are) (?:{'|'.join(COLORS)})$", r"what color \2 \1"),
        (r"(?<=\bthing) on there$", ""),
    )
)  # fmt: skip
INTERROGATIVE = re.compile(r"\b(?:wh(?:at|ere|ich)|how|is there|are there)\b")
DESTINATION = re.compile(r"(?<!next)(?<!close)(?<!closest)(?<!nearest) (?:to(?! the (?:left|right) of)|into|onto|and)\b.*")  # fmt: skip
HANDLING = re.compile(r"\b(?:bring|fetch|take|grab|grasp|get|hand|pass|give|carry|put|leave|pick up|find|search for|look for|open|close|(?:turn|switch) o(?:n|ff))(?: me| us)? (?:the|my|an?|some|this|that|those|both)\b")  # fmt: skip
UNKNOWN_OBJECT = re.compile(r".*?\b(?:the|my|an?|some) (?:\w+ )??\w+(?= (?:on|in|at|to|from|near|by|next|it|you|and|for)\b)")  # fmt: skip
_ALLOWED_LABELS = (
    (re.compile(r"where (?:(?:can|could|should) (?:i|we)|i can) (?!find|see|look|get an?\b)|(?:what|something|anything) (?:can |that )?i (?:can )?use\b"), "need|cannot-know"),
    (re.compile(r"(?:is|are|was|were|does|did|has|what|which|who|where|when|how)\b"), "(?!command|go$)"),
    (re.compile(r"(?:put|bring|fetch|grab|hand|pass|carry|close|open)(?: me| us)? (?:the|my|this|that)\b"), "command|cannot-act|need"),
    (re.compile(r"i (?:need|want) (?:the|my) \w+$"), "where|need cup"),
)  # fmt: skip
"""The labels that a sentence of each form may have."""
PLACING = re.compile(r"^(?:put|place|drop|leave|release|hang|set)\b")
WHO_IS_HERE = re.compile(r"who is (?:t?here|in the room)")
DENIED = re.compile(r"what (?:is|are) not\b")
SOMETHING_ELSE = re.compile(r"\b(?:not|no|except|besides|apart|other than|without)\b")
UNKNOWN_THING = re.compile(r"\b(?:the|my|an?|some|any) ((?:\w+ )?\w+)$")


def without_preferences(text: str) -> tuple[str, tuple[tuple[str, str | bool], ...]]:
    """The rest of the text, and the fields of `Listener` that it sets."""
    preferences = []
    for pattern, name, value in _PREFERENCES:
        text, found = pattern.subn(lambda match: "far" if match[0].startswith("many") else "", text)
        preferences += [(name, value)] * bool(found)
    return " ".join(text.split()), tuple(preferences)


def paraphrased(text: str) -> str:
    """In words that the grammar knows, and without a statement's question tag."""
    text = text if _ASKING.match(text) else _TAG.sub(r"\1", text)
    for pattern, plainer in _PARAPHRASES:
        text = pattern.sub(plainer, text)
    return text


def without_room(text: str) -> tuple[str, str]:
    """ "The mug in the kitchen" as "the mug" and "kitchen"."""
    if whole := _ABOUT_A_ROOM.fullmatch(text):
        return "describe the room", room_named(whole[1])
    room = None if text.startswith(("are we in", "am i in", "are you in")) else _IN_A_ROOM.search(text)
    return (_IN_A_ROOM.sub("", text), room_named(room[1])) if room else (text, "")


def room_named(words: str) -> str:
    return ROOM_SYNONYMS.get(words, words)


def allowed_labels(text: str) -> str:
    return next((labels for form, labels in _ALLOWED_LABELS if form.match(text)), "")
